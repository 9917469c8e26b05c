//! What may be written, and by whom: `=`, `+=`, `-=` and `glide`.

use super::Checker;
use super::conversions::fits;
use super::effects::{Deed, Effect};
use crate::hir::{Expr, ExprKind, Operator, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn assign(
        &mut self,
        written: &ast::Expr,
        operator: Option<ast::Operator>,
        value: &ast::Expr,
        span: Span,
    ) -> StatementKind {
        let target = self.value(written, None);
        let target = self.writable(target, written);
        let operator = operator.map(|operator| {
            if operator == ast::Operator::Add { Operator::Add } else { Operator::Subtract }
        });
        let (name, value) = (self.written(written.span), self.value(value, Some(&target.ty)));
        let result = operator.map_or(value.ty.clone(), |operator| {
            self.arithmetic_type(operator, &target, &value, span)
        });
        let value = match (operator, &target.kind) {
            (_, ExprKind::Local(_)) if target.ty == Type::Int && result == Type::NUMBER => self
                .error(
                    value.span,
                    format!("`{name}` holds whole numbers, and this may not be one"),
                    format!("declare it as `{name}: number`, or use `round(…)`"),
                ),
            (Some(_), _) if fits(&result, &target.ty) => value,
            _ => self.convert(value, &target.ty, &format!("`{name}`")),
        };
        StatementKind::Assign { target, operator, value }
    }

    fn writable(&mut self, target: Expr, written: &ast::Expr) -> Expr {
        let (mut part, mut named) = (&target, written);
        while let ExprKind::Part { whole, .. } | ExprKind::Entry { whole, .. } = &part.kind {
            if matches!(part.kind, ExprKind::Part { key: None, .. }) {
                let (whole, field) = (
                    self.written(whole.span),
                    self.written(Span { start: whole.span.end, ..part.span }),
                );
                let fix = format!(
                    "make a changed copy: `{whole} = {whole} with {}: …`",
                    field.trim_start_matches('.')
                );
                return self.error(part.span, "records and takes never change", fix);
            }
            part = whole;
        }
        while let ast::ExprKind::Index(table, _) = &named.kind {
            named = table;
        }
        let name = self.written(named.span);
        match part.kind {
            _ if target.is_broken() => {}
            ExprKind::Local(_) if self.body.local(&name).is_some_and(|local| local.is_fixed) => {
                return self.error(
                    target.span,
                    format!("only its loop changes `{name}`"),
                    "copy it with `let`",
                );
            }
            ExprKind::Local(id) => self.body.locals[id.0].is_assigned = true,
            ExprKind::Variable(id, _) => {
                if self.program.variables[id.index()].input {
                    self.note(
                        Deed::Has(Effect::Game, super::effects::WRITING_AN_INPUT),
                        target.span,
                    );
                }
                self.note(Deed::Has(Effect::Change, "writing a variable"), target.span);
            }
            _ => {
                let what =
                    self.item_in(named).map_or("no variable", |item| self.describe_item(item));
                return self.error(
                    target.span,
                    format!("`{name}` is {what}, and cannot be written"),
                    self.hidden_by(&name).unwrap_or("only a `state` or a `let` can".into()),
                );
            }
        }
        target
    }

    /// A variable, or an entry of one, that can move in a line.
    pub(super) fn glidable(&mut self, written: &ast::Expr) -> Expr {
        let target = self.value(written, None);
        let name = self.written(written.span);
        match (&target.root().kind, &target.ty) {
            (_, Type::Unknown) | (ExprKind::Variable(..), Type::Measure(_)) => target,
            (ExprKind::Variable(..), ty) => self.error(
                written.span,
                format!("`{name}` is {}, which cannot glide", self.describe(ty)),
                "only a `number` or a value with a unit can",
            ),
            _ => self.error(
                written.span,
                format!("only a state glides, and `{name}` is not one"),
                "declare it with `state`",
            ),
        }
    }

    pub(super) fn glide(
        &mut self,
        written: &ast::Expr,
        to: &ast::Expr,
        over: &ast::Expr,
        span: Span,
    ) -> StatementKind {
        let target = self.glidable(written);
        let target = self.writable(target, written);
        let to = self.value_as(to, &target.ty, &format!("`{}`", self.written(written.span)));
        let over = self.value_as(over, &Type::TIME, "`over`");
        StatementKind::Glide { target, line: Expr::row(vec![to, over], span) }
    }
}
