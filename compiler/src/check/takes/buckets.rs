//! The entries and settings of a bucket.

use std::collections::HashSet;

use spirant_vm::program::{Choice, Entry, Order};
use spirant_vm::suggest::did_you_mean;
use spirant_vm::{BucketId, RecordingId, SoundId, limits};

use super::shares::describe_distortion;
use super::storage;
use crate::check::expressions::fields::take_change_fix;
use crate::check::state::Checker;
use crate::check::state::item::ItemKind;
use crate::diagnostic::Diagnostic;
use crate::files::Storage;
use crate::hir::{Expr, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, BucketEntry, Change, Setting};
use crate::types::Type;

pub const SETTINGS: [&str; 10] = [
    "order",
    "avoid",
    "volume",
    "pitch",
    "normalize",
    "stream",
    "prefetch",
    "codec",
    "bitrate",
    "lead",
];
const ENTRY_CHANGES: [&str; 5] = ["weight", "tag", "volume", "pitch", "region"];
const DEFAULT_ORDER: Order = Order::Random { avoid: 1 };
const ORDERS: [(&str, Order); 3] =
    [("random", DEFAULT_ORDER), ("shuffle", Order::Shuffle), ("cycle", Order::Cycle)];
const MAX_WEIGHT: f64 = 1e9;

fn plain_entry(choice: Choice) -> Entry {
    Entry { choice, weight: 1.0, tag: 0.0, volume: 0.0, pitch: 0.0 }
}

/// The path that a line of a bucket names, with its regions after a `#`.
pub fn path_of_line(line: &ast::Expr) -> Option<String> {
    let text = |expr: &ast::Expr| match &expr.kind {
        ast::ExprKind::Text(text) => Some(text.clone()),
        _ => None,
    };
    let ast::ExprKind::With(takes, changes) = &line.kind else { return text(line) };
    match changes.iter().find(|change| change.name.text == "region") {
        Some(region) => Some(format!("{}#{}", text(takes)?, text(&region.value)?)),
        None => text(takes),
    }
}

