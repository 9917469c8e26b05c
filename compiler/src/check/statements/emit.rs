//! `emit`, which sends a command to the game.

use spirant_vm::CommandId;
use spirant_vm::program::take;

use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::check::state::item::ItemKind;
use crate::hir::{Expr, Piece, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn expect_command(&mut self, expr: &ast::Expr) -> Option<CommandId> {
        self.expect_item(expr, "command", |kind| match kind {
            ItemKind::Command(id) => Some(id),
            _ => None,
        })
    }

    pub fn emit(&mut self, call: &ast::Expr, span: Span) -> Option<StatementKind> {
        self.body.record(Effect::Change, "`emit`", span);
        let ast::ExprKind::Call(callee, arguments) = &call.kind else {
            let fix = format!("write `{}()`", self.snippet(call.span));
            self.diagnostics.error(call.span, "a command is sent with its arguments", fix);
            return None;
        };
        let Some(id) = self.expect_command(callee) else {
            self.check_and_discard_all(arguments);
            return None;
        };

        let name = self.snippet(callee.span);
        let parameters = self.declarations.command_parameters(id).to_vec();
        let mut pieces = Vec::new();
        for (index, mut value) in self.argument_values(&name, &parameters, arguments, call.span)? {
            // Each argument reaches the game as one slot, so a take is sent as its recording.
            if value.ty == Type::Take {
                value = Expr::single(value.part(take::RECORDING), Type::Int, span);
            }
            pieces.push(Piece::at(index, value));
        }
        Some(StatementKind::Emit(id, Expr::packed(pieces, parameters.len(), span)))
    }
}
