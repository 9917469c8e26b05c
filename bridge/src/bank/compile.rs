//! Compiles a bank from sources.

use std::path::Path;
use std::sync::Arc;

use spirant_compiler::{self as compiler, Purpose, Root, Source};

use super::contents::Bank;
use super::footprint::Footprint;
use super::loader::Changes;
use super::project::{Builder, Output, Project, Text};
use super::takes::TakeOptions;
use super::trees::{Disk, Memory};
use crate::{BankError, Diagnostic, Place, Severity};

/// The result of a compilation. Editors and the watcher need the last two even if it failed.
pub(crate) struct Compiled {
    pub bank: Result<Bank, BankError>,
    #[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only the watcher reads it"))]
    pub footprint: Footprint,
    pub text: Arc<Text>,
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
        Builder::new(name, Arc::new(disk), root, options.clone())
            .compile(purpose, Changes::Unknown)
            .bank
    }

    /// Like [`compile`](Self::compile), for a folder given as the paths and bytes of its files.
    pub fn compile_from_memory(
        files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, BankError> {
        let memory = Arc::new(Memory::new(files));
        let builder =
            Builder::new("(in memory)".into(), memory, Root::Folder, TakeOptions::default());
        builder.compile(Purpose::Work, Changes::Unknown).bank
    }

    /// What compiles the bank's files again, or `None` if the bank was loaded.
    pub(crate) fn builder(&self) -> Option<&Builder> {
        self.project().map(|project| &project.builder)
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
    pub(crate) fn sources(&self) -> &[Arc<Source>] {
        self.text().map_or(&[], |text| &text.sources)
    }
}

impl Builder {
    /// Compiles the project's files as they are now. Only what has changed is read again.
    pub fn compile(&self, purpose: Purpose, changes: Changes) -> Compiled {
        let Output { program, text, footprint } = self.run(Some(purpose), changes);
        let diagnostics =
            text.diagnostics.iter().map(|it| Diagnostic::new(it, &text.sources)).collect();
        let Some((program, audio)) = program else {
            return Compiled { bank: Err(BankError { diagnostics }), footprint, text };
        };

        let options = self.lock().loader.options().clone();
        let project = Project {
            builder: self.clone(),
            options,
            text: text.clone(),
            footprint: footprint.clone(),
        };
        let bank = Bank::from_project(self.name.clone(), program, audio, diagnostics, project);
        Compiled { bank: Ok(bank), footprint, text }
    }
}

impl Diagnostic {
    /// Converts one of the compiler's diagnostics to the public type, which needs no sources.
    pub(crate) fn new(diagnostic: &compiler::Diagnostic, sources: &[Arc<Source>]) -> Self {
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
