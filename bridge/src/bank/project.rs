//! What a compiled bank remembers of its sources, so that it can be shown and compiled again.

use std::sync::Arc;

use spirant_compiler::{self as compiler, Root, Source};

use super::footprint::Footprint;
use super::loader::Takes;
use super::takes::TakeOptions;
use super::trees::Tree;

/// The inputs and by-products of the compilation that made a bank.
pub(super) struct Project {
    pub tree: Arc<dyn Tree>,
    pub root: Root,
    pub options: TakeOptions,
    pub text: Arc<Text>,
    /// The decoded takes, which the next compilation reuses if their files have not changed.
    pub takes: Takes,
    pub footprint: Footprint,
}

/// A project's source text, with the compiler's index of it and its errors and warnings.
#[expect(missing_docs, reason = "it is internal")]
pub struct Text {
    pub sources: Vec<Source>,
    pub index: compiler::Index,
    pub diagnostics: Vec<compiler::Diagnostic>,
}

#[cfg(feature = "link")]
impl Project {
    /// The absolute path of the project's script or folder, if it is on disk.
    pub fn path(&self) -> Option<std::path::PathBuf> {
        match &self.root {
            Root::Script(name) => self.tree.locate(name),
            Root::Folder => self.tree.locate(""),
        }
    }
}
