//! Compiles a project again and again for an editor, with its unsaved text.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirant_compiler::{Purpose, Root};

use crate::Bank;
use crate::bank::compile::{Compiled, compile};
use crate::bank::loader::Takes;
use crate::bank::project::Text;
use crate::bank::trees::Disk;

/// It decodes only the takes that have changed since its last time.
pub struct Analyser {
    name: String,
    disk: Disk,
    root: Root,
    takes: Takes,
}

#[derive(Clone)]
pub struct Analysis {
    pub text: Arc<Text>,
    /// For each source, its file in full. The library's have none.
    pub paths: Vec<Option<PathBuf>>,
    /// `None` if there is an error.
    pub bank: Option<Bank>,
}

impl Analyser {
    pub fn open(path: &Path) -> Result<Self, String> {
        let (disk, root) = Disk::open(path)?;
        Ok(Self { name: path.display().to_string(), disk, root, takes: Takes::new() })
    }

    /// The project's root, in full.
    pub fn folder(&self) -> &Path {
        &self.disk.root
    }

    /// The paths of `drafts` are in full, and through no links.
    pub fn analyse(&mut self, drafts: BTreeMap<PathBuf, String>) -> Analysis {
        let mut disk = self.disk.clone();
        disk.drafts = drafts;
        let Compiled { bank, text, takes, .. } = compile(
            self.name.clone(),
            Arc::new(disk),
            self.root.clone(),
            &self.takes,
            Purpose::Work,
        );
        // Half-typed text names fewer takes for a moment, and they need not be decoded again after it.
        if bank.is_ok() {
            self.takes.clear();
        }
        self.takes.extend(takes);
        let in_full = |path: PathBuf| path.canonicalize().unwrap_or(path);
        let paths = text
            .sources
            .iter()
            .map(|source| (!source.is_embedded).then(|| in_full(self.folder().join(&source.path))))
            .collect();
        Analysis { text, paths, bank: bank.ok() }
    }
}

impl Analysis {
    pub fn file(&self, path: &Path) -> Option<u32> {
        self.paths.iter().position(|known| known.as_deref() == Some(path)).map(|file| file as u32)
    }

    pub fn errors(&self) -> impl Iterator<Item = &spirant_compiler::Diagnostic> {
        self.text
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == spirant_compiler::Severity::Error)
    }
}

/// `None` for a bank that was loaded.
pub fn text_of(bank: &Bank) -> Option<&Arc<Text>> {
    bank.text()
}
