//! The text behind a place, in whichever recent version has code there.

use std::collections::{HashMap, HashSet, VecDeque};

use spirant::observation::{SourceSpan, Step};
use spirant::{Bank, tooling};
use spirant_compiler::{Probe, Span};
use spirant_vm::program::Kind;

const MOST_VERSIONS: usize = 6;
const LONGEST_QUOTE: usize = 72;

/// The newest first.
#[derive(Default)]
pub struct Scripts(VecDeque<Version>);

pub struct Version {
    bank: Bank,
    text: std::sync::Arc<tooling::Text>,
    files: HashMap<String, u32>,
    places: HashSet<Span>,
    probes: HashMap<(Step, Span), Probe>,
}

impl Scripts {
    pub fn learn(&mut self, bank: &Bank) {
        let Some(text) = tooling::text_of(bank) else { return };
        self.0.truncate(MOST_VERSIONS - 1);
        self.0.push_front(Version {
            bank: bank.clone(),
            text: text.clone(),
            files: text.sources.iter().map(|source| source.path.clone()).zip(0..).collect(),
            places: tooling::code_spans(bank).collect(),
            probes: text
                .index
                .probes
                .iter()
                .map(|probe| ((probe.step.into(), probe.span), probe.clone()))
                .collect(),
        });
    }

    fn find(&self, source: &SourceSpan) -> Option<(&Version, Span)> {
        self.0.iter().find_map(|version| {
            let span = Span {
                file: *version.files.get(&*source.file)?,
                start: source.start,
                end: source.end,
            };
            version.places.contains(&span).then_some((version, span))
        })
    }

    pub fn probe(&self, step: Step, source: &SourceSpan) -> Option<(&Version, &Probe)> {
        self.find(source)
            .and_then(|(version, span)| Some((version, version.probes.get(&(step, span))?)))
    }

    pub fn quote(&self, source: &SourceSpan) -> String {
        self.find(source)
            .map_or_else(|| format!("line {}", source.line), |(version, span)| version.quote(span))
    }
}

impl Version {
    /// On one line, in backticks.
    pub fn quote(&self, span: Span) -> String {
        let text = self.text.sources[span.file as usize].slice(span);
        let head = text.lines().map(|line| line.split("//").next().unwrap_or_default());
        let words =
            Vec::from_iter(head.flat_map(str::split_whitespace).take(LONGEST_QUOTE)).join(" ");
        let kept = &words[..words.floor_char_boundary(LONGEST_QUOTE)];
        format!("`{kept}{}`", if kept.len() < words.len() { "…" } else { "" })
    }

    pub fn show(&self, value: f64, kind: &Kind) -> String {
        match kind {
            Kind::Bool => (value != 0.0).to_string(),
            Kind::Enum(_) => tooling::member_name(&self.bank, kind, value)
                .map_or_else(|| value.to_string(), String::from),
            Kind::Measure(unit) => unit.show(format!("{value:.3e}").parse().unwrap_or(value)),
            _ => value.to_string(),
        }
    }
}
