//! Code for statements.

use spirant_vm::program::{Expectation, Follower};
use spirant_vm::{ExpectationId, Op, Reg, Target, Trait};

use super::places::{Place, Store};
use super::values::arithmetic;
use super::writer::{Exits, Pending, Writer, after};
use crate::hir::{Block, Expr, LocalId, Operator, Statement, StatementKind};

impl Writer<'_> {
    pub fn block(&mut self, block: &[Statement]) {
        let outer = self.span;
        self.temporarily(|writer| {
            for statement in block {
                writer.span = statement.span;
                match &statement.kind {
                    StatementKind::Let(id, value) => writer.bind(*id, value),
                    kind => writer.temporarily(|writer| writer.statement(kind)),
                }
            }
        });
        self.span = outer;
    }

    fn bind(&mut self, id: LocalId, value: &Expr) {
        self.subjects.insert(id, value.span);
        let local = self.routine.locals[id.0];
        if local.is_captured {
            // In one step, so that a handler never finds it half made.
            let src = self.temporarily(|writer| writer.operand(value));
            self.copy(self.locals[&id], src, local.width);
        } else {
            let first = self.declare(id);
            self.value_into(value, first);
        }
    }

    fn statement(&mut self, kind: &StatementKind) {
        let op = match kind {
            StatementKind::Let(id, value) => return self.bind(*id, value),
            StatementKind::Assign { target, operator, value } => {
                return self.assign(target, *operator, value);
            }
            StatementKind::Do(action) => {
                self.operand(action);
                return;
            }
            StatementKind::Block(block) => return self.block(block),
            StatementKind::If(branches, otherwise) => {
                return self.branches(
                    branches,
                    Some(otherwise).filter(|block| !block.is_empty()),
                    |writer, block| writer.block(block),
                );
            }
            StatementKind::Loop { test, body, step, .. } => {
                return self.repeat(test.as_ref(), body, step);
            }
            StatementKind::Break | StatementKind::Continue => {
                let jump = self.leave(self.loops.last().map_or(0, |innermost| innermost.durings));
                let innermost = self.loops.last_mut().map(|exits| {
                    if matches!(kind, StatementKind::Break) {
                        &mut exits.breaks
                    } else {
                        &mut exits.continues
                    }
                });
                return innermost
                    .into_iter()
                    .zip([jump])
                    .for_each(|(jumps, jump)| jumps.push(jump));
            }
            StatementKind::Return(value) => return self.give_back(value.as_ref()),
            StatementKind::During(test, body) => return self.during(test, body),
            StatementKind::Expect { test, expectation } => return self.expect(test, *expectation),
            StatementKind::Wait(time) => Op::Wait { time: self.operand(time) },
            StatementKind::WaitUntil(test) => {
                Op::WaitUntil { test: self.watched(test, "wait until") }
            }
            StatementKind::StopVoice { voice, over } => {
                Op::StopVoice { voice: self.operand(voice), over: self.optional(over.as_ref()) }
            }
            StatementKind::StopSound { sound, on, over } => Op::StopSound {
                sound: self.operand(sound),
                on: self.optional(on.as_ref()),
                over: self.optional(over.as_ref()),
            },
            StatementKind::Emit(command, arguments) => {
                Op::Emit { command: *command, args: self.operand(arguments) }
            }
            StatementKind::Glide { target, line } => {
                let (place @ Place { store: Store::Variable(variable, of), .. }, line) =
                    self.destination_and(target, line)
                else {
                    return;
                };
                Op::Glide { variable, of, offset: self.offset_of(place), line }
            }
            StatementKind::WaitCue(cue, voice) => {
                Op::WaitCue { cue: *cue, voice: self.operand(voice) }
            }
            StatementKind::Caption(text) => Op::SetCaption { text: *text },
            StatementKind::Control(control, value) => {
                let source = self.watched(value, &format!("{control:?}").to_lowercase());
                return self.live.push((Follower::Control(*control), source));
            }
            StatementKind::Drive { variable, target, value } => {
                let source = self.watched_and(value, "drive", |writer| {
                    let (second, place) = (writer.reserve(1), writer.place(target));
                    let offset = writer.offset_of(place);
                    writer.copy(second, offset, 1);
                });
                return self.live.push((Follower::State(*variable), source));
            }
            StatementKind::Admit { terms, channel, has_priority, has_limits } => {
                let terms = self.operand(terms);
                let ops = [
                    has_priority.then_some(Op::SetTrait { which: Trait::Priority, src: terms }),
                    has_limits.then_some(Op::CheckLimits { terms: after(terms, 2) }),
                    channel.map(|channel| Op::Claim { channel, terms }),
                    has_limits.then_some(Op::JoinCrowd { terms: after(terms, 2) }),
                ];
                return ops.into_iter().flatten().for_each(|op| self.emit(op));
            }
            StatementKind::Bus(bus) => Op::SetBus { bus: *bus },
            StatementKind::Place(emitter, terms) => {
                Op::Place { emitter: self.optional(emitter.as_ref()), terms: self.operand(terms) }
            }
            StatementKind::Transfer(from, to) => {
                Op::Transfer { from: self.operand(from), to: self.operand(to) }
            }
            StatementKind::Trait(which, value) => {
                Op::SetTrait { which: *which, src: self.operand(value) }
            }
            StatementKind::Remove(emitter) => Op::Remove { emitter: self.operand(emitter) },
        };
        self.emit(op);
    }

    /// Room in a table is made last, since the value may read the entry that gives way, or wait.
    fn destination_and(&mut self, target: &Expr, value: &Expr) -> (Place, Reg) {
        if !target.is_keyed() {
            return (self.place(target), self.operand(value));
        }
        let src = self.reserve(value.width);
        self.value_into(value, src);
        (self.place_to_write(target), src)
    }

    /// The old value of `+=` is read last, so that a call that waits cannot undo another voice's write.
    fn assign(&mut self, target: &Expr, operator: Option<Operator>, value: &Expr) {
        let (place, mut src) = self.destination_and(target, value);
        if let Some(operator) = operator {
            let old = self.in_registers(place, 1);
            self.emit(arithmetic(operator, old, old, src));
            src = old;
        }
        self.store(place, src, target.width);
    }

    fn repeat(&mut self, test: Option<&Expr>, body: &Block, step: &Block) {
        let top = self.here();
        let done = test.map(|test| self.jump_unless(test));
        self.loops.push(Exits { durings: self.durings, ..Exits::default() });
        self.block(body);
        let Exits { breaks, continues, .. } = self.loops.pop().unwrap_or_default();
        self.land(continues);
        self.block(step);
        self.emit(Op::Jump { to: top });
        self.land(breaks.into_iter().chain(done));
    }

    fn during(&mut self, test: &Expr, body: &Block) {
        let test = self.watched(test, "during");
        let exit = self.jump(|exit| Op::During { test, exit });
        self.durings += 1;
        self.block(body);
        self.end_durings(self.durings - 1);
        self.durings -= 1;
        self.land([exit]);
    }

    fn end_durings(&mut self, kept: usize) {
        (kept..self.durings).for_each(|_| self.emit(Op::EndDuring {}));
    }

    fn leave(&mut self, kept_durings: usize) -> Pending {
        self.end_durings(kept_durings);
        self.jump(|to| Op::Jump { to })
    }

    fn give_back(&mut self, value: Option<&Expr>) {
        if let Some(mut handler) = self.handler.take() {
            handler.breaks.push(self.leave(0));
            self.handler = Some(handler);
            return;
        }
        let result = self.optional(value);
        // Until the `during` blocks have ended, their conditions may read the first registers.
        self.end_durings(0);
        result.into_iter().for_each(|result| self.copy(Reg(0), result, self.routine.result_width));
        self.emit(Op::Return {});
    }

    fn expect(&mut self, test: &Expr, expectation: ExpectationId) {
        let parts = self.program.expectations[expectation.index()].parts.len();
        let seen = self.reserve(parts);
        (0..parts).for_each(|part| {
            self.emit(Op::Number { dst: after(seen, part), value: Expectation::SKIPPED })
        });
        self.seen = seen;
        let test = self.operand(test);
        let holds = self.jump(|to| Op::JumpIf { test, to });
        self.emit(Op::Fail { expectation, seen });
        self.land([holds]);
    }

    /// Each handler of one kind that has been armed, in the order they are written. Gives where they begin.
    pub fn handlers(&mut self, is_on_stop: bool) -> Option<Target> {
        let handlers =
            self.routine.handlers.iter().filter(|handler| handler.is_on_stop == is_on_stop);
        let entry = handlers.clone().next().map(|_| self.here())?;
        for handler in handlers {
            let test = self.locals[&handler.armed];
            let unarmed = self.jump(|to| Op::JumpUnless { test, to });
            self.handler = Some(Exits { breaks: vec![unarmed], ..Exits::default() });
            self.block(&handler.body);
            let exits = self.handler.take().unwrap_or_default();
            self.land(exits.breaks);
        }
        self.emit(Op::Return {});
        Some(entry)
    }
}
