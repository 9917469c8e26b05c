//! `wait until`, `wait cue` and `during`.

use super::compute::{Evaluation, Halt};
use super::endings::Cut;
use super::run::Flow;
use super::tracing::Running;
use super::voice::{Cursor, Wait};
use super::{Machine, limits};
use crate::op::{FunctionId, TextId};
use crate::output::{Fault, Output};
use crate::program::Follower;
use crate::store::NIL;
use crate::store::watches::{Purpose, Queue, Reads, Watch};

impl Machine {
    pub(super) fn wait_until(
        &mut self,
        slot: u32,
        test: FunctionId,
        out: &mut impl Output,
    ) -> Flow {
        self.wait_for(slot, test, Purpose::Until, out)
    }

    fn wait_for(
        &mut self,
        slot: u32,
        test: FunctionId,
        purpose: Purpose,
        out: &mut impl Output,
    ) -> Flow {
        match self.begin_watch(slot, test, purpose, out) {
            None => return Flow::Yield,
            Some(0.0) => {
                self.world.voices[slot].wait = Wait::Until;
                return Flow::Yield;
            }
            Some(_) => self.pop_watch(slot),
        }
        Flow::GoOn
    }

    pub(super) fn wait_for_cue(
        &mut self,
        slot: u32,
        name: TextId,
        of: f64,
        out: &mut impl Output,
    ) -> Flow {
        let purpose = Purpose::Cue { name, of: of as u64 };
        self.wait_for(slot, self.world.voices[slot].body, purpose, out)
    }

    /// For a take whose cue is heard.
    pub(super) fn wake_for_cue(&mut self, mut slot: u32, name: TextId) {
        while slot != NIL {
            self.watches.hear(self.world.voice_topic(slot), name);
            slot = self.world.voices[slot].parent;
        }
    }

    pub(super) fn enter_during(
        &mut self,
        slot: u32,
        test: FunctionId,
        exit: u32,
        out: &mut impl Output,
    ) -> Flow {
        let scope = self.world.voices[slot].open_scopes + 1;
        match self.begin_watch(slot, test, Purpose::During { exit, scope }, out) {
            None => return Flow::Yield,
            Some(0.0) => {
                self.pop_watch(slot);
                self.world.voices[slot].cursor.pc = exit;
            }
            Some(_) => self.world.voices[slot].open_scopes = scope,
        }
        Flow::GoOn
    }

    pub(super) fn leave_during(&mut self, slot: u32) -> Flow {
        let voice = &self.world.voices[slot];
        let (watch, next) = (voice.watch, voice.cursor.pc);
        let Purpose::During { scope, .. } = self.watches.pool[watch].purpose else {
            return Flow::GoOn;
        };
        if !self.has_children_in(slot, scope) {
            self.drop_conditions(slot, scope);
            return Flow::GoOn;
        }
        // If the block is cut short now, a `break` or `return` that led here still happens.
        self.watches.pool[watch].purpose = Purpose::During { exit: next, scope };
        let voice = &mut self.world.voices[slot];
        (voice.cursor.pc, voice.wait) = (next - 1, Wait::Children { scope });
        Flow::Yield
    }

    /// Gives the voice a watch and evaluates it. `None` means that the voice has faulted.
    pub(super) fn begin_watch(
        &mut self,
        slot: u32,
        function: FunctionId,
        purpose: Purpose,
        out: &mut impl Output,
    ) -> Option<f64> {
        let voice = &mut self.world.voices[slot];
        let watch = Watch {
            voice: slot,
            function,
            base: voice.cursor.base,
            purpose,
            older: voice.watch,
            ..Watch::default()
        };
        let Some(watch) = self.watches.pool.insert(watch) else {
            self.fault_here(slot, Fault::NoRoomForWatch, out);
            return None;
        };
        voice.watch = watch;
        self.evaluate(watch, slot, out)
    }

    pub(super) fn pop_watch(&mut self, slot: u32) {
        let watch = self.world.voices[slot].watch;
        self.world.voices[slot].watch = self.watches.pool[watch].older;
        self.drop_watch(watch);
    }

    /// For one that its voice no longer lists.
    pub(super) fn drop_watch(&mut self, watch: u32) {
        let Watch { voice, purpose, .. } = self.watches.pool[watch];
        if matches!(purpose, Purpose::Live(Follower::State(_))) {
            self.watches.notify(self.world.voice_topic(voice));
        }
        self.drop_movers(watch);
        self.watches.remove(watch);
    }

    pub(super) fn drop_watches(&mut self, slot: u32) {
        while self.world.voices[slot].watch != NIL {
            self.pop_watch(slot);
        }
    }

    /// Ends the voice's `wait until`, and its `during` blocks from `first_scope` inward.
    pub(super) fn drop_conditions(&mut self, slot: u32, first_scope: u32) {
        while self.world.voices[slot].watch != NIL {
            match self.watches.pool[self.world.voices[slot].watch].purpose {
                Purpose::Live(_) => break,
                Purpose::During { scope, .. } if scope < first_scope => break,
                _ => self.pop_watch(slot),
            }
        }
        self.world.voices[slot].open_scopes = first_scope.saturating_sub(1);
    }

