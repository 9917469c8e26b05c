//! The settings that tie a script to the timing of its takes: `lead`, `caption` and `drive`.

use spirant_vm::{BucketId, TextId, limits};

use crate::check::state::Checker;
use crate::check::state::effect_log::Rule;
use crate::hir::{ExprKind, StatementKind};
use crate::syntax::ast::{self, Setting, Word};
use crate::types::Type;

const MAX_LEAD_SECONDS: f64 = 60.0;

fn name_or_text(expr: &ast::Expr) -> Option<Word> {
    match &expr.kind {
        ast::ExprKind::Name(text) | ast::ExprKind::Text(text) => {
            Some(Word { text: text.clone(), span: expr.span })
        }
        _ => None,
    }
}

impl Checker<'_> {
    /// A script may write a cue's name with or without the brackets that it has in a cue track.
    pub fn use_cue(&mut self, name: &Word) -> TextId {
        let unbracketed = name.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        self.assets.use_cue(unbracketed.unwrap_or(&name.text).trim(), name.span)
    }

    /// Reads a bucket's `lead: time` and its `lead CUE: time` settings.
    pub fn set_leads(&mut self, bucket: BucketId, settings: &[&Setting]) {
        let mut names = Vec::new();
        let mut leads = Vec::new();
        for &setting in settings.iter().filter(|setting| setting.name.text == "lead") {
            let seconds = self.lead_seconds(setting).unwrap_or(0.0);
            let Some(subject) = &setting.subject else {
                self.declarations.bucket_mut(bucket).lead = seconds;
                continue;
            };
            let Some(name) = name_or_text(subject) else {
                let message = "this is not the name of a cue";
                self.diagnostics.error(subject.span, message, "write it in quotes");
                continue;
            };
            leads.push((self.use_cue(&name), seconds));
            names.push(name);
        }

        self.diagnostics.forbid_repeats(&names);
        if let Some(name) = names.get(limits::LEADS) {
            let message =
                format!("at most {} cues of a bucket have a `lead` of their own", limits::LEADS);
            self.diagnostics.error(name.span, message, "let the others share a plain `lead:`");
        }
        self.declarations.bucket_mut(bucket).leads = leads;
    }

    fn lead_seconds(&mut self, setting: &Setting) -> Option<f64> {
        self.forbid_range(setting)?;
        let seconds = self.constant(&setting.value, &Type::TIME, "`lead`")?;
        if !(0.0..=MAX_LEAD_SECONDS).contains(&seconds) {
            let fix = format!("choose from 0s to {MAX_LEAD_SECONDS}s");
            self.diagnostics.error(setting.value.span, "`lead` is out of range", fix);
        }
        Some(seconds)
    }

    pub fn caption(&mut self, setting: &Setting) -> Option<StatementKind> {
        let Some(key) = name_or_text(&setting.value) else {
            let message = "a caption is a key of the strings table, or a text";
            let fix = "write `caption: \"[heavy breathing]\"`";
            self.diagnostics.error(setting.value.span, message, fix);
            return None;
        };
        self.plain_value(setting)?;
        Some(StatementKind::Caption(self.assets.add_caption(&key.text, key.span)))
    }

    pub fn drive(&mut self, setting: &Setting) -> Option<StatementKind> {
        let Some(subject) = &setting.subject else {
            let fix = "write `drive STATE: …`";
            self.diagnostics.error(setting.name.span, "`drive` needs a state", fix);
            return None;
        };
        // The state may be an entry of a table, whose key is worked out along with the value.
        let start = self.body.effects().position();
        let target = self.value(subject, None);
        self.body.effects().require(Rule::ReadOnly("a live setting"), start, subject.span);

        self.forbid_range(setting)?;
        let name = format!("`{}`", self.snippet(subject.span));
        let value = self.reactive_value(&setting.value, &target.ty, &name, "a live setting");
        if target.is_error() {
            return None;
        }

        let (problem, fix) = match target.root().kind {
            ExprKind::Variable(id, _) if self.declarations.variable(id).input => {
                ("is an input", "declare it as a `state`")
            }
            ExprKind::Variable(_, Some(_)) => {
                ("is another emitter's", "start a sound on that emitter to drive it")
            }
            ExprKind::Variable(..) if target.width != 1 || target.is_within_field() => {
                ("is a take, record or whole table", "drive a state that holds one value")
            }
            ExprKind::Variable(..) if target.is_keyed() => {
                ("may be forgotten by its table", "drive a plain state")
            }
            ExprKind::Variable(variable, None) => {
                return Some(StatementKind::Drive { variable, target, value });
            }
            _ => ("is no state", "declare it with `state`"),
        };
        self.diagnostics.error(
            subject.span,
            format!("{name} {problem}, and cannot be driven"),
            fix,
        );
        None
    }
}
