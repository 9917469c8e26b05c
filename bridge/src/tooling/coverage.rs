//! Finds the lines that a set of runs never reached, and the takes that they never played.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use spirant_vm::Op;
use spirant_vm::program::{Place, Role};

use super::names::is_embedded;
use crate::{Bank, Event, EventKind, Name, Renderer};

pub struct Coverage {
    bank: Bank,
    /// Whether each instruction has run in any of the runs.
    has_run: Vec<bool>,
    played: HashSet<Name>,
}

/// A line that did not run, or that ran only in part.
pub struct UncoveredLine {
    /// The `file:line:column` of the first thing on the line that never ran.
    pub place: String,
    /// The text of the line, or of that part of it.
    pub text: String,
    pub is_partial: bool,
}

/// The instructions of one line.
#[derive(Default)]
struct LineCoverage {
    has_any_run: bool,
    missed: Vec<Place>,
}

impl Coverage {
    pub fn new(bank: &Bank) -> Self {
        let has_run = vec![false; bank.program().code.len()];
        Self { bank: bank.clone(), has_run, played: HashSet::new() }
    }

    pub(super) fn bank(&self) -> &Bank {
        &self.bank
    }

    /// Adds the instructions that a renderer has run. Its settings must ask for coverage.
    pub(super) fn add_run(&mut self, renderer: &Renderer) {
        for (has_ever_run, has_run) in self.has_run.iter_mut().zip(renderer.coverage()) {
            *has_ever_run |= has_run;
        }
    }

    pub(super) fn add_event(&mut self, event: &Event) {
        if let EventKind::Play { take, .. } = &event.kind {
            self.played.insert(take.clone());
        }
    }

    /// Returns how many lines of the project's sounds and functions can run, and those that did
    /// not.
    pub fn lines(&self) -> (usize, Vec<UncoveredLine>) {
        let program = self.bank.program();
        let scenes_and_tests: HashSet<_> = program
            .sounds
            .iter()
            .filter(|sound| matches!(sound.role, Role::Scene | Role::Test))
            .map(|sound| sound.body)
            .collect();

        let mut lines = BTreeMap::<_, LineCoverage>::new();
        for function in &program.functions {
            if scenes_and_tests.contains(&function.owner) {
                continue;
            }
            let instructions = function.start as usize..function.end as usize;
            for index in instructions.filter(|&index| self.counts(index)) {
                let place = program.places[index];
                let line = lines.entry((place.file, place.line)).or_default();
                if self.has_run[index] {
                    line.has_any_run = true;
                } else {
                    line.missed.push(place);
                }
            }
        }
        (lines.len(), lines.values().filter_map(|line| self.describe(line)).collect())
    }

    /// Returns how many takes the project has of its own, and those that were not played.
    pub fn takes(&self) -> (usize, Vec<&str>) {
        let is_of_library = |take: &str| {
            take.strip_prefix("synth/").is_some_and(|bucket| is_embedded(&self.bank, bucket))
        };
        let own: Vec<&str> = self.bank.takes().filter(|take| !is_of_library(take)).collect();
        (own.len(), own.into_iter().filter(|take| !self.played.contains(*take)).collect())
    }

    /// Whether an instruction stands for something that the project's author wrote.
    fn counts(&self, index: usize) -> bool {
        let program = self.bank.program();
        let place = program.places[index];
        let source = &self.bank.sources()[place.file as usize];
        if source.is_embedded {
            return false;
        }

        // Instructions that only join statements up may stand where nothing can reach them. That
        // includes the jump on whether a handler applies.
        let is_glue = matches!(
            program.code[index],
            Op::Jump { .. }
                | Op::JumpUnless { .. }
                | Op::Return {}
                | Op::EndDuring {}
                | Op::FollowSettings {}
                | Op::Fail { .. }
                | Op::Move { .. }
                | Op::Copy { .. }
        );
        let text = &source.text[place.start as usize..];
        let first_word = text.split(|next: char| !next.is_alphanumeric() && next != '_').next();
        !is_glue || matches!(first_word, Some("break" | "continue" | "return"))
    }

    /// Gives `None` if all of the line has run.
    fn describe(&self, line: &LineCoverage) -> Option<UncoveredLine> {
        let first = line.missed.iter().min_by_key(|place| (place.start, Reverse(place.end)))?;
        let source = &self.bank.sources()[first.file as usize];
        let text = if line.has_any_run {
            source.text[first.start as usize..first.end as usize].lines().next()?
        } else {
            source.line(first.line)
        };
        Some(UncoveredLine {
            place: format!("{}:{}:{}", source.shown_path, first.line, first.column),
            text: text.trim().into(),
            is_partial: line.has_any_run,
        })
    }
}
