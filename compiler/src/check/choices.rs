//! `if` and `match`, as statements and as values. A `match` becomes an `if` over its subject.

use super::Checker;
use super::body::Kept;
use super::coverage::{Bound, Stretch};
use crate::hir::{Block, Expr, ExprKind, Operator, Statement, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Branches, Match, Pattern, PatternKind};
use crate::types::Type;

/// Checks the value of one branch.
pub(super) type Leaf<'l, 'a> =
    &'l mut dyn FnMut(&mut Checker<'a>, &ast::Expr, Option<&Type>) -> Expr;

struct Tests {
    subject: Expr,
    kept: Kept,
    /// For each arm but the last, which takes what is left.
    tests: Vec<Expr>,
}

impl<'a> Checker<'a> {
    fn conditions<T>(&mut self, branches: &Branches<T>) -> Vec<Expr> {
        branches.tested.iter().map(|(test, _)| self.value_as(test, &Type::Bool, "`if`")).collect()
    }

    pub(super) fn if_statement(&mut self, branches: &Branches<ast::Block>) -> StatementKind {
        let tests = self.conditions(branches);
        let blocks: Vec<Block> =
            branches.tested.iter().map(|(_, block)| self.block(block)).collect();
        let otherwise = branches.otherwise.as_ref().map(|block| self.block(block));
        StatementKind::If(tests.into_iter().zip(blocks).collect(), otherwise.unwrap_or_default())
    }

    pub(super) fn match_statement(
        &mut self,
        choice: &Match<ast::Block>,
        span: Span,
    ) -> StatementKind {
        let Tests { subject, kept, tests } = self.arm_tests(choice, span);
        let mut blocks: Vec<Block> =
            choice.arms.iter().map(|(_, block)| self.block(block)).collect();
        let last = blocks.pop().unwrap_or_default();
        let kinds = [
            StatementKind::Let(kept.id, subject),
            StatementKind::If(tests.into_iter().zip(blocks).collect(), last),
        ];
        StatementKind::Block(kinds.map(|kind| Statement { kind, span }).into())
    }

    /// `written` is an `if` or a `match`.
    pub(super) fn chosen_value(
        &mut self,
        written: &ast::Expr,
        hint: Option<&Type>,
        leaf: Leaf<'_, 'a>,
    ) -> Expr {
        let span = written.span;
        match &written.kind {
            ast::ExprKind::If(branches) => {
                let tests = self.conditions(branches);
                let values =
                    branches.tested.iter().map(|(_, value)| value).chain(&branches.otherwise);
                let value = self.branch_values(tests, values.collect(), hint, leaf, span);
                match branches.otherwise {
                    Some(_) => value,
                    None => self.error(
                        span,
                        "an `if` that gives a value needs an `else`",
                        "add `else { … }`",
                    ),
                }
            }
            ast::ExprKind::Match(choice) => {
                let Tests { subject, kept, tests } = self.arm_tests(choice, span);
                let value = self.branch_values(
                    tests,
                    choice.arms.iter().map(|(_, value)| value).collect(),
                    hint,
                    leaf,
                    span,
                );
                kept.around(subject, value)
            }
            _ => leaf(self, written, hint),
        }
    }

    /// Values that should share a type, so that each may be a bare member of another's enum.
    pub(super) fn alike(
        &mut self,
        written: &[&ast::Expr],
        hint: Option<&Type>,
        leaf: Leaf<'_, 'a>,
    ) -> Vec<Expr> {
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_key(|&index| self.may_be_member(written[index]));
        let (mut values, mut first) = (Vec::new(), None);
        for index in order {
            let value = leaf(self, written[index], hint.or(first.as_ref()));
            first = first.or(Some(value.ty.clone()).filter(|ty| {
                matches!(ty, Type::Enum(_) | Type::Table(..) | Type::Keyed(..) | Type::Bucket)
            }));
            values.push((index, value));
        }
        values.sort_by_key(|&(index, _)| index);
        values.into_iter().map(|(_, value)| value).collect()
    }

