//! The table of the voices that the game has started. Each holds a slot until the audio thread
//! reports its end, so the game can be told at once whether there is room for another.

use spirant_vm::VoiceKey;

use crate::handles::EngineId;
use crate::{Error, Voice};

pub(crate) struct Voices {
    engine: EngineId,
    /// The number of the voice in each slot, or 0 if the slot is free.
    numbers: Vec<u64>,
    free: Vec<u32>,
    capacity: usize,
    /// How many numbers have been given out. The game's voices are numbered 1, 3, 5 and so on.
    issued: u64,
}

impl Voices {
    pub(super) fn new(engine: EngineId, capacity: usize) -> Self {
        Self { engine, numbers: Vec::new(), free: Vec::new(), capacity, issued: 0 }
    }

    pub fn handle(&self, key: VoiceKey) -> Voice {
        Voice { engine: self.engine, key }
    }

    /// Checks that a handle is of this engine and that its voice is not known to have ended. Only
    /// the audio thread knows that of a voice that scripts started, so those always pass.
    pub(super) fn key_of(&self, voice: Voice) -> Result<VoiceKey, Error> {
        self.engine.check_owns(voice.engine)?;
        if voice.key.is_from_game() && !self.holds(voice.key) {
            return Err(Error::StaleVoice);
        }
        Ok(voice.key)
    }

    pub fn is_running(&self, voice: Voice) -> bool {
        voice.engine == self.engine && voice.key.is_from_game() && self.holds(voice.key)
    }

    /// Checks that [`Self::add`] can be called.
    pub(super) fn check_room(&self) -> Result<(), Error> {
        if self.free.is_empty() && self.numbers.len() == self.capacity {
            return Err(Error::Full { capacity: "voices", size: self.capacity });
        }
        Ok(())
    }

    pub(super) fn add(&mut self) -> VoiceKey {
        let number = 2 * self.issued + 1;
        self.issued += 1;
        if let Some(slot) = self.free.pop() {
            self.numbers[slot as usize] = number;
            return VoiceKey { number, slot };
        }
        self.numbers.push(number);
        VoiceKey { number, slot: self.numbers.len() as u32 - 1 }
    }

    /// Frees the slot of a voice that has ended, and returns its number.
    pub(super) fn release(&mut self, slot: u32) -> u64 {
        self.free.push(slot);
        std::mem::take(&mut self.numbers[slot as usize])
    }

    /// Gives the next voice this number, unless a higher one has been given out already.
    #[cfg(feature = "compiler")]
    pub(super) fn skip_to(&mut self, number: u64) {
        // The limit keeps the numbers of a damaged capture from overflowing.
        self.issued = self.issued.max(number.min(1 << 62) / 2);
    }

    fn holds(&self, key: VoiceKey) -> bool {
        self.numbers.get(key.slot as usize) == Some(&key.number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ended_voice_frees_its_slot_but_not_its_number() {
        let mut voices = Voices::new(EngineId::new(), 1);
        let first = voices.add();
        assert_eq!(voices.check_room(), Err(Error::Full { capacity: "voices", size: 1 }));

        voices.release(first.slot);
        let second = voices.add();
        assert_eq!(second, VoiceKey { number: 3, slot: first.slot });
        assert_eq!(voices.key_of(voices.handle(first)), Err(Error::StaleVoice));
        assert!(voices.is_running(voices.handle(second)));
    }

    #[test]
    fn a_voice_of_the_scripts_passes_but_is_not_known_to_run() {
        let voices = Voices::new(EngineId::new(), 1);
        let key = VoiceKey { number: 2, slot: 7 };
        assert_eq!(voices.key_of(voices.handle(key)), Ok(key));
        assert!(!voices.is_running(voices.handle(key)));
        assert_eq!(
            voices.key_of(Voice { engine: EngineId::new(), key }),
            Err(Error::ForeignHandle)
        );
    }

    #[test]
    fn numbers_can_be_skipped_but_never_go_back() {
        let mut voices = Voices::new(EngineId::new(), 2);
        voices.skip_to(9);
        assert_eq!(voices.add().number, 9);
        voices.skip_to(1);
        assert_eq!(voices.add().number, 11);
    }
}
