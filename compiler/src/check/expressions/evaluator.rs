//! Evaluates a checked expression at compile time.

use std::collections::HashMap;

use spirant_vm::CurveId;
use spirant_vm::program::{Keys, take};

use crate::check::state::assets::Assets;
use crate::check::state::declarations::Declarations;
use crate::hir::{Expr, ExprKind, LocalId, Operator, Piece, Primitive};
use crate::source::Span;

pub enum NotConstant {
    /// The value depends on an error that has been reported, or on a take that is not loaded yet.
    Unavailable,
    /// The part of the value at this place is only known at run time.
    RunTime(Span),
}

pub struct Evaluator<'a, 'p> {
    declarations: &'a Declarations,
    assets: &'a Assets<'p>,
    locals: HashMap<LocalId, Vec<f64>>,
}

impl<'a, 'p> Evaluator<'a, 'p> {
    pub fn new(declarations: &'a Declarations, assets: &'a Assets<'p>) -> Self {
        Self { declarations, assets, locals: HashMap::new() }
    }

    pub fn number(&mut self, value: &Expr) -> Result<f64, NotConstant> {
        self.slots(value)?.first().copied().ok_or(NotConstant::Unavailable)
    }

    pub fn slots(&mut self, value: &Expr) -> Result<Vec<f64>, NotConstant> {
        if value.is_error() {
            return Err(NotConstant::Unavailable);
        }
        let mut slots = match &value.kind {
            ExprKind::Zeros => Vec::new(),
            ExprKind::Local(id) => {
                self.locals.get(id).ok_or(NotConstant::RunTime(value.span))?.clone()
            }
            ExprKind::Constant(id) => {
                self.declarations.constant_value(*id).ok_or(NotConstant::Unavailable)?.to_vec()
            }
            ExprKind::Part { whole, offset, key } => {
                let whole = self.slots(whole)?;
                let index = match key {
                    Some(key) => self.number(key)? as usize,
                    None => 0,
                };
                whole.into_iter().skip(offset + index * value.width).collect()
            }
            ExprKind::Entry { whole, keys, key } => {
                let whole = self.slots(whole)?;
                let index = Keys::find(&whole[..keys.count()], self.number(key)?);
                whole.into_iter().skip(keys.head() + index * value.width).collect()
            }
            ExprKind::Build { base, pieces } => {
                let mut slots = match base {
                    Some(base) => self.slots(base)?,
                    None => vec![0.0; value.width],
                };
                for piece in pieces {
                    self.apply_piece(piece, &mut slots)?;
                }
                slots
            }
            ExprKind::Let(id, bound, body) => {
                let bound = self.slots(bound)?;
                self.locals.insert(*id, bound);
                self.slots(body)?
            }
            ExprKind::If(branches, otherwise) => self.chosen_branch(branches, otherwise)?,
            _ => vec![self.scalar(value)?],
        };
        // This cuts a part to its own width, and fills the rest of a take or a `none` with zeros.
        slots.resize(value.width, 0.0);
        Ok(slots)
    }

    fn apply_piece(&mut self, piece: &Piece, slots: &mut [f64]) -> Result<(), NotConstant> {
        let values = self.slots(&piece.value)?;
        for &offset in &piece.offsets {
            for (slot, &value) in slots.iter_mut().skip(offset).zip(&values) {
                *slot = if piece.adds { *slot + value } else { value };
            }
        }
        Ok(())
    }

    fn chosen_branch(
        &mut self,
        branches: &[(Expr, Expr)],
        otherwise: &Expr,
    ) -> Result<Vec<f64>, NotConstant> {
        for (test, branch) in branches {
            if self.is_true(test)? {
                return self.slots(branch);
            }
        }
        self.slots(otherwise)
    }

    fn is_true(&mut self, test: &Expr) -> Result<bool, NotConstant> {
        Ok(self.number(test)? != 0.0)
    }

    fn scalar(&mut self, value: &Expr) -> Result<f64, NotConstant> {
        let number = match &value.kind {
            ExprKind::Error => return Err(NotConstant::Unavailable),
            ExprKind::Number(number) => *number,
            ExprKind::Bucket(id) => id.to_value(),
            ExprKind::Curve(id) => id.to_value(),
            ExprKind::Sound(id) => id.to_value(),
            ExprKind::Bus(id) => id.to_value(),
            ExprKind::Take(id) => id.to_value(),
            ExprKind::Unary(function, a) => function.apply(self.number(a)?),
            ExprKind::Binary(operator, a, b) => apply(*operator, self.number(a)?, self.number(b)?),
            ExprKind::And(a, b) => f64::from(self.is_true(a)? && self.is_true(b)?),
            ExprKind::Or(a, b) => f64::from(self.is_true(a)? || self.is_true(b)?),
            ExprKind::Equal(a, b, compared) => {
                let a = self.slots(a)?;
                let b = self.slots(b)?;
                f64::from(compared.iter().all(|slot| a.get(slot.offset) == b.get(slot.offset)))
            }
            ExprKind::Primitive(Primitive::Curve, operands) => {
                let curve = CurveId::from_value(self.number(&operands[0])?);
                let x = self.number(&operands[1])?;
                curve.map_or(0.0, |id| self.declarations.curve(id).at(x))
            }
            ExprKind::Primitive(Primitive::CheckIndex, operands) => {
                let index = self.number(&operands[0])?;
                let is_inside = (0.0..self.number(&operands[1])?).contains(&index);
                is_inside.then_some(index).ok_or(NotConstant::RunTime(value.span))?
            }
            ExprKind::Primitive(Primitive::Length, operands) => {
                let slots: [f64; take::WIDTH] =
                    self.slots(&operands[0])?.try_into().map_err(|_| NotConstant::Unavailable)?;
                self.assets.length(&slots).ok_or(NotConstant::Unavailable)?
            }
            _ => return Err(NotConstant::RunTime(value.span)),
        };
        Ok(number)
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
