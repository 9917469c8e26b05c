//! The interpreter's inner loop: every instruction that only reads the world.

use super::registers::Registers;
use super::takes::Take;
use super::tracing::Running;
use super::voice::Cursor;
use super::world::{CENSUS_TOPIC, World};
use crate::op::{BucketId, CurveId, Op, Reg, VariableId};
use crate::output::Output;
use crate::program::{Keys, take};
use crate::store::NIL;
use crate::store::history::Subject;
use crate::store::pool::Pool;
use crate::store::watches::Reads;
use crate::verify::Extent;

/// Why the loop stopped. The cursor is past the instruction that stopped it.
pub(super) enum Halt {
    Effect,
    Returned,
    OutOfFuel,
}

/// Learns what an evaluation depends on. A voice's own statements use `()`, which costs nothing.
pub(super) trait Tracker {
    fn topic(&mut self, _topic: impl FnOnce() -> u32) {}
    fn moving(&mut self, _is_moving: bool) {}
    fn locals(&mut self) {}
}

impl Tracker for () {}

impl Tracker for Reads {
    #[inline(always)]
    fn topic(&mut self, topic: impl FnOnce() -> u32) {
        self.add(topic());
    }

    fn moving(&mut self, is_moving: bool) {
        self.moving |= is_moving;
    }

    fn locals(&mut self) {
        self.locals = true;
    }
}

pub(super) struct Evaluation<'a, T> {
    pub world: &'a World,
    pub takes: &'a Pool<Take>,
    pub voice: u32,
    /// The first cell of its emitter's variables.
    pub row: usize,
    /// The window that a condition or live setting stands in.
    pub outer: &'a [f64],
    pub tracker: &'a mut T,
}

/// What moving this many slots costs, beyond its one instruction.
pub(super) fn bulk_cost(slots: impl Into<i64>) -> i64 {
    slots.into() / 16
}

