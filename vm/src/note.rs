//! What a traced voice tells of its decisions, beyond its events.

use crate::op::{AudioId, ChannelId, CurveId, SoundId};
use crate::output::EmitterKey;

/// Whose voices are traced. It changes no event and no sample.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tracing {
    #[default]
    Off,
    Of(EmitterKey),
    All,
}

/// `at` is the instruction behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Note {
    /// It comes with two values. `depth` grows with each call.
    Step {
        at: u32,
        step: Step,
        depth: u32,
        is_in_condition: bool,
    },
    /// It comes with the value that the curve was given.
    Curve(CurveId),
    Waits {
        at: u32,
        waiting: Waiting,
    },
    Starts {
        at: u32,
        child: u64,
    },
    /// The voice is about to be cut short or refused, maybe by another.
    Loses {
        cause: Cause,
        rival: Option<(EmitterKey, SoundId)>,
    },
    TakeOver {
        audio: AudioId,
        began: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// A variable's value.
    Read,
    /// Both sides.
    Compare,
    /// Whether it held, and what it compared with a number.
    Test,
    /// Whether that of a `wait until` or a `during` held.
    Condition,
    /// A loop goes round again.
    Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Waiting {
    Frames(u64),
    Condition,
    Take,
    Sound,
    Children,
    Channel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Channel(ChannelId),
    Limit,
    Cooldown,
    Stop,
    /// A `during` around it no longer holds.
    During,
}
