//! Turns the checked tree into bytecode.
//!
//! Registers are handed out like a stack: first a block's locals, and above them the values that
//! one statement is working out. Each condition and live setting becomes a function of its own,
//! which is called a reactive function here.

mod keyed;
mod places;
mod probes;
mod routines;
mod statements;
mod values;
mod writer;

use std::sync::Arc;

use spirant_vm::program::Function;
use spirant_vm::{Op, Program, Target, Verified, limits, verify_after};

use crate::diagnostic::Diagnostic;
use crate::hir::Routine;
use crate::index::Probe;
use crate::source::{Source, Span};
use routines::write_routine;
use writer::{FunctionCode, ReactiveFunctions, jump_target};

/// Adds the code to a program that has its tables, and verifies the result.
pub fn generate(
    mut program: Program,
    routines: &[Routine],
    sources: &[Arc<Source>],
    probes: &mut Vec<Probe>,
    earlier: Option<&Verified>,
) -> Result<Verified, Box<Diagnostic>> {
    let mut reactive = ReactiveFunctions::new(routines.len());
    let mut functions = Vec::new();
    for routine in routines {
        let mut function = write_routine(routine, &program, &mut reactive);
        if let Some(sound) = routine.sound {
            program.sounds[sound.index()].live = std::mem::take(&mut function.live);
        }
        functions.push(function);
    }
    functions.extend(reactive.into_vec());

    // The span of each instruction in the program.
    let mut spans = Vec::new();
    let mut code = Vec::new();
    for mut function in functions {
        if function.registers > limits::STACK_SLOTS {
            let limit = limits::STACK_SLOTS;
            let message = format!("`{}` holds more than {limit} values at once", function.name);
            let error = Diagnostic::error(function.span, message);
            return Err(error.fix("use smaller tables, or fewer of them").into());
        }
        probes.append(&mut function.probes);
        program.functions.push(append_function(&mut code, function, &mut spans));
    }
    program.code = code.into();
    program.places = spans.iter().map(|&span| sources[span.file as usize].place(span)).collect();

    verify_after(earlier, program).map_err(|error| {
        let span = error.at.map(|instruction| spans[instruction as usize]);
        Diagnostic::error(span, error.message).into()
    })
}

/// Appends a function's code to the program's, and moves its jump targets along with it.
fn append_function(code: &mut Vec<Op>, function: FunctionCode, spans: &mut Vec<Span>) -> Function {
    let start = code.len() as u32;
    for (mut op, span) in function.code {
        if let Some(target) = jump_target(&mut op) {
            target.0 += start;
        }
        code.push(op);
        spans.push(span);
    }
    let moved = |target: Target| Target(start + target.0);
    Function {
        name: function.name,
        start,
        end: code.len() as u32,
        registers: function.registers as u16,
        owner: function.owner,
        on_stop: function.on_stop.map(moved),
        on_end: function.on_end.map(moved),
    }
}
