use crate::op::SoundId;
use crate::output::Reason;

/// How a voice, with all that plays below it, is cut short.
#[derive(Clone, Copy)]
pub struct Cut {
    pub reason: Reason,
    /// A fade in frames, in place of each take's own release.
    pub fade: Option<u64>,
    /// Whether `on stop` runs. A gentle cut leaves alone a voice that has been stopped already.
    pub is_gentle: bool,
    /// Whether takes that do not loop play on to their ends.
    pub spares_takes: bool,
    /// Whether the cut happens at the emitter, and so reaches the listener as late as sound does.
    pub travels: bool,
    /// The sound that was stopped, by which a later stop finds the tails.
    pub stopped_sound: Option<SoundId>,
}

impl Cut {
    pub const STOP: Self = Self { is_gentle: true, ..Self::ABRUPT };
    pub const ABRUPT: Self = Self::because(Reason::Stopped);

    /// An abrupt cut, which skips `on stop`.
    pub const fn because(reason: Reason) -> Self {
        Self {
            reason,
            fade: None,
            is_gentle: false,
            spares_takes: false,
            travels: true,
            stopped_sound: None,
        }
    }
}
