//! What is known of the takes: their lengths, their markers and their problems.
//!
//! This is the only place in the compiler that asks for a take to be opened.

use std::collections::{HashMap, HashSet};

use spirant_vm::program::{Audio, Envelope};
use spirant_vm::{AudioId, limits};

use super::table::{AssetTable, Assumptions};
use crate::diagnostic::Diagnostic;
use crate::files::{Files, TakeInfo, TakeSource};
use crate::source::Span;

#[derive(Clone, Copy)]
pub enum TakeAccess {
    /// Takes are opened and decoded.
    Load,
    /// Only what [`Files::known_take`] already knows is used.
    KnownOnly,
}

#[derive(Default)]
pub struct TakeCatalog {
    /// The reports, by the names of the takes.
    reports: HashMap<String, TakeReport>,
}

/// The outcome of loading one take.
pub struct TakeReport {
    source: TakeSource,
    shown_path: String,
    result: Result<TakeInfo, String>,
}

impl TakeReport {
    fn new(source: TakeSource, shown_path: String, result: Result<TakeInfo, String>) -> Self {
        let result = result.and_then(|info| {
            if limits::RECORDING_RATES.contains(&info.rate) {
                return Ok(info);
            }
            let max_rate = limits::RECORDING_RATES.end();
            Err(format!("has a sample rate of {} Hz, and the most is {max_rate}", info.rate))
        });
        Self { source, shown_path, result }
    }

    pub fn is_for(&self, source: &TakeSource) -> bool {
        self.source == *source
    }

    pub fn is_usable(&self) -> bool {
        self.result.is_ok()
    }

    fn has_problem(&self) -> bool {
        !self.result.as_ref().is_ok_and(|info| info.warnings.is_empty())
    }

    /// The take's error or its warnings, for a place that names it.
    pub fn diagnostics(&self, span: Span) -> Vec<Diagnostic> {
        let message = |problem: &String| format!("`{}` {problem}", self.shown_path);
        match &self.result {
            Ok(info) => {
                let warning = |problem| Diagnostic::warning(span, message(problem));
                info.warnings.iter().map(warning).collect()
            }
            Err(problem) => vec![Diagnostic::error(span, message(problem))],
        }
    }
}

impl TakeCatalog {
    /// Adds takes to the catalog. They are loaded in one batch, so that all cores can decode.
    pub fn fetch(&mut self, files: &mut dyn Files, sources: &[TakeSource], access: TakeAccess) {
        let mut seen = HashSet::new();
        let mut batch = Vec::new();
        for source in sources {
            if seen.insert(source.key()) {
                batch.push(source.clone());
            }
        }
        if batch.is_empty() {
            return;
        }

        let results: Vec<_> = match access {
            TakeAccess::Load => files.load(&batch).into_iter().map(Some).collect(),
            TakeAccess::KnownOnly => batch.iter().map(|source| files.known_take(source)).collect(),
        };
        for (source, result) in batch.iter().zip(results) {
            if let Some(result) = result {
                let report =
                    TakeReport::new(source.clone(), files.shown_path(&source.name), result);
                self.reports.insert(source.name.clone(), report);
            }
        }
    }

    /// Whether a check that made these assumptions would come out differently now.
    pub fn invalidates(&self, assumptions: &Assumptions) -> bool {
        let mut learned = assumptions.unread.iter().filter_map(|source| self.report(source));
        learned.any(|report| assumptions.lacks_length || report.has_problem())
    }

    pub fn report(&self, source: &TakeSource) -> Option<&TakeReport> {
        self.reports.get(&source.name)
    }

    /// Returns `None` for a take that is not in the catalog, or that cannot be used.
    pub fn info(&self, source: &TakeSource) -> Option<&TakeInfo> {
        self.report(source)?.result.as_ref().ok()
    }

    pub fn has_all(&self, table: &AssetTable) -> bool {
        table.takes.iter().all(|take| self.info(&take.source).is_some())
    }

    /// The program's entry for a take, without cues. A take that is not known has no frames.
    pub fn audio(&self, source: &TakeSource) -> Audio {
        let mut audio = Audio {
            name: source.name.as_str().into(),
            fingerprint: 0,
            frames: 0,
            rate: 1,
            loop_points: 0..0,
            envelope: Envelope::default(),
            cues: Box::default(),
            starts_late: source.storage.prefetch == Some(0),
        };
        if let Some(info) = self.info(source) {
            audio.fingerprint = info.fingerprint;
            audio.frames = info.frames;
            audio.rate = info.rate;
            audio.loop_points = info.loop_points.clone();
            audio.envelope = info.envelope.clone();
        }
        audio
    }

    /// For the editor's index: the names and lengths of the known takes at each place that names
    /// takes. A path with `{language}` is mentioned once for each language, and the first counts.
    pub fn lengths_by_mention(&self, table: &AssetTable) -> Vec<(Span, Vec<(String, f64)>)> {
        let name_and_length = |id: &AudioId| {
            let source = &table.takes[id.index()].source;
            Some((source.name.clone(), self.info(source)?.seconds()))
        };
        let mut mentions = Vec::new();
        for (span, ids) in &table.mentions {
            mentions.push((*span, ids.iter().filter_map(name_and_length).collect()));
        }
        mentions.sort_by_key(|&(span, _)| span);
        mentions.dedup_by_key(|&mut (span, _)| span);
        mentions
    }
}
