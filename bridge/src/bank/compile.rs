//! A bank from sources.

use std::path::Path;
use std::sync::Arc;

use spirant_compiler::{self as compiler, Compilation, Purpose, Root, Source};

use super::footprint::Footprint;
use super::loader::{Loader, Takes};
use super::trees::{Disk, Memory, Tree};
use super::{Bank, Contents};
use crate::{BankError, Diagnostic, Place, Severity};

/// What a bank keeps of its sources.
pub(crate) struct Project {
    tree: Arc<dyn Tree>,
    root: Root,
    pub text: Arc<Text>,
    takes: Takes,
    pub footprint: Footprint,
}

/// A project's text, and what is known of it.
#[allow(missing_docs, reason = "it is internal")]
pub struct Text {
    pub sources: Vec<Source>,
    pub index: compiler::Index,
    pub diagnostics: Vec<compiler::Diagnostic>,
}

pub(crate) struct Compiled {
    pub bank: Result<Bank, BankError>,
    pub footprint: Footprint,
    pub text: Arc<Text>,
    pub takes: Takes,
}

#[cfg(feature = "link")]
impl Project {
    pub fn path(&self) -> Option<std::path::PathBuf> {
        self.tree.locate(if let Root::Script(name) = &self.root { name } else { "" })
    }
}

impl Bank {
    /// Compiles a `.scr` file with what it uses, or a folder with every `.scr` below it, and decodes the
    /// takes that they name. All errors are reported at once.
    pub fn compile(path: impl AsRef<Path>) -> Result<Self, BankError> {
        let (disk, root) = Disk::open(path.as_ref()).map_err(BankError::general)?;
        compile(
            path.as_ref().display().to_string(),
            Arc::new(disk),
            root,
            &Takes::new(),
            Purpose::Work,
        )
        .bank
    }

    /// As [`compile`](Self::compile), for a folder that is given as the paths and bytes of its files.
    pub fn compile_from_memory(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, BankError> {
        let files = files
            .into_iter()
            .map(|(path, bytes)| (path.as_ref().replace('\\', "/"), bytes.into().into()));
        compile(
            "(in memory)".into(),
            Arc::new(Memory(files.collect())),
            Root::Folder,
            &Takes::new(),
            Purpose::Work,
        )
        .bank
    }

    /// From its files as they are now. Only takes that have changed are decoded.
    pub(crate) fn compile_again(&self, purpose: Purpose) -> (Result<Self, BankError>, Footprint) {
        match &self.0.project {
            Some(Project { tree, root, takes, .. }) => {
                let Compiled { bank, footprint, .. } =
                    compile(self.0.name.clone(), tree.clone(), root.clone(), takes, purpose);
                (bank, footprint)
            }
            None => (
                Err(BankError::general(format!(
                    "`{}` is built already; give its sources",
                    self.0.name
                ))),
                Footprint::default(),
            ),
        }
    }

    /// Empty for a bank that was loaded.
    pub(crate) fn sources(&self) -> &[Source] {
        self.0.project.as_ref().map_or(&[], |project| &project.text.sources)
    }
}

pub(crate) fn compile(
    name: String,
    tree: Arc<dyn Tree>,
    root: Root,
    earlier: &Takes,
    purpose: Purpose,
) -> Compiled {
    let mut loader = Loader::new(&*tree, earlier);
    let Compilation { sources, diagnostics, program, takes, index } =
        compiler::compile(&mut loader, &root, purpose);
    let text = Arc::new(Text { sources, index, diagnostics });
    let diagnostics = text
        .diagnostics
        .iter()
        .map(|diagnostic| Diagnostic::new(diagnostic, &text.sources))
        .collect();
    let audio: Option<Vec<_>> = takes.iter().map(|take| loader.audio(take)).collect();
    let Loader { takes, footprint, .. } = loader;
    let (Some(program), Some(audio)) = (program, audio) else {
        return Compiled { bank: Err(BankError { diagnostics }), footprint, text, takes };
    };
    let fingerprints = audio.iter().map(|audio| audio.fingerprint).collect();
    let contents = Contents {
        warnings: diagnostics,
        project: Some(Project {
            tree,
            root,
            text: text.clone(),
            takes: takes.clone(),
            footprint: footprint.clone(),
        }),
        ..Contents::new(name, program, fingerprints, audio.into_iter().map(Some).collect())
    };
    Compiled { bank: Ok(Bank(contents.into())), footprint, text, takes }
}

impl Diagnostic {
    pub(crate) fn new(diagnostic: &compiler::Diagnostic, sources: &[Source]) -> Self {
        let place = diagnostic.span.map(|span| {
            let source = &sources[span.file as usize];
            let compiled = source.place(span);
            Place {
                file: source.path.as_str().into(),
                line: compiled.line,
                column: compiled.column,
                length: span.end.saturating_sub(span.start),
            }
        });
        Self {
            severity: if diagnostic.severity == compiler::Severity::Error {
                Severity::Error
            } else {
                Severity::Warning
            },
            message: diagnostic.message.clone(),
            fix: diagnostic.fix.clone(),
            shown: [false, true].map(|colour| diagnostic.render(sources, colour)),
            place,
        }
    }
}
