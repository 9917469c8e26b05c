//! Assignments and glides.

use super::Machine;
use super::compute::bulk_cost;
use crate::op::{Reg, VariableId};
use crate::output::{EmitterKey, Output};
use crate::store::NIL;
use crate::store::glides::Line;

/// A variable, the register that holds its emitter, and an offset into it.
type Destination = (VariableId, Option<Reg>, usize);

impl Machine {
    pub(super) fn write(
        &mut self,
        slot: u32,
        to: Destination,
        src: Reg,
        count: u16,
        out: &mut impl Output,
    ) {
        let (variable, of, offset) = to;
        let emitter = self.emitter_in(slot, of);
        self.charge(slot, bulk_cost(count) as u32);
        // A sum is finite only if all its terms are, and the zero keeps large ones from overflowing.
        let all: f64 =
            self.registers(slot).run(src, count.into()).iter().map(|value| value * 0.0).sum();
        if !self.check_finite(slot, self.last_instruction(slot), &[all], out) {
            return;
        }
        let mut changed = false;
        for index in 0..count {
            let value = self.registers(slot).get(Reg(src.0 + index));
            changed |= self.store(variable, emitter, offset + usize::from(index), value, true);
        }
        self.world.voices[slot].wrote = true;
        if changed {
            self.announce(self.world.variable_topic(variable, emitter), slot);
        }
    }

    pub(super) fn glide(
        &mut self,
        slot: u32,
        of: Destination,
        to: f64,
        seconds: f64,
        out: &mut impl Output,
    ) {
        let (variable, emitter) = (of.0, self.emitter_in(slot, of.1));
        if !self.check_finite(slot, self.last_instruction(slot), &[to, seconds], out) {
            return;
        }
        self.begin_glide(slot, (variable, emitter, of.2), to, seconds);
        for index in 0..self.world.program.variables[variable.index()].mirrors.len() {
            if let Some((mirror, offset, to)) = self.mirrored(variable, index, of.2, to) {
                self.begin_glide(slot, (mirror, emitter, offset), to, seconds);
            }
        }
    }

    /// What a write to one slot means for one of its variable's mirrors.
    fn mirrored(
        &self,
        id: VariableId,
        index: usize,
        offset: usize,
        value: f64,
    ) -> Option<(VariableId, usize, f64)> {
        let (mirror, step) = &self.world.program.variables[id.index()].mirrors[index];
        Some((
            *mirror,
            step.to.into(),
            step.convert(value).filter(|_| usize::from(step.from) == offset)?,
        ))
    }

    fn begin_glide(
        &mut self,
        slot: u32,
        (variable, emitter, offset): (VariableId, u32, usize),
        to: f64,
        seconds: f64,
    ) {
        let Some((cell, to)) = self.cell_for(variable, emitter, offset, to) else { return };
        let (start, frames) = (self.world.now, self.frames_in(seconds));
        let line =
            Line { from: self.world.variables.read(cell, start).0, to, start, end: start + frames };
        if frames == 0 {
            self.world.variables.set(cell, to);
        } else if !self.world.variables.glide(cell, line, self.world.voices[slot].traits.bus) {
            self.counters.skipped_glides += 1;
        }
        self.report(variable, emitter, cell);
        self.announce(self.world.variable_topic(variable, emitter), slot);
    }

    /// Writes one slot with a finite value, and tells whether it changed.
    pub(super) fn store(
        &mut self,
        id: VariableId,
        emitter: u32,
        offset: usize,
        value: f64,
        report: bool,
    ) -> bool {
        for index in 0..self
            .world
            .program
            .variables
            .get(id.index())
            .map_or(0, |variable| variable.mirrors.len())
        {
            if let Some((mirror, offset, value)) = self.mirrored(id, index, offset, value)
                && self.store_one(mirror, emitter, offset, value, true)
            {
                self.announce(self.world.variable_topic(mirror, emitter), NIL);
            }
        }
        self.store_one(id, emitter, offset, value, report)
    }

    fn store_one(
        &mut self,
        id: VariableId,
        emitter: u32,
        offset: usize,
        value: f64,
        report: bool,
    ) -> bool {
        let Some((cell, value)) = self.cell_for(id, emitter, offset, value) else { return false };
        let changed = self.world.variables.set(cell, value);
        if changed && report {
            self.report(id, emitter, cell);
        }
        changed
    }

    /// The cell to write, and the value clamped to its range.
    fn cell_for(
        &self,
        id: VariableId,
        emitter: u32,
        offset: usize,
        value: f64,
    ) -> Option<(usize, f64)> {
        let variable = self.world.program.variables.get(id.index())?;
        let exists = offset < variable.default.len() && (variable.global || emitter != NIL);
        exists.then(|| {
            (self.world.variables.cell(variable, emitter) + offset, variable.clamp(offset, value))
        })
    }

    pub(super) fn report(&mut self, id: VariableId, emitter: u32, cell: usize) {
        let global = self.world.program.variables[id.index()].global;
        if global || self.world.emitters[emitter].key.slot != EmitterKey::UNOWNED {
            self.world.variables.mark_unreported(cell);
        }
    }
}
