//! `loop`, `while` and `repeat`. Like `for`, they become the checked tree's one kind of loop.

use crate::check::state::Checker;
use crate::check::state::body::{LoopExits, Temporary};
use crate::check::state::effect_log::Rule;
use crate::hir::{Block, Expr, Operator, StatementKind};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    fn loop_body(&mut self, body: &ast::Block) -> (Block, LoopExits) {
        self.body.enter_loop();
        let body = self.block(body);
        (body, self.body.exit_loop())
    }

    pub fn endless_loop(&mut self, body: &ast::Block, span: Span) -> StatementKind {
        let start = self.body.effects().position();
        let (body, LoopExits { has_break, has_return }) = self.loop_body(body);
        if !has_break && !has_return && self.body.knows_all_effects() {
            let keyword = Span { end: span.start + "loop".len() as u32, ..span };
            self.body.effects().require(Rule::MustWait, start, keyword);
        }
        StatementKind::Loop { test: None, body, step: Vec::new(), has_break }
    }

    pub fn while_loop(&mut self, test: &ast::Expr, body: &ast::Block) -> StatementKind {
        let test = match test.kind {
            ast::ExprKind::Bool(true) => None,
            _ => Some(self.value_as(test, &Type::Bool, "`while`")),
        };
        let (body, exits) = self.loop_body(body);
        StatementKind::Loop { test, body, step: Vec::new(), has_break: exits.has_break }
    }

    pub fn repeat_loop(
        &mut self,
        count: &ast::Expr,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let count = self.value_as(count, &Type::Int, "`repeat`");
        let counter = self.temporary(&Type::Int);
        self.counted_loop(&counter, [Expr::int(0.0, span), count], Vec::new(), body, span)
    }

    /// Makes a loop in which `counter` runs from `first` up to `count`. Each iteration begins with
    /// `prologue`.
    pub fn counted_loop(
        &mut self,
        counter: &Temporary,
        [first, count]: [Expr; 2],
        prologue: Block,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let limit = self.temporary(&Type::Int);
        let test =
            Expr::binary(Operator::Less, counter.read(span), limit.read(span), Type::Bool, span);
        let increment = StatementKind::Assign {
            target: counter.read(span),
            operator: Some(Operator::Add),
            value: Expr::int(1.0, span),
        };
        let (body, exits) = self.loop_body(body);
        let repetition = StatementKind::Loop {
            test: Some(test),
            body: prologue.into_iter().chain(body).collect(),
            step: vec![increment.at(span)],
            has_break: exits.has_break,
        };
        StatementKind::Block(vec![
            StatementKind::Let(limit.id, count).at(span),
            StatementKind::Let(counter.id, first).at(span),
            repetition.at(span),
        ])
    }

    /// Returns a `break` or a `continue`, unless it stands outside all loops.
    pub fn only_in_loop(&mut self, statement: StatementKind, span: Span) -> Option<StatementKind> {
        if !self.body.is_in_loop() {
            let message = format!("`{}` stands outside any loop", self.snippet(span));
            self.diagnostics.error(span, message, "to end a sound or function, write `return`");
            return None;
        }
        Some(statement)
    }
}
