//! `expect`, and the values that it reports when it fails.

use spirant_vm::program::{Expectation, Kind};
use spirant_vm::{ExpectationId, limits};

use super::Checker;
use crate::hir::{Expr, ExprKind, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn expect(&mut self, written: &ast::Expr, span: Span) -> StatementKind {
        self.note_game_change("`expect`", span);
        let (mut test, mut parts) = (self.value_as(written, &Type::Bool, "`expect`"), Vec::new());
        self.observe(&mut test, None, &mut parts);
        self.program.expectations.push(Expectation { text: self.written(written.span), parts });
        StatementKind::Expect {
            test,
            expectation: ExpectationId(self.program.expectations.len() as u32 - 1),
        }
    }

    /// Keeps each value that the text does not show, and those that it is worked out from.
    fn observe(&self, value: &mut Expr, outer: Option<Span>, parts: &mut Vec<(String, Kind)>) {
        let is_verdict = match value.kind {
            ExprKind::Binary(..) | ExprKind::Unary(..) => value.ty == Type::Bool,
            ExprKind::And(..) | ExprKind::Or(..) | ExprKind::Same(..) => true,
            _ => false,
        };
        let is_written_out = matches!(
            value.kind,
            ExprKind::Number(_)
                | ExprKind::Zeros
                | ExprKind::Bucket(_)
                | ExprKind::Take(_)
                | ExprKind::Sound(_)
        );
        let text = self.written(value.span);
        let is_kept = !(is_verdict
            || is_written_out
            || outer == Some(value.span)
            || matches!(value.ty, Type::Record(_) | Type::Table(..) | Type::Keyed(..)))
            && parts.len() < limits::EVENT_VALUES
            && parts.iter().all(|(known, _)| *known != text);
        let (index, span) = (parts.len(), value.span);
        if is_kept {
            parts.push((text, value.ty.kind()));
        }
        match &mut value.kind {
            ExprKind::Binary(_, a, b)
            | ExprKind::And(a, b)
            | ExprKind::Or(a, b)
            | ExprKind::Same(a, b, _) => {
                self.observe(a, Some(span), parts);
                self.observe(b, Some(span), parts);
            }
            ExprKind::Unary(_, a) => self.observe(a, Some(span), parts),
            ExprKind::Call(_, arguments) if value.ty == Type::Bool => {
                if let ExprKind::Build { pieces, .. } = &mut arguments.kind {
                    pieces
                        .iter_mut()
                        .for_each(|piece| self.observe(&mut piece.value, Some(span), parts));
                }
            }
            _ => {}
        }
        if is_kept {
            let inner = std::mem::replace(value, Expr::broken(span));
            *value = Expr {
                ty: inner.ty.clone(),
                width: inner.width,
                span,
                kind: ExprKind::Observe(index, inner.into()),
            };
        }
    }
}
