//! Runs the compiler's stages in order.

use std::sync::Arc;

use spirant_vm::Verified;

use crate::assets::catalog::TakeAccess;
use crate::check::{Checked, check};
use crate::diagnostic::{self, Diagnostic};
use crate::files::{FileId, Files, Root};
use crate::generate::generate;
use crate::index::Index;
use crate::memory::Memory;
use crate::paths::Finder;
use crate::project::Project;
use crate::source::Source;
use crate::{assets, load};

pub struct Compilation {
    /// The sources in the order of the program's `files`, and then the cue tracks.
    pub sources: Vec<Arc<Source>>,
    /// The errors and warnings, in the order of their places.
    pub diagnostics: Vec<Diagnostic>,
    /// This is `None` if there is an error, or if a take was not loaded.
    pub program: Option<Verified>,
    /// Where each entry of the program's `audio` comes from.
    pub takes: Vec<FileId>,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Everything is compiled.
    Work,
    /// Scenes and tests are left out, and so are the takes that only they name.
    Shipping,
}

pub fn compile(
    files: &mut dyn Files,
    memory: &mut Memory,
    root: &Root,
    purpose: Purpose,
) -> Compilation {
    run(files, memory, root, purpose, TakeAccess::Load)
}

/// Compiles for an editor, which must not wait for audio: [`Files::load`] is never called.
///
/// A take that [`Files::known_take`] has no answer for is assumed to be sound, and whatever depends
/// on its length or its markers is not checked. If all takes are known, the result is that of
/// [`compile`].
pub fn compile_without_loading(
    files: &mut dyn Files,
    memory: &mut Memory,
    root: &Root,
) -> Compilation {
    run(files, memory, root, Purpose::Work, TakeAccess::KnownOnly)
}

fn run(
    files: &mut dyn Files,
    memory: &mut Memory,
    root: &Root,
    purpose: Purpose,
    access: TakeAccess,
) -> Compilation {
    let mut diagnostics = Vec::new();
    let finder = Finder::new(files, &mut memory.finder);
    let mut project = load::project(finder, &mut memory.load, root, &mut diagnostics);
    if purpose == Purpose::Shipping {
        project.drop_scenes_and_tests();
    }

    let checked = check_and_fetch_takes(&project, files, memory, access);
    let Checked { mut program, routines, assets: table, mut index, .. } = checked;
    diagnostics.extend(checked.diagnostics);

    let takes = table.takes.iter().map(|take| take.source.file).collect();
    let finder = Finder::new(files, &mut memory.finder);
    index.takes = memory.assets.lengths_by_mention(&table, &finder);
    let has_all_takes = assets::attach(
        &mut program,
        table,
        &mut memory.assets,
        &mut project,
        finder,
        &mut diagnostics,
    );
    program.translations = project.localisation.translations().clone();

    let mut verified = None;
    if has_all_takes && !diagnostic::has_error(&diagnostics) {
        match generate(program, &routines, &project.sources, &mut index.probes) {
            Ok(program) => verified = Some(program),
            Err(error) => diagnostics.push(*error),
        }
    }
    // Half-typed text names fewer files for a moment. The others are kept for when it is whole.
    if !diagnostic::has_error(&diagnostics) {
        memory.sweep();
    }
    diagnostic::sort_and_limit(&mut diagnostics);
    Compilation { sources: project.sources, diagnostics, program: verified, takes, index }
}

/// Checks the project, and fetches the takes that it wants.
///
/// The checker assumes that a take it knows nothing of is sound, and for most projects that is the
/// end of it. But a take may turn out to have a problem, or a constant may need its length. The
/// project is then checked again with the catalog, which may in turn ask for further takes.
fn check_and_fetch_takes(
    project: &Project,
    files: &mut dyn Files,
    memory: &mut Memory,
    access: TakeAccess,
) -> Checked {
    let catalog = &mut memory.assets.catalog;
    catalog.forget_failures();
    loop {
        let checked = check(project, Finder::new(files, &mut memory.finder), catalog);
        catalog.fetch(files, &checked.assumptions.unread, access);
        if !catalog.invalidates(&checked.assumptions) {
            return checked;
        }
    }
}
