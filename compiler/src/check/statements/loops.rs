//! `loop`, `while`, `repeat` and `for`, which all become the checked tree's one kind of loop.

use spirant_vm::limits;
use spirant_vm::program::Keys;

use crate::check::state::Checker;
use crate::check::state::body::{LoopExits, Temporary};
use crate::check::state::effect_log::Rule;
use crate::hir::{Block, ComparedSlot, Expr, ExprKind, Operator, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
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
        self.counted_loop(&counter, count, Vec::new(), body, span)
    }

    pub fn for_loop(
        &mut self,
        name: &Word,
        over: &[Word],
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        if let Some(table) = self.path_as_value(over) {
            return self.scoped(|checker| checker.for_each_key(name, &table, body, span));
        }

        let (ty, count) = match self.named_type(over) {
            Type::Enum(id) => (Type::Enum(id), self.declarations.members(id).len()),
            Type::Error => (Type::Error, 0),
            _ => {
                let message = "`for` goes through an enum's members or a table's keys";
                self.diagnostics.error(over[0].span, message, "to count, write `repeat N`");
                (Type::Error, 0)
            }
        };
        self.scoped(|checker| {
            let member = checker.declare_local(name, &ty, true);
            checker.counted_loop(&member, Expr::int(count as f64, span), Vec::new(), body, span)
        })
    }

    /// The path as an expression, if it begins with a local, a variable or a constant.
    fn path_as_value(&self, path: &[Word]) -> Option<ast::Expr> {
        let is_value = |path: &[Word]| {
            let item = self.item_at_path(path);
            item.is_some_and(|item| self.names.kind(item).is_constant_or_variable())
        };
        let first = &path[0];
        let begins_with_value = self.body.local(&first.text).is_some()
            || is_value(&path[..1])
            || path.get(..2).is_some_and(is_value);
        if !begins_with_value || path.len() > limits::TYPE_DEPTH {
            return None;
        }

        let kind = ast::ExprKind::Name(first.text.clone());
        let mut expr = ast::Expr { kind, span: first.span, height: 1 };
        for name in &path[1..] {
            expr = ast::Expr {
                span: expr.span.to(name.span),
                height: expr.height + 1,
                kind: ast::ExprKind::Field(expr.into(), name.clone()),
            };
        }
        Some(expr)
    }

    /// Loops over the keys of a table of ints or emitters. Each iteration reads the table as it is
    /// by then.
    fn for_each_key(
        &mut self,
        name: &Word,
        table: &ast::Expr,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let value = self.value(table, None);
        let (ty, count) = match &value.ty {
            Type::Keyed(keys, _) => (Type::of_keys(*keys), keys.count()),
            Type::Error => (Type::Error, 0),
            other => {
                let message = format!(
                    "`for` goes through an enum's members or the keys of a table of ints or \
                     emitters, and this is {}",
                    self.describe(other)
                );
                let fix = "name the enum, or to count, write `repeat N`";
                self.diagnostics.error(table.span, message, fix);
                (Type::Error, 0)
            }
        };
        let counter = self.temporary(&Type::Int);
        let key = self.declare_local(name, &ty, true);

        // A table's keys fill its first slots.
        let index = Some(counter.read(span).into());
        let next_key = ExprKind::Part { whole: value.into(), offset: 0, key: index };
        // A removed emitter equals a vacant key, because both are compared as `none`.
        let slots = vec![ComparedSlot { offset: 0, is_emitter: ty == Type::Emitter }];
        let vacant = Expr::number(Keys::VACANT, ty.clone(), span);
        let is_vacant = ExprKind::Equal(key.read(span).into(), vacant.into(), slots);
        let is_vacant = Expr::single(is_vacant, Type::Bool, span);

        let skip = vec![StatementKind::Continue.at(span)];
        let prologue = vec![
            StatementKind::Let(key.id, Expr::single(next_key, ty, span)).at(span),
            StatementKind::If(vec![(is_vacant, skip)], Vec::new()).at(span),
        ];
        self.counted_loop(&counter, Expr::int(count as f64, span), prologue, body, span)
    }

    /// Makes a loop in which `counter` runs from 0 up to `count`. Each iteration begins with
    /// `prologue`.
    fn counted_loop(
        &mut self,
        counter: &Temporary,
        count: Expr,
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
            StatementKind::Let(counter.id, Expr::int(0.0, span)).at(span),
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
