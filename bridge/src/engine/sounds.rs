//! Starting and stopping sounds.

use std::time::Duration;

use spirant_vm::program::Role;
use spirant_vm::{SoundId, VoiceKey};

use super::Engine;
use crate::capture::{Record, Routine};
use crate::protocol::Call;
use crate::{Argument, Emitter, Error, TestInfo, Voice};

/// One for each voice that the game has started, until the audio thread reports its end.
#[derive(Default)]
pub(super) struct Tickets {
    /// The voice that holds each ticket, or 0.
    numbers: Vec<u64>,
    free: Vec<u32>,
    pub issued: u64,
}

impl Tickets {
    fn issue(&mut self) -> VoiceKey {
        let slot = self.free.pop().unwrap_or_else(|| {
            self.numbers.push(0);
            self.numbers.len() as u32 - 1
        });
        self.numbers[slot as usize] = 2 * self.issued + 1;
        self.issued += 1;
        VoiceKey { number: self.numbers[slot as usize], slot }
    }

    pub fn release(&mut self, slot: u32) {
        self.numbers[slot as usize] = 0;
        self.free.push(slot);
    }

    fn holds(&self, key: VoiceKey) -> bool {
        self.numbers.get(key.slot as usize) == Some(&key.number)
    }
}

impl Engine {
    /// Starts a sound. Parameters that get no argument have their defaults. Exactly one
    /// [`End`](crate::EventKind::End) event follows, even if the audio thread has to refuse it.
    pub fn start(
        &mut self,
        emitter: Emitter,
        sound: &str,
        arguments: &[Argument],
    ) -> Result<Voice, Error> {
        self.start_by_id(emitter, self.catalogue.sound(sound, Role::Sound)?, arguments)
    }

    /// Starts a scene, on the emitter `main`.
    pub fn start_scene(&mut self, scene: &str) -> Result<Voice, Error> {
        let (scene, main) = (
            self.catalogue.sound(scene, Role::Scene)?,
            self.emitter(spirant_vm::program::MAIN_EMITTER)?,
        );
        self.start_by_id(main, scene, &[])
    }

    /// Starts one of the bank's [`tests`](crate::Bank::tests), on the emitter `main`. It has passed if
    /// it finishes and no voice has had a fault.
    pub fn start_test(&mut self, test: &TestInfo) -> Result<Voice, Error> {
        let (test, main) =
            (self.catalogue.test(test)?, self.emitter(spirant_vm::program::MAIN_EMITTER)?);
        self.start_by_id(main, test, &[])
    }

    pub(super) fn start_by_id(
        &mut self,
        emitter: Emitter,
        sound: SoundId,
        arguments: &[Argument],
    ) -> Result<Voice, Error> {
        let (emitter, capacities) = (self.key_of(emitter)?, self.settings.capacities);
        if self.tickets.free.is_empty() && self.tickets.numbers.len() == capacities.voices {
            self.receive();
            if self.tickets.free.is_empty() {
                return Err(Error::Full { capacity: "voices", size: capacities.voices });
            }
        }
        let first = self.outbox.open.slots.values.len();
        let encoded = self
            .encode_arguments(sound, arguments)
            .and_then(|()| self.outbox.count_start(capacities.starts_per_update));
        encoded.inspect_err(|_| self.outbox.open.slots.truncate(first))?;
        let (key, slots) = (self.tickets.issue(), first..self.outbox.open.slots.values.len());
        self.outbox.open.calls.push(Call::Start { key, emitter, sound, arguments: slots });
        self.record(|scribe| {
            let (program, name) =
                (&scribe.catalogue.program, scribe.catalogue.sounds[sound.index()].clone());
            let routine = match program.sounds[sound.index()].role {
                Role::Scene => Routine::Scene(name),
                Role::Test => Routine::Test(name),
                _ => Routine::Sound(name),
            };
            let arguments = arguments
                .iter()
                .map(|argument| (argument.name.map(String::from), scribe.value(&argument.value)))
                .collect();
            Record::Start(key.number, scribe.emitter(emitter), routine, arguments)
        });
        Ok(Voice { engine: self.id, key })
    }

