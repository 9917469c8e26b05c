//! What may be written, and by whom: `=`, `+=`, `-=` and `glide`.

use spirant_vm::Adjustment;

use crate::check::state::Checker;
use crate::check::state::effect_log::{Effect, WRITING_AN_INPUT};
use crate::check::types::conversions::is_subtype;
use crate::hir::{Expr, ExprKind, Operator, Primitive, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn assign(
        &mut self,
        target: &ast::Expr,
        operator: Option<ast::Operator>,
        value: &ast::Expr,
        span: Span,
    ) -> StatementKind {
        let name = self.snippet(target.span);
        let operator = operator.map(|operator| match operator {
            ast::Operator::Add => Operator::Add,
            _ => Operator::Subtract,
        });
        let place = self.value(target, None);
        if let ExprKind::Primitive(Primitive::Adjustment(which), _) = place.kind {
            let value = self.value_as(value, &place.ty, &format!("`{name}`"));
            let at_once = Expr::number(0.0, Type::TIME, span);
            return self.adjust(place, which, operator, [value, at_once], span);
        }
        let target = self.write_to(place, target);
        let value = self.value(value, Some(&target.ty));

        let result = match operator {
            Some(operator) => self.arithmetic_type(operator, &target, &value, span),
            None => value.ty.clone(),
        };

        // A local such as `let x = 0` became an int without saying so, and gets its own message.
        let is_int_local = matches!(target.kind, ExprKind::Local(_)) && target.ty == Type::Int;
        let value = if is_int_local && result == Type::NUMBER {
            let message = format!("`{name}` holds whole numbers, and this may not be one");
            let fix = format!("declare it as `{name}: number`, or use `round(…)`");
            self.fail(value.span, message, fix)
        } else if operator.is_some() && is_subtype(&result, &target.ty) {
            value
        } else {
            self.convert(value, &target.ty, &format!("`{name}`"))
        };
        StatementKind::Assign { target, operator, value }
    }

    /// Makes the statement that changes what `read` reads, which is an adjustment of a voice.
    fn adjust(
        &mut self,
        read: Expr,
        which: Adjustment,
        operator: Option<Operator>,
        [mut value, time]: [Expr; 2],
        span: Span,
    ) -> StatementKind {
        self.body.record(Effect::Change, "changing a voice", span);
        let ExprKind::Primitive(adjustment, mut operands) = read.kind else {
            return StatementKind::Expr(Expr::error(span));
        };
        let voice = self.temporary(&Type::Voice);
        if let Some(operator) = operator {
            let old = Expr::primitive(adjustment, vec![voice.read(span)], read.ty.clone(), span);
            value = Expr::binary(operator, old, value, read.ty, span);
        }
        let line = Expr::row(vec![value, time], span);
        StatementKind::Block(vec![
            StatementKind::Let(voice.id, operands.remove(0)).at(span),
            StatementKind::Adjust { voice: voice.read(span), which, operands: line }.at(span),
        ])
    }

    /// Records a write to `target`, which was checked from `expr`. Returns the target, or an error
    /// if it cannot be written.
    fn write_to(&mut self, target: Expr, expr: &ast::Expr) -> Expr {
        if let Some((whole, field)) = target.outermost_field() {
            let whole_text = self.snippet(whole.span);
            let field_text = self.snippet(Span { start: whole.span.end, ..field.span });
            let field_name = field_text.trim_start_matches('.');
            let fix =
                format!("make a changed copy: `{whole_text} = {whole_text} with {field_name}: …`");
            return self.fail(field.span, "records and takes never change", fix);
        }
        if target.is_error() {
            return target;
        }

        let mut root = expr;
        while let ast::ExprKind::Index(table, _) = &root.kind {
            root = table;
        }
        let name = self.snippet(root.span);
        match target.root().kind {
            ExprKind::Local(id) => {
                if self.body.local(&name).is_some_and(|local| local.is_loop_variable) {
                    let message = format!("only its loop changes `{name}`");
                    return self.fail(target.span, message, "copy it with `let`");
                }
                self.body.mark_assigned(id);
            }
            ExprKind::Variable(id, _) => {
                if self.declarations.variable(id).input {
                    self.body.record(Effect::Game, WRITING_AN_INPUT, target.span);
                }
                self.body.record(Effect::Change, "writing a variable", target.span);
            }
            _ => {
                let item = self.item_of_expr(root);
                let what = item.map_or("no variable", |item| self.describe_item(item));
                let message = format!("`{name}` is {what}, and cannot be written");
                let fix = self
                    .shadowing_fix(&name)
                    .unwrap_or_else(|| "only a `state` or a `let` can".into());
                return self.fail(target.span, message, fix);
            }
        }
        target
    }

    /// Checks a variable, or an entry of one, that must be able to glide.
    pub fn glide_target(&mut self, target: Expr) -> Expr {
        let name = self.snippet(target.span);
        let span = target.span;
        match (&target.root().kind, &target.ty) {
            (_, Type::Error) | (ExprKind::Variable(..), Type::Measure(_)) => target,
            (ExprKind::Variable(..), ty) => {
                let message = format!("`{name}` is {}, which cannot glide", self.describe(ty));
                self.fail(span, message, "only a `number` or a value with a unit can")
            }
            _ => {
                let message = format!("only a state glides, and `{name}` is not one");
                self.fail(span, message, "declare it with `state`")
            }
        }
    }

    pub fn glide(
        &mut self,
        target: &ast::Expr,
        to: &ast::Expr,
        over: &ast::Expr,
        span: Span,
    ) -> StatementKind {
        let context = format!("`{}`", self.snippet(target.span));
        let place = self.value(target, None);
        if let ExprKind::Primitive(Primitive::Adjustment(which), _) = place.kind {
            let to = self.value_as(to, &place.ty, &context);
            let over = self.value_as(over, &Type::TIME, "`over`");
            return self.adjust(place, which, None, [to, over], span);
        }
        let place = self.glide_target(place);
        let target = self.write_to(place, target);
        let to = self.value_as(to, &target.ty, &context);
        let over = self.value_as(over, &Type::TIME, "`over`");
        StatementKind::Glide { target, operands: Expr::row(vec![to, over], span) }
    }
}
