//! The settings at the top of a sound.

use spirant_vm::Control;
use spirant_vm::suggest::nearest_or_all;

use super::Checker;
use super::effects::Rule;
use super::items::Meaning;
use crate::diagnostic::Diagnostic;
use crate::hir::{Block, Expr, Statement, StatementKind};
use crate::syntax::ast::{self, Setting};
use crate::types::Type;

const LIVE: [(&str, Control, Type); 3] = [
    ("volume", Control::Volume, Type::GAIN),
    ("pitch", Control::Pitch, Type::PITCH),
    ("pan", Control::Pan, Type::NUMBER),
];

const OF_CHANNEL: [&str; 3] = ["channel", "priority", "resume"];

/// Each with what it is part of.
const NOT_YET: [(&str, &str); 10] = [
    ("bus", "buses"),
    ("lowpass", "filters"),
    ("highpass", "filters"),
    ("limit", "limits"),
    ("steal", "limits"),
    ("cooldown", "limits"),
    ("falloff", "positions"),
    ("travel", "positions"),
    ("doppler", "positions"),
    ("drive", "`drive`"),
];

fn all_names() -> Vec<&'static str> {
    LIVE.map(|live| live.0)
        .into_iter()
        .chain(["release"])
        .chain(OF_CHANNEL)
        .chain(NOT_YET.map(|later| later.0))
        .collect()
}

impl Checker<'_> {
    pub(super) fn sound_settings(&mut self, settings: &[&Setting]) -> Block {
        self.forbid_repeats(
            settings.iter().filter(|setting| setting.subject.is_none()).map(|setting| &setting.name),
        );
        let of_channel =
            OF_CHANNEL.map(|name| settings.iter().copied().find(|setting| setting.name.text == name));
        let mut block = Vec::from_iter(self.claim(of_channel));
        for setting in settings.iter().filter(|setting| !OF_CHANNEL.contains(&setting.name.text.as_str())) {
            let span = setting.name.span.to(setting.value.span);
            block.extend(self.sound_setting(setting).map(|kind| Statement { kind, span }));
        }
        block
    }

    fn claim(&mut self, [channel, priority, resume]: [Option<&Setting>; 3]) -> Option<Statement> {
        let span = channel.or(priority).or(resume)?.name.span;
        let terms = [(priority, Type::NUMBER), (resume, Type::Bool)].map(|(setting, ty)| {
            setting
                .and_then(|setting| self.read_at_start(setting, &ty))
                .unwrap_or(Expr::number(0.0, ty, span))
        });
        let Some(channel) = channel else {
            let warning =
                Diagnostic::warning(span, format!("`{}` only counts with a `channel`", self.written(span)));
            self.report(warning.fix("add one, or remove this"));
            return None;
        };
        let (written, name) =
            (self.is_single(channel).then_some(&channel.value)?, self.written(channel.value.span));
        let item = if let ast::ExprKind::Name(name) = &written.kind {
            self.item_named(name)
        } else {
            self.item_in(written)
        };
        match item.map(|item| (item, self.items[item].meaning)) {
            Some((_, Meaning::Channel(id))) => {
                return Some(Statement {
                    kind: StatementKind::Claim(id, Expr::row(terms.into(), span)),
                    span,
                });
            }
            Some((_, Meaning::Broken)) => {}
            Some((item, _)) => {
                _ = self.error(
                    written.span,
                    format!("`{name}` is {}, not a channel", self.describe_item(item)),
                    "name a `channel`",
                )
            }
            None => {
                let fix =
                    nearest_or_all(&name, self.names_where(|meaning| matches!(meaning, Meaning::Channel(_))));
                self.unknown(
                    &name,
                    written.span,
                    "channel",
                    fix.or(Some(format!("declare it: `channel {name}`"))),
                );
            }
        }
        None
    }

    fn read_at_start(&mut self, setting: &Setting, ty: &Type) -> Option<Expr> {
        let first = self.body.facts.mark();
        let value = self
            .is_single(setting)
            .then(|| self.value_as(&setting.value, ty, &format!("`{}`", setting.name.text)))?;
        self.body.facts.require(Rule::NoWait("a setting"), first, setting.value.span);
        Some(value)
    }

    fn sound_setting(&mut self, setting: &Setting) -> Option<StatementKind> {
        let (name, needer) = (setting.name.text.as_str(), format!("`{}`", setting.name.text));
        if let Some((_, feature)) = NOT_YET.iter().find(|later| later.0 == name) {
            self.not_yet(setting.name.span, feature);
            return None;
        }
        if let Some((_, control, ty)) = LIVE.into_iter().find(|live| live.0 == name) {
            return self.is_single(setting).then(|| {
                StatementKind::Control(control, self.watched(&setting.value, &ty, &needer, "a live setting"))
            });
        }
        if name != "release" {
            self.not_one_of(
                &setting.name,
                "a sound has no setting",
                &all_names(),
                (name == "gain").then(|| "write `volume`".into()),
            );
            return None;
        }
        self.read_at_start(setting, &Type::TIME).map(StatementKind::Release)
    }

    pub(super) fn misplaced_setting(&mut self, Setting { name, .. }: &Setting) -> StatementKind {
        StatementKind::Do(match all_names().contains(&name.text.as_str()) {
            true => self.error(
                name.span,
                format!("`{}` is a setting, and settings stand at the top of a sound", name.text),
                "move it above the sound's first statement",
            ),
            false => self.error(
                name.span,
                "only a setting is written with `:`",
                format!("to give a value, write `{} = …`", name.text),
            ),
        })
    }

    pub(super) fn has_no_subject(&mut self, setting: &Setting) -> bool {
        let Some(subject) = &setting.subject else { return true };
        self.error(
            subject.span,
            format!("nothing stands between `{}` and its `:`", setting.name.text),
            "remove this",
        );
        false
    }

    pub(super) fn is_single(&mut self, setting: &Setting) -> bool {
        let Some(high) = &setting.high else { return self.has_no_subject(setting) };
        let fix = "a bucket's `volume` and `pitch` can be ranges, which are rolled at each pick";
        self.error(
            setting.value.span.to(high.span),
            format!("this `{}` is one value, not a range", setting.name.text),
            fix,
        );
        false
    }
}
