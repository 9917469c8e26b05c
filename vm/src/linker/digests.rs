//! Hashes functions by what they do, wherever they and the functions that they call stand.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHasher;

use crate::op::{Op, OperandMut};
use crate::program::{Function, Program};
use crate::random::{hash_name, scramble};

/// Returns the functions that some code calls or waits for.
pub fn used_by(code: &[Op]) -> impl Iterator<Item = usize> {
    code.iter().filter_map(|op| match *op {
        Op::Call { function: id, .. }
        | Op::WaitUntil { test: id }
        | Op::During { test: id, .. } => Some(id.index()),
        _ => None,
    })
}

/// Returns each function's digest, with its instructions as `translate` leaves them. Returns `None`
/// if the functions use each other in a circle.
pub fn digests(program: &Program, translate: impl Fn(&mut Op)) -> Option<Vec<u64>> {
    let functions = &program.functions;
    let mut users = vec![Vec::new(); functions.len()];
    let mut unhashed_uses = vec![0; functions.len()];
    for (user, function) in functions.iter().enumerate() {
        for used in used_by(&program.code[function.code()]) {
            users[used].push(user);
            unhashed_uses[user] += 1;
        }
    }

    let mut ready: Vec<usize> = (0..functions.len()).filter(|&id| unhashed_uses[id] == 0).collect();
    let mut digests = vec![0; functions.len()];
    while let Some(id) = ready.pop() {
        digests[id] = digest(program, &functions[id], &digests, &translate);
        for &user in &users[id] {
            unhashed_uses[user] -= 1;
            if unhashed_uses[user] == 0 {
                ready.push(user);
            }
        }
    }
    unhashed_uses.iter().all(|&left| left == 0).then_some(digests)
}

/// `known` must have the digests of the functions that this one uses.
fn digest(
    program: &Program,
    function: &Function,
    known: &[u64],
    translate: impl Fn(&mut Op),
) -> u64 {
    let mut digest = hash_name(&function.name);
    let mut add = |word: u64| digest = scramble(digest ^ word);
    add(function.registers.into());
    for handler in [function.on_stop, function.on_end] {
        add(handler.map_or(u64::MAX, |target| (target.0 - function.start).into()));
    }

    for mut op in program.code[function.code()].iter().copied() {
        translate(&mut op);
        add(variant(&op));
        op.visit(|operand| {
            add(match operand {
                OperandMut::Function(used) => known[used.index()],
                OperandMut::Target(target) => (target.0 - function.start).into(),
                OperandMut::Number(number) => number.to_bits(),
                OperandMut::Reg(reg) => reg.0.into(),
                OperandMut::MaybeReg(reg) => reg.map_or(u64::MAX, |reg| reg.0.into()),
                OperandMut::Count(count) => (*count).into(),
                OperandMut::Flag(flag) => (*flag).into(),
                OperandMut::Unary(function) => variant(function),
                OperandMut::Binary(function) => variant(function),
                OperandMut::Inherited(setting) => variant(setting),
                OperandMut::Adjustment(which) => variant(which),
                OperandMut::Coordinate(coordinate) => variant(coordinate),
                OperandMut::Sound(id) => id.0.into(),
                OperandMut::Variable(id) => id.0.into(),
                OperandMut::Constant(id) => id.0.into(),
                OperandMut::Command(id) => id.0.into(),
                OperandMut::Curve(id) => id.0.into(),
                OperandMut::Bucket(id) => id.0.into(),
                OperandMut::Recording(id) => id.0.into(),
                OperandMut::Name(id) => id.0.into(),
                OperandMut::Expectation(id) => id.0.into(),
                OperandMut::Channel(id) => id.0.into(),
                OperandMut::Bus(id) => id.0.into(),
                OperandMut::Text(id) => id.0.into(),
                OperandMut::Language(id) => id.0.into(),
            });
        });
    }
    digest
}

/// Returns a different number for each variant of an enum.
fn variant<T>(value: &T) -> u64 {
    let mut hasher = FxHasher::default();
    discriminant(value).hash(&mut hasher);
    hasher.finish()
}
