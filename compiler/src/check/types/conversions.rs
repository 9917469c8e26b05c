//! Which values can be used where another type is needed, and what to say when one cannot.
//!
//! A `context` is the subject of the message: "`wait`" gives "`wait` needs a time, and this is …".

use spirant_vm::program::{Choice, Unit};

use crate::check::state::Checker;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

/// Unifying tries each candidate type against every value, so the candidates are limited.
const MAX_CANDIDATE_TYPES: usize = 8;

/// Whether a value of type `from` is one of type `to` as it stands, with no slot changed.
pub fn is_subtype(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Error, _)
        | (_, Type::Error)
        | (Type::Int, Type::Measure(Unit::Number))
        | (Type::OpenCurve(_), Type::Curve(..) | Type::OpenCurve(_))
        | (Type::Curve(..), Type::OpenCurve(_)) => true,
        (Type::Table(key, entry), Type::Table(other_key, other_entry)) => {
            key == other_key && is_subtype(entry, other_entry)
        }
        (Type::Keyed(keys, entry), Type::Keyed(other_keys, other_entry)) => {
            keys == other_keys && is_subtype(entry, other_entry)
        }
        _ => from == to,
    }
}

fn is_convertible(value: &Expr, ty: &Type) -> bool {
    is_subtype(&value.ty, ty)
        || (value.ty == Type::None && ty.has_none())
        || matches!((&value.kind, ty), (ExprKind::Take(_) | ExprKind::Sound(_), Type::Bucket))
}

/// The type to which values that stand side by side should all be converted.
fn common_type(values: &[Expr], hint: Option<&Type>) -> Type {
    let mut candidates: Vec<&Type> = Vec::new();
    for value in values.iter().filter(|value| !value.is_error()) {
        if candidates.len() < MAX_CANDIDATE_TYPES && !candidates.contains(&&value.ty) {
            candidates.push(&value.ty);
        }
    }

    let suits_all = |ty: &&Type| values.iter().all(|value| is_convertible(value, ty));
    if let Some(shared) = hint.into_iter().chain(candidates.iter().copied()).find(suits_all) {
        return shared.clone();
    }

    // No type suits them all. The values without a unit are the likeliest to be wrong.
    let is_specific = |ty: &&Type| ty.unit() != Some(Unit::Number) && **ty != Type::None;
    let intended = hint
        .filter(|hint| candidates.contains(hint))
        .or_else(|| candidates.iter().copied().find(is_specific))
        .or(candidates.first().copied());
    intended.cloned().unwrap_or(Type::Error)
}

