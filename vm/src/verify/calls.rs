//! Checks that no function is recursive, and works out how large a stack each needs.

use super::error::VerifyError;
use crate::limits;
use crate::op::Op;
use crate::program::Program;

pub struct Calls {
    pub stack_sizes: Vec<u32>,
    /// The indices of all functions, each after those that it calls.
    pub callees_first: Vec<usize>,
}

#[derive(Clone)]
struct CallSite {
    caller: usize,
    /// How far into the caller's stack frame the callee's begins.
    offset: u32,
}

pub fn analyse(program: &Program) -> Result<Calls, VerifyError> {
    let functions = &program.functions;
    let mut call_sites = vec![Vec::new(); functions.len()];
    let mut unsized_callees = vec![0_usize; functions.len()];
    for (caller, function) in functions.iter().enumerate() {
        for op in &program.code[function.code()] {
            if let Op::Call { function: callee, link } = op {
                call_sites[callee.index()].push(CallSite { caller, offset: u32::from(link.0) + 1 });
                unsized_callees[caller] += 1;
            }
        }
    }
    let error = |index: usize, problem: &str| VerifyError {
        message: format!("`{}` {problem}", functions[index].name),
        at: Some(functions[index].start),
    };

    let mut sizes: Vec<u32> = functions.iter().map(|function| function.registers.into()).collect();
    let mut ready: Vec<usize> =
        (0..functions.len()).filter(|&id| unsized_callees[id] == 0).collect();
    let mut callees_first = Vec::new();
    while let Some(callee) = ready.pop() {
        callees_first.push(callee);
        if sizes[callee] as usize > limits::STACK_SLOTS {
            let problem = format!("holds more than {} values at once", limits::STACK_SLOTS);
            return Err(error(callee, &problem));
        }
        for &CallSite { caller, offset } in &call_sites[callee] {
            sizes[caller] = sizes[caller].max(offset + sizes[callee]);
            unsized_callees[caller] -= 1;
            if unsized_callees[caller] == 0 {
                ready.push(caller);
            }
        }
    }

    // A function that never became ready is waiting, through its callees, for itself.
    match unsized_callees.iter().position(|&left| left > 0) {
        Some(index) => Err(error(index, "is recursive")),
        None => Ok(Calls { stack_sizes: sizes, callees_first }),
    }
}
