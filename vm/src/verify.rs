//! Checks a program once, so that the machine can trust its tables and knows each stack's size.

mod calls;
mod code;
mod ends;
mod error;
mod tables;

use std::ops::Deref;

pub use error::VerifyError;

use crate::op::Op;
use crate::program::{Function, Program, Sound, Variable};
use crate::random::{hash_name, scramble};

/// A program that [`verify`] has passed, with the facts that follow from it.
#[derive(Debug)]
pub struct Verified {
    program: Program,
    /// The registers that each function needs, with those of everything that it calls.
    pub(crate) stack_sizes: Vec<u32>,
    /// How many slots each sound's parameters take.
    pub(crate) argument_widths: Vec<usize>,
    /// For each instruction, whether its function can return from there.
    pub(crate) can_return: Vec<bool>,
    pub(crate) extents: Vec<Extent>,
    pub(crate) sound_seeds: Vec<u64>,
    /// For each function, a seed that does not depend on what else the program holds.
    pub(crate) function_seeds: Vec<u64>,
    /// Whether any code reads `played`, `emitted` or `latest`. If none does, nothing is counted.
    pub(crate) reads_counts: bool,
    /// How many slots the variables of one emitter take, and the global ones.
    pub row_width: usize,
    pub world_width: usize,
}

/// All that a read needs to know of a variable, kept small for the cache.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub slot: u32,
    pub width: u32,
    pub is_global: bool,
}

impl Deref for Verified {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

pub fn verify(program: Program) -> Result<Verified, VerifyError> {
    let widths = tables::check(&program).map_err(|message| VerifyError { message, at: None })?;
    code::check(&program)?;
    let calls = calls::analyse(&program)?;

    let argument_width =
        |sound: &Sound| sound.params.iter().map(|param| program.width(&param.kind)).sum();
    let extent = |variable: &Variable| Extent {
        slot: variable.slot,
        width: variable.default.len() as u32,
        is_global: variable.global,
    };
    let is_count =
        |op: &Op| matches!(op, Op::Played { .. } | Op::Emitted { .. } | Op::Latest { .. });
    Ok(Verified {
        stack_sizes: calls.stack_sizes,
        argument_widths: program.sounds.iter().map(argument_width).collect(),
        can_return: ends::can_return(&program, &calls.callees_first),
        extents: program.variables.iter().map(extent).collect(),
        sound_seeds: program.sounds.iter().map(|sound| hash_name(&sound.name)).collect(),
        function_seeds: program.functions.iter().map(|own| function_seed(&program, own)).collect(),
        reads_counts: program.code.iter().any(is_count),
        row_width: widths.row,
        world_width: widths.world,
        program,
    })
}

/// Hashes a function's name with the numbers in it, which tell the drives of one table apart.
fn function_seed(program: &Program, function: &Function) -> u64 {
    let mut seed = hash_name(&function.name);
    for op in &program.code[function.code()] {
        if let Op::Number { value, .. } = op {
            seed = scramble(seed ^ value.to_bits());
        }
    }
    seed
}
