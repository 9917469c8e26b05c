//! The stage after the checker, which does all that needs the audio.
//!
//! The checker fills the `table` of what scripts want. The `catalog` loads those takes and says
//! what is wrong with them. `cue_tracks` gives them their cues. A `precedent` spares the next
//! compilation all of that, if it wants the same.

pub mod catalog;
mod cue_tracks;
pub mod precedent;
pub mod regions;
pub mod table;

use std::collections::BTreeSet;
use std::sync::Arc;

use spirant_vm::program::{Audio, Recording, SmolStr};
use spirant_vm::suggest::nearest_or_all;
use spirant_vm::{AudioId, Table, TextId};

use crate::diagnostic::{Diagnostic, has_error};
use crate::files::{FileId, Version};
use crate::index::TakeLengths;
use crate::localisation::Heard;
use crate::paths::Finder;
use crate::project::Project;
use crate::source::{Source, Span};
use catalog::TakeCatalog;
use cue_tracks::{CueReader, TrackMemory};
use table::AssetTable;

/// The takes and cue tracks as the latest compilation left them.
#[derive(Default)]
pub struct AssetMemory {
    pub catalog: TakeCatalog,
    tracks: TrackMemory,
    /// The next program's table of audio is made from this, so that the two share what is the same.
    audio: Table<Arc<Audio>>,
}

/// All that this stage adds to a compilation.
#[derive(Clone)]
pub struct Attachment {
    /// This is `None` if a take is not known.
    pub audio: Option<Table<Arc<Audio>>>,
    /// Where each audio comes from.
    pub takes: Arc<[FileId]>,
    pub recordings: Table<Recording>,
    pub texts: Table<SmolStr>,
    /// The cue tracks, which follow the project's other sources.
    pub tracks: Arc<[Arc<Source>]>,
    pub lengths: Vec<(Span, TakeLengths)>,
    pub diagnostics: Vec<Diagnostic>,
    /// Warnings that compare the whole project, and so are left out after any error: a recording
    /// or a table may then be missing, and with it all the keys that it has.
    pub reviews: Vec<Diagnostic>,
}

impl AssetMemory {
    pub fn sweep(&mut self) {
        self.catalog.sweep();
        self.tracks.sweep();
    }

    pub fn versions(&self) -> impl Iterator<Item = (FileId, Version)> {
        self.catalog.versions()
    }

    /// For the editor's index: the names and lengths of the known takes at each place that names
    /// takes. A path with `{language}` is mentioned once for each language, and the first counts.
    fn lengths_by_mention(&self, table: &AssetTable, finder: &Finder) -> Vec<(Span, TakeLengths)> {
        let name_and_length = |id: &AudioId| {
            let file = table.takes[id.index()].source.file;
            let seconds = self.catalog.latest_report(file)?.info()?.seconds();
            Some((finder.path_of(file).clone(), seconds))
        };
        let mut mentions: Vec<_> = table.mentions.iter().collect();
        mentions.sort_by_key(|(span, _)| span);
        mentions.dedup_by_key(|(span, _)| span);
        let lengths = |ids: &[AudioId]| ids.iter().filter_map(name_and_length).collect();
        mentions.into_iter().map(|(span, ids)| (*span, lengths(ids))).collect()
    }
}

/// Gives the takes their cues. `has_errors` says whether an earlier stage has found any.
pub fn attach(
    table: AssetTable,
    memory: &mut AssetMemory,
    project: &mut Project,
    finder: Finder,
    has_errors: bool,
) -> Attachment {
    let lengths = memory.lengths_by_mention(&table, &finder);
    let first_track = project.sources.len();
    let AssetTable { takes, recordings, mut texts, cue_uses, captions, warnings, divided, .. } =
        table;
    let mut diagnostics = warnings;
    let mut shown = captions;
    let mut reader = CueReader {
        project,
        finder,
        texts: &mut texts,
        named_cues: cue_uses.iter().map(|&(id, _)| id).collect(),
        shown: &mut shown,
        diagnostics: &mut diagnostics,
    };
    let mut tracks = reader.read_tracks(&takes, &recordings, &mut memory.tracks);

    let mut has_all_takes = true;
    for file in divided {
        has_all_takes &= memory.catalog.use_report(file).is_some();
    }
    let mut cues = Vec::new();
    for (id, take) in (0..).map(AudioId).zip(&takes) {
        let report = memory.catalog.use_report(take.source.file);
        reader.find_cues(
            id,
            take,
            report.as_ref().and_then(|it| it.info()),
            &mut tracks,
            &mut cues,
        );

        let name = || reader.finder.path_of(take.source.file).clone();
        let audio = report.and_then(|report| report.audio(name, &cues));
        has_all_takes &= audio.is_some();
        if let Some(audio) = audio.filter(|_| has_all_takes)
            && memory.audio.get(id.index()).is_none_or(|old| !Arc::ptr_eq(old, audio))
        {
            memory.audio.replace_or_push(id.index(), audio.clone());
        }
    }
    if has_all_takes {
        memory.audio.truncate(takes.len());
    }
    let audio = has_all_takes.then(|| memory.audio.clone());
    let texts = texts.into_table();

    let mut reviews = Vec::new();
    if !has_errors && !has_error(&diagnostics) {
        let heard = Heard::new(&recordings, takes.len(), project.localisation.languages().len());
        project.localisation.review(&shown, &texts, &heard, &mut reviews);
        // A take that is not loaded may have any cue as a marker.
        if let Some(audio) = audio.as_ref().filter(|_| !cue_uses.is_empty()) {
            warn_of_unknown_cues(audio, &texts, &cue_uses, &mut reviews);
        }
    }
    let takes = takes.iter().map(|take| take.source.file).collect();
    let tracks = project.split_off_sources(first_track).into();
    Attachment { audio, takes, recordings, texts, tracks, lengths, diagnostics, reviews }
}

fn warn_of_unknown_cues(
    audio: &Table<Arc<Audio>>,
    texts: &Table<SmolStr>,
    uses: &[(TextId, Span)],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let cues = audio.iter().flat_map(|audio| &audio.cues);
    let known: BTreeSet<TextId> = cues.filter(|cue| !cue.is_subtitle).map(|cue| cue.text).collect();
    let text = |id: &TextId| texts[id.index()].as_str();

    for (id, span) in uses.iter().filter(|(id, _)| !known.contains(id)) {
        let name = text(id);
        let fix = nearest_or_all(name, known.iter().map(text))
            .unwrap_or_else(|| format!("add `[{name}]` to a cue track"));
        diagnostics
            .push(Diagnostic::warning(*span, format!("no take has a cue `{name}`")).fix(fix));
    }
}
