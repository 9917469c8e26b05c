//! Making and removing emitters.

use super::Machine;
use super::endings::Cut;
use super::world::CENSUS_TOPIC;
use crate::chance::scramble;
use crate::output::{EmitterKey, Output};
use crate::store::NIL;

#[derive(Clone, Default)]
pub(super) struct Emitter {
    pub key: EmitterKey,
    pub seed: u64,
    pub first_voice: u32,
    pub first_contender: u32,
    /// Its voices outrank those of all others, whatever their priorities.
    pub is_favoured: bool,
    /// It equals `none` already, and keeps its row until its voices have run their handlers.
    pub removed: bool,
}

/// Ties a key to its emitter, which is made when it is first used, and again if a scene removes it.
#[derive(Clone, Default)]
pub(super) struct Binding {
    pub generation: u32,
    pub seed: u64,
    pub emitter: u32,
    /// The game may still hold values of an emitter that a scene removed.
    pub had_emitter: bool,
}

impl Machine {
    /// The emitter of a key's slot, or [`NIL`] if there is no room for it.
    pub(super) fn bound_emitter(&mut self, slot: u32) -> u32 {
        let Binding { generation, seed, emitter, had_emitter } = self.world.bindings[slot as usize];
        if emitter != NIL {
            return emitter;
        }
        let emitter = self.create_emitter(EmitterKey { slot, generation }, seed);
        if emitter != NIL {
            self.world.bindings[slot as usize] =
                Binding { generation, seed, emitter, had_emitter: true };
            for cell in self.world.variables.row(emitter).filter(|_| had_emitter) {
                self.world.variables.mark_unreported(cell);
            }
            self.announce(CENSUS_TOPIC, NIL);
        }
        emitter
    }

    pub(super) fn unnamed_emitter(&mut self) -> u32 {
        self.unnamed_emitters = self.unnamed_emitters.wrapping_add(1);
        let number = self.unnamed_emitters;
        self.create_emitter(
            EmitterKey { slot: EmitterKey::UNOWNED, generation: number },
            scramble(number.into()),
        )
    }

    fn create_emitter(&mut self, key: EmitterKey, seed: u64) -> u32 {
        let Some(emitter) = self.world.emitters.insert(Emitter { key, seed, ..Emitter::default() })
        else {
            self.counters.refused_emitters += 1;
            return NIL;
        };
        self.world.places.if_written(emitter, |left| *left = Default::default());
        self.world.variables.reset_row(emitter);
        emitter
    }

    /// `by` is the scene that asked, or [`NIL`] for the game.
    pub(super) fn remove(&mut self, emitter: u32, by: u32, out: &mut impl Output) {
        if emitter == NIL {
            return;
        }
        // A take gives way to its tail, which is put at the head of the list, behind this walk.
        let mut slot = self.world.emitters[emitter].first_voice;
        while slot != NIL {
            // Cutting a take frees it, and cutting a voice may free the take that comes next.
            let (voice, next) = (&self.world.voices[slot], self.world.neighbours.next(slot));
            let (is_take, is_tail) = (voice.is_take(), voice.is_tail);
            if !is_tail {
                self.cut_short(slot, Cut::ABRUPT, out);
            }
            slot = if is_take { next } else { self.world.neighbours.next(slot) };
        }
        // The tails are left to the mixer, so that the emitter's room is free at once.
        let mut slot = self.world.emitters[emitter].first_voice;
        while slot != NIL {
            let next = self.world.neighbours.next(slot);
            if self.world.voices[slot].is_tail {
                self.shorten_tail(slot, None, out);
                self.drop_tail(slot, out);
            }
            slot = next;
        }
        self.world.emitters[emitter].removed = true;
        if let Some(binding) =
            self.world.bindings.get_mut(self.world.emitters[emitter].key.slot as usize)
        {
            binding.emitter = NIL;
        }
        self.announce(self.world.emitter_topic(emitter), by);
        self.announce(CENSUS_TOPIC, by);
        self.free_if_removed(emitter);
    }

    pub(super) fn free_if_removed(&mut self, emitter: u32) {
        if self.world.emitters[emitter].removed && self.world.emitters[emitter].first_voice == NIL {
            self.world.variables.reset_row(emitter);
            self.world.history.forget(emitter);
            self.world.emitters.remove(emitter);
        }
    }

    /// The emitter of a key that the game holds, or [`NIL`] if the key is stale.
    pub(super) fn keyed_emitter(&mut self, key: EmitterKey) -> u32 {
        match self.world.bindings.get(key.slot as usize) {
            Some(binding) if binding.generation == key.generation => self.bound_emitter(key.slot),
            _ => NIL,
        }
    }

    /// From the game's form of an emitter to a register's.
    pub fn import_emitter(&mut self, value: f64) -> f64 {
        let emitter = EmitterKey::from_value(value).map_or(NIL, |key| self.keyed_emitter(key));
        self.world.emitters.handle(emitter)
    }

    /// From a register's form of an emitter to the game's.
    pub fn export_emitter(&self, handle: f64) -> f64 {
        match self.world.emitter(handle) {
            NIL => 0.0,
            emitter => self.world.emitters[emitter].key.to_value(),
        }
    }
}
