//! Runs voices, each until it waits or ends.
//!
//! A voice that is started or cut short runs at once, before whoever caused that goes on. They are kept
//! on a stack of our own, so that no script can overflow the thread's.

use std::cmp::Reverse;

use super::compute::{Evaluation, Halt};
use super::lanes::Standing;
use super::tracing::Running;
use super::voice::{Cursor, Stage, Voice, Wait};
use super::{Machine, limits};
use crate::output::{EventKind, Fault, Output};
use crate::store::NIL;

/// A voice is on the stack at most twice while it lives. Dead entries are swept out when it is full.
pub(super) fn stack_capacity(voices: usize) -> usize {
    4 * voices
}

/// What an effect leaves its voice to do.
#[derive(PartialEq, Eq)]
pub(super) enum Flow {
    GoOn,
    /// Back to the stack: it waits, has ended, or others must run first.
    Yield,
}

impl Machine {
    /// In a large world, waiting for memory would take several times as long as the scripts do.
    #[inline]
    pub(super) fn prefetch_upcoming(&self) {
        // Several at a time, so that the searches for their pages overlap too.
        if self.timers.woken() % 4 == 1 {
            (4..8).for_each(|after| self.world.voices.prefetch(self.timers.upcoming(after), 1));
        }
        self.world.voices.prefetch(self.timers.upcoming(3), Voice::BUSIEST_BYTES);
        let voice = &self.world.voices[self.timers.upcoming(1)];
        self.frames.prefetch(voice.frame);
        self.world.variables.prefetch(voice.emitter);
        self.world.emitters.prefetch(voice.emitter, size_of::<crate::EmitterKey>());
        self.world.history.prefetch(voice.memory);
    }

    #[inline]
    pub(super) fn fall_due(&mut self, slot: u32, out: &mut impl Output) {
        let voice = &self.world.voices[slot];
        if voice.is_take() && self.takes[voice.take].began.is_none() {
            self.launch(slot, NIL, out);
        } else if voice.is_take() {
            self.attend_take(slot, out);
        } else if self.world.voices[slot].stage == Stage::Parked {
            self.resume(slot, out);
        } else {
            self.run_due(slot, out);
        }
    }

    /// Most only decide something and wait again, and never need the stack.
    #[inline]
    fn run_due(&mut self, slot: u32, out: &mut impl Output) {
        self.world.voices[slot].wait = Wait::Ready;
        if self.world.voices[slot].stage != Stage::Body || !self.stack.is_empty() {
            return self.push(slot);
        }
        self.run_code(slot, out);
        let voice = &self.world.voices[slot];
        if voice.wait == Wait::Ready || voice.wrote || voice.open_scopes > 0 || !self.is_settled() {
            self.stack.insert(0, self.world.voices.handle(slot));
        }
    }

    #[inline]
    pub(super) fn is_settled(&self) -> bool {
        self.stack.is_empty()
            && self.cut.is_empty()
            && self.restarts.members().is_empty()
            && !self.watches.has_due()
    }

    /// Makes a voice due on this frame, in its turn.
    pub(super) fn wake(&mut self, slot: u32, carry: f64) {
        let voice = &mut self.world.voices[slot];
        (voice.wait, voice.carry) = (Wait::Ready, carry);
        self.schedule(slot, self.world.clock_of(slot), false);
    }

    pub(super) fn push(&mut self, slot: u32) {
        let voices = &self.world.voices;
        if self.stack.len() == self.stack.capacity() {
            self.stack.retain(|&handle| voices.find(handle) != NIL);
        }
        if self.stack.len() < self.stack.capacity() {
            self.stack.push(voices.handle(slot));
        } else {
            self.schedule(slot, self.world.clock_of(slot), false);
        }
    }

    pub(super) fn run_stack(&mut self, out: &mut impl Output) {
        loop {
            if !(self.cut.is_empty() && self.restarts.members().is_empty()) {
                self.run_restarts(out);
                self.stack_the_cut();
            }
            let Some(&handle) = self.stack.last() else {
                self.test_conditions(NIL, out);
                if self.cut.is_empty() && self.restarts.members().is_empty() {
                    return;
                }
                continue;
            };
            let slot = self.world.voices.find(handle);
            if slot == NIL {
                self.stack.pop();
            } else if self.world.voices[slot].wait == Wait::Ready {
                self.unschedule(slot);
                self.step(slot, out);
            } else {
                self.stack.pop();
                self.retest_what_reads_locals(slot);
                if std::mem::take(&mut self.world.voices[slot].wrote) {
                    self.test_conditions(slot, out);
                }
            }
        }
    }

    /// Children end before their parents, and equals in the order they were started.
    fn stack_the_cut(&mut self) {
        let voices = &self.world.voices;
        self.cut.sort_unstable_by_key(|&slot| (voices[slot].depth, Reverse(voices[slot].rank)));
        for index in 0..self.cut.len() {
            self.world.voices[self.cut[index]].is_queued = false;
            self.push(self.cut[index]);
        }
        self.cut.clear();
    }