impl Checker<'_> {
    /// Checks `bucket { … }` as a value.
    pub fn inline_bucket(&mut self, entries: &[BucketEntry], span: Span) -> Expr {
        let id = self.declarations.add_bucket(self.body.next_inline_bucket_name());
        self.define_bucket(id, entries, span);
        Expr::single(ExprKind::Bucket(id), Type::Bucket, span)
    }

    /// Makes a bucket of these recordings or sounds, with no settings.
    pub fn bucket_of(&mut self, choices: impl IntoIterator<Item = Choice>, span: Span) -> Expr {
        let id = self.declarations.add_bucket(self.body.next_inline_bucket_name());
        let entries = choices.into_iter().map(plain_entry).collect();
        self.store_entries(id, entries, DEFAULT_ORDER, span);
        Expr::single(ExprKind::Bucket(id), Type::Bucket, span)
    }

    pub fn define_bucket(&mut self, id: BucketId, lines: &[BucketEntry], span: Span) {
        let mut settings = Vec::new();
        let mut take_lines = Vec::new();
        for line in lines {
            match line {
                BucketEntry::Setting(setting) => settings.push(&**setting),
                BucketEntry::Takes(takes) => take_lines.push(takes),
            }
        }

        // The storage is read first, because it is part of how the takes are asked for.
        let storage = self.storage_settings(&settings);
        let mut entries = Vec::new();
        let mut stand_in_count = 0;
        for line in &take_lines {
            if entries.len() > limits::BUCKET_TAKES {
                break;
            }
            entries.extend(self.entries_of_line(id, line, storage, &mut stand_in_count));
        }
        if take_lines.is_empty() {
            let fix = "add a line such as `\"steps/*.wav\"`";
            self.report_missing(span, "this bucket has no takes", fix);
        }

        let order = self.bucket_settings(id, &settings);
        self.set_leads(id, &settings);
        if !matches!(order, Order::Cycle | Order::Random { avoid: 0 }) {
            self.warn_of_repeated_take(&entries, span);
        }

        let had_entries = !entries.is_empty();
        entries.retain(|entry| entry.weight > 0.0);
        if had_entries && entries.is_empty() {
            let message = "every take in this bucket has a weight of 0";
            self.diagnostics.error(span, message, "give one of them more");
        }
        self.store_entries(id, entries, order, span);
    }

    fn choice_name(&self, choice: Choice) -> &str {
        match choice {
            Choice::Recording(id) => self.assets.recording_name(id),
            Choice::Sound(id) => &self.declarations.program().sounds[id.index()].name,
        }
    }

    /// The same take at another pitch is not a repeat.
    fn warn_of_repeated_take(&mut self, entries: &[Entry], span: Span) {
        let mut seen = HashSet::new();
        for entry in entries {
            if !seen.insert((entry.choice, entry.pitch.to_bits())) {
                let name = self.choice_name(entry.choice);
                let message =
                    format!("`{name}` is in this bucket twice, so it can come twice in a row");
                let fix = "name it once, and give it a `weight` instead";
                self.diagnostics.warning(span, message, fix);
                return;
            }
        }
    }

    fn store_entries(&mut self, id: BucketId, entries: Vec<Entry>, mut order: Order, span: Span) {
        if entries.len() > limits::BUCKET_TAKES {
            let message = format!("a bucket holds at most {} takes", limits::BUCKET_TAKES);
            self.diagnostics.error(span, message, "split it up");
            return;
        }

        let weights: Vec<f64> = entries.iter().map(|entry| entry.weight).collect();
        if let Order::Random { avoid } = &mut order {
            // At least one take must be left to pick.
            *avoid = (*avoid).min(entries.len().saturating_sub(1) as u16);
            let name = |index: usize| self.choice_name(entries[index].choice);
            if let Some(shares) = describe_distortion(&weights, usize::from(*avoid), name) {
                let message = format!(
                    "with `avoid: {avoid}` the real shares are not those of the weights: {shares}"
                );
                let warning = Diagnostic::warning(span, message).of_kind("distorted shares");
                self.diagnostics.push(warning.fix("add takes, or write `avoid: 0`"));
            }
        } else if weights.iter().any(|&weight| weight != weights[0]) {
            let message = "weights only count with `order: random`";
            self.diagnostics.warning(span, message, "remove them, or the `order`");
        }

        let bucket = self.declarations.bucket_mut(id);
        bucket.entries = entries.into();
        bucket.order = order;
    }

    /// The entries for one line of a bucket: a path, a glob, `synth(…)` or a sound.
    fn entries_of_line(
        &mut self,
        bucket: BucketId,
        line: &ast::Expr,
        storage: Storage,
        stand_in_count: &mut usize,
    ) -> Vec<Entry> {
        let (takes, changes) = match &line.kind {
            ast::ExprKind::With(takes, changes) => (&**takes, &changes[..]),
            _ => (line, &[][..]),
        };
        let template = self.entry_template(takes, changes);
        let recordings = match &takes.kind {
            ast::ExprKind::Text(_) => match path_of_line(line) {
                Some(path) => self.recordings_at(&path, storage, takes.span),
                None => Vec::new(),
            },
            ast::ExprKind::Call(callee, arguments) if callee.as_name() == Some("synth") => {
                self.stand_ins(bucket, arguments, storage, stand_in_count, takes.span)
            }
            ast::ExprKind::Error => Vec::new(),
            _ => {
                let choice = self.sound_entry(takes).map(Choice::Sound);
                return Vec::from_iter(choice.map(|choice| Entry { choice, ..template }));
            }
        };
        let choices = recordings.into_iter().map(Choice::Recording);
        choices.map(|choice| Entry { choice, ..template }).collect()
    }

    fn sound_entry(&mut self, expr: &ast::Expr) -> Option<SoundId> {
        let callee = if let ast::ExprKind::Call(callee, _) = &expr.kind { callee } else { expr };
        let item = self.item_of_expr(callee);
        let fix = match item.filter(|&item| matches!(self.names.kind(item), ItemKind::Sound(..))) {
            Some(item) if expr.as_path().is_some() => {
                let value = self.item_value(item, expr.span);
                return if let ExprKind::Sound(id) = value.kind { Some(id) } else { None };
            }
            Some(_) => "a sound here gets no arguments; give them in a sound that plays it".into(),
            None => {
                let sounds = self.suggestions(|kind| matches!(kind, ItemKind::Sound(..)));
                did_you_mean(&self.snippet(expr.span), sounds)
                    .unwrap_or_else(|| "write a path in quotes, such as `\"steps/*.wav\"`".into())
            }
        };
        let message = "a bucket holds files, globs, `synth(…)` and the names of sounds";
        self.diagnostics.error(expr.span, message, fix);
        None
    }

    /// An entry with these changes, whose recording is still to be filled in.
    fn entry_template(&mut self, takes: &ast::Expr, changes: &[Change]) -> Entry {
        self.diagnostics.forbid_repeats(changes.iter().map(|change| &change.name));
        let mut entry = plain_entry(Choice::Recording(RecordingId(0)));
        for Change { name, value } in changes {
            let (field, ty) = match name.text.as_str() {
                "weight" => (&mut entry.weight, Type::NUMBER),
                "tag" => (&mut entry.tag, Type::Int),
                "volume" => (&mut entry.volume, Type::GAIN),
                "pitch" => (&mut entry.pitch, Type::PITCH),
                "region" => {
                    if [takes, value].iter().any(|it| !matches!(it.kind, ast::ExprKind::Text(_))) {
                        let fix = "write `\"session.wav\" with region: \"idle*\"`";
                        self.diagnostics.error(value.span, "`region` names parts of a file", fix);
                    }
                    continue;
                }
                other => {
                    let fix = "it is a setting of the bucket; put it on a line of its own";
                    let fix = SETTINGS.contains(&other).then(|| fix.into());
                    self.diagnostics.not_one_of(
                        name,
                        "a bucket's entry has no",
                        &ENTRY_CHANGES,
                        fix,
                    );
                    continue;
                }
            };
            let Some(number) = self.constant(value, &ty, &name.quoted()) else { continue };
            if name.text == "weight" && !(0.0..=MAX_WEIGHT).contains(&number) {
                let message = format!("a weight is from 0 to {MAX_WEIGHT}");
                self.diagnostics.error(value.span, message, "with 0 the take is never picked");
                continue;
            }
            *field = number;
        }
        entry
    }

    /// Reads the settings other than `lead` and the storage, and returns the bucket's order.
    fn bucket_settings(&mut self, id: BucketId, settings: &[&Setting]) -> Order {
        self.forbid_repeated_settings(settings);
        let mut order = DEFAULT_ORDER;
        let mut avoid = None;
        for &setting in settings {
            match setting.name.text.as_str() {
                "volume" => {
                    let range = self.range_setting(setting, &Type::GAIN);
                    self.declarations.bucket_mut(id).volume = range.unwrap_or_default();
                }
                "pitch" => {
                    let range = self.range_setting(setting, &Type::PITCH);
                    self.declarations.bucket_mut(id).pitch = range.unwrap_or_default();
                }
                "normalize" => self.declarations.bucket_mut(id).normalize = self.loudness(setting),
                "order" => order = self.order_setting(setting).unwrap_or(order),
                "avoid" => {
                    if let Some(value) = self.plain_value(setting) {
                        let count = self.constant(value, &Type::Int, "`avoid`");
                        avoid = count.map(|count| (count, value.span));
                    }
                }
                "lead" => {}
                other if storage::SETTINGS.contains(&other) => {}
                other => {
                    let fix = match other {
                        "weight" | "tag" => {
                            Some(format!("it belongs to an entry: `\"a.wav\" with {other}: …`"))
                        }
                        _ => take_change_fix(other),
                    };
                    let problem = "a bucket has no setting";
                    self.diagnostics.not_one_of(&setting.name, problem, &SETTINGS, fix);
                }
            }
        }

        let Some((count, span)) = avoid else { return order };
        if count < 0.0 {
            let fix = "with 0, a take may come twice in a row";
            self.diagnostics.error(span, "`avoid` cannot be less than 0", fix);
        } else if let Order::Random { avoid } = &mut order {
            *avoid = count as u16;
        } else {
            self.diagnostics.warning(span, "`avoid` only counts with `order: random`", "remove it");
        }
        order
    }

    fn loudness(&mut self, setting: &Setting) -> Option<f64> {
        let value = self.plain_value(setting)?;
        let loudness = self.constant(value, &Type::GAIN, "`normalize`")?;
        if !(-70.0..=0.0).contains(&loudness) {
            let fix = "choose a loudness from -70dB to 0dB, such as -23dB for speech";
            self.diagnostics.error(value.span, "`normalize` is out of range", fix);
        }
        Some(loudness)
    }

    fn range_setting(&mut self, setting: &Setting, ty: &Type) -> Option<[f64; 2]> {
        self.forbid_subject(setting)?;
        self.constant_range(&setting.value, setting.high.as_ref(), ty, &setting.name.quoted())
    }

    fn order_setting(&mut self, setting: &Setting) -> Option<Order> {
        let value = self.plain_value(setting)?;
        let position = self.one_of(value, "there is no order", &ORDERS.map(|(name, _)| name))?;
        Some(ORDERS[position].1)
    }
}
