//! Keeps NaNs and infinities out of the world. They are the one fault that a voice survives.

use crate::op::Reg;
use crate::output::{EventKind, Fault, Output};
use crate::parts::ids::VoiceId;
use crate::state::State;

/// Returns whether all values are finite. If not, the instruction `at` faults, but only once.
#[inline]
pub fn check_at(
    state: &mut State,
    voice: VoiceId,
    at: u32,
    values: &[f64],
    out: &mut impl Output,
) -> bool {
    let are_finite = values.iter().all(|value| value.is_finite());
    if !are_finite {
        report(state, voice, at, out);
    }
    are_finite
}

#[cold]
fn report(state: &mut State, voice: VoiceId, at: u32, out: &mut impl Output) {
    let is_first = state.tracer.is_first_not_finite(at);
    if is_first {
        state.send(voice, EventKind::Fault { fault: Fault::NotFinite, at }, &[], out);
    }
}

/// As [`check_at`], for the instruction that the voice is running.
#[inline]
pub fn check(state: &mut State, voice: VoiceId, values: &[f64], out: &mut impl Output) -> bool {
    check_at(state, voice, state.voices[voice].last_instruction(), values, out)
}

/// As [`check`], and replaces each value that is not finite with 0.
#[inline]
pub fn replace_with_zero(
    state: &mut State,
    voice: VoiceId,
    values: &mut [f64],
    out: &mut impl Output,
) {
    if !check(state, voice, values, out) {
        for value in values.iter_mut().filter(|value| !value.is_finite()) {
            *value = 0.0;
        }
    }
}

/// Reads registers in a row. Each that is not finite faults, and is read as 0.
pub fn arguments<const COUNT: usize>(
    state: &mut State,
    voice: VoiceId,
    first: Reg,
    out: &mut impl Output,
) -> [f64; COUNT] {
    let mut values = [0.0; COUNT];
    state.registers(voice).copy_to(first, &mut values);
    replace_with_zero(state, voice, &mut values, out);
    values
}
