//! Compiles a project again and again for an editor, with its unsaved text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirant_compiler::{Diagnostic, Purpose, Severity};

use crate::Bank;
use crate::bank::compile::Compiled;
use crate::bank::loader::Changes;
use crate::bank::project::{Builder, Output, Text};
use crate::bank::take_jobs::{TakeJobs, TakeResult};
use crate::bank::takes::TakeOptions;
use crate::bank::trees::Disk;

/// Compiles one project, and reads again only what has changed.
///
/// Its methods take `drafts`: texts that are read in the place of the files at their paths. Those
/// paths must be canonical.
pub struct Analyser {
    builder: Builder,
    disk: Disk,
    /// How the next analysis of the text learns what has changed on disk.
    changes: Changes,
    /// The canonical path of each source, by its path from the root.
    canonical: FxHashMap<String, PathBuf>,
}

#[derive(Clone)]
pub struct Analysis {
    pub text: Arc<Text>,
    /// The canonical path of each source. The library's modules have none.
    pub paths: Vec<Option<PathBuf>>,
    /// This is `None` if there is an error, or if only the text was analysed.
    pub bank: Option<Bank>,
}

/// The job of bringing some takes up to date, which may run on another thread.
pub struct TakeLoad(TakeJobs);

/// The result of a [`TakeLoad`], for [`Analyser::remember`].
pub struct LoadedTakes(Vec<TakeResult>);

impl Analyser {
    pub fn open(path: &Path) -> Result<Self, String> {
        Self::open_with(path, TakeOptions::default())
    }

    /// Opens a project whose takes are measured and never played, so that no samples are kept.
    pub fn open_for_text(path: &Path) -> Result<Self, String> {
        Self::open_with(path, TakeOptions { measures_only: true, ..TakeOptions::default() })
    }

    fn open_with(path: &Path, options: TakeOptions) -> Result<Self, String> {
        let (disk, root) = Disk::open(path)?;
        let builder =
            Builder::new(path.display().to_string(), Arc::new(disk.clone()), root, options);
        Ok(Self { builder, disk, changes: Changes::Unknown, canonical: FxHashMap::default() })
    }

    /// The absolute path of the project's root.
    pub fn folder(&self) -> &Path {
        &self.disk.root
    }

    /// Takes in an event for a file or a folder that was written, made or removed. In a large
    /// project, [`Self::analyse_text`] sees no other changes on disk.
    pub fn note_changed(&mut self, path: &Path) {
        if path.starts_with(self.folder()) {
            self.builder.lock().loader.note_changed(path);
        } else {
            self.distrust_disk();
        }
    }

    /// Has the next analysis look at every file, for when changes may have gone unreported.
    pub fn distrust_disk(&mut self) {
        self.changes = Changes::Unknown;
    }

    /// Compiles the project in full, which decodes the takes that are new or have changed.
    pub fn analyse(&mut self, drafts: BTreeMap<PathBuf, String>) -> Analysis {
        self.use_drafts(drafts);
        let Compiled { bank, text, .. } = self.builder.compile(Purpose::Work, Changes::Unknown);
        self.canonical.clear();
        Analysis { paths: self.paths_of(&text), text, bank: bank.ok() }
    }

    /// Checks the project without opening any take. What needs the audio is reported for the takes
    /// that are remembered, as they were when they were last loaded.
    pub fn analyse_text(&mut self, drafts: BTreeMap<PathBuf, String>) -> Analysis {
        self.use_drafts(drafts);
        let changes = std::mem::replace(&mut self.changes, Changes::Noted);
        let Output { text, .. } = self.builder.run(None, changes);
        if changes == Changes::Unknown {
            self.canonical.clear();
        }
        Analysis { paths: self.paths_of(&text), text, bank: None }
    }

    /// The folders that the latest analysis searched for the takes and the scripts.
    pub fn folders(&self) -> Vec<PathBuf> {
        self.builder.lock().loader.footprint().all_located(true).map(|(path, _)| path).collect()
    }

    /// How many files and folders the analyses have met.
    pub fn path_count(&self) -> usize {
        self.builder.lock().loader.footprint().path_count()
    }

    /// Returns the job of loading the takes that are new or may have changed, if there are any.
    pub fn next_load(&self) -> Option<TakeLoad> {
        let jobs = self.builder.lock().loader.jobs_for_stale_takes();
        (!jobs.jobs.is_empty()).then_some(TakeLoad(jobs))
    }

    /// Takes in the result of a load. Returns whether an analysis may now come out differently.
    pub fn remember(&mut self, loaded: LoadedTakes) -> bool {
        self.builder.lock().loader.remember(loaded.0)
    }

    fn use_drafts(&mut self, drafts: BTreeMap<PathBuf, String>) {
        let old = std::mem::replace(&mut self.disk.drafts, drafts);
        let new = &self.disk.drafts;
        let changed: Vec<_> =
            old.keys().chain(new.keys()).filter(|it| old.get(*it) != new.get(*it)).collect();

        let is_changed =
            |known: &PathBuf| changed.iter().any(|it| it.as_os_str() == known.as_os_str());
        let sources = self.canonical.iter().filter(|(_, known)| is_changed(known));
        // A draft that has no file yet is listed in its folder.
        let mut paths: Vec<String> = sources.map(|(path, _)| path.clone()).collect();
        for path in changed.iter().flat_map(|draft| draft.ancestors().take(2)) {
            let Ok(relative) = path.strip_prefix(&self.disk.root) else { continue };
            paths.push(
                relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
            );
        }
        self.builder
            .lock()
            .loader
            .change_tree(Arc::new(self.disk.clone()), paths.iter().map(String::as_str));
    }

    fn paths_of(&mut self, text: &Text) -> Vec<Option<PathBuf>> {
        let mut canonical = |relative: &String| {
            if !self.canonical.contains_key(relative) {
                let path = self.disk.root.join(relative);
                self.canonical.insert(relative.clone(), path.canonicalize().unwrap_or(path));
            }
            self.canonical[relative].clone()
        };
        let sources = text.sources.iter();
        sources.map(|source| (!source.is_embedded).then(|| canonical(&source.path))).collect()
    }
}

impl TakeLoad {
    /// Decodes the takes.
    pub fn run(self) -> LoadedTakes {
        LoadedTakes(self.0.run())
    }
}

impl Analysis {
    /// The index among the sources of the file at a canonical path.
    pub fn file(&self, path: &Path) -> Option<u32> {
        self.paths.iter().position(|known| known.as_deref() == Some(path)).map(|file| file as u32)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.text.diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// The text that a bank was compiled from, or `None` for a bank that was loaded.
pub fn text_of(bank: &Bank) -> Option<&Arc<Text>> {
    bank.text()
}
