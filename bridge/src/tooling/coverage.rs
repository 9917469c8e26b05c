//! Which lines a set of runs never reached, and which takes they never played.

use std::collections::{BTreeMap, HashSet};

use spirant_vm::Op;
use spirant_vm::program::Role;

use crate::{Bank, Engine, Error, Event, EventKind, Name, Renderer, Settings};

pub struct Coverage {
    pub(super) bank: Bank,
    /// For each instruction.
    has_run: Vec<bool>,
    played: HashSet<Name>,
}

/// A line that did not run, or only in part.
pub struct UncoveredLine {
    /// `file:line:column` of the first thing on it that never ran.
    pub place: String,
    /// The line, or the part of it.
    pub text: String,
    pub is_partial: bool,
}

impl Coverage {
    pub fn new(bank: &Bank) -> Self {
        Self {
            bank: bank.clone(),
            has_run: vec![false; bank.program().code.len()],
            played: HashSet::new(),
        }
    }

    /// As `Engine::detached`, with a renderer that notes what it runs.
    pub(super) fn engine(&self, mut settings: Settings) -> Result<(Engine, Renderer), Error> {
        settings.observed.coverage = true;
        Engine::detached(self.bank.clone(), settings)
    }

    pub(super) fn add_run(&mut self, renderer: &Renderer) {
        self.has_run.iter_mut().zip(renderer.coverage()).for_each(|(ever, now)| *ever |= now);
    }

    pub(super) fn add_event(&mut self, event: &Event) {
        if let EventKind::Play { take, .. } = &event.kind {
            self.played.insert(take.clone());
        }
    }

    /// How many lines of the project's sounds and functions can run, and those that did not.
    pub fn lines(&self) -> (usize, Vec<UncoveredLine>) {
        let (program, sources) = (self.bank.program(), self.bank.sources());
        let scenes: HashSet<_> = program
            .sounds
            .iter()
            .filter(|sound| matches!(sound.role, Role::Scene | Role::Test))
            .map(|sound| sound.body)
            .collect();
        let functions =
            program.functions.iter().filter(|function| !scenes.contains(&function.owner));
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for at in functions.flat_map(|function| function.start as usize..function.end as usize) {
            // What only joins statements up may stand where nothing can reach it.
            let is_glue = matches!(
                program.code[at],
                Op::Jump { .. }
                    | Op::Return {}
                    | Op::EndDuring {}
                    | Op::FollowSettings {}
                    | Op::Fail { .. }
                    | Op::Move { .. }
                    | Op::Copy { .. }
            );
            let place = program.places[at];
            let is_leaving = || {
                ["break", "continue", "return"].iter().any(|word| {
                    sources[place.file as usize].text[place.start as usize..]
                        .split(|next: char| !next.is_alphanumeric() && next != '_')
                        .next()
                        == Some(word)
                })
            };
            // The test of whether a handler holds is such a joint too.
            let is_glue = is_glue || matches!(program.code[at], Op::JumpUnless { .. });
            if !sources[place.file as usize].is_embedded && (!is_glue || is_leaving()) {
                lines.entry((place.file, place.line)).or_default().push((place, self.has_run[at]));
            }
        }
        let gaps = lines.values().filter_map(|code| {
            let missed = code.iter().filter(|(_, has_run)| !has_run).map(|(place, _)| place);
            let first = missed.min_by_key(|place| (place.start, std::cmp::Reverse(place.end)))?;
            let (source, is_partial) =
                (&sources[first.file as usize], code.iter().any(|&(_, has_run)| has_run));
            let text = if is_partial {
                source.text[first.start as usize..first.end as usize].lines().next()?
            } else {
                source.line(first.line)
            };
            Some(UncoveredLine {
                place: format!("{}:{}:{}", source.shown_path, first.line, first.column),
                text: text.trim().into(),
                is_partial,
            })
        });
        (lines.len(), gaps.collect())
    }

    /// How many takes the project has of its own, and those that were not played.
    pub fn takes(&self) -> (usize, Vec<&str>) {
        let is_own = |take: &&str| {
            !take
                .strip_prefix("synth/")
                .is_some_and(|bucket| super::is_embedded(&self.bank, bucket))
        };
        let own = || self.bank.takes().filter(is_own);
        (own().count(), own().filter(|take| !self.played.contains(*take)).collect())
    }
}
