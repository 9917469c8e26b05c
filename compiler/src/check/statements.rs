//! Checks a statement of any form.

use super::Checker;
use super::effects::{Deed, Effect, Rule};
use crate::hir::{Block, Expr, ExprKind, Statement, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, StatementKind as Written};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn block(&mut self, written: &[ast::Statement]) -> Block {
        self.scoped(|checker| {
            written
                .iter()
                .filter_map(|statement| {
                    Some(Statement { kind: checker.statement(statement)?, span: statement.span })
                })
                .collect()
        })
    }

    fn statement(&mut self, written: &ast::Statement) -> Option<StatementKind> {
        let span = written.span;
        Some(match &written.kind {
            Written::Let { name, ty, value } => {
                let value = self.initial_value(name, ty.as_ref(), value);
                StatementKind::Let(self.bind(name, &value.ty, false).id, value)
            }
            Written::Assign { target, operator, value } => {
                self.assign(target, *operator, value, span)
            }
            Written::Do(action) => self.action(action),
            Written::If(branches) => self.if_statement(branches),
            Written::Match(choice) => self.match_statement(choice, span),
            Written::Loop(body) => self.endless_loop(body, span),
            Written::While(test, body) => self.while_loop(test, body),
            Written::Repeat(count, body) => self.repeat_loop(count, body, span),
            Written::For { name, over, body } => self.for_loop(name, over, body, span),
            Written::Break => self.leave_pass(true, span)?,
            Written::Continue => self.leave_pass(false, span)?,
            Written::Return(value) => self.return_statement(value.as_ref(), span),
            Written::Wait { time, high } => self.wait(time, high.as_ref(), span),
            Written::WaitUntil(test) => {
                StatementKind::WaitUntil(self.condition(test, "`wait until`", span))
            }
            Written::During(test, body) => {
                StatementKind::During(self.condition(test, "`during`", span), self.block(body))
            }
            Written::Stop { what, on, over } => {
                self.stop(what, on.as_ref(), over.as_ref(), span)?
            }
            Written::Emit(call) => self.emit(call, span)?,
            Written::Glide { target, to, over } => self.glide(target, to, over, span),
            Written::Handler { event, body } => self.handler(event, body, span)?,
            Written::Remove(emitter) => {
                self.note_game_change("`remove`", span);
                StatementKind::Remove(self.value_as(emitter, &Type::Emitter, "`remove`"))
            }
            Written::Expect(test) => self.expect(test, span),
            Written::Setting(setting) => self.misplaced_setting(setting),
            Written::WaitCue { cue, voice } => self.wait_cue(cue, voice, span),
            Written::Move { emitter, to, facing, over } => self.move_statement(
                emitter,
                [to, facing.as_deref().unwrap_or_default()],
                over.as_ref(),
                span,
            ),
            Written::Transfer { from, to } => {
                self.note_game_change("`transfer`", span);
                let [from, to] =
                    [from, to].map(|emitter| self.value_as(emitter, &Type::Emitter, "`transfer`"));
                StatementKind::Transfer(from, to)
            }
        })
    }

    fn action(&mut self, written: &ast::Expr) -> StatementKind {
        let text = self.written(written.span);
        let is_call = matches!(written.kind, ast::ExprKind::Call(..) | ast::ExprKind::Play(_));
        if !is_call
            && self
                .item_in(written)
                .is_some_and(|item| matches!(self.describe_item(item), "a sound" | "a bucket"))
        {
            self.body.has_lost_calls = true;
            return StatementKind::Do(self.error(
                written.span,
                format!("`{text}` does not play by itself"),
                format!("write `play {text}`"),
            ));
        }
        let action = self.value_or_nothing(written, None);
        match action.kind {
            _ if action.is_broken() => {}
            ExprKind::Call(..)
            | ExprKind::Primitive(
                crate::hir::Primitive::Pick | crate::hir::Primitive::NamedEmitter(_),
                _,
            ) => {}
            _ if matches!(written.kind, ast::ExprKind::Play(_)) => {}
            _ => {
                _ = self.error(
                    written.span,
                    "this works out a value, and nothing uses it",
                    "keep it with `let`, or remove it",
                )
            }
        }
        StatementKind::Do(action)
    }

    fn wait(&mut self, time: &ast::Expr, high: Option<&ast::Expr>, span: Span) -> StatementKind {
        self.note(Deed::Has(Effect::Wait, "`wait`"), span);
        let time = self.value_as(time, &Type::TIME, "`wait`");
        let Some(high) = high.map(|high| self.value_as(high, &Type::TIME, "`wait`")) else {
            return StatementKind::Wait(time);
        };
        if let (Some(from), Some(to)) = (self.known_number(&time), self.known_number(&high)) {
            self.is_rising(from, to, time.span, high.span);
        }
        StatementKind::Wait(self.random(vec![time, high], &Type::TIME, span))
    }

    fn move_statement(
        &mut self,
        moved: &ast::Expr,
        [to, facing]: [&[ast::Expr]; 2],
        over: Option<&ast::Expr>,
        span: Span,
    ) -> StatementKind {
        self.note_game_change("`move`", span);
        let is_listener = matches!(&moved.kind, ast::ExprKind::Name(name) if name == "listener" && self.body.local(name).is_none());
        let emitter = (!is_listener).then(|| self.value_as(moved, &Type::Emitter, "`move`"));
        let mut term = |written: Option<&ast::Expr>, ty: Type| {
            written.map_or(Expr::number(0.0, ty.clone(), span), |written| {
                self.value_as(written, &ty, "`move`")
            })
        };
        let terms = (0..7).map(|index| match index {
            3 => term(over, Type::TIME),
            _ => term(if index < 3 { to.get(index) } else { facing.get(index - 4) }, Type::NUMBER),
        });
        StatementKind::Place(emitter, Expr::row(terms.collect(), span))
    }

    fn condition(&mut self, test: &ast::Expr, statement: &'static str, span: Span) -> Expr {
        let test = self.watched(test, &Type::Bool, statement, "a condition");
        self.note(Deed::Has(Effect::Wait, statement), span);
        test
    }

    /// A value that is worked out again whenever what it reads changes.
    pub(super) fn watched(
        &mut self,
        written: &ast::Expr,
        ty: &Type,
        needer: &str,
        what: &'static str,
    ) -> Expr {
        let first = self.body.facts.mark();
        self.body.in_condition = true;
        let value = self.value_as(written, ty, needer);
        self.body.in_condition = false;
        self.body.facts.require(Rule::OnlyReads(what), first, written.span);
        value
    }
}
