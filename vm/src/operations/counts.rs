//! Counts what scenes and tests can ask about. Nothing is counted unless some code does ask.

use crate::op::{BucketId, TextId};
use crate::parts::ids::VoiceId;
use crate::parts::topic::Topic;
use crate::parts::world::Subject;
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

/// Counts a voice that its sound's channel, limit and cooldown have let through.
#[inline]
pub fn count_sound(state: &mut State, voice: VoiceId) {
    if state.program.reads_sounds_or_subtitles && state.voices[voice].emitter().is_some() {
        count(state, Subject::SoundPlayed(state.voices[voice].sound()), voice);
        state.announce(Topic::Counts, Some(voice));
    }
}

pub fn count_subtitle(state: &mut State, key: TextId, voice: VoiceId) {
    for language in [None, Some(state.world.language())] {
        count(state, Subject::Shown { key, language }, voice);
    }
    state.announce(Topic::Counts, None);
}

/// The total of all emitters is kept as the count of none.
fn count(state: &mut State, subject: Subject, voice: VoiceId) {
    for owner in [None, state.voices[voice].emitter()] {
        *state.world.history_mut().entry(owner, subject) += 1;
    }
}
