//! `expect`, and the values that it reports when it fails.

use spirant_vm::limits;
use spirant_vm::program::{Expectation, Kind};

use crate::check::expressions::operators::ordering;
use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::hir::{Expr, ExprKind, Operator, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

/// In seconds. A measurement must hold one whole block, wherever in a quantum it begins.
const SHORTEST_MEASUREMENT: f64 = 0.5;

impl Checker<'_> {
    pub fn expect(
        &mut self,
        expr: &ast::Expr,
        range: Option<&(ast::Expr, ast::Expr)>,
        span: Span,
    ) -> StatementKind {
        self.body.record_game_change("`expect`", span);
        let text = self.snippet(range.map_or(expr.span, |(_, high)| expr.span.to(high.span)));
        if let Some(statement) = self.expect_loudness(expr, range, &text, span) {
            return statement;
        }

        let mut parts = Vec::new();
        let test = if let Some((low, high)) = range {
            let (mut values, ty) = self.values_of_one_unit(&[expr, low, high], "this range");
            for value in &mut values {
                self.observe(value, None, &mut parts);
            }
            self.is_in_range(values, &ty, span)
        } else {
            let mut test = self.value_as(expr, &Type::Bool, "`expect`");
            self.observe(&mut test, None, &mut parts);
            test
        };
        let expectation = self.declarations.add_expectation(Expectation { text, parts });
        StatementKind::Expect { test, expectation }
    }

    /// `values` are a value and the ends of its range, which are both included.
    fn is_in_range(&mut self, values: Vec<Expr>, ty: &Type, span: Span) -> Expr {
        let Ok([value, low, high]) = <[Expr; 3]>::try_from(values) else {
            return Expr::error(span);
        };
        if let Some((from, to)) = self.known_number(&low).zip(self.known_number(&high)) {
            self.check_range_order(from, to, low.span, high.span);
        }
        let local = self.temporary(ty);
        let is_above = ordering(Operator::GreaterOrEqual, local.read(span), low, span);
        let is_below = ordering(Operator::LessOrEqual, local.read(span), high, span);
        let both = ExprKind::And(is_above.into(), is_below.into());
        local.let_in(value, Expr::single(both, Type::Bool, span))
    }

    /// Checks an `expect` that bounds a `loudness`, if this is one.
    fn expect_loudness(
        &mut self,
        expr: &ast::Expr,
        range: Option<&(ast::Expr, ast::Expr)>,
        text: &str,
        span: Span,
    ) -> Option<StatementKind> {
        use ast::Operator::{Greater, GreaterOrEqual, Less, LessOrEqual};
        let (call, low, high) = match (&expr.kind, range) {
            (_, Some((low, high))) => (expr, Some(low), Some(high)),
            (ast::ExprKind::Binary(Less | LessOrEqual, call, high), _) => {
                (&**call, None, Some(&**high))
            }
            (ast::ExprKind::Binary(Greater | GreaterOrEqual, call, low), _) => {
                (&**call, Some(&**low), None)
            }
            _ => return None,
        };
        let ast::ExprKind::Call(callee, arguments) = &call.kind else { return None };
        if !self.is_built_in(callee, "loudness") {
            return None;
        }
        if !self.body.is_test() || self.body.is_in_handler() {
            let fix = "move it there; `spirant render` prints the loudness of a scene";
            self.diagnostics.error(call.span, "only a test's own statements measure loudness", fix);
        }
        self.body.record(Effect::Wait, "`loudness`", span);
        let Some(args) = self.builtin_arguments("loudness", arguments, call.span) else {
            return Some(StatementKind::Expr(Expr::error(span)));
        };

        let bus = self.bus_value(args[0], "`loudness`");
        let seconds = self.constant(args[1], &Type::TIME, "`over`").unwrap_or(SHORTEST_MEASUREMENT);
        if seconds < SHORTEST_MEASUREMENT {
            let message = "loudness is measured in blocks of 400ms";
            self.diagnostics.error(args[1].span, message, "measure for 500ms or more");
        }
        let time = || Expr::number(seconds, Type::TIME, span);
        let mut operands = vec![bus, time()];
        for (bound, open) in [(low, f64::MIN), (high, f64::MAX)] {
            let bound = self.optional_value_as(bound, &Type::GAIN, "a loudness");
            operands.push(bound.unwrap_or_else(|| Expr::number(open, Type::GAIN, span)));
        }
        let expectation = Expectation { text: text.into(), parts: Vec::new() };
        let expectation = self.declarations.add_expectation(expectation);
        Some(StatementKind::Block(vec![
            StatementKind::Measure(expectation, Expr::row(operands, span)).at(span),
            StatementKind::Wait(time()).at(span),
        ]))
    }

    /// Marks `value` and its operands to be reported, where the text does not show them already.
    /// The text and the kind of each one that is marked go into `parts`.
    fn observe(&self, value: &mut Expr, parent: Option<Span>, parts: &mut Vec<(String, Kind)>) {
        let span = value.span;
        let text = self.snippet(span);
        // An operand with its parent's span was made by the checker, and is not in the text.
        let is_observed = is_informative(value)
            && parent != Some(span)
            && parts.len() < limits::EVENT_VALUES
            && parts.iter().all(|(known, _)| *known != text);
        let index = parts.len();
        if is_observed {
            parts.push((text, value.ty.kind()));
        }

        match &mut value.kind {
            ExprKind::Binary(_, left, right)
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right)
            | ExprKind::Equal(left, right, _) => {
                self.observe(left, Some(span), parts);
                self.observe(right, Some(span), parts);
            }
            ExprKind::Unary(_, operand) => self.observe(operand, Some(span), parts),
            ExprKind::Call(_, arguments) if value.ty == Type::Bool => {
                if let ExprKind::Build { pieces, .. } = &mut arguments.kind {
                    for piece in pieces {
                        self.observe(&mut piece.value, Some(span), parts);
                    }
                }
            }
            _ => {}
        }

        if is_observed {
            let inner = std::mem::replace(value, Expr::error(span));
            *value = inner.wrap(|inner| ExprKind::Observe(index, inner));
        }
    }
}

/// Whether the report gains from this value. A literal is in the text already, the result of a
/// comparison follows from its operands, and a record or a table does not fit in one slot.
fn is_informative(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Number(_)
        | ExprKind::Zeros
        | ExprKind::Bucket(_)
        | ExprKind::Take(_)
        | ExprKind::Sound(_)
        | ExprKind::Bus(_)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Equal(..) => false,
        ExprKind::Binary(..) | ExprKind::Unary(..) if value.ty == Type::Bool => false,
        _ => !value.ty.is_record_or_table(),
    }
}