    fn branch_values(
        &mut self,
        tests: Vec<Expr>,
        written: Vec<&ast::Expr>,
        hint: Option<&Type>,
        leaf: Leaf<'_, 'a>,
        span: Span,
    ) -> Expr {
        let values = self.alike(&written, hint, leaf);
        let (mut values, ty) = self.unify(values, hint, "each branch");
        let Some(last) = values.pop() else { return Expr::broken(span) };
        self.typed(ExprKind::If(tests.into_iter().zip(values).collect(), last.into()), ty, span)
    }

    fn arm_tests<T>(&mut self, choice: &Match<T>, span: Span) -> Tests {
        let subject = self.value(&choice.subject, None);
        let kept = self.keep(&subject.ty);
        let (mut tests, mut stretches, errors) = (Vec::new(), Vec::new(), self.diagnostics.len());
        let mut is_whole = !subject.is_broken();
        for (patterns, _) in &choice.arms {
            let mut alternatives = Vec::new();
            for pattern in patterns {
                let (test, stretch) = self.pattern(pattern, &kept);
                is_whole &= !test.is_broken();
                alternatives.push(test);
                stretches.push(stretch);
            }
            tests.push(any_of(alternatives));
        }
        if is_whole && self.diagnostics.len() == errors {
            self.check_coverage(
                &subject,
                &stretches,
                Span { end: choice.subject.span.end, ..span },
            );
        }
        tests.pop();
        Tests { subject, kept, tests }
    }

    fn pattern(&mut self, pattern: &Pattern, subject: &Kept) -> (Expr, Stretch) {
        let (span, ty) = (pattern.span, &subject.ty);
        let mut stretch = Stretch { low: Bound::Open, high: Bound::Open, span };
        let test = match &pattern.kind {
            PatternKind::Rest => Expr::number(1.0, Type::Bool, span),
            PatternKind::Value(value) => {
                let value = self.value(value, Some(ty));
                let number = self
                    .known_number(&value)
                    .filter(|_| ty.unit().is_some() || matches!(ty, Type::Bool | Type::Enum(_)));
                (stretch.low, stretch.high) = number
                    .map_or((Bound::Nowhere, Bound::Nowhere), |number| {
                        (Bound::At(number), Bound::At(number.next_up()))
                    });
                if value.is_broken() { value } else { self.same(subject.read(span), value, span) }
            }
            PatternKind::Range(..)
                if ty.unit().is_none() && !matches!(ty, Type::Enum(_) | Type::Unknown) =>
            {
                self.error(
                    span,
                    format!(
                        "a range matches numbers and enums, and this `match` is on {}",
                        self.describe(ty)
                    ),
                    "name the values",
                )
            }
            PatternKind::Range(low, high) => {
                let ty = ty.unit().map_or(ty.clone(), Type::Measure);
                let mut test = Expr::number(1.0, Type::Bool, span);
                for (end, bound, operator) in [
                    (low, &mut stretch.low, Operator::GreaterOrEqual),
                    (high, &mut stretch.high, Operator::Less),
                ] {
                    let Some(end) = end.as_ref().map(|end| self.value_as(end, &ty, "this `match`"))
                    else {
                        continue;
                    };
                    *bound = self
                        .known_number(&end)
                        .map_or_else(|| Bound::Written(self.written(end.span)), Bound::At);
                    let truth = if end.is_broken() || test.is_broken() {
                        Type::Unknown
                    } else {
                        Type::Bool
                    };
                    let inside = Expr {
                        ty: truth.clone(),
                        ..super::operators::ordered(operator, subject.read(span), end, span)
                    };
                    test = if matches!(test.kind, ExprKind::Number(_)) {
                        inside
                    } else {
                        Expr::single(ExprKind::And(test.into(), inside.into()), truth, span)
                    };
                }
                if let (Bound::At(from), Bound::At(to), Some(low), Some(high)) =
                    (&stretch.low, &stretch.high, low, high)
                {
                    self.is_rising(*from, *to, low.span, high.span);
                }
                test
            }
        };
        (test, stretch)
    }
}

/// A balanced tree, so that a long list of alternatives is not a deep one.
fn any_of(mut tests: Vec<Expr>) -> Expr {
    if tests.len() < 2 {
        return tests.pop().unwrap_or(Expr::broken(Span::default()));
    }
    let (second, first) = (any_of(tests.split_off(tests.len() / 2)), any_of(tests));
    let span = first.span.to(second.span);
    Expr::single(ExprKind::Or(first.into(), second.into()), Type::Bool, span)
}
