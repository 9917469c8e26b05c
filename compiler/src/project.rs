//! A project as it has been read and parsed: its scripts, and the library's modules that they use.

use std::collections::HashSet;
use std::sync::Arc;

use spirant_vm::program::Role;

use crate::localisation::Localisation;
use crate::source::{Source, Span};
use crate::syntax::ast::Declaration;

/// An index into [`Project::modules`].
pub type ModuleId = usize;

/// The one namespace of all the scripts that are not the library's. Its name is empty.
pub const PROJECT_MODULE: ModuleId = 0;

#[derive(Default)]
pub struct Project {
    pub sources: Vec<Arc<Source>>,
    /// The module of each source.
    pub source_modules: Vec<ModuleId>,
    pub declarations: Vec<Arc<Declaration>>,
    pub modules: Vec<Module>,
    /// The name and the text of every module of the library, whether or not it is used.
    pub library: &'static [(&'static str, &'static str)],
    /// The names in text that could not be parsed. That text may have declared them, so they are
    /// not reported as unknown.
    pub lost_names: HashSet<String>,
    /// Whether a script could not be read, so that any name may be missing.
    pub is_partial: bool,
    /// Whether the project is compiled for a bank, which leaves every `print` out.
    pub drops_prints: bool,
    pub localisation: Arc<Localisation>,
}

#[derive(Default)]
pub struct Module {
    pub name: String,
    pub uses: Vec<ModuleId>,
}

impl Project {
    /// The index that the next source will have.
    pub fn next_file(&self) -> u32 {
        self.sources.len() as u32
    }

    pub fn add_source(&mut self, source: Arc<Source>, module: ModuleId) {
        self.sources.push(source);
        self.source_modules.push(module);
    }

    /// Takes away the sources from `first` on.
    pub fn split_off_sources(&mut self, first: usize) -> Vec<Arc<Source>> {
        self.source_modules.truncate(first);
        self.sources.split_off(first)
    }

    pub fn prepare_for_shipping(&mut self) {
        self.drops_prints = true;
        self.declarations
            .retain(|declaration| !matches!(declaration.role(), Some(Role::Scene | Role::Test)));
    }

    pub fn module(&self, name: &str) -> Option<ModuleId> {
        self.modules.iter().position(|module| module.name == name)
    }

    pub fn module_of(&self, span: Span) -> ModuleId {
        self.source_modules[span.file as usize]
    }

    pub fn module_name(&self, span: Span) -> &str {
        &self.modules[self.module_of(span)].name
    }

    pub fn source(&self, span: Span) -> &Source {
        &self.sources[span.file as usize]
    }

    pub fn text(&self, span: Span) -> &str {
        self.source(span).slice(span)
    }
}
