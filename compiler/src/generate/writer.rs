//! The code and the registers of the function that is being written.

use std::collections::HashMap;

use spirant_vm::program::LiveTarget;
use spirant_vm::{FunctionId, Op, Program, Reg, Target};

use crate::hir::{Expr, LocalId, Routine};
use crate::index::Probe;
use crate::source::Span;

/// A function that has been written. Its jump targets count from its own first instruction.
pub struct FunctionCode {
    pub name: String,
    pub span: Span,
    pub code: Vec<(Op, Span)>,
    pub registers: usize,
    /// The routine that this function is, or that it stands in.
    pub owner: FunctionId,
    pub on_stop: Option<Target>,
    pub on_end: Option<Target>,
    /// The live settings, each with the function that works out its value.
    pub live: Vec<(LiveTarget, FunctionId)>,
    pub probes: Vec<Probe>,
}

/// The functions of the conditions and live settings, whose ids follow those of the routines.
pub struct ReactiveFunctions {
    first_id: usize,
    functions: Vec<FunctionCode>,
}

impl ReactiveFunctions {
    pub fn new(first_id: usize) -> Self {
        Self { first_id, functions: Vec::new() }
    }

    fn add(&mut self, function: FunctionCode) -> FunctionId {
        let id = FunctionId((self.first_id + self.functions.len()) as u32);
        self.functions.push(function);
        id
    }

    pub fn into_vec(self) -> Vec<FunctionCode> {
        self.functions
    }
}

/// A jump whose target is not known yet.
pub struct PendingJump(usize);

/// The jumps out of the loop that is being written.
#[derive(Default)]
pub struct LoopJumps {
    /// The number of `during` blocks that were open around the loop.
    pub outer_durings: usize,
    pub breaks: Vec<PendingJump>,
    pub continues: Vec<PendingJump>,
}

/// The constructs around the statement that is being written.
#[derive(Default)]
pub struct Enclosing {
    pub durings: usize,
    pub loops: Vec<LoopJumps>,
    /// Inside a handler, the jumps to its end.
    pub handler_exits: Option<Vec<PendingJump>>,
    /// Inside an `expect`, the first of the registers that keep the values it reports.
    pub observed: Option<Reg>,
}

/// Where a local is kept.
pub enum LocalRegister {
    Own(Reg),
    /// In the stack frame of the routine that a reactive function stands in.
    Outer(Reg),
}

pub struct Writer<'a> {
    routine: &'a Routine,
    program: &'a Program,
    reactive: &'a mut ReactiveFunctions,

    code: Vec<(Op, Span)>,
    /// The text that the next instructions come from.
    span: Span,
    live: Vec<(LiveTarget, FunctionId)>,
    probes: Vec<Probe>,

    first_free_register: usize,
    register_count: usize,
    locals: HashMap<LocalId, Reg>,
    /// In a reactive function, the locals of the routine that it stands in.
    outer_locals: Option<&'a HashMap<LocalId, Reg>>,
    /// The text of the value that each local was first given.
    initialisers: HashMap<LocalId, Span>,

    pub enclosing: Enclosing,
}