impl<T: Tracker> Evaluation<'_, T> {
    #[inline(always)]
    pub fn run(
        &mut self,
        cursor: &mut Cursor,
        frame: &mut [f64],
        fuel: &mut i64,
        running: Running,
        out: &mut impl Output,
    ) -> Halt {
        match self.world.is_observed {
            false => self.interpret::<false>(cursor, frame, fuel).unwrap_or(Halt::Returned),
            true => self.run_observed(cursor, frame, fuel, running, out),
        }
    }

    /// Fuel is checked only where code could go on for ever, so that a fault names the loop or call.
    /// With `ONCE` it gives `None` after one instruction that does not halt.
    pub(super) fn interpret<const ONCE: bool>(
        &mut self,
        cursor: &mut Cursor,
        frame: &mut [f64],
        fuel: &mut i64,
    ) -> Option<Halt> {
        let program = &*self.world.program;
        let (code, row) = (&program.code[..], self.row);
        let (Cursor { mut pc, mut base }, mut left) = (*cursor, *fuel);
        let mut r = Registers::new(frame, base);
        let halt = loop {
            // By reference, or every field of every instruction is unpacked before the choice.
            let Some(op) = code.get(pc as usize) else { break Halt::Returned };
            pc += 1;
            left -= 1;
            match *op {
                Op::Number { dst, value } => r.set(dst, value),
                Op::BucketValue { dst, bucket } => r.set(dst, bucket.to_value()),
                Op::CurveValue { dst, curve } => r.set(dst, curve.to_value()),
                Op::SoundValue { dst, sound } => r.set(dst, sound.to_value()),
                Op::Move { dst, src } => r.set(dst, r.get(src)),
                Op::Add { dst, a, b } => r.set(dst, r.get(a) + r.get(b)),
                Op::Subtract { dst, a, b } => r.set(dst, r.get(a) - r.get(b)),
                Op::Multiply { dst, a, b } => r.set(dst, r.get(a) * r.get(b)),
                Op::Divide { dst, a, b } => r.set(dst, r.get(a) / r.get(b)),
                Op::Less { dst, a, b } => r.set(dst, f64::from(r.get(a) < r.get(b))),
                Op::LessOrEqual { dst, a, b } => r.set(dst, f64::from(r.get(a) <= r.get(b))),
                Op::Equal { dst, a, b } => r.set(dst, f64::from(r.get(a) == r.get(b))),
                Op::Unary { dst, function, a } => r.set(dst, function.apply(r.get(a))),
                Op::Binary { dst, function, a, b } => {
                    r.set(dst, function.apply(r.get(a), r.get(b)))
                }
                Op::Read { dst, variable, offset } => {
                    r.set(dst, self.read(variable, row, offset.into()).0)
                }
                Op::NamedCurve { dst, curve, x } => {
                    r.set(dst, program.curves[curve.index()].at(r.get(x)))
                }
                Op::Curve { dst, curve, x } => {
                    let curve = CurveId::from_value(r.get(curve))
                        .and_then(|id| program.curves.get(id.index()));
                    r.set(dst, curve.map_or(0.0, |curve| curve.at(r.get(x))));
                }
                Op::JumpIf { test, .. } if r.get(test) == 0.0 => {}
                Op::JumpUnless { test, .. } if r.get(test) != 0.0 => {}
                Op::JumpUnlessBelow { a, value, .. } if r.get(a) < value => {}
                Op::JumpUnlessAbove { a, value, .. } if r.get(a) > value => {}
                Op::Jump { to }
                | Op::JumpIf { to, .. }
                | Op::JumpUnless { to, .. }
                | Op::JumpUnlessBelow { to, .. }
                | Op::JumpUnlessAbove { to, .. } => {
                    if left < 0 && to.0 < pc {
                        break Halt::OutOfFuel;
                    }
                    pc = to.0;
                }
                Op::Call { .. } if left < 0 => break Halt::OutOfFuel,
                Op::Call { function, link } => {
                    r.set(link, pc.into());
                    pc = program.functions[function.index()].start;
                    base = base.saturating_add(u32::from(link.0) + 1);
                    r = Registers::new(frame, base);
                }
                Op::Return {} => {
                    let back =
                        frame.get((base as usize).wrapping_sub(1)).map_or(0, |&link| link as u32);
                    let Some(&Op::Call { link, .. }) =
                        program.code.get((back as usize).wrapping_sub(1))
                    else {
                        break Halt::Returned;
                    };
                    (pc, base) = (back, base.saturating_sub(u32::from(link.0) + 1));
                    r = Registers::new(frame, base);
                }
                Op::Random { .. }
                | Op::Chance { .. }
                | Op::Pick { .. }
                | Op::Emit { .. }
                | Op::Wait { .. } => break Halt::Effect,
                Op::Constant { dst, constant, offset: None, count: 1 } => r.set(
                    dst,
                    program.constants[constant.index()].value.first().copied().unwrap_or(0.0),
                ),
                _ => match self.run_rare(op, &mut r.again()) {
                    Some(cost) => left -= cost,
                    None => break Halt::Effect,
                },
            }
            if ONCE {
                (*cursor, *fuel) = (Cursor { pc, base }, left);
                return None;
            }
        };
        (*cursor, *fuel) = (Cursor { pc, base }, left);
        Some(halt)
    }

    /// Gives the instruction's extra cost, or `None` if it is an effect.
    #[inline(never)]
    fn run_rare(&mut self, op: &Op, r: &mut Registers) -> Option<i64> {
        let world = self.world;
        let index = |reg: Reg| usize::from(reg.0);
        match *op {
            Op::TakeValue { dst, recording } => {
                r.run(dst, take::WIDTH).fill(0.0);
                r.set(dst, recording.to_value());
            }
            Op::Copy { dst, src, count } => r.copy(index(dst), index(src), count.into()),
            Op::Extract { dst, src, offset, count } => {
                r.copy(index(dst), index(src) + r.offset(offset), count.into())
            }
            Op::Insert { dst, offset, src, count } => {
                r.copy(index(dst) + r.offset(offset), index(src), count.into())
            }
            Op::Outer { dst, from, count } => {
                self.tracker.locals();
                r.load(dst, count.into(), self.outer, from.into());
            }
            Op::Constant { dst, constant, offset, count } => {
                let offset = offset.map_or(0, |offset| r.offset(offset));
                r.load(dst, count.into(), &world.program.constants[constant.index()].value, offset);
            }
            Op::ReadPart { dst, variable, of, offset, count } => {
                let (row, offset) =
                    (world.variables.row(self.emitter_in(r, of)).start, r.offset(offset));
                for (index, slot) in r.run(dst, count.into()).iter_mut().enumerate() {
                    *slot = self.read(variable, row, offset + index).0;
                }
            }
            Op::Gliding { dst, variable, of, offset } => {
                let row = world.variables.row(self.emitter_in(r, of)).start;
                r.set(dst, f64::from(self.read(variable, row, r.offset(offset)).1));
            }
            Op::Find { dst, keys, key, count } => {
                let key = r.get(key);
                let index = Keys::find(r.run(keys, count.into()), key);
                r.set(dst, index as f64);
            }
            Op::Lodge { dst, head, key, count, are_emitters } => {
                let (key, is_gone) = (r.get(key), |key| are_emitters && world.emitter(key) == NIL);
                let terms = Keys::lodge(r.run(head, count.into()), key, is_gone);
                r.load(dst, terms.len(), &terms, 0);
            }
            Op::Length { dst, take } => {
                let slots = r.take(take);
                r.set(dst, world.program.length(&slots, world.language));
            }
            Op::Now { dst } => {
                self.tracker.moving(true);
                r.set(dst, world.clock_of(self.voice) as f64 / world.rate);
            }
            Op::Playhead { dst } | Op::Envelope { dst } => {
                let (playhead, envelope, is_moving) = world.playhead(self.voice, self.takes);
                self.tracker.topic(|| world.playhead_topic(self.voice));
                self.tracker.moving(is_moving);
                r.set(dst, if matches!(op, Op::Playhead { .. }) { playhead } else { envelope });
            }
            Op::OwnEmitter { dst } => {
                r.set(dst, world.emitters.handle(world.voices[self.voice].emitter))
            }
            Op::Present { dst, emitter } => {
                let present = self.emitter_in(r, Some(emitter));
                r.set(dst, world.emitters.handle(present));
            }
            Op::FindEmitter { dst, name } => {
                self.tracker.topic(|| CENSUS_TOPIC);
                r.set(
                    dst,
                    world
                        .emitters
                        .handle(world.bindings[world.named_slots[name.index()] as usize].emitter),
                );
            }
            Op::Running { dst, voice } => {
                let voice = world.voices.find(r.get(voice));
                if voice != NIL {
                    self.tracker.topic(|| world.voice_topic(voice));
                }
                r.set(dst, f64::from(voice != NIL));
            }
            Op::Played { dst, bucket, on } => {
                let bucket = BucketId::from_value(r.get(bucket)).map_or(u32::MAX, |id| id.0);
                r.set(
                    dst,
                    self.count(
                        r,
                        on,
                        Subject::Played { bucket },
                        world.played.get(bucket as usize),
                    ),
                );
            }
            Op::Emitted { dst, command, on } => {
                let subject = Subject::Emitted { command: command.0 };
                r.set(dst, self.count(r, on, subject, world.emitted.get(command.index())));
            }
            Op::Latest { dst, command, param, on } => {
                self.tracker.topic(|| CENSUS_TOPIC);
                let emitter = on.map_or(Some(NIL), |_| {
                    Some(self.emitter_in(r, on)).filter(|&emitter| emitter != NIL)
                });
                let bits = emitter.map_or(0, |emitter| {
                    world.history.get(emitter, Subject::Argument { command: command.0, param })
                });
                r.set(dst, f64::from_bits(bits as u64));
            }
            Op::Active { dst, bus } => {
                self.tracker.topic(|| world.bus_topic(bus));
                r.set(dst, f64::from(world.buses[bus.index()].active > 0));
            }
            Op::Locate { dst, emitter, coordinate } => {
                let emitter = self.emitter_in(r, Some(emitter));
                self.tracker.topic(|| world.emitter_topic(NIL));
                self.tracker.moving(
                    world.now < world.listener.settles_at.max(world.places[emitter].settles_at),
                );
                r.set(dst, world.coordinate(emitter, coordinate));
            }
            Op::Loudest { dst, on } => {
                self.tracker.moving(true);
                let emitter = self.emitter_in(r, on);
                r.set(dst, world.loudest(emitter));
            }
            _ => return None,
        }
        Some(match *op {
            Op::Copy { count, .. }
            | Op::Extract { count, .. }
            | Op::Insert { count, .. }
            | Op::Outer { count, .. }
            | Op::Find { count, .. }
            | Op::Lodge { count, .. }
            | Op::Constant { count, .. }
            | Op::ReadPart { count, .. } => bulk_cost(count),
            _ => 0,
        })
    }

    /// The emitter in `reg`, or the voice's own.
    fn emitter_in(&mut self, r: &Registers, reg: Option<Reg>) -> u32 {
        let Some(reg) = reg else { return self.world.voices[self.voice].emitter };
        let emitter = self.world.emitter(r.get(reg));
        if emitter != NIL {
            self.tracker.topic(|| self.world.emitter_topic(emitter));
        }
        emitter
    }

    /// The value, and whether it is gliding. `row` is the first cell of its emitter's.
    #[inline(always)]
    fn read(&mut self, id: VariableId, row: usize, offset: usize) -> (f64, bool) {
        let (world, Extent { slot, width, is_global }) =
            (self.world, self.world.program.extents[id.index()]);
        if offset >= width as usize {
            return (0.0, false);
        }
        let first = slot as usize + if is_global { 0 } else { row };
        let (value, gliding) = world.variables.read(first + offset, world.now);
        self.tracker.topic(|| world.cell_topic(first));
        self.tracker.moving(gliding);
        (value, gliding)
    }

    fn count(
        &mut self,
        r: &Registers,
        on: Option<Reg>,
        subject: Subject,
        total: Option<&u64>,
    ) -> f64 {
        self.tracker.topic(|| CENSUS_TOPIC);
        match on {
            Some(_) => self.world.history.get(self.emitter_in(r, on), subject) as f64,
            None => total.map_or(0.0, |&total| total as f64),
        }
    }
}
