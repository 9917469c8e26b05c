//! The interpreter's inner loop.

use super::cursor::Cursor;
use super::registers::Registers;
use crate::op::{CurveId, Op, Reg, VariableId};
use crate::program::{Keys, Program, take};
use crate::verify::Verified;

/// Moving this many slots costs as much as one instruction.
const SLOTS_PER_INSTRUCTION: u32 = 16;

/// Everything outside its registers that a script can read.
pub trait Environment {
    /// Reads one slot of a variable of the voice's own emitter, or of a global one.
    fn read(&mut self, variable: VariableId, offset: usize) -> f64;

    /// Runs any other instruction that only reads. Returns false if `op` is not one of those.
    fn query(&mut self, op: &Op, registers: &mut Registers) -> bool;
}

/// Why the interpreter stopped. The cursor is past the instruction that stopped it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The instruction changes something or suspends the voice, and is left to the caller.
    Effect,
    Returned,
    OutOfFuel,
}

/// How far a run has come.
#[derive(Clone, Copy)]
pub struct Execution {
    pub cursor: Cursor,
    /// The instructions that may still run. It goes below zero when too many have.
    pub fuel: i64,
}

/// What an instruction costs on top of itself, if it moves this many slots.
#[inline]
pub fn bulk_cost(slots: impl Into<u32>) -> u32 {
    slots.into() / SLOTS_PER_INSTRUCTION
}

impl Execution {
    #[inline(always)]
    pub fn run(
        &mut self,
        program: &Verified,
        stack: &mut [f64],
        environment: &mut impl Environment,
    ) -> Halt {
        self.interpret::<false>(program, stack, environment).unwrap_or(Halt::Returned)
    }

    /// Runs one instruction, and returns `None` unless that halts.
    pub fn step(
        &mut self,
        program: &Verified,
        stack: &mut [f64],
        environment: &mut impl Environment,
    ) -> Option<Halt> {
        self.interpret::<true>(program, stack, environment)
    }

    /// Fuel is checked only where code could go on for ever, so a fault names the loop or call.
    #[inline(always)]
    fn interpret<const ONCE: bool>(
        &mut self,
        program: &Verified,
        stack: &mut [f64],
        environment: &mut impl Environment,
    ) -> Option<Halt> {
        // `pc` counts from the start of the segment that holds the running function.
        let mut segment = program.code.segment_at(self.cursor.pc);
        let mut pc = self.cursor.pc - segment.start;
        let mut base = self.cursor.base;
        let mut fuel = self.fuel;
        let mut r = Registers::new(stack, base);

        let halt = loop {
            // A copy of the instruction would unpack all of its fields before the `match`.
            let Some(op) = segment.ops.get(pc as usize) else { break Some(Halt::Returned) };
            pc += 1;
            fuel -= 1;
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
                    r.set(dst, function.apply(r.get(a), r.get(b)));
                }
                Op::Read { dst, variable, offset } => {
                    r.set(dst, environment.read(variable, offset.into()));
                }
                Op::Constant { dst, constant, offset: None, count: 1 } => {
                    r.set(dst, program.first_slots[constant.index()]);
                }
                Op::NamedCurve { dst, curve, x } => {
                    r.set(dst, program.curves[curve.index()].at(r.get(x)));
                }
                Op::Curve { dst, curve, x } => {
                    let id = CurveId::from_value(r.get(curve));
                    let curve = id.and_then(|id| program.curves.get(id.index()));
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
                    if fuel < 0 && to.0 < segment.start + pc {
                        break Some(Halt::OutOfFuel);
                    }
                    pc = to.0 - segment.start;
                }
                Op::Call { .. } if fuel < 0 => break Some(Halt::OutOfFuel),
                Op::Call { function, link } => {
                    r.set(link, (segment.start + pc).into());
                    let start = program.entry_points[function.index()];
                    segment = program.code.segment_at(start);
                    pc = start - segment.start;
                    base = base.saturating_add(u32::from(link.0) + 1);
                    r = Registers::new(stack, base);
                }
                Op::Return {} => {
                    let Some(caller) = Cursor { pc, base }.caller(&program.code, stack) else {
                        break Some(Halt::Returned);
                    };
                    segment = program.code.segment_at(caller.pc);
                    pc = caller.pc - segment.start;
                    base = caller.base;
                    r = Registers::new(stack, base);
                }

                // The commonest effects are listed here, to spare them the call below.
                Op::Random { .. }
                | Op::Chance { .. }
                | Op::Pick { .. }
                | Op::Emit { .. }
                | Op::Wait { .. } => break Some(Halt::Effect),
                _ => match run_rare(op, program, &mut r.reborrow(), environment) {
                    Some(extra_cost) => fuel -= i64::from(extra_cost),
                    None => break Some(Halt::Effect),
                },
            }
            if ONCE {
                break None;
            }
        };
        self.cursor = Cursor { pc: segment.start + pc, base };
        self.fuel = fuel;
        halt
    }
}

