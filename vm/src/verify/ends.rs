//! Finds the code that can still come to an end. A reload restarts a voice only if its own cannot.

use crate::op::Op;
use crate::program::{Function, Program};

/// Returns, for each instruction, whether its function can return from there. A `during` that is
/// cut short does not count. `callees_first` lists the functions.
pub fn can_return(program: &Program, callees_first: &[usize]) -> Vec<bool> {
    let mut can_return = vec![false; program.code.len()];
    for function in callees_first.iter().map(|&index| &program.functions[index]) {
        let Function { start, end, .. } = *function;
        let mut predecessors = vec![Vec::new(); (end - start) as usize + 1];
        let mut reached = Vec::new();
        for pc in start..end {
            if matches!(program.code[pc as usize], Op::Return {}) {
                reached.push(pc);
            }
            for next in successors(program, function, pc, &can_return).into_iter().flatten() {
                predecessors[(next - start) as usize].push(pc);
            }
        }

        while let Some(pc) = reached.pop() {
            if !can_return[pc as usize] {
                can_return[pc as usize] = true;
                reached.append(&mut predecessors[(pc - start) as usize]);
            }
        }
    }
    can_return
}

/// Returns the instructions that can follow the one at `pc`. `can_return` must cover its callee.
fn successors(
    program: &Program,
    function: &Function,
    pc: u32,
    can_return: &[bool],
) -> [Option<u32>; 2] {
    // This recognises `while true`.
    let is_always_true = |test| {
        let previous = (pc > function.start).then(|| program.code[pc as usize - 1]);
        matches!(previous, Some(Op::Number { dst, value }) if dst == test && value != 0.0)
    };
    match program.code[pc as usize] {
        Op::Return {} => [None; 2],
        Op::Jump { to } => [Some(to.0), None],
        Op::JumpUnless { test, .. } if is_always_true(test) => [Some(pc + 1), None],
        Op::JumpIf { to, .. }
        | Op::JumpUnless { to, .. }
        | Op::JumpUnlessBelow { to, .. }
        | Op::JumpUnlessAbove { to, .. } => [Some(to.0), Some(pc + 1)],
        Op::Call { function, .. } => {
            let returns = can_return[program.functions[function.index()].start as usize];
            [returns.then_some(pc + 1), None]
        }
        _ => [Some(pc + 1), None],
    }
}
