//! The four loops, which all become one, and the ways out of them.

use super::Checker;
use super::body::{Kept, Loop};
use super::effects::Rule;
use crate::hir::{Block, Expr, Operator, Statement, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    fn loop_body(&mut self, body: &ast::Block) -> (Block, Loop) {
        self.body.loops.push(Loop::default());
        let body = self.block(body);
        (body, self.body.loops.pop().unwrap_or_default())
    }

    pub(super) fn endless_loop(&mut self, body: &ast::Block, span: Span) -> StatementKind {
        let first = self.body.facts.mark();
        let (body, Loop { has_break, has_return }) = self.loop_body(body);
        if !(has_break || has_return || self.body.is_damaged || self.body.has_lost_calls) {
            self.body.facts.require(
                Rule::MustWait,
                first,
                Span { end: span.start + "loop".len() as u32, ..span },
            );
        }
        StatementKind::Loop { test: None, body, step: Vec::new(), has_break }
    }

    pub(super) fn while_loop(&mut self, test: &ast::Expr, body: &ast::Block) -> StatementKind {
        let is_endless = matches!(test.kind, ast::ExprKind::Bool(true));
        let test = Some(self.value_as(test, &Type::Bool, "`while`")).filter(|_| !is_endless);
        let (body, Loop { has_break, .. }) = self.loop_body(body);
        StatementKind::Loop { test, body, step: Vec::new(), has_break }
    }

    pub(super) fn repeat_loop(
        &mut self,
        count: &ast::Expr,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let count = self.value_as(count, &Type::Int, "`repeat`");
        let counter = self.keep(&Type::Int);
        self.counted_loop(&counter, count, Vec::new(), body, span)
    }

    pub(super) fn for_loop(
        &mut self,
        name: &Word,
        over: &[Word],
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        if let Some(table) = self.value_at(over) {
            return self.for_keys(name, &table, body, span);
        }
        let (ty, count) = match self.plain_type(over) {
            Type::Enum(id) => (Type::Enum(id), self.member_count(id)),
            Type::Unknown => (Type::Unknown, 0),
            _ => (
                self.error(
                    over[0].span,
                    "`for` goes through an enum's members or a table's keys",
                    "to count, write `repeat N`",
                )
                .ty,
                0,
            ),
        };
        self.scoped(|checker| {
            let counter = checker.bind(name, &ty, true);
            checker.counted_loop(
                &counter,
                Expr::number(count as f64, Type::Int, span),
                Vec::new(),
                body,
                span,
            )
        })
    }

    /// Each pass begins with `opening`.
    pub(super) fn counted_loop(
        &mut self,
        counter: &Kept,
        count: Expr,
        opening: Block,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let (limit, whole) =
            (self.keep(&Type::Int), |number| Expr::number(number, Type::Int, span));
        let test = Some(Expr::binary(
            Operator::Less,
            counter.read(span),
            limit.read(span),
            Type::Bool,
            span,
        ));
        let step = Statement {
            kind: StatementKind::Assign {
                target: counter.read(span),
                operator: Some(Operator::Add),
                value: whole(1.0),
            },
            span,
        };
        let (body, Loop { has_break, .. }) = self.loop_body(body);
        let kinds = [
            StatementKind::Let(limit.id, count),
            StatementKind::Let(counter.id, whole(0.0)),
            StatementKind::Loop {
                test,
                body: opening.into_iter().chain(body).collect(),
                step: vec![step],
                has_break,
            },
        ];
        StatementKind::Block(kinds.map(|kind| Statement { kind, span }).into())
    }

    pub(super) fn leave_pass(&mut self, is_break: bool, span: Span) -> Option<StatementKind> {
        let Some(innermost) = self.body.loops.last_mut() else {
            self.error(
                span,
                format!("`{}` stands outside any loop", self.written(span)),
                "to end a sound or function, write `return`",
            );
            return None;
        };
        innermost.has_break |= is_break;
        Some(if is_break { StatementKind::Break } else { StatementKind::Continue })
    }

    pub(super) fn return_statement(
        &mut self,
        value: Option<&ast::Expr>,
        span: Span,
    ) -> StatementKind {
        self.body.loops.iter_mut().for_each(|outer| outer.has_return = true);
        let owner = format!("`{}`", self.body.owner);
        StatementKind::Return(match (self.body.result.clone(), value) {
            (Some(ty), Some(value)) => {
                Some(self.value_as(value, &ty, &format!("the result of {owner}")))
            }
            (None | Some(Type::Unknown), None) => None,
            (Some(ty), None) => Some(self.error(
                span,
                format!("{owner} gives {}", self.describe(&ty)),
                "write it after `return`",
            )),
            (None, Some(value)) => {
                let fix = if self.body.is_function {
                    "declare its type with `-> TYPE`"
                } else {
                    "write `return` alone"
                };
                Some(self.error(value.span, format!("{owner} gives no value"), fix))
            }
        })
    }
}
