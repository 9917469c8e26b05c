//! The settings at the top of a sound.

use spirant_vm::Control;

use super::Checker;
use super::effects::Rule;
use crate::hir::{Block, Statement, StatementKind};
use crate::syntax::ast::Setting;
use crate::types::Type;

const LIVE: [(&str, Control, Type); 3] = [
    ("volume", Control::Volume, Type::GAIN),
    ("pitch", Control::Pitch, Type::PITCH),
    ("pan", Control::Pan, Type::NUMBER),
];

/// Each with what it is part of.
const NOT_YET: [(&str, &str); 13] = [
    ("channel", "channels"),
    ("priority", "channels"),
    ("resume", "channels"),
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
    LIVE.map(|live| live.0).into_iter().chain(["release"]).chain(NOT_YET.map(|later| later.0)).collect()
}

impl Checker<'_> {
    pub(super) fn sound_settings(&mut self, settings: &[&Setting]) -> Block {
        self.forbid_repeats(
            settings.iter().filter(|setting| setting.subject.is_none()).map(|setting| &setting.name),
        );
        let check = |setting: &&Setting| {
            Some(Statement {
                kind: self.sound_setting(setting)?,
                span: setting.name.span.to(setting.value.span),
            })
        };
        settings.iter().filter_map(check).collect()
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
        let first = self.body.facts.mark();
        let release = self.is_single(setting).then(|| self.value_as(&setting.value, &Type::TIME, &needer))?;
        self.body.facts.require(Rule::NoWait("a setting"), first, setting.value.span);
        Some(StatementKind::Release(release))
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
