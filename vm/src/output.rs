//! Everything that leaves the machine.

use crate::op::{AudioId, BusId, CommandId, ExpectationId, LanguageId, SoundId, TextId};

/// The mixer and the game, as the machine sees them. Nothing comes back, so logic never depends on
/// what was really mixed or delivered.
///
/// These run on the audio thread: they must not allocate, free, lock, wait or panic.
pub trait Output {
    /// `take` names it until it is released, and is at most the machine's capacity for takes.
    fn start_take(&mut self, take: u32, start: TakeStart);
    /// Called only on the first frame of a quantum.
    fn adjust_take(&mut self, take: u32, mix: TakeMix);
    /// From whatever level it has on `frame`, the take fades to nothing over `fade` frames.
    fn fade_take(&mut self, take: u32, frame: u64, fade: u64);
    /// The take has ended or is left to its fade. If it has only gone virtual, it may be started again.
    fn release_take(&mut self, take: u32);
    fn adjust_bus(&mut self, bus: BusId, mix: BusMix);
    /// `values` are a command's arguments, or what a failed `expect` saw.
    fn event(&mut self, event: Event, values: &[f64]);

    /// An [`EventKind::Note`], which is not for the game.
    fn note(&mut self, event: Event, values: &[f64]);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TakeStart {
    pub audio: AudioId,
    pub bus: BusId,
    pub frame: u64,
    /// In frames of the recording, with 32 bits of fraction.
    pub position: u64,
    pub attack: u64,
    pub looped: bool,
    pub mix: TakeMix,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TakeMix {
    pub gain: f32,
    pub pan: f32,
    /// To the listener's right and ahead.
    pub direction: [f32; 2],
    /// In hertz: two low-passes and then two high-passes, with 0 for none.
    pub cutoffs: [f32; 4],
    /// What `position` gains each frame.
    pub step: u64,
    /// The first frame on which it no longer sounds.
    pub end: u64,
}

/// Cutoffs are in hertz, with 0 for none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BusMix {
    pub gain: f32,
    pub lowpass: f32,
    pub highpass: f32,
    pub send: f32,
    pub width: f32,
    pub decay: Option<f32>,
}

/// An emitter as the game knows it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EmitterKey {
    pub slot: u32,
    pub generation: u32,
}

impl EmitterKey {
    /// The slot of the emitters that scenes make without a name. Their generation is their number.
    pub const UNOWNED: u32 = (1 << 21) - 1;

    /// As it crosses between threads among other values, with 0 kept for `none`.
    pub fn to_value(self) -> f64 {
        (u64::from(self.generation) << 21 | u64::from(self.slot)) as f64 + 1.0
    }

    pub fn from_value(value: f64) -> Option<Self> {
        let bits = (value as u64).checked_sub(1)?;
        Some(Self { slot: bits as u32 & Self::UNOWNED, generation: (bits >> 21) as u32 })
    }
}

/// A voice as the game knows it. The game numbers the voices that it starts 1, 3, 5 and scripts number
/// theirs 2, 4, 6, so neither waits for the other and no number depends on timing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct VoiceKey {
    pub number: u64,
    /// The game's ticket for an odd number, and the machine's own slot for an even one.
    pub slot: u32,
}

impl VoiceKey {
    pub fn is_from_game(self) -> bool {
        self.number % 2 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub frame: u64,
    /// How many programs the machine has had before the one that its ids belong to.
    pub generation: u32,
    pub emitter: EmitterKey,
    pub sound: SoundId,
    pub voice: VoiceKey,
    pub kind: EventKind,
}

/// `at` is the instruction behind the event.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u64)]
pub enum EventKind {
    Play {
        audio: AudioId,
        frames: u64,
        looped: bool,
        at: u32,
    },
    Command(CommandId),
    Cut {
        audio: AudioId,
        began: u64,
    },
    /// `id` ties each of these to its end. `due` is a frame of the world.
    Cue {
        id: u64,
        name: TextId,
        due: u64,
        frames: u64,
    },
    CueCancel {
        id: u64,
        name: TextId,
        due: u64,
    },
    Subtitle {
        id: u64,
        key: TextId,
        frames: u64,
        language: LanguageId,
        is_caption: bool,
    },
    SubtitleEnd {
        id: u64,
        key: TextId,
    },
    /// A number of the game's, which comes back in its place among the events.
    Echo(u32),
    Note(crate::Note),
    Interrupt,
    Resume,
    End {
        reason: Reason,
        silent_at: u64,
    },
    Fault {
        fault: Fault,
        at: u32,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    Finished,
    Stopped,
    Interrupted,
    Stolen,
    Refused,
    Fault,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Too many instructions on one frame.
    Runaway,
    /// Among the busiest when all voices together passed the quantum's budget.
    Overload,
    EndlessWait,
    /// The only fault that the voice survives.
    NotFinite,
    /// Sounds held in variables started each other too deeply.
    TooDeep,
    NoRoomForWatch,
    Expectation(ExpectationId),
    /// Code that no compiler writes, such as a wait inside a condition.
    Damaged,
}
