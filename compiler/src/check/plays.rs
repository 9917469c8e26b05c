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
            return self.chosen_value(what, None, &mut |checker, branch, _| checker.play(play, branch, span));
        }
        let (word, wait) = (if play.wait { "`play`" } else { "`start`" }, play.wait);
        let (played, arguments) = self.playable(what, word, span);
        let played = match (&played.ty, play.changes.first()) {
            (Type::Sound, Some(change)) => self.error(
                change.name.span,
                "`with` changes a take, and this is a sound",
                "give the sound a parameter, and use it in a setting",
            ),
            (Type::Bucket, _) | (_, Some(_)) => self.changed(played, &play.changes, span),
            _ => played,
        };
        let on = play.on.as_ref().map(|on| self.value_as(on, &Type::Emitter, "`on`").into());
        self.note(Deed::Has(if wait { Effect::Wait } else { Effect::Change }, word), span);
        let kind = match played.ty {
            Type::Sound => {
                ExprKind::PlaySound { sound: played.into(), arguments: arguments.map(Box::new), on, wait }
            }
            _ => ExprKind::PlayTake { take: played.into(), on, wait },
        };
        Expr::single(kind, if wait { Type::Bool } else { Type::Voice }, span)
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
            return (Expr::single(ExprKind::Sound(sound), Type::Sound, callee.span), Some(arguments));
        }
        let value = self.value(what, None);
        match value.ty {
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

    fn sound_named(&self, written: &ast::Expr) -> Option<(SoundId, FunctionId)> {
        match self.items[self.item_in(written)?].meaning {
            Meaning::Sound(sound, body) => Some((sound, body)),
            _ => None,
        }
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
            (_, ast::ExprKind::Call(callee, _)) if self.sound_named(callee).is_some() => self.error(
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
                let message = format!("`stop` needs a voice or a sound, and this is {}", self.describe(ty));
                self.error(what.span, message, "keep the voice with `let v = start …`, and write `stop v`");
            }
        }
        None
    }
}
