//! The code that works out a value.

use spirant_vm::{Op, Reg};

use super::places::Storage;
use super::writer::{PendingJump, Writer, register_at};
use crate::hir::{ComparedSlot, Expr, ExprKind, Operator, Piece, Primitive, Site};
use crate::source::Span;

pub fn binary_op(operator: Operator, dst: Reg, a: Reg, b: Reg) -> Op {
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

/// A comparison with a literal, in the strict form that the jump instructions have.
enum StrictBound {
    Below(f64),
    Above(f64),
}

impl StrictBound {
    fn new(operator: Operator, bound: f64) -> Option<Self> {
        match operator {
            Operator::Less => Some(Self::Below(bound)),
            Operator::LessOrEqual => Some(Self::Below(bound.next_up())),
            Operator::Greater => Some(Self::Above(bound)),
            Operator::GreaterOrEqual => Some(Self::Above(bound.next_down())),
            _ => None,
        }
    }
}

impl Writer<'_> {
    /// Works out a value into the registers from `dst`. The value must not read those registers,
    /// because they may be written more than once.
    pub fn value_into(&mut self, value: &Expr, dst: Reg) {
        self.probe_read(value);
        self.probe_comparison(value);
        self.with_span(value.span, |writer| writer.with_scratch(|writer| writer.value(value, dst)));
    }

    fn value(&mut self, value: &Expr, dst: Reg) {
        match &value.kind {
            ExprKind::Local(_)
            | ExprKind::Constant(_)
            | ExprKind::Variable(..)
            | ExprKind::Part { .. }
            | ExprKind::Entry { .. } => {
                let place = self.place(value);
                self.load(place, dst, value.width);
            }
            ExprKind::Zeros => self.zeros(dst, value.width),
            ExprKind::Build { base, pieces } => {
                if let Some(base) = base {
                    self.value_into(base, dst);
                }
                for piece in pieces {
                    self.with_scratch(|writer| writer.piece(piece, dst));
                }
            }
            ExprKind::Let(id, bound, body) => {
                self.set_initialiser(*id, bound.span);
                let first = self.declare(*id);
                self.value_into(bound, first);
                self.value_into(body, dst);
            }
            ExprKind::And(left, right) => self.short_circuit(left, right, false, dst),
            ExprKind::Or(left, right) => self.short_circuit(left, right, true, dst),
            ExprKind::If(branches, otherwise) => {
                let write_branch =
                    |writer: &mut Self, branch: &Expr| writer.value_into(branch, dst);
                self.branches(branches, Some(&**otherwise), write_branch);
            }
            ExprKind::Equal(left, right, slots) => self.equal(left, right, slots, dst),
            ExprKind::Call(function, arguments) => {
                // The callee's stack frame follows the register that holds the way back.
                let link = self.reserve(1);
                let stack_frame = self.reserve(arguments.width.max(value.width));
                self.value_into(arguments, stack_frame);
                self.emit(Op::Call { function: *function, link });
                self.copy(dst, stack_frame, value.width);
            }
            ExprKind::Observe(index, inner) => {
                self.value_into(inner, dst);
                if let Some(first) = self.enclosing.observed {
                    self.copy(register_at(first, *index), dst, 1);
                }
            }
            _ => {
                let op = self.single_instruction(value, dst);
                self.emit(op);
            }
        }
    }

    /// Writes the operands of a value that one instruction gives, and returns that instruction.
    fn single_instruction(&mut self, value: &Expr, dst: Reg) -> Op {
        match &value.kind {
            &ExprKind::Number(value) => Op::Number { dst, value },
            &ExprKind::Bucket(bucket) => Op::BucketValue { dst, bucket },
            &ExprKind::Curve(curve) => Op::CurveValue { dst, curve },
            &ExprKind::Sound(sound) => Op::SoundValue { dst, sound },
            &ExprKind::Bus(bus) => Op::BusValue { dst, bus },
            &ExprKind::Take(recording) => Op::TakeValue { dst, recording },
            ExprKind::Unary(function, operand) => {
                Op::Unary { dst, function: *function, a: self.first_operand(operand, dst) }
            }
            ExprKind::Binary(operator, left, right) => {
                let left = self.first_operand(left, dst);
                let right = self.operand(right);
                binary_op(*operator, dst, left, right)
            }
            ExprKind::Primitive(primitive, operands) => self.primitive(*primitive, operands, dst),
            ExprKind::PlayTake { take, site, wait } => self.play_take(take, site, *wait, dst),
            ExprKind::PlaySound { sound, arguments, site, wait } => {
                let sound = self.operand(sound);
                let args = self.optional_operand(arguments.as_deref());
                self.play_sound(sound, args, site, *wait, dst)
            }
            ExprKind::Gliding(state) => {
                let place = self.place(state);
                let Storage::Variable(variable, of) = place.storage else {
                    return Op::Number { dst, value: 0.0 };
                };
                Op::Gliding { dst, variable, of, offset: self.total_offset(place) }
            }
            _ => Op::Number { dst, value: 0.0 },
        }
    }

    fn play_take(&mut self, take: &Expr, site: &Site, wait: bool, dst: Reg) -> Op {
        let take = self.operand(take);
        match site {
            Site::On(on) => {
                Op::PlayTake { dst, take, on: self.optional_operand(on.as_deref()), wait }
            }
            Site::At(row) => {
                let has_emitter = row.width > 3;
                Op::PlayTakeAt { dst, take, place: self.operand(row), has_emitter, wait }
            }
        }
    }

    fn play_sound(
        &mut self,
        sound: Reg,
        args: Option<Reg>,
        site: &Site,
        wait: bool,
        dst: Reg,
    ) -> Op {
        match site {
            Site::On(on) => {
                Op::PlaySound { dst, sound, args, on: self.optional_operand(on.as_deref()), wait }
            }
            Site::At(row) => {
                let has_emitter = row.width > 3;
                Op::PlaySoundAt { dst, sound, args, place: self.operand(row), has_emitter, wait }
            }
        }
    }

    /// Works out an instruction's first operand in the register of its result, where it can. That
    /// keeps stack frames small.
    fn first_operand(&mut self, value: &Expr, dst: Reg) -> Reg {
        if value.width != 1 || matches!(value.root().kind, ExprKind::Local(_)) {
            return self.operand(value);
        }
        self.value_into(value, dst);
        dst
    }

    fn primitive(&mut self, primitive: Primitive, operands: &[Expr], dst: Reg) -> Op {
        match (primitive, operands.first().map(|first| &first.kind)) {
            (Primitive::Curve, Some(&ExprKind::Curve(curve))) => {
                return Op::NamedCurve { dst, curve, x: self.first_operand(&operands[1], dst) };
            }
            (Primitive::Active, Some(&ExprKind::Bus(bus))) => return Op::Active { dst, bus },
            (Primitive::Level, Some(&ExprKind::Bus(bus))) => return Op::Level { dst, bus },
            _ => {}
        }

        let mut args = Vec::new();
        if let Some((first, rest)) = operands.split_first() {
            args.push(self.first_operand(first, dst));
            for operand in rest {
                args.push(self.operand(operand));
            }
        }
        let optional = |index: usize| args.get(index).copied();
        match primitive {
            Primitive::Curve => Op::Curve { dst, curve: args[0], x: args[1] },
            Primitive::Length => Op::Length { dst, take: args[0] },
            Primitive::BucketSize => Op::BucketSize { dst, bucket: args[0] },
            Primitive::BucketEntry => Op::BucketEntry { dst, bucket: args[0], index: args[1] },
            Primitive::CheckIndex => Op::CheckIndex { dst, index: args[0], count: args[1] },
            Primitive::HeardLength => Op::HeardLength { dst, take: args[0] },
            Primitive::Now => Op::Now { dst },
            Primitive::FrameAt => Op::FrameAt { dst, time: args[0] },
            Primitive::NextCue => Op::NextCue { dst, take: args[0], from: args[1] },
            Primitive::Playhead if args.is_empty() => Op::Playhead { dst },
            Primitive::Playhead => Op::PlayheadOf { dst, voice: args[0] },
            Primitive::Envelope if args.is_empty() => Op::Envelope { dst },
            Primitive::Envelope => Op::EnvelopeOf { dst, voice: args[0] },
            Primitive::Adjustment(which) => Op::AdjustmentOf { dst, voice: args[0], which },
            Primitive::OwnEmitter => Op::OwnEmitter { dst },
            Primitive::Running => Op::Running { dst, voice: args[0] },
            Primitive::Played => Op::Played { dst, bucket: args[0], on: optional(1) },
            Primitive::SoundsPlayed => Op::SoundsPlayed { dst, sound: args[0], on: optional(1) },
            Primitive::Shown(key, None) => Op::Shown { dst, key, on: optional(0) },
            Primitive::Shown(key, Some(language)) => {
                Op::ShownIn { dst, key, language, on: optional(0) }
            }
            Primitive::Emitted(command) => Op::Emitted { dst, command, on: optional(0) },
            Primitive::Latest(command, param) => {
                Op::Latest { dst, command, param, on: optional(0) }
            }
            Primitive::Loudest => Op::Loudest { dst, on: optional(0) },
            Primitive::Active => Op::ActiveOf { dst, bus: args[0] },
            Primitive::Level => Op::LevelOf { dst, bus: args[0] },
            Primitive::Locate(coordinate) => Op::Locate { dst, emitter: args[0], coordinate },
            Primitive::LocateListener(coordinate) => Op::LocateListener { dst, coordinate },
            Primitive::Smooth { in_octaves } => Op::Smooth { dst, args: args[0], in_octaves },
            Primitive::Lfo => Op::Lfo { dst, args: args[0] },
            Primitive::Random => Op::Random { dst, low: args[0], high: args[1] },
            Primitive::Chance => Op::Chance { dst, odds: args[0] },
            Primitive::Pick => Op::Pick { dst, bucket: args[0], on: optional(1) },
            Primitive::NamedEmitter(name) if self.is_reactive() => Op::FindEmitter { dst, name },
            Primitive::NamedEmitter(name) => Op::NamedEmitter { dst, name },
            Primitive::NewEmitter => Op::NewEmitter { dst },
        }
    }

    /// Fills registers with zeros, doubling the filled part with each copy.
    fn zeros(&mut self, dst: Reg, width: usize) {
        self.emit(Op::Number { dst, value: 0.0 });
        let mut filled = 1;
        while filled < width {
            self.copy(register_at(dst, filled), dst, filled.min(width - filled));
            filled *= 2;
        }
    }

    fn piece(&mut self, piece: &Piece, whole: Reg) {
        if let (&[offset], false) = (&piece.offsets[..], piece.adds) {
            self.value_into(&piece.value, register_at(whole, offset));
            return;
        }
        let src = self.operand(&piece.value);
        for &offset in &piece.offsets {
            let dst = register_at(whole, offset);
            if piece.adds {
                self.emit(Op::Add { dst, a: dst, b: src });
            } else {
                self.copy(dst, src, piece.value.width);
            }
        }
    }

    /// Writes an `and` or an `or`, which skips its right side if its left side is `decisive`.
    fn short_circuit(&mut self, left: &Expr, right: &Expr, decisive: bool, dst: Reg) {
        self.value_into(left, dst);
        self.probe_short_circuit(left);

        // Both ends of a range pattern have the pattern's span. The jump after the first gets an
        // empty span, so that a trace does not take it for the whole test.
        let is_range_end = left.span == self.span();
        let span =
            if is_range_end { Span { end: left.span.start, ..left.span } } else { left.span };
        let skip = self.with_span(span, |writer| {
            if decisive {
                writer.jump(|to| Op::JumpIf { test: dst, to })
            } else {
                writer.jump(|to| Op::JumpUnless { test: dst, to })
            }
        });
        self.value_into(right, dst);
        self.patch_to_here([skip]);
    }

    /// Compares slot after slot, and stops at the first that differs.
    fn equal(&mut self, left: &Expr, right: &Expr, slots: &[ComparedSlot], dst: Reg) {
        let left = self.operand(left);
        let right = self.operand(right);
        let mut if_different = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            if index > 0 {
                if_different.push(self.jump(|to| Op::JumpUnless { test: dst, to }));
            }
            self.with_scratch(|writer| {
                let mut a = register_at(left, slot.offset);
                let mut b = register_at(right, slot.offset);
                if slot.is_emitter {
                    a = writer.emitter_or_none(a);
                    b = writer.emitter_or_none(b);
                }
                writer.emit(Op::Equal { dst, a, b });
            });
        }
        self.patch_to_here(if_different);
    }

    /// Writes a jump that is taken if `test` is false. A comparison with a literal takes only one
    /// instruction.
    pub fn jump_unless(&mut self, test: &Expr) -> PendingJump {
        if let ExprKind::Binary(operator, left, right) = &test.kind
            && let ExprKind::Number(literal) = right.kind
            && let Some(bound) = StrictBound::new(*operator, literal)
        {
            self.probe_branch(test, Some(left));
            let a = self.with_scratch(|writer| writer.operand(left));
            let op = |to| match bound {
                StrictBound::Below(value) => Op::JumpUnlessBelow { a, value, to },
                StrictBound::Above(value) => Op::JumpUnlessAbove { a, value, to },
            };
            return self.with_span(test.span, |writer| writer.jump(op));
        }

        self.probe_branch(test, None);
        let result = self.with_scratch(|writer| writer.operand(test));
        self.with_span(test.span, |writer| writer.jump(|to| Op::JumpUnless { test: result, to }))
    }

    /// Writes an `if`, whose branches are blocks or values.
    pub fn branches<T>(
        &mut self,
        branches: &[(Expr, T)],
        otherwise: Option<&T>,
        mut write_branch: impl FnMut(&mut Self, &T),
    ) {
        let mut to_end = Vec::new();
        for (index, (test, branch)) in branches.iter().enumerate() {
            let to_next = self.jump_unless(test);
            write_branch(self, branch);
            if otherwise.is_some() || index + 1 < branches.len() {
                to_end.push(self.jump(|to| Op::Jump { to }));
            }
            self.patch_to_here([to_next]);
        }
        if let Some(otherwise) = otherwise {
            write_branch(self, otherwise);
        }
        self.patch_to_here(to_end);
    }
}
