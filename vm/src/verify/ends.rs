//! Which code can still come to an end. A reload starts a voice again only if its own cannot.

use crate::op::Op;
use crate::program::{Function, Program};

/// For each instruction, whether its function can return from there. A `during` that is cut short does not
/// count. `callees_first` lists the functions.
pub(super) fn can_return(program: &Program, callees_first: &[usize]) -> Vec<bool> {
    let mut can_return = vec![false; program.code.len()];
    for function in callees_first.iter().map(|&index| &program.functions[index]) {
        let Function { start, end, .. } = *function;
        let (mut comes_from, mut reached) =
            (vec![Vec::new(); (end - start) as usize + 1], Vec::new());
        for at in start..end {
            // As in `while true`.
            let is_true = |test| {
                at > start
                    && matches!(program.code[at as usize - 1], Op::Number { dst, value } if dst == test && value != 0.0)
            };
            let next = match program.code[at as usize] {
                Op::Return {} => {
                    reached.push(at);
                    [None; 2]
                }
                Op::Jump { to } => [Some(to.0), None],
                Op::JumpUnless { test, .. } if is_true(test) => [Some(at + 1), None],
                Op::JumpIf { to, .. }
                | Op::JumpUnless { to, .. }
                | Op::JumpUnlessBelow { to, .. }
                | Op::JumpUnlessAbove { to, .. } => [Some(to.0), Some(at + 1)],
                Op::Call { function, .. }
                    if !can_return[program.functions[function.index()].start as usize] =>
                {
                    [None; 2]
                }
                _ => [Some(at + 1), None],
            };
            next.into_iter()
                .flatten()
                .for_each(|next| comes_from[(next - start) as usize].push(at));
        }
        while let Some(at) = reached.pop() {
            if !std::mem::replace(&mut can_return[at as usize], true) {
                reached.append(&mut comes_from[(at - start) as usize]);
            }
        }
    }
    can_return
}
