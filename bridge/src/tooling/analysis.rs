//! Compiles a project again and again for an editor, with its unsaved text.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirant_compiler::{
    Compilation, Diagnostic, Files, Purpose, Root, Severity, TakeSource, compile_without_loading,
};

use crate::Bank;
use crate::bank::compile::{Compiled, compile};
use crate::bank::loader::{Loader, Takes, take_info};
use crate::bank::project::Text;
use crate::bank::takes::TakeOptions;
use crate::bank::trees::Disk;

/// Compiles one project, and remembers its takes so that only those that change are decoded again.
///
/// Its methods take `drafts`: texts that are read in the place of the files at their paths. Those
/// paths must be canonical.
pub struct Analyser {
    name: String,
    disk: Disk,
    root: Root,
    options: TakeOptions,
    takes: Arc<Takes>,
}

#[derive(Clone)]
pub struct Analysis {
    pub text: Arc<Text>,
    /// The canonical path of each source. The library's modules have none.
    pub paths: Vec<Option<PathBuf>>,
    /// This is `None` if there is an error, or if only the text was analysed.
    pub bank: Option<Bank>,
}

/// The takes that an analysis of the text asked about.
pub struct WantedTakes {
    sources: Vec<TakeSource>,
    folders: Vec<PathBuf>,
    /// Whether the text had no errors, so that the project wants no other takes.
    is_complete: bool,
}

/// The job of bringing some takes up to date, which may run on another thread.
pub struct TakeLoad {
    disk: Disk,
    options: TakeOptions,
    earlier: Arc<Takes>,
    wanted: WantedTakes,
}

/// The result of a [`TakeLoad`], for [`Analyser::remember`].
pub struct LoadedTakes {
    takes: Takes,
    is_complete: bool,
}

impl Analyser {
    pub fn open(path: &Path) -> Result<Self, String> {
        let (disk, root) = Disk::open(path)?;
        Ok(Self {
            name: path.display().to_string(),
            disk,
            root,
            options: TakeOptions::default(),
            takes: Arc::default(),
        })
    }

    /// The absolute path of the project's root.
    pub fn folder(&self) -> &Path {
        &self.disk.root
    }

    /// Promises that [`Self::note_changed`] is told of every change on disk from now on. Without
    /// that promise, each analysis asks the system about every file of the project.
    pub fn rely_on_notes(&mut self) {}

    /// Takes in an editor's event for a file or a folder that was written, made or removed. Drafts
    /// need no note.
    pub fn note_changed(&mut self, _path: &Path) {}

    /// Compiles the project in full, which decodes the takes that are new or have changed.
    pub fn analyse(&mut self, drafts: BTreeMap<PathBuf, String>) -> Analysis {
        let disk = Arc::new(self.disk_with(drafts));
        let Compiled { bank, text, takes, .. } = compile(
            self.name.clone(),
            disk,
            self.root.clone(),
            &self.takes,
            &self.options,
            Purpose::Work,
        );
        self.store(LoadedTakes { takes, is_complete: bank.is_ok() });
        Analysis { paths: self.paths_of(&text), text, bank: bank.ok() }
    }

    /// Checks the project without opening any take. What needs the audio is reported for the takes
    /// that are remembered, as they were when they were last loaded.
    pub fn analyse_text(&self, drafts: BTreeMap<PathBuf, String>) -> (Analysis, WantedTakes) {
        let disk = self.disk_with(drafts);
        let mut loader = Loader::new(&disk, &self.takes, &self.options);
        let Compilation { sources, diagnostics, index, .. } =
            compile_without_loading(&mut loader, &self.root);

        let text = Arc::new(Text { sources, index, diagnostics });
        let analysis = Analysis { paths: self.paths_of(&text), text, bank: None };
        let is_complete = analysis.errors().next().is_none();
        let folders = loader.footprint.folders.into_keys().collect();
        (analysis, WantedTakes { sources: loader.wanted, folders, is_complete })
    }

    pub fn prepare_load(&self, wanted: WantedTakes) -> TakeLoad {
        TakeLoad {
            disk: self.disk.clone(),
            options: self.options.clone(),
            earlier: self.takes.clone(),
            wanted,
        }
    }

    /// Takes in the result of a load. Returns whether an analysis may now come out differently.
    pub fn remember(&mut self, loaded: LoadedTakes) -> bool {
        let has_news = loaded
            .takes
            .iter()
            .any(|(key, outcome)| self.takes.get(key).map(take_info) != Some(take_info(outcome)));
        self.store(loaded);
        has_news
    }

    fn store(&mut self, loaded: LoadedTakes) {
        if loaded.is_complete {
            self.takes = Arc::new(loaded.takes);
        } else {
            // Half-typed text names fewer takes for a moment. The others are kept, so that they
            // need not be decoded again afterwards.
            Arc::make_mut(&mut self.takes).extend(loaded.takes);
        }
    }

    fn disk_with(&self, drafts: BTreeMap<PathBuf, String>) -> Disk {
        let mut disk = self.disk.clone();
        disk.drafts = drafts;
        disk
    }

    fn paths_of(&self, text: &Text) -> Vec<Option<PathBuf>> {
        let canonical = |relative: &str| {
            let path = self.folder().join(relative);
            path.canonicalize().unwrap_or(path)
        };
        let sources = text.sources.iter();
        sources.map(|source| (!source.is_embedded).then(|| canonical(&source.path))).collect()
    }
}

impl WantedTakes {
    /// A key for each take, which is the same in every analysis. A key may come more than once.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        self.sources.iter().map(TakeSource::key)
    }

    /// The folders that were searched for the takes and the scripts.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().map(PathBuf::as_path)
    }
}

impl TakeLoad {
    /// Decodes the takes that are new or have changed.
    pub fn run(self) -> LoadedTakes {
        let WantedTakes { mut sources, is_complete, .. } = self.wanted;
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.key()));

        let mut loader = Loader::new(&self.disk, &self.earlier, &self.options);
        loader.load(&sources);
        LoadedTakes { takes: loader.takes, is_complete }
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
