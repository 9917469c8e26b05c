//! From `.scr` text to a verified program.
//!
//! Internal: games use the `spirant` crate, and nothing here is promised to stay.
//!
//! `project` gathers the scripts, `syntax` parses each, `check` resolves names and types into the tree
//! in `hir`, `cue_tracks` reads what lies beside the takes, and `generate` writes bytecode. Every stage goes on after an error, so that one run reports
//! them all. Files are reached only through [`Files`].

mod check;
mod cue_tracks;
mod diagnostic;
mod files;
mod generate;
mod hir;
mod index;
mod localise;
mod paths;
mod project;
mod source;
mod syntax;
mod text;
mod types;

pub use check::{Vocabulary, vocabulary};
pub use diagnostic::{Diagnostic, Severity};
pub use files::{Files, Listed, Marker, Recipe, RecipeParam, Root, TakeInfo, TakeSource, Text};
pub use index::{Definition, Index, Probe, Sort};
pub use source::{Source, Span};
use spirant_vm::Verified;
pub use syntax::{Class, classify, curve_points, format, is_in_name};
pub use text::table;

pub struct Compilation {
    /// In the order of the program's `files`. Cue tracks follow.
    pub sources: Vec<Source>,
    /// In the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if there is an error.
    pub program: Option<Verified>,
    /// One for each of the program's audio.
    pub takes: Vec<TakeSource>,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Work,
    /// Scenes and tests are left out, with the takes that only they name.
    Shipping,
}

pub fn compile(files: &mut dyn Files, root: &Root, purpose: Purpose) -> Compilation {
    let mut diagnostics = Vec::new();
    let mut project = project::gather(files, root, &mut diagnostics);
    if purpose == Purpose::Shipping {
        project.drop_scenes_and_tests();
    }
    let (mut checked, mut gathered, mut index) = check::check(&project, files, &mut diagnostics);
    cue_tracks::attach(
        &mut checked.program,
        &mut gathered,
        &mut project,
        &mut paths::Finder::new(files),
        &mut diagnostics,
    );
    checked.program.translations = project.localisation.translations;
    let takes = gathered.audio.into_iter().map(|(source, ..)| source).collect();
    let is_sound = diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error);
    let generated =
        is_sound.then(|| generate::generate(checked, &project.sources, &mut index.probes));
    let program =
        generated.and_then(|program| program.map_err(|error| diagnostics.push(*error)).ok());
    diagnostic::tidy(&mut diagnostics);
    Compilation { sources: project.sources, diagnostics, program, takes, index }
}