    /// Runs a watch's expression at `payer`'s cost. `None` means that its voice has faulted.
    pub(super) fn evaluate(
        &mut self,
        watch: u32,
        payer: u32,
        out: &mut impl Output,
    ) -> Option<f64> {
        let Watch { voice: slot, function, base, purpose, .. } = self.watches.pool[watch];
        if let Purpose::Cue { of, .. } = purpose {
            let (of, mut reads) = (self.world.voices.find(of as f64), Reads::new());
            reads.add(self.world.voice_topic(of));
            self.watches.follow(watch, &reads);
            return Some(f64::from(of == NIL));
        }
        let voice = &self.world.voices[slot];
        let (limit, fault) = match voice.is_scene {
            true => (limits::SCENE_INSTRUCTIONS, Fault::Runaway),
            false if self.is_overloaded() => (limits::OVERLOAD_INSTRUCTIONS, Fault::Overload),
            false => (limits::INSTRUCTIONS, Fault::Runaway),
        };
        let mut cursor =
            Cursor { pc: self.world.program.functions[function.index()].start, base: 0 };
        let (mut reads, mut fuel) = (Reads::new(), i64::from(limit));
        let (frame, row) = (voice.frame, self.world.variables.row(voice.emitter).start);
        let running = if matches!(purpose, Purpose::Live(_)) {
            Running::LiveSetting
        } else {
            Running::Condition
        };
        let halt = loop {
            let outer = self.frames.get(frame).get(base as usize..).unwrap_or_default();
            let mut evaluation = Evaluation {
                world: &self.world,
                takes: &self.takes,
                voice: slot,
                row,
                outer,
                tracker: &mut reads,
            };
            let halt = evaluation.run(&mut cursor, &mut self.scratch, &mut fuel, running, out);
            let Halt::Effect = halt else { break halt };
            let op = self.world.program.code[cursor.pc as usize - 1];
            let Some(is_moving) = self.run_mover(watch, op, cursor) else { break halt };
            reads.moving |= is_moving;
        };
        self.charge(payer, (i64::from(limit) - fuel) as u32);
        let fault = match halt {
            Halt::Returned => {
                if let Purpose::Live(Follower::State(variable)) = purpose {
                    self.drive(watch, variable, &mut reads, out);
                }
                self.watches.follow(watch, &reads);
                return Some(self.scratch.first().copied().unwrap_or(0.0));
            }
            Halt::OutOfFuel => fault,
            Halt::Effect => Fault::Damaged,
        };
        self.watches.follow(watch, &Reads::new());
        self.fault(slot, fault, cursor.pc - 1, &[], out);
        None
    }

    /// Tests every condition whose inputs have changed, at the cost of the voice that changed them.
    pub(super) fn test_conditions(&mut self, payer: u32, out: &mut impl Output) {
        while let Some(watch) = self.watches.pop(Queue::Now) {
            self.test(watch, payer, out);
        }
    }

    pub(super) fn test(&mut self, watch: u32, payer: u32, out: &mut impl Output) {
        if self.world.is_paused(self.watches.pool[watch].voice) {
            return self.watches.enqueue(watch, Queue::Held);
        }
        let Some(value) = self.evaluate(watch, payer, out) else { return };
        let Watch { voice: slot, base, purpose, .. } = self.watches.pool[watch];
        match purpose {
            Purpose::Until | Purpose::Cue { .. } if value != 0.0 => self.pop_watch(slot),
            Purpose::During { exit, scope } if value == 0.0 => {
                self.drop_conditions(slot, scope);
                let voice = &mut self.world.voices[slot];
                (voice.cursor, voice.wait) = (Cursor { pc: exit, base }, Wait::Ready);
                self.cut_children(slot, scope, out);
            }
            _ => return,
        }
        self.wake(slot, 0.0);
    }

    fn cut_children(&mut self, slot: u32, scope: u32, out: &mut impl Output) {
        let mut child = self.world.voices[slot].first_child;
        while child != NIL && self.world.voices[child].scope >= scope {
            let next = self.siblings.next(child);
            self.world.voices[child].scope = scope - 1;
            self.note_loss(child, crate::Cause::During, slot, out);
            self.cut_short(child, Cut::STOP, out);
            child = next;
        }
    }

    /// Nothing announces a change to a local, so a `during` that reads one is tested whenever its voice waits.
    pub(super) fn retest_what_reads_locals(&mut self, slot: u32) {
        let voice = &mut self.world.voices[slot];
        let mut watch = if voice.open_scopes > 0 { voice.watch } else { NIL };
        while watch != NIL {
            let Watch { purpose, reads_locals, older, .. } = self.watches.pool[watch];
            if reads_locals && matches!(purpose, Purpose::During { .. }) {
                self.watches.enqueue(watch, Queue::Now);
                voice.wrote = true;
            }
            watch = older;
        }
    }
}
