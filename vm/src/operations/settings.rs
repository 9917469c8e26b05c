//! Live settings: `volume`, `pitch`, `drive` and the others that follow an expression.

use super::flow::Flow;
use super::{conditions, evaluation, finite, mixing};
use crate::output::{Output, Reason};
use crate::parts::ids::{VoiceId, WatchId};
use crate::parts::reactive::{Expression, Purpose};
use crate::parts::voices::Voice;
use crate::program::LiveTarget;
use crate::state::State;

/// Makes a voice follow the live settings of its sound.
pub fn begin(state: &mut State, voice: VoiceId, out: &mut impl Output) -> Flow {
    state.voices.begin_following(voice);
    let sound = state.voices[voice].sound().index();
    for index in 0..state.program.sounds[sound].live.len() {
        let (target, function) = state.program.sounds[sound].live[index];
        let purpose = Purpose::Live(target);
        let Some((watch, value)) = evaluation::begin_watch(state, voice, function, purpose, out)
        else {
            return Flow::Yield;
        };
        apply(state, watch, value, out);
        if state.watches.is_constant(watch) {
            state.watches.remove(watch);
        }
    }
    Flow::Continue
}

/// Gives a running voice the live settings that its sound has after a reload.
pub fn reload(state: &mut State, voice: VoiceId, out: &mut impl Output) {
    if !state.voices[voice].is_following() {
        return;
    }
    let settings = &state.program.sounds[state.voices[voice].sound().index()].live;
    state.watches.replace_settings(voice, settings);

    // The settings that have been deleted end at once. The others change in the next quantum.
    let kept = settings.iter().filter_map(|&(target, _)| match target {
        LiveTarget::Control(control) => Some(control),
        LiveTarget::State(_) => None,
    });
    let controls = state.voices.controls(voice).only(kept);
    if controls != *state.voices.controls(voice) {
        state.voices.replace_controls(voice, controls);
        match state.voices[voice].settings_bus() {
            Some(bus) => mixing::update_bus(state, bus, out),
            None => mixing::update_below(state, voice, out),
        }
    }
}

/// Gives the drives that follow `envelope` their values for silence, when their voice has played
/// its last take. Otherwise a jaw would stay open where a line was cut short.
pub fn rest_drives(state: &mut State, voice: VoiceId, out: &mut impl Output) {
    let cut_before = state.run_stack.cut_count();
    let mut next = state.watches.top(voice);
    while let Some(watch) = next
        && state.run_stack.cut_count() == cut_before
    {
        next = state.watches.below(watch);
        let purpose = state.watches.expression(watch).purpose;
        if matches!(purpose, Purpose::Live(LiveTarget::State(_)))
            && state.watches.reads_envelope(watch)
        {
            state.watches.reset_modulators(watch);
            refresh(state, watch, out);
        }
    }
}

/// Evaluates all that is due at the start of a quantum: live settings, and conditions that move.
pub fn update_due(state: &mut State, out: &mut impl Output) {
    for position in 0..state.watches.begin_quantum() {
        prefetch_ahead(state, position);
        let Some(watch) = state.watches.take_for_quantum(position) else { continue };
        let Expression { voice, purpose, .. } = state.watches.expression(watch);
        if has_faulted(&state.voices[voice]) {
            continue;
        }
        if purpose.is_live() {
            refresh(state, watch, out);
            let has_new_controls = state.voices[voice].take_new_controls();
            if has_new_controls {
                mixing::update_below(state, voice, out);
            }
        } else {
            conditions::test(state, watch, None, out);
        }
    }
}

/// A sound that has faulted ends on this frame, so its other settings need no more work. The voice
/// of a bus lives on.
#[inline]
fn has_faulted(voice: &Voice) -> bool {
    voice.reason() == Reason::Fault && voice.settings_bus().is_none()
}

#[inline]
fn prefetch_ahead(state: &State, position: usize) {
    state.voices.prefetch(state.watches.voice_in_quantum(position + 4), size_of::<Voice>());
    let voice = state.voices.get_or_blank(state.watches.voice_in_quantum(position + 2));
    state.world.variables().prefetch_row(voice.emitter());
    state.stacks.prefetch(voice.stack());
}

/// Brings the controls of a voice and its ancestors up to this frame, so that a new take starts at
/// the right level. They stay queued, because takes that already play change only between quanta.
pub fn refresh_up_from(state: &mut State, first: Option<VoiceId>, out: &mut impl Output) {
    let mut next = first;
    while let Some(voice) = next {
        refresh_controls_of(state, voice, out);
        next = state.voices[voice].parent();
    }
}

fn refresh_controls_of(state: &mut State, voice: VoiceId, out: &mut impl Output) {
    let cut_before = state.run_stack.cut_count();
    let mut next = state.watches.top(voice);
    while let Some(watch) = next {
        next = state.watches.below(watch);
        let purpose = state.watches.expression(watch).purpose;
        if matches!(purpose, Purpose::Live(LiveTarget::Control(_)))
            && state.watches.is_due_next_quantum(watch)
        {
            refresh(state, watch, out);
            let is_cut_by_fault = state.run_stack.cut_count() != cut_before;
            if is_cut_by_fault {
                return;
            }
        }
    }
}

fn refresh(state: &mut State, watch: WatchId, out: &mut impl Output) {
    if let Some(value) = evaluation::evaluate(state, watch, None, out) {
        apply(state, watch, value, out);
    }
}

/// Stores a setting's new value in its voice. A bus passes it on to the mixer at once.
#[inline]
fn apply(state: &mut State, watch: WatchId, value: f64, out: &mut impl Output) {
    let Expression { voice, function, purpose, .. } = state.watches.expression(watch);
    let Purpose::Live(LiveTarget::Control(control)) = purpose else { return };
    let at = state.program.functions[function.index()].start;
    if !finite::check_at(state, voice, at, &[value], out) {
        return;
    }
    let is_change = state.voices.set_control(voice, control, value);
    if is_change && let Some(bus) = state.voices[voice].settings_bus() {
        mixing::update_bus(state, bus, out);
    }
}
