//! What ties a script to its takes' timing: `lead`, `wait cue`, `caption`, `drive`, `playhead` and `envelope`.

use spirant_vm::{BucketId, TextId, limits};

use super::Checker;
use super::builtins::primitive;
use super::effects::{Deed, Effect, Rule};
use crate::hir::{Expr, ExprKind, Primitive, StatementKind};
use crate::localise::Shown;
use crate::source::Span;
use crate::syntax::ast::{self, Setting, Word};
use crate::types::Type;

const LONGEST_LEAD: f64 = 60.0;

/// A name, or text in quotes.
fn word(written: &ast::Expr) -> Option<Word> {
    let (ast::ExprKind::Name(text) | ast::ExprKind::Text(text)) = &written.kind else {
        return None;
    };
    Some(Word { text: text.clone(), span: written.span })
}

impl Checker<'_> {
    fn cue_named(&mut self, name: &Word) -> TextId {
        let bare = name
            .text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
            .unwrap_or(&name.text);
        let id = self.gathered.texts.id(bare.trim());
        self.gathered.cues.push((id, name.span));
        id
    }

    pub(super) fn wait_cue(&mut self, cue: &Word, voice: &ast::Expr, span: Span) -> StatementKind {
        let voice = self.value_as(voice, &Type::Voice, "`of`");
        self.note(Deed::Has(Effect::Wait, "`wait cue`"), span);
        StatementKind::WaitCue(self.cue_named(cue), voice)
    }

    pub(super) fn set_leads(&mut self, bucket: BucketId, settings: &[&Setting]) {
        let (mut names, mut leads) = (Vec::new(), Vec::new());
        for &setting in settings.iter().filter(|setting| setting.name.text == "lead") {
            let seconds = self
                .has_one_value(setting)
                .then(|| self.constant(&setting.value, &Type::TIME, "`lead`"))
                .flatten()
                .unwrap_or(0.0);
            if !(0.0..=LONGEST_LEAD).contains(&seconds) {
                self.error(
                    setting.value.span,
                    "`lead` is out of range",
                    format!("choose from 0s to {LONGEST_LEAD}s"),
                );
            }
            match setting.subject.as_ref().map(|subject| (word(subject), subject.span)) {
                None => self.program.buckets[bucket.index()].lead = seconds,
                Some((None, span)) => {
                    _ = self.error(span, "this is not the name of a cue", "write it in quotes")
                }
                Some((Some(name), _)) => {
                    leads.push((self.cue_named(&name), seconds));
                    names.push(name);
                }
            }
        }
        self.forbid_repeats(names.iter());
        if let Some(name) = names.get(limits::LEADS) {
            self.error(
                name.span,
                format!("at most {} cues of a bucket have a `lead` of their own", limits::LEADS),
                "let the others share a plain `lead:`",
            );
        }
        self.program.buckets[bucket.index()].leads = leads;
    }

    pub(super) fn caption(&mut self, setting: &Setting) -> Option<StatementKind> {
        let Some(Word { text, span }) = word(&setting.value) else {
            self.error(
                setting.value.span,
                "a caption is a key of the strings table, or a text",
                "write `caption: \"[heavy breathing]\"`",
            );
            return None;
        };
        let id = self.is_single(setting).then(|| self.gathered.texts.id(&text))?;
        self.gathered.captions.push(Shown { key: text, span, stay: None });
        Some(StatementKind::Caption(id))
    }

    pub(super) fn drive(&mut self, setting: &Setting) -> Option<StatementKind> {
        let Some(subject) = &setting.subject else {
            self.error(setting.name.span, "`drive` needs a state", "write `drive STATE: …`");
            return None;
        };
        let (first, name) = (self.body.facts.mark(), self.written(subject.span));
        let target = self.value(subject, None);
        self.body.facts.require(Rule::OnlyReads("a live setting"), first, subject.span);
        let value = self.has_one_value(setting).then(|| {
            self.watched(&setting.value, &target.ty, &format!("`{name}`"), "a live setting")
        })?;
        let (problem, fix) = match target.root().kind {
            _ if target.is_broken() => return None,
            ExprKind::Variable(id, _) if self.program.variables[id.index()].input => {
                ("is an input", "declare it as a `state`")
            }
            ExprKind::Variable(_, Some(_)) => {
                ("is another emitter's", "start a sound on that emitter to drive it")
            }
            ExprKind::Variable(..) if target.width != 1 || is_field(&target) => {
                ("is a take, record or whole table", "drive a state that holds one value")
            }
            ExprKind::Variable(..) if target.is_keyed() => {
                ("may be forgotten by its table", "drive a plain state")
            }
            ExprKind::Variable(id, None) => {
                return Some(StatementKind::Drive { variable: id, target, value });
            }
            _ => ("is no state", "declare it with `state`"),
        };
        self.error(subject.span, format!("`{name}` {problem}, and cannot be driven"), fix);
        None
    }

    /// `playhead` or `envelope`.
    pub(super) fn of_latest_take(&mut self, name: &str, span: Span) -> Expr {
        let (word, which, ty) = match name {
            "playhead" => ("`playhead`", Primitive::Playhead, Type::TIME),
            _ => ("`envelope`", Primitive::Envelope, Type::NUMBER),
        };
        self.note(Deed::Has(Effect::Own, word), span);
        primitive(which, Vec::new(), ty, span)
    }
}

fn is_field(target: &Expr) -> bool {
    matches!(&target.kind, ExprKind::Part { whole, key, .. } if key.is_none() || is_field(whole))
}
