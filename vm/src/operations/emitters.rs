//! Finds emitters, makes them at their first use, and frees them after their last.

use crate::game_keys::EmitterKey;
use crate::op::Reg;
use crate::parts::ids::{EmitterId, VoiceId};
use crate::parts::topic::Topic;
use crate::state::State;

/// Returns the emitter of a key. `None` means that the key is stale, or that there is no room.
#[inline]
pub fn resolve(state: &mut State, key: EmitterKey) -> Option<EmitterId> {
    let resolved = state.world.resolve(key)?;
    if resolved.is_new {
        state.announce(Topic::Counts, None);
    }
    Some(resolved.emitter)
}

/// Returns the emitter in a voice's register, or without a register the voice's own.
#[inline]
pub fn in_register(state: &mut State, voice: VoiceId, reg: Option<Reg>) -> Option<EmitterId> {
    let Some(reg) = reg else { return state.voices[voice].emitter() };
    let value = state.registers(voice).get(reg);
    state.world.emitters().in_register(value)
}

/// Frees an emitter that has been removed, once the last of its voices has ended.
pub fn free_if_unused(state: &mut State, emitter: EmitterId) {
    let is_removed = state.world.emitters().is_removed(emitter);
    if is_removed && state.voices.first_on_emitter(Some(emitter)).is_none() {
        state.world.free_emitter(emitter);
    }
}
