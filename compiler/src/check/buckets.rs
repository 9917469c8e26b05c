//! Buckets' entries and settings.

use std::collections::HashMap;

use spirant_vm::program::{Entry, Order};
use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{BucketId, RecordingId, limits};

use super::Checker;
use super::shares::distortion;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind};
use crate::source::Span;
use crate::syntax::ast::{self, BucketEntry, Change, Setting, Word};
use crate::types::Type;

pub(super) const SETTINGS: [&str; 6] = ["order", "avoid", "volume", "pitch", "stream", "lead"];
const ORDERS: [(&str, Order); 3] =
    [("random", Order::Random { avoid: 1 }), ("shuffle", Order::Shuffle), ("cycle", Order::Cycle)];

fn plain_entry(recording: RecordingId) -> Entry {
    Entry { recording, weight: 1.0, tag: 0.0, volume: 0.0, pitch: 0.0 }
}

impl Checker<'_> {
    /// It is named after the declaration that it stands in, so that edits elsewhere leave it the same.
    fn unnamed_bucket(&mut self) -> BucketId {
        self.body.unnamed_buckets += 1;
        let mark = if self.body.has_statements { '#' } else { '=' };
        self.new_bucket(format!("{}{mark}{}", self.body.owner, self.body.unnamed_buckets))
    }

    pub(super) fn bucket_in_place(&mut self, entries: &[BucketEntry], span: Span) -> Expr {
        let id = self.unnamed_bucket();
        self.fill_bucket(id, entries, span);
        Expr::single(ExprKind::Bucket(id), Type::Bucket, span)
    }

    pub(super) fn bucket_of(&mut self, recordings: Vec<RecordingId>, span: Span) -> Expr {
        let id = self.unnamed_bucket();
        self.finish_bucket(
            id,
            recordings.into_iter().map(plain_entry).collect(),
            Order::Random { avoid: 1 },
            span,
        );
        Expr::single(ExprKind::Bucket(id), Type::Bucket, span)
    }

    pub(super) fn fill_bucket(&mut self, id: BucketId, written: &[BucketEntry], span: Span) {
        let (mut entries, mut settings, mut stand_ins) = (Vec::new(), Vec::new(), 0);
        let stream = written.iter().find_map(|entry| match entry {
            BucketEntry::Setting(setting) if setting.name.text == "stream" => Some(setting),
            _ => None,
        });
        let is_streamed = stream.is_some_and(|stream| {
            self.is_single(stream)
                && self.constant(&stream.value, &Type::Bool, "`stream`") == Some(1.0)
        });
        for entry in written {
            match entry {
                BucketEntry::Setting(setting) => settings.push(&**setting),
                BucketEntry::Takes(_) if entries.len() > limits::BUCKET_TAKES => {}
                BucketEntry::Takes(takes) => {
                    entries.extend(self.entries(id, takes, is_streamed, &mut stand_ins))
                }
            }
        }
        if settings.len() == written.len() {
            self.absence(span, "this bucket has no takes", "add a line such as `\"steps/*.wav\"`");
        }
        let order = self.bucket_settings(id, &settings);
        self.set_leads(id, &settings);
        let mut seen = std::collections::HashSet::new();
        let repeated =
            entries.iter().find(|entry| !seen.insert((entry.recording, entry.pitch.to_bits())));
        if let Some(entry) =
            repeated.filter(|_| !matches!(order, Order::Cycle | Order::Random { avoid: 0 }))
        {
            let message = format!(
                "`{}` is in this bucket twice, so it can come twice in a row",
                self.program.recordings[entry.recording.index()].name
            );
            self.report(
                Diagnostic::warning(span, message)
                    .fix("name it once, and give it a `weight` instead"),
            );
        }
        let had_entries = !entries.is_empty();
        entries.retain(|entry| entry.weight > 0.0);
        if had_entries && entries.is_empty() {
            self.error(
                span,
                "every take in this bucket has a weight of 0",
                "give one of them more",
            );
        }
        self.finish_bucket(id, entries, order, span);
    }

    fn finish_bucket(&mut self, id: BucketId, entries: Vec<Entry>, mut order: Order, span: Span) {
        if entries.len() > limits::BUCKET_TAKES {
            self.error(
                span,
                format!("a bucket holds at most {} takes", limits::BUCKET_TAKES),
                "split it up",
            );
            return;
        }
        let weights: Vec<f64> = entries.iter().map(|entry| entry.weight).collect();
        if let Order::Random { avoid } = &mut order {
            *avoid = (*avoid).min(entries.len().saturating_sub(1) as u16);
            let name = |index: usize| {
                self.program.recordings[entries[index].recording.index()].name.as_str()
            };
            if let Some(shares) = distortion(&weights, usize::from(*avoid), name) {
                let warning = Diagnostic::warning(
                    span,
                    format!(
                        "with `avoid: {avoid}` the real shares are not those of the weights: {shares}"
                    ),
                );
                self.report(warning.fix("add takes, or write `avoid: 0`"));
            }
        } else if weights.iter().any(|&weight| weight != weights[0]) {
            self.report(
                Diagnostic::warning(span, "weights only count with `order: random`")
                    .fix("remove them, or the `order`"),
            );
        }
        let bucket = &mut self.program.buckets[id.index()];
        (bucket.entries, bucket.order) = (entries, order);
    }

    fn entries(
        &mut self,
        bucket: BucketId,
        written: &ast::Expr,
        is_streamed: bool,
        stand_ins: &mut usize,
    ) -> Vec<Entry> {
        let (takes, changes) = match &written.kind {
            ast::ExprKind::With(takes, changes) => (&**takes, &changes[..]),
            _ => (written, &[][..]),
        };
        let model = self.model_entry(changes);
        let recordings = match &takes.kind {
            ast::ExprKind::Text(path) => self.files_named(path, is_streamed, takes.span),
            ast::ExprKind::Call(callee, arguments) if matches!(&callee.kind, ast::ExprKind::Name(name) if name == "synth") => {
                self.stand_ins(bucket, arguments, stand_ins, takes.span)
            }
            ast::ExprKind::Broken => Vec::new(),
            _ => {
                self.error(
                    takes.span,
                    "a bucket holds files, globs and `synth(…)`",
                    "write a path in quotes, such as `\"steps/*.wav\"`",
                );
                Vec::new()
            }
        };
        recordings.into_iter().map(|recording| Entry { recording, ..model }).collect()
    }

    fn model_entry(&mut self, changes: &[Change]) -> Entry {
        let mut entry = plain_entry(RecordingId(0));
        self.forbid_repeats(changes.iter().map(|change| &change.name));
        for Change { name, value } in changes {
            let (slot, ty) = match name.text.as_str() {
                "weight" => (&mut entry.weight, Type::NUMBER),
                "tag" => (&mut entry.tag, Type::Int),
                "volume" => (&mut entry.volume, Type::GAIN),
                "pitch" => (&mut entry.pitch, Type::PITCH),
                other => {
                    let own_line = SETTINGS.contains(&other).then(|| {
                        "it is a setting of the bucket; put it on a line of its own".into()
                    });
                    self.not_one_of(
                        name,
                        "a bucket's entry has no",
                        &["weight", "tag", "volume", "pitch"],
                        own_line,
                    );
                    continue;
                }
            };
            match self.constant(value, &ty, &format!("`{}`", name.text)) {
                Some(weight) if name.text == "weight" && !(0.0..=1e9).contains(&weight) => {
                    self.error(
                        value.span,
                        "a weight is from 0 to 1000000000",
                        "with 0 the take is never picked",
                    );
                }
                number => *slot = number.unwrap_or(*slot),
            }
        }
        entry
    }

    fn bucket_settings(&mut self, id: BucketId, settings: &[&Setting]) -> Order {
        let (mut order, mut avoid) = (ORDERS[0].1, None);
        self.forbid_repeats(
            settings
                .iter()
                .filter(|setting| setting.subject.is_none())
                .map(|setting| &setting.name),
        );
        for &setting in settings {
            let Setting { name, value, high, .. } = setting;
            let needer = format!("`{}`", name.text);
            match name.text.as_str() {
                "volume" | "pitch" if self.has_no_subject(setting) => {
                    let is_volume = name.text == "volume";
                    let range = self.constant_range(
                        value,
                        high.as_ref(),
                        if is_volume { &Type::GAIN } else { &Type::PITCH },
                        &needer,
                    );
                    let bucket = &mut self.program.buckets[id.index()];
                    *(if is_volume { &mut bucket.volume } else { &mut bucket.pitch }) =
                        range.unwrap_or_default();
                }
                "order" if self.is_single(setting) => {
                    let written = Word { text: self.written(value.span), span: value.span };
                    match ORDERS.iter().find(|(known, _)| *known == written.text) {
                        Some(&(_, known)) => order = known,
                        None => self.not_one_of(
                            &written,
                            "there is no order",
                            &ORDERS.map(|(known, _)| known),
                            None,
                        ),
                    }
                }
                "avoid" if self.is_single(setting) => {
                    avoid =
                        self.constant(value, &Type::Int, &needer).map(|count| (count, value.span))
                }
                other if SETTINGS.contains(&other) => {}
                other => {
                    let with = matches!(other, "weight" | "tag")
                        .then(|| format!("it belongs to an entry: `\"a.wav\" with {other}: …`"))
                        .or_else(|| super::composites::as_take_change(other));
                    self.not_one_of(name, "a bucket has no setting", &SETTINGS, with);
                }
            }
        }
        match (order, avoid) {
            (_, Some((..0.0, span))) => {
                _ = self.error(
                    span,
                    "`avoid` cannot be less than 0",
                    "with 0, a take may come twice in a row",
                )
            }
            (Order::Random { .. }, Some((count, _))) => {
                order = Order::Random { avoid: count as u16 }
            }
            (_, Some((_, span))) => {
                _ = self.report(
                    Diagnostic::warning(span, "`avoid` only counts with `order: random`")
                        .fix("remove it"),
                )
            }
            (_, None) => {}
        }
        order
    }

    pub(super) fn not_one_of(
        &mut self,
        name: &Word,
        problem: &str,
        known: &[&str],
        fix: Option<String>,
    ) {
        let fix = fix.or_else(|| nearest_or_all(&name.text, known.iter().copied()));
        self.report(
            Diagnostic::error(name.span, format!("{problem} `{}`", name.text)).maybe_fix(fix),
        );
    }

    pub(super) fn forbid_repeats<'w>(&mut self, names: impl Iterator<Item = &'w Word>) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::error(name.span, format!("`{}` is given twice", name.text));
                self.report(error.fix("remove one").related(first, "it is also given here"));
            }
        }
    }
}
