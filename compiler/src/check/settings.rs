//! The settings at the top of a sound.

use spirant_vm::program::{Steal, Unit};
use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{Control, Trait};

use super::Checker;
use super::composites::as_take_change;
use super::effects::Rule;
use super::items::Meaning;
use crate::diagnostic::Diagnostic;
use crate::hir::{Block, Expr, ExprKind, Statement, StatementKind};
use crate::syntax::ast::{self, Setting};
use crate::types::Type;

const LIVE: [(&str, Control, Type); 5] = [
    ("volume", Control::Volume, Type::GAIN),
    ("pitch", Control::Pitch, Type::PITCH),
    ("pan", Control::Pan, Type::NUMBER),
    ("lowpass", Control::Lowpass, Type::Measure(Unit::Freq)),
    ("highpass", Control::Highpass, Type::Measure(Unit::Freq)),
];

const TRAITS: [(&str, Trait, Type); 4] = [
    ("release", Trait::Release, Type::TIME),
    ("falloff", Trait::Falloff, Type::Curve(Unit::Number, Unit::Gain)),
    ("travel", Trait::Travel, Type::Bool),
    ("doppler", Trait::Doppler, Type::Bool),
];

/// These decide whether the voice runs at all, and so come before the others.
const FIRST: [&str; 7] = ["bus", "channel", "priority", "resume", "limit", "steal", "cooldown"];

const MOST_DRIVES: usize = 200;

pub(super) fn all_names() -> Vec<&'static str> {
    [&LIVE.map(|live| live.0)[..], &TRAITS.map(|known| known.0), &FIRST, &["drive", "caption"]]
        .concat()
}

