use super::lanes::Claim;
use crate::chance::Dice;
use crate::op::{BusId, Control, CurveId, FunctionId, SoundId, TextId};
use crate::output::{Reason, VoiceKey};
use crate::store::NIL;
use crate::store::frames::Frame;

/// A running sound. A take that is playing is a voice too, with no code, so that both are held,
/// awaited and cut short in the same way.
#[derive(Clone, Default)]
pub(super) struct Voice {
    pub body: FunctionId,
    pub cursor: Cursor,
    pub frame: Frame,
    pub stage: Stage,
    pub wait: Wait,
    /// The fraction of a frame by which its own time is ahead of the frame that it runs on.
    pub carry: f64,
    pub dice: Dice,
    /// Its place among those due on one frame.
    pub rank: u64,
    /// A take has its starter's `sound` and `key`.
    pub sound: SoundId,
    pub key: VoiceKey,
    pub emitter: u32,
    /// Its slot among the takes, if it is one.
    pub take: u32,

    pub parent: u32,
    /// The newest.
    pub first_child: u32,
    /// The takes below it that are fading out. They follow its settings, but it does not wait for them.
    pub first_tail: u32,
    pub is_tail: bool,
    /// The handle of the latest take below it, and the seconds at which its playhead stands once that is gone.
    pub latest_take: f64,
    pub resting_playhead: f64,
    pub depth: u32,
    /// How many of its parent's `during` blocks it was started in.
    pub scope: u32,
    /// How many `during` blocks it is in.
    pub open_scopes: u32,
    /// The newest of its watches. They form a stack: live settings, `during` blocks, a `wait until`.
    pub watch: u32,

    pub controls: [f64; Control::COUNT],
    /// Whether `controls` changed after its sounding takes were last told.
    pub controls_changed: bool,
    pub traits: Traits,
    /// The frame on its own clock that it waits for, and what is added to its rank then.
    pub due: (u64, u64),
    /// The bus whose settings it follows, if that is its job.
    pub drives: Option<BusId>,
    pub is_in_crowd: bool,
    /// Whether it has begun its live settings.
    pub is_following: bool,
    /// The handle of the take at whose end it starts again, and the fraction of a frame that that leaves.
    pub restart_after: f64,
    pub restart_carry: f64,
    /// From being cut short to start again, until it has begun its live settings anew.
    pub is_restarting: bool,
    /// For its noise, which must not use up its dice.
    pub seed: u32,
    /// When the last fade of the takes below it will be over.
    pub silent_at: u64,
    pub reason: Reason,
    /// Whether it is among the voices that have been cut short and are not on the stack yet.
    pub is_queued: bool,
    pub claim: Claim,

    /// Whether it has changed something that a condition reads since it last waited.
    pub wrote: bool,
    pub is_scene: bool,
    /// Instructions run on the frame `last_run`, and in that frame's quantum.
    pub spent: u32,
    pub load: u32,
    pub last_run: u64,
}

/// What children have unless they set it.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// In frames.
    pub release: u64,
    pub priority: f64,
    pub bus: BusId,
    pub falloff: Option<CurveId>,
    pub caption: Option<TextId>,
    pub travels: bool,
    pub has_doppler: bool,
}

impl Voice {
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
