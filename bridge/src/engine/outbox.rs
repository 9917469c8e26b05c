//! The batch that is being gathered. It stays bounded however long it is kept: writes to one place are
//! merged, stops are kept once, and starts are limited.

use rtrb::Producer;
use rustc_hash::{FxHashMap, FxHashSet};
use spirant_vm::{EmitterKey, SoundId, VoiceKey};

use crate::Error;
use crate::handles::Address;
use crate::protocol::{Batch, Call, PROMPT_BATCHES};

#[derive(Default)]
pub(super) struct Outbox {
    pub open: Batch,
    /// Changes of program. They go at once and before the open batch, whose ids may be the new program's.
    pub swaps: Batch,
    sent: u64,
    /// For the world's row and then each emitter's, where the open batch holds the value of each slot. These count
    /// the values of all batches, so that those of earlier ones need no clearing.
    writes: Vec<Vec<u64>>,
    values_sent: u64,
    /// The index of the call for each.
    replaceable: FxHashMap<Replaceable, usize>,
    stops: FxHashSet<Stopped>,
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

fn row_of(emitter: Option<EmitterKey>) -> usize {
    emitter.map_or(0, |key| key.slot as usize + 1)
}

#[cold]
fn make_room(rows: &mut Vec<Vec<u64>>, row: usize, length: usize) {
    rows.resize_with(rows.len().max(row + 1), Vec::new);
    rows[row].resize(length, 0);
}

impl Outbox {
    pub fn replace(&mut self, subject: Replaceable, call: Call) {
        let index = *self.replaceable.entry(subject).or_insert(self.open.calls.len());
        match self.open.calls.get_mut(index) {
            Some(earlier) => *earlier = call,
            None => self.open.calls.push(call),
        }
    }

    /// The write's values are the open batch's slots from `first` on, for a row's from `slot` on. They are
    /// merged slot by slot, so that the last one wins between a whole table and one of its entries too.
    #[inline]
    pub fn write(
        &mut self,
        emitter: Option<EmitterKey>,
        address: Address,
        slot: usize,
        first: usize,
    ) {
        let (values, row) = (&mut self.open.slots.values, row_of(emitter));
        let (end, sent) = (slot + values.len() - first, self.values_sent);
        if self.writes.get(row).is_none_or(|row| row.len() < end) {
            make_room(&mut self.writes, row, end);
        }
        let places = &mut self.writes[row][slot..end];
        if places.iter().all(|&place| place > sent) {
            places
                .iter()
                .zip(first..)
                .for_each(|(&place, index)| values[(place - sent) as usize - 1] = values[index]);
            self.open.slots.truncate(first);
        } else {
            places.iter_mut().zip(sent + first as u64 + 1..).for_each(|(place, new)| *place = new);
            let (variable, offset) = (address.id, address.offset as usize);
            self.open.calls.push(Call::Set {
                emitter,
                variable,
                offset,
                values: first..values.len(),
            });
        }
    }

    /// The value that is waiting to be sent to a slot of a row.
    pub fn written(&self, emitter: Option<EmitterKey>, slot: usize) -> Option<f64> {
        let index =
            self.writes.get(row_of(emitter))?.get(slot)?.checked_sub(self.values_sent + 1)?;
        Some(self.open.slots.values[index as usize])
    }

    /// Later writes are not merged into those that have been made.
    pub fn forget_writes(&mut self, emitter: EmitterKey) {
        self.writes.get_mut(row_of(Some(emitter))).into_iter().for_each(Vec::clear);
    }

    pub fn transfer(&mut self, from: EmitterKey, to: EmitterKey) {
        [from, to].into_iter().for_each(|emitter| self.forget_writes(emitter));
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
            self.values_sent += batch.slots.values.len() as u64;
            self.replaceable.clear();
            self.stops.clear();
        }
        (self.starts, self.sent) = (
            if which == Which::Open || self.open.calls.is_empty() { 0 } else { self.starts },
            self.sent + 1,
        );
        *self.on_their_way(&batch) += 1;
        ring.push(batch).is_ok()
    }

    fn on_their_way(&mut self, like: &Batch) -> &mut usize {
        if like.frame.is_some() {
            &mut self.timed_on_their_way
        } else {
            &mut self.prompt_on_their_way
        }
    }

    pub fn take_back(&mut self, mut batch: Batch) {
        *self.on_their_way(&batch) -= 1;
        batch.calls.clear();
        batch.slots.truncate(0);
        self.spare.push(batch);
    }
}
