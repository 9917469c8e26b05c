//! The stage after the checker, which does all that needs the audio.
//!
//! The checker fills the `table` of what scripts want. The `catalog` loads those takes and says
//! what is wrong with them. `cue_tracks` gives them their cues.

pub mod catalog;
mod cue_tracks;
pub mod table;

use std::collections::BTreeSet;

use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{Program, TextId};

use crate::diagnostic::{Diagnostic, has_error};
use crate::paths::Finder;
use crate::project::Project;
use crate::source::Span;
use catalog::TakeCatalog;
use cue_tracks::CueReader;
use table::AssetTable;

/// Fills in the program's audio, recordings and texts. Cue tracks join the project's sources.
pub fn attach(
    program: &mut Program,
    table: AssetTable,
    catalog: &TakeCatalog,
    project: &mut Project,
    finder: Finder,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let has_all_takes = catalog.has_all(&table);
    let AssetTable { takes, recordings, mut texts, cue_uses, captions, .. } = table;
    program.audio = takes.iter().map(|take| catalog.audio(&take.source).into()).collect();
    program.recordings = recordings;

    let mut shown = captions;
    let named_cues = cue_uses.iter().map(|&(id, _)| id).collect();
    let mut reader = CueReader {
        project,
        finder,
        texts: &mut texts,
        named_cues,
        shown: &mut shown,
        diagnostics,
    };
    reader.add_all_cues(program, &takes, catalog);
    program.texts = texts.into_table();

    // After an error, a recording or a table may be missing, and with it all the keys that it has.
    if has_error(diagnostics) {
        return;
    }
    project.localisation.review(&shown, diagnostics);
    // A take that is not loaded may have any cue as a marker.
    if has_all_takes {
        warn_of_unknown_cues(program, &cue_uses, diagnostics);
    }
}

fn warn_of_unknown_cues(
    program: &Program,
    uses: &[(TextId, Span)],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let cues = program.audio.iter().flat_map(|audio| &audio.cues);
    let known: BTreeSet<TextId> = cues.filter(|cue| !cue.is_subtitle).map(|cue| cue.text).collect();
    let text = |id: &TextId| program.texts[id.index()].as_str();

    for (id, span) in uses.iter().filter(|(id, _)| !known.contains(id)) {
        let name = text(id);
        let fix = nearest_or_all(name, known.iter().map(text))
            .unwrap_or_else(|| format!("add `[{name}]` to a cue track"));
        diagnostics
            .push(Diagnostic::warning(*span, format!("no take has a cue `{name}`")).fix(fix));
    }
}
