//! The batch that is being gathered. It stays bounded however long it is kept: writes to one place are
//! merged, stops are kept once, and starts are limited.

use std::collections::{HashMap, HashSet};

use rtrb::Producer;
use spirant_vm::{EmitterKey, SoundId, VariableId, VoiceKey};

use crate::Error;
use crate::handles::Address;
use crate::protocol::{Batch, Call, PROMPT_BATCHES};

#[derive(Default)]
pub(super) struct Outbox {
    pub open: Batch,
    /// Changes of program. They go at once and before the open batch, whose ids may be the new program's.
    pub swaps: Batch,
    sent: u64,
    /// For each slot of a variable that is written, where the open batch holds its value.
    writes: HashMap<(Option<EmitterKey>, VariableId, usize), usize>,
    /// The index of the call for each.
    replaceable: HashMap<Replaceable, usize>,
    stops: HashSet<Stopped>,
    starts: usize,
    spare: Vec<Batch>,
    prompt_on_their_way: usize,
    timed_on_their_way: usize,
    pub merged_updates: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Which {
    Open,
    Swaps,
}

#[derive(PartialEq, Eq, Hash)]
enum Stopped {
    Voice(VoiceKey),
    /// With the starts before it, since a later one needs a stop of its own.
    Sound(EmitterKey, SoundId, usize),
}

/// Calls of which only the last counts.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Replaceable {
    Pause(spirant_vm::BusId),
    Place(Option<EmitterKey>),
    Favour(EmitterKey),
    Language,
}

impl Outbox {
    pub fn replace(&mut self, subject: Replaceable, call: Call) {
        let index = *self.replaceable.entry(subject).or_insert(self.open.calls.len());
        match self.open.calls.get_mut(index) {
            Some(earlier) => *earlier = call,
            None => self.open.calls.push(call),
        }
    }

    /// The write's values are the open batch's slots from `first` on. They are merged slot by slot, so that
    /// the last one wins between a whole table and one of its entries too.
    pub fn write(&mut self, emitter: Option<EmitterKey>, address: Address, first: usize) {
        let (variable, offset, values) =
            (address.id, address.offset as usize, first..self.open.slots.values.len());
        let place = |index: usize| (emitter, variable, offset + index - first);
        if values.clone().all(|index| self.writes.contains_key(&place(index))) {
            for index in values {
                self.open.slots.values[self.writes[&place(index)]] = self.open.slots.values[index];
            }
            self.open.slots.truncate(first);
        } else {
            self.writes.extend(values.clone().map(|index| (place(index), index)));
            self.open.calls.push(Call::Set { emitter, variable, offset, values });
        }
    }

    /// The value that is waiting to be sent to a slot of a variable.
    pub fn written(&self, emitter: Option<EmitterKey>, variable: VariableId, offset: usize) -> Option<f64> {
        self.writes.get(&(emitter, variable, offset)).map(|&index| self.open.slots.values[index])
    }

    /// Later writes must not be merged into those that come before it.
    pub fn transfer(&mut self, from: EmitterKey, to: EmitterKey) {
        self.writes.retain(|(emitter, ..), _| *emitter != Some(from) && *emitter != Some(to));
        self.open.calls.push(Call::Transfer { from, to });
    }

    pub fn stop(&mut self, call: Call) {
        let stopped = match call {
            Call::Stop { key, .. } => Stopped::Voice(key),
            Call::StopSound { emitter, sound, .. } => Stopped::Sound(emitter, sound, self.starts),
            _ => return,
        };
        if self.stops.insert(stopped) {
            self.open.calls.push(call);
        }
    }

    pub fn count_start(&mut self, most: usize) -> Result<(), Error> {
        if self.starts >= most {
            return Err(Error::Full { capacity: "starts_per_update", size: most });
        }
        self.starts += 1;
        Ok(())
    }

    pub fn has_prompt_room(&self) -> bool {
        self.prompt_on_their_way < PROMPT_BATCHES
    }

    pub fn has_timed_room(&self, most: usize) -> bool {
        self.timed_on_their_way < most
    }

    /// False if there was nothing to send. The ring has room for all that may be on their way.
    pub fn send(&mut self, which: Which, frame: Option<u64>, ring: &mut Producer<Batch>) -> bool {
        let gathered = if which == Which::Swaps { &mut self.swaps } else { &mut self.open };
        if gathered.calls.is_empty() {
            return false;
        }
        let batch = Batch {
            frame,
            number: self.sent,
            ..std::mem::replace(gathered, self.spare.pop().unwrap_or_default())
        };
        if which == Which::Open {
            self.writes.clear();
            self.replaceable.clear();
            self.stops.clear();
        }
        (self.starts, self.sent) =
            (if which == Which::Open || self.open.calls.is_empty() { 0 } else { self.starts }, self.sent + 1);
        *self.on_their_way(&batch) += 1;
        ring.push(batch).is_ok()
    }

    fn on_their_way(&mut self, like: &Batch) -> &mut usize {
        if like.frame.is_some() { &mut self.timed_on_their_way } else { &mut self.prompt_on_their_way }
    }

    pub fn take_back(&mut self, mut batch: Batch) {
        *self.on_their_way(&batch) -= 1;
        batch.calls.clear();
        batch.slots.truncate(0);
        self.spare.push(batch);
    }
}
