//! The built-in functions.

use spirant_vm::math::{Binary, Unary};

use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::hir::{Expr, ExprKind, Operator, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Argument, Word};
use crate::types::Type;

/// Each function's name, its parameters, and how many of them must be given.
pub const FUNCTIONS: &[(&str, &[&str], usize)] = &[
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
    ("ceil", &["x"], 1),
    ("sqrt", &["x"], 1),
    ("exp", &["x"], 1),
    ("pow", &["x", "power"], 2),
    ("log", &["x"], 1),
    ("sin", &["degrees"], 1),
    ("cos", &["degrees"], 1),
    ("tan", &["degrees"], 1),
    ("atan2", &["y", "x"], 2),
    ("as_gain", &["ratio"], 1),
    ("as_pitch", &["ratio"], 1),
    ("running", &["voice"], 1),
    ("frame_at", &["time"], 1),
    ("next_cue", &["take", "from"], 2),
    ("active", &["bus"], 1),
    ("level", &["bus"], 1),
    ("smooth", &["x", "rise", "fall"], 3),
    ("lfo", &["shape", "freq"], 2),
    ("gliding", &["state"], 1),
    ("emitter", &["name"], 0),
    ("print", &["values"], 0),
    ("played", &["bucket", "emitter"], 1),
    ("emitted", &["command", "emitter"], 1),
    ("latest", &["command", "emitter"], 1),
    ("loudest", &["emitter"], 0),
    ("shown", &["text", "emitter"], 1),
    ("loudness", &["bus", "over"], 2),
];

/// The functions of one plain number, with the type of each one's result.
const UNARY: [(&str, Unary, Type); 11] = [
    ("round", Unary::Round, Type::Int),
    ("floor", Unary::Floor, Type::Int),
    ("sqrt", Unary::Sqrt, Type::NUMBER),
    ("exp", Unary::Exp, Type::NUMBER),
    ("ceil", Unary::Ceil, Type::Int),
    ("log", Unary::Log, Type::NUMBER),
    ("sin", Unary::Sin, Type::NUMBER),
    ("cos", Unary::Cos, Type::NUMBER),
    ("tan", Unary::Tan, Type::NUMBER),
    ("as_gain", Unary::AsGain, Type::GAIN),
    ("as_pitch", Unary::AsPitch, Type::PITCH),
];

pub fn exists(name: &str) -> bool {
    FUNCTIONS.iter().any(|(known, ..)| *known == name)
}

