//! Checks a program once, so that the machine can trust its tables and knows each frame's size.

mod code;
mod ends;
mod tables;

use std::fmt;
use std::ops::Deref;

use crate::limits;
use crate::op::{FunctionId, Op};
use crate::program::Program;

/// A program that [`verify`] has passed, with the sizes that follow from it.
#[derive(Debug)]
pub struct Verified {
    program: Program,
    /// The registers that each function needs, with those of everything that it calls.
    pub(crate) frames: Vec<u32>,
    /// The slots of each sound's parameters.
    pub(crate) argument_widths: Vec<usize>,
    /// For each instruction, whether its function can return from there.
    pub(crate) can_return: Vec<bool>,
    pub(crate) extents: Vec<Extent>,
    pub(crate) sound_seeds: Vec<u64>,
    /// Whether any code asks `played`, `emitted` or `latest`. If none does, nothing is counted.
    pub(crate) counts: bool,
    pub row_width: usize,
    pub world_width: usize,
}

/// All that reading a variable needs to know of it.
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub message: String,
    /// The instruction at fault, if it is one.
    pub at: Option<u32>,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.at {
            Some(at) => write!(f, "instruction {at}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for VerifyError {}

pub fn verify(program: Program) -> Result<Verified, VerifyError> {
    let [row_width, world_width] =
        tables::check(&program).map_err(|message| VerifyError { message, at: None })?;
    code::check(&program)?;
    let argument_widths =
        |sound: &crate::program::Sound| sound.params.iter().map(|p| program.width(&p.kind)).sum();
    let (frames, callees_first) = frame_sizes(&program)?;
    Ok(Verified {
        frames,
        can_return: ends::can_return(&program, &callees_first),
        argument_widths: program.sounds.iter().map(argument_widths).collect(),
        extents: program
            .variables
            .iter()
            .map(|variable| Extent {
                slot: variable.slot,
                width: variable.default.len() as u32,
                is_global: variable.global,
            })
            .collect(),
        sound_seeds: program.sounds.iter().map(|sound| crate::hash_name(&sound.name)).collect(),
        counts: program
            .code
            .iter()
            .any(|op| matches!(op, Op::Played { .. } | Op::Emitted { .. } | Op::Latest { .. })),
        row_width,
        world_width,
        program,
    })
}

/// Sizes callees before their callers, and gives that order too. Whatever is never reached that way is recursive.
fn frame_sizes(program: &Program) -> Result<(Vec<u32>, Vec<usize>), VerifyError> {
    let count = program.functions.len();
    let mut sizes: Vec<u32> =
        program.functions.iter().map(|function| function.registers.into()).collect();
    let mut callers = vec![Vec::new(); count];
    let mut unsized_callees = vec![0_usize; count];
    for (caller, function) in program.functions.iter().enumerate() {
        for at in function.start..function.end {
            if let Op::Call { function: FunctionId(callee), link } = program.code[at as usize] {
                callers[callee as usize].push((caller, u32::from(link.0) + 1));
                unsized_callees[caller] += 1;
            }
        }
    }
    let fail = |index: usize, problem: String| {
        let function = &program.functions[index];
        Err(VerifyError {
            message: format!("`{}` {problem}", function.name),
            at: Some(function.start),
        })
    };
    let mut ready: Vec<usize> = (0..count).filter(|&index| unsized_callees[index] == 0).collect();
    let mut order = Vec::new();
    while let Some(callee) = ready.pop() {
        order.push(callee);
        if sizes[callee] as usize > limits::FRAME_SLOTS {
            return fail(callee, format!("holds more than {} values at once", limits::FRAME_SLOTS));
        }
        for &(caller, window) in &callers[callee] {
            sizes[caller] = sizes[caller].max(window + sizes[callee]);
            unsized_callees[caller] -= 1;
            if unsized_callees[caller] == 0 {
                ready.push(caller);
            }
        }
    }
    match unsized_callees.iter().position(|&left| left > 0) {
        Some(index) => fail(index, "is recursive".into()),
        None => Ok((sizes, order)),
    }
}
