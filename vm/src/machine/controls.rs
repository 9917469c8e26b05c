//! Live settings, and the grid on which they and all else that moves are looked at.

use super::Machine;
use super::run::Flow;
use crate::op::{Control, FunctionId};
use crate::output::Output;
use crate::store::NIL;
use crate::store::watches::{Purpose, Queue, Watch};

/// Far past every audible value, and small enough that sums over a whole family stay finite.
const LARGEST: f64 = 1e9;

impl Machine {
    pub(super) fn set_control(
        &mut self,
        slot: u32,
        control: Control,
        value: f64,
        at: u32,
        out: &mut impl Output,
    ) {
        if self.check_finite(slot, at, &[value], out) {
            // Each is held so that 0 stands for a setting that was never made.
            let value = match (control, value.clamp(-LARGEST, LARGEST)) {
                (Control::Lowpass | Control::Highpass | Control::Decay, value) => value.max(1e-3),
                (Control::Reverb, value) => (value - crate::math::SILENCE_DB).max(0.0),
                (Control::Width, value) => 1.0 - value.clamp(0.0, 1.0),
                (_, value) => value,
            };
            let voice = &mut self.world.voices[slot];
            let is_new = std::mem::replace(&mut voice.controls[control as usize], value) != value;
            match voice.drives {
                Some(bus) if is_new => self.remix_bus(bus, out),
                _ => voice.controls_changed |= is_new,
            }
        }
    }

    pub(super) fn follow_control(
        &mut self,
        slot: u32,
        control: Control,
        source: FunctionId,
        out: &mut impl Output,
    ) -> Flow {
        let Some(value) = self.begin_watch(slot, source, Purpose::Control(control), out) else {
            return Flow::Yield;
        };
        self.set_control(slot, control, value, self.world.program.functions[source.index()].start, out);
        Flow::GoOn
    }

    fn refresh(&mut self, watch: u32, control: Control, out: &mut impl Output) {
        let Watch { voice, function, .. } = self.watches.pool[watch];
        if let Some(value) = self.evaluate(watch, NIL, out) {
            self.set_control(
                voice,
                control,
                value,
                self.world.program.functions[function.index()].start,
                out,
            );
        }
    }

    /// Brings the settings of a voice and its ancestors up to this frame, so that a new take starts at
    /// the right level. They stay queued, since takes that already sound change only on the grid.
    pub(super) fn refresh_family(&mut self, mut slot: u32, out: &mut impl Output) {
        while slot != NIL {
            let mut watch = self.world.voices[slot].watch;
            let faulted = self.cut.len();
            while watch != NIL && self.cut.len() == faulted {
                let Watch { purpose, queue, older, .. } = self.watches.pool[watch];
                if let (Purpose::Control(control), Queue::NextGrid) = (purpose, queue) {
                    self.refresh(watch, control, out);
                }
                watch = older;
            }
            slot = self.world.voices[slot].parent;
        }
    }

    pub(super) fn visit_grid(&mut self, out: &mut impl Output) {
        while let Some(watch) = self.watches.pop(Queue::NextGrid) {
            self.watches.enqueue(watch, Queue::ThisGrid);
        }
        while let Some(watch) = self.watches.pop(Queue::ThisGrid) {
            let Watch { voice, purpose, .. } = self.watches.pool[watch];
            let Purpose::Control(control) = purpose else {
                self.test(watch, NIL, out);
                continue;
            };
            self.refresh(watch, control, out);
            if std::mem::take(&mut self.world.voices[voice].controls_changed) {
                self.remix_below(voice, out);
            }
        }
    }

    fn remix_below(&mut self, root: u32, out: &mut impl Output) {
        let mut slot = root;
        while slot != NIL {
            if self.world.voices[slot].is_take() {
                self.remix_take(slot, out);
            }
            self.for_tails_of(slot, |machine, tail| machine.remix_take(tail, out));
            slot = self.next_below(root, slot, true);
        }
    }
}
