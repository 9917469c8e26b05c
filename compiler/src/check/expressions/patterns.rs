//! Turns the patterns of a `match` into tests of its subject.

use super::coverage::{Bound, Interval};
use super::operators::ordering;
use crate::check::state::Checker;
use crate::check::state::body::Temporary;
use crate::hir::{Expr, ExprKind, Operator};
use crate::source::Span;
use crate::syntax::ast::{self, Match, Pattern, PatternKind};
use crate::types::Type;

pub struct ArmTests {
    pub subject: Expr,
    /// The local from which the tests read the subject.
    pub local: Temporary,
    /// A test for each arm but the last, which takes whatever is left.
    pub tests: Vec<Expr>,
}

impl Checker<'_> {
    pub fn arm_tests<T>(&mut self, matched: &Match<T>, span: Span) -> ArmTests {
        let subject = self.value(&matched.subject, None);
        let local = self.temporary(&subject.ty);
        let error_count = self.diagnostics.error_count();

        let mut has_error = subject.is_error();
        let mut tests = Vec::new();
        let mut intervals = Vec::new();
        for (patterns, _) in &matched.arms {
            let mut alternatives = Vec::new();
            for pattern in patterns {
                let (test, interval) = self.pattern(pattern, &local);
                has_error |= test.is_error();
                alternatives.push(test);
                intervals.push(interval);
            }
            tests.push(any_of(alternatives));
        }

        // A bound that depends on an unknown length would show as a gap that is not there.
        let are_bounds_known = !has_error && !self.assets.lacks_length();
        if are_bounds_known && self.diagnostics.error_count() == error_count {
            let head = Span { end: matched.subject.span.end, ..span };
            self.check_coverage(&subject, &intervals, head);
        }
        tests.pop();
        ArmTests { subject, local, tests }
    }

    /// Returns a pattern's test, and the values that it is known to match.
    fn pattern(&mut self, pattern: &Pattern, subject: &Temporary) -> (Expr, Interval) {
        let span = pattern.span;
        match &pattern.kind {
            PatternKind::Wildcard => (Expr::bool(true, span), Interval::everything(span)),
            PatternKind::Value(value) => self.value_pattern(value, subject, span),
            PatternKind::Range(..) if !subject.ty.is_ordered() => {
                let found = self.describe(&subject.ty);
                let message =
                    format!("a range matches numbers and enums, and this `match` is on {found}");
                (self.fail(span, message, "name the values"), Interval::everything(span))
            }
            PatternKind::Range(low, high) => {
                self.range_pattern(low.as_ref(), high.as_ref(), subject, span)
            }
        }
    }

    fn value_pattern(
        &mut self,
        expr: &ast::Expr,
        subject: &Temporary,
        span: Span,
    ) -> (Expr, Interval) {
        let ty = &subject.ty;
        let value = self.value(expr, Some(ty));
        let is_scalar = ty.unit().is_some() || matches!(ty, Type::Bool | Type::Enum(_));
        let interval = match self.known_number(&value) {
            Some(number) if is_scalar => {
                Interval { low: Bound::At(number), high: Bound::At(number.next_up()), span }
            }
            _ => Interval { low: Bound::Unknown, high: Bound::Unknown, span },
        };
        if value.is_error() {
            return (value, interval);
        }
        (self.equality(subject.read(span), value, span), interval)
    }

    fn range_pattern(
        &mut self,
        low: Option<&ast::Expr>,
        high: Option<&ast::Expr>,
        subject: &Temporary,
        span: Span,
    ) -> (Expr, Interval) {
        // The ends need not be whole numbers, even if the subject is one.
        let ty = subject.ty.unit().map_or(subject.ty.clone(), Type::Measure);
        let mut interval = Interval::everything(span);
        let mut test: Option<Expr> = None;
        let mut result = Type::Bool;

        for (end, bound, operator) in [
            (low, &mut interval.low, Operator::GreaterOrEqual),
            (high, &mut interval.high, Operator::Less),
        ] {
            let Some(end) = self.optional_value_as(end, &ty, "this `match`") else { continue };
            *bound = match self.known_number(&end) {
                Some(number) => Bound::At(number),
                None => Bound::Symbolic(self.snippet(end.span)),
            };
            if end.is_error() {
                result = Type::Error;
            }

            let mut is_inside = ordering(operator, subject.read(span), end, span);
            is_inside.ty = result.clone();
            test = Some(match test {
                Some(is_above) => {
                    let both = ExprKind::And(is_above.into(), is_inside.into());
                    Expr::single(both, result.clone(), span)
                }
                None => is_inside,
            });
        }

        if let (Bound::At(from), Bound::At(to)) = (&interval.low, &interval.high)
            && let (Some(low), Some(high)) = (low, high)
        {
            self.check_range_order(*from, *to, low.span, high.span);
        }
        (test.unwrap_or_else(|| Expr::bool(true, span)), interval)
    }
}

/// Joins tests with `or`. The tree is balanced, so that a long list does not make it deep.
fn any_of(mut tests: Vec<Expr>) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or_else(|| Expr::error(Span::default()));
    }
    let second_half = tests.split_off(tests.len() / 2);
    let left = any_of(tests);
    let right = any_of(second_half);
    let span = left.span.to(right.span);
    Expr::single(ExprKind::Or(left.into(), right.into()), Type::Bool, span)
}
