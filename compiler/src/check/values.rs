//! Checks a value of any form.

use spirant_vm::math::Unary;

use super::Checker;
use super::effects::{Deed, Effect};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, ExprKind as Written};
use crate::types::Type;

impl Checker<'_> {
    /// `hint` settles what the value alone cannot, such as whose member a bare name is. It is not enforced.
    pub(super) fn value(&mut self, written: &ast::Expr, hint: Option<&Type>) -> Expr {
        let value = self.value_or_nothing(written, hint);
        if value.ty == Type::Nothing {
            return self.error(
                value.span,
                "this function gives no value",
                "declare one with `-> TYPE`, and `return` it",
            );
        }
        value
    }

    pub(super) fn value_or_nothing(&mut self, written: &ast::Expr, hint: Option<&Type>) -> Expr {
        let span = written.span;
        match &written.kind {
            Written::Broken => Expr::broken(span),
            Written::Missing => self.absence(span, "these braces need a value", "put one in"),
            Written::Int(number) => Expr::number(*number, Type::Int, span),
            Written::Measure(number, unit) => Expr::number(*number, Type::Measure(*unit), span),
            Written::Bool(truth) => Expr::number(f64::from(*truth), Type::Bool, span),
            Written::None => Expr::single(ExprKind::Zeros, Type::None, span),
            Written::Own => {
                self.note(Deed::Has(Effect::Own, "`self`"), span);
                Expr::single(
                    ExprKind::Primitive(Primitive::OwnEmitter, Vec::new()),
                    Type::Emitter,
                    span,
                )
            }
            Written::Text(path) => self.quoted(path, hint, span),
            Written::Name(name) => self.name(name, hint, span),
            Written::Field(whole, name) => match self.item_in(written) {
                Some(item) => self.item_value(item, span),
                None => self.field(whole, name, span),
            },
            Written::Index(table, keys) => self.entry(table, keys, span),
            Written::Call(callee, arguments) => self.call(callee, arguments, hint, span),
            Written::Negate(inner) => self.negation(inner, span),
            Written::Not(inner) => {
                let inner = self.value_as(inner, &Type::Bool, "`not`");
                Expr::single(ExprKind::Unary(Unary::Not, inner.into()), Type::Bool, span)
            }
            Written::Binary(operator, a, b) => self.binary(*operator, a, b, span),
            Written::If(_) | Written::Match(_) => {
                self.chosen_value(written, hint, &mut Self::value)
            }
            Written::Table(entries) => self.table(entries, hint, span),
            Written::Bucket(entries) => self.bucket_in_place(entries, span),
            Written::With(base, changes) => {
                let base = self.value(base, hint);
                self.changed(base, changes, span)
            }
            Written::Play(play) => self.play(play, &play.what, span),
        }
    }

    pub(super) fn typed(&self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        Expr { kind, width: self.width(&ty), ty, span }
    }
}
