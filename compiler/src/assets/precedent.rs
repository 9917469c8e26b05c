//! Lets a save that changes only scripts skip the work on takes, which in a large game is most of
//! a compilation.
//!
//! A compilation without errors leaves a [`Precedent`]. While no other file changes, the checker
//! takes its answers from that. If it asks anything else than it did then, its result is thrown
//! away, and it runs again in full.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use spirant_vm::program::SmolStr;
use spirant_vm::{RecordingId, Table, TextId, Verified};

use super::Attachment;
use super::table::AssetTable;
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Files, Storage, TakeSource, Version};
use crate::localisation::Localisation;
use crate::project::Project;
use crate::source::Span;

/// What a place in a script wants.
#[derive(PartialEq)]
pub enum Question {
    /// A path that `is_optional` may match nothing.
    Path {
        script: SmolStr,
        path: SmolStr,
        storage: Storage,
        is_optional: bool,
    },
    StandIns(Vec<TakeSource>),
}

pub struct Answer {
    pub question: Question,
    pub recordings: Vec<RecordingId>,
    /// They all point at the place that asked.
    pub diagnostics: Vec<Diagnostic>,
}

/// The cues and captions that scripts name, and every place that has asked for something.
pub struct Demands {
    texts: Table<SmolStr>,
    cues: Vec<TextId>,
    captions: Vec<TextId>,
    places: Vec<Span>,
}

pub struct Precedent {
    /// All that was read, other than scripts.
    pub inputs: Vec<(FileId, Version)>,
    /// How many scripts and strings tables there were.
    pub source_count: usize,
    pub localisation: Arc<Localisation>,
    pub answers: Vec<Answer>,
    pub demands: Demands,
    pub attachment: Attachment,
    pub program: Verified,
}

impl Demands {
    pub fn of(table: &AssetTable) -> Self {
        let (cues, cue_places): (_, Vec<Span>) = table.cue_uses.iter().copied().unzip();
        let caption_places = table.captions.iter().map(|caption| caption.span).collect();
        Self {
            texts: table.texts.list().clone(),
            cues,
            captions: table.captions.iter().map(|caption| caption.key).collect(),
            places: [table.places.clone(), cue_places, caption_places].concat(),
        }
    }

    fn differ_only_in_places(&self, other: &Self) -> bool {
        self.places.len() == other.places.len()
            && self.texts == other.texts
            && self.cues == other.cues
            && self.captions == other.captions
    }
}

impl Precedent {
    /// Whether nothing but the text of scripts has changed since.
    pub fn applies_to(&self, project: &Project, files: &dyn Files) -> bool {
        self.source_count == project.sources.len()
            && Arc::ptr_eq(&self.localisation, &project.localisation)
            && self.inputs.iter().all(|&(id, version)| files.has_version(id, version))
    }

    /// Returns the attachment for a check that has followed the answers, unless it wants other
    /// cues, captions or takes. The compilation then depends on all that the earlier one did.
    pub fn attachment_for(&self, demands: &Demands, files: &mut dyn Files) -> Option<Attachment> {
        if !self.demands.differ_only_in_places(demands) {
            return None;
        }
        for &(id, _) in &self.inputs {
            files.version(id);
        }

        let moves: FxHashMap<&Span, &Span> =
            self.demands.places.iter().zip(&demands.places).collect();
        let follow = |span: &mut Span| *span = moves.get(span).map_or(*span, |&&moved| moved);
        let mut attachment = self.attachment.clone();
        for diagnostic in attachment.diagnostics.iter_mut().chain(&mut attachment.reviews) {
            let related = diagnostic.related.as_mut().map(|(span, _)| span);
            for span in diagnostic.span.as_mut().into_iter().chain(related) {
                follow(span);
            }
        }
        for (span, _) in &mut attachment.lengths {
            follow(span);
        }
        attachment.lengths.sort_by_key(|(span, _)| *span);
        Some(attachment)
    }
}