/// Runs an instruction that is too rare or too large for the inner loop. Returns its extra cost, or
/// `None` if it is an effect, or faults.
#[inline(never)]
fn run_rare(
    op: &Op,
    program: &Program,
    r: &mut Registers,
    environment: &mut impl Environment,
) -> Option<u32> {
    let index = |reg: Reg| usize::from(reg.0);
    match *op {
        Op::TakeValue { dst, recording } => {
            r.slice(dst, take::WIDTH).fill(0.0);
            r.set(dst, recording.to_value());
        }
        Op::BucketSize { dst, bucket } => {
            let size = program.bucket_in(r.get(bucket)).map_or(0, |(_, own)| own.entries.len());
            r.set(dst, size as f64);
        }
        Op::BucketEntry { dst, bucket, index } => {
            let slots = program.bucket_in(r.get(bucket)).and_then(|(id, bucket)| {
                let [volume, pitch] = [bucket.volume, bucket.pitch].map(|[a, b]| a.midpoint(b));
                Some(bucket.entries.get(r.get(index) as usize)?.to_slots(id, volume, pitch))
            });
            r.load(dst, take::WIDTH, &slots.unwrap_or_default(), 0);
        }
        Op::BusValue { dst, bus } => r.set(dst, bus.to_value()),
        Op::Copy { dst, src, count } => r.copy(index(dst), index(src), count.into()),
        Op::Extract { dst, src, offset, count } => {
            r.copy(index(dst), index(src) + r.offset(offset), count.into());
        }
        Op::Insert { dst, offset, src, count } => {
            r.copy(index(dst) + r.offset(offset), index(src), count.into());
        }
        Op::Constant { dst, constant, offset, count } => {
            let offset = offset.map_or(0, |offset| r.offset(offset));
            r.load(dst, count.into(), &program.constants[constant.index()].value, offset);
        }
        Op::CheckIndex { dst, index, count } => {
            let is_inside = (0.0..r.get(count)).contains(&r.get(index));
            r.set(dst, is_inside.then_some(r.get(index))?);
        }
        Op::Find { dst, keys, key, count } => {
            let key = r.get(key);
            let index = Keys::find(r.slice(keys, count.into()), key);
            r.set(dst, index as f64);
        }
        _ => {
            if !environment.query(op, r) {
                return None;
            }
        }
    }
    Some(extra_cost(op))
}

#[inline]
fn extra_cost(op: &Op) -> u32 {
    match *op {
        Op::Copy { count, .. }
        | Op::Extract { count, .. }
        | Op::Insert { count, .. }
        | Op::Outer { count, .. }
        | Op::Find { count, .. }
        | Op::InsertKey { count, .. }
        | Op::Constant { count, .. }
        | Op::ReadPart { count, .. } => bulk_cost(count),
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::op::{FunctionId, Target};
    use crate::program::Function;

    /// Every variable is 21.
    struct Fixed;

    impl Environment for Fixed {
        fn read(&mut self, _: VariableId, _: usize) -> f64 {
            21.0
        }

        fn query(&mut self, _: &Op, _: &mut Registers) -> bool {
            false
        }
    }

    /// Runs `code` with 10 fuel. Function 0 begins at the third instruction.
    fn run(code: &[Op], stack: &mut [f64]) -> (Halt, Execution) {
        let functions = vec![Function { start: 2, ..Function::default() }];
        let code = code.to_vec().into();
        let program = Program { code, functions: functions.into(), ..Program::default() };
        let program = Verified::unchecked(program);
        let mut execution = Execution { cursor: Cursor::at(0), fuel: 10 };
        (execution.run(&program, stack, &mut Fixed), execution)
    }

    #[test]
    fn a_call_leaves_its_result_after_the_link_register() {
        let code = [
            Op::Call { function: FunctionId(0), link: Reg(1) },
            Op::Return {},
            Op::Read { dst: Reg(0), variable: VariableId(0), offset: 0 },
            Op::Add { dst: Reg(0), a: Reg(0), b: Reg(0) },
            Op::Return {},
        ];
        let mut stack = [0.0; 3];
        let (halt, execution) = run(&code, &mut stack);
        assert_eq!(halt, Halt::Returned);
        assert_eq!(stack[2], 42.0);
        assert_eq!(execution.fuel, 5);
    }

    #[test]
    fn an_endless_loop_runs_out_of_fuel_at_its_jump() {
        let code = [Op::Number { dst: Reg(0), value: 1.0 }, Op::Jump { to: Target(0) }];
        let (halt, execution) = run(&code, &mut [0.0]);
        assert_eq!(halt, Halt::OutOfFuel);
        assert_eq!(execution.cursor.pc, 2);
    }

    #[test]
    fn an_effect_is_left_to_the_caller() {
        let (halt, execution) = run(&[Op::NewEmitter { dst: Reg(0) }, Op::Return {}], &mut [0.0]);
        assert_eq!(halt, Halt::Effect);
        assert_eq!(execution.cursor.pc, 1);
    }

    #[test]
    fn a_large_copy_costs_more_than_one_instruction() {
        let code = [Op::Copy { dst: Reg(32), src: Reg(0), count: 32 }, Op::Return {}];
        let (_, execution) = run(&code, &mut [0.0; 64]);
        assert_eq!(execution.fuel, 6);
    }
}