pub fn jump_target(op: &mut Op) -> Option<&mut Target> {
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

/// The register that is `offset` after `first`. The sum can only wrap in a function that has too
/// many registers, and such a function is refused.
pub fn register_at(first: Reg, offset: usize) -> Reg {
    Reg(first.0.wrapping_add(offset as u16))
}

impl<'a> Writer<'a> {
    pub fn new(
        routine: &'a Routine,
        program: &'a Program,
        reactive: &'a mut ReactiveFunctions,
    ) -> Self {
        Self {
            routine,
            program,
            reactive,
            code: Vec::new(),
            span: routine.span,
            live: Vec::new(),
            probes: Vec::new(),
            first_free_register: 0,
            register_count: 1,
            locals: HashMap::new(),
            outer_locals: None,
            initialisers: HashMap::new(),
            enclosing: Enclosing::default(),
        }
    }

    pub fn finish(self, name: String, span: Span) -> FunctionCode {
        FunctionCode {
            name,
            span,
            code: self.code,
            registers: self.register_count,
            owner: self.routine.id,
            on_stop: None,
            on_end: None,
            live: self.live,
            probes: self.probes,
        }
    }

    pub fn routine(&self) -> &'a Routine {
        self.routine
    }

    pub fn program(&self) -> &'a Program {
        self.program
    }

    // Instructions

    pub fn emit(&mut self, op: Op) {
        self.code.push((op, self.span));
    }

    pub fn span(&self) -> Span {
        self.span
    }

    /// Attributes the instructions that `write` emits to the text at `span`.
    pub fn with_span<T>(&mut self, span: Span, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = write(self);
        self.span = outer;
        result
    }

    pub fn next_instruction(&self) -> Target {
        Target(self.code.len() as u32)
    }

    /// Emits a jump whose target [`Self::patch_to_here`] sets later.
    pub fn jump(&mut self, op: impl FnOnce(Target) -> Op) -> PendingJump {
        self.emit(op(Target(0)));
        PendingJump(self.code.len() - 1)
    }

    pub fn patch_to_here(&mut self, jumps: impl IntoIterator<Item = PendingJump>) {
        let here = self.next_instruction();
        for PendingJump(index) in jumps {
            if let Some(target) = jump_target(&mut self.code[index].0) {
                *target = here;
            }
        }
    }

    pub fn copy(&mut self, dst: Reg, src: Reg, count: usize) {
        if dst == src || count == 0 {
            return;
        }
        if count == 1 {
            self.emit(Op::Move { dst, src });
        } else {
            self.emit(Op::Copy { dst, src, count: count as u16 });
        }
    }

    /// Puts a number in a new register.
    pub fn number(&mut self, value: f64) -> Reg {
        let dst = self.reserve(1);
        self.emit(Op::Number { dst, value });
        dst
    }

    pub fn add_probe(&mut self, probe: Probe) {
        self.probes.push(probe);
    }

    // Registers and locals

    /// Returns the first of `width` new registers. Even a value without slots gets a register
    /// within the stack frame, because the verifier asks for that.
    pub fn reserve(&mut self, width: usize) -> Reg {
        let first = self.first_free_register;
        self.first_free_register += width;
        self.register_count = self.register_count.max(first + width.max(1));
        Reg(first as u16)
    }

    /// Runs `write`, and then frees the registers that it reserved.
    pub fn with_scratch<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let first_free = self.first_free_register;
        let result = write(self);
        self.first_free_register = first_free;
        result
    }

    pub fn declare(&mut self, id: LocalId) -> Reg {
        let first = self.reserve(self.routine.locals[id.0].width);
        self.locals.insert(id, first);
        first
    }

    /// Copies a local to other registers, which hold it from then on.
    pub fn relocate(&mut self, id: LocalId, to: Reg) {
        if let Some(from) = self.locals.insert(id, to) {
            self.copy(to, from, self.routine.locals[id.0].width);
        }
    }

    pub fn local(&self, id: LocalId) -> LocalRegister {
        if let Some(&first) = self.locals.get(&id) {
            return LocalRegister::Own(first);
        }
        let outer = self.outer_locals.and_then(|locals| locals.get(&id));
        LocalRegister::Outer(outer.copied().unwrap_or(Reg(0)))
    }

    /// The first register of a local that a handler uses. All of those are declared at the start.
    pub fn captured_local(&self, id: LocalId) -> Reg {
        self.locals[&id]
    }

    pub fn set_initialiser(&mut self, id: LocalId, value: Span) {
        self.initialisers.insert(id, value);
    }

    pub fn initialiser(&self, id: LocalId) -> Option<Span> {
        self.initialisers.get(&id).copied()
    }

    // Reactive functions

    pub fn is_reactive(&self) -> bool {
        self.outer_locals.is_some()
    }

    pub fn add_live_setting(&mut self, target: LiveTarget, function: FunctionId) {
        self.live.push((target, function));
    }

    /// Writes a condition or a live setting as a function of its own, which leaves its value in
    /// register 0. `write_more` may leave further values after that one.
    pub fn reactive_function(
        &mut self,
        value: &Expr,
        label: &str,
        write_more: impl FnOnce(&mut Writer),
    ) -> FunctionId {
        let mut inner = Writer::new(self.routine, self.program, self.reactive);
        inner.outer_locals = Some(&self.locals);
        inner.span = value.span;

        let result = inner.reserve(1);
        inner.value_into(value, result);
        write_more(&mut inner);
        inner.emit(Op::Return {});

        let function = inner.finish(format!("{}: {label}", self.routine.name), value.span);
        self.reactive.add(function)
    }
}
