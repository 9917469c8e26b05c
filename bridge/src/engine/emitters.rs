//! The game's emitters. Their keys are made on this side, so that a handle comes back at once.

use std::collections::{HashMap, VecDeque};

use spirant_vm::{EmitterKey, hash_name};

use super::Engine;
use crate::capture::Record;
use crate::protocol::Call;
use crate::{Emitter, Error, Name};

/// Of removed emitters, for their events that the game has yet to read.
const MOST_PAST_NAMES: usize = 16_384;

pub(super) struct Emitters {
    slots: Vec<Slot>,
    /// How many the machine has room for.
    most_slots: usize,
    free: VecDeque<u32>,
    past_names: HashMap<EmitterKey, Name>,
    /// Their keys, the oldest first.
    past: VecDeque<EmitterKey>,
    by_name: HashMap<Name, u32>,
    /// How many the game has asked for and not removed.
    held: usize,
    unnamed: u64,
}

#[repr(align(32))]
struct Slot {
    generation: u32,
    is_held: bool,
    /// It belongs to a name that scenes use, and is never given to another.
    is_fixed: bool,
    name: Name,
}

impl Emitters {
    pub fn new(fixed_names: &[String], capacity: usize) -> Self {
        let names = fixed_names.iter().map(|name| Name::from(name.as_str()));
        Self {
            slots: names
                .clone()
                .map(|name| Slot { generation: 0, is_held: false, is_fixed: true, name })
                .collect(),
            most_slots: fixed_names.len() + spirant_vm::limits::keys(capacity),
            free: VecDeque::new(),
            past_names: HashMap::new(),
            past: VecDeque::new(),
            by_name: names.zip(0..).collect(),
            held: 0,
            unnamed: 0,
        }
    }

    #[inline]
    pub fn is_current(&self, key: EmitterKey) -> bool {
        self.slots.get(key.slot as usize).is_some_and(|slot| {
            slot.generation == key.generation && (slot.is_held || slot.is_fixed)
        })
    }

    #[inline]
    pub fn prefetch(&self, key: EmitterKey) {
        prefetch_index::prefetch_index(&self.slots, key.slot as usize);
    }

    #[inline]
    pub fn name(&self, key: EmitterKey) -> Name {
        match self.slots.get(key.slot as usize) {
            Some(slot) if slot.generation == key.generation => slot.name.clone(),
            _ => self.past_name(key),
        }
    }

    fn past_name(&self, key: EmitterKey) -> Name {
        match self.slots.get(key.slot as usize) {
            Some(slot) => match self.past_names.get(&key) {
                None if !slot.is_fixed => "removed".into(),
                past => past.unwrap_or(&slot.name).clone(),
            },
            None => format!("scene#{}", key.generation).into(),
        }
    }

    fn remember(&mut self, key: EmitterKey, name: Name) {
        self.past_names.insert(key, name);
        self.past.push_back(key);
        if self.past.len() == MOST_PAST_NAMES {
            // Over half full, the map would double hours later, when removals had used up its room.
            self.past_names.reserve(MOST_PAST_NAMES);
        } else if self.past.len() > MOST_PAST_NAMES {
            self.past
                .pop_front()
                .into_iter()
                .for_each(|oldest| _ = self.past_names.remove(&oldest));
        }
    }

    /// A slot is used again only once the audio thread has removed its last emitter.
    pub fn release(&mut self, key: EmitterKey) {
        if !self.slots[key.slot as usize].is_fixed {
            self.free.push_back(key.slot);
        }
    }

    fn key(&self, slot: u32) -> EmitterKey {
        EmitterKey { slot, generation: self.slots[slot as usize].generation }
    }

    /// Those that the game holds, and those that scenes name.
    pub fn all(&self) -> impl Iterator<Item = (EmitterKey, &Name)> {
        (0..)
            .zip(&self.slots)
            .filter(|(_, slot)| slot.is_held || slot.is_fixed)
            .map(|(index, slot)| (self.key(index), &slot.name))
    }

    fn free_slots(&self) -> usize {
        self.most_slots - self.slots.len() + self.free.len()
    }

    /// There must be a free one. The call tells the machine of it.
    fn take_slot(&mut self, name: Name) -> (u32, Call) {
        let slot = self.free.pop_front().unwrap_or_else(|| {
            self.slots.push(Slot {
                generation: 0,
                is_held: false,
                is_fixed: false,
                name: name.clone(),
            });
            self.slots.len() as u32 - 1
        });
        let (key, seed) = (self.key(slot), hash_name(&name));
        self.slots[slot as usize].name = name;
        (slot, Call::Declare { key, seed })
    }
}

impl Engine {
    /// The emitter of this name, made if need be. Its name is part of the seed of its chance.
    pub fn emitter(&mut self, name: &str) -> Result<Emitter, Error> {
        let slot = match self.emitters.by_name.get(name) {
            Some(&slot) if self.emitters.slots[slot as usize].is_held => slot,
            Some(&slot) => self.hold(slot)?,
            None => {
                let slot = self.make_emitter(name.into())?;
                self.emitters.by_name.insert(self.emitters.name(self.emitters.key(slot)), slot);
                slot
            }
        };
        let key = self.emitters.key(slot);
        self.recorder
            .iter_mut()
            .for_each(|recorder| _ = recorder.introduce(key, || Some(name.into())));
        Ok(Emitter { engine: self.id, key })
    }

