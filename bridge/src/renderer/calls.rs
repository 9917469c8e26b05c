//! Applies the game's batches, each on its frame.

use std::ops::Range;

use spirant_vm::Machine;

use super::Renderer;
use crate::protocol::{Batch, Call, Slots};

impl Renderer {
    /// Only those that are there already, so that a busy game cannot keep the audio thread here.
    pub(super) fn receive_batches(&mut self) {
        let now = self.machine.now();
        for _ in 0..self.outlet.ends.batches.slots() {
            let Ok(batch) = self.outlet.ends.batches.pop() else { break };
            for call in &batch.calls {
                if let Call::Declare { key, seed } = *call {
                    self.machine.declare_emitter(key, seed);
                }
            }
            self.late_updates += u64::from(batch.frame.is_some_and(|frame| frame < now));
            let due = |batch: &Batch| batch.frame.unwrap_or(now).max(now);
            // There is room for every batch that the game may have on its way.
            self.waiting
                .insert(self.waiting.partition_point(|earlier| due(earlier) <= due(&batch)), batch);
        }
    }

    /// Gives the frame of the next batch.
    pub(super) fn apply_due_batches(&mut self) -> u64 {
        let now = self.machine.now();
        while let Some(mut batch) =
            self.waiting.pop_front_if(|batch| batch.frame.is_none_or(|frame| frame <= now))
        {
            self.apply(&mut batch);
            batch.landed = now;
            // The ring has room for all of them. Dropping one here would free its memory.
            if let Err(full) = self.outlet.ends.returned.push(batch) {
                std::mem::forget(full);
            }
        }
        self.waiting.front().and_then(|batch| batch.frame).unwrap_or(u64::MAX)
    }

    fn apply(&mut self, Batch { frame, calls, slots, .. }: &mut Batch) {
        let (machine, outlet) = (&mut self.machine, &mut self.outlet);
        for call in calls {
            match *call {
                Call::Declare { .. } => {}
                Call::Remove(key) => machine.remove_emitter(key, outlet),
                Call::Pause(bus, is_held) => machine.pause(bus, is_held, outlet),
                Call::Place(emitter, ref pose) => machine.place(emitter, &pose.widened()),
                Call::Favour(key, is_favoured) => machine.favour(key, is_favoured),
                Call::Language(language) => machine.set_language(language),
                Call::Transfer { from, to } => machine.transfer(from, to, outlet),
                Call::Set { emitter, variable, offset, ref values } => {
                    // The game knows at once what an untimed write makes of an input, and need not be told.
                    let report = frame.is_some()
                        || self
                            .catalogue
                            .program
                            .variables
                            .get(variable.index())
                            .is_some_and(|variable| !variable.input);
                    let values = imported(machine, slots, values.clone());
                    machine.set(emitter, variable, offset, values, report);
                }
                Call::Start { key, emitter, sound, ref arguments } => {
                    let arguments = imported(machine, slots, arguments.clone());
                    machine.start(key, emitter, sound, arguments, outlet);
                }
                Call::Restart(key) => machine.restart(key, outlet),
                Call::Echo(number) => machine.echo(number, outlet),
                Call::Trace(tracing) => machine.trace(tracing, outlet),
                Call::Tap(ref mut tap) => outlet.swap_tap(tap),
                Call::Swap(ref mut swap) => {
                    machine.clear_for(&swap.machine, outlet);
                    outlet.mixer.swap(&mut swap.mixer);
                    machine.refit(&mut swap.machine, outlet);
                    std::mem::swap(&mut self.catalogue, &mut swap.catalogue);
                    std::mem::swap(&mut self.meters, &mut swap.meters);
                }
                Call::Stop { key, fade } => machine.stop(key, fade, outlet),
                Call::StopSound { emitter, sound, fade } => {
                    machine.stop_sound(emitter, sound, fade, outlet)
                }
            }
        }
    }
}

fn imported<'a>(machine: &mut Machine, slots: &'a mut Slots, range: Range<usize>) -> &'a [f64] {
    let values = slots.values.get_mut(range.clone()).unwrap_or_default();
    for (value, _) in values
        .iter_mut()
        .zip(slots.is_emitter.iter().skip(range.start))
        .filter(|(_, is_emitter)| **is_emitter)
    {
        *value = machine.import_emitter(*value);
    }
    values
}
