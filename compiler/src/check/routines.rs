//! The bodies of functions, sounds, scenes and tests, and their handlers.

use spirant_vm::program::Role;
use spirant_vm::{FunctionId, SoundId};

use super::effects::{Deed, Effect, Facts, Rule};
use super::items::Meaning;
use super::{Checker, Signature};
use crate::hir::{Expr, Handler, Routine, Statement, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, DeclarationKind, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn check_routines(&mut self) -> Vec<Routine> {
        let (mut routines, mut facts) = (Vec::new(), Vec::new());
        for item in 0..self.items.len() {
            let DeclarationKind::Routine(written) = &self.items[item].declaration.kind else {
                continue;
            };
            let (id, sound) = match self.items[item].meaning {
                Meaning::Function(id) => (id, None),
                Meaning::Sound(sound, id) | Meaning::Bus(_, sound, id) => (id, Some(sound)),
                _ => continue,
            };
            self.enter(item);
            routines.push(self.routine(written, id, sound));
            facts.push(Facts {
                name: written.name.text.clone(),
                role: written.role,
                ..std::mem::take(&mut self.body.facts)
            });
        }
        self.diagnostics.extend(super::effects::check(&facts));
        routines
    }

    fn routine(
        &mut self,
        written: &ast::Routine,
        id: FunctionId,
        sound: Option<SoundId>,
    ) -> Routine {
        let Signature { parameters, result } = self.signatures[id.index()].clone();
        (self.body.has_statements, self.body.is_function) = (true, sound.is_none());
        self.body.result = Some(result.clone()).filter(|result| *result != Type::Nothing);
        for (parameter, param) in parameters.iter().zip(&written.params) {
            self.bind(&param.name, &parameter.ty, false);
        }
        let settings = written.body.iter().map_while(|statement| match &statement.kind {
            ast::StatementKind::Setting(setting)
                if matches!(written.role, Some(Role::Sound | Role::Bus)) =>
            {
                Some(&**setting)
            }
            _ => None,
        });
        let settings: Vec<_> = settings.collect();
        let statements = &written.body[settings.len()..];
        let bus = self
            .program
            .buses
            .iter()
            .position(|bus| sound.is_some_and(|sound| bus.settings.contains(&sound)));
        let settings = match bus {
            Some(bus) => self.bus_settings(spirant_vm::BusId(bus as u32), &settings),
            None => self.sound_settings(&settings),
        };
        let body = self.block(statements);
        if !matches!(result, Type::Nothing | Type::Unknown) && !always_leaves(&body) {
            let message = format!(
                "`{}` can reach its end without giving {}",
                written.name.text,
                self.describe(&result)
            );
            self.absence(written.name.span, message, "end every way through it with `return`");
        }
        Routine {
            id,
            name: self.body.owner.clone(),
            span: written.name.span,
            sound,
            parameters: parameters.len(),
            locals: std::mem::take(&mut self.body.locals),
            result_width: self.width(&result),
            settings,
            body,
            handlers: std::mem::take(&mut self.body.handlers),
        }
    }

    /// Keeps the handler aside, and leaves a statement that arms it.
    pub(super) fn handler(
        &mut self,
        event: &Word,
        body: &ast::Block,
        span: Span,
    ) -> Option<StatementKind> {
        let head = Span { end: event.span.end, ..span };
        match event.text.as_str() {
            "stop" | "end" if self.body.is_function => {
                _ = self.error(
                    head,
                    "a function has no voice of its own to end",
                    "move this into the sound",
                )
            }
            "stop" | "end" if self.body.handler_floor.is_some() => {
                _ = self.error(head, "one handler cannot stand in another", "move it out")
            }
            "stop" | "end" => {}
            _ => self.not_one_of(event, "there is no handler for", &["stop", "end"], None),
        }
        let armed = self.keep(&Type::Bool);
        self.body.locals[armed.id.0].is_captured = true;
        let outer = (
            self.body.handler_floor.replace(self.body.locals.len()),
            std::mem::take(&mut self.body.loops),
        );
        self.note(Deed::Has(Effect::Change, "a handler"), span);
        let first = self.body.facts.mark();
        let body = self.block(body);
        if event.text == "end" {
            self.body.facts.require(Rule::NoWait("`on end`"), first, head);
        }
        self.body.facts.handlers.push(first..self.body.facts.mark());
        (self.body.handler_floor, self.body.loops) = outer;
        self.body.handlers.push(Handler {
            armed: armed.id,
            is_on_stop: event.text == "stop",
            body,
        });
        Some(StatementKind::Let(armed.id, Expr::number(1.0, Type::Bool, span)))
    }
}

fn always_leaves(block: &[Statement]) -> bool {
    block.iter().any(|statement| match &statement.kind {
        StatementKind::Return(_) | StatementKind::Loop { test: None, has_break: false, .. } => true,
        StatementKind::Block(inner) => always_leaves(inner),
        StatementKind::If(branches, otherwise) => {
            always_leaves(otherwise) && branches.iter().all(|(_, branch)| always_leaves(branch))
        }
        _ => false,
    })
}
