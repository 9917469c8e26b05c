//! The built-in functions.

use spirant_vm::NameId;
use spirant_vm::math::{Binary, Unary};

use super::Checker;
use super::effects::{Deed, Effect};
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Operator, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Word};
use crate::types::Type;

/// Each with its parameters, and how many of them must be given.
pub(super) const FUNCTIONS: [(&str, &[&str], usize); 25] = [
    ("random", &["low", "high"], 2),
    ("chance", &["p"], 1),
    ("pick", &["bucket"], 1),
    ("min", &["a", "b"], 2),
    ("max", &["a", "b"], 2),
    ("clamp", &["x", "low", "high"], 3),
    ("lerp", &["a", "b", "t"], 3),
    ("abs", &["x"], 1),
    ("round", &["x"], 1),
    ("floor", &["x"], 1),
    ("sqrt", &["x"], 1),
    ("exp", &["x"], 1),
    ("pow", &["x", "power"], 2),
    ("as_gain", &["ratio"], 1),
    ("as_pitch", &["ratio"], 1),
    ("running", &["voice"], 1),
    ("active", &["bus"], 1),
    ("smooth", &["x", "rise", "fall"], 3),
    ("lfo", &["shape", "freq"], 2),
    ("gliding", &["state"], 1),
    ("emitter", &["name"], 0),
    ("played", &["bucket", "emitter"], 1),
    ("emitted", &["command", "emitter"], 1),
    ("latest", &["command", "emitter"], 1),
    ("loudest", &["emitter"], 0),
];

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    FUNCTIONS.iter().map(|function| function.0)
}

pub(super) fn exists(name: &str) -> bool {
    names().any(|known| known == name)
}

pub(super) fn primitive(primitive: Primitive, operands: Vec<Expr>, ty: Type, span: Span) -> Expr {
    Expr::single(ExprKind::Primitive(primitive, operands), ty, span)
}

