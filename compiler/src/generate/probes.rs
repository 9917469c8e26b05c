//! Records which text the values of a traced instruction stand for, so that a tool can explain why
//! a script took the way it did.

use spirant_vm::Step;
use spirant_vm::math::Binary;
use spirant_vm::program::Kind;

use super::writer::Writer;
use crate::hir::{Expr, ExprKind, Operator};
use crate::index::Probe;
use crate::source::Span;
use crate::types::Type;

/// Values with a unit are compared through this operator.
const DIFFERENCE: Operator = Operator::Function(Binary::Difference);

type ProbedValue = Option<(Span, Kind)>;

impl Writer<'_> {
    /// The text and the kind of a value that is worth showing. `test` is the test that it is in.
    fn probed_value(&self, value: &Expr, test: Span) -> ProbedValue {
        if !matches!(value.ty, Type::Bool | Type::Int | Type::Measure(_) | Type::Enum(_)) {
            return None;
        }
        let span = match value.kind {
            ExprKind::Number(_) | ExprKind::Binary(DIFFERENCE, ..) => return None,
            // This is the subject of a `match`, which each pattern reads without naming it.
            ExprKind::Local(id) if value.span == test => self.initialiser(id)?,
            _ => value.span,
        };
        Some((span, value.ty.kind()))
    }

    /// Adds a probe for a step that is not a branch, unless it has no value to show.
    fn probe_values(&mut self, step: Step, span: Span, values: [ProbedValue; 2]) {
        if values.iter().any(Option::is_some) {
            self.add_probe(Probe { step, span, is_branch: false, values });
        }
    }

    pub fn probe_read(&mut self, value: &Expr) {
        if matches!(value.root().kind, ExprKind::Variable(..)) {
            self.probe_values(Step::Read, value.span, [self.probed_value(value, value.span), None]);
        }
    }

    pub fn probe_comparison(&mut self, value: &Expr) {
        // The sides are in the instruction's order, and `a > b` is written as `b < a`.
        let sides = match &value.kind {
            ExprKind::Binary(Operator::Less | Operator::LessOrEqual | DIFFERENCE, a, b)
            | ExprKind::Equal(a, b, _) => [a, b],
            ExprKind::Binary(Operator::Greater | Operator::GreaterOrEqual, a, b) => [b, a],
            _ => return,
        };
        let values = sides.map(|side| self.probed_value(side, value.span));
        self.probe_values(Step::Compare, value.span, values);
    }

    /// `compared` is given if the jump instruction itself compares that value with a number.
    pub fn probe_branch(&mut self, test: &Expr, compared: Option<&Expr>) {
        // The test of a `repeat` or a `for` is not in the text, and has its statement's span.
        if test.span == self.span() {
            return;
        }
        let values = [None, compared.and_then(|value| self.probed_value(value, test.span))];
        self.add_probe(Probe { step: Step::Test, span: test.span, is_branch: true, values });
    }

    /// Probes the left side of an `and` or an `or`, unless it has a probe of another kind.
    pub fn probe_short_circuit(&mut self, left: &Expr) {
        if matches!(left.kind, ExprKind::Local(_) | ExprKind::Call(..) | ExprKind::Primitive(..)) {
            self.probe_values(Step::Test, left.span, [Some((left.span, Kind::Bool)), None]);
        }
    }
}
