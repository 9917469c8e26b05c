//! `play`, `start` and `stop`.

use spirant_vm::program::Role;
use spirant_vm::{FunctionId, SoundId};

use crate::check::state::Checker;
use crate::check::state::effect_log::{Action, Effect};
use crate::check::state::item::ItemKind;
use crate::hir::{Expr, ExprKind, Site, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Play};
use crate::types::Type;

/// The extensions by which a file's name is recognised when its quotes were forgotten.
const AUDIO_EXTENSIONS: [&str; 6] = ["wav", "aif", "aiff", "flac", "ogg", "mp3"];

impl Checker<'_> {
    /// Plays `what`, which is either all that the statement names or one branch of it. Each branch
    /// plays by itself, so that one can be a bucket and another a sound with arguments.
    pub fn play(&mut self, play: &Play, what: &ast::Expr, span: Span) -> Expr {
        if matches!(what.kind, ast::ExprKind::If(_) | ast::ExprKind::Match(_)) {
            return self.branching_value(what, None, &mut |checker, branch, _| {
                checker.play(play, branch, span)
            });
        }

        let wait = play.wait;
        let keyword = if wait { "`play`" } else { "`start`" };
        let (mut played, arguments) = match self.sound_call(what, span) {
            Some((sound, arguments)) => (sound, Some(Box::new(arguments))),
            None => (self.playable_value(what, keyword), None),
        };

        // The emitter is kept in a local, because both the pick and the playing need it.
        let emitter = self.optional_value_as(play.site.on.as_ref(), &Type::Emitter, "`on`");
        let local = if emitter.is_some() { Some(self.temporary(&Type::Emitter)) } else { None };
        let read_emitter = || local.as_ref().map(|local| local.read(span));

        if played.ty == Type::Bucket {
            played = self.pick(played, read_emitter(), span);
        }
        if let Some(change) = play.changes.first() {
            played = if played.ty == Type::Sound {
                let fix = "give the sound a parameter, and use it in a setting";
                self.fail(change.name.span, "`with` changes a take, and this is a sound", fix)
            } else {
                self.with_changes(played, &play.changes, span)
            };
        }
        self.body.record(if wait { Effect::Wait } else { Effect::Change }, keyword, span);

        let site = match &play.site.at {
            Some(place) => {
                let coordinates = place.iter().map(|it| self.value_as(it, &Type::NUMBER, "`at`"));
                Site::At(Expr::row(coordinates.chain(read_emitter()).collect(), span).into())
            }
            None => Site::On(read_emitter().map(Box::new)),
        };
        let kind = if played.ty == Type::Sound {
            ExprKind::PlaySound { sound: played.into(), arguments, site, wait }
        } else {
            ExprKind::PlayTake { take: played.into(), site, wait }
        };
        let result = Expr::single(kind, if wait { Type::Bool } else { Type::Voice }, span);
        match local.zip(emitter) {
            Some((local, emitter)) => local.let_in(emitter, result),
            None => result,
        }
    }

    /// If `what` names a sound, with or without arguments, returns the sound and its arguments.
    fn sound_call(&mut self, what: &ast::Expr, span: Span) -> Option<(Expr, Expr)> {
        let (callee, arguments) = match &what.kind {
            ast::ExprKind::Call(callee, arguments) => (&**callee, &arguments[..]),
            _ => (what, &[][..]),
        };
        let (sound, body) = self.use_sound(callee)?;
        let name = self.snippet(callee.span);
        let parameters = self.declarations.signature(body).parameters.clone();
        let arguments = self.packed_arguments(&name, &parameters, 0, arguments, what.span);

        self.body.effects().add(Action::Starts(body), span);
        if self.declarations.role(sound) != Role::Sound {
            self.body.record(Effect::Game, "running a scene", span);
        }
        Some((Expr::single(ExprKind::Sound(sound), Type::Sound, callee.span), arguments))
    }

    /// Checks a value that must be a take, a bucket or a sound.
    fn playable_value(&mut self, what: &ast::Expr, keyword: &str) -> Expr {
        let text = self.snippet(what.span);
        if self.is_unquoted_file_name(what) {
            let fix = format!("write `\"{text}\"`");
            return self.fail(what.span, "a file's name stands in quotes", fix);
        }
        let value = self.value_or_nothing(what, None);
        match value.ty {
            Type::Take | Type::Bucket | Type::Sound | Type::Error => value,
            Type::None => self.convert(value, &Type::Take, keyword),
            Type::Nothing => {
                let fix = format!("write `{text}` alone, or make it a `sound`");
                self.fail(what.span, "a function is called, not played", fix)
            }
            _ => {
                let found = self.describe(&value.ty);
                let message =
                    format!("{keyword} needs a take, a bucket or a sound, and this is {found}");
                self.fail_with(what.span, message, None)
            }
        }
    }

    /// Recognises `step.wav` and `takes/step.wav`, which parse as a field and as a division.
    fn is_unquoted_file_name(&self, expr: &ast::Expr) -> bool {
        match &expr.kind {
            ast::ExprKind::Binary(_, _, last) => self.is_unquoted_file_name(last),
            ast::ExprKind::Field(stem, extension) => {
                let Some(stem) = stem.as_name() else { return false };
                let kind = self.item_named(stem).map(|item| self.names.kind(item));
                let is_value = self.body.local(stem).is_some()
                    || kind.is_some_and(ItemKind::is_constant_or_variable);
                !is_value && AUDIO_EXTENSIONS.contains(&extension.text.to_lowercase().as_str())
            }
            _ => false,
        }
    }

    /// If `expr` names a sound, a scene or a test, records that use and returns its ids.
    pub fn use_sound(&mut self, expr: &ast::Expr) -> Option<(SoundId, FunctionId)> {
        let item = self.item_of_expr(expr)?;
        let ItemKind::Sound(sound, body) = self.names.kind(item) else { return None };
        self.refer_to_item(expr.span, item);
        Some((sound, body))
    }

    pub fn stop(
        &mut self,
        what: &ast::Expr,
        on: Option<&ast::Expr>,
        over: Option<&ast::Expr>,
        span: Span,
    ) -> Option<StatementKind> {
        self.body.record(Effect::Change, "`stop`", span);
        let stopped = self.stopped_value(what);
        let on = self.optional_value_as(on, &Type::Emitter, "`on`");
        let over = self.optional_value_as(over, &Type::TIME, "`over`");

        match (&stopped.ty, &on) {
            (Type::Sound, _) => return Some(StatementKind::StopSound { sound: stopped, on, over }),
            (Type::Voice | Type::None, None) => {
                return Some(StatementKind::StopVoice { voice: stopped, over });
            }
            (Type::Voice, Some(on)) => {
                self.diagnostics.error(on.span, "a voice knows its own emitter", "remove the `on`");
            }
            (Type::Error, _) => {}
            (ty, _) => {
                let message =
                    format!("`stop` needs a voice or a sound, and this is {}", self.describe(ty));
                let fix = "keep the voice with `let v = start …`, and write `stop v`";
                self.diagnostics.error(what.span, message, fix);
            }
        }
        None
    }

    /// Unlike other values, what `stop` names may be a scene, or a sound that needs arguments.
    fn stopped_value(&mut self, what: &ast::Expr) -> Expr {
        if let Some((sound, _)) = self.use_sound(what) {
            return Expr::single(ExprKind::Sound(sound), Type::Sound, what.span);
        }
        if let ast::ExprKind::Call(callee, _) = &what.kind
            && self.use_sound(callee).is_some()
        {
            let message = "`stop` stops every voice of a sound, whatever its arguments";
            let fix = "remove them, or keep the voice that `start` gives";
            return self.fail(what.span, message, fix);
        }
        self.value(what, None)
    }
}
