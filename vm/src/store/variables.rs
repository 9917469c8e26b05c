//! The values of all variables: the world's row, a row of defaults, and a row for each emitter.

use std::collections::VecDeque;

use super::Paging;
use super::glides::{Glide, Glides, Line};
use crate::op::BusId;
use crate::program::Variable;
use crate::verify::Verified;

/// A variable never holds a NaN, so one marks a gliding cell, and its low bits are the glide's slot.
const GLIDING: u64 = 0x7FF8 << 48;

pub(crate) struct Variables {
    cells: Vec<f64>,
    world_width: usize,
    row_width: usize,
    glides: Glides,
    /// The cells whose news the game has not had, each at most once.
    unreported: VecDeque<u32>,
    is_unreported: Vec<bool>,
}

impl Variables {
    pub fn new(program: &Verified, emitters: usize, glides: usize, paging: Paging) -> Self {
        let length = program.world_width + (emitters + 1) * program.row_width;
        let mut variables = Self {
            cells: paging.zeroed(length),
            world_width: program.world_width,
            row_width: program.row_width,
            glides: Glides::new(glides, paging),
            unreported: paging.reserve(length).into(),
            is_unreported: paging.zeroed(length),
        };
        for variable in &program.variables {
            let first = variables.cell(variable, 0);
            variables.cells[first..][..variable.default.len()].copy_from_slice(&variable.default);
        }
        variables
    }

    /// The variable's first cell. Emitter 0 has the defaults.
    pub fn cell(&self, variable: &Variable, emitter: u32) -> usize {
        variable.slot as usize + if variable.global { 0 } else { self.row(emitter).start }
    }

    pub fn row(&self, emitter: u32) -> std::ops::Range<usize> {
        let start = self.world_width + emitter as usize * self.row_width;
        start..start + self.row_width
    }

    /// A cell's emitter, if it is not the world's, and its slot in that row.
    pub fn locate(&self, cell: usize) -> (Option<u32>, u32) {
        match cell.checked_sub(self.world_width) {
            Some(rest) => (Some((rest / self.row_width) as u32), (rest % self.row_width) as u32),
            None => (None, cell as u32),
        }
    }

    pub fn reset_row(&mut self, emitter: u32) {
        for (cell, default) in self.row(emitter).zip(self.row(0)) {
            self.set(cell, self.cells[default]);
        }
    }

    /// Moves values and glides, and leaves the defaults behind.
    pub fn move_row(&mut self, from: u32, to: u32) {
        for ((old, new), default) in self.row(from).zip(self.row(to)).zip(self.row(0)) {
            self.set(new, 0.0);
            if let Some(glide) = self.glide_of(old) {
                self.glides.pool[glide].cell = new;
            }
            (self.cells[new], self.cells[old]) = (self.cells[old], self.cells[default]);
        }
    }

    fn glide_of(&self, cell: usize) -> Option<u32> {
        self.cells[cell].is_nan().then(|| self.cells[cell].to_bits() as u32)
    }

    pub fn line(&self, cell: usize) -> Line {
        self.glide_of(cell).map_or(Line::flat(self.cells[cell]), |slot| self.glides.pool[slot].line)
    }

    /// The value, and whether it is still moving.
    #[inline]
    pub fn read(&self, cell: usize, now: u64) -> (f64, bool) {
        match self.glide_of(cell) {
            None => (self.cells[cell], false),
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
        std::mem::replace(&mut self.cells[cell], value) != value
    }

    /// With no room for the line, the cell jumps to its end and this gives `false`.
    pub fn glide(&mut self, cell: usize, line: Line, bus: BusId) -> bool {
        self.set(cell, line.to);
        let settle = |arrived: Glide| self.cells[arrived.cell] = arrived.line.to;
        let Some(slot) = self.glides.insert(Glide { line, cell, bus, held: None }, line.start, settle) else {
            return false;
        };
        self.cells[cell] = f64::from_bits(GLIDING | u64::from(slot));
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
        if !std::mem::replace(&mut self.is_unreported[cell], true) {
            self.unreported.push_back(cell as u32);
        }
    }

    pub fn next_unreported(&mut self) -> Option<usize> {
        let cell = self.unreported.pop_front()? as usize;
        self.is_unreported[cell] = false;
        Some(cell)
    }
}
