//! Calls of functions, curves and record types.

use spirant_vm::program::Unit;
use spirant_vm::{FunctionId, RecordId};

use super::builtins;
use crate::check::state::Checker;
use crate::check::state::declarations::{RECORD_FIELDS_START, Signature};
use crate::check::state::effect_log::Action;
use crate::check::state::item::ItemKind;
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Argument};
use crate::types::Type;

impl Checker<'_> {
    pub fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[Argument],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        if let Some(name) = callee.as_name()
            && !self.is_callable(name, callee.span)
        {
            if builtins::exists(name) {
                return self.call_builtin(name, arguments, None, span);
            }
            if name == "synth" {
                let fix = "write `bucket { synth(…) }`";
                return self.fail(span, "`synth` only stands in a bucket", fix);
            }
        }

        let name = self.snippet(callee.span);
        let kind = match self.item_of_expr(callee) {
            Some(item) => self.use_item(item, callee.span),
            None => ItemKind::Error,
        };
        match kind {
            ItemKind::Function(id) => return self.call_function(id, &name, arguments, span),
            ItemKind::Record(id) => return self.make_record(id, &name, arguments, span),
            ItemKind::Sound(..) => {
                let message = format!("`{name}` is a sound, which is played");
                self.diagnostics.error(span, message, "write `play` or `start` before it");
            }
            ItemKind::Command(_) => {
                let message = format!("`{name}` is a command, which is sent");
                self.diagnostics.error(span, message, "write `emit` before it");
            }
            _ => {
                let value = self.value(callee, None);
                if value.ty.is_curve() {
                    return self.call_curve(value, arguments, hint, span);
                }
                if !value.is_error() {
                    self.report_not_callable(&name, &value.ty, span);
                }
            }
        }
        self.body.record_unresolved_call();
        self.check_and_discard_all(arguments);
        Expr::error(span)
    }

    fn report_not_callable(&mut self, name: &str, ty: &Type, span: Span) {
        let message = format!("`{name}` is {}, which takes no arguments", self.describe(ty));
        let fix = match ty {
            Type::Table(..) | Type::Keyed(..) => "a table is read with `[ ]`",
            _ => "remove the `( )`",
        };
        let fix = self.shadowing_fix(name).unwrap_or_else(|| fix.into());
        self.diagnostics.error(span, message, fix);
    }

    pub fn is_built_in(&mut self, callee: &ast::Expr, name: &str) -> bool {
        callee.as_name() == Some(name) && !self.is_callable(name, callee.span)
    }

    /// Whether a local or an item of this name can be called. One that cannot does not shadow a
    /// built-in function, because declarations such as `input running: bool` are common.
    pub fn is_callable(&mut self, name: &str, span: Span) -> bool {
        let may_be_curve = |ty: &Type| ty.is_curve() || *ty == Type::Error;
        if let Some(local) = self.body.local(name) {
            return may_be_curve(&local.ty);
        }
        let Some(item) = self.item_named(name) else { return false };
        match self.names.kind(item) {
            ItemKind::Constant(_) | ItemKind::Variable(_) => {
                // The name may yet turn out to mean the built-in, so this is not a use of it.
                let reference_count = self.index.reference_count();
                let value = self.item_value(item, span);
                self.index.roll_back_references(reference_count);
                may_be_curve(&value.ty)
            }
            ItemKind::Function(_) | ItemKind::Record(_) | ItemKind::Curve(_) => true,
            _ => false,
        }
    }

    fn call_function(
        &mut self,
        id: FunctionId,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        if self.body.is_header() {
            let message = "this is fixed before anything plays, so it cannot call a function";
            return self.fail(span, message, "write the value out, or use a curve");
        }
        let Signature { parameters, result } = self.declarations.signature(id).clone();
        let arguments = self.packed_arguments(name, &parameters, 0, arguments, span);
        self.body.effects().add(Action::Calls(id), span);
        self.typed(ExprKind::Call(id, arguments.into()), result, span)
    }

    fn make_record(
        &mut self,
        id: RecordId,
        name: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let fields = self.declarations.fields(id).to_vec();
        let mut record = self.packed_arguments(name, &fields, RECORD_FIELDS_START, arguments, span);
        if let ExprKind::Build { pieces, .. } = &mut record.kind {
            pieces.push(Piece::record_is_present(span));
        }
        self.typed(record.kind, Type::Record(id), span)
    }

    fn call_curve(
        &mut self,
        curve: Expr,
        arguments: &[Argument],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let name = self.snippet(curve.span);
        let [Argument { name: None, value }] = arguments else {
            self.check_and_discard_all(arguments);
            return self.fail(span, "a curve takes one value", format!("write `{name}(x)`"));
        };
        let input = self.value(value, None);
        match curve.ty {
            Type::Curve(from, to) => {
                let input = self.convert(input, &Type::Measure(from), &format!("`{name}`"));
                Expr::primitive(Primitive::Curve, vec![curve, input], Type::Measure(to), span)
            }
            // A pass that meets an open curve is repeated, so its result is never used.
            Type::OpenCurve(annotation) => {
                let from = input.ty.unit().unwrap_or(Unit::Number);
                let to = hint.and_then(Type::unit).unwrap_or(Unit::Number);
                self.curve_units.guess(annotation, from, to);
                Expr::error(span)
            }
            _ => Expr::error(span),
        }
    }
}