impl Checker<'_> {
    /// `field` is what follows the call after a dot, which only `latest` has.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[Argument],
        field: Option<&Word>,
        span: Span,
    ) -> Expr {
        let Some(&(name, parameters, required)) =
            FUNCTIONS.iter().find(|function| function.0 == name)
        else {
            return Expr::broken(span);
        };
        let Some(indices) =
            self.match_arguments(name, parameters, |index| index >= required, arguments, span)
        else {
            if !matches!(parameters[0], "command" | "bus" | "shape") {
                self.skim(arguments);
            }
            return Expr::broken(span);
        };
        let mut ordered: Vec<(usize, &ast::Expr)> =
            indices.into_iter().zip(arguments.iter().map(|argument| &argument.value)).collect();
        ordered.sort_by_key(|&(index, _)| index);
        let given: Vec<&ast::Expr> = ordered.into_iter().map(|(_, value)| value).collect();
        let needer = format!("`{name}`");
        let mut unary = |function, result| {
            Expr::single(
                ExprKind::Unary(function, self.value_as(given[0], &Type::NUMBER, &needer).into()),
                result,
                span,
            )
        };
        match name {
            "round" => unary(Unary::Round, Type::Int),
            "floor" => unary(Unary::Floor, Type::Int),
            "sqrt" => unary(Unary::Sqrt, Type::NUMBER),
            "exp" => unary(Unary::Exp, Type::NUMBER),
            "as_gain" => unary(Unary::AsGain, Type::GAIN),
            "as_pitch" => unary(Unary::AsPitch, Type::PITCH),
            "pow" => {
                let [x, power] =
                    [0, 1].map(|index| self.value_as(given[index], &Type::NUMBER, &needer));
                Expr::binary(Operator::Function(Binary::Pow), x, power, Type::NUMBER, span)
            }
            "abs" => {
                let (mut values, ty) = self.quantities(&given, &needer);
                Expr::single(ExprKind::Unary(Unary::Abs, values.remove(0).into()), ty, span)
            }
            "min" => self.bounded(&given, &[Binary::Min], &needer, span),
            "max" => self.bounded(&given, &[Binary::Max], &needer, span),
            "clamp" => self.bounded(&given, &[Binary::Max, Binary::Min], &needer, span),
            "lerp" => self.lerp(&given, span),
            "random" => {
                let (ends, ty) = self.quantities(&given, &needer);
                self.random(ends, &ty, span)
            }
            "chance" => {
                let odds = self.value_as(given[0], &Type::NUMBER, &needer);
                if let ExprKind::Number(odds @ 2.0..) = odds.kind {
                    let warning = Diagnostic::warning(
                        given[0].span,
                        "this is always true, since a chance is from 0 to 1",
                    );
                    self.report(warning.fix(format!("for {odds}%, write `{}`", odds / 100.0)));
                }
                self.note(Deed::Has(Effect::Dice, "`chance`"), span);
                primitive(Primitive::Chance, vec![odds], Type::Bool, span)
            }
            "pick" => {
                let bucket = self.value_as(given[0], &Type::Bucket, &needer);
                self.pick(vec![bucket], span)
            }
            "running" => primitive(
                Primitive::Running,
                vec![self.value_as(given[0], &Type::Voice, &needer)],
                Type::Bool,
                span,
            ),
            "gliding" => {
                let state = self.glidable(given[0]);
                Expr::single(ExprKind::Gliding(state.into()), Type::Bool, span)
            }
            "active" => self.bus_named(given[0]).map_or(Expr::broken(span), |bus| {
                primitive(Primitive::Active(bus), Vec::new(), Type::Bool, span)
            }),
            "smooth" => self.smooth(&given, span),
            "lfo" => self.lfo(&given, span),
            "emitter" => self.emitter(given.first().copied(), span),
            _ => self.observation(name, &given, field, span),
        }
    }

    /// Values of one unit.
    pub(super) fn quantities(&mut self, given: &[&ast::Expr], needer: &str) -> (Vec<Expr>, Type) {
        let values = given.iter().map(|value| self.value(value, None)).collect();
        let (values, ty) = self.unify(values, None, needer);
        if ty.unit().is_some() {
            return (values, ty);
        }
        (
            values.into_iter().map(|value| self.convert(value, &Type::NUMBER, needer)).collect(),
            Type::Unknown,
        )
    }

    pub(super) fn random(&mut self, ends: Vec<Expr>, ty: &Type, span: Span) -> Expr {
        self.note(Deed::Has(Effect::Dice, "`random`"), span);
        primitive(Primitive::Random, ends, ty.unit().map_or(Type::Unknown, Type::Measure), span)
    }

    /// The bucket, and the emitter whose memory counts if it is not the voice's own.
    pub(super) fn pick(&mut self, operands: Vec<Expr>, span: Span) -> Expr {
        self.note(Deed::Has(Effect::Dice, "picking a take"), span);
        self.typed(ExprKind::Primitive(Primitive::Pick, operands), Type::Take, span)
    }

    /// Enums have an order, so they can be bounded too.
    fn bounded(
        &mut self,
        given: &[&ast::Expr],
        bounds: &[Binary],
        needer: &str,
        span: Span,
    ) -> Expr {
        let values = self.alike(given, None, &mut Self::value);
        let (mut values, ty) = self.unify(values, None, needer);
        let first = values.remove(0);
        if ty.unit().is_none() && !matches!(ty, Type::Enum(_) | Type::Unknown) {
            return self.convert(first, &Type::NUMBER, needer);
        }
        bounds.iter().zip(values).fold(first, |value, (&function, bound)| {
            Expr::binary(Operator::Function(function), value, bound, ty.clone(), span)
        })
    }

    fn lerp(&mut self, given: &[&ast::Expr], span: Span) -> Expr {
        let (mut ends, ty) = self.quantities(&given[..2], "`lerp`");
        let (to, from, along) = (
            ends.remove(1),
            ends.remove(0),
            self.value_as(given[2], &Type::NUMBER, "the last value of `lerp`"),
        );
        let ty = ty.unit().map_or(Type::Unknown, Type::Measure);
        let (kept, step) =
            (self.keep(&ty), |operator, a, b| Expr::binary(operator, a, b, ty.clone(), span));
        let rise = step(Operator::Multiply, step(Operator::Subtract, to, kept.read(span)), along);
        kept.around(from, step(Operator::Add, kept.read(span), rise))
    }

    fn emitter(&mut self, name: Option<&ast::Expr>, span: Span) -> Expr {
        self.note(Deed::Has(Effect::Game, "`emitter(…)`"), span);
        // In a condition it only looks the emitter up.
        if !self.body.in_condition || name.is_none() {
            self.note(Deed::Has(Effect::Change, "`emitter(…)`"), span);
        }
        let Some(name) = name else {
            return primitive(Primitive::NewEmitter, Vec::new(), Type::Emitter, span);
        };
        let ast::ExprKind::Text(text) = &name.kind else {
            return self.error(
                name.span,
                "an emitter's name stands in quotes",
                "write `emitter(\"ellie\")`",
            );
        };
        let names = &mut self.program.emitter_names;
        let id = *self.emitter_names.entry(text.clone()).or_insert_with(|| {
            names.push(text.clone());
            NameId(names.len() as u32 - 1)
        });
        primitive(Primitive::NamedEmitter(id), Vec::new(), Type::Emitter, span)
    }
}
