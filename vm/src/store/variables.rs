//! The values of all variables: the world's row, a row of defaults, and a row for each emitter.

use std::collections::VecDeque;

use super::glides::{Glide, Glides, Line};
use super::{Paging, prefetch};
use crate::op::BusId;
use crate::program::Variable;
use crate::verify::Verified;

/// A variable never holds a NaN, so one marks a gliding cell, and its low bits are the glide's slot.
const GLIDING: u64 = 0x7FF8 << 48;

pub(crate) struct Variables {
    store: Cells,
    glides: Glides,
}

/// The part whose size follows from the program.
pub(crate) struct Cells {
    cells: Vec<f64>,
    world_width: usize,
    row_width: usize,
    /// The cells whose news the game has not had, each at most once.
    unreported: VecDeque<u32>,
    is_unreported: Vec<bool>,
}

impl Cells {
    pub fn count(program: &Verified, emitters: usize) -> usize {
        program.world_width + (emitters + 1) * program.row_width
    }

    pub fn new(program: &Verified, emitters: usize, paging: Paging) -> Self {
        let length = Self::count(program, emitters);
        Self {
            cells: paging.zeroed(length),
            world_width: program.world_width,
            row_width: program.row_width,
            unreported: paging.reserve(length).into(),
            is_unreported: paging.zeroed(length),
        }
    }

    /// The cell that a slot of an emitter's row has here, or one of the world's.
    fn cell(&self, (emitter, slot): (Option<u32>, u32)) -> usize {
        slot as usize
            + emitter.map_or(0, |emitter| self.world_width + emitter as usize * self.row_width)
    }
}

impl Variables {
    pub fn new(program: &Verified, emitters: usize, glides: usize, paging: Paging) -> Self {
        let mut variables = Self {
            store: Cells::new(program, emitters, paging),
            glides: Glides::new(glides, paging),
        };
        for variable in &program.variables {
            let first = variables.cell(variable, 0);
            variables.store.cells[first..][..variable.default.len()]
                .copy_from_slice(&variable.default);
        }
        variables
    }

    /// Moves the world's row and these emitters' into wider ones, and leaves the old in their place.
    pub fn move_into(&mut self, wider: &mut Cells, emitters: impl Iterator<Item = u32>) {
        wider.cells[..self.store.world_width]
            .copy_from_slice(&self.store.cells[..self.store.world_width]);
        for emitter in emitters {
            let first = wider.cell((Some(emitter), 0));
            wider.cells[first..][..self.store.row_width]
                .copy_from_slice(&self.store.cells[self.row(emitter)]);
        }
        for slot in self.glides.pool.slots() {
            if self.glides.pool.holds(slot) {
                self.glides.pool[slot].cell = wider.cell(self.locate(self.glides.pool[slot].cell));
            }
        }
        while let Some(cell) = self.next_unreported().map(|cell| wider.cell(self.locate(cell))) {
            wider.is_unreported[cell] = true;
            wider.unreported.push_back(cell as u32);
        }
        std::mem::swap(&mut self.store, wider);
    }

    /// With its glide. Nothing is written if `convert` gives nothing.
    pub fn copy(&mut self, from: usize, to: usize, now: u64, convert: impl Fn(f64) -> Option<f64>) {
        match self
            .glide_of(from)
            .map(|slot| self.glides.pool[slot])
            .filter(|glide| glide.line.end > now)
        {
            Some(Glide { line, bus, held, .. }) => {
                self.glide(to, line, bus);
                self.glide_of(to).into_iter().for_each(|slot| self.glides.pool[slot].held = held);
            }
            None => convert(self.read(from, now).0)
                .into_iter()
                .for_each(|value| _ = self.set(to, value)),
        }
    }

    pub fn clamp(&mut self, cell: usize, (low, high): (f64, f64)) {
        let clamp = |value: &mut f64| *value = value.clamp(low, high);
        let Some(slot) = self.glide_of(cell) else { return clamp(&mut self.store.cells[cell]) };
        let Glide { line, held, .. } = &mut self.glides.pool[slot];
        [&mut line.from, &mut line.to]
            .into_iter()
            .chain(held.as_mut().map(|(to, _)| to))
            .for_each(clamp);
    }

