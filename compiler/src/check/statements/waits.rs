//! The statements that wait: `wait`, `wait until`, `wait cue` and `during`.

use crate::check::state::Checker;
use crate::check::state::effect_log::{Effect, Rule};
use crate::hir::StatementKind;
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    /// With `high`, the wait lasts a random time between the two.
    pub fn wait(
        &mut self,
        time: &ast::Expr,
        high: Option<&ast::Expr>,
        span: Span,
    ) -> StatementKind {
        self.body.record(Effect::Wait, "`wait`", span);
        let time = self.value_as(time, &Type::TIME, "`wait`");
        let Some(high) = self.optional_value_as(high, &Type::TIME, "`wait`") else {
            return StatementKind::Wait(time);
        };
        if let (Some(from), Some(to)) = (self.known_number(&time), self.known_number(&high)) {
            self.check_range_order(from, to, time.span, high.span);
        }
        StatementKind::Wait(self.random(vec![time, high], &Type::TIME, span))
    }

    /// Checks `wait until`, which takes a condition or a time. A time is worked out only once.
    pub fn wait_until(&mut self, expr: &ast::Expr, span: Span) -> StatementKind {
        let start = self.body.effects().position();
        self.body.set_in_reactive_value(true);
        let value = self.value(expr, Some(&Type::Bool));
        self.body.set_in_reactive_value(false);

        let statement = if value.ty == Type::TIME {
            StatementKind::WaitUntilTime(value)
        } else {
            self.body.effects().require(Rule::ReadOnly("a condition"), start, expr.span);
            StatementKind::WaitUntil(self.convert(value, &Type::Bool, "`wait until`"))
        };
        self.body.record(Effect::Wait, "`wait until`", span);
        statement
    }

    pub fn wait_cue(&mut self, cue: &Word, voice: &ast::Expr, span: Span) -> StatementKind {
        let voice = self.value_as(voice, &Type::Voice, "`of`");
        self.body.record(Effect::Wait, "`wait cue`", span);
        StatementKind::WaitCue(self.use_cue(cue), voice)
    }

    pub fn during(&mut self, test: &ast::Expr, body: &ast::Block, span: Span) -> StatementKind {
        let test = self.reactive_value(test, &Type::Bool, "`during`", "a condition");
        self.body.record(Effect::Wait, "`during`", span);
        StatementKind::During(test, self.block(body))
    }
}
