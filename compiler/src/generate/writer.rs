//! The code and registers of the function that is being written.

use std::collections::HashMap;

use spirant_vm::program::Follower;
use spirant_vm::{FunctionId, Op, Program, Reg, Target};

use crate::hir::{Expr, LocalId, Routine};
use crate::index::Probe;
use crate::source::Span;

/// Its jumps count from its own start.
pub(super) struct Finished {
    pub name: String,
    pub span: Span,
    pub code: Vec<(Op, Span)>,
    pub registers: usize,
    pub owner: FunctionId,
    /// Where `on stop` and `on end` begin.
    pub handlers: [Option<Target>; 2],
    pub live: Vec<(Follower, FunctionId)>,
    pub probes: Vec<Probe>,
}

/// A jump whose target is not known yet.
pub(super) struct Pending(usize);

/// The jumps out of a loop or handler, and how many `during` blocks were open around it.
#[derive(Default)]
pub(super) struct Exits {
    pub durings: usize,
    pub breaks: Vec<Pending>,
    pub continues: Vec<Pending>,
}

pub(super) struct Writer<'a> {
    pub routine: &'a Routine,
    pub program: &'a Program,
    /// The conditions and live settings so far, whose ids follow those of the routines.
    watched: &'a mut Vec<Finished>,
    first_watched: usize,
    code: Vec<(Op, Span)>,
    /// What the next instructions come from.
    pub span: Span,
    /// The first free register.
    pub top: usize,
    registers: usize,
    pub locals: HashMap<LocalId, Reg>,
    /// In a condition or live setting, the locals of the function that it stands in.
    pub outer: Option<&'a HashMap<LocalId, Reg>>,
    pub durings: usize,
    pub loops: Vec<Exits>,
    pub handler: Option<Exits>,
    /// Where the `expect` that is being written keeps what it sees.
    pub seen: Reg,
    pub probes: Vec<Probe>,
    /// What each local was first given.
    pub subjects: HashMap<LocalId, Span>,
    pub live: Vec<(Follower, FunctionId)>,
}

pub(super) fn target_of(op: &mut Op) -> Option<&mut Target> {
    match op {
        Op::Jump { to }
        | Op::JumpIf { to, .. }
        | Op::JumpUnless { to, .. }
        | Op::JumpUnlessBelow { to, .. }
        | Op::JumpUnlessAbove { to, .. }
        | Op::During { exit: to, .. } => Some(to),
        _ => None,
    }
}

/// It may wrap, but only in a function that is too large and is refused.
pub(super) fn after(first: Reg, offset: usize) -> Reg {
    Reg(first.0.wrapping_add(offset as u16))
}

impl<'a> Writer<'a> {
    pub fn new(
        routine: &'a Routine,
        program: &'a Program,
        first_watched: usize,
        watched: &'a mut Vec<Finished>,
    ) -> Self {
        Self {
            routine,
            program,
            watched,
            first_watched,
            code: Vec::new(),
            span: routine.span,
            top: 0,
            registers: 1,
            locals: HashMap::new(),
            outer: None,
            durings: 0,
            loops: Vec::new(),
            handler: None,
            seen: Reg(0),
            probes: Vec::new(),
            subjects: HashMap::new(),
            live: Vec::new(),
        }
    }

    pub fn finish(self, name: String, span: Span) -> Finished {
        Finished {
            name,
            span,
            code: self.code,
            registers: self.registers,
            owner: self.routine.id,
            handlers: [None; 2],
            live: self.live,
            probes: self.probes,
        }
    }

    pub fn emit(&mut self, op: Op) {
        self.code.push((op, self.span));
    }

    pub fn emit_at(&mut self, op: Op, span: Span) {
        self.code.push((op, span));
    }

    pub fn here(&self) -> Target {
        Target(self.code.len() as u32)
    }

    pub fn jump(&mut self, op: impl FnOnce(Target) -> Op) -> Pending {
        self.emit(op(Target(0)));
        Pending(self.code.len() - 1)
    }

    /// What `inside` writes comes from this text.
    pub fn at<T>(&mut self, span: Span, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = inside(self);
        self.span = outer;
        result
    }

    pub fn land(&mut self, jumps: impl IntoIterator<Item = Pending>) {
        let here = self.here();
        for Pending(at) in jumps {
            target_of(&mut self.code[at].0).into_iter().for_each(|target| *target = here);
        }
    }

    /// Even a value without slots gets a register that the verifier accepts.
    pub fn reserve(&mut self, width: usize) -> Reg {
        self.registers = self.registers.max(self.top + width.max(1));
        self.top += width;
        Reg((self.top - width) as u16)
    }

    /// Gives back the registers that `inside` reserves.
    pub fn temporarily<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let top = self.top;
        let result = inside(self);
        self.top = top;
        result
    }

    pub fn declare(&mut self, id: LocalId) -> Reg {
        let first = self.reserve(self.routine.locals[id.0].width);
        self.locals.insert(id, first);
        first
    }

    pub fn relocate(&mut self, id: LocalId, to: Reg) {
        if let Some(from) = self.locals.insert(id, to) {
            self.copy(to, from, self.routine.locals[id.0].width);
        }
    }

    pub fn copy(&mut self, dst: Reg, src: Reg, count: usize) {
        match count {
            _ if dst == src => {}
            0 => {}
            1 => self.emit(Op::Move { dst, src }),
            _ => self.emit(Op::Copy { dst, src, count: count as u16 }),
        }
    }

    pub fn number(&mut self, value: f64) -> Reg {
        let dst = self.reserve(1);
        self.emit(Op::Number { dst, value });
        dst
    }

    /// Writes a condition or live setting as a function of its own, which leaves its value in register 0.
    pub fn watched(&mut self, value: &Expr, what: &str) -> FunctionId {
        self.watched_and(value, what, |_| {})
    }

    /// `more` leaves further values after it.
    pub fn watched_and(
        &mut self,
        value: &Expr,
        what: &str,
        more: impl FnOnce(&mut Writer),
    ) -> FunctionId {
        let mut inner = Writer {
            outer: Some(&self.locals),
            span: value.span,
            ..Writer::new(self.routine, self.program, self.first_watched, self.watched)
        };
        let result = inner.reserve(1);
        inner.value_into(value, result);
        more(&mut inner);
        inner.emit(Op::Return {});
        let finished = inner.finish(format!("{}: {what}", self.routine.name), value.span);
        self.watched.push(finished);
        FunctionId((self.first_watched + self.watched.len() - 1) as u32)
    }
}
