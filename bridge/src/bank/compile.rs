//! A bank from sources.

use std::path::Path;
use std::sync::Arc;

use spirant_compiler::{self as compiler, Compilation, Root, Source};

use super::loader::Loader;
use super::trees::{Disk, Memory, Tree};
use super::{Bank, Contents, Names};
use crate::{BankError, Diagnostic, Place, Severity};

impl Bank {
    /// Compiles a `.scr` file with what it uses, or a folder with every `.scr` below it, and decodes the
    /// takes that they name. All errors are reported at once.
    pub fn compile(path: impl AsRef<Path>) -> Result<Self, BankError> {
        let failed = |message| BankError {
            diagnostics: vec![Diagnostic::new(&compiler::Diagnostic::error(None, message), &[])],
        };
        let (disk, root) = Disk::open(path.as_ref()).map_err(failed)?;
        Self::compile_tree(&disk, &root)
    }

    /// As [`compile`](Self::compile), for a folder that is given as the paths and bytes of its files.
    pub fn compile_from_memory(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, BankError> {
        let files = files.into_iter().map(|(path, bytes)| (path.as_ref().replace('\\', "/"), bytes.into()));
        Self::compile_tree(&Memory(files.collect()), &Root::Folder)
    }

    fn compile_tree(tree: &dyn Tree, root: &Root) -> Result<Self, BankError> {
        let mut loader = Loader::new(tree);
        let Compilation { sources, diagnostics, program, takes } = compiler::compile(&mut loader, root);
        let diagnostics =
            diagnostics.iter().map(|diagnostic| Diagnostic::new(diagnostic, &sources)).collect();
        let (Some(program), Some(clips)) = (program, takes.iter().map(|take| loader.clip(take)).collect())
        else {
            return Err(BankError { diagnostics });
        };
        Ok(Self(Arc::new(Contents {
            names: Names::new(&program),
            program: program.into(),
            clips,
            warnings: diagnostics,
            sources,
        })))
    }

    pub(crate) fn sources(&self) -> &[Source] {
        &self.0.sources
    }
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
                compiled,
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
