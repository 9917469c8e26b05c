//! Notes for tools. While nothing is observed, each of these costs one test of a flag, and the interpreter none.

use super::Machine;
use super::compute::{Evaluation, Halt, Tracker};
use super::registers::Registers;
use super::voice::{Cursor, Stage, Wait};
use super::world::World;
use crate::note::{Cause, Note, Step, Tracing, Waiting};
use crate::op::{CurveId, Op};
use crate::output::{EventKind, Output};
use crate::store::NIL;

/// What code is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Running {
    Statements,
    Condition,
    /// It may run in every quantum, and tells only of its curves.
    LiveSetting,
}

impl World {
    #[inline]
    pub fn note(&self, slot: u32, note: Note, values: &[f64], out: &mut impl Output) {
        if self.is_observed && self.traces(slot) {
            out.note(self.event_of(slot, EventKind::Note(note)), values);
        }
    }

    fn traces(&self, slot: u32) -> bool {
        match self.tracing {
            Tracing::Off => false,
            Tracing::Of(key) => {
                self.emitters[self.voices[slot].emitter].key == key || self.voices[slot].drives_bus
            }
            Tracing::All => true,
        }
    }
}

impl Machine {
    /// Voices that are waiting already tell what for.
    pub fn trace(&mut self, tracing: Tracing, out: &mut impl Output) {
        self.world.tracing = tracing;
        self.world.is_observed = tracing != Tracing::Off || self.settings.coverage;
        self.note_all_waits(out);
    }

    pub(super) fn note_all_waits(&self, out: &mut impl Output) {
        if self.world.tracing != Tracing::Off {
            let is_running =
                |&slot: &u32| self.world.voices.holds(slot) && !self.world.voices[slot].is_take();
            self.world.voices.slots().filter(is_running).for_each(|slot| self.tell_wait(slot, out));
        }
    }

    #[inline]
    pub(super) fn note_wait(&self, slot: u32, out: &mut impl Output) {
        if self.world.is_observed {
            self.tell_wait(slot, out);
        }
    }

    #[cold]
    fn tell_wait(&self, slot: u32, out: &mut impl Output) {
        let (voice, before) = (&self.world.voices[slot], self.last_instruction(slot));
        let (waiting, at) = match voice.wait {
            Wait::Time => {
                (Waiting::Frames(voice.due.saturating_sub(self.world.clock_of(slot))), before)
            }
            Wait::Until => (Waiting::Condition, before),
            Wait::Child { child, .. } if self.world.voices[child].is_take() => {
                (Waiting::Take, before)
            }
            Wait::Child { .. } => (Waiting::Sound, before),
            Wait::Children { scope: 0 } => (Waiting::Children, before),
            Wait::Children { .. } => (Waiting::Children, voice.cursor.pc),
            // A routine's last instruction has the place of its name.
            Wait::Lane if voice.stage == Stage::Parked => (
                Waiting::Channel,
                self.world.program.functions[voice.body.index()].end.saturating_sub(1),
            ),
            Wait::Lane | Wait::Ready => return,
        };
        self.world.note(slot, Note::Waits { at, waiting }, &[], out);
    }

    /// `rival` may be [`NIL`].
    pub(super) fn note_loss(&self, slot: u32, cause: Cause, rival: u32, out: &mut impl Output) {
        if self.world.is_observed && slot != NIL && !self.world.voices[slot].is_take() {
            let other = &self.world.voices[rival];
            let rival =
                (rival != NIL).then(|| (self.world.emitters[other.emitter].key, other.sound));
            self.world.note(slot, Note::Loses { cause, rival }, &[], out);
        }
    }
}

impl<T: Tracker> Evaluation<'_, T> {
    /// One instruction at a time.
    #[cold]
    pub(super) fn run_observed(
        &mut self,
        cursor: &mut Cursor,
        frame: &mut [f64],
        fuel: &mut i64,
        running: Running,
        out: &mut impl Output,
    ) -> Halt {
        let (world, slot) = (self.world, self.voice);
        loop {
            let Cursor { pc: at, base } = *cursor;
            let Some(&op) = world.program.code.get(at as usize) else { return Halt::Returned };
            world.has_run.get(at as usize).into_iter().for_each(|has_run| has_run.set(true));
            let r = Registers::new(frame, base);
            let (curve, before) = (curve_given(op, &r), step_before(op, at, &r));
            let halt = self.interpret::<true>(cursor, frame, fuel);
            let r = Registers::new(frame, base);
            let step = before.or(match (op, &halt) {
                (Op::Read { dst, .. } | Op::ReadPart { dst, count: 1, .. }, _) => {
                    Some((Step::Read, [r.get(dst), 0.0]))
                }
                (Op::Return {}, Some(Halt::Returned)) if running == Running::Condition => {
                    Some((Step::Condition, [r.get(crate::Reg(0)), 0.0]))
                }
                _ => None,
            });
            if let Some((curve, x)) =
                curve.filter(|(curve, _)| curve.index() < world.program.curves.len())
            {
                world.note(slot, Note::Curve(curve), &[x], out);
            }
            if let Some((step, values)) = step.filter(|_| running != Running::LiveSetting) {
                world.note(
                    slot,
                    Note::Step {
                        at,
                        step,
                        depth: base,
                        is_in_condition: running == Running::Condition,
                    },
                    &values,
                    out,
                );
            }
            if let Some(halt) = halt {
                return halt;
            }
        }
    }
}

fn curve_given(op: Op, r: &Registers) -> Option<(CurveId, f64)> {
    match op {
        Op::NamedCurve { curve, x, .. } => Some((curve, r.get(x))),
        Op::Curve { curve, x, .. } => Some((CurveId::from_value(r.get(curve))?, r.get(x))),
        _ => None,
    }
}

/// Its operands, which it may be about to overwrite.
fn step_before(op: Op, at: u32, r: &Registers) -> Option<(Step, [f64; 2])> {
    Some(match op {
        Op::Less { a, b, .. }
        | Op::LessOrEqual { a, b, .. }
        | Op::Equal { a, b, .. }
        | Op::Binary { function: crate::math::Binary::Difference, a, b, .. } => {
            (Step::Compare, [r.get(a), r.get(b)])
        }
        Op::JumpIf { test, .. } | Op::JumpUnless { test, .. } => (Step::Test, [r.get(test), 0.0]),
        Op::JumpUnlessBelow { a, value, .. } => {
            (Step::Test, [f64::from(r.get(a) < value), r.get(a)])
        }
        Op::JumpUnlessAbove { a, value, .. } => {
            (Step::Test, [f64::from(r.get(a) > value), r.get(a)])
        }
        Op::Jump { to } if to.0 <= at => (Step::Repeat, [0.0; 2]),
        _ => return None,
    })
}
