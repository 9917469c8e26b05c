//! What happened on one emitter.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;

use spirant::Name;
use spirant::observation::{PlainValue, VoiceId};

use crate::Line;

const MOST_REASONS: usize = 12;

#[derive(Default)]
pub struct Track {
    pub takes: VecDeque<Take>,
    pub marks: VecDeque<Mark>,
    /// What each voice is waiting for now, by its number.
    pub open: BTreeMap<u64, Spell>,
    /// Each value from the frame on which it was first seen.
    pub variables: BTreeMap<Name, VecDeque<(u64, PlainValue)>>,
    /// What each was last given.
    pub curves: HashMap<Name, f64>,
    /// In the order of their ends.
    pub(crate) spells: VecDeque<Spell>,
    /// Of all the takes and marks that it has had.
    pub(crate) counts: [u64; 2],
    pub(crate) touched: u64,
}

pub struct Take {
    pub name: Name,
    pub sound: Name,
    pub voice: u64,
    /// Until it is over, the end is a guess, and a loop's is endless.
    pub frames: Range<u64>,
    /// In the order in which they were passed. The last is the line that played it.
    pub why: Vec<Line>,
}

pub struct Mark {
    pub frame: u64,
    pub kind: MarkKind,
    pub name: Name,
    pub line: Line,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MarkKind {
    Command,
    Cue,
    /// An interruption, a refusal, a theft, a stop or a fault.
    Cut,
    Resume,
}

/// A voice's wait, or its end.
#[derive(Clone)]
pub struct Spell {
    pub voice: VoiceId,
    pub sound: Name,
    pub frames: Range<u64>,
    pub line: Line,
    /// It only waits for what it plays, which is no reason for a silence.
    pub is_playing: bool,
}

impl Track {
    pub fn value_at(&self, variable: &str, frame: u64) -> Option<&PlainValue> {
        let values = self.variables.get(variable)?;
        values
            .get(values.partition_point(|&(since, _)| since <= frame).checked_sub(1)?)
            .map(|(_, value)| value)
    }

    /// The frame since which none of the latest takes that began before this one has sounded.
    pub fn silent_since(&self, frame: u64) -> u64 {
        let begun =
            self.takes.range(..self.takes.partition_point(|take| take.frames.start < frame));
        begun.rev().take(256).map(|take| take.frames.end.min(frame)).max().unwrap_or(0)
    }

    /// The latest of each that stands in the same place, in the order of their beginnings.
    pub(crate) fn spells_in(&self, frames: &Range<u64>) -> Vec<&Spell> {
        let closed = self.spells.iter().rev().take_while(|spell| spell.frames.end >= frames.start);
        let overlaps = |spell: &&Spell| {
            spell.frames.start < frames.end
                && (spell.frames.end > frames.start || spell.frames.is_empty())
        };
        let mut found = Vec::<&Spell>::new();
        for spell in
            self.open.values().chain(closed).filter(overlaps).filter(|spell| !spell.is_playing)
        {
            let is_like = |known: &&Spell| {
                known.sound == spell.sound
                    && known.line.span == spell.line.span
                    && (spell.line.span.is_some() || known.line == spell.line)
            };
            found.extend(
                (found.len() < MOST_REASONS && !found.iter().any(is_like)).then_some(spell),
            );
        }
        found.sort_by_key(|spell| (spell.frames.start, spell.frames.end));
        found
    }
}
