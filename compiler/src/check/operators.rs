//! Arithmetic with units, and comparisons.

use spirant_vm::math::{Binary, Unary};
use spirant_vm::program::{Unit, take};

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{Compared, Expr, ExprKind, Operator};
use crate::source::Span;
use crate::syntax::ast::{self, Operator as Written};
use crate::types::Type;

fn has_unit(value: &Expr) -> bool {
    value.ty.unit().is_some_and(|unit| unit != Unit::Number)
}

/// Values with a unit are compared through their difference, so that `100ms + 200ms` is `300ms`.
fn forgiving(a: Expr, b: Expr, span: Span) -> [Expr; 2] {
    if !has_unit(&a) {
        return [a, b];
    }
    [
        Expr::binary(Operator::Function(Binary::Difference), a, b, Type::NUMBER, span),
        Expr::number(0.0, Type::NUMBER, span),
    ]
}

pub(super) fn ordered(operator: Operator, a: Expr, b: Expr, span: Span) -> Expr {
    let [a, b] = forgiving(a, b, span);
    Expr::binary(operator, a, b, Type::Bool, span)
}

impl Checker<'_> {
    pub(super) fn negation(&mut self, inner: &ast::Expr, span: Span) -> Expr {
        let inner = self.value(inner, None);
        match inner.kind {
            _ if inner.is_broken() => inner,
            _ if inner.ty.unit().is_none() => self.error(
                span,
                format!("{} cannot be negative", self.describe(&inner.ty)),
                "remove the `-`",
            ),
            ExprKind::Number(number) => Expr::number(Unary::Negate.apply(number), inner.ty, span),
            _ => Expr {
                ty: inner.ty.clone(),
                width: 1,
                span,
                kind: ExprKind::Unary(Unary::Negate, inner.into()),
            },
        }
    }

    pub(super) fn binary(
        &mut self,
        written: Written,
        a: &ast::Expr,
        b: &ast::Expr,
        span: Span,
    ) -> Expr {
        let operator = match written {
            Written::And | Written::Or => {
                let [a, b] = [a, b].map(|side| {
                    self.value_as(
                        side,
                        &Type::Bool,
                        if written == Written::And { "`and`" } else { "`or`" },
                    )
                    .into()
                });
                return Expr::single(
                    if written == Written::And { ExprKind::And(a, b) } else { ExprKind::Or(a, b) },
                    Type::Bool,
                    span,
                );
            }
            Written::Equal | Written::Unequal => {
                let [a, b] = self.sides(a, b);
                let same = self.same(a, b, span);
                return if written == Written::Equal {
                    same
                } else {
                    Expr::single(ExprKind::Unary(Unary::Not, same.into()), Type::Bool, span)
                };
            }
            Written::Less => return self.order(Operator::Less, a, b, span),
            Written::LessOrEqual => return self.order(Operator::LessOrEqual, a, b, span),
            Written::Greater => return self.order(Operator::Greater, a, b, span),
            Written::GreaterOrEqual => return self.order(Operator::GreaterOrEqual, a, b, span),
            Written::Add => Operator::Add,
            Written::Subtract => Operator::Subtract,
            Written::Multiply => Operator::Multiply,
            Written::Divide => Operator::Divide,
            Written::Remainder => Operator::Function(Binary::Remainder),
        };
        let [a, b] = [a, b].map(|side| self.value(side, None));
        let ty = self.arithmetic_type(operator, &a, &b, span);
        let operator = match operator {
            Operator::Divide if has_unit(&b) => Operator::Function(Binary::Ratio),
            Operator::Function(Binary::Remainder) if has_unit(&b) => {
                Operator::Function(Binary::Leftover)
            }
            other => other,
        };
        Expr::binary(operator, a, b, ty, span)
    }

    pub(super) fn arithmetic_type(
        &mut self,
        operator: Operator,
        a: &Expr,
        b: &Expr,
        span: Span,
    ) -> Type {
        let is_whole = a.ty == Type::Int && b.ty == Type::Int && operator != Operator::Divide;
        match (operator, a.ty.unit(), b.ty.unit()) {
            _ if a.is_broken() || b.is_broken() => Type::Unknown,
            _ if is_whole => Type::Int,
            (Operator::Multiply | Operator::Divide, Some(unit), Some(Unit::Number))
            | (Operator::Multiply, Some(Unit::Number), Some(unit)) => Type::Measure(unit),
            (Operator::Divide, Some(unit), Some(other)) if unit == other => Type::NUMBER,
            (
                Operator::Add | Operator::Subtract | Operator::Function(_),
                Some(unit),
                Some(other),
            ) if unit == other => Type::Measure(unit),
            _ => {
                let [first, second] = [a, b].map(|side| {
                    self.describe(if side.ty == Type::Int { &Type::NUMBER } else { &side.ty })
                });
                let message = match operator {
                    Operator::Add => format!("{first} and {second} cannot be added"),
                    Operator::Subtract => format!("{second} cannot be taken from {first}"),
                    Operator::Multiply => format!("{first} cannot be multiplied by {second}"),
                    _ => format!("{first} cannot be divided by {second}"),
                };
                let fix = match (a.ty.unit(), b.ty.unit()) {
                    (None, _) => self.way_to(a, &Type::NUMBER),
                    (_, None) => self.way_to(b, &Type::NUMBER),
                    _ if matches!(operator, Operator::Multiply | Operator::Divide) => {
                        self.way_to(b, &Type::NUMBER)
                    }
                    (Some(Unit::Number), _) => self.way_to(a, &b.ty),
                    (_, Some(Unit::Number)) => self.way_to(b, &a.ty),
                    _ => Some("both sides need the same unit".into()),
                };
                self.report(Diagnostic::error(span, message).maybe_fix(fix)).ty
            }
        }
    }

    pub(super) fn may_be_member(&self, written: &ast::Expr) -> bool {
        matches!(&written.kind, ast::ExprKind::Name(name) if self.members.contains_key(name.as_str()))
    }

    /// Each side may be a bare member of the other's enum.
    fn sides(&mut self, a: &ast::Expr, b: &ast::Expr) -> [Expr; 2] {
        let is_swapped = (self.may_be_member(a) && !self.may_be_member(b))
            || matches!(a.kind, ast::ExprKind::Table(_));
        let (first, second) = if is_swapped { (b, a) } else { (a, b) };
        let first = self.value(first, None);
        let second = self.value(second, Some(&first.ty).filter(|ty| **ty != Type::None));
        if is_swapped { [second, first] } else { [first, second] }
    }

    fn order(&mut self, operator: Operator, a: &ast::Expr, b: &ast::Expr, span: Span) -> Expr {
        let sides = self.sides(a, b);
        let ([a, b], ty) = self.unify_pair(sides, "this comparison");
        if ty.unit().is_none() && !matches!(ty, Type::Enum(_) | Type::Unknown) {
            self.error(
                span,
                format!("only numbers and enums have an order, and this is {}", self.describe(&ty)),
                "compare with `==`",
            );
        }
        ordered(operator, a, b, span)
    }

    pub(super) fn unify_pair(&mut self, pair: [Expr; 2], needer: &str) -> ([Expr; 2], Type) {
        let span = pair[0].span;
        let (pair, ty) = self.unify(pair.into(), None, needer);
        (pair.try_into().unwrap_or([span; 2].map(Expr::broken)), ty)
    }

    pub(super) fn same(&mut self, a: Expr, b: Expr, span: Span) -> Expr {
        let is_with_none = a.ty == Type::None || b.ty == Type::None;
        let ([a, b], ty) = self.unify_pair([a, b], "this comparison");
        let ([a, b], mut compared) = (forgiving(a, b, span), Vec::new());
        self.compared_slots(&ty, 0, &mut compared);
        if is_with_none {
            compared.truncate(1);
        } else if self.has_keyed_table(&ty) {
            return self.error(
                span,
                "a table keyed by ints or emitters cannot be compared",
                "compare its entries",
            );
        }
        Expr::single(ExprKind::Same(a.into(), b.into(), compared), Type::Bool, span)
    }

    fn compared_slots(&self, ty: &Type, offset: usize, slots: &mut Vec<Compared>) {
        let plain = |offset| Compared { offset, is_emitter: false };
        match ty {
            Type::Take => slots.extend((offset..offset + take::TAG).map(plain)),
            Type::Record(id) => {
                slots.push(plain(offset));
                let fields = self.laid_out(&self.records[id.index()].fields, offset + 1);
                fields.for_each(|(offset, field)| self.compared_slots(&field.ty, offset, slots));
            }
            Type::Table(key, entry) => {
                (0..self.member_count(*key)).for_each(|index| {
                    self.compared_slots(entry, offset + index * self.width(entry), slots)
                });
            }
            _ => slots.push(Compared { offset, is_emitter: *ty == Type::Emitter }),
        }
    }
}