    fn encode_arguments(&mut self, sound: SoundId, arguments: &[Argument]) -> Result<(), Error> {
        let program = self.catalogue.program.clone();
        let sound = &program.sounds[sound.index()];
        let wrong = |problem: String| Error::WrongArguments { sound: sound.name.clone(), problem };
        let names = || sound.params.iter().map(|param| param.name.as_str());
        if arguments.len() > sound.params.len() {
            return Err(wrong(format!(
                "was given too many arguments: {}, where the most is {}",
                arguments.len(),
                sound.params.len()
            )));
        }
        if let Some(name) = arguments
            .iter()
            .filter_map(|argument| argument.name)
            .find(|name| names().all(|known| known != *name))
        {
            return Err(Error::unknown("parameter", name, names()));
        }
        for (index, param) in sound.params.iter().enumerate() {
            let mut given = (0..).zip(arguments).filter(|(place, argument)| {
                argument.name.map_or(*place == index, |name| name == param.name)
            });
            match (given.next(), given.next(), param.default) {
                (Some((_, argument)), None, _) => {
                    self.encode(&param.name, &argument.value, &param.kind)?
                }
                (Some(_), Some(_), _) => {
                    return Err(wrong(format!("was given `{}` twice", param.name)));
                }
                (None, _, Some(default)) => self.encode_constant(default),
                (None, _, None) => return Err(wrong(format!("needs `{}`", param.name))),
            }
        }
        Ok(())
    }

    /// Cuts a voice short, with its sound's `release`. A stop is never lost.
    ///
    /// A voice that scripts started, as an event names it, can be stopped too. Only the audio thread
    /// knows whether such a one has ended; if it has, nothing happens.
    pub fn stop(&mut self, voice: Voice) -> Result<(), Error> {
        self.stop_voice(voice, None)
    }

    /// As [`stop`](Self::stop), with this fade instead.
    pub fn stop_over(&mut self, voice: Voice, fade: Duration) -> Result<(), Error> {
        self.stop_voice(voice, Some(fade.as_secs_f64()))
    }

    /// Stops every voice of a sound on an emitter, whoever started it.
    pub fn stop_sound(&mut self, emitter: Emitter, sound: &str) -> Result<(), Error> {
        self.stop_voices_of(emitter, sound, None)
    }

    /// As [`stop_sound`](Self::stop_sound), with this fade instead.
    pub fn stop_sound_over(
        &mut self,
        emitter: Emitter,
        sound: &str,
        fade: Duration,
    ) -> Result<(), Error> {
        self.stop_voices_of(emitter, sound, Some(fade.as_secs_f64()))
    }

    /// Whether a voice that the game started was still running at the latest [`update`](Self::update) or
    /// [`events`](Self::events). It stays right when events are lost.
    pub fn is_running(&self, voice: Voice) -> bool {
        voice.engine == self.id && voice.key.is_from_game() && self.tickets.holds(voice.key)
    }

    /// Cuts a voice short as an interruption does, and starts it from the top in its sound's newest code,
    /// with the same arguments. It stays the same voice, and gives no `End`.
    pub fn restart(&mut self, voice: Voice) -> Result<(), Error> {
        let key = self.key_if_running(voice)?;
        self.outbox.count_start(self.settings.capacities.starts_per_update)?;
        self.outbox.open.calls.push(Call::Restart(key));
        self.record(|_| Record::Restart((key.number, key.slot)));
        Ok(())
    }

    fn key_if_running(&self, voice: Voice) -> Result<VoiceKey, Error> {
        self.check_owner(voice.engine)?;
        if voice.key.is_from_game() && !self.tickets.holds(voice.key) {
            Err(Error::StaleVoice)
        } else {
            Ok(voice.key)
        }
    }

    pub(super) fn stop_voice(&mut self, voice: Voice, fade: Option<f64>) -> Result<(), Error> {
        let key = self.key_if_running(voice)?;
        self.outbox.stop(Call::Stop { key, fade });
        self.record(|_| Record::Stop((key.number, key.slot), fade));
        Ok(())
    }

    pub(super) fn stop_voices_of(
        &mut self,
        emitter: Emitter,
        name: &str,
        fade: Option<f64>,
    ) -> Result<(), Error> {
        let (emitter, sound) = (self.key_of(emitter)?, self.catalogue.sound(name, Role::Sound)?);
        self.outbox.stop(Call::StopSound { emitter, sound, fade });
        self.record(|scribe| {
            Record::StopSound(
                scribe.emitter(emitter),
                scribe.catalogue.sounds[sound.index()].clone(),
                fade,
            )
        });
        Ok(())
    }
}
