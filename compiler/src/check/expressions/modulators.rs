//! The modulators `smooth` and `lfo`, whose values change by themselves over time.

use spirant_vm::program::{Unit, Wave};

use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::hir::{Expr, Primitive};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn smooth(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        self.body.record(Effect::Modulator, "`smooth`", span);
        let (mut operands, ty) = self.values_of_one_unit(&args[..1], "`smooth`");
        for time in &args[1..] {
            operands.push(self.value_as(time, &Type::TIME, "`smooth`"));
        }
        let smooth = Primitive::Smooth { in_octaves: ty.unit() == Some(Unit::Freq) };
        Expr::primitive(smooth, vec![Expr::row(operands, span)], ty.to_measure(), span)
    }

    pub fn lfo(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        self.body.record(Effect::Modulator, "`lfo`", span);
        let shapes = Wave::ALL.map(|(name, _)| name);
        let shape = self.one_of(args[0], "there is no shape", &shapes).unwrap_or(0);
        let shape = Expr::int(shape as f64, args[0].span);
        let frequency = self.value_as(args[1], &Type::FREQ, "`lfo`");
        let operands = Expr::row(vec![shape, frequency], span);
        Expr::primitive(Primitive::Lfo, vec![operands], Type::NUMBER, span)
    }
}
