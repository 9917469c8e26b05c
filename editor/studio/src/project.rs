//! The open project: its documents, the compiler's analysis of them, and the versions to play.
//!
//! The analysis includes all unsaved text, so that errors show as the user types. What is played
//! includes only saved text, except for a curve that is being dragged.

mod compiler;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use compiler::{BackgroundCompiler, Goal};
use spirant::tooling::{Analyser, Analysis, SaveWatcher};
use spirant::{Bank, BankError, Severity};
use spirant_compiler::Source;

use crate::document::Document;
use crate::draft::Draft;

/// The open documents are compared with their files, and drafts are written, this often.
const DISK_CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// The text from which to compile a version to play.
enum PlayRequest {
    SavedFiles,
    /// The saved files, but with the unsaved text of this document.
    WithUnsaved(PathBuf),
}

pub struct Project {
    folder: PathBuf,
    /// A document's key is its full path, or `std/NAME.scr` for a module of the standard library.
    documents: BTreeMap<PathBuf, Document>,
    /// The latest analysis, which may be a moment behind the text.
    analysis: Option<Analysis>,
    /// Whether any text has changed since the latest analysis was started.
    needs_analysis: bool,
    play_request: Option<PlayRequest>,
    compiler: BackgroundCompiler,
    /// The watcher can start only once the project has compiled without errors.
    save_watcher: Option<SaveWatcher>,
    drafts_folder: Option<PathBuf>,
    disk_checked_at: Instant,
}

impl Project {
    pub fn open(path: &Path, drafts_folder: Option<PathBuf>) -> Result<Self, String> {
        let analyser = Analyser::open(path)?;
        Ok(Self {
            folder: analyser.folder().into(),
            documents: BTreeMap::new(),
            analysis: None,
            needs_analysis: true,
            play_request: Some(PlayRequest::SavedFiles),
            compiler: BackgroundCompiler::spawn(analyser),
            save_watcher: None,
            drafts_folder,
            disk_checked_at: Instant::now(),
        })
    }

    /// Restores the text that was unsaved when an earlier Studio ended. If a script has two drafts,
    /// the newer is restored, and the older stays on disk for the next time.
    pub fn recover_drafts(&mut self) {
        let Some(drafts_folder) = &self.drafts_folder else { return };
        for (draft, edit) in Draft::adopt_abandoned(drafts_folder, &self.folder) {
            self.documents.insert(edit.script.clone(), Document::from_draft(draft, edit));
        }
    }

    pub fn write_drafts(&mut self) -> Result<(), String> {
        let folder = self.drafts_folder.as_deref();
        let written = try_all(self.documents.values_mut(), |document| document.write_draft(folder));
        written.map_err(|why| format!("the unsaved text cannot be kept, so save it first: {why}"))
    }

    pub fn save_all(&mut self) -> Result<(), String> {
        let unsaved = self.documents.values_mut().filter(|document| document.is_unsaved());
        try_all(unsaved, Document::save)
    }

    /// Does the project's background work. Returns a new version to play if there is one, or the
    /// reason why a save gave none.
    pub fn next_version(&mut self) -> Option<Result<Bank, String>> {
        if self.disk_checked_at.elapsed() > DISK_CHECK_INTERVAL {
            self.check_disk();
        }

        let mut requested = None;
        match self.compiler.poll() {
            Some((Goal::Play, analysis)) => requested = analysis.bank,
            Some((Goal::Show, analysis)) => self.analysis = Some(analysis),
            None => {}
        }
        self.start_next_compile();

        if let Some(bank) = requested {
            if self.save_watcher.is_none() {
                self.save_watcher = SaveWatcher::of(bank.clone()).ok();
            }
            return Some(Ok(bank));
        }

        let save = self.save_watcher.as_ref()?.next_save()?;
        self.needs_analysis = true;
        Some(save.map_err(describe_failed_save))
    }

    /// A version to play is compiled before an analysis, so that a drag is heard without delay.
    fn start_next_compile(&mut self) {
        if self.compiler.is_busy() {
            return;
        }

        let mut unsaved = BTreeMap::new();
        if let Some(request) = self.play_request.take() {
            if let PlayRequest::WithUnsaved(key) = request
                && let Some(document) = self.documents.get(&key)
                && document.is_unsaved()
            {
                unsaved.insert(key, document.text.clone());
            }
            self.compiler.start(unsaved, Goal::Play);
        } else if self.needs_analysis {
            for (key, document) in self.unsaved_documents() {
                unsaved.insert(key.clone(), document.text.clone());
            }
            self.compiler.start(unsaved, Goal::Show);
            self.needs_analysis = false;
        }
    }

