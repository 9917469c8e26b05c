//! Curves' points, and calls to curves.

use spirant_vm::CurveId;
use spirant_vm::program::{Point, Shape, Unit};
use spirant_vm::suggest::nearest_or_all;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Word};
use crate::types::Type;

pub(super) const SHAPES: [(&str, Shape); 5] = [
    ("step", Shape::Step),
    ("ease_in", Shape::EaseIn),
    ("ease_out", Shape::EaseOut),
    ("s_curve", Shape::SCurve),
    ("equal_power", Shape::EqualPower),
];

impl Checker<'_> {
    pub(super) fn curve(&mut self, id: CurveId, name: &Word, written: &[ast::Point]) {
        if written.is_empty() {
            self.absence(
                name.span,
                format!("`{}` has no points", name.text),
                "write them as `{ 0: -12dB; 1: 0dB }`",
            );
        }
        let (x, xs) = self.axis(written.iter().map(|point| &point.x));
        let (y, ys) = self.axis(written.iter().map(|point| &point.y));
        let mut points: Vec<Point> = Vec::new();
        for ((point, x), value) in written.iter().zip(xs).zip(ys) {
            let shape = point.shape.as_ref().map_or(Shape::Straight, |shape| self.shape(shape, y));
            let (Some(x), Some(y)) = (x, value) else { continue };
            match points.last() {
                Some(last) if last.x == x => {
                    _ = self.error(
                        point.x.span,
                        "the curve has a point here already",
                        "for a jump, put `step` after the point before it",
                    )
                }
                Some(last) if last.x > x => {
                    _ = self.error(
                        point.x.span,
                        "this point is lower than the one before it",
                        "write the points in rising order",
                    )
                }
                _ => points.push(Point { x, y, shape }),
            }
        }
        let curve = &mut self.program.curves[id.index()];
        (curve.x, curve.y, curve.points) = (x, y, points);
    }

    /// The axis has the first unit that is written, so that a bare `0` is what gets the error.
    fn axis<'e>(
        &mut self,
        written: impl Iterator<Item = &'e ast::Expr>,
    ) -> (Unit, Vec<Option<f64>>) {
        let values: Vec<Expr> = written.map(|value| self.value(value, None)).collect();
        let unit = values
            .iter()
            .filter_map(|value| value.ty.unit())
            .find(|&unit| unit != Unit::Number)
            .unwrap_or(Unit::Number);
        let number = |value: Expr| {
            let value = self.convert(value, &Type::Measure(unit), "this side of the curve");
            let number = self.evaluate(&value, "a curve's point")?[0];
            if unit == Unit::Freq && number <= 0.0 {
                self.error(
                    value.span,
                    "a curve moves through frequencies in octaves, so it cannot reach 0Hz",
                    "use one such as `20Hz`",
                );
                return None;
            }
            Some(number)
        };
        (unit, values.into_iter().map(number).collect())
    }

    fn shape(&mut self, name: &Word, y: Unit) -> Shape {
        match SHAPES.iter().find(|(known, _)| *known == name.text) {
            Some((_, Shape::EqualPower)) if y != Unit::Gain => {
                _ = self.error(
                    name.span,
                    "`equal_power` only leads from one gain to another",
                    "write the values in `dB`",
                )
            }
            Some(&(_, shape)) => return shape,
            None => {
                let fix = nearest_or_all(&name.text, SHAPES.map(|(known, _)| known));
                self.report(
                    Diagnostic::error(name.span, format!("`{}` is not a shape", name.text))
                        .maybe_fix(fix),
                );
            }
        }
        Shape::Straight
    }

    pub(super) fn call_curve(
        &mut self,
        curve: Expr,
        arguments: &[Argument],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let name = self.written(curve.span);
        let [Argument { name: None, value }] = arguments else {
            self.skim(arguments);
            return self.error(span, "a curve takes one value", format!("write `{name}(x)`"));
        };
        let x = self.value(value, None);
        match curve.ty {
            Type::Curve(from, to) => {
                let x = self.convert(x, &Type::Measure(from), &format!("`{name}`"));
                Expr::single(
                    ExprKind::Primitive(Primitive::Curve, vec![curve, x]),
                    Type::Measure(to),
                    span,
                )
            }
            Type::OpenCurve(annotation) => {
                let [from, to] =
                    [Some(&x.ty), hint].map(|ty| ty.and_then(Type::unit).unwrap_or(Unit::Number));
                self.curve_units.guess(annotation, from, to);
                Expr::broken(span)
            }
            _ => Expr::broken(span),
        }
    }
}
