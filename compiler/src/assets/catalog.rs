//! What is known of the takes: their lengths, their markers and their problems.
//!
//! This is the only place in the compiler that asks for a take to be opened.

use std::sync::Arc;

use spirant_vm::limits;
use spirant_vm::program::{Audio, Cue, SmolStr};

use super::table::Assumptions;
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Files, TakeInfo, TakeSource, Version};
use crate::paths::Finder;
use crate::source::Span;

#[derive(Clone, Copy)]
pub enum TakeAccess {
    /// Takes are opened and decoded.
    Load,
    /// Only what [`Files::known_take`] already knows is used.
    KnownOnly,
}

/// It lasts from one compilation to the next.
#[derive(Default)]
pub struct TakeCatalog {
    /// The reports, by the ids of the takes' files.
    reports: Vec<Option<TakeReport>>,
}

/// The outcome of loading one take.
pub struct TakeReport {
    source: TakeSource,
    version: Version,
    result: Result<Arc<TakeInfo>, String>,
    has_problem: bool,
    /// The take's entry in the latest program.
    audio: Option<Arc<Audio>>,
    is_used: bool,
}

impl TakeReport {
    fn new(source: TakeSource, version: Version, result: Result<Arc<TakeInfo>, String>) -> Self {
        let result = result.and_then(|info| {
            if limits::RECORDING_RATES.contains(&info.rate) {
                return Ok(info);
            }
            let max_rate = limits::RECORDING_RATES.end();
            Err(format!("has a sample rate of {} Hz, and the most is {max_rate}", info.rate))
        });
        let has_problem = !result.as_ref().is_ok_and(|info| info.warnings.is_empty());
        Self { source, version, result, has_problem, audio: None, is_used: true }
    }

    pub fn is_for(&self, source: &TakeSource) -> bool {
        self.source == *source
    }

    pub fn is_usable(&self) -> bool {
        self.result.is_ok()
    }

    pub fn has_problem(&self) -> bool {
        self.has_problem
    }

    /// Returns `None` for a take that cannot be used.
    pub fn info(&self) -> Option<&TakeInfo> {
        self.result.as_deref().ok()
    }

    /// An error is worded to follow the file's name.
    pub fn outcome(&self) -> Result<&TakeInfo, &String> {
        self.result.as_deref()
    }

    /// The take's error or its warnings, for a place that names it.
    pub fn diagnostics(&self, shown_path: &str, span: Span) -> Vec<Diagnostic> {
        let message = |problem: &String| format!("`{shown_path}` {problem}");
        match &self.result {
            Ok(info) => {
                let warning = |problem| Diagnostic::warning(span, message(problem));
                info.warnings.iter().map(warning).collect()
            }
            Err(problem) => vec![Diagnostic::error(span, message(problem))],
        }
    }

    /// Returns the program's entry for a usable take. While its cues stay the same, so does that.
    pub fn audio(&mut self, name: impl FnOnce() -> SmolStr, cues: &[Cue]) -> Option<&Arc<Audio>> {
        let info = self.result.as_ref().ok()?;
        if self.audio.as_ref().is_none_or(|audio| *audio.cues != *cues) {
            self.audio = Some(Arc::new(Audio {
                name: name(),
                fingerprint: info.fingerprint,
                frames: info.frames,
                rate: info.rate,
                loop_points: info.loop_points.clone(),
                envelope: info.envelope.clone(),
                cues: cues.into(),
                loudness: info.loudness,
                starts_late: self.source.storage.prefetch == Some(0),
            }));
        }
        self.audio.as_ref()
    }
}

impl TakeCatalog {
    /// Forgets the takes that have failed, so that a compilation tries each of them once.
    pub fn forget_failures(&mut self) {
        for report in &mut self.reports {
            report.take_if(|report| !report.is_usable());
        }
    }

    pub fn sweep(&mut self) {
        for report in &mut self.reports {
            report.take_if(|report| !std::mem::take(&mut report.is_used));
        }
    }

    pub fn versions(&self) -> impl Iterator<Item = (FileId, Version)> {
        self.reports.iter().flatten().map(|report| (report.source.file, report.version))
    }

    /// Adds takes to the catalog. They are loaded in one batch, so that all cores can decode.
    pub fn fetch(&mut self, files: &mut dyn Files, sources: &[TakeSource], access: TakeAccess) {
        if sources.is_empty() {
            return;
        }
        let results: Vec<_> = match access {
            TakeAccess::Load => files.load(sources).into_iter().map(Some).collect(),
            TakeAccess::KnownOnly => {
                sources.iter().map(|source| files.known_take(source)).collect()
            }
        };
        let count = sources.iter().map(|source| source.file.index() + 1).max().unwrap_or(0);
        self.reports.resize_with(self.reports.len().max(count), || None);
        for (source, result) in sources.iter().zip(results) {
            let version = files.version(source.file);
            self.reports[source.file.index()] =
                result.map(|result| TakeReport::new(source.clone(), version, result));
        }
    }

    /// Whether a check that made these assumptions would come out differently now.
    pub fn invalidates(&self, assumptions: &Assumptions) -> bool {
        let mut learned = assumptions.unread.iter().filter_map(|it| self.latest_report(it.file));
        learned.any(|report| assumptions.relied_on_unread || report.has_problem)
    }

    /// Returns a take's report, unless its file or its recipe has changed since.
    pub fn report(&self, source: &TakeSource, finder: &mut Finder) -> Option<&TakeReport> {
        let version = finder.version(source.file);
        let is_current =
            |it: &&TakeReport| it.version == version && it.source.is_same_audio(source);
        self.latest_report(source.file).filter(is_current)
    }

    /// Once a project has been checked, this is current for every take that it wants.
    pub fn latest_report(&self, file: FileId) -> Option<&TakeReport> {
        self.reports.get(file.index())?.as_ref()
    }

    /// As [`Self::latest_report`], and keeps the report through the next sweep.
    pub fn use_report(&mut self, file: FileId) -> Option<&mut TakeReport> {
        let report = self.reports.get_mut(file.index())?.as_mut()?;
        report.is_used = true;
        Some(report)
    }
}