    fn check_disk(&mut self) {
        self.disk_checked_at = Instant::now();
        for document in self.documents.values_mut() {
            let has_changed = document.check_disk();
            if has_changed {
                self.needs_analysis = true;
            }
        }

        // A failure is ignored here. The user is told of it when about to leave the project.
        _ = self.write_drafts();

        // Nothing watches the files until they have compiled once, so keep trying until they do.
        if self.save_watcher.is_none() && !self.compiler.is_busy() {
            self.play_request = Some(PlayRequest::SavedFiles);
            self.needs_analysis = true;
        }
    }

    /// Asks for a new analysis, after a document's text has been changed.
    pub fn mark_edited(&mut self) {
        self.needs_analysis = true;
    }

    /// Asks for a version to play that has this document's text, without saving the document.
    pub fn play_unsaved(&mut self, key: &Path) {
        self.needs_analysis = true;
        self.play_request =
            self.save_watcher.as_ref().map(|_| PlayRequest::WithUnsaved(key.into()));
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref()
    }

    /// Whether the analysis is of the text as it is now.
    pub fn is_analysis_current(&self) -> bool {
        !self.needs_analysis && !self.compiler.is_busy()
    }

    pub fn unsaved_documents(&self) -> impl Iterator<Item = (&PathBuf, &Document)> {
        self.documents.iter().filter(|(_, document)| document.is_unsaved())
    }

    pub fn has_unsaved_text(&self) -> bool {
        self.unsaved_documents().next().is_some()
    }

    pub fn is_unsaved(&self, key: &Path) -> bool {
        self.documents.get(key).is_some_and(Document::is_unsaved)
    }

    /// Returns the document key of a file, which is given by its index in the analysis.
    pub fn key_of(&self, file: u32) -> Option<PathBuf> {
        let analysis = self.analysis.as_ref()?;
        match analysis.paths.get(file as usize)? {
            Some(path) => Some(path.clone()),
            None => Some(PathBuf::from(&analysis.text.sources[file as usize].path)),
        }
    }

    /// Returns the index that a document's file has in the analysis.
    pub fn file_of(&self, key: &Path) -> Option<u32> {
        let file_count = self.analysis.as_ref()?.paths.len() as u32;
        (0..file_count).find(|&file| self.key_of(file).as_deref() == Some(key))
    }

    /// Finds a file by its path from the project's root, which is how a game names it. Only files
    /// of the analysis are found, so a game cannot make Studio open any other file.
    pub fn file_named(&self, name: &str) -> Option<(u32, &Source)> {
        let sources = &self.analysis.as_ref()?.text.sources;
        (0..)
            .zip(sources.iter().map(AsRef::as_ref))
            .find(|(_, source): &(u32, &Source)| source.path == name)
    }

    /// Returns a document, and opens it first if need be.
    pub fn document(&mut self, key: &Path) -> &mut Document {
        let mut source = None;
        if let (Some(file), Some(analysis)) = (self.file_of(key), &self.analysis) {
            source = Some(&analysis.text.sources[file as usize]);
        }
        self.documents.entry(key.into()).or_insert_with(|| match source {
            Some(source) if source.is_embedded => Document::read_only(&source.text),
            _ => Document::open(key),
        })
    }
}

impl Drop for Project {
    /// Writes the drafts a last time.
    fn drop(&mut self) {
        self.check_disk();
    }
}

/// Does something to every document even if it fails for one, and returns the first error.
fn try_all<'a>(
    documents: impl Iterator<Item = &'a mut Document>,
    action: impl Fn(&mut Document) -> Result<(), String>,
) -> Result<(), String> {
    let mut outcome = Ok(());
    for document in documents {
        let result = action(document);
        outcome = outcome.and(result);
    }
    outcome
}

fn describe_failed_save(error: BankError) -> String {
    let first = error.diagnostics.into_iter().find(|found| found.severity == Severity::Error);
    let message = first.map(|error| error.message).unwrap_or_default();
    format!("The old version plays on: {message}")
}