impl Checker<'_> {
    /// `field` is the name after a dot that follows the call, which only `latest` has.
    pub fn call_builtin(
        &mut self,
        name: &str,
        arguments: &[Argument],
        field: Option<&Word>,
        span: Span,
    ) -> Expr {
        if name == "print" {
            return self.fail(span, "`print` gives no value", "put it on a line of its own");
        }
        let Some(args) = self.builtin_arguments(name, arguments, span) else {
            return Expr::error(span);
        };
        let context = format!("`{name}`");

        if let Some((_, function, result)) = UNARY.into_iter().find(|(known, ..)| *known == name) {
            let operand = self.value_as(args[0], &Type::NUMBER, &context);
            return Expr::unary(function, operand, result, span);
        }
        match name {
            "pow" | "atan2" => {
                let function = if name == "pow" { Binary::Pow } else { Binary::Atan2 };
                let first = self.value_as(args[0], &Type::NUMBER, &context);
                let second = self.value_as(args[1], &Type::NUMBER, &context);
                Expr::binary(Operator::Function(function), first, second, Type::NUMBER, span)
            }
            "abs" => {
                let (mut values, ty) = self.values_of_one_unit(&args, &context);
                Expr::unary(Unary::Abs, values.remove(0), ty, span)
            }
            "min" => self.bounded(&args, &[Binary::Min], &context, span),
            "max" => self.bounded(&args, &[Binary::Max], &context, span),
            "clamp" => self.bounded(&args, &[Binary::Max, Binary::Min], &context, span),
            "lerp" => self.lerp(&args, span),
            "random" => {
                let (ends, ty) = self.values_of_one_unit(&args, &context);
                self.random(ends, &ty, span)
            }
            "chance" => self.chance(args[0], span),
            "pick" => {
                let bucket = self.value_as(args[0], &Type::Bucket, &context);
                self.pick(bucket, None, span)
            }
            "running" => {
                let voice = self.value_as(args[0], &Type::Voice, &context);
                Expr::primitive(Primitive::Running, vec![voice], Type::Bool, span)
            }
            "frame_at" => {
                let time = self.value_as(args[0], &Type::TIME, &context);
                Expr::primitive(Primitive::FrameAt, vec![time], Type::Int, span)
            }
            "next_cue" => {
                let take = self.value_as(args[0], &Type::Take, &context);
                let from = self.value_as(args[1], &Type::TIME, &context);
                Expr::primitive(Primitive::NextCue, vec![take, from], Type::TIME, span)
            }
            "gliding" => {
                let state = self.value(args[0], None);
                let state = self.glide_target(state);
                Expr::single(ExprKind::Gliding(state.into()), Type::Bool, span)
            }
            "active" => {
                let bus = self.bus_value(args[0], &context);
                Expr::primitive(Primitive::Active, vec![bus], Type::Bool, span)
            }
            "level" => {
                let bus = self.bus_value(args[0], &context);
                Expr::primitive(Primitive::Level, vec![bus], Type::GAIN, span)
            }
            "smooth" => self.smooth(&args, span),
            "lfo" => self.lfo(&args, span),
            "emitter" => self.emitter(args.first().copied(), span),
            "played" => self.played(&args, span),
            "emitted" => self.emitted(&args, span),
            "latest" => self.latest(&args, field, span),
            "loudest" => self.loudest(&args, span),
            "shown" => self.shown(&args, span),
            "loudness" => {
                let message = "a loudness can only be expected, with `in`, `<` or `>`";
                self.fail(span, message, "in a test, write `expect loudness(…) in -25dB..-21dB`")
            }
            _ => Expr::error(span),
        }
    }

    /// The arguments of a built-in function, in the order of its parameters.
    pub fn builtin_arguments<'e>(
        &mut self,
        name: &str,
        arguments: &'e [Argument],
        span: Span,
    ) -> Option<Vec<&'e ast::Expr>> {
        let &(_, parameters, required) = FUNCTIONS.iter().find(|(known, ..)| *known == name)?;
        let is_optional = |index| index >= required;
        let Some(indices) = self.match_arguments(name, parameters, is_optional, arguments, span)
        else {
            // These are not plain values, and would get false errors as such.
            if !matches!(parameters[0], "command" | "bus" | "shape" | "text") {
                self.check_and_discard_all(arguments);
            }
            return None;
        };
        let mut ordered: Vec<(usize, &Argument)> = indices.into_iter().zip(arguments).collect();
        ordered.sort_by_key(|&(index, _)| index);
        Some(ordered.into_iter().map(|(_, argument)| &argument.value).collect())
    }

    /// Checks numbers that must all have the same unit, and returns them with their type.
    pub fn values_of_one_unit(&mut self, args: &[&ast::Expr], context: &str) -> (Vec<Expr>, Type) {
        let values = args.iter().map(|arg| self.value(arg, None)).collect();
        let (values, ty) = self.unify(values, None, context);
        if ty.unit().is_some() {
            return (values, ty);
        }
        // They are not numbers, which converting them reports.
        let values = values.into_iter().map(|value| self.convert(value, &Type::NUMBER, context));
        (values.collect(), Type::Error)
    }

    pub fn random(&mut self, ends: Vec<Expr>, ty: &Type, span: Span) -> Expr {
        self.body.record(Effect::Random, "`random`", span);
        Expr::primitive(Primitive::Random, ends, ty.to_measure(), span)
    }

    fn chance(&mut self, odds: &ast::Expr, span: Span) -> Expr {
        let value = self.value_as(odds, &Type::NUMBER, "`chance`");
        if let ExprKind::Number(percent @ 2.0..) = value.kind {
            let message = "this is always true, since a chance is from 0 to 1";
            let fix = format!("for {percent}%, write `{}`", percent / 100.0);
            self.diagnostics.warning(odds.span, message, fix);
        }
        self.body.record(Effect::Random, "`chance`", span);
        Expr::primitive(Primitive::Chance, vec![value], Type::Bool, span)
    }

    /// Picks a take, going by the history of picks on `emitter`, or else on the voice's own.
    pub fn pick(&mut self, bucket: Expr, emitter: Option<Expr>, span: Span) -> Expr {
        self.body.record(Effect::Random, "picking a take", span);
        let mut operands = vec![bucket];
        operands.extend(emitter);
        self.typed(ExprKind::Primitive(Primitive::Pick, operands), Type::Take, span)
    }

    /// Bounds the first argument by each of the others in turn. This works for enums too, because
    /// their members have an order.
    fn bounded(
        &mut self,
        args: &[&ast::Expr],
        functions: &[Binary],
        context: &str,
        span: Span,
    ) -> Expr {
        let values = self.sibling_values(args, None, &mut Self::value);
        let (mut values, ty) = self.unify(values, None, context);
        let mut result = values.remove(0);
        if !ty.is_ordered() {
            return self.convert(result, &Type::NUMBER, context);
        }
        for (&function, bound) in functions.iter().zip(values) {
            result = Expr::binary(Operator::Function(function), result, bound, ty.clone(), span);
        }
        result
    }

    /// `lerp(a, b, t)` becomes `a + (b - a) * t`, with `a` evaluated once.
    fn lerp(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        let (mut ends, ty) = self.values_of_one_unit(&args[..2], "`lerp`");
        let to = ends.remove(1);
        let from = ends.remove(0);
        let fraction = self.value_as(args[2], &Type::NUMBER, "the last value of `lerp`");

        let ty = ty.to_measure();
        let start = self.temporary(&ty);
        let distance = Expr::binary(Operator::Subtract, to, start.read(span), ty.clone(), span);
        let step = Expr::binary(Operator::Multiply, distance, fraction, ty.clone(), span);
        start.let_in(from, Expr::binary(Operator::Add, start.read(span), step, ty, span))
    }

    fn emitter(&mut self, name: Option<&ast::Expr>, span: Span) -> Expr {
        self.body.record(Effect::Game, "`emitter(…)`", span);
        // In a condition, a named emitter is only looked up and never made.
        if !self.body.is_in_reactive_value() || name.is_none() {
            self.body.record(Effect::Change, "`emitter(…)`", span);
        }

        let Some(name) = name else {
            return Expr::primitive(Primitive::NewEmitter, Vec::new(), Type::Emitter, span);
        };
        let ast::ExprKind::Text(text) = &name.kind else {
            let fix = "write `emitter(\"ellie\")`";
            return self.fail(name.span, "an emitter's name stands in quotes", fix);
        };
        let id = self.declarations.intern_emitter_name(text);
        Expr::primitive(Primitive::NamedEmitter(id), Vec::new(), Type::Emitter, span)
    }
}
