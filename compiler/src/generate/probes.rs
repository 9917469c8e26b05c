//! Notes which text the values of a traced instruction stand for.

use spirant_vm::Step;
use spirant_vm::program::Kind;

use super::writer::Writer;
use crate::hir::{Expr, ExprKind, Operator};
use crate::index::Probe;
use crate::source::Span;
use crate::types::Type;

/// Values with a unit are compared through this.
const DIFFERENCE: Operator = Operator::Function(spirant_vm::math::Binary::Difference);

impl Writer<'_> {
    /// `whole` is the test that it stands in.
    fn told(&self, value: &Expr, whole: Span) -> Option<(Span, Kind)> {
        let is_plain =
            matches!(value.ty, Type::Bool | Type::Int | Type::Measure(_) | Type::Enum(_));
        let span = match value.kind {
            ExprKind::Number(_) | ExprKind::Binary(DIFFERENCE, ..) => return None,
            // The subject of a `match`, which each pattern reads without naming it.
            ExprKind::Local(id) if value.span == whole => *self.subjects.get(&id)?,
            _ => value.span,
        };
        is_plain.then(|| (span, value.ty.kind()))
    }

    fn probe(
        &mut self,
        step: Step,
        span: Span,
        is_branch: bool,
        values: [Option<(Span, Kind)>; 2],
    ) {
        if is_branch || values.iter().any(Option::is_some) {
            self.probes.push(Probe { step, span, is_branch, values });
        }
    }

    pub fn probe_read(&mut self, value: &Expr) {
        if matches!(value.root().kind, ExprKind::Variable(..)) {
            self.probe(Step::Read, value.span, false, [self.told(value, value.span), None]);
        }
    }

    pub fn probe_comparison(&mut self, value: &Expr) {
        let sides = match &value.kind {
            ExprKind::Binary(Operator::Less | Operator::LessOrEqual | DIFFERENCE, a, b)
            | ExprKind::Same(a, b, _) => [a, b],
            ExprKind::Binary(Operator::Greater | Operator::GreaterOrEqual, a, b) => [b, a],
            _ => return,
        };
        self.probe(Step::Compare, value.span, false, sides.map(|side| self.told(side, value.span)));
    }

    /// `compared` is given if the jump itself compares it with a number.
    pub fn probe_branch(&mut self, test: &Expr, compared: Option<&Expr>) {
        // The test of a `repeat` or a `for` is written nowhere, and has its statement's place.
        if test.span != self.span {
            self.probe(
                Step::Test,
                test.span,
                true,
                [None, compared.and_then(|value| self.told(value, test.span))],
            );
        }
    }

    /// The left side of an `and` or an `or`.
    pub fn probe_part(&mut self, part: &Expr) {
        if matches!(part.kind, ExprKind::Local(_) | ExprKind::Call(..) | ExprKind::Primitive(..)) {
            self.probe(Step::Test, part.span, false, [Some((part.span, Kind::Bool)), None]);
        }
    }
}
