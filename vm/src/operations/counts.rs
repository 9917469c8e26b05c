//! Counts what scenes and tests can ask about. Nothing is counted unless some code does ask.

use crate::op::BucketId;
use crate::parts::ids::VoiceId;
use crate::parts::topic::Topic;
use crate::state::State;

/// Counts a take or a sound that has been picked from `bucket`. `by` is the voice that pays.
#[inline]
pub fn count_play(
    state: &mut State,
    bucket: Option<BucketId>,
    voice: VoiceId,
    by: Option<VoiceId>,
) {
    if state.program.reads_counts
        && let Some(bucket) = bucket
        && state.world.count_play(bucket, state.voices[voice].emitter())
    {
        state.announce(Topic::Counts, by);
    }
}
