//! Code that works out a value.

use spirant_vm::{Op, Reg};

use super::places::{Place, Store};
use super::writer::{Pending, Writer, after};
use crate::hir::{Compared, Expr, ExprKind, Operator, Piece, Primitive};
use crate::source::Span;

pub(super) fn arithmetic(operator: Operator, dst: Reg, a: Reg, b: Reg) -> Op {
    match operator {
        Operator::Add => Op::Add { dst, a, b },
        Operator::Subtract => Op::Subtract { dst, a, b },
        Operator::Multiply => Op::Multiply { dst, a, b },
        Operator::Divide => Op::Divide { dst, a, b },
        Operator::Less => Op::Less { dst, a, b },
        Operator::LessOrEqual => Op::LessOrEqual { dst, a, b },
        Operator::Greater => Op::Less { dst, a: b, b: a },
        Operator::GreaterOrEqual => Op::LessOrEqual { dst, a: b, b: a },
        Operator::Function(function) => Op::Binary { dst, function, a, b },
    }
}

/// Whether a comparison with a number holds below or above another, which it is not equal to.
fn strict_bound(operator: Operator, bound: f64) -> Option<(bool, f64)> {
    match operator {
        Operator::Less => Some((true, bound)),
        Operator::LessOrEqual => Some((true, bound.next_up())),
        Operator::Greater => Some((false, bound)),
        Operator::GreaterOrEqual => Some((false, bound.next_down())),
        _ => None,
    }
}

