//! Hashes functions by what they do, wherever they and the functions that they call stand.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::op::{Op, OperandMut};
use crate::program::Function;

/// Returns the functions that one calls or waits for.
pub fn used_by(code: &[Op], function: &Function) -> impl Iterator<Item = usize> {
    code[function.code()].iter().filter_map(|op| match *op {
        Op::Call { function: id, .. }
        | Op::WaitUntil { test: id }
        | Op::During { test: id, .. } => Some(id.index()),
        _ => None,
    })
}

/// Returns each function's index and digest, after those of all that it uses. Returns `None` if
/// they use each other in a circle.
pub fn digests(code: &[Op], functions: &[Function]) -> Option<Vec<(usize, u64)>> {
    let mut users = vec![Vec::new(); functions.len()];
    let mut unhashed_uses = vec![0; functions.len()];
    for (user, function) in functions.iter().enumerate() {
        for used in used_by(code, function) {
            users[used].push(user);
            unhashed_uses[user] += 1;
        }
    }

    let mut ready: Vec<usize> = (0..functions.len()).filter(|&id| unhashed_uses[id] == 0).collect();
    let mut by_id = vec![0; functions.len()];
    let mut ordered = Vec::new();
    while let Some(id) = ready.pop() {
        by_id[id] = digest(code, &functions[id], &by_id);
        ordered.push((id, by_id[id]));
        for &user in &users[id] {
            unhashed_uses[user] -= 1;
            if unhashed_uses[user] == 0 {
                ready.push(user);
            }
        }
    }
    (ordered.len() == functions.len()).then_some(ordered)
}

/// `known` must have the digests of the functions that this one uses.
fn digest(code: &[Op], function: &Function, known: &[u64]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let handlers = [function.on_stop, function.on_end];
    let handlers = handlers.map(|handler| handler.map(|target| target.0 - function.start));
    (&function.name, function.registers, handlers).hash(&mut hasher);

    for mut op in code[function.code()].iter().copied() {
        op.name().hash(&mut hasher);
        op.visit(|operand| match operand {
            OperandMut::Function(used) => known[used.index()].hash(&mut hasher),
            OperandMut::Target(target) => (target.0 - function.start).hash(&mut hasher),
            OperandMut::Number(number) => number.to_bits().hash(&mut hasher),
            other => format!("{other:?}").hash(&mut hasher),
        });
    }
    hasher.finish()
}
