//! Makes all that runs on a bus follow its `speed`.

use super::mixing;
use crate::math::nearest_frame;
use crate::output::Output;
use crate::parts::ids::VoiceId;
use crate::parts::scheduler::Turn;
use crate::parts::voices::Wait;
use crate::state::State;

/// Gives the clocks their buses' speeds, and stretches the takes, waits and glides that are under
/// way. It runs only on the first frame of a quantum, where the mixer can change a take's speed.
#[inline]
pub fn apply(state: &mut State, out: &mut impl Output) {
    let has_new_speed = state.buses.take_new_speed();
    if has_new_speed {
        follow_new_speeds(state, out);
    }
}

#[inline(never)]
fn follow_new_speeds(state: &mut State, out: &mut impl Output) {
    let is_change = state.clocks.set_speeds(|bus| state.buses.speed(&state.program, bus));
    if !is_change {
        return;
    }
    state.world.stretch_glides(state.clocks.now(), |bus| state.clocks.stretch(bus));
    for id in state.voices.all_ids() {
        let voice = &state.voices[id];
        if !state.voices.contains(id) || state.clocks.stretch(voice.bus()) == 1.0 {
            continue;
        }
        if let Some(take) = voice.take() {
            mixing::update_take(state, take, out);
        } else if matches!(voice.wait(), Wait::Time) {
            stretch_wait(state, id);
        }
    }
}

fn stretch_wait(state: &mut State, id: VoiceId) {
    let voice = &state.voices[id];
    let frames_left = voice.due().saturating_sub(state.clock_of(id)) as f64 + voice.carry();
    let (frames, carry) = nearest_frame(frames_left * state.clocks.stretch(voice.bus()));
    state.voices[id].set_carry(carry);
    state.schedule_in(id, frames, Turn::ByRank);
}