impl Writer<'_> {
    /// The value must not read `dst`, which may be written more than once.
    pub fn value_into(&mut self, value: &Expr, dst: Reg) {
        self.probe_read(value);
        self.probe_comparison(value);
        self.at(value.span, |writer| writer.temporarily(|writer| writer.compound(value, dst)));
    }

    fn compound(&mut self, value: &Expr, dst: Reg) {
        match &value.kind {
            ExprKind::Local(_)
            | ExprKind::Constant(_)
            | ExprKind::Variable(..)
            | ExprKind::Part { .. }
            | ExprKind::Entry { .. } => {
                let place = self.place(value);
                self.load(place, dst, value.width);
            }
            ExprKind::Zeros => {
                self.emit(Op::Number { dst, value: 0.0 });
                for filled in (0..usize::BITS)
                    .map(|power| 1 << power)
                    .take_while(|&filled| filled < value.width)
                {
                    self.copy(after(dst, filled), dst, filled.min(value.width - filled));
                }
            }
            ExprKind::Build { base, pieces } => {
                base.iter().for_each(|base| self.value_into(base, dst));
                pieces.iter().for_each(|piece| self.temporarily(|writer| writer.piece(piece, dst)));
            }
            ExprKind::Let(id, bound, body) => {
                self.subjects.insert(*id, bound.span);
                let first = self.declare(*id);
                self.value_into(bound, first);
                self.value_into(body, dst);
            }
            ExprKind::And(a, b) | ExprKind::Or(a, b) => {
                self.value_into(a, dst);
                let is_and = matches!(value.kind, ExprKind::And(..));
                self.probe_part(a);
                let jump = |to| {
                    if is_and {
                        Op::JumpUnless { test: dst, to }
                    } else {
                        Op::JumpIf { test: dst, to }
                    }
                };
                // The two ends of a pattern's range both have its place, and one is not the whole test.
                let settled = self.at(
                    if a.span == value.span {
                        Span { end: a.span.start, ..a.span }
                    } else {
                        a.span
                    },
                    |writer| writer.jump(jump),
                );
                self.value_into(b, dst);
                self.land([settled]);
            }
            ExprKind::If(branches, otherwise) => {
                self.branches(branches, Some(&**otherwise), |writer, branch| {
                    writer.value_into(branch, dst)
                })
            }
            ExprKind::Same(a, b, compared) => self.same(a, b, compared, dst),
            ExprKind::Call(function, arguments) => {
                let (link, window) =
                    (self.reserve(1), self.reserve(arguments.width.max(value.width)));
                self.value_into(arguments, window);
                self.emit(Op::Call { function: *function, link });
                self.copy(dst, window, value.width);
            }
            ExprKind::Observe(index, inner) => {
                self.value_into(inner, dst);
                self.copy(after(self.seen, *index), dst, 1);
            }
            _ => {
                let op = self.instruction(value, dst);
                self.emit(op);
            }
        }
    }

    /// The values that one instruction gives, after those of its operands.
    fn instruction(&mut self, value: &Expr, dst: Reg) -> Op {
        match value.kind {
            ExprKind::Number(value) => Op::Number { dst, value },
            ExprKind::Bucket(bucket) => Op::BucketValue { dst, bucket },
            ExprKind::Curve(curve) => Op::CurveValue { dst, curve },
            ExprKind::Sound(sound) => Op::SoundValue { dst, sound },
            ExprKind::Take(recording) => Op::TakeValue { dst, recording },
            ExprKind::Unary(function, ref a) => {
                Op::Unary { dst, function, a: self.first_operand(a, dst) }
            }
            ExprKind::Binary(operator, ref a, ref b) => {
                arithmetic(operator, dst, self.first_operand(a, dst), self.operand(b))
            }
            ExprKind::Primitive(primitive, ref operands) => {
                self.primitive(primitive, operands, dst)
            }
            ExprKind::PlayTake { ref take, ref on, wait } => Op::PlayTake {
                dst,
                take: self.operand(take),
                on: self.optional(on.as_deref()),
                wait,
            },
            ExprKind::PlaySound { ref sound, ref arguments, ref on, wait } => Op::PlaySound {
                dst,
                sound: self.operand(sound),
                args: self.optional(arguments.as_deref()),
                on: self.optional(on.as_deref()),
                wait,
            },
            ExprKind::Gliding(ref state) => match self.place(state) {
                place @ Place { store: Store::Variable(variable, of), .. } => {
                    Op::Gliding { dst, variable, of, offset: self.offset_of(place) }
                }
                _ => Op::Number { dst, value: 0.0 },
            },
            _ => Op::Number { dst, value: 0.0 },
        }
    }

    /// It is worked out where the result will be, which keeps frames small.
    fn first_operand(&mut self, value: &Expr, dst: Reg) -> Reg {
        if value.width != 1 || matches!(value.root().kind, ExprKind::Local(_)) {
            return self.operand(value);
        }
        self.value_into(value, dst);
        dst
    }

    pub fn optional(&mut self, value: Option<&Expr>) -> Option<Reg> {
        value.map(|value| self.operand(value))
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Expr], dst: Reg) -> Op {
        if let (Primitive::Curve, [Expr { kind: ExprKind::Curve(curve), .. }, x]) =
            (primitive, operands)
        {
            return Op::NamedCurve { dst, curve: *curve, x: self.first_operand(x, dst) };
        }
        let first = operands.first().map(|first| self.first_operand(first, dst));
        let given = Vec::from_iter(
            first.into_iter().chain(operands.iter().skip(1).map(|operand| self.operand(operand))),
        );
        match primitive {
            Primitive::Curve => Op::Curve { dst, curve: given[0], x: given[1] },
            Primitive::Length => Op::Length { dst, take: given[0] },
            Primitive::Now => Op::Now { dst },
            Primitive::Playhead => Op::Playhead { dst },
            Primitive::Envelope => Op::Envelope { dst },
            Primitive::OwnEmitter => Op::OwnEmitter { dst },
            Primitive::Running => Op::Running { dst, voice: given[0] },
            Primitive::Played => Op::Played { dst, bucket: given[0], on: given.get(1).copied() },
            Primitive::Emitted(command) => Op::Emitted { dst, command, on: given.first().copied() },
            Primitive::Latest(command, param) => {
                Op::Latest { dst, command, param, on: given.first().copied() }
            }
            Primitive::Loudest => Op::Loudest { dst, on: given.first().copied() },
            Primitive::Active(bus) => Op::Active { dst, bus },
            Primitive::Locate(coordinate) => Op::Locate { dst, emitter: given[0], coordinate },
            Primitive::Smooth { in_octaves } => Op::Smooth { dst, terms: given[0], in_octaves },
            Primitive::Lfo => Op::Lfo { dst, terms: given[0] },
            Primitive::Random => Op::Random { dst, low: given[0], high: given[1] },
            Primitive::Chance => Op::Chance { dst, odds: given[0] },
            Primitive::Pick => Op::Pick { dst, bucket: given[0], on: given.get(1).copied() },
            Primitive::NamedEmitter(name) if self.outer.is_some() => Op::FindEmitter { dst, name },
            Primitive::NamedEmitter(name) => Op::NamedEmitter { dst, name },
            Primitive::NewEmitter => Op::NewEmitter { dst },
        }
    }

    fn piece(&mut self, Piece { value, offsets, adds }: &Piece, whole: Reg) {
        if let (&[offset], false) = (&offsets[..], adds) {
            return self.value_into(value, after(whole, offset));
        }
        let src = self.operand(value);
        for dst in offsets.iter().map(|&offset| after(whole, offset)) {
            if *adds {
                self.emit(Op::Add { dst, a: dst, b: src })
            } else {
                self.copy(dst, src, value.width)
            }
        }
    }

    fn same(&mut self, a: &Expr, b: &Expr, compared: &[Compared], dst: Reg) {
        let (sides, mut unlike) = ([a, b].map(|side| self.operand(side)), Vec::new());
        for (index, slot) in compared.iter().enumerate() {
            if index > 0 {
                unlike.push(self.jump(|to| Op::JumpUnless { test: dst, to }));
            }
            self.temporarily(|writer| {
                let [a, b] = sides.map(|side| {
                    let held = after(side, slot.offset);
                    if !slot.is_emitter {
                        return held;
                    }
                    let dst = writer.reserve(1);
                    writer.emit(Op::Present { dst, emitter: held });
                    dst
                });
                writer.emit(Op::Equal { dst, a, b });
            });
        }
        self.land(unlike);
    }

    pub fn jump_unless(&mut self, test: &Expr) -> Pending {
        if let ExprKind::Binary(operator, a, b) = &test.kind
            && let ExprKind::Number(bound) = b.kind
            && let Some((is_below, value)) = strict_bound(*operator, bound)
        {
            self.probe_branch(test, Some(a));
            let a = self.temporarily(|writer| writer.operand(a));
            let jump = |to| {
                if is_below {
                    Op::JumpUnlessBelow { a, value, to }
                } else {
                    Op::JumpUnlessAbove { a, value, to }
                }
            };
            return self.at(test.span, |writer| writer.jump(jump));
        }
        self.probe_branch(test, None);
        let held = self.temporarily(|writer| writer.operand(test));
        self.at(test.span, |writer| writer.jump(|to| Op::JumpUnless { test: held, to }))
    }

    pub fn branches<T>(
        &mut self,
        branches: &[(Expr, T)],
        otherwise: Option<&T>,
        mut body: impl FnMut(&mut Self, &T),
    ) {
        let mut done = Vec::new();
        for (index, (test, branch)) in branches.iter().enumerate() {
            let next = self.jump_unless(test);
            body(self, branch);
            if otherwise.is_some() || index + 1 < branches.len() {
                done.push(self.jump(|to| Op::Jump { to }));
            }
            self.land([next]);
        }
        otherwise.into_iter().for_each(|otherwise| body(self, otherwise));
        self.land(done);
    }
}
