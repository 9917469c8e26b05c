//! Builds the table of assets: the takes that scripts want, and the cues and captions they name.
//!
//! Nothing here opens a take. One that the catalog does not have is assumed to be sound, and the
//! assumption is recorded so that it can be tested when the takes are loaded.

use std::cell::Cell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirant_vm::program::{Recording, SmolStr, take};
use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{AudioId, RecordingId, TextId};

use super::diagnostics::Diagnostics;
use super::requests::Requests;
use crate::assets::catalog::TakeCatalog;
use crate::assets::precedent::{Answer, Precedent, Question};
use crate::assets::regions::{self, NamedRegion};
use crate::assets::table::{AssetTable, Assumptions, WantedTake};
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Recipe, Region, Storage, TakePurpose, TakeSource};
use crate::localisation::ShownText;
use crate::paths::{Dubs, FilesInLanguage, Finder, NO_MATCH};
use crate::source::Span;

pub struct Assets<'a> {
    finder: Finder<'a>,
    catalog: &'a TakeCatalog,
    /// With this, no take is asked for, and the table has only its recordings.
    precedent: Option<&'a Precedent>,
    has_left_precedent: bool,
    table: AssetTable,
    recording_ids: FxHashMap<SmolStr, RecordingId>,
    /// Whether the catalog has a current report for each of the table's takes.
    is_known: Vec<bool>,
    /// What the ids of regions stand for.
    regions: FxHashMap<FileId, Arc<Region>>,
    stand_in_seconds: f64,
    requests: Requests,
    lacks_length: Cell<bool>,
}

impl<'a> Assets<'a> {
    pub fn new(
        finder: Finder<'a>,
        catalog: &'a TakeCatalog,
        precedent: Option<&'a Precedent>,
    ) -> Self {
        let recordings = precedent.map(|it| it.program.recordings.clone()).unwrap_or_default();
        Self {
            finder,
            catalog,
            precedent,
            has_left_precedent: false,
            table: AssetTable { recordings, ..AssetTable::default() },
            recording_ids: FxHashMap::default(),
            is_known: Vec::new(),
            regions: FxHashMap::default(),
            stand_in_seconds: 0.0,
            requests: Requests::default(),
            lacks_length: Cell::new(false),
        }
    }

