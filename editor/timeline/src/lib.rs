//! What a run did, and why: an engine's reports, gathered by emitter and put into words.
//!
//! Internal: Studio shows it and `--why` prints it, and nothing here is promised to stay.

mod scripts;
mod track;
mod trail;
mod voices;

use std::collections::{BTreeMap, HashMap, VecDeque};

use scripts::Scripts;
use spirant::observation::{CurveInput, Report, SourceSpan, TraceKind, VariableChange};
use spirant::{Bank, Name};
pub use track::{Mark, MarkKind, Spell, Take, Track};
use voices::Voice;

/// Past this, the emitter that was last heard of longest ago is forgotten.
const MOST_TRACKS: usize = 20_000;

#[derive(Default)]
pub struct Story {
    /// The latest, without its lists of what happened.
    pub now: Report,
    /// Those that the game holds, or that scenes name.
    pub emitters: Vec<Name>,
    /// Buses have that of the empty name.
    pub tracks: BTreeMap<Name, Track>,
    /// Reloads, devices and gaps.
    pub news: VecDeque<(u64, String)>,
    /// Trace events that found no room.
    pub lost: u64,
    /// How many of each kind of thing a track keeps.
    memory: usize,
    voices: HashMap<u64, Voice>,
    scripts: Scripts,
}

/// One reason, with the text that it comes from.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub span: Option<SourceSpan>,
    pub text: String,
}

/// What has just been added to a track.
pub enum Told<'a> {
    Take(&'a Take),
    Mark(&'a Mark),
}

impl Story {
    pub fn new(memory: usize) -> Self {
        Self { memory, ..Self::default() }
    }

    /// Gives it the text of a version that plays. It keeps the latest few, since old voices run old code.
    pub fn learn(&mut self, bank: &Bank) {
        self.scripts.learn(bank);
    }

    pub fn seconds(&self, frames: u64) -> f64 {
        frames as f64 / f64::from(self.now.rate.max(1))
    }

    pub fn add(&mut self, report: Report) {
        self.add_telling(report, |_, _, _| {});
    }

    /// `listener` hears of each take and mark, with its emitter, before anything later is known.
    pub fn add_telling(
        &mut self,
        mut report: Report,
        mut listener: impl FnMut(&Self, &Name, Told),
    ) {
        let (events, variables, curves) = (
            std::mem::take(&mut report.events),
            std::mem::take(&mut report.variables),
            std::mem::take(&mut report.curves),
        );
        report.emitters.take().into_iter().for_each(|emitters| self.emitters = emitters);
        self.now = report;
        for event in events {
            let emitter = event.emitter.clone();
            let counts =
                |story: &Self| story.tracks.get(&emitter).map_or([0; 2], |track| track.counts);
            let before = counts(self);
            match event.kind {
                TraceKind::Notice(news) => keep(&mut self.news, (event.frame, news), 200),
                TraceKind::Lost(count) => self.note_gap(event.frame, count),
                _ => self.follow(event),
            }
            let (after, Some(track)) = (counts(self), self.tracks.get(&emitter)) else { continue };
            let (take, mark) = (
                track.takes.back().filter(|_| after[0] > before[0]),
                track.marks.back().filter(|_| after[1] > before[1]),
            );
            take.map(Told::Take)
                .into_iter()
                .chain(mark.map(Told::Mark))
                .for_each(|told| listener(self, &emitter, told));
        }
        let (frame, memory) = (self.now.frame, self.memory);
        for VariableChange { emitter, variable, value } in variables {
            keep(
                self.track(&emitter).variables.entry(variable).or_default(),
                (frame, value),
                4 * memory,
            );
        }
        for CurveInput { emitter, curve, input } in curves {
            self.track(&emitter).curves.insert(curve, input);
        }
    }

    /// Any voice's end may have been among them.
    fn note_gap(&mut self, frame: u64, count: u64) {
        self.lost += count;
        self.voices.clear();
        self.tracks.values_mut().for_each(|track| track.open.clear());
        keep(
            &mut self.news,
            (frame, format!("{count} things happened too fast to be followed")),
            200,
        );
    }

    fn track(&mut self, emitter: &Name) -> &mut Track {
        if self.tracks.len() >= MOST_TRACKS && !self.tracks.contains_key(emitter) {
            let stalest = self
                .tracks
                .iter()
                .min_by_key(|(_, track)| track.touched)
                .map(|(name, _)| name.clone());
            stalest.into_iter().for_each(|name| _ = self.tracks.remove(&name));
        }
        let track = self.tracks.entry(emitter.clone()).or_default();
        track.touched = self.now.frame;
        track
    }

    /// What an emitter's voices were waiting for in these frames, and how any came to an end.
    pub fn why_silent(&self, emitter: &str, frames: std::ops::Range<u64>) -> Vec<Line> {
        let spells =
            self.tracks.get(emitter).map(|track| track.spells_in(&frames)).unwrap_or_default();
        let line = |spell: &&Spell| Line {
            text: format!("at {:.3} s, {}", self.seconds(spell.frames.start), spell.line.text),
            ..spell.line.clone()
        };
        let nothing = spells
            .is_empty()
            .then(|| Line { span: None, text: "no sound is running on this emitter".into() });
        spells.iter().map(line).chain(nothing).collect()
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T, most: usize) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(most));
}
