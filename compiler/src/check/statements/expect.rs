//! `expect`, and the values that it reports when it fails.

use spirant_vm::limits;
use spirant_vm::program::{Expectation, Kind};

use crate::check::state::Checker;
use crate::hir::{Expr, ExprKind, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn expect(&mut self, expr: &ast::Expr, span: Span) -> StatementKind {
        self.body.record_game_change("`expect`", span);
        let mut test = self.value_as(expr, &Type::Bool, "`expect`");
        let mut parts = Vec::new();
        self.observe(&mut test, None, &mut parts);

        let text = self.snippet(expr.span);
        let expectation = self.declarations.add_expectation(Expectation { text, parts });
        StatementKind::Expect { test, expectation }
    }

    /// Marks `value` and its operands to be reported, where the text does not show them already.
    /// The text and the kind of each one that is marked go into `parts`.
    fn observe(&self, value: &mut Expr, parent: Option<Span>, parts: &mut Vec<(String, Kind)>) {
        let span = value.span;
        let text = self.snippet(span);
        // An operand with its parent's span was made by the checker, and is not in the text.
        let is_observed = is_informative(value)
            && parent != Some(span)
            && parts.len() < limits::EVENT_VALUES
            && parts.iter().all(|(known, _)| *known != text);
        let index = parts.len();
        if is_observed {
            parts.push((text, value.ty.kind()));
        }

        match &mut value.kind {
            ExprKind::Binary(_, left, right)
            | ExprKind::And(left, right)
            | ExprKind::Or(left, right)
            | ExprKind::Equal(left, right, _) => {
                self.observe(left, Some(span), parts);
                self.observe(right, Some(span), parts);
            }
            ExprKind::Unary(_, operand) => self.observe(operand, Some(span), parts),
            ExprKind::Call(_, arguments) if value.ty == Type::Bool => {
                if let ExprKind::Build { pieces, .. } = &mut arguments.kind {
                    for piece in pieces {
                        self.observe(&mut piece.value, Some(span), parts);
                    }
                }
            }
            _ => {}
        }

        if is_observed {
            let inner = std::mem::replace(value, Expr::error(span));
            *value = inner.wrap(|inner| ExprKind::Observe(index, inner));
        }
    }
}

/// Whether the report gains from this value. A literal is in the text already, the result of a
/// comparison follows from its operands, and a record or a table does not fit in one slot.
fn is_informative(value: &Expr) -> bool {
    match value.kind {
        ExprKind::Number(_)
        | ExprKind::Zeros
        | ExprKind::Bucket(_)
        | ExprKind::Take(_)
        | ExprKind::Sound(_)
        | ExprKind::Bus(_)
        | ExprKind::And(..)
        | ExprKind::Or(..)
        | ExprKind::Equal(..) => false,
        ExprKind::Binary(..) | ExprKind::Unary(..) if value.ty == Type::Bool => false,
        _ => !value.ty.is_record_or_table(),
    }
}
