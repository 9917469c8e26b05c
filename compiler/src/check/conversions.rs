//! Which values serve where another type is needed, and what to say when one does not.

use spirant_vm::program::Unit;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

/// Whether the same slots are a value of both types.
pub(super) fn fits(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Unknown, _) | (_, Type::Unknown) | (Type::Int, Type::Measure(Unit::Number)) => true,
        (Type::OpenCurve(_), Type::Curve(..) | Type::OpenCurve(_))
        | (Type::Curve(..), Type::OpenCurve(_)) => true,
        (Type::Table(key, entry), Type::Table(other_key, other_entry)) => {
            key == other_key && fits(entry, other_entry)
        }
        (Type::Keyed(keys, entry), Type::Keyed(other_keys, other_entry)) => {
            keys == other_keys && fits(entry, other_entry)
        }
        _ => from == to,
    }
}

fn serves_as(value: &Expr, ty: &Type) -> bool {
    fits(&value.ty, ty)
        || (value.ty == Type::None && ty.has_none())
        || matches!((&value.kind, ty), (ExprKind::Take(_), Type::Bucket))
}

impl Checker<'_> {
    /// `needer` begins the error: "`wait` needs a time".
    pub(super) fn value_as(&mut self, written: &ast::Expr, ty: &Type, needer: &str) -> Expr {
        let value = self.value(written, Some(ty));
        self.convert(value, ty, needer)
    }

    pub(super) fn convert(&mut self, value: Expr, ty: &Type, needer: &str) -> Expr {
        if value.is_broken() || *ty == Type::Unknown {
            return Expr::broken(value.span);
        }
        if !serves_as(&value, ty) {
            let found = if value.ty == Type::Int && ty.unit().is_some() {
                &Type::NUMBER
            } else {
                &value.ty
            };
            let message = format!(
                "{needer} needs {}, and this is {}",
                self.describe(ty),
                self.describe(found)
            );
            return self.report(Diagnostic::error(value.span, message).maybe_fix(
                self.hidden_by(&self.written(value.span)).or_else(|| self.way_to(&value, ty)),
            ));
        }
        self.curve_units.meet(&value.ty, ty);
        match value.kind {
            ExprKind::Take(recording) if *ty == Type::Bucket => {
                self.bucket_of(vec![recording], value.span)
            }
            _ if value.ty == Type::None => self.none_of(ty, value.span),
            _ => Expr { ty: ty.clone(), ..value },
        }
    }

    /// A record that is `none` reads as its defaults.
    fn none_of(&self, ty: &Type, span: Span) -> Expr {
        let zeros = Expr { kind: ExprKind::Zeros, ty: ty.clone(), width: self.width(ty), span };
        let Type::Record(id) = ty else { return zeros };
        let fields = self.laid_out(&self.records[id.index()].fields, 1);
        let pieces = fields
            .filter_map(|(offset, field)| Some(Piece::at(offset, self.default_of(field, span)?)))
            .collect();
        Expr {
            ty: ty.clone(),
            width: zeros.width,
            span,
            kind: ExprKind::Build { base: Some(zeros.into()), pieces },
        }
    }

    /// Gives values that stand side by side one type: the hint's if they all serve as that.
    pub(super) fn unify(
        &mut self,
        values: Vec<Expr>,
        hint: Option<&Type>,
        needer: &str,
    ) -> (Vec<Expr>, Type) {
        let mut own: Vec<&Type> = Vec::new();
        for value in values.iter().filter(|value| !value.is_broken()) {
            if own.len() < 8 && !own.contains(&&value.ty) {
                own.push(&value.ty);
            }
        }
        let shared = hint
            .into_iter()
            .chain(own.iter().copied())
            .find(|ty| values.iter().all(|value| serves_as(value, ty)));
        // If they differ, the ones to blame are those without a unit.
        let meant = hint.filter(|hint| own.contains(hint)).or(own
            .iter()
            .copied()
            .find(|ty| ty.unit() != Some(Unit::Number) && **ty != Type::None));
        let ty = shared.or(meant).or(own.first().copied()).cloned().unwrap_or(Type::Unknown);
        let values: Vec<Expr> =
            values.into_iter().map(|value| self.convert(value, &ty, needer)).collect();
        let is_whole = values.iter().all(|value| !value.is_broken());
        (values, if is_whole { ty } else { Type::Unknown })
    }

    /// How to turn a value into one of the type that is needed.
    pub(super) fn way_to(&self, value: &Expr, ty: &Type) -> Option<String> {
        let written = self.written(value.span);
        let is_compound = matches!(value.kind, ExprKind::Binary(..)) && !written.ends_with(')');
        let operand = if is_compound { format!("({written})") } else { written.clone() };
        let is_literal = matches!(value.kind, ExprKind::Number(_));
        let is_ratio = matches!(value.kind, ExprKind::Number(number) if number > 0.0);
        Some(match (value.ty.unit(), ty) {
            (Some(Unit::Number), Type::Measure(Unit::Time)) if is_literal => {
                format!("write `{written}ms` or `{written}s`")
            }
            (Some(Unit::Number), Type::Measure(Unit::Gain)) if is_ratio => {
                format!("write `{written}dB`, or `as_gain({written})` for a ratio")
            }
            (Some(Unit::Number), Type::Measure(Unit::Pitch)) if is_ratio => {
                format!("write `{written}st`, or `as_pitch({written})` for a ratio")
            }
            (Some(Unit::Number), Type::Measure(Unit::Gain)) if !is_literal => {
                format!("write `{operand} * 1dB`, or `as_gain(…)` for a ratio")
            }
            (Some(Unit::Number), Type::Measure(unit)) if is_literal => {
                format!("write `{written}{}`", unit.suffix())
            }
            (Some(Unit::Number), Type::Measure(unit)) => {
                format!("give it a unit: `{operand} * 1{}`", unit.suffix())
            }
            (Some(Unit::Number), Type::Int) if is_literal => {
                "write a whole number, or declare what takes it as a `number`".into()
            }
            (Some(Unit::Number), Type::Int) => {
                format!("write `round({written})` or `floor({written})`")
            }
            (Some(Unit::Number), Type::Bool) => format!("compare it: `{written} > 0`"),
            (Some(unit), Type::Int | Type::Measure(Unit::Number)) => {
                format!("divide the unit away: `{operand} / 1{}`", unit.suffix())
            }
            (Some(_), Type::Measure(unit)) => format!("write a value such as `1{}`", unit.suffix()),
            (_, Type::Take) if value.ty == Type::Bucket => format!("write `pick({written})`"),
            (_, Type::Bool) if value.ty == Type::Voice => format!("write `running({written})`"),
            (_, Type::Bool) if value.ty.has_none() => format!("write `{written} != none`"),
            (_, Type::Curve(..)) if matches!(value.ty, Type::Curve(..)) => {
                "all curves that pass through one `curve` have the same units".into()
            }
            (_, Type::Measure(_)) if matches!(value.ty, Type::Curve(..)) => {
                format!("read the curve at a point: `{written}(x)`")
            }
            (_, Type::Measure(Unit::Time)) if value.ty == Type::Bool => {
                "to wait for a condition, write `wait until`".into()
            }
            (_, Type::Measure(Unit::Time)) if value.ty == Type::Take => {
                format!("write `{written}.length`")
            }
            (_, Type::Measure(Unit::Time)) if value.ty == Type::Voice => {
                format!("write `wait until not running({written})`")
            }
            (_, Type::Enum(id)) => {
                format!("write one such as `{}`", self.program.enums[id.index()].members[0])
            }
            _ => return None,
        })
    }
}
