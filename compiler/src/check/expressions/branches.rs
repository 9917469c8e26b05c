//! `if` and `match`, as statements and as values. A `match` becomes an `if` over its subject.

use crate::check::state::Checker;
use crate::hir::{Block, Expr, ExprKind, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Branches, Match};
use crate::types::Type;

/// Checks the value of one branch, given a hint.
pub type CheckBranch<'f, 'a> =
    &'f mut dyn FnMut(&mut Checker<'a>, &ast::Expr, Option<&Type>) -> Expr;

impl<'a> Checker<'a> {
    fn if_tests<T>(&mut self, branches: &Branches<T>) -> Vec<Expr> {
        branches.tested.iter().map(|(test, _)| self.value_as(test, &Type::Bool, "`if`")).collect()
    }

    pub fn if_statement(&mut self, branches: &Branches<ast::Block>) -> StatementKind {
        let tests = self.if_tests(branches);
        let mut tested = Vec::new();
        for (test, (_, block)) in tests.into_iter().zip(&branches.tested) {
            tested.push((test, self.block(block)));
        }
        let otherwise = self.block(branches.otherwise.as_deref().unwrap_or_default());
        StatementKind::If(tested, otherwise)
    }

    pub fn match_statement(&mut self, matched: &Match<ast::Block>, span: Span) -> StatementKind {
        let arms = self.arm_tests(matched, span);
        let mut blocks: Vec<Block> =
            matched.arms.iter().map(|(_, block)| self.block(block)).collect();
        let otherwise = blocks.pop().unwrap_or_default();
        let tested = arms.tests.into_iter().zip(blocks).collect();
        StatementKind::Block(vec![
            StatementKind::Let(arms.local.id, arms.subject).at(span),
            StatementKind::If(tested, otherwise).at(span),
        ])
    }

    /// Checks an `if` or a `match` that gives a value, with `check_branch` for each branch.
    pub fn branching_value(
        &mut self,
        expr: &ast::Expr,
        hint: Option<&Type>,
        check_branch: CheckBranch<'_, 'a>,
    ) -> Expr {
        let span = expr.span;
        match &expr.kind {
            ast::ExprKind::If(branches) => {
                let tests = self.if_tests(branches);
                let mut exprs: Vec<_> = branches.tested.iter().map(|(_, value)| value).collect();
                exprs.extend(&branches.otherwise);
                let value = self.join_branches(tests, &exprs, hint, check_branch, span);
                if branches.otherwise.is_none() {
                    let message = "an `if` that gives a value needs an `else`";
                    return self.fail(span, message, "add `else { … }`");
                }
                value
            }
            ast::ExprKind::Match(matched) => {
                let arms = self.arm_tests(matched, span);
                let exprs: Vec<_> = matched.arms.iter().map(|(_, value)| value).collect();
                let value = self.join_branches(arms.tests, &exprs, hint, check_branch, span);
                arms.local.let_in(arms.subject, value)
            }
            _ => check_branch(self, expr, hint),
        }
    }

    /// Makes an `if` of the branches, of which the last has no test.
    fn join_branches(
        &mut self,
        tests: Vec<Expr>,
        exprs: &[&ast::Expr],
        hint: Option<&Type>,
        check_branch: CheckBranch<'_, 'a>,
        span: Span,
    ) -> Expr {
        let values = self.sibling_values(exprs, hint, check_branch);
        let (mut values, ty) = self.unify(values, hint, "each branch");
        let Some(otherwise) = values.pop() else { return Expr::error(span) };
        let tested = tests.into_iter().zip(values).collect();
        self.typed(ExprKind::If(tested, otherwise.into()), ty, span)
    }

    /// Checks values that should share a type, and returns them in the order of `exprs`.
    ///
    /// Those that may be bare members of an enum are checked last, so that the type of another
    /// value can say which enum is meant.
    pub fn sibling_values(
        &mut self,
        exprs: &[&ast::Expr],
        hint: Option<&Type>,
        check: CheckBranch<'_, 'a>,
    ) -> Vec<Expr> {
        let mut order: Vec<usize> = (0..exprs.len()).collect();
        order.sort_by_key(|&index| self.may_be_member(exprs[index]));

        let mut hint = hint.cloned();
        let mut values = Vec::new();
        for index in order {
            let value = check(self, exprs[index], hint.as_ref());
            let is_useful_hint = matches!(
                value.ty,
                Type::Enum(_) | Type::Table(..) | Type::Keyed(..) | Type::Bucket
            );
            if hint.is_none() && is_useful_hint {
                hint = Some(value.ty.clone());
            }
            values.push((index, value));
        }
        values.sort_by_key(|&(index, _)| index);
        values.into_iter().map(|(_, value)| value).collect()
    }
}
