//! Works out values that must be known before anything plays.

use std::collections::HashMap;

use spirant_vm::program::{Keys, take};
use spirant_vm::{CurveId, Program};

use super::{Checker, Constant};
use crate::hir::{Expr, ExprKind, LocalId, Operator, Primitive};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    /// `what` is "a default", or whatever else must be constant.
    pub(super) fn evaluate(&mut self, value: &Expr, what: &str) -> Option<Vec<f64>> {
        match self.evaluator().slots(value) {
            Ok(slots) if slots.iter().all(|slot| slot.is_finite()) => return Some(slots),
            Ok(_) => {
                _ = self.error(
                    value.span,
                    "this does not work out to a finite number",
                    "look for a division by 0",
                )
            }
            Err(Obstacle::Changing(span)) => {
                let message =
                    format!("{what} is fixed before anything plays, and this is only known later");
                self.error(span, message, "use numbers and constants here");
            }
            Err(Obstacle::Broken) => {}
        }
        None
    }

    /// The value, if it is known already. It is no error if not.
    pub(super) fn known_number(&self, value: &Expr) -> Option<f64> {
        self.evaluator().slots(value).ok()?.first().copied().filter(|number| number.is_finite())
    }

    pub(super) fn constant(&mut self, written: &ast::Expr, ty: &Type, needer: &str) -> Option<f64> {
        let value = self.value_as(written, ty, needer);
        self.evaluate(&value, needer)?.first().copied()
    }

    pub(super) fn constant_range(
        &mut self,
        low: &ast::Expr,
        high: Option<&ast::Expr>,
        ty: &Type,
        needer: &str,
    ) -> Option<[f64; 2]> {
        let from = self.constant(low, ty, needer);
        let Some(high) = high else { return Some([from?; 2]) };
        let to = self.constant(high, ty, needer)?;
        self.is_rising(from?, to, low.span, high.span).then_some([from?, to])
    }

    pub(super) fn is_rising(&mut self, from: f64, to: f64, low: Span, high: Span) -> bool {
        if from > to {
            let fix = format!("write `{}..{}`", self.written(high), self.written(low));
            self.error(low.to(high), "a range has its low end first", fix);
        }
        from <= to
    }

    fn evaluator(&self) -> Evaluator<'_> {
        Evaluator { program: &self.program, constants: &self.constants, locals: HashMap::new() }
    }
}

enum Obstacle {
    Broken,
    Changing(Span),
}

struct Evaluator<'a> {
    program: &'a Program,
    constants: &'a [Constant],
    locals: HashMap<LocalId, Vec<f64>>,
}

impl Evaluator<'_> {
    fn number(&mut self, value: &Expr) -> Result<f64, Obstacle> {
        self.slots(value)?.first().copied().ok_or(Obstacle::Broken)
    }

    fn slots(&mut self, value: &Expr) -> Result<Vec<f64>, Obstacle> {
        let mut slots = match &value.kind {
            _ if value.is_broken() => return Err(Obstacle::Broken),
            ExprKind::Zeros => Vec::new(),
            ExprKind::Local(id) => {
                self.locals.get(id).ok_or(Obstacle::Changing(value.span))?.clone()
            }
            ExprKind::Constant(id) if self.constants[id.index()].has_value => {
                self.program.constants[id.index()].value.clone()
            }
            ExprKind::Part { whole, offset, key } => {
                let whole = self.slots(whole)?;
                let key = key.as_ref().map_or(Ok(0.0), |key| self.number(key))? as usize;
                whole.into_iter().skip(offset + key * value.width).collect()
            }
            ExprKind::Entry { whole, keys, key } => {
                let whole = self.slots(whole)?;
                let index = Keys::find(&whole[..keys.count()], self.number(key)?);
                whole.into_iter().skip(keys.head() + index * value.width).collect()
            }
            ExprKind::Build { base, pieces } => {
                let mut slots =
                    base.as_ref().map_or(Ok(vec![0.0; value.width]), |base| self.slots(base))?;
                for piece in pieces {
                    let new = self.slots(&piece.value)?;
                    for &offset in &piece.offsets {
                        let pairs = slots.iter_mut().skip(offset).zip(&new);
                        pairs.for_each(|(slot, new)| {
                            *slot = if piece.adds { *slot + new } else { *new }
                        });
                    }
                }
                slots
            }
            ExprKind::Let(id, bound, body) => {
                let bound = self.slots(bound)?;
                self.locals.insert(*id, bound);
                self.slots(body)?
            }
            ExprKind::If(branches, otherwise) => {
                let mut chosen = &**otherwise;
                for (test, branch) in branches {
                    if self.number(test)? != 0.0 {
                        chosen = branch;
                        break;
                    }
                }
                self.slots(chosen)?
            }
            _ => vec![self.single(value)?],
        };
        slots.resize(value.width, 0.0);
        Ok(slots)
    }

    fn single(&mut self, value: &Expr) -> Result<f64, Obstacle> {
        Ok(match &value.kind {
            ExprKind::Broken | ExprKind::Constant(_) => return Err(Obstacle::Broken),
            ExprKind::Number(number) => *number,
            ExprKind::Bucket(id) => id.to_value(),
            ExprKind::Curve(id) => id.to_value(),
            ExprKind::Sound(id) => id.to_value(),
            ExprKind::Take(id) => id.to_value(),
            ExprKind::Unary(function, a) => function.apply(self.number(a)?),
            ExprKind::Binary(operator, a, b) => apply(*operator, self.number(a)?, self.number(b)?),
            ExprKind::And(a, b) => f64::from(self.number(a)? != 0.0 && self.number(b)? != 0.0),
            ExprKind::Or(a, b) => f64::from(self.number(a)? != 0.0 || self.number(b)? != 0.0),
            ExprKind::Same(a, b, compared) => {
                let (a, b) = (self.slots(a)?, self.slots(b)?);
                f64::from(compared.iter().all(|slot| a.get(slot.offset) == b.get(slot.offset)))
            }
            ExprKind::Primitive(Primitive::Curve, operands) => {
                let curve = CurveId::from_value(self.number(&operands[0])?);
                let x = self.number(&operands[1])?;
                curve.map_or(0.0, |id| self.program.curves[id.index()].at(x))
            }
            ExprKind::Primitive(Primitive::Length, operands) => {
                let slots: [f64; take::WIDTH] =
                    self.slots(&operands[0])?.try_into().map_err(|_| Obstacle::Broken)?;
                self.program.length(&slots, spirant_vm::LanguageId(0))
            }
            _ => return Err(Obstacle::Changing(value.span)),
        })
    }
}

fn apply(operator: Operator, a: f64, b: f64) -> f64 {
    match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Less => f64::from(a < b),
        Operator::LessOrEqual => f64::from(a <= b),
        Operator::Greater => f64::from(a > b),
        Operator::GreaterOrEqual => f64::from(a >= b),
        Operator::Function(function) => function.apply(a, b),
    }
}
