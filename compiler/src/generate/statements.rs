//! The code for statements.

use spirant_vm::program::{Expectation, LiveTarget};
use spirant_vm::{ChannelId, ExpectationId, InheritedSetting, Op, Reg, Target, VariableId};

use super::places::{Place, Storage};
use super::values::binary_op;
use super::writer::{LoopJumps, PendingJump, Writer, register_at};
use crate::hir::{Block, Expr, ExprKind, LocalId, Operator, Statement, StatementKind};

/// Among the operands of [`StatementKind::Admit`], those of the limit begin at this offset.
const LIMIT_OPERANDS: usize = 2;

impl Writer<'_> {
    pub fn block(&mut self, block: &[Statement]) {
        self.with_scratch(|writer| {
            for statement in block {
                writer.with_span(statement.span, |writer| match &statement.kind {
                    // The registers of a local stay reserved until its block ends.
                    kind @ StatementKind::Let(..) => writer.statement(kind),
                    kind => writer.with_scratch(|writer| writer.statement(kind)),
                });
            }
        });
    }

    fn statement(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Let(id, value) => self.let_statement(*id, value),
            StatementKind::Assign { target, operator, value } => {
                self.assign(target, *operator, value);
            }
            StatementKind::Expr(value) => {
                self.operand(value);
            }
            StatementKind::Block(block) => self.block(block),
            StatementKind::If(branches, otherwise) => {
                let otherwise = (!otherwise.is_empty()).then_some(otherwise);
                self.branches(branches, otherwise, |writer, block| writer.block(block));
            }
            StatementKind::Loop { test, body, step, .. } => {
                self.loop_statement(test.as_ref(), body, step);
            }
            StatementKind::Break => self.jump_in_loop(|jumps| &mut jumps.breaks),
            StatementKind::Continue => self.jump_in_loop(|jumps| &mut jumps.continues),
            StatementKind::Return(value) => self.return_statement(value.as_ref()),
            StatementKind::During(test, body) => self.during(test, body),
            StatementKind::Expect { test, expectation } => self.expect(test, *expectation),
            StatementKind::Glide { target, operands } => self.glide(target, operands),
            StatementKind::Adjust { voice, which, operands } => {
                let voice = self.operand(voice);
                let line = self.operand(operands);
                self.emit(Op::Adjust { voice, which: *which, line });
            }
            StatementKind::Live(target, value) => self.live_setting(*target, value),
            StatementKind::Drive { variable, target, value } => {
                self.drive(*variable, target, value);
            }
            StatementKind::Admit { operands, channel, has_priority, has_limits } => {
                self.admit(operands, *channel, *has_priority, *has_limits);
            }
            StatementKind::Wait(time) => {
                let time = self.operand(time);
                self.emit(Op::Wait { time });
            }
            StatementKind::WaitUntilTime(time) => {
                let time = self.operand(time);
                self.emit(Op::WaitUntilTime { time });
            }
            StatementKind::WaitUntil(test) => {
                let test = self.reactive_function(test, "wait until", |_| {});
                self.emit(Op::WaitUntil { test });
            }
            StatementKind::WaitCue(cue, voice) => {
                let voice = self.operand(voice);
                self.emit(Op::WaitCue { cue: *cue, voice });
            }
            StatementKind::StopVoice { voice, over } => {
                let voice = self.operand(voice);
                let over = self.optional_operand(over.as_ref());
                self.emit(Op::StopVoice { voice, over });
            }
            StatementKind::StopSound { sound, on, over } => {
                let sound = self.operand(sound);
                let on = self.optional_operand(on.as_ref());
                let over = self.optional_operand(over.as_ref());
                self.emit(Op::StopSound { sound, on, over });
            }
            StatementKind::Emit(command, arguments) => {
                let args = self.operand(arguments);
                self.emit(Op::Emit { command: *command, args });
            }
            StatementKind::Measure(expectation, operands) => {
                let args = self.operand(operands);
                self.emit(Op::Measure { expectation: *expectation, args });
            }
            StatementKind::Print(expectation, values) => {
                let seen = self.operand(values);
                self.emit(Op::Print { expectation: *expectation, seen });
            }
            StatementKind::Caption(text) => self.emit(Op::SetCaption { text: *text }),
            StatementKind::Bus { bus, is_default } => self.bus_setting(bus, *is_default),
            StatementKind::Inherited(which, value) => {
                let src = self.operand(value);
                self.emit(Op::SetInherited { which: *which, src });
            }
            StatementKind::Move { emitter, operands } => {
                let emitter = self.optional_operand(emitter.as_ref());
                let args = self.operand(operands);
                self.emit(Op::Place { emitter, args });
            }
            StatementKind::Transfer(from, to) => {
                let from = self.operand(from);
                let to = self.operand(to);
                self.emit(Op::Transfer { from, to });
            }
            StatementKind::Pause { bus, is_paused } => {
                let bus = self.operand(bus);
                self.emit(Op::Pause { bus, is_paused: *is_paused });
            }
            StatementKind::Language(language) => self.emit(Op::SetLanguage { language: *language }),
            StatementKind::Remove(emitter) => {
                let emitter = self.operand(emitter);
                self.emit(Op::Remove { emitter });
            }
        }
    }

    fn let_statement(&mut self, id: LocalId, value: &Expr) {
        self.set_initialiser(id, value.span);
        let local = self.routine().locals[id.0];
        if local.is_captured {
            // The value is copied in one step, so that a handler never finds it half made.
            let src = self.with_scratch(|writer| writer.operand(value));
            self.copy(self.captured_local(id), src, local.width);
        } else {
            let first = self.declare(id);
            self.value_into(value, first);
        }
    }

    /// Returns the place of a write and the register of its value. Room in a keyed table is made
    /// last, because the value may wait, or may read the entry that is about to be evicted.
    fn target_and_value(&mut self, target: &Expr, value: &Expr) -> (Place, Reg) {
        if !target.is_keyed() {
            let place = self.place(target);
            return (place, self.operand(value));
        }
        let src = self.reserve(value.width);
        self.value_into(value, src);
        (self.place_to_write(target), src)
    }

    fn assign(&mut self, target: &Expr, operator: Option<Operator>, value: &Expr) {
        let (place, mut src) = self.target_and_value(target, value);
        // `+=` reads the old value last, so that a call that waits cannot undo another's write.
        if let Some(operator) = operator {
            let old = self.in_registers(place, 1);
            self.emit(binary_op(operator, old, old, src));
            src = old;
        }
        self.store(place, src, target.width);
    }

    fn glide(&mut self, target: &Expr, operands: &Expr) {
        let (place, line) = self.target_and_value(target, operands);
        if let Storage::Variable(variable, of) = place.storage {
            let offset = self.total_offset(place);
            self.emit(Op::Glide { variable, of, offset, line });
        }
    }

    fn bus_setting(&mut self, bus: &Expr, is_default: bool) {
        let op = match bus.kind {
            ExprKind::Bus(bus) if is_default => Op::SetDefaultBus { bus },
            ExprKind::Bus(bus) => Op::SetBus { bus },
            _ => Op::ChooseBus { bus: self.operand(bus), is_default },
        };
        self.emit(op);
    }

    fn live_setting(&mut self, target: LiveTarget, value: &Expr) {
        // The label becomes part of the function's name, which is stored in banks.
        let label = match target {
            LiveTarget::Control(control) => format!("{control:?}").to_lowercase(),
            LiveTarget::Send(bus) => format!("send {}", self.program().buses[bus.index()].name),
            LiveTarget::Effect { .. } | LiveTarget::State(_) => "effect".into(),
        };
        let function = self.reactive_function(value, &label, |_| {});
        self.add_live_setting(target, function);
    }

    /// The function of a `drive` gives the value, and then its offset within the variable.
    fn drive(&mut self, variable: VariableId, target: &Expr, value: &Expr) {
        let function = self.reactive_function(value, "drive", |writer| {
            let second_result = writer.reserve(1);
            let place = writer.place(target);
            let offset = writer.total_offset(place);
            writer.copy(second_result, offset, 1);
        });
        self.add_live_setting(LiveTarget::State(variable), function);
    }

    /// The limits are checked before the channel is claimed, and the voice is only counted against
    /// them once it has the channel.
    fn admit(
        &mut self,
        operands: &Expr,
        channel: Option<ChannelId>,
        has_priority: bool,
        has_limits: bool,
    ) {
        let first = self.operand(operands);
        let limits = register_at(first, LIMIT_OPERANDS);
        if has_priority {
            self.emit(Op::SetInherited { which: InheritedSetting::Priority, src: first });
        }
        if has_limits {
            self.emit(Op::CheckLimits { args: limits });
        }
        if let Some(channel) = channel {
            self.emit(Op::Claim { channel, args: first });
        }
        if has_limits {
            self.emit(Op::CountInstance { args: limits });
        }
    }

    fn loop_statement(&mut self, test: Option<&Expr>, body: &Block, step: &Block) {
        let top = self.next_instruction();
        let mut exits = Vec::new();
        if let Some(test) = test {
            exits.push(self.jump_unless(test));
        }

        let outer_durings = self.enclosing.durings;
        self.enclosing.loops.push(LoopJumps { outer_durings, ..LoopJumps::default() });
        self.block(body);
        let jumps = self.enclosing.loops.pop().unwrap_or_default();

        self.patch_to_here(jumps.continues);
        self.block(step);
        self.emit(Op::Jump { to: top });
        exits.extend(jumps.breaks);
        self.patch_to_here(exits);
    }

    /// Writes a `break` or a `continue`. `list` chooses which of the innermost loop's it is.
    fn jump_in_loop(&mut self, list: fn(&mut LoopJumps) -> &mut Vec<PendingJump>) {
        let Some(mut innermost) = self.enclosing.loops.pop() else { return };
        self.end_durings(innermost.outer_durings);
        let jump = self.jump(|to| Op::Jump { to });
        list(&mut innermost).push(jump);
        self.enclosing.loops.push(innermost);
    }

    fn during(&mut self, test: &Expr, body: &Block) {
        let test = self.reactive_function(test, "during", |_| {});
        let exit = self.jump(|exit| Op::During { test, exit });
        self.enclosing.durings += 1;
        self.block(body);
        self.enclosing.durings -= 1;
        self.emit(Op::EndDuring {});
        self.patch_to_here([exit]);
    }

    /// Ends the `during` blocks that a jump leaves, so that `remaining` are still open.
    fn end_durings(&mut self, remaining: usize) {
        for _ in remaining..self.enclosing.durings {
            self.emit(Op::EndDuring {});
        }
    }

    fn return_statement(&mut self, value: Option<&Expr>) {
        // In a handler, `return` ends only that handler, and the next one still runs.
        if let Some(mut exits) = self.enclosing.handler_exits.take() {
            self.end_durings(0);
            exits.push(self.jump(|to| Op::Jump { to }));
            self.enclosing.handler_exits = Some(exits);
            return;
        }

        let result = self.optional_operand(value);
        // The result overwrites the first registers, which an open `during` may still read.
        self.end_durings(0);
        if let Some(result) = result {
            self.copy(Reg(0), result, self.routine().result_width);
        }
        self.emit(Op::Return {});
    }

    fn expect(&mut self, test: &Expr, expectation: ExpectationId) {
        let part_count = self.program().expectations[expectation.index()].parts.len();
        let seen = self.reserve(part_count);
        for part in 0..part_count {
            self.emit(Op::Number { dst: register_at(seen, part), value: Expectation::SKIPPED });
        }

        self.enclosing.observed = Some(seen);
        let test = self.operand(test);
        self.enclosing.observed = None;

        let if_true = self.jump(|to| Op::JumpIf { test, to });
        self.emit(Op::Fail { expectation, seen });
        self.patch_to_here([if_true]);
    }

    /// Writes the code that runs each armed handler of one kind, in the order they are written.
    /// Returns where that code begins, if the routine has such handlers.
    pub fn handlers(&mut self, is_on_stop: bool) -> Option<Target> {
        let all = self.routine().handlers.iter();
        let handlers: Vec<_> = all.filter(|handler| handler.is_on_stop == is_on_stop).collect();
        if handlers.is_empty() {
            return None;
        }

        let entry = self.next_instruction();
        for handler in handlers {
            let test = self.captured_local(handler.armed);
            let if_unarmed = self.jump(|to| Op::JumpUnless { test, to });
            self.enclosing.handler_exits = Some(vec![if_unarmed]);
            self.block(&handler.body);
            let exits = self.enclosing.handler_exits.take().unwrap_or_default();
            self.patch_to_here(exits);
        }
        self.emit(Op::Return {});
        Some(entry)
    }
}
