//! What all settings share: the checks of their form, and the two ways to read their values.

use spirant_vm::program::LiveTarget;
use spirant_vm::{Control, limits};

use crate::check::state::Checker;
use crate::check::state::effect_log::Rule;
use crate::hir::{Expr, ExprKind, Statement, StatementKind};
use crate::syntax::ast::{self, Setting, Word};
use crate::types::Type;

impl Checker<'_> {
    /// Returns the value of a setting that must have the plain form `name: value`.
    pub fn plain_value<'s>(&mut self, setting: &'s Setting) -> Option<&'s ast::Expr> {
        self.forbid_range(setting)?;
        self.forbid_subject(setting)?;
        Some(&setting.value)
    }

    /// Reports a setting of the form `name subject: …`, and returns `None` for it.
    pub fn forbid_subject(&mut self, setting: &Setting) -> Option<()> {
        let Some(subject) = &setting.subject else { return Some(()) };
        let message = format!("nothing stands between `{}` and its `:`", setting.name.text);
        self.diagnostics.error(subject.span, message, "remove this");
        None
    }

    /// Reports a setting of the form `name: low..high`, and returns `None` for it.
    pub fn forbid_range(&mut self, setting: &Setting) -> Option<()> {
        let Some(high) = &setting.high else { return Some(()) };
        let message = format!("this `{}` is one value, not a range", setting.name.text);
        let fix = "a bucket's `volume` and `pitch` can be ranges, which are rolled at each pick";
        self.diagnostics.error(setting.value.span.to(high.span), message, fix);
        None
    }

    /// Reports settings that are given twice. An effect may be, and so may one with a subject, once
    /// for each subject.
    pub fn forbid_repeated_settings(&mut self, settings: &[&Setting]) {
        let without_subject = settings.iter().filter(|setting| setting.subject.is_none());
        let names = without_subject.map(|setting| &setting.name);
        self.diagnostics.forbid_repeats(names.filter(|name| name.text != "effect"));
    }

    pub fn check_setting_count(&mut self, settings: &[Statement]) {
        let is_live = |it: &&Statement| {
            matches!(it.kind, StatementKind::Live(..) | StatementKind::Drive { .. })
        };
        if let Some(excess) = settings.iter().filter(is_live).nth(limits::LIVE_SETTINGS) {
            let message = format!("there are more than {} live values here", limits::LIVE_SETTINGS);
            self.diagnostics.error(excess.span, message, "move some into another sound or bus");
        }
    }

    /// Returns the position among `words` of a value that must be one of them. `problem` begins the
    /// message if it is not, as in "there is no order".
    pub fn one_of(&mut self, expr: &ast::Expr, problem: &str, words: &[&str]) -> Option<usize> {
        let word = Word { text: self.snippet(expr.span), span: expr.span };
        let position = words.iter().position(|known| *known == word.text);
        if position.is_none() {
            self.diagnostics.not_one_of(&word, problem, words, None);
        }
        position
    }

    /// Checks a setting that is read once, when the voice starts.
    pub fn value_at_start(&mut self, setting: &Setting, ty: &Type) -> Option<Expr> {
        let expr = self.plain_value(setting)?;
        let start = self.body.effects().position();
        let value = self.value_as(expr, ty, &setting.name.quoted());
        self.body.effects().require(Rule::NoWait("a setting"), start, expr.span);
        self.warn_of_wrong_scale(setting, &value, false);
        Some(value)
    }

    /// Checks a setting that follows its value for as long as the voice or the bus runs.
    pub fn live_setting(
        &mut self,
        setting: &Setting,
        control: Control,
        ty: &Type,
    ) -> Option<StatementKind> {
        let expr = self.plain_value(setting)?;
        let value = self.reactive_value(expr, ty, &setting.name.quoted(), "a live setting");
        self.warn_of_wrong_scale(setting, &value, true);
        Some(StatementKind::Live(LiveTarget::Control(control), value))
    }

    /// Warns of a literal that was most likely meant on another scale.
    fn warn_of_wrong_scale(&mut self, setting: &Setting, value: &Expr, is_live: bool) {
        let ExprKind::Number(number) = value.kind else { return };
        let (message, fix) = match setting.name.text.as_str() {
            "pan" if number.abs() > 2.0 => {
                ("this is far past the side", "write from -1 for left to 1 for right")
            }
            "width" if !(0.0..=1.0).contains(&number) => {
                ("`width` is held to 0..1", "write 1 for all of it")
            }
            "spread" if !(0.0..=1.0).contains(&number) => {
                ("`spread` is held to 0..1", "write 1 for all of it")
            }
            "speed" if !(limits::SPEEDS[0]..=limits::SPEEDS[1]).contains(&number) => (
                "`speed` is held to 0.01..16",
                "write 1 for the usual speed; the game can pause a bus",
            ),
            "ceiling" if number > 0.0 => {
                ("`ceiling` is held to 0dB", "write a gain such as `-1dB`")
            }
            "limit" if number < 1.0 && is_live => {
                ("no take on this bus is heard", "for no limit, remove the setting")
            }
            "limit" if number < 1.0 => {
                ("no voice of this sound can start", "for no limit, remove the setting")
            }
            _ => return,
        };
        self.diagnostics.warning(value.span, message, fix);
    }
}
