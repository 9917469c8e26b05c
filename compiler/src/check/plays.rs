//! `play`, `start` and `stop`.

use spirant_vm::program::Role;
use spirant_vm::{FunctionId, SoundId};

use super::Checker;
use super::effects::{Deed, Effect};
use super::items::Meaning;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Play};
use crate::types::Type;

impl Checker<'_> {
    /// Plays `what`, which is all that the statement names or one branch of it. Playing inside each branch
    /// lets one be a bucket and another a sound with arguments.
    pub(super) fn play(&mut self, play: &Play, what: &ast::Expr, span: Span) -> Expr {
        if matches!(what.kind, ast::ExprKind::If(_) | ast::ExprKind::Match(_)) {
            return self.chosen_value(what, None, &mut |checker, branch, _| {
                checker.play(play, branch, span)
            });
        }
        let (word, wait) = (if play.wait { "`play`" } else { "`start`" }, play.wait);
        let (played, arguments) = self.playable(what, word, span);
        let on = play
            .on
            .as_ref()
            .map(|on| (self.value_as(on, &Type::Emitter, "`on`"), self.keep(&Type::Emitter)));
        let emitter = || on.as_ref().map(|(_, kept)| kept.read(span));
        let played = if played.ty == Type::Bucket {
            self.pick([played].into_iter().chain(emitter()).collect(), span)
        } else {
            played
        };
        let played = match (&played.ty, play.changes.first()) {
            (Type::Sound, Some(change)) => self.error(
                change.name.span,
                "`with` changes a take, and this is a sound",
                "give the sound a parameter, and use it in a setting",
            ),
            (_, Some(_)) => self.changed(played, &play.changes, span),
            _ => played,
        };
        self.note(Deed::Has(if wait { Effect::Wait } else { Effect::Change }, word), span);
        let kind = match played.ty {
            Type::Sound => ExprKind::PlaySound {
                sound: played.into(),
                arguments: arguments.map(Box::new),
                on: emitter().map(Box::new),
                wait,
            },
            _ => ExprKind::PlayTake { take: played.into(), on: emitter().map(Box::new), wait },
        };
        let play = Expr::single(kind, if wait { Type::Bool } else { Type::Voice }, span);
        on.into_iter().fold(play, |play, (on, kept)| kept.around(on, play))
    }

    /// A take, bucket or sound, and a named sound's arguments.
    fn playable(&mut self, what: &ast::Expr, word: &str, span: Span) -> (Expr, Option<Expr>) {
        let (callee, arguments) = match &what.kind {
            ast::ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (what, &[][..]),
        };
        if let Some((sound, body)) = self.sound_named(callee) {
            let (name, parameters) =
                (self.written(callee.span), self.signatures[body.index()].parameters.clone());
            let arguments = self.packed_arguments(&name, &parameters, 0, arguments, what.span);
            self.note(Deed::Starts(body), span);
            if self.program.sounds[sound.index()].role != Role::Sound {
                self.note(Deed::Has(Effect::Game, "running a scene"), span);
            }
            return (
                Expr::single(ExprKind::Sound(sound), Type::Sound, callee.span),
                Some(arguments),
            );
        }
        let text = self.written(what.span);
        if self.names_a_file(what) {
            return (
                self.error(
                    what.span,
                    "a file's name stands in quotes",
                    format!("write `\"{text}\"`"),
                ),
                None,
            );
        }
        let value = self.value_or_nothing(what, None);
        match value.ty {
            Type::Nothing => (
                self.error(
                    what.span,
                    "a function is called, not played",
                    format!("write `{text}` alone, or make it a `sound`"),
                ),
                None,
            ),
            Type::Take | Type::Bucket | Type::Sound | Type::Unknown => (value, None),
            Type::None => (self.convert(value, &Type::Take, word), None),
            _ => {
                let message = format!(
                    "{word} needs a take, a bucket or a sound, and this is {}",
                    self.describe(&value.ty)
                );
                (self.report(Diagnostic::error(what.span, message)), None)
            }
        }
    }

    fn names_a_file(&self, written: &ast::Expr) -> bool {
        match &written.kind {
            ast::ExprKind::Binary(_, _, last) => self.names_a_file(last),
            ast::ExprKind::Field(stem, ending) => {
                let is_unknown = matches!(&stem.kind, ast::ExprKind::Name(name) if self.body.local(name).is_none() && !self.item_named(name).is_some_and(|item| matches!(self.items[item].meaning, Meaning::Constant(_) | Meaning::Variable(_))));
                is_unknown
                    && ["wav", "aif", "aiff", "flac", "ogg", "mp3"]
                        .contains(&ending.text.to_lowercase().as_str())
            }
            _ => false,
        }
    }

    fn sound_named(&mut self, written: &ast::Expr) -> Option<(SoundId, FunctionId)> {
        let item = self.item_in(written)?;
        let Meaning::Sound(sound, body) = self.items[item].meaning else { return None };
        self.refer_to_item(written.span, item);
        Some((sound, body))
    }

    pub(super) fn stop(
        &mut self,
        what: &ast::Expr,
        on: Option<&ast::Expr>,
        over: Option<&ast::Expr>,
        span: Span,
    ) -> Option<StatementKind> {
        self.note(Deed::Has(Effect::Change, "`stop`"), span);
        let stopped = match (self.sound_named(what), &what.kind) {
            (Some((sound, _)), _) => Expr::single(ExprKind::Sound(sound), Type::Sound, what.span),
            (_, ast::ExprKind::Call(callee, _)) if self.sound_named(callee).is_some() => self
                .error(
                    what.span,
                    "`stop` stops every voice of a sound, whatever its arguments",
                    "remove them, or keep the voice that `start` gives",
                ),
            _ => self.value(what, None),
        };
        let on = on.map(|on| self.value_as(on, &Type::Emitter, "`on`"));
        let over = over.map(|over| self.value_as(over, &Type::TIME, "`over`"));
        match (&stopped.ty, &on) {
            (Type::Sound, _) => return Some(StatementKind::StopSound { sound: stopped, on, over }),
            (Type::Voice | Type::None, None) => {
                return Some(StatementKind::StopVoice { voice: stopped, over });
            }
            (Type::Voice, Some(on)) => {
                _ = self.error(on.span, "a voice knows its own emitter", "remove the `on`")
            }
            (Type::Unknown, _) => {}
            (ty, _) => {
                let message =
                    format!("`stop` needs a voice or a sound, and this is {}", self.describe(ty));
                self.error(
                    what.span,
                    message,
                    "keep the voice with `let v = start …`, and write `stop v`",
                );
            }
        }
        None
    }
}