    fn step(&mut self, slot: u32, out: &mut impl Output) {
        let voice = &mut self.world.voices[slot];
        match voice.stage {
            Stage::Body | Stage::OnStop | Stage::OnEnd => self.run_code(slot, out),
            Stage::Closing if voice.drives_bus => voice.wait = Wait::Lane,
            Stage::Closing if voice.first_child != NIL => {
                voice.wait = Wait::Children { scope: 0 };
                self.note_wait(slot, out);
            }
            Stage::Closing => {
                match self.world.program.functions[voice.body.index()].on_end {
                    Some(handler) => {
                        (voice.stage, voice.cursor) =
                            (Stage::OnEnd, Cursor { pc: handler.0, base: 0 })
                    }
                    None => voice.stage = Stage::Done,
                }
                // Before `on end`, so that what it starts finds the lane free.
                if self.world.sounding[slot].claim.standing == Standing::Holds {
                    self.leave_lane(slot);
                }
                self.leave_crowd(slot);
            }
            Stage::Done if voice.is_restarting => self.renew(slot, out),
            Stage::Done if self.world.sounding[slot].claim.standing == Standing::Waits => {
                self.park(slot, out)
            }
            Stage::Done => self.end_voice(slot, out),
            Stage::Parked => voice.wait = Wait::Lane,
        }
    }

    #[inline(never)]
    fn run_code(&mut self, slot: u32, out: &mut impl Output) {
        self.open_account(slot);
        let voice = &self.world.voices[slot];
        let (frame, row) = (voice.frame, self.world.variables.row(voice.emitter).start);
        loop {
            let (allowed, fault) = self.allowance(slot);
            let (mut cursor, mut fuel) = (self.world.voices[slot].cursor, allowed);
            let halt = loop {
                let mut evaluation = Evaluation {
                    world: &self.world,
                    takes: &self.takes,
                    voice: slot,
                    row,
                    outer: &[],
                    tracker: &mut (),
                };
                let halt = evaluation.run(
                    &mut cursor,
                    self.frames.get_mut(frame),
                    &mut fuel,
                    Running::Statements,
                    out,
                );
                self.world.voices[slot].cursor = cursor;
                if !matches!(halt, Halt::Effect)
                    || fuel < 0
                    || !self.perform_in_passing(slot, cursor.pc - 1, out)
                {
                    break halt;
                }
            };
            let voice = &mut self.world.voices[slot];
            voice.spent = voice.spent.saturating_add((allowed - fuel) as u32);
            self.charge(slot, (allowed - fuel) as u32);
            match halt {
                Halt::Returned => return self.finish_statements(slot),
                Halt::Effect if fuel >= 0 => {
                    if self.perform(slot, cursor.pc - 1, out) == Flow::Yield {
                        return self.note_wait(slot, out);
                    }
                }
                Halt::Effect | Halt::OutOfFuel => {
                    return self.fault(slot, fault, cursor.pc - 1, &[], out);
                }
            }
        }
    }

    /// A voice that is woken again on a frame, or in a quantum, keeps its count.
    fn open_account(&mut self, slot: u32) {
        let (now, voice) = (self.world.now, &mut self.world.voices[slot]);
        if voice.last_run != now {
            voice.spent = 0;
        }
        if voice.last_run ^ now >= u64::from(self.settings.quantum) {
            voice.load = 0;
        }
        voice.last_run = now;
    }

    /// The instructions that a voice may still run, and its fault if it runs more.
    fn allowance(&self, slot: u32) -> (i64, Fault) {
        let voice = &self.world.voices[slot];
        let limit = if voice.is_scene { limits::SCENE_INSTRUCTIONS } else { limits::INSTRUCTIONS };
        if voice.is_scene && self.scene_load > limits::SCENE_BUDGET {
            return (-1, Fault::Overload);
        } else if self.is_overloaded() && !voice.is_scene {
            return (
                i64::from(limits::OVERLOAD_INSTRUCTIONS) - i64::from(voice.load),
                Fault::Overload,
            );
        }
        (i64::from(limit) - i64::from(voice.spent), Fault::Runaway)
    }

    /// Counts work toward the quantum's budget. What a scene does stands for the game's work, and has its own.
    pub(super) fn charge(&mut self, slot: u32, cost: u32) {
        let voice = &mut self.world.voices[slot];
        if voice.is_scene {
            self.scene_load += u64::from(cost);
        } else {
            voice.load = voice.load.saturating_add(cost);
            self.load += u64::from(cost);
        }
    }

    #[inline(always)]
    pub(super) fn send(&self, slot: u32, kind: EventKind, values: &[f64], out: &mut impl Output) {
        out.event(self.world.event_of(slot, kind), values);
    }

    /// Whether all values are finite. The first time that those of an instruction are not, it faults.
    #[inline]
    pub(super) fn check_finite(
        &mut self,
        slot: u32,
        at: u32,
        values: &[f64],
        out: &mut impl Output,
    ) -> bool {
        let finite = values.iter().all(|value| value.is_finite());
        if !finite
            && self
                .reported
                .get_mut(at as usize)
                .is_some_and(|reported| !std::mem::replace(reported, true))
        {
            self.send(slot, EventKind::Fault { fault: Fault::NotFinite, at }, &[], out);
        }
        finite
    }

    /// Sets each value that is not finite to 0, with a fault.
    #[inline]
    pub(super) fn make_finite(&mut self, slot: u32, values: &mut [f64], out: &mut impl Output) {
        if !self.check_finite(slot, self.last_instruction(slot), values, out) {
            values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        }
    }

    pub(super) fn last_instruction(&self, slot: u32) -> u32 {
        self.world.voices[slot].cursor.pc.saturating_sub(1)
    }
}
