//! Every operand stays inside its function's window and code, and inside the program's tables.

use super::VerifyError;
use crate::op::{Op, Operand, Reg};
use crate::program::{Function, Program, take};

pub(super) fn check(program: &Program) -> Result<(), VerifyError> {
    for function in &program.functions {
        for at in function.start..function.end {
            let op = &program.code[at as usize];
            let fail = |problem: &str| {
                Err(VerifyError { message: format!("{}: {problem}", op.name()), at: Some(at) })
            };
            if let Some((name, _)) =
                op.operands().iter().find(|(_, operand)| !fits(program, function, operand))
            {
                return fail(&format!("`{name}` is out of range"));
            }
            let window = usize::from(function.registers);
            if runs(program, op).iter().any(|&(first, count)| usize::from(first.0) + count > window)
            {
                return fail("a run of registers leaves the window");
            }
            if at + 1 == function.end && !matches!(op, Op::Return {} | Op::Jump { .. }) {
                return fail("the function runs off its end");
            }
        }
    }
    Ok(())
}

fn fits(program: &Program, function: &Function, operand: &Operand) -> bool {
    match *operand {
        Operand::Reg(reg) | Operand::MaybeReg(Some(reg)) => reg.0 < function.registers,
        Operand::Target(target) => (function.start..function.end).contains(&target.0),
        Operand::Function(id) => super::tables::has_function(program, id),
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
        Operand::Text(id) => id.index() < program.texts.len(),
        Operand::MaybeReg(None)
        | Operand::Trait(_)
        | Operand::Coordinate(_)
        | Operand::Count(_)
        | Operand::Flag(_)
        | Operand::Number(_)
        | Operand::Unary(_)
        | Operand::Binary(_) => true,
    }
}

/// The operands that stand for more than one register.
fn runs(program: &Program, op: &Op) -> Vec<(Reg, usize)> {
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
        | Op::Length { take: first, .. }
        | Op::PlayTake { take: first, .. } => vec![(first, take::WIDTH)],
        Op::Glide { line: first, .. } | Op::Claim { terms: first, .. } => vec![(first, 2)],
        Op::Find { keys, count, .. } => vec![(keys, count.into())],
        Op::Lodge { dst, head, count, .. } => vec![(dst, 3), (head, count.into())],
        Op::Lfo { terms, .. } => vec![(terms, 2)],
        Op::Smooth { terms, .. } | Op::CheckLimits { terms } | Op::JoinCrowd { terms } => {
            vec![(terms, 3)]
        }
        Op::Place { terms, .. } => vec![(terms, 7)],
        Op::Emit { command, args } => vec![(args, program.commands[command.index()].params.len())],
        Op::Fail { expectation, seen } => {
            vec![(seen, program.expectations[expectation.index()].parts.len())]
        }
        _ => Vec::new(),
    }
}
