//! Takes a newly linked program in the place of the one that is running.

use std::mem::swap;
use std::sync::Arc;

use super::buses::BusState;
use super::crowds::Crowd;
use super::endings::Cut;
use super::picks::Picker;
use super::{Machine, MachineSettings, world};
use crate::link::Changes;
use crate::op::VariableId;
use crate::output::Output;
use crate::store::NIL;
use crate::store::variables::Cells;
use crate::store::watches::{Purpose, Queue};
use crate::verify::Verified;

/// All the memory that a new program needs, made off the audio thread. It comes back with what the old one had.
pub struct Refit {
    program: Arc<Verified>,
    changes: Changes,
    named_slots: Vec<u32>,
    /// Only if there are more variables or buses.
    grown: Option<(Cells, Vec<u32>)>,
    buses: Vec<BusState>,
    played: Vec<u64>,
    emitted: Vec<u64>,
    crowds: Vec<Crowd>,
    reported: Vec<bool>,
    picker: Picker,
}

impl Refit {
    /// `settings` are the machine's own, and `named_slots` has the slot of each emitter name's key.
    pub fn new(
        settings: &MachineSettings,
        old: &Verified,
        program: Arc<Verified>,
        changes: Changes,
        named_slots: Vec<u32>,
    ) -> Self {
        let (paging, sizes) = (settings.paging(), |program: &Verified| {
            (program.row_width, program.world_width, program.buses.len())
        });
        let grown = || {
            (
                Cells::new(&program, settings.emitters, paging),
                paging.zeroed(world::topic_count(&program, settings)),
            )
        };
        Self {
            grown: (sizes(old) != sizes(&program)).then(grown),
            buses: program.buses.iter().map(BusState::with_room).collect(),
            played: paging.zeroed(program.buckets.len()),
            emitted: paging.zeroed(program.commands.len()),
            crowds: paging.zeroed(program.sounds.len()),
            reported: paging.zeroed(program.code.len()),
            picker: Picker::new(&program, paging),
            program,
            changes,
            named_slots,
        }
    }
}

fn carry_over<T: Copy>(old: &mut Vec<T>, new: &mut Vec<T>) {
    new.iter_mut().zip(&*old).for_each(|(new, old)| *new = *old);
    swap(old, new);
}

impl Machine {
    /// Ends all that the new program has no code or audio for. It comes before [`Self::refit`], since the
    /// handlers need the old program, and the mixer its old clips.
    pub fn clear_for(&mut self, refit: &Refit, out: &mut impl Output) {
        // The second round is for what the handlers of the first have started.
        for _ in 0..2 {
            for slot in self.world.voices.slots() {
                let voice = &self.world.voices[slot];
                let is_lost = refit.changes.lost_code.binary_search(&voice.body).is_ok()
                    || refit
                        .program
                        .sounds
                        .get(voice.sound.index())
                        .is_some_and(|sound| sound.is_gone);
                if is_lost && self.world.voices.holds(slot) && !voice.is_take() && !voice.drives_bus
                {
                    self.cut_short(slot, Cut::ABRUPT, out);
                }
            }
            self.run_stack(out);
        }
        for id in self.takes.slots() {
            let is_lost = |machine: &Self| {
                machine.takes.holds(id)
                    && refit.changes.lost_audio.binary_search(&machine.takes[id].audio).is_ok()
            };
            // Cutting a take leaves a tail, which is then left to the mixer.
            while is_lost(self) {
                self.end_take(self.takes[id].slot, Some(Cut::ABRUPT), out);
            }
        }
    }

    pub fn refit(&mut self, refit: &mut Refit, out: &mut impl Output) {
        self.requeue_watches();
        let world = &mut self.world;
        swap(&mut world.program, &mut refit.program);
        swap(&mut world.named_slots, &mut refit.named_slots);
        carry_over(&mut world.played, &mut refit.played);
        carry_over(&mut world.emitted, &mut refit.emitted);
        carry_over(&mut self.crowds, &mut refit.crowds);
        swap(&mut self.reported, &mut refit.reported);
        swap(&mut self.picker, &mut refit.picker);
        if let Some((cells, topics)) = &mut refit.grown {
            world.variables.move_into(
                cells,
                [NIL]
                    .into_iter()
                    .chain(world.emitters.slots().filter(|&slot| world.emitters.holds(slot))),
            );
            self.watches.swap_topics(topics);
        }
        world.generation = world.generation.wrapping_add(1);
        self.refit_variables(&refit.program, &refit.changes.new_variables);
        self.refit_buses(&mut refit.buses, out);
        for slot in self.world.voices.slots() {
            if self.world.voices.holds(slot) && !self.world.voices[slot].is_take() {
                self.refit_settings(slot, out);
                self.plan_restart(slot);
            }
        }
        for id in self.takes.slots() {
            if self.takes.holds(id) {
                self.refit_take(
                    id,
                    refit.changes.recued.binary_search(&self.takes[id].audio).is_ok(),
                    out,
                );
            }
        }
        // Their lines may have moved.
        self.note_all_waits(out);
    }

    /// Any constant or curve may have changed, and the topics may get new numbers.
    fn requeue_watches(&mut self) {
        for watch in self.watches.pool.slots() {
            if self.watches.pool.holds(watch) {
                let is_live = matches!(self.watches.pool[watch].purpose, Purpose::Live(_));
                self.watches.unsubscribe(watch);
                self.watches.enqueue(watch, if is_live { Queue::NextGrid } else { Queue::Now });
            }
        }
    }

    fn refit_variables(
        &mut self,
        old: &Verified,
        new_variables: &[(VariableId, Option<VariableId>)],
    ) {
        let program = self.world.program.clone();
        for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
            let new = new_variables
                .binary_search_by_key(&id, |&(new, _)| new)
                .ok()
                .map(|index| new_variables[index].1);
            let is_same = old.variables.get(id.index()).is_some_and(|old| {
                (old.low, old.high, &old.default)
                    == (variable.low, variable.high, &variable.default)
            });
            if is_same && new.is_none() {
                continue;
            }
            for emitter in 0..if variable.global { 1 } else { self.world.emitters.slots().end } {
                let is_defaults = emitter == NIL && !variable.global;
                let first = self.world.variables.cell(variable, emitter);
                for (cell, &default) in (first..)
                    .zip(&variable.default)
                    .filter(|_| emitter == NIL || self.world.emitters.holds(emitter))
                {
                    let variables = &mut self.world.variables;
                    if new.is_some() || is_defaults {
                        variables.set(cell, default);
                    }
                    if let Some(Some(earlier)) = new.filter(|_| !is_defaults) {
                        let earlier = &program.variables[earlier.index()];
                        let steps = earlier
                            .mirrors
                            .iter()
                            .filter(|(to, step)| *to == id && first + usize::from(step.to) == cell);
                        steps.for_each(|(_, step)| {
                            variables.copy(
                                variables.cell(earlier, emitter) + usize::from(step.from),
                                cell,
                                self.world.now,
                                |value| step.convert(value),
                            )
                        });
                    }
                    variables.clamp(cell, variable.bounds(cell - first));
                }
                if variable.global || self.world.emitters.holds(emitter) {
                    (first..first + variable.default.len())
                        .for_each(|cell| self.report(id, emitter, cell));
                }
            }
        }
    }
}
