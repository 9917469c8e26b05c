//! Calls of functions, curves and record types, and `emit`.

use spirant_vm::program::take;
use spirant_vm::{CommandId, FunctionId, RecordId};

use super::builtins;
use super::effects::{Deed, Effect};
use super::items::Meaning;
use super::{Checker, Signature};
use crate::hir::{Expr, ExprKind, Piece, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Argument};
use crate::types::Type;

fn is_curve(ty: &Type) -> bool {
    matches!(ty, Type::Curve(..) | Type::OpenCurve(_) | Type::Unknown)
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[Argument],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let name = self.written(callee.span);
        if let ast::ExprKind::Name(name) = &callee.kind
            && !self.is_callable(name, callee.span)
        {
            if builtins::exists(name) {
                return self.builtin(name, arguments, None, span);
            } else if name == "synth" {
                return self.error(
                    span,
                    "`synth` only stands in a bucket",
                    "write `bucket { synth(…) }`",
                );
            }
        }
        match self.item_in(callee).map(|item| self.meaning(item, callee.span)) {
            Some(Meaning::Function(id)) => return self.call_function(id, &name, arguments, span),
            Some(Meaning::Record(id)) => return self.make_record(id, &name, arguments, span),
            Some(Meaning::Sound(..)) => {
                _ = self.error(
                    span,
                    format!("`{name}` is a sound, which is played"),
                    "write `play` or `start` before it",
                )
            }
            Some(Meaning::Command(_)) => {
                _ = self.error(
                    span,
                    format!("`{name}` is a command, which is sent"),
                    "write `emit` before it",
                )
            }
            _ => {
                let curve = self.value(callee, None);
                if matches!(curve.ty, Type::Curve(..) | Type::OpenCurve(_)) {
                    return self.call_curve(curve, arguments, hint, span);
                } else if !curve.is_broken() {
                    let fix = if matches!(curve.ty, Type::Table(..) | Type::Keyed(..)) {
                        "a table is read with `[ ]`"
                    } else {
                        "remove the `( )`"
                    };
                    let fix = self.hidden_by(&name).unwrap_or(fix.into());
                    self.error(
                        span,
                        format!(
                            "`{name}` is {}, which takes no arguments",
                            self.describe(&curve.ty)
                        ),
                        fix,
                    );
                }
            }
        }
        self.body.has_lost_calls = true;
        self.skim(arguments);
        Expr::broken(span)
    }

    /// A name that cannot be called does not hide a built-in function: `input running: bool` is common.
    pub(super) fn is_callable(&mut self, name: &str, span: Span) -> bool {
        if let Some(local) = self.body.local(name) {
            return is_curve(&local.ty);
        }
        let Some(item) = self.item_named(name) else { return false };
        match self.items[item].meaning {
            Meaning::Constant(_) | Meaning::Variable(_) => {
                let (references, ty) =
                    (self.index.references.len(), self.item_value(item, span).ty);
                // It may turn out to be the built-in.
                self.index.references.truncate(references);
                is_curve(&ty)
            }
            meaning => {
                matches!(meaning, Meaning::Function(_) | Meaning::Record(_) | Meaning::Curve(_))
            }
        }
    }

    fn call_function(
        &mut self,
        id: FunctionId,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        if !self.body.has_statements {
            let message = "this is fixed before anything plays, so it cannot call a function";
            return self.error(span, message, "write the value out, or use a curve");
        }
        let Signature { parameters, result } = self.signatures[id.index()].clone();
        let arguments = self.packed_arguments(name, &parameters, 0, arguments, span);
        self.note(Deed::Calls(id), span);
        self.typed(ExprKind::Call(id, arguments.into()), result, span)
    }

    fn make_record(
        &mut self,
        id: RecordId,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let fields = self.records[id.index()].fields.clone();
        let mut record = self.packed_arguments(name, &fields, 1, arguments, span);
        if let ExprKind::Build { pieces, .. } = &mut record.kind {
            pieces.push(Piece::at(0, Expr::number(1.0, Type::Bool, span)));
        }
        self.typed(record.kind, Type::Record(id), span)
    }

    pub(super) fn command_named(&mut self, written: &ast::Expr) -> Option<CommandId> {
        self.declared(written, "command", |meaning| {
            if let Meaning::Command(id) = meaning { Some(id) } else { None }
        })
    }

    pub(super) fn emit(&mut self, written: &ast::Expr, span: Span) -> Option<StatementKind> {
        self.note(Deed::Has(Effect::Change, "`emit`"), span);
        let ast::ExprKind::Call(callee, arguments) = &written.kind else {
            self.error(
                written.span,
                "a command is sent with its arguments",
                format!("write `{}()`", self.written(written.span)),
            );
            return None;
        };
        let Some(id) = self.command_named(callee) else {
            self.skim(arguments);
            return None;
        };
        let (name, parameters) = (self.written(callee.span), self.commands[id.index()].clone());
        // Each argument crosses as one value: a take, as its recording.
        let narrow = |(index, value): (usize, Expr)| match value.ty {
            Type::Take => Piece::at(
                index,
                Expr::single(
                    ExprKind::Part { whole: value.into(), offset: take::RECORDING, key: None },
                    Type::Int,
                    span,
                ),
            ),
            _ => Piece::at(index, value),
        };
        let pieces = self
            .arguments(&name, &parameters, arguments, written.span)?
            .into_iter()
            .map(narrow)
            .collect();
        Some(StatementKind::Emit(
            id,
            Expr {
                kind: ExprKind::Build { base: None, pieces },
                ty: Type::Nothing,
                width: parameters.len(),
                span,
            },
        ))
    }
}