    /// The variable's first cell. Emitter 0 has the defaults.
    pub fn cell(&self, variable: &Variable, emitter: u32) -> usize {
        variable.slot as usize + if variable.global { 0 } else { self.row(emitter).start }
    }

    pub fn row(&self, emitter: u32) -> std::ops::Range<usize> {
        let start = self.store.world_width + emitter as usize * self.store.row_width;
        start..start + self.store.row_width
    }

    /// A cell's emitter, if it is not the world's, and its slot in that row.
    pub fn locate(&self, cell: usize) -> (Option<u32>, u32) {
        match cell.checked_sub(self.store.world_width) {
            Some(rest) => {
                (Some((rest / self.store.row_width) as u32), (rest % self.store.row_width) as u32)
            }
            None => (None, cell as u32),
        }
    }

    /// The start of an emitter's row.
    #[inline]
    pub fn prefetch(&self, emitter: u32) {
        prefetch(&self.store.cells, self.row(emitter).start, 64);
    }

    pub fn reset_row(&mut self, emitter: u32) {
        for (cell, default) in self.row(emitter).zip(self.row(0)) {
            self.set(cell, self.store.cells[default]);
        }
    }

    /// Moves values and glides, and leaves the defaults behind.
    pub fn move_row(&mut self, from: u32, to: u32) {
        for ((old, new), default) in self.row(from).zip(self.row(to)).zip(self.row(0)) {
            self.set(new, 0.0);
            if let Some(glide) = self.glide_of(old) {
                self.glides.pool[glide].cell = new;
            }
            (self.store.cells[new], self.store.cells[old]) =
                (self.store.cells[old], self.store.cells[default]);
        }
    }

    fn glide_of(&self, cell: usize) -> Option<u32> {
        self.store.cells[cell].is_nan().then(|| self.store.cells[cell].to_bits() as u32)
    }

    pub fn line(&self, cell: usize) -> Line {
        self.glide_of(cell)
            .map_or(Line::flat(self.store.cells[cell]), |slot| self.glides.pool[slot].line)
    }

    /// The value, and whether it is still moving.
    #[inline]
    pub fn read(&self, cell: usize, now: u64) -> (f64, bool) {
        match self.glide_of(cell) {
            None => (self.store.cells[cell], false),
            Some(slot) => {
                let line = &self.glides.pool[slot].line;
                (line.at(now), now < line.end)
            }
        }
    }

    /// Takes a finite value, and tells whether anything changed.
    pub fn set(&mut self, cell: usize, value: f64) -> bool {
        if let Some(slot) = self.glide_of(cell) {
            self.glides.pool.remove(slot);
        }
        std::mem::replace(&mut self.store.cells[cell], value) != value
    }

    /// With no room for the line, the cell jumps to its end and this gives `false`.
    pub fn glide(&mut self, cell: usize, line: Line, bus: BusId) -> bool {
        self.set(cell, line.to);
        let settle = |arrived: Glide| self.store.cells[arrived.cell] = arrived.line.to;
        let Some(slot) =
            self.glides.insert(Glide { line, cell, bus, held: None }, line.start, settle)
        else {
            return false;
        };
        self.store.cells[cell] = f64::from_bits(GLIDING | u64::from(slot));
        true
    }

    pub fn hold_glides(&mut self, now: u64, is_paused: impl Fn(BusId) -> bool) {
        for slot in self.glides.pool.slots() {
            if let Some(cell) = self.glides.hold(slot, now, &is_paused) {
                self.mark_unreported(cell);
            }
        }
    }

    pub fn mark_unreported(&mut self, cell: usize) {
        if !std::mem::replace(&mut self.store.is_unreported[cell], true) {
            self.store.unreported.push_back(cell as u32);
        }
    }

    pub fn next_unreported(&mut self) -> Option<usize> {
        let cell = self.store.unreported.pop_front()? as usize;
        self.store.is_unreported[cell] = false;
        Some(cell)
    }
}
