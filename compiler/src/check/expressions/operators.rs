//! Arithmetic with units, and comparisons.

use spirant_vm::math::{Binary, Unary};
use spirant_vm::program::{Unit, take};

use crate::check::state::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{ComparedSlot, Expr, ExprKind, Operator};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

fn has_unit(value: &Expr) -> bool {
    value.ty.unit().is_some_and(|unit| unit != Unit::Number)
}

/// Rewrites the sides of a comparison so that it ignores rounding errors. Values with a unit are
/// compared through their difference, so that `100ms + 200ms` equals `300ms`.
fn with_tolerance(left: Expr, right: Expr, span: Span) -> (Expr, Expr) {
    if !has_unit(&left) {
        return (left, right);
    }
    let operator = Operator::Function(Binary::Difference);
    let difference = Expr::binary(operator, left, right, Type::NUMBER, span);
    (difference, Expr::number(0.0, Type::NUMBER, span))
}

/// Makes a comparison such as `<` of two values that have the same type.
pub fn ordering(operator: Operator, left: Expr, right: Expr, span: Span) -> Expr {
    let (left, right) = with_tolerance(left, right, span);
    Expr::binary(operator, left, right, Type::Bool, span)
}

impl Checker<'_> {
    pub fn negation(&mut self, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.value(operand, None);
        if operand.is_error() {
            return operand;
        }
        let ty = operand.ty.clone();
        if ty.unit().is_none() {
            let message = format!("{} cannot be negative", self.describe(&ty));
            return self.fail(span, message, "remove the `-`");
        }
        match operand.kind {
            ExprKind::Number(number) => Expr::number(Unary::Negate.apply(number), ty, span),
            _ => Expr::unary(Unary::Negate, operand, ty, span),
        }
    }

    pub fn binary(
        &mut self,
        operator: ast::Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        match operator {
            ast::Operator::And => self.logical(ExprKind::And, "`and`", left, right, span),
            ast::Operator::Or => self.logical(ExprKind::Or, "`or`", left, right, span),
            ast::Operator::Equal => {
                let (left, right) = self.compared_values(left, right);
                self.equality(left, right, span)
            }
            ast::Operator::NotEqual => {
                let is_equal = self.binary(ast::Operator::Equal, left, right, span);
                Expr::unary(Unary::Not, is_equal, Type::Bool, span)
            }
            ast::Operator::Less => self.order(Operator::Less, left, right, span),
            ast::Operator::LessOrEqual => self.order(Operator::LessOrEqual, left, right, span),
            ast::Operator::Greater => self.order(Operator::Greater, left, right, span),
            ast::Operator::GreaterOrEqual => {
                self.order(Operator::GreaterOrEqual, left, right, span)
            }
            ast::Operator::Add => self.arithmetic(Operator::Add, left, right, span),
            ast::Operator::Subtract => self.arithmetic(Operator::Subtract, left, right, span),
            ast::Operator::Multiply => self.arithmetic(Operator::Multiply, left, right, span),
            ast::Operator::Divide => self.arithmetic(Operator::Divide, left, right, span),
            ast::Operator::Remainder => {
                self.arithmetic(Operator::Function(Binary::Remainder), left, right, span)
            }
        }
    }

    fn logical(
        &mut self,
        join: fn(Box<Expr>, Box<Expr>) -> ExprKind,
        context: &str,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        let left = self.value_as(left, &Type::Bool, context);
        let right = self.value_as(right, &Type::Bool, context);
        Expr::single(join(left.into(), right.into()), Type::Bool, span)
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        let left = self.value(left, None);
        let right = self.value(right, None);
        let ty = self.arithmetic_type(operator, &left, &right, span);
        // Division by a value with a unit has forms of its own, which ignore rounding errors.
        let operator = match operator {
            Operator::Divide if has_unit(&right) => Operator::Function(Binary::Ratio),
            Operator::Function(Binary::Remainder) if has_unit(&right) => {
                Operator::Function(Binary::Leftover)
            }
            other => other,
        };
        Expr::binary(operator, left, right, ty, span)
    }

    /// The type of `left operator right`. This reports operands that do not go together.
    pub fn arithmetic_type(
        &mut self,
        operator: Operator,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> Type {
        if left.is_error() || right.is_error() {
            return Type::Error;
        }
        if left.ty == Type::Int && right.ty == Type::Int && operator != Operator::Divide {
            return Type::Int;
        }
        match (operator, left.ty.unit(), right.ty.unit()) {
            (Operator::Multiply | Operator::Divide, Some(unit), Some(Unit::Number))
            | (Operator::Multiply, Some(Unit::Number), Some(unit)) => Type::Measure(unit),
            (Operator::Divide, Some(unit), Some(other)) if unit == other => Type::NUMBER,
            (
                Operator::Add | Operator::Subtract | Operator::Function(_),
                Some(unit),
                Some(other),
            ) if unit == other => Type::Measure(unit),
            _ => {
                self.report_bad_operands(operator, left, right, span);
                Type::Error
            }
        }
    }

    fn report_bad_operands(&mut self, operator: Operator, left: &Expr, right: &Expr, span: Span) {
        let describe = |side: &Expr| {
            self.describe(if side.ty == Type::Int { &Type::NUMBER } else { &side.ty })
        };
        let first = describe(left);
        let second = describe(right);
        let message = match operator {
            Operator::Add => format!("{first} and {second} cannot be added"),
            Operator::Subtract => format!("{second} cannot be taken from {first}"),
            Operator::Multiply => format!("{first} cannot be multiplied by {second}"),
            _ => format!("{first} cannot be divided by {second}"),
        };

        let is_scaling = matches!(operator, Operator::Multiply | Operator::Divide);
        let fix = match (left.ty.unit(), right.ty.unit()) {
            (None, _) => self.conversion_fix(left, &Type::NUMBER),
            (_, None) => self.conversion_fix(right, &Type::NUMBER),
            _ if is_scaling => self.conversion_fix(right, &Type::NUMBER),
            (Some(Unit::Number), _) => self.conversion_fix(left, &right.ty),
            (_, Some(Unit::Number)) => self.conversion_fix(right, &left.ty),
            _ => Some("both sides need the same unit".into()),
        };
        self.diagnostics.push(Diagnostic::error(span, message).maybe_fix(fix));
    }

    /// Checks the sides of a comparison, with the type of one as the hint for the other. A side
    /// that needs the hint, such as a bare member of an enum, is checked second.
    fn compared_values(&mut self, left: &ast::Expr, right: &ast::Expr) -> (Expr, Expr) {
        let left_needs_hint = (self.may_be_member(left) && !self.may_be_member(right))
            || matches!(left.kind, ast::ExprKind::Table(_) | ast::ExprKind::List(_));
        let (first, second) = if left_needs_hint { (right, left) } else { (left, right) };

        let first = self.value(first, None);
        let hint = (first.ty != Type::None).then_some(&first.ty);
        let second = self.value(second, hint);
        if left_needs_hint { (second, first) } else { (first, second) }
    }

    /// Converts the sides of a comparison to one type, and returns them with that type.
    fn unify_sides(&mut self, left: Expr, right: Expr) -> (Expr, Expr, Type) {
        let (mut sides, ty) = self.unify(vec![left, right], None, "this comparison");
        let right = sides.remove(1);
        let left = sides.remove(0);
        (left, right, ty)
    }

    fn order(
        &mut self,
        operator: Operator,
        left: &ast::Expr,
        right: &ast::Expr,
        span: Span,
    ) -> Expr {
        let (left, right) = self.compared_values(left, right);
        let (left, right, ty) = self.unify_sides(left, right);
        if !ty.is_ordered() {
            let found = self.describe(&ty);
            let message = format!("only numbers and enums have an order, and this is {found}");
            self.diagnostics.error(span, message, "compare with `==`");
        }
        ordering(operator, left, right, span)
    }

    pub fn equality(&mut self, left: Expr, right: Expr, span: Span) -> Expr {
        let is_with_none = left.ty == Type::None || right.ty == Type::None;
        let (left, right, ty) = self.unify_sides(left, right);
        let (left, right) = with_tolerance(left, right, span);

        let mut slots = Vec::new();
        self.collect_compared_slots(&ty, 0, &mut slots);
        if is_with_none {
            // The first slot alone says whether a value is `none`.
            slots.truncate(1);
        } else if self.declarations.contains_keyed_table(&ty) {
            let message = "a table keyed by ints or emitters cannot be compared";
            return self.fail(span, message, "compare its entries");
        }
        Expr::single(ExprKind::Equal(left.into(), right.into(), slots), Type::Bool, span)
    }

    /// Adds the slots that decide whether two values at `offset` are equal.
    fn collect_compared_slots(&self, ty: &Type, offset: usize, slots: &mut Vec<ComparedSlot>) {
        let plain = |offset| ComparedSlot { offset, is_emitter: false };
        match ty {
            Type::Take => slots.extend((offset..offset + take::TAG).map(plain)),
            Type::Record(id) => {
                slots.push(plain(offset));
                for (field_offset, field) in self.declarations.field_layout(*id) {
                    self.collect_compared_slots(&field.ty, offset + field_offset, slots);
                }
            }
            Type::Table(key, entry) => {
                let width = self.declarations.width(entry);
                for index in 0..self.declarations.members(*key).len() {
                    self.collect_compared_slots(entry, offset + index * width, slots);
                }
            }
            _ => slots.push(ComparedSlot { offset, is_emitter: *ty == Type::Emitter }),
        }
    }
}
