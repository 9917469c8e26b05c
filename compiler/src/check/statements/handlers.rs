//! The handlers `on stop` and `on end`.

use crate::check::state::Checker;
use crate::check::state::effect_log::{Effect, Rule};
use crate::hir::{Expr, Handler, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

const EVENTS: [&str; 2] = ["stop", "end"];

impl Checker<'_> {
    /// Sets the handler's body aside, and returns the statement that arms it.
    pub fn handler(&mut self, event: &Word, body: &ast::Block, span: Span) -> StatementKind {
        let head = Span { end: event.span.end, ..span };
        if !EVENTS.contains(&event.text.as_str()) {
            self.diagnostics.not_one_of(event, "there is no handler for", &EVENTS, None);
        } else if self.body.is_function() {
            let message = "a function has no voice of its own to end";
            self.diagnostics.error(head, message, "move this into the sound");
        } else if self.body.is_in_handler() {
            self.diagnostics.error(head, "one handler cannot stand in another", "move it out");
        }

        let armed = self.temporary(&Type::Bool).id;
        let outside = self.body.enter_handler(armed);
        self.body.record(Effect::Change, "a handler", span);

        let start = self.body.effects().position();
        let body = self.block(body);
        if event.text == "end" {
            self.body.effects().require(Rule::NoWait("`on end`"), start, head);
        }
        self.body.effects().mark_handler(start);

        self.body.exit_handler(outside, Handler { armed, is_on_stop: event.text == "stop", body });
        StatementKind::Let(armed, Expr::bool(true, span))
    }
}
