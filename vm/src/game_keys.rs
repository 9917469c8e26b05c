//! Emitters and voices as the game names them.

const SLOT_BITS: u32 = 21;

/// An emitter as the game knows it. A slot's generation tells its successive emitters apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EmitterKey {
    pub slot: u32,
    pub generation: u32,
}

impl EmitterKey {
    /// The slot of the emitters that scenes make without a name. Their generation is their number.
    pub const UNOWNED: u32 = (1 << SLOT_BITS) - 1;

    /// Returns the key as it crosses between threads among other values, where 0 is `none`.
    pub fn to_value(self) -> f64 {
        (u64::from(self.generation) << SLOT_BITS | u64::from(self.slot)) as f64 + 1.0
    }

    pub fn from_value(value: f64) -> Option<Self> {
        let bits = (value as u64).checked_sub(1)?;
        Some(Self { slot: bits as u32 & Self::UNOWNED, generation: (bits >> SLOT_BITS) as u32 })
    }
}

/// A voice as the game knows it.
///
/// The game numbers the voices that it starts 1, 3, 5, and scripts number theirs 2, 4, 6. So
/// neither side waits for the other, and no number depends on timing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoiceKey {
    pub number: u64,
    /// For an odd number, the game's ticket. For an even one, the voice's id in the machine.
    pub slot: u32,
}

impl VoiceKey {
    pub fn is_from_game(self) -> bool {
        self.number % 2 == 1
    }
}
