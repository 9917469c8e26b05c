//! The points of a curve.

use spirant_vm::CurveId;
use spirant_vm::program::{Point, Shape, Unit};
use spirant_vm::suggest::nearest_or_all;

use crate::check::state::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::Expr;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

pub const SHAPES: [(&str, Shape); 5] = [
    ("step", Shape::Step),
    ("ease_in", Shape::EaseIn),
    ("ease_out", Shape::EaseOut),
    ("s_curve", Shape::SCurve),
    ("equal_power", Shape::EqualPower),
];

/// The inputs or the outputs of a curve's points. A value that has had an error is `None`.
struct Axis {
    unit: Unit,
    values: Vec<Option<f64>>,
}

impl Checker<'_> {
    pub fn define_curve(&mut self, id: CurveId, name: &Word, written: &[ast::Point]) {
        if written.is_empty() {
            let message = format!("`{}` has no points", name.text);
            self.report_missing(name.span, message, "write them as `{ 0: -12dB; 1: 0dB }`");
        }
        let inputs = self.axis(written.iter().map(|point| &point.x));
        let outputs = self.axis(written.iter().map(|point| &point.y));

        let mut points: Vec<Point> = Vec::new();
        for (index, point) in written.iter().enumerate() {
            let shape = match &point.shape {
                Some(name) => self.shape(name, outputs.unit),
                None => Shape::Straight,
            };
            let (Some(x), Some(y)) = (inputs.values[index], outputs.values[index]) else {
                continue;
            };
            match points.last() {
                Some(last) if last.x == x => self.diagnostics.error(
                    point.x.span,
                    "the curve has a point here already",
                    "for a jump, put `step` after the point before it",
                ),
                Some(last) if last.x > x => self.diagnostics.error(
                    point.x.span,
                    "this point is lower than the one before it",
                    "write the points in rising order",
                ),
                _ => points.push(Point { x, y, shape }),
            }
        }
        self.declarations.define_curve(id, inputs.unit, outputs.unit, points);
    }

    /// An axis takes the first unit that is written on it, so that a bare `0` gets the error.
    fn axis<'e>(&mut self, exprs: impl Iterator<Item = &'e ast::Expr>) -> Axis {
        let checked: Vec<Expr> = exprs.map(|expr| self.value(expr, None)).collect();
        let mut units = checked.iter().filter_map(|value| value.ty.unit());
        let unit = units.find(|&unit| unit != Unit::Number).unwrap_or(Unit::Number);
        let values = checked.into_iter().map(|value| self.coordinate(value, unit)).collect();
        Axis { unit, values }
    }

    fn coordinate(&mut self, value: Expr, unit: Unit) -> Option<f64> {
        let value = self.convert(value, &Type::Measure(unit), "this side of the curve");
        let number = self.evaluate(&value, "a curve's point")?[0];
        if unit == Unit::Freq && number <= 0.0 {
            let message = "a curve moves through frequencies in octaves, so it cannot reach 0Hz";
            self.diagnostics.error(value.span, message, "use one such as `20Hz`");
            return None;
        }
        Some(number)
    }

    fn shape(&mut self, name: &Word, output_unit: Unit) -> Shape {
        match SHAPES.iter().find(|(known, _)| *known == name.text) {
            Some((_, Shape::EqualPower)) if output_unit != Unit::Gain => {
                let message = "`equal_power` only leads from one gain to another";
                self.diagnostics.error(name.span, message, "write the values in `dB`");
            }
            Some(&(_, shape)) => return shape,
            None => {
                let message = format!("`{}` is not a shape", name.text);
                let fix = nearest_or_all(&name.text, SHAPES.map(|(known, _)| known));
                self.diagnostics.push(Diagnostic::error(name.span, message).maybe_fix(fix));
            }
        }
        Shape::Straight
    }
}
