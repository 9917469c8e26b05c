//! `wait until`, `wait cue` and `during`.

use super::flow::Flow;
use super::{cuts, evaluation, notes};
use crate::collections::Handle;
use crate::note::Cause;
use crate::op::{FunctionId, TextId};
use crate::output::Output;
use crate::parts::ids::{VoiceId, WatchId};
use crate::parts::interpreter::Cursor;
use crate::parts::reactive::{Expression, Purpose};
use crate::parts::voices::{Cut, Wait};
use crate::state::State;

pub fn wait_until(
    state: &mut State,
    voice: VoiceId,
    test: FunctionId,
    out: &mut impl Output,
) -> Flow {
    wait_for(state, voice, test, Purpose::Until, out)
}

pub fn wait_for_cue(
    state: &mut State,
    voice: VoiceId,
    name: TextId,
    of: Handle<VoiceId>,
    out: &mut impl Output,
) -> Flow {
    // This watch runs no code, so any function will do.
    let function = state.voices[voice].body();
    wait_for(state, voice, function, Purpose::Cue { name, of }, out)
}

fn wait_for(
    state: &mut State,
    voice: VoiceId,
    test: FunctionId,
    purpose: Purpose,
    out: &mut impl Output,
) -> Flow {
    let Some((watch, value)) = evaluation::begin_watch(state, voice, test, purpose, out) else {
        return Flow::Yield;
    };
    if value == 0.0 {
        state.voices[voice].set_wait(Wait::Condition);
        return Flow::Yield;
    }
    state.watches.remove(watch);
    Flow::Continue
}

/// Enters a `during` block, or jumps to `exit` if its condition does not hold.
pub fn enter_during(
    state: &mut State,
    voice: VoiceId,
    test: FunctionId,
    exit: u32,
    out: &mut impl Output,
) -> Flow {
    let scope = state.voices[voice].open_scopes() + 1;
    let purpose = Purpose::During { exit, scope };
    let Some((watch, value)) = evaluation::begin_watch(state, voice, test, purpose, out) else {
        return Flow::Yield;
    };
    if value == 0.0 {
        state.watches.remove(watch);
        state.voices[voice].jump(exit);
    } else {
        state.voices[voice].set_open_scopes(scope);
    }
    Flow::Continue
}

/// Leaves the innermost `during` block, once the children that were started in it have ended.
pub fn leave_during(state: &mut State, voice: VoiceId) -> Flow {
    let Some(watch) = state.watches.top(voice) else { return Flow::Continue };
    let Purpose::During { scope, .. } = state.watches.expression(watch).purpose else {
        return Flow::Continue;
    };
    if !state.voices.has_children_in(voice, scope) {
        cuts::end_conditions(state, voice, scope);
        return Flow::Continue;
    }

    // If the block is cut short now, a `break` or `return` that led here still happens.
    let next = state.voices[voice].cursor().pc;
    state.watches.redirect_exit(watch, next);
    // This instruction runs again when the children have ended.
    state.voices[voice].jump(next - 1);
    state.voices[voice].set_wait(Wait::Children { scope });
    Flow::Yield
}

/// Tests every condition whose inputs have changed. `payer` is the voice that changed them.
#[inline]
pub fn test_due(state: &mut State, payer: Option<VoiceId>, out: &mut impl Output) {
    while let Some(watch) = state.watches.pop_due_now() {
        test(state, watch, payer, out);
    }
}

/// Tests one condition, and wakes its voice if the wait or the block is over.
pub fn test(state: &mut State, watch: WatchId, payer: Option<VoiceId>, out: &mut impl Output) {
    let Expression { voice, base, purpose, .. } = state.watches.expression(watch);
    if state.is_paused(voice) {
        state.watches.hold_for_pause(watch);
        return;
    }
    let Some(value) = evaluation::evaluate(state, watch, payer, out) else { return };

    match purpose {
        Purpose::Until | Purpose::Cue { .. } if value != 0.0 => state.watches.remove(watch),
        Purpose::During { exit, scope } if value == 0.0 => {
            cuts::end_conditions(state, voice, scope);
            state.voices[voice].set_cursor(Cursor { pc: exit, base });
            state.voices[voice].set_wait(Wait::Ready);
            stop_children_in(state, voice, scope, out);
        }
        _ => return,
    }
    state.wake(voice, 0.0);
}

/// Stops the children that were started in a `during` block. They then belong to the scope around
/// it, for as long as their handlers run.
fn stop_children_in(state: &mut State, parent: VoiceId, scope: u32, out: &mut impl Output) {
    let mut next = state.voices.newest_child(parent);
    while let Some(child) = next
        && state.voices[child].scope() >= scope
    {
        next = state.voices.older_sibling(child);
        state.voices[child].set_scope(scope - 1);
        notes::loss(state, child, Cause::During, Some(parent), out);
        cuts::cut_short(state, child, Cut::STOP, out);
    }
}

/// Tests the conditions that a voice may have changed. It runs whenever the voice begins to wait.
pub fn test_after_run(state: &mut State, voice: VoiceId, out: &mut impl Output) {
    let is_in_during = state.voices[voice].open_scopes() > 0;
    let reads_locals =
        if is_in_during { state.watches.queue_readers_of_locals(voice) } else { false };
    if reads_locals || state.voices[voice].has_written() {
        state.voices[voice].set_has_written(false);
        test_due(state, Some(voice), out);
    }
}
