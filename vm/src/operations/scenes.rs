//! Performs the instructions that no bank has: `print`, and those by which scenes and tests stand
//! in for the game.

use arrayvec::ArrayVec;

use super::flow::Flow;
use super::{cuts, emitters, finite, pauses, transfer};
use crate::limits;
use crate::op::{ExpectationId, Op, Reg};
use crate::output::{EventKind, Fault, Output};
use crate::parts::ids::{EmitterId, VoiceId};
use crate::parts::world::Movable;
use crate::program::Kind;
use crate::state::State;

pub fn perform(state: &mut State, voice: VoiceId, op: Op, out: &mut impl Output) -> Flow {
    match op {
        Op::NamedEmitter { dst, name } => {
            let emitter = emitters::resolve(state, state.world.emitters().named_key(name));
            return_emitter(state, voice, dst, emitter);
            Flow::Continue
        }
        Op::NewEmitter { dst } => {
            let emitter = state.world.create_unnamed_emitter();
            return_emitter(state, voice, dst, emitter);
            Flow::Continue
        }
        Op::Remove { emitter } => {
            if let Some(emitter) = emitters::in_register(state, voice, Some(emitter)) {
                cuts::remove_emitter(state, emitter, Some(voice), out);
            }
            Flow::Yield
        }
        Op::Transfer { from, to } => {
            let from = emitters::in_register(state, voice, Some(from));
            let to = emitters::in_register(state, voice, Some(to));
            if let (Some(from), Some(to)) = (from, to) {
                transfer::transfer(state, from, to, Some(voice), out);
            }
            Flow::Yield
        }
        Op::Place { emitter, args } => {
            move_in_space(state, voice, emitter, args, out);
            Flow::Continue
        }
        Op::Pause { bus, is_paused } => {
            let value = state.registers(voice).get(bus);
            if let Some(bus) = state.program.bus_in(value)
                && state.clocks.request_pause(bus, is_paused)
            {
                pauses::apply(state, out);
                state.voices[voice].set_has_written(true);
            }
            Flow::Continue
        }
        Op::SetLanguage { language } => {
            state.world.set_language(language);
            Flow::Continue
        }
        Op::Fail { expectation, seen } => {
            let values = seen_values(state, voice, expectation, seen);
            let at = state.voices[voice].last_instruction();
            cuts::fault(state, voice, Fault::Expectation(expectation), at, &values, out);
            Flow::Yield
        }
        Op::Measure { expectation, args } => {
            let values = finite::arguments::<4>(state, voice, args, out);
            let at = state.voices[voice].last_instruction();
            state.send(voice, EventKind::Measure { expectation, at }, &values, out);
            Flow::Continue
        }
        Op::Print { expectation, seen } => {
            let values = seen_values(state, voice, expectation, seen);
            let at = state.voices[voice].last_instruction();
            state.send(voice, EventKind::Print { expectation, at }, &values, out);
            Flow::Continue
        }
        _ => {
            let fault = cuts::fault_of(op, &state.registers(voice));
            cuts::fault_here(state, voice, fault, out)
        }
    }
}

/// Performs a scene's `move`. Without `emitter`, it moves the listener.
fn move_in_space(
    state: &mut State,
    scene: VoiceId,
    emitter: Option<Reg>,
    args: Reg,
    out: &mut impl Output,
) {
    let movable = match emitter {
        None => Some(Movable::Listener(0)),
        Some(_) => emitters::in_register(state, scene, emitter).map(Movable::Emitter),
    };
    let [x, y, z, seconds, forward @ ..] = finite::arguments::<7>(state, scene, args, out);
    if let Some(movable) = movable {
        let (now, frames) = (state.clocks.now(), state.clocks.frames_in(seconds));
        state.world.space_mut().glide(movable, [x, y, z], forward, now, frames);
        state.announce(movable.topic(), Some(scene));
    }
}

/// Reads the values that a `print` or an `expect` has seen, as the game knows them.
fn seen_values(
    state: &mut State,
    voice: VoiceId,
    id: ExpectationId,
    seen: Reg,
) -> ArrayVec<f64, { limits::EVENT_VALUES }> {
    let mut values = ArrayVec::from([0.0; limits::EVENT_VALUES]);
    values.truncate(state.program.expectations[id.index()].parts.len());
    state.registers(voice).copy_to(seen, &mut values);
    for (value, (_, kind)) in values.iter_mut().zip(&state.program.expectations[id.index()].parts) {
        // A NaN stands for a part that `and` or `or` skipped.
        if *kind == Kind::Emitter && !value.is_nan() {
            *value = state.world.emitters().export(*value);
        }
    }
    values
}

fn return_emitter(state: &mut State, voice: VoiceId, dst: Reg, emitter: Option<EmitterId>) {
    let value = state.world.emitters().to_register(emitter);
    state.registers(voice).set(dst, value);
}
