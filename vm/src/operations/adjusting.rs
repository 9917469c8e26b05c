//! Sets and glides the volume, pitch and pan that a script or the game adds to a voice.

use super::mixing;
use crate::op::Adjustment;
use crate::output::Output;
use crate::parts::ids::VoiceId;
use crate::parts::topic::Topic;
use crate::ramp::Ramp;
use crate::state::State;

/// Moves an adjustment of `voice` to `target` over a time. `by` is the script that asks.
pub fn glide(
    state: &mut State,
    by: VoiceId,
    voice: VoiceId,
    which: Adjustment,
    [target, seconds]: [f64; 2],
    out: &mut impl Output,
) {
    let start = state.view().time_of(voice);
    let values = state.view().adjustments_of(voice);
    let end = start + state.clocks.frames_in(seconds);
    let ramp = Ramp { from: values[which as usize], to: target, start, end };
    state.adjustments.change(voice, values, which, ramp);
    state.voices.set_adjustments(voice, state.view().adjustments_of(voice));
    state.announce(Topic::Voice(voice), Some(by));

    // A take that begins on this frame must not be heard as it was. The others can only change
    // between quanta.
    let mut visited = 0;
    let mut next = Some(voice);
    while let Some(below) = next {
        let is_new = |&take: &_| state.takes[take].began() == Some(state.clocks.now());
        if let Some(take) = state.voices[below].take().filter(is_new) {
            mixing::update_take(state, take, out);
        }
        visited += 1;
        next = state.voices.next_in_subtree(voice, below);
    }
    state.charge(Some(by), visited);
}

/// The voice's takes follow when the next quantum begins.
pub fn set_for_game(state: &mut State, voice: VoiceId, which: Adjustment, value: f64) {
    state.voices.adjust_for_game(voice, which, value);
    state.adjustments.mark(voice, state.voices.adjustments(voice));
}

/// Brings the takes below each changing voice up to date. It runs at the start of each quantum.
#[inline]
pub fn follow(state: &mut State, out: &mut impl Output) {
    for position in (0..state.adjustments.count()).rev() {
        let Some(voice) = state.adjustments.voice_at(position) else { continue };
        state.voices.set_adjustments(voice, state.view().adjustments_of(voice));
        mixing::update_below(state, voice, out);
        if !state.adjustments.is_gliding(voice, state.view().time_of(voice)) {
            state.adjustments.forget(voice);
        }
    }
}
