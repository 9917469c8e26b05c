//! Moves all that one emitter is doing to another: its variables, recent picks and voices.

use super::{arbitrate, cuts};
use crate::op::VariableId;
use crate::output::{Output, Reason};
use crate::parts::arbitration::Standing;
use crate::parts::ids::{EmitterId, VoiceId};
use crate::parts::interpreter::bulk_cost;
use crate::parts::topic::Topic;
use crate::parts::world::Movable;
use crate::state::State;

/// `by` is the scene that asked, or `None` for the game.
pub fn transfer(
    state: &mut State,
    from: EmitterId,
    to: EmitterId,
    by: Option<VoiceId>,
    out: &mut impl Output,
) {
    if from == to {
        return;
    }
    move_variables(state, from, to, by);
    state.world.space_mut().mark_moved(Movable::Emitter(to), state.clocks.now());
    state.announce(Topic::Emitter(to), by);
    let visited = state.world.history_mut().move_picks(from, to);
    state.charge(by, visited);

    let mut next = state.voices.first_on_emitter(Some(from));
    while let Some(voice) = next {
        next = state.voices.next_on_emitter(voice);
        // A scene stands in for the game, and stays.
        if !state.voices[voice].is_scene() && state.channels.standing(voice) == Standing::Outside {
            move_voice(state, voice, to);
        }
    }

    // Holders go first, so that no voice in line takes a channel only to lose it again.
    while let Some(holder) = state.channels.find_on(from, Standing::Holds) {
        cuts::leave_channel(state, holder);
        move_voice(state, holder, to);
        arbitrate::contest_channel(state, holder, Reason::Interrupted, out);
    }
    while let Some(waiting) = state.channels.find_on(from, Standing::Waits) {
        cuts::leave_channel(state, waiting);
        move_voice(state, waiting, to);
        arbitrate::wait_for_channel(state, waiting, out);
    }
}

fn move_variables(state: &mut State, from: EmitterId, to: EmitterId, by: Option<VoiceId>) {
    let program = state.program.clone();
    state.world.move_variables(from, to);
    state.charge(by, bulk_cost(program.row_width as u32));
    for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
        if variable.global || variable.default.is_empty() {
            continue;
        }
        for emitter in [from, to] {
            state.world.report_variable(&program, id, emitter);
            state.announce(state.world.variables().topic(&program, id, Some(emitter)), by);
        }
    }
}

fn move_voice(state: &mut State, voice: VoiceId, to: EmitterId) {
    state.voices.move_to_emitter(voice, to);
    // The drives that this voice outranked on its old emitter can take over.
    state.watches.notify(Topic::Voice(voice));
    // Whatever its own watches read of `self` has changed too.
    state.watches.queue_all_of(voice);
}