    /// A new emitter without a name. Its number is part of the seed of its chance.
    pub fn new_emitter(&mut self) -> Result<Emitter, Error> {
        let slot = self.make_emitter(format!("#{}", self.emitters.unnamed + 1).into())?;
        let key = self.emitters.key(slot);
        self.emitters.unnamed += 1;
        self.recorder.iter_mut().for_each(|recorder| _ = recorder.introduce(key, || None));
        Ok(Emitter { engine: self.id, key })
    }

    /// Cuts the emitter's voices short, each with its fade, and forgets its variables.
    pub fn remove(&mut self, emitter: Emitter) -> Result<(), Error> {
        let key = self.key_of(emitter)?;
        self.record(|scribe| Record::Remove(scribe.emitter(key)));
        let name = self.emitters.name(key);
        if !self.emitters.slots[key.slot as usize].is_fixed
            && self.emitters.by_name.get(&name) == Some(&key.slot)
        {
            self.emitters.by_name.remove(&name);
        }
        self.emitters.remember(key, name);
        let slot = &mut self.emitters.slots[key.slot as usize];
        slot.generation = slot.generation.wrapping_add(1);
        self.emitters.held -= usize::from(std::mem::take(&mut slot.is_held));
        self.mirror.forget(key);
        self.outbox.forget_writes(key);
        self.outbox.open.calls.push(Call::Remove(key));
        Ok(())
    }

    /// Moves an emitter's voices to another without a break, with its variables, glides and bucket history.
    /// They replace those of `to`, and channels are contested as usual. Use it before removing an emitter
    /// whose loop must go on.
    pub fn transfer(&mut self, from: Emitter, to: Emitter) -> Result<(), Error> {
        let (from, to) = (self.key_of(from)?, self.key_of(to)?);
        self.outbox.count_start(self.settings.capacities.starts_per_update)?;
        self.outbox.transfer(from, to);
        self.record(|scribe| Record::Transfer(scribe.emitter(from), scribe.emitter(to)));
        Ok(())
    }

    /// The emitter's name, as events give it.
    pub fn emitter_name(&self, emitter: Emitter) -> Result<Name, Error> {
        self.check_owner(emitter.engine).map(|()| self.emitters.name(emitter.key))
    }

    pub(super) fn key_of(&self, emitter: Emitter) -> Result<EmitterKey, Error> {
        self.check_owner(emitter.engine)?;
        if self.emitters.is_current(emitter.key) {
            Ok(emitter.key)
        } else {
            Err(Error::StaleEmitter)
        }
    }

    fn make_room(&mut self, has_slot: bool) -> Result<(), Error> {
        let capacities = self.settings.capacities;
        if self.emitters.held == capacities.emitters || !has_slot {
            return Err(Error::Full { capacity: "emitters", size: capacities.emitters });
        }
        self.outbox.count_start(capacities.starts_per_update)?;
        self.emitters.held += 1;
        Ok(())
    }

    fn hold(&mut self, slot: u32) -> Result<u32, Error> {
        self.make_room(true)?;
        self.emitters.slots[slot as usize].is_held = true;
        Ok(slot)
    }

    fn make_emitter(&mut self, name: Name) -> Result<u32, Error> {
        self.make_room(self.emitters.free_slots() > 0)?;
        let (slot, declaration) = self.emitters.take_slot(name);
        self.outbox.open.calls.push(declaration);
        self.emitters.slots[slot as usize].is_held = true;
        Ok(slot)
    }

    /// Gives each of a new program's emitter names a slot for good: the game's own, if it has the name.
    pub(super) fn fix_emitters(&mut self, names: &[String]) -> Result<Vec<u32>, Error> {
        let emitters = &mut self.emitters;
        if names.iter().filter(|name| !emitters.by_name.contains_key(name.as_str())).count()
            > emitters.free_slots()
        {
            return Err(Error::Full {
                capacity: "emitters",
                size: self.settings.capacities.emitters,
            });
        }
        let fix = |name: &String| {
            let name = Name::from(name.as_str());
            let slot = emitters
                .by_name
                .get(&name)
                .copied()
                .unwrap_or_else(|| emitters.take_slot(name.clone()).0);
            let (key, entry) = (emitters.key(slot), &mut emitters.slots[slot as usize]);
            // The game's own declaration may still be in the open batch, which goes after the swap.
            if !std::mem::replace(&mut entry.is_fixed, true) {
                self.outbox.swaps.calls.push(Call::Declare { key, seed: hash_name(&name) });
            }

            emitters.by_name.insert(name, slot);
            slot
        };
        Ok(names.iter().map(fix).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_names_take_no_more_room_once_they_are_all_in_use() {
        let (mut emitters, name, mut room) = (Emitters::new(&[], 1), Name::from("gone"), 0);
        for generation in 0..40 * MOST_PAST_NAMES {
            emitters.remember(EmitterKey { slot: 0, generation: generation as u32 }, name.clone());
            room = if generation < MOST_PAST_NAMES { emitters.past_names.capacity() } else { room };
            assert!(emitters.past_names.capacity() <= room);
        }
    }
}
