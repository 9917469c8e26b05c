//! Compiles a bank from sources.

use std::path::Path;
use std::sync::Arc;

use spirant_compiler::{self as compiler, Compilation, Purpose, Root, Source};

use super::contents::Bank;
use super::footprint::Footprint;
use super::loader::{Loader, Takes};
use super::project::{Project, Text};
use super::takes::TakeOptions;
use super::trees::{Disk, Memory, Tree};
use crate::{BankError, Diagnostic, Place, Severity};

/// The result of a compilation. Editors and the watcher need the last three even if it failed.
pub(crate) struct Compiled {
    pub bank: Result<Bank, BankError>,
    pub footprint: Footprint,
    pub text: Arc<Text>,
    pub takes: Takes,
}

impl Bank {
    /// Compiles a `.scr` file with the files that it uses, or a folder with every `.scr` below it,
    /// and decodes the takes that they name. All errors are reported at once.
    pub fn compile(path: impl AsRef<Path>) -> Result<Self, BankError> {
        Self::compile_with_options(path, &TakeOptions::default(), Purpose::Work)
    }

    pub(crate) fn compile_with_options(
        path: impl AsRef<Path>,
        options: &TakeOptions,
        purpose: Purpose,
    ) -> Result<Self, BankError> {
        let name = path.as_ref().display().to_string();
        let (disk, root) = Disk::open(path.as_ref()).map_err(BankError::general)?;
        compile(name, Arc::new(disk), root, &Takes::new(), options, purpose).bank
    }

    /// Like [`compile`](Self::compile), for a folder given as the paths and bytes of its files.
    pub fn compile_from_memory(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, BankError> {
        let memory = Arc::new(Memory::new(files));
        compile(
            "(in memory)".into(),
            memory,
            Root::Folder,
            &Takes::new(),
            &TakeOptions::default(),
            Purpose::Work,
        )
        .bank
    }

    /// Compiles the bank's files as they are now. Only takes that have changed are decoded again.
    pub(crate) fn compile_again(&self, purpose: Purpose) -> (Result<Self, BankError>, Footprint) {
        let Some(Project { tree, root, takes, options, .. }) = self.project() else {
            let message = format!("`{}` is built already; give its sources", self.name());
            return (Err(BankError::general(message)), Footprint::default());
        };
        let compiled =
            compile(self.name().into(), tree.clone(), root.clone(), takes, options, purpose);
        (compiled.bank, compiled.footprint)
    }

    /// The files and folders that the compilation read, or `None` if the bank was loaded.
    pub(crate) fn footprint(&self) -> Option<&Footprint> {
        self.project().map(|project| &project.footprint)
    }

    /// The project's text, or `None` if the bank was loaded.
    pub(crate) fn text(&self) -> Option<&Arc<Text>> {
        self.project().map(|project| &project.text)
    }

    /// The project's source files. A bank that was loaded has none.
    pub(crate) fn sources(&self) -> &[Source] {
        self.text().map_or(&[], |text| &text.sources)
    }
}

/// Compiles a project. A take in `earlier` is reused if its file has not changed.
pub(crate) fn compile(
    name: String,
    tree: Arc<dyn Tree>,
    root: Root,
    earlier: &Takes,
    options: &TakeOptions,
    purpose: Purpose,
) -> Compiled {
    let mut loader = Loader::new(&*tree, earlier, options);
    let Compilation { sources, diagnostics, program, takes, index } =
        compiler::compile(&mut loader, &root, purpose);
    let audio: Option<_> = takes.iter().map(|take| loader.audio(take).map(Some)).collect();
    let Loader { takes, footprint, .. } = loader;

    let text = Arc::new(Text { sources, index, diagnostics });
    let diagnostics = text
        .diagnostics
        .iter()
        .map(|diagnostic| Diagnostic::new(diagnostic, &text.sources))
        .collect();
    let (Some(program), Some(audio)) = (program, audio) else {
        return Compiled { bank: Err(BankError { diagnostics }), footprint, text, takes };
    };

    let project = Project {
        tree,
        root,
        options: options.clone(),
        text: text.clone(),
        takes: takes.clone(),
        footprint: footprint.clone(),
    };
    let bank = Bank::from_project(name, program, audio, diagnostics, project);
    Compiled { bank: Ok(bank), footprint, text, takes }
}

impl Diagnostic {
    /// Converts one of the compiler's diagnostics to the public type, which needs no sources.
    pub(crate) fn new(diagnostic: &compiler::Diagnostic, sources: &[Source]) -> Self {
        let place = diagnostic.span.map(|span| {
            let source = &sources[span.file as usize];
            let start = source.place(span);
            Place {
                file: source.path.as_str().into(),
                line: start.line,
                column: start.column,
                length: span.end.saturating_sub(span.start),
            }
        });
        let is_error = diagnostic.severity == compiler::Severity::Error;
        Self {
            severity: if is_error { Severity::Error } else { Severity::Warning },
            message: diagnostic.message.clone(),
            fix: diagnostic.fix.clone(),
            shown: [false, true].map(|colour| diagnostic.render(sources, colour)),
            place,
            kind: diagnostic.kind(),
            count: diagnostic.count,
        }
    }
}
