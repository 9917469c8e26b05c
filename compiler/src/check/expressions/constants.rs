//! Values that must be known before anything plays.

use super::evaluator::{Evaluator, NotConstant};
use crate::check::state::Checker;
use crate::hir::Expr;
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    /// Works out the slots of a value, or reports why that cannot be done. `context` names what
    /// must be constant, as in "a default".
    pub fn evaluate(&mut self, value: &Expr, context: &str) -> Option<Vec<f64>> {
        match Evaluator::new(&self.declarations, &self.assets).slots(value) {
            Ok(slots) if slots.iter().all(|slot| slot.is_finite()) => return Some(slots),
            Ok(_) => {
                let message = "this does not work out to a finite number";
                self.diagnostics.error(value.span, message, "look for a division by 0");
            }
            Err(NotConstant::RunTime(span)) => {
                let message = format!(
                    "{context} is fixed before anything plays, and this is only known later"
                );
                self.diagnostics.error(span, message, "use numbers and constants here");
            }
            Err(NotConstant::Unavailable) => {}
        }
        None
    }

    /// The value as a number, if it is constant. It is no error if it is not.
    pub fn known_number(&self, value: &Expr) -> Option<f64> {
        let number = Evaluator::new(&self.declarations, &self.assets).number(value).ok()?;
        number.is_finite().then_some(number)
    }

    /// Checks and works out a constant that fills one slot.
    pub fn constant(&mut self, expr: &ast::Expr, ty: &Type, context: &str) -> Option<f64> {
        let value = self.value_as(expr, ty, context);
        self.evaluate(&value, context)?.first().copied()
    }

    /// Works out a constant range. Without `high`, both of its ends are `low`.
    pub fn constant_range(
        &mut self,
        low: &ast::Expr,
        high: Option<&ast::Expr>,
        ty: &Type,
        context: &str,
    ) -> Option<[f64; 2]> {
        let from = self.constant(low, ty, context);
        let Some(high) = high else { return from.map(|from| [from, from]) };
        let to = self.constant(high, ty, context);

        let (from, to) = from.zip(to)?;
        self.check_range_order(from, to, low.span, high.span);
        (from <= to).then_some([from, to])
    }

    /// Reports a range whose ends are the wrong way round.
    pub fn check_range_order(&mut self, from: f64, to: f64, low: Span, high: Span) {
        if from > to {
            let fix = format!("write `{}..{}`", self.snippet(high), self.snippet(low));
            self.diagnostics.error(low.to(high), "a range has its low end first", fix);
        }
    }
}
