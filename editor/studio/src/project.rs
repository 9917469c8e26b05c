//! The open project: its documents, what the compiler says of them, and the versions that are to be heard.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use spirant::tooling::{Analyser, Analysis, SaveWatcher};
use spirant::{Bank, Severity};

use crate::document::Document;
use crate::draft::Draft;

const LOOK_EVERY: Duration = Duration::from_millis(500);

/// The unsaved texts to compile it with, and whether the result is to be heard rather than shown.
type Job = (BTreeMap<PathBuf, String>, bool);

pub struct Project {
    pub folder: PathBuf,
    /// By their paths in full. The library's have `std/NAME.scr`.
    pub documents: BTreeMap<PathBuf, Document>,
    /// With all unsaved text. It may be a moment behind it.
    pub analysis: Option<Analysis>,
    /// Whether any text has changed since.
    pub is_stale: bool,
    /// What is to be heard next, with this document unsaved.
    to_hear: Option<Option<PathBuf>>,
    compiler: (Sender<Job>, Receiver<(Analysis, bool)>),
    is_compiling: bool,
    /// Once the files have compiled.
    saves: Option<SaveWatcher>,
    drafts: Option<PathBuf>,
    looked: Instant,
}

impl Project {
    pub fn open(path: &Path, drafts: Option<PathBuf>) -> Result<Self, String> {
        let (mut analyser, (jobs, inbox), (outbox, results)) =
            (Analyser::open(path)?, mpsc::channel::<Job>(), mpsc::channel());
        let folder = PathBuf::from(analyser.folder());
        std::thread::spawn(move || {
            inbox.iter().try_for_each(|(texts, is_heard)| {
                outbox.send((analyser.analyse(texts), is_heard)).map_err(drop)
            })
        });
        Ok(Self {
            folder,
            documents: BTreeMap::new(),
            analysis: None,
            is_stale: true,
            to_hear: Some(None),
            compiler: (jobs, results),
            is_compiling: false,
            saves: None,
            drafts,
            looked: Instant::now(),
        })
    }

    /// Takes up what was unsaved when a Studio ended. Of two drafts of a script, the older waits for the next time.
    pub fn recover(&mut self) {
        for (draft, edit) in
            self.drafts.iter().flat_map(|drafts| Draft::left_over(drafts, &self.folder))
        {
            self.documents.insert(edit.0.clone(), Document::recovered(draft, edit));
        }
    }

    pub fn keep_drafts(&mut self) -> Result<(), String> {
        let kept =
            self.documents.values_mut().map(|document| document.keep_draft(self.drafts.as_deref()));
        let kept: Result<(), String> = Vec::from_iter(kept).into_iter().collect();
        kept.map_err(|cause| format!("the unsaved text cannot be kept, so save it first: {cause}"))
    }

    /// The next version to hear, or why a save gives none.
    pub fn step(&mut self) -> Option<Result<Bank, String>> {
        if self.looked.elapsed() > LOOK_EVERY {
            self.look_at_disk();
        }
        let mut version = None;
        if let Ok((analysis, is_heard)) = self.compiler.1.try_recv() {
            self.is_compiling = false;
            version = analysis.bank.clone().filter(|_| is_heard).map(Ok);
            self.analysis = if is_heard { self.analysis.take() } else { Some(analysis) };
        }
        if let Some(Ok(bank)) = version.as_ref().filter(|_| self.saves.is_none()) {
            self.saves = SaveWatcher::of(bank.clone()).ok();
        }
        self.compile();
        version.or_else(|| {
            let save = self.saves.as_ref()?.next_save()?;
            self.is_stale = true;
            let first_error = |error: spirant::BankError| {
                error
                    .diagnostics
                    .into_iter()
                    .find(|found| found.severity == Severity::Error)
                    .map(|error| error.message)
            };
            Some(save.map_err(|error| {
                format!("The old version plays on: {}", first_error(error).unwrap_or_default())
            }))
        })
    }

    fn compile(&mut self) {
        if !self.is_compiling && (self.is_stale || self.to_hear.is_some()) {
            let heard = self.to_hear.take();
            let is_wanted =
                |path: &PathBuf| heard.as_ref().is_none_or(|only| only.as_ref() == Some(path));
            let unsaved = self
                .documents
                .iter()
                .filter(|(path, document)| document.is_unsaved() && is_wanted(path));
            self.is_compiling = self
                .compiler
                .0
                .send((
                    unsaved.map(|(path, document)| (path.clone(), document.text.clone())).collect(),
                    heard.is_some(),
                ))
                .is_ok();
            self.is_stale &= heard.is_some();
        }
    }

    fn look_at_disk(&mut self) {
        self.looked = Instant::now();
        for document in self.documents.values_mut() {
            self.is_stale |= document.look_at_disk();
        }
        // A failure is told when the text is about to be left.
        _ = self.keep_drafts();
        // Nothing watches the files until they have compiled once.
        if self.saves.is_none() && !self.is_compiling {
            (self.to_hear, self.is_stale) = (Some(None), true);
        }
    }

    /// Without saving it.
    pub fn hear(&mut self, path: &Path) {
        self.is_stale = true;
        self.to_hear = self.saves.as_ref().map(|_| Some(path.into()));
    }

    pub fn save_all(&mut self) -> Result<(), String> {
        let saved = self
            .documents
            .values_mut()
            .filter(|document| document.is_unsaved())
            .map(Document::save);
        Vec::from_iter(saved).into_iter().collect()
    }

    /// Whether the analysis is of the text as it stands.
    pub fn is_settled(&self) -> bool {
        !self.is_stale && !self.is_compiling
    }

    pub fn has_unsaved(&self) -> bool {
        self.documents.values().any(Document::is_unsaved)
    }

    /// What the document of one of the analysis's files goes by.
    pub fn key(&self, file: u32) -> Option<PathBuf> {
        let analysis = self.analysis.as_ref()?;
        Some(
            analysis
                .paths
                .get(file as usize)?
                .clone()
                .unwrap_or_else(|| (&analysis.text.sources[file as usize].path).into()),
        )
    }

    pub fn file_of(&self, key: &Path) -> Option<u32> {
        (0..self.analysis.as_ref()?.paths.len() as u32)
            .find(|&file| self.key(file).as_deref() == Some(key))
    }

    /// By its path from the root, as a game names it. Only the project's own files can be reached so.
    pub fn file_called(&self, name: &str) -> Option<u32> {
        self.analysis
            .as_ref()?
            .text
            .sources
            .iter()
            .position(|source| source.path == name)
            .map(|file| file as u32)
    }

    pub fn document(&mut self, key: &Path) -> &mut Document {
        let library = self
            .file_of(key)
            .zip(self.analysis.as_ref())
            .map(|(file, analysis)| &analysis.text.sources[file as usize])
            .filter(|source| source.is_embedded);
        self.documents.entry(key.into()).or_insert_with(|| {
            library.map_or_else(|| Document::open(key), |source| Document::of_library(&source.text))
        })
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        self.look_at_disk();
    }
}