    /// Records that the text at `span` asks for takes. If the check follows a precedent, this
    /// returns them. Otherwise the caller finds them, and calls [`Self::keep_answer`].
    pub fn ask(
        &mut self,
        question: &Question,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Option<Vec<RecordingId>> {
        let position = self.table.places.len();
        self.table.places.push(span);
        let answer = self.precedent?.answers.get(position).filter(|it| it.question == *question);
        let Some(answer) = answer else {
            self.has_left_precedent = true;
            return Some(Vec::new());
        };
        for diagnostic in &answer.diagnostics {
            let mut moved = diagnostic.clone();
            moved.span = Some(span);
            diagnostics.push(moved);
        }
        Some(answer.recordings.clone())
    }

    pub fn keep_answer(&mut self, answer: Answer) {
        self.table.answers.push(answer);
    }

    /// The files that `path` names in the script at `script`. If it names none but has a `#`, it
    /// stands for the regions that match what follows that.
    pub fn find(
        &mut self,
        script: &str,
        path: &str,
        span: Span,
    ) -> Result<Vec<FileId>, Box<Diagnostic>> {
        let mut error = match self.finder.find(script, path, span) {
            Ok(files) => return Ok(files),
            Err(error) => error,
        };
        for (position, _) in path.match_indices('#') {
            let (files, glob) = (&path[..position], &path[position + 1..]);
            match self.finder.find(script, files, span) {
                Ok(files) => return self.find_regions(&files, glob, span),
                Err(own) if files.rsplit('/').next().is_some_and(|it| it.contains('.')) => {
                    error = own;
                }
                Err(_) => {}
            }
        }
        Err(error)
    }

    /// A recording that the catalog does not have yet gives no regions, and no error.
    fn find_regions(
        &mut self,
        recordings: &[FileId],
        glob: &str,
        span: Span,
    ) -> Result<Vec<FileId>, Box<Diagnostic>> {
        let mut found = Vec::new();
        let mut others = Vec::new();
        let mut is_complete = true;
        for &file in recordings {
            let Some(all) = self.regions_of(file).map_err(|it| Diagnostic::error(span, it))? else {
                is_complete = false;
                continue;
            };
            for own in all {
                if own.matches(glob) {
                    let id =
                        self.finder.id_of(&format!("{}#{}", self.finder.path_of(file), own.name));
                    self.regions.insert(id, own.region);
                    found.push(id);
                } else {
                    others.push(own.name);
                }
            }
        }
        if !found.is_empty() || !is_complete {
            return Ok(found);
        }
        let shown = self.finder.shown_path(recordings[0]);
        let fix = nearest_or_all(glob, others.iter().map(String::as_str))
            .or_else(|| others.first().map(|first| format!("it has others, such as `{first}`")))
            .unwrap_or_else(|| format!("mark some in an editor, or run `spirant slice {shown}`"));
        let error = Diagnostic::error(span, format!("no region of `{shown}` matches `{glob}`"));
        Err(error.fix(fix).of_kind(NO_MATCH).into())
    }

    fn regions_of(&mut self, file: FileId) -> Result<Option<Vec<NamedRegion>>, String> {
        let storage =
            Storage { prefetch: Some(0), purpose: TakePurpose::Regions, ..Storage::default() };
        let source = TakeSource::of_file(file, storage);
        self.requests.add(&source, Span::default());
        self.table.divided.push(file);
        let Some(report) = self.catalog.report(&source, &mut self.finder) else {
            self.lacks_length.set(true);
            return Ok(None);
        };
        let info =
            report.outcome().map_err(|it| format!("`{}` {it}", self.finder.shown_path(file)))?;
        regions::of_recording(file, info, &mut self.finder).map(Some)
    }

    /// Says where the takes that [`Self::find`] has given come from.
    pub fn sources_of(&self, files: &[FileId], storage: Storage) -> Vec<TakeSource> {
        let source = |&file: &FileId| TakeSource {
            region: self.regions.get(&file).cloned(),
            ..TakeSource::of_file(file, storage)
        };
        files.iter().map(source).collect()
    }

    pub fn dubs(&mut self, script: &str, path: &str, found: &[FilesInLanguage]) -> Arc<Dubs> {
        self.finder.dubs(script, path, found)
    }

    pub fn id_of(&mut self, name: &str) -> FileId {
        self.finder.id_of(name)
    }

    pub fn recipes(&self) -> Vec<Recipe> {
        self.finder.recipes()
    }

    /// The total length of the project's stand-ins so far.
    pub fn stand_in_seconds(&self) -> f64 {
        self.stand_in_seconds
    }

    /// Puts the total back to what it was before a header that is going to be tried again.
    pub fn roll_back_stand_in_seconds(&mut self, seconds: f64) {
        self.stand_in_seconds = seconds;
    }

    /// Adds to the total length of the project's stand-ins, and returns the new total.
    pub fn add_stand_in_seconds(&mut self, seconds: f64) -> f64 {
        self.stand_in_seconds += seconds;
        self.stand_in_seconds
    }

    /// Records that the text at `span` wants these takes, and returns the id of each that is not
    /// known to be unusable. The problems that the catalog has for them are reported at `span`.
    pub fn want(
        &mut self,
        sources: impl Iterator<Item = TakeSource>,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Vec<Option<AudioId>> {
        let ids: Vec<_> = sources.map(|source| self.want_one(source, span, diagnostics)).collect();
        self.table.mentions.push((span, ids.iter().flatten().copied().collect()));
        ids
    }

    fn want_one(
        &mut self,
        source: TakeSource,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Option<AudioId> {
        let id = self.requests.add(&source, span);
        let report = self.catalog.report(&source, &mut self.finder);
        if let Some(report) = report.filter(|report| report.has_problem()) {
            for diagnostic in report.diagnostics(&self.finder.shown_path(source.file), span) {
                diagnostics.push(diagnostic);
            }
            if !report.is_usable() {
                return None;
            }
        }
        Some(*id.get_or_insert_with(|| {
            self.is_known.push(report.is_some());
            self.table.takes.push(WantedTake { source, span });
            AudioId(self.table.takes.len() as u32 - 1)
        }))
    }

    pub fn audio_name(&self, id: AudioId) -> &SmolStr {
        self.finder.path_of(self.table.takes[id.index()].source.file)
    }

    pub fn intern_recording(&mut self, recording: Recording) -> RecordingId {
        let recordings = &mut self.table.recordings;
        *self.recording_ids.entry(recording.name.clone()).or_insert_with(|| {
            recordings.push(recording);
            RecordingId(recordings.len() as u32 - 1)
        })
    }

    pub fn recording_name(&self, id: RecordingId) -> &str {
        &self.table.recordings[id.index()].name
    }

    /// The length of a take in seconds, in the first language. If the catalog does not have the
    /// take, this returns `None` and records that the check must be repeated once it does.
    pub fn length(&self, slots: &[f64; take::WIDTH]) -> Option<f64> {
        let recording = RecordingId::from_value(slots[take::RECORDING]);
        let Some(recording) = recording.and_then(|id| self.table.recordings.get(id.index())) else {
            return Some(0.0);
        };
        let audio = recording.audio.index();
        if let Some(precedent) = self.precedent {
            let audio = &precedent.program.audio[audio];
            return Some(take::length(slots, f64::from(audio.frames) / f64::from(audio.rate)));
        }
        let report = self.catalog.latest_report(self.table.takes[audio].source.file);
        let info = report.filter(|_| self.is_known[audio]).and_then(|report| report.info());
        self.lacks_length.set(self.lacks_length.get() || info.is_none());
        info.map(|info| take::length(slots, info.seconds()))
    }

    /// Whether a take's length or its regions have been needed, and were not known.
    pub fn lacks_length(&self) -> bool {
        self.lacks_length.get()
    }

    /// Records that a script names a cue, so that a warning can follow if no take has it.
    pub fn use_cue(&mut self, name: &str, span: Span) -> TextId {
        let id = self.table.texts.intern(name);
        self.table.cue_uses.push((id, span));
        id
    }

    pub fn intern_text(&mut self, text: &str) -> TextId {
        self.table.texts.intern(text)
    }

    pub fn add_caption(&mut self, key: &str, span: Span) -> TextId {
        let id = self.table.texts.intern(key);
        self.table.captions.push(ShownText { key: id, span, timing: None });
        id
    }

    pub fn drain_assumptions(&mut self) -> Assumptions {
        let mut assumptions = Assumptions {
            unread: Vec::new(),
            relied_on_unread: self.lacks_length(),
            has_left_precedent: self.has_left_precedent,
        };
        for source in self.requests.sources() {
            let report = self.catalog.report(source, &mut self.finder);
            if report.is_none_or(|report| report.is_usable() && !report.is_for(source)) {
                assumptions.unread.push(source.clone());
                assumptions.relied_on_unread |= report.is_some_and(|report| report.has_problem());
            }
        }
        assumptions
    }

    /// Gives the finder back, for the next pass.
    pub fn into_finder(self) -> Finder<'a> {
        self.finder
    }

    pub fn into_table(mut self) -> AssetTable {
        for take in &mut self.table.takes {
            take.source.storage = self.requests.storage(take.source.file);
        }
        self.table.warnings = self.requests.warnings_of_rival_codecs(&self.finder);
        self.table
    }
}
