use super::lanes::Claim;
use crate::chance::Dice;
use crate::op::{BusId, Control, CurveId, FunctionId, SoundId, TextId};
use crate::output::{Reason, VoiceKey};
use crate::store::NIL;
use crate::store::frames::Frame;

/// A running sound. A take that is playing is a voice too, with no code, so that both are held,
/// awaited and cut short in the same way.
///
/// What every wake reads comes first, so that it shares cache lines.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Voice {
    pub cursor: Cursor,
    pub frame: Frame,
    /// The fraction of a frame by which its own time is ahead of the frame that it runs on.
    pub carry: f64,
    pub dice: Dice,
    /// Its place among those due on one frame.
    pub rank: u64,
    /// The frame on its own clock that it waits for.
    pub due: u64,
    /// Instructions run on the frame `last_run`, and in that frame's quantum.
    pub last_run: u64,
    pub spent: u32,
    pub load: u32,
    /// A take has its starter's `key` and `sound`.
    pub key: VoiceKey,
    pub sound: SoundId,
    pub emitter: u32,
    /// Its slot among the takes, if it is one.
    pub take: u32,
    /// How many `during` blocks it is in.
    pub open_scopes: u32,
    /// Where the history had its latest bucket, as a guess at the next.
    pub memory: u32,
    pub wait: Wait,
    pub stage: Stage,
    /// Whether it comes after all others that are due on its frame.
    pub is_last: bool,
    pub is_tail: bool,
    /// Whether its job is to follow the settings of a bus. It has no parent then, and `scope` holds the bus.
    pub drives_bus: bool,
    /// Whether it has changed something that a condition reads since it last waited.
    pub wrote: bool,
    pub is_scene: bool,
    /// Whether its controls changed after its sounding takes were last told.
    pub controls_changed: bool,
    pub is_in_crowd: bool,
    pub traits: Traits,

    pub body: FunctionId,
    pub parent: u32,
    /// The newest.
    pub first_child: u32,
    /// How many of its parent's `during` blocks it was started in.
    pub scope: u32,
    /// The newest of its watches. They form a stack: live settings, `during` blocks, a `wait until`.
    pub watch: u32,
    /// For its noise, which must not use up its dice.
    pub seed: u32,
    pub depth: u16,
    /// Whether it has begun its live settings.
    pub is_following: bool,
    /// From being cut short to start again, until it has begun its live settings anew.
    pub is_restarting: bool,
    pub reason: Reason,
    /// Whether it is among the voices that have been cut short and are not on the stack yet.
    pub is_queued: bool,
}

/// What a voice only needs once it has settings, a channel or takes.
#[derive(Clone, Copy, Default)]
pub(super) struct Sounding {
    pub controls: [f64; Control::COUNT],
    /// The handle of the latest take below it, and the seconds at which its playhead stands once that is gone.
    pub latest_take: f64,
    pub resting_playhead: f64,
    /// The handle of the take at whose end it starts again, and the fraction of a frame that that leaves.
    pub restart_after: f64,
    pub restart_carry: f64,
    pub claim: Claim,
    /// When the last fade of the takes below it will be over.
    pub silent_at: u64,
    /// The takes below it that are fading out. They follow its settings, but it does not wait for them.
    pub first_tail: u32,
}

/// What children have unless they set it.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(super) struct Traits {
    pub bus: BusId,
    pub travels: bool,
    pub has_doppler: bool,
    /// In frames.
    pub release: u64,
    pub priority: f64,
    pub falloff: Option<CurveId>,
    pub caption: Option<TextId>,
}

impl Voice {
    pub const BUSIEST_BYTES: usize = std::mem::offset_of!(Self, traits.release);

    pub fn driven_bus(&self) -> Option<BusId> {
        self.drives_bus.then_some(BusId(self.scope))
    }

    pub fn is_take(&self) -> bool {
        self.take != NIL
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub pc: u32,
    /// Where the running function's window begins in the frame.
    pub base: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Stage {
    #[default]
    Body,
    OnStop,
    /// Its statements are over, and it waits for its children.
    Closing,
    OnEnd,
    Done,
    /// It has lost its lane, and will start again from the top.
    Parked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Wait {
    #[default]
    Ready,
    Time,
    Until,
    /// For its lane, or for ever if it follows a bus's settings.
    Lane,
    /// `result` is the slot of its frame that learns whether the child finished.
    Child {
        child: u32,
        result: u32,
    },
    /// For all children that were started in this scope or a deeper one.
    Children {
        scope: u32,
    },
}
