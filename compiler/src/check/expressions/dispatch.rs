//! Checks an expression of any form.

use spirant_vm::math::Unary;

use crate::check::state::Checker;
use crate::check::state::effect_log::{Effect, Rule};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    /// Checks an expression that must give a value.
    ///
    /// `hint` settles what the expression alone cannot, such as which enum a bare member belongs
    /// to. It is not enforced: [`Self::value_as`] does that.
    pub fn value(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Expr {
        let value = self.value_or_nothing(expr, hint);
        if value.ty == Type::Nothing {
            let fix = "declare one with `-> TYPE`, and `return` it";
            return self.fail(value.span, "this function gives no value", fix);
        }
        value
    }

    /// Like [`Self::value`], but also allows a call of a function that gives no value.
    pub fn value_or_nothing(&mut self, expr: &ast::Expr, hint: Option<&Type>) -> Expr {
        let span = expr.span;
        match &expr.kind {
            ast::ExprKind::Error => Expr::error(span),
            ast::ExprKind::Missing => {
                self.report_missing(span, "these braces need a value", "put one in");
                Expr::error(span)
            }
            ast::ExprKind::Int(number) => Expr::int(*number, span),
            ast::ExprKind::Measure(number, unit) => {
                Expr::number(*number, Type::Measure(*unit), span)
            }
            ast::ExprKind::Bool(truth) => Expr::bool(*truth, span),
            ast::ExprKind::None => Expr::single(ExprKind::Zeros, Type::None, span),
            ast::ExprKind::OwnEmitter => {
                self.body.record(Effect::OwnEmitter, "`self`", span);
                Expr::primitive(Primitive::OwnEmitter, Vec::new(), Type::Emitter, span)
            }
            ast::ExprKind::Text(path) => self.path_value(path, hint, span),
            ast::ExprKind::Name(name) => self.name_value(name, hint, span),
            ast::ExprKind::Field(whole, name) => match self.item_of_expr(expr) {
                Some(item) => self.item_value(item, span),
                None => self.field(whole, name, span),
            },
            ast::ExprKind::Index(table, keys) => self.table_entry(table, keys, span),
            ast::ExprKind::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            ast::ExprKind::Negate(operand) => self.negation(operand, span),
            ast::ExprKind::Not(operand) => {
                let operand = self.value_as(operand, &Type::Bool, "`not`");
                Expr::unary(Unary::Not, operand, Type::Bool, span)
            }
            ast::ExprKind::Binary(operator, left, right) => {
                self.binary(*operator, left, right, span)
            }
            ast::ExprKind::If(_) | ast::ExprKind::Match(_) => {
                self.branching_value(expr, hint, &mut Self::value)
            }
            ast::ExprKind::Table(entries) => self.table_literal(entries, hint, span),
            ast::ExprKind::List(entries) => self.list_literal(entries, hint, span),
            ast::ExprKind::Bucket(entries) => self.inline_bucket(entries, hint, span),
            ast::ExprKind::With(base, changes) => {
                let base = self.value(base, hint);
                self.with_changes(base, changes, span)
            }
            ast::ExprKind::Play(play) => self.play(play, &play.what, span),
        }
    }

    /// Checks a value that is worked out again whenever something that it reads changes. `place` is
    /// "a condition" or "a live setting".
    pub fn reactive_value(
        &mut self,
        expr: &ast::Expr,
        ty: &Type,
        context: &str,
        place: &'static str,
    ) -> Expr {
        let start = self.body.effects().position();
        self.body.set_in_reactive_value(true);
        let value = self.value_as(expr, ty, context);
        self.body.set_in_reactive_value(false);
        self.body.effects().require(Rule::ReadOnly(place), start, expr.span);
        value
    }

    /// Checks a value that has nowhere to go after another error, only to report the errors in it.
    /// Text in quotes is skipped, since it may not have been meant as a path.
    pub fn check_and_discard(&mut self, expr: &ast::Expr) {
        if !matches!(expr.kind, ast::ExprKind::Text(_)) {
            self.value(expr, Some(&Type::Error));
        }
    }
}
