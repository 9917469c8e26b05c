//! The game's copy of every variable, so that reading one never waits for the audio thread.

use spirant_vm::{Change, EmitterKey, Program, Ramp};

use crate::call::{Call, ResolvedWrite};
use crate::protocol::{Batch, Message};

/// The values as the audio thread last reported them. A glide is kept as its start and its end,
/// so it needs no further reports while it runs.
pub(super) struct VariableCache {
    globals: Vec<Ramp>,
    /// The row of an emitter that has never been written.
    defaults: Vec<Ramp>,
    /// A row for each emitter's slot. A row stays empty until it differs from `defaults`.
    rows: Vec<Vec<Ramp>>,
    /// The frame at which glides are read.
    frame: u64,
}

impl VariableCache {
    pub fn new(program: &Program) -> Self {
        let mut cache =
            Self { globals: Vec::new(), defaults: Vec::new(), rows: Vec::new(), frame: 0 };
        cache.extend_for(program);
        cache
    }

    /// Makes room for a new program's variables. Existing variables keep their slots through a
    /// reload, and new ones come after them.
    pub fn extend_for(&mut self, program: &Program) {
        let defaults = |is_global| {
            let variables = program.variables.iter();
            let variables = variables.filter(move |variable| variable.global == is_global);
            variables.flat_map(|variable| &variable.default).map(|&value| Ramp::flat(value))
        };
        self.globals.extend(defaults(true).skip(self.globals.len()));
        self.defaults = defaults(false).collect();
        for row in self.rows.iter_mut().filter(|row| !row.is_empty()) {
            row.extend_from_slice(&self.defaults[row.len()..]);
        }
    }

    pub fn set_frame(&mut self, frame: u64) {
        self.frame = frame;
    }

    /// Reads one slot of an emitter's row, or of the global row if there is no owner.
    pub fn get(&self, owner: Option<EmitterKey>, slot: usize) -> f64 {
        let row = match owner {
            None => &self.globals,
            Some(key) => match self.rows.get(key.slot as usize) {
                Some(row) if !row.is_empty() => row,
                _ => &self.defaults,
            },
        };
        row[slot].at(self.frame)
    }

    #[inline]
    pub fn apply_change(&mut self, change: Change) {
        let row = match change.emitter {
            None => Some(&mut self.globals),
            Some(key) => self.rows.get_mut(key.slot as usize),
        };
        if let Some(ramp) = row.and_then(|row| row.get_mut(change.slot as usize)) {
            *ramp = change.ramp;
        } else if let Some(key) = change.emitter {
            self.create_row(key)[change.slot as usize] = change.ramp;
        }
    }

    /// Applies the writes of an untimed batch, since the audio thread does not report those of
    /// inputs back.
    pub fn apply_writes(&mut self, batch: &Batch, program: &Program) {
        for message in &batch.messages {
            match message {
                Message::Call(Call::Set(write)) => {
                    self.apply_write(write, &batch.slots.values[write.values.clone()], program);
                }
                Message::Call(Call::Remove(key)) => self.forget(*key),
                _ => {}
            }
        }
    }

    /// Resets an emitter's row to the defaults.
    pub fn forget(&mut self, key: EmitterKey) {
        if let Some(row) = self.rows.get_mut(key.slot as usize) {
            row.clear();
        }
    }

    #[inline]
    fn apply_write(&mut self, write: &ResolvedWrite, values: &[f64], program: &Program) {
        let variable = &program.variables[write.variable.index()];
        for (index, &value) in (0..).zip(values) {
            let value = variable.clamp((write.offset + index) as usize, value);
            let slot = write.row_slot + index;
            self.apply_change(Change { emitter: write.owner, slot, ramp: Ramp::flat(value) });
        }
    }

    #[cold]
    fn create_row(&mut self, key: EmitterKey) -> &mut [Ramp] {
        let index = key.slot as usize;
        self.rows.resize_with(self.rows.len().max(index + 1), Vec::new);
        self.rows[index].clone_from(&self.defaults);
        &mut self.rows[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{compile, emitter_key};

    #[test]
    fn a_glide_is_read_at_the_present_frame_and_only_for_its_emitter() {
        let mut cache = VariableCache::new(compile("state level: number = 7").program());
        let emitter = Some(emitter_key(3));
        let ramp = Ramp { from: 0.0, to: 10.0, start: 0, end: 100 };
        cache.apply_change(Change { emitter, slot: 0, ramp });
        cache.set_frame(50);
        assert_eq!(cache.get(emitter, 0), 5.0);
        assert_eq!(cache.get(Some(emitter_key(2)), 0), 7.0);

        cache.forget(emitter_key(3));
        assert_eq!(cache.get(emitter, 0), 7.0);
    }

    #[test]
    fn a_new_program_keeps_old_values_and_adds_its_defaults() {
        let mut cache = VariableCache::new(compile("state a: number = 1").program());
        let emitter = Some(emitter_key(0));
        cache.apply_change(Change { emitter, slot: 0, ramp: Ramp::flat(5.0) });
        cache.extend_for(compile("state a: number = 1\nstate b: number = 2").program());
        assert_eq!(cache.get(emitter, 0), 5.0);
        assert_eq!(cache.get(emitter, 1), 2.0);
    }
}
