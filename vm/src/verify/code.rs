//! Checks that every operand stays inside its function's registers and code, and inside the
//! program's tables.

use super::error::VerifyError;
use super::tables::has_function;
use crate::op::{Op, Operand, Reg};
use crate::program::{Function, Program, take};

pub fn check(program: &Program) -> Result<(), VerifyError> {
    for function in &program.functions {
        for pc in function.start..function.end {
            let op = &program.code[pc as usize];
            if let Some(problem) = find_problem(program, function, op, pc + 1 == function.end) {
                let message = format!("{}: {problem}", op.name());
                return Err(VerifyError { message, at: Some(pc) });
            }
        }
    }
    Ok(())
}

fn find_problem(program: &Program, function: &Function, op: &Op, is_last: bool) -> Option<String> {
    let operands = op.operands();
    if let Some((name, _)) = operands.iter().find(|(_, operand)| !fits(program, function, operand))
    {
        return Some(format!("`{name}` is out of range"));
    }
    let is_outside = |(first, count): (Reg, usize)| {
        usize::from(first.0) + count > usize::from(function.registers)
    };
    if register_ranges(program, op).into_iter().any(is_outside) {
        return Some("a run of registers leaves the window".into());
    }
    if is_last && !matches!(op, Op::Return {} | Op::Jump { .. }) {
        return Some("the function runs off its end".into());
    }
    None
}

fn fits(program: &Program, function: &Function, operand: &Operand) -> bool {
    match *operand {
        Operand::Reg(reg) | Operand::MaybeReg(Some(reg)) => reg.0 < function.registers,
        Operand::Target(target) => (function.start..function.end).contains(&target.0),
        Operand::Function(id) => has_function(program, id),
        Operand::Sound(id) => id.index() < program.sounds.len(),
        Operand::Variable(id) => id.index() < program.variables.len(),
        Operand::Constant(id) => id.index() < program.constants.len(),
        Operand::Command(id) => id.index() < program.commands.len(),
        Operand::Curve(id) => id.index() < program.curves.len(),
        Operand::Bucket(id) => id.index() < program.buckets.len(),
        Operand::Recording(id) => id.index() < program.recordings.len(),
        Operand::Name(id) => id.index() < program.emitter_names.len(),
        Operand::Expectation(id) => id.index() < program.expectations.len(),
        Operand::Channel(id) => id.index() < program.channels.len(),
        Operand::Bus(id) => id.index() < program.buses.len(),
        Operand::Language(id) => id.index() < program.languages.len(),
        Operand::Text(id) => id.index() < program.texts.len(),
        Operand::MaybeReg(None)
        | Operand::Inherited(_)
        | Operand::Coordinate(_)
        | Operand::Adjustment(_)
        | Operand::Count(_)
        | Operand::Flag(_)
        | Operand::Number(_)
        | Operand::Unary(_)
        | Operand::Binary(_) => true,
    }
}

/// Returns the operands that stand for several registers in a row, each with their number.
fn register_ranges(program: &Program, op: &Op) -> Vec<(Reg, usize)> {
    match *op {
        Op::Copy { dst, src, count }
        | Op::Extract { dst, src, count, .. }
        | Op::Insert { dst, src, count, .. } => {
            vec![(dst, count.into()), (src, count.into())]
        }
        Op::Outer { dst: first, count, .. }
        | Op::Constant { dst: first, count, .. }
        | Op::ReadPart { dst: first, count, .. }
        | Op::Write { src: first, count, .. } => vec![(first, count.into())],
        Op::TakeValue { dst: first, .. }
        | Op::Pick { dst: first, .. }
        | Op::BucketEntry { dst: first, .. }
        | Op::Length { take: first, .. }
        | Op::NextCue { take: first, .. }
        | Op::HeardLength { take: first, .. }
        | Op::PlayTake { take: first, .. } => vec![(first, take::WIDTH)],
        Op::PlayTakeAt { take, place, has_emitter, .. } => {
            vec![(take, take::WIDTH), (place, 3 + usize::from(has_emitter))]
        }
        Op::PlaySoundAt { place, has_emitter, .. } => vec![(place, 3 + usize::from(has_emitter))],
        Op::Glide { line: first, .. }
        | Op::Adjust { line: first, .. }
        | Op::Claim { args: first, .. } => vec![(first, 2)],
        Op::Find { keys, count, .. } => vec![(keys, count.into())],
        Op::InsertKey { dst, head, count, .. } => vec![(dst, 3), (head, count.into())],
        Op::Lfo { args, .. } => vec![(args, 2)],
        Op::Smooth { args, .. } | Op::CheckLimits { args } | Op::CountInstance { args } => {
            vec![(args, 3)]
        }
        Op::Measure { args, .. } => vec![(args, 4)],
        Op::Place { args, .. } => vec![(args, 7)],
        Op::Emit { command, args } => vec![(args, program.commands[command.index()].params.len())],
        Op::Fail { expectation, seen } | Op::Print { expectation, seen } => {
            vec![(seen, program.expectations[expectation.index()].parts.len())]
        }
        _ => Vec::new(),
    }
}
