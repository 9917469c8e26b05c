//! Checks a statement of any form.

use spirant_vm::program::Role;

use crate::check::state::Checker;
use crate::check::state::item::ItemKind;
use crate::hir::{Block, Expr, ExprKind, Primitive, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn block(&mut self, statements: &[ast::Statement]) -> Block {
        self.scoped(|checker| {
            let mut block = Vec::new();
            for statement in statements {
                if let Some(kind) = checker.statement(statement) {
                    block.push(kind.at(statement.span));
                }
            }
            block
        })
    }

    /// Returns `None` for some statements that have had an error, and for one that is left out.
    fn statement(&mut self, statement: &ast::Statement) -> Option<StatementKind> {
        let span = statement.span;
        let kind = match &statement.kind {
            ast::StatementKind::Let { name, ty, value } => {
                let value = self.initial_value(name, ty.as_ref(), value);
                let local = self.declare_local(name, &value.ty, false);
                StatementKind::Let(local.id, value)
            }
            ast::StatementKind::Assign { target, operator, value } => {
                self.assign(target, *operator, value, span)
            }
            ast::StatementKind::Expr(expr) => match &expr.kind {
                ast::ExprKind::Call(callee, arguments) if self.is_built_in(callee, "print") => {
                    self.print(arguments, span)?
                }
                _ => StatementKind::Expr(self.expression_statement(expr)),
            },
            ast::StatementKind::If(branches) => self.if_statement(branches),
            ast::StatementKind::Match(matched) => self.match_statement(matched, span),
            ast::StatementKind::Loop(body) => self.endless_loop(body, span),
            ast::StatementKind::While(test, body) => self.while_loop(test, body),
            ast::StatementKind::Repeat(count, body) => self.repeat_loop(count, body, span),
            ast::StatementKind::For { name, over, high: None, body } => {
                self.for_loop(name, over, body, span)
            }
            ast::StatementKind::For { name, over, high: Some(high), body } => {
                self.for_range(name, [over, high], body, span)
            }
            ast::StatementKind::Break => {
                self.body.record_break();
                self.only_in_loop(StatementKind::Break, span)?
            }
            ast::StatementKind::Continue => self.only_in_loop(StatementKind::Continue, span)?,
            ast::StatementKind::Return(value) => self.return_statement(value.as_ref(), span),
            ast::StatementKind::Wait { time, high } => self.wait(time, high.as_ref(), span),
            ast::StatementKind::WaitUntil(test) => self.wait_until(test, span),
            ast::StatementKind::WaitCue { cue, voice } => self.wait_cue(cue, voice, span),
            ast::StatementKind::During(test, body) => self.during(test, body, span),
            ast::StatementKind::Stop { what, on, over } => {
                self.stop(what, on.as_ref(), over.as_ref(), span)?
            }
            ast::StatementKind::Emit(call) => self.emit(call, span)?,
            ast::StatementKind::Glide { target, to, over } => self.glide(target, to, over, span),
            ast::StatementKind::Handler { event, body } => self.handler(event, body, span),
            ast::StatementKind::Expect { value, range } => self.expect(value, range.as_ref(), span),
            ast::StatementKind::Setting(setting) => {
                StatementKind::Expr(self.misplaced_setting(setting))
            }
            ast::StatementKind::Move { emitter, to, facing, over } => {
                let facing = facing.as_deref().unwrap_or_default();
                self.move_statement(emitter, to, facing, over.as_ref(), span)
            }
            ast::StatementKind::Transfer { from, to } => {
                self.body.record_game_change("`transfer`", span);
                let from = self.value_as(from, &Type::Emitter, "`transfer`");
                let to = self.value_as(to, &Type::Emitter, "`transfer`");
                StatementKind::Transfer(from, to)
            }
            ast::StatementKind::Pause { bus, is_paused } => self.pause(bus, *is_paused, span),
            ast::StatementKind::Language(name) => self.language(name, span)?,
            ast::StatementKind::Remove(emitter) => {
                self.body.record_game_change("`remove`", span);
                StatementKind::Remove(self.value_as(emitter, &Type::Emitter, "`remove`"))
            }
        };
        Some(kind)
    }

    /// Checks an expression that stands alone, and so must be there for its effect.
    fn expression_statement(&mut self, expr: &ast::Expr) -> Expr {
        let is_playable = match self.item_of_expr(expr).map(|item| self.names.kind(item)) {
            Some(ItemKind::Sound(id, _)) => self.declarations.role(id) == Role::Sound,
            Some(ItemKind::Bucket(_)) => true,
            _ => false,
        };
        if is_playable {
            self.body.record_unresolved_call();
            let text = self.snippet(expr.span);
            let message = format!("`{text}` does not play by itself");
            return self.fail(expr.span, message, format!("write `play {text}`"));
        }

        let value = self.value_or_nothing(expr, None);
        let has_effect = matches!(expr.kind, ast::ExprKind::Play(_))
            || matches!(
                value.kind,
                ExprKind::Call(..)
                    | ExprKind::Primitive(Primitive::Pick | Primitive::NamedEmitter(_), _)
            );
        if !has_effect && !value.is_error() {
            let message = "this works out a value, and nothing uses it";
            self.diagnostics.error(expr.span, message, "keep it with `let`, or remove it");
        }
        value
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> StatementKind {
        self.body.record_return();
        let owner = format!("`{}`", self.body.owner());
        let result = match (self.body.result().cloned(), value) {
            (None | Some(Type::Error), None) => return StatementKind::Return(None),
            (Some(ty), Some(value)) => self.value_as(value, &ty, &format!("the result of {owner}")),
            (Some(ty), None) => {
                let message = format!("{owner} gives {}", self.describe(&ty));
                self.fail(span, message, "write it after `return`")
            }
            (None, Some(value)) => {
                let fix = if self.body.is_function() {
                    "declare its type with `-> TYPE`"
                } else {
                    "write `return` alone"
                };
                self.fail(value.span, format!("{owner} gives no value"), fix)
            }
        };
        StatementKind::Return(Some(result))
    }
}
