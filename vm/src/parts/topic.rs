//! The changes that a condition or live setting can depend on.

use super::ids::{EmitterId, VoiceId};
use crate::op::BusId;

/// Something that an expression has read, and that is announced when it changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// An emitter has come or gone, or a count such as `played` has changed.
    Counts,
    /// The voice has ended, moved to another emitter, stopped driving a state, or reached a cue.
    Voice(VoiceId),
    /// The voice has a new latest take.
    Playhead(VoiceId),
    /// The emitter has moved or been removed.
    Emitter(EmitterId),
    /// The listener has moved.
    Listener,
    /// The variable that begins at this cell has been written.
    Variable { first_cell: usize },
    /// The bus has become active or silent.
    Bus(BusId),
}