impl Checker<'_> {
    /// Checks an expression that must give a value of type `ty`.
    pub fn value_as(&mut self, expr: &ast::Expr, ty: &Type, context: &str) -> Expr {
        let value = self.value(expr, Some(ty));
        self.convert(value, ty, context)
    }

    /// Like [`Self::value_as`], for an expression that may be left out.
    pub fn optional_value_as(
        &mut self,
        expr: Option<&ast::Expr>,
        ty: &Type,
        context: &str,
    ) -> Option<Expr> {
        Some(self.value_as(expr?, ty, context))
    }

    pub fn convert(&mut self, value: Expr, ty: &Type, context: &str) -> Expr {
        if value.is_error() || *ty == Type::Error {
            return Expr::error(value.span);
        }
        let value = self.lengthened(value, ty);
        if !is_convertible(&value, ty) {
            // Where a unit is needed, it is beside the point that the number is whole.
            let lacks_unit = value.ty == Type::Int && ty.unit().is_some();
            let found = self.describe(if lacks_unit { &Type::NUMBER } else { &value.ty });
            let message = format!("{context} needs {}, and this is {found}", self.describe(ty));
            let fix = self
                .shadowing_fix(&self.snippet(value.span))
                .or_else(|| self.conversion_fix(&value, ty));
            return self.fail_with(value.span, message, fix);
        }

        self.curve_units.unify(&value.ty, ty);
        match value.kind {
            ExprKind::Take(recording) if *ty == Type::Bucket => {
                self.bucket_of([Choice::Recording(recording)], value.span)
            }
            ExprKind::Sound(sound) if *ty == Type::Bucket => {
                self.bucket_of([Choice::Sound(sound)], value.span)
            }
            _ if value.ty == Type::None => self.none_of(ty, value.span),
            _ => Expr { ty: ty.clone(), ..value },
        }
    }

    /// The `none` of a type. The fields of a record that is `none` read as their defaults.
    pub fn none_of(&self, ty: &Type, span: Span) -> Expr {
        let zeros = self.typed(ExprKind::Zeros, ty.clone(), span);
        let Type::Record(id) = *ty else { return zeros };

        let mut pieces = Vec::new();
        for (offset, field) in self.declarations.field_layout(id) {
            if let Some(default) = self.default_of(field, span) {
                pieces.push(Piece::at(offset, default));
            }
        }
        zeros.wrap(|zeros| ExprKind::Build { base: Some(zeros), pieces })
    }

    /// Converts values that stand side by side to one type, which is the hint if it suits them all.
    /// The type that is returned is `Type::Error` if any value has had an error.
    pub fn unify(
        &mut self,
        values: Vec<Expr>,
        hint: Option<&Type>,
        context: &str,
    ) -> (Vec<Expr>, Type) {
        let ty = common_type(&values, hint);
        let values: Vec<Expr> =
            values.into_iter().map(|value| self.convert(value, &ty, context)).collect();
        let has_error = values.iter().any(Expr::is_error);
        (values, if has_error { Type::Error } else { ty })
    }

    /// Says how a script could turn `value` into one of type `ty`.
    pub fn conversion_fix(&self, value: &Expr, ty: &Type) -> Option<String> {
        let text = self.snippet(value.span);
        if let Some(fix) = numeric_conversion_fix(value, &text, ty) {
            return Some(fix);
        }
        let fix = match (&value.ty, ty) {
            (Type::Bucket, Type::Take) => format!("write `pick({text})`"),
            (Type::Voice, Type::Bool) => format!("write `running({text})`"),
            (from, Type::Bool) if from.has_none() => format!("write `{text} != none`"),
            (Type::Curve(..), Type::Curve(..)) => {
                "all curves that pass through one `curve` have the same units".into()
            }
            (Type::Curve(..), Type::Measure(_)) => {
                format!("read the curve at a point: `{text}(x)`")
            }
            (Type::Bool, Type::Measure(Unit::Time)) => {
                "to wait for a condition, write `wait until`".into()
            }
            (Type::Take, Type::Measure(Unit::Time)) => format!("write `{text}.length`"),
            (Type::Voice, Type::Measure(Unit::Time)) => {
                format!("write `wait until not running({text})`")
            }
            (_, Type::Enum(id)) => {
                format!("write one such as `{}`", self.declarations.members(*id)[0])
            }
            _ => return None,
        };
        Some(fix)
    }
}

/// The fix for a number that has the wrong unit or none. `text` is how `value` is written.
fn numeric_conversion_fix(value: &Expr, text: &str, ty: &Type) -> Option<String> {
    let needs_brackets = matches!(value.kind, ExprKind::Binary(..)) && !text.ends_with(')');
    let operand = if needs_brackets { format!("({text})") } else { text.into() };
    let is_literal = matches!(value.kind, ExprKind::Number(_));
    let may_be_ratio = matches!(value.kind, ExprKind::Number(number) if number > 0.0);

    let fix = match (value.ty.unit()?, ty) {
        (Unit::Number, Type::Measure(Unit::Time)) if is_literal => {
            format!("write `{text}ms` or `{text}s`")
        }
        (Unit::Number, Type::Measure(Unit::Gain)) if may_be_ratio => {
            format!("write `{text}dB`, or `as_gain({text})` for a ratio")
        }
        (Unit::Number, Type::Measure(Unit::Pitch)) if may_be_ratio => {
            format!("write `{text}st`, or `as_pitch({text})` for a ratio")
        }
        (Unit::Number, Type::Measure(Unit::Gain)) if !is_literal => {
            format!("write `{operand} * 1dB`, or `as_gain(…)` for a ratio")
        }
        (Unit::Number, Type::Measure(unit)) if is_literal => {
            format!("write `{text}{}`", unit.suffix())
        }
        (Unit::Number, Type::Measure(unit)) => {
            format!("give it a unit: `{operand} * 1{}`", unit.suffix())
        }
        (Unit::Number, Type::Int) if is_literal => {
            "write a whole number, or declare what takes it as a `number`".into()
        }
        (Unit::Number, Type::Int) => format!("write `round({text})` or `floor({text})`"),
        (Unit::Number, Type::Bool) => format!("compare it: `{text} > 0`"),
        (unit, Type::Int | Type::Measure(Unit::Number)) => {
            format!("divide the unit away: `{operand} / 1{}`", unit.suffix())
        }
        (_, Type::Measure(unit)) => format!("write a value such as `1{}`", unit.suffix()),
        _ => return None,
    };
    Some(fix)
}
