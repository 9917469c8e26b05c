//! Where the open batch holds the value that has been written to each slot of each variable.

use std::ops::Range;

use spirant_vm::EmitterKey;

/// One position for each slot, or 0 if the slot has not been written.
///
/// The emitters' rows lie in one flat table, so that a write follows no pointer to find its row.
#[derive(Default)]
pub(super) struct WritePositions {
    globals: Vec<u64>,
    rows: Vec<u64>,
    row_width: usize,
}

impl WritePositions {
    /// Returns the positions of some slots of an emitter, or of the global variables.
    #[inline(always)]
    pub fn slots_mut(&mut self, owner: Option<EmitterKey>, slots: Range<usize>) -> &mut [u64] {
        let Some(emitter) = owner else {
            if self.globals.len() < slots.end {
                self.globals.resize(slots.end, 0);
            }
            return &mut self.globals[slots];
        };

        let row = emitter.slot as usize;
        if slots.end > self.row_width || (row + 1) * self.row_width > self.rows.len() {
            self.grow(row + 1, slots.end);
        }
        let start = row * self.row_width;
        &mut self.rows[start + slots.start..start + slots.end]
    }

    pub fn get(&self, owner: Option<EmitterKey>, slot: usize) -> u64 {
        let row = match owner {
            None => Some(&self.globals[..]),
            Some(emitter) => self.rows.get(self.row_of(emitter)),
        };
        row.and_then(|row| row.get(slot)).copied().unwrap_or(0)
    }

    pub fn clear_row(&mut self, emitter: EmitterKey) {
        let row = self.row_of(emitter);
        self.rows.get_mut(row).unwrap_or_default().fill(0);
    }

    fn row_of(&self, emitter: EmitterKey) -> Range<usize> {
        let start = emitter.slot as usize * self.row_width;
        start..start + self.row_width
    }

    #[cold]
    fn grow(&mut self, row_count: usize, width: usize) {
        if width > self.row_width {
            // The width doubles, so that the table is laid out anew only a few times.
            let width = width.next_power_of_two();
            let mut wider = Vec::new();
            for row in self.rows.chunks(self.row_width.max(1)) {
                wider.extend_from_slice(row);
                wider.resize(wider.len() + width - row.len(), 0);
            }
            self.rows = wider;
            self.row_width = width;
        }
        self.rows.resize(self.rows.len().max(row_count * self.row_width), 0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::emitter_key;

    #[test]
    fn positions_stay_with_their_slots_when_rows_grow_or_another_is_cleared() {
        let [first, third] = [0, 2].map(|slot| Some(emitter_key(slot)));
        let mut positions = WritePositions::default();
        positions.slots_mut(None, 1..2)[0] = 5;
        positions.slots_mut(third, 0..1)[0] = 6;
        positions.slots_mut(first, 3..5).copy_from_slice(&[7, 8]);
        assert_eq!(positions.get(None, 1), 5);
        assert_eq!(positions.get(first, 4), 8);
        assert_eq!(positions.get(first, 16), 0);

        positions.clear_row(emitter_key(0));
        positions.clear_row(emitter_key(9));
        assert_eq!(positions.get(first, 4), 0);
        assert_eq!(positions.get(third, 0), 6);
    }
}
