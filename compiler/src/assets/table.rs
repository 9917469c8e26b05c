//! What the checker records about takes, cues and captions, for the stage that loads them.

use rustc_hash::FxHashMap;
use spirant_vm::program::{Recording, SmolStr};
use spirant_vm::{AudioId, Table, TextId};

use super::precedent::Answer;
use crate::diagnostic::Diagnostic;
use crate::files::{FileId, TakeSource};
use crate::localisation::ShownText;
use crate::source::Span;

#[derive(Default)]
pub struct AssetTable {
    /// The takes that are wanted, by their `AudioId`.
    pub takes: Vec<WantedTake>,
    pub recordings: Table<Recording>,
    /// The files whose regions have been asked for.
    pub divided: Vec<FileId>,
    /// Each path or `synth(…)` in a script, with the takes that it stands for.
    pub mentions: Vec<(Span, Vec<AudioId>)>,
    pub texts: Texts,
    /// The cues that scripts name.
    pub cue_uses: Vec<(TextId, Span)>,
    pub captions: Vec<ShownText>,
    /// The place of each path or `synth(…)`, in the order in which they were checked.
    pub places: Vec<Span>,
    /// What each of them got. This stays empty in a check that follows a precedent.
    pub answers: Vec<Answer>,
    /// The warnings about takes that several places name.
    pub warnings: Vec<Diagnostic>,
}

pub struct WantedTake {
    /// Its storage is what all the places that name the take agree on.
    pub source: TakeSource,
    /// The place that first asked for it.
    pub span: Span,
}

/// What a check took on trust, for lack of knowledge of the takes.
#[derive(Default)]
pub struct Assumptions {
    /// The takes that the catalog does not have in the form in which they are wanted.
    pub unread: Vec<TakeSource>,
    /// Whether the check needed the length of one of them, or has reported on another form of one.
    pub relied_on_unread: bool,
    /// Whether the check followed a precedent, and asked something that it does not answer.
    pub has_left_precedent: bool,
}

impl Assumptions {
    pub fn merge(&mut self, other: Self) {
        self.unread = other.unread;
        self.relied_on_unread |= other.relied_on_unread;
        self.has_left_precedent |= other.has_left_precedent;
    }
}

/// Hands out the ids of the program's `texts`.
#[derive(Default)]
pub struct Texts {
    list: Table<SmolStr>,
    ids: FxHashMap<SmolStr, TextId>,
}

impl Texts {
    pub fn intern(&mut self, text: &str) -> TextId {
        if let Some(&id) = self.ids.get(text) {
            return id;
        }
        let id = TextId(self.list.len() as u32);
        let text = SmolStr::from(text);
        self.list.push(text.clone());
        self.ids.insert(text, id);
        id
    }

    pub fn id_of(&self, text: &str) -> Option<TextId> {
        self.ids.get(text).copied()
    }

    pub fn list(&self) -> &Table<SmolStr> {
        &self.list
    }

    pub fn into_table(self) -> Table<SmolStr> {
        self.list
    }
}
