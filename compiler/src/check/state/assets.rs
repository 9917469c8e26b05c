//! Builds the table of assets: the takes that scripts want, and the cues and captions they name.
//!
//! Nothing here opens a take. One that the catalog does not have is assumed to be sound, and the
//! assumption is recorded so that it can be tested when the takes are loaded.

use std::cell::Cell;
use std::collections::HashMap;

use spirant_vm::program::{Recording, SmolStr, take};
use spirant_vm::{AudioId, LanguageId, Program, RecordingId, TextId};

use super::diagnostics::Diagnostics;
use super::requests::Requests;
use crate::assets::catalog::TakeCatalog;
use crate::assets::table::{AssetTable, Assumptions, WantedTake};
use crate::diagnostic::Diagnostic;
use crate::files::{Recipe, TakeSource};
use crate::localisation::ShownText;
use crate::paths::Finder;
use crate::source::Span;

pub struct Assets<'a> {
    finder: Finder<'a>,
    catalog: &'a TakeCatalog,
    table: AssetTable,
    /// Holds only the audio and the recordings. They are kept in a `Program` so that a take's
    /// length is worked out for a constant by the same code as at run time.
    program: Program,
    audio_ids: HashMap<String, AudioId>,
    recording_ids: HashMap<SmolStr, RecordingId>,
    stand_in_seconds: f64,
    requests: Requests,
    lacks_length: Cell<bool>,
}

impl<'a> Assets<'a> {
    pub fn new(finder: Finder<'a>, catalog: &'a TakeCatalog) -> Self {
        Self {
            finder,
            catalog,
            table: AssetTable::default(),
            program: Program::default(),
            audio_ids: HashMap::new(),
            recording_ids: HashMap::new(),
            stand_in_seconds: 0.0,
            requests: Requests::default(),
            lacks_length: Cell::new(false),
        }
    }

    /// The files that `path` names in the script at `script`.
    pub fn find(
        &mut self,
        script: &str,
        path: &str,
        span: Span,
    ) -> Result<Vec<String>, Box<Diagnostic>> {
        self.finder.find(script, path, span)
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

    /// Records that the text at `span` wants these takes, and returns the ids of those that are not
    /// known to be unusable. The problems that the catalog has for them are reported at `span`.
    pub fn want(
        &mut self,
        sources: Vec<TakeSource>,
        span: Span,
        diagnostics: &mut Diagnostics,
    ) -> Vec<AudioId> {
        let mut ids = Vec::new();
        for source in sources {
            self.requests.add(&source, span);
            if let Some(report) = self.catalog.report(&source) {
                for diagnostic in report.diagnostics(span) {
                    diagnostics.push(diagnostic);
                }
                if !report.is_usable() {
                    continue;
                }
            }
            ids.push(self.intern_audio(source, span));
        }
        self.table.mentions.push((span, ids.clone()));
        ids
    }

    fn intern_audio(&mut self, source: TakeSource, span: Span) -> AudioId {
        if let Some(&id) = self.audio_ids.get(&source.name) {
            return id;
        }
        let id = AudioId(self.table.takes.len() as u32);
        self.audio_ids.insert(source.name.clone(), id);
        self.program.audio.push(self.catalog.audio(&source).into());
        self.table.takes.push(WantedTake { source, span });
        id
    }

    pub fn audio_name(&self, id: AudioId) -> &str {
        &self.table.takes[id.index()].source.name
    }

    pub fn intern_recording(&mut self, recording: Recording) -> RecordingId {
        if let Some(&id) = self.recording_ids.get(&recording.name) {
            return id;
        }
        let id = RecordingId(self.program.recordings.len() as u32);
        self.recording_ids.insert(recording.name.clone(), id);
        self.program.recordings.push(recording);
        id
    }

    pub fn recording_name(&self, id: RecordingId) -> &str {
        &self.program.recordings[id.index()].name
    }

    /// The length of a take in seconds, in the first language. If the catalog does not have the
    /// take, this returns `None` and records that the check must be repeated once it does.
    pub fn length(&self, slots: &[f64; take::WIDTH]) -> Option<f64> {
        let language = LanguageId(0);
        if let Some(audio) = self.program.audio_of(slots, language)
            && self.catalog.info(&self.table.takes[audio.index()].source).is_none()
        {
            self.lacks_length.set(true);
            return None;
        }
        Some(self.program.length(slots, language))
    }

    /// Whether [`Self::length`] has been asked for a length that it did not know.
    pub fn lacks_length(&self) -> bool {
        self.lacks_length.get()
    }

    /// Records that a script names a cue, so that a warning can follow if no take has it.
    pub fn use_cue(&mut self, name: &str, span: Span) -> TextId {
        let id = self.table.texts.intern(name);
        self.table.cue_uses.push((id, span));
        id
    }

    pub fn add_caption(&mut self, key: String, span: Span) -> TextId {
        let id = self.table.texts.intern(&key);
        self.table.captions.push(ShownText { key, span, timing: None });
        id
    }

    pub fn drain_assumptions(&mut self) -> Assumptions {
        let is_unread = |source: &&TakeSource| {
            self.catalog.report(source).is_none_or(|it| it.is_usable() && !it.is_for(source))
        };
        let unread = self.requests.sources().filter(is_unread).cloned().collect();
        Assumptions { unread, lacks_length: self.lacks_length() }
    }

    pub fn warn_of_rival_codecs(&self, diagnostics: &mut Diagnostics) {
        self.requests.warn_of_rival_codecs(diagnostics);
    }

    /// Gives the finder back, so that the next pass need not list the folders again.
    pub fn into_finder(self) -> Finder<'a> {
        self.finder
    }

    pub fn into_table(mut self) -> AssetTable {
        for take in &mut self.table.takes {
            take.source.storage = self.requests.storage(&take.source.name);
        }
        AssetTable { recordings: self.program.recordings, ..self.table }
    }
}
