//! Runs the compiler's stages in order.

use std::sync::Arc;

use spirant_vm::Verified;

use crate::assets::Attachment;
use crate::assets::catalog::TakeAccess;
use crate::assets::precedent::{Demands, Precedent};
use crate::check::{Checked, check};
use crate::diagnostic::{self, Diagnostic, has_error};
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
    /// While that stays the same, with the same versions, so may this allocation.
    pub takes: Arc<[FileId]>,
    pub index: Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Everything is compiled.
    Work,
    /// Scenes, tests and prints are left out, and so are the takes that only they name.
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
        project.prepare_for_shipping();
    }

    if let Some(precedent) = memory.precedent.as_ref().filter(|it| it.applies_to(&project, files)) {
        let finder = Finder::new(files, &mut memory.finder);
        let checked = check(&project, finder, &memory.assets.catalog, Some(precedent));
        if !checked.assumptions.has_left_precedent
            && let Some(attachment) = precedent.attachment_for(&Demands::of(&checked.assets), files)
        {
            return finish(&project, checked, &attachment, diagnostics, Some(&precedent.program));
        }
    }
    memory.precedent = None;
    run_in_full(project, files, memory, access, diagnostics)
}

fn run_in_full(
    mut project: Project,
    files: &mut dyn Files,
    memory: &mut Memory,
    access: TakeAccess,
    diagnostics: Vec<Diagnostic>,
) -> Compilation {
    let mut checked = check_and_fetch_takes(&project, files, memory, access);
    let mut table = std::mem::take(&mut checked.assets);
    let demands = Demands::of(&table);
    let answers = std::mem::take(&mut table.answers);
    let has_errors = has_error(&diagnostics) || has_error(&checked.diagnostics);
    let finder = Finder::new(files, &mut memory.finder);
    let attachment = assets::attach(table, &mut memory.assets, &mut project, finder, has_errors);
    let compilation = finish(&project, checked, &attachment, diagnostics, None);

    // Half-typed text names fewer files for a moment. The others are kept for when it is whole.
    if !has_error(&compilation.diagnostics) {
        memory.sweep();
    }
    memory.precedent = compilation.program.clone().map(|program| Precedent {
        inputs: memory.versions(),
        source_count: project.sources.len(),
        localisation: project.localisation,
        answers,
        demands,
        attachment,
        program,
    });
    compilation
}

/// Puts the stages' results together, and writes the code. What the program shares with an
/// `earlier` one is not verified again.
fn finish(
    project: &Project,
    checked: Checked,
    attachment: &Attachment,
    mut diagnostics: Vec<Diagnostic>,
    earlier: Option<&Verified>,
) -> Compilation {
    let Checked { mut program, routines, mut index, .. } = checked;
    diagnostics.extend(checked.diagnostics);
    diagnostics.extend_from_slice(&attachment.diagnostics);
    if !has_error(&diagnostics) {
        diagnostics.extend_from_slice(&attachment.reviews);
    }
    index.takes.clone_from(&attachment.lengths);

    let mut verified = None;
    if let Some(audio) = attachment.audio.clone().filter(|_| !has_error(&diagnostics)) {
        program.audio = audio;
        program.recordings = attachment.recordings.clone();
        program.texts = attachment.texts.clone();
        program.translations = project.localisation.translations().clone();
        match generate(program, &routines, &project.sources, &mut index.probes, earlier) {
            Ok(program) => verified = Some(program),
            Err(error) => diagnostics.push(*error),
        }
    }
    diagnostic::sort_and_limit(&mut diagnostics);
    let sources = [&project.sources[..], &attachment.tracks].concat();
    Compilation { sources, diagnostics, program: verified, takes: attachment.takes.clone(), index }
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
        let checked = check(project, Finder::new(files, &mut memory.finder), catalog, None);
        catalog.fetch(files, &checked.assumptions.unread, access);
        if !catalog.invalidates(&checked.assumptions) {
            return checked;
        }
    }
}