impl Checker<'_> {
    pub(super) fn sound_settings(&mut self, settings: &[&Setting]) -> Block {
        self.forbid_repeats(
            settings
                .iter()
                .filter(|setting| setting.subject.is_none())
                .map(|setting| &setting.name),
        );
        let driven = settings
            .iter()
            .filter(|setting| setting.name.text == "drive")
            .filter_map(|setting| setting.subject.as_ref());
        let driven: Vec<_> = driven
            .map(|state| ast::Word { text: self.written(state.span), span: state.span })
            .collect();
        self.forbid_repeats(driven.iter());
        if let Some(state) = driven.get(MOST_DRIVES) {
            self.error(
                state.span,
                format!("a sound drives at most {MOST_DRIVES} states"),
                "move some into another sound",
            );
        }
        let [bus, admission @ ..] =
            FIRST.map(|name| settings.iter().copied().find(|setting| setting.name.text == name));
        let bus = bus.filter(|bus| self.is_single(bus)).and_then(|bus| {
            Some(Statement {
                kind: StatementKind::Bus(self.bus_named(&bus.value)?),
                span: bus.name.span,
            })
        });
        let mut block = Vec::from_iter(bus.into_iter().chain(self.admission(admission)));
        for setting in
            settings.iter().filter(|setting| !FIRST.contains(&setting.name.text.as_str()))
        {
            let span = setting.name.span.to(setting.value.span);
            block.extend(self.sound_setting(setting).map(|kind| Statement { kind, span }));
        }
        block
    }

    fn admission(&mut self, settings: [Option<&Setting>; 6]) -> Option<Statement> {
        let (span, [channel, priority, resume, limit, steal, cooldown]) =
            (settings.into_iter().flatten().next()?.name.span, settings);
        for (setting, needed, word) in [(resume, channel, "channel"), (steal, limit, "limit")] {
            if let (Some(Setting { name, .. }), None) = (setting, needed) {
                self.report(
                    Diagnostic::warning(
                        name.span,
                        format!("`{}` only counts with a `{word}`", name.text),
                    )
                    .fix("add one, or remove this"),
                );
            }
        }
        let rule = steal.filter(|steal| self.is_single(steal)).map(|steal| {
            self.word_among(&steal.value, "there is no rule", &Steal::ALL.map(|(name, _)| name))
        });
        let mut term = |setting: Option<&Setting>, ty: Type, unset: f64| {
            setting
                .and_then(|setting| self.read_at_start(setting, &ty))
                .unwrap_or(Expr::number(unset, ty, span))
        };
        let terms = vec![
            term(priority, Type::NUMBER, 0.0),
            term(resume, Type::Bool, 0.0),
            term(limit, Type::Int, u32::MAX.into()),
            rule.unwrap_or(Expr::number(0.0, Type::Int, span)),
            term(cooldown, Type::TIME, 0.0),
        ];
        let channel = channel.filter(|channel| self.is_single(channel));
        let channel = channel.and_then(|channel| {
            self.declared(&channel.value, "channel", |meaning| {
                if let Meaning::Channel(id) = meaning { Some(id) } else { None }
            })
        });
        let (has_priority, has_limits) = (priority.is_some(), limit.or(cooldown).is_some());
        Some(Statement {
            kind: StatementKind::Admit {
                terms: Expr::row(terms, span),
                channel,
                has_priority,
                has_limits,
            },
            span,
        })
    }

    /// What a name must be declared as, where no local can stand.
    pub(super) fn declared<T>(
        &mut self,
        written: &ast::Expr,
        what: &str,
        id: impl Fn(Meaning) -> Option<T>,
    ) -> Option<T> {
        let name = self.written(written.span);
        let item = if let ast::ExprKind::Name(name) = &written.kind {
            self.item_named(name)
        } else {
            self.item_in(written)
        };
        match item.map(|item| (item, self.meaning(item, written.span))) {
            Some((_, meaning)) if id(meaning).is_some() || meaning == Meaning::Broken => {
                return id(meaning);
            }
            Some((item, _)) => {
                let fix = self.hidden_by(&name).unwrap_or(format!("name a `{what}`"));
                self.error(
                    written.span,
                    format!("`{name}` is {}, not a {what}", self.describe_item(item)),
                    fix,
                );
            }
            None => {
                let fix = nearest_or_all(&name, self.names_where(|meaning| id(meaning).is_some()));
                let declaration = format!(
                    "declare it: `{what} {name}{}`",
                    if what == "command" { "(…)" } else { "" }
                );
                self.unknown(&name, written.span, what, fix.or(Some(declaration)));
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
        self.warn_of_range(setting, &value);
        Some(value)
    }

    pub(super) fn live_setting(
        &mut self,
        setting: &Setting,
        control: Control,
        ty: &Type,
    ) -> Option<StatementKind> {
        let needer = format!("`{}`", setting.name.text);
        let value = self
            .is_single(setting)
            .then(|| self.watched(&setting.value, ty, &needer, "a live setting"))?;
        self.warn_of_range(setting, &value);
        Some(StatementKind::Control(control, value))
    }

    /// For a written number that was most likely meant on another scale.
    fn warn_of_range(&mut self, setting: &Setting, value: &Expr) {
        let ExprKind::Number(number) = value.kind else { return };
        let (message, fix) = match setting.name.text.as_str() {
            "pan" if number.abs() > 2.0 => {
                ("this is far past the side", "write from -1 for left to 1 for right")
            }
            "width" if !(0.0..=1.0).contains(&number) => {
                ("`width` is held to 0..1", "write 1 for all of it")
            }
            "limit" if number < 1.0 => {
                ("no voice of this sound can start", "for no limit, remove the setting")
            }
            _ => return,
        };
        self.report(Diagnostic::warning(value.span, message).fix(fix));
    }

    fn sound_setting(&mut self, setting: &Setting) -> Option<StatementKind> {
        let name = setting.name.text.as_str();
        if let Some((_, control, ty)) = LIVE.into_iter().find(|live| live.0 == name) {
            return self.live_setting(setting, control, &ty);
        } else if let Some((_, which, ty)) = TRAITS.into_iter().find(|known| known.0 == name) {
            return self
                .read_at_start(setting, &ty)
                .map(|value| StatementKind::Trait(which, value));
        }
        let fix = match name {
            "drive" => return self.drive(setting),
            "caption" => return self.caption(setting),
            "gain" => Some("write `volume`".into()),
            "reverb" => Some("it is a setting of a bus; send the sound to one with `bus:`".into()),
            _ => as_take_change(name),
        };
        self.not_one_of(&setting.name, "a sound has no setting", &all_names(), fix);
        None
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
        self.has_one_value(setting) && self.has_no_subject(setting)
    }

    pub(super) fn has_one_value(&mut self, setting: &Setting) -> bool {
        let Some(high) = &setting.high else { return true };
        let fix = "a bucket's `volume` and `pitch` can be ranges, which are rolled at each pick";
        self.error(
            setting.value.span.to(high.span),
            format!("this `{}` is one value, not a range", setting.name.text),
            fix,
        );
        false
    }
}
