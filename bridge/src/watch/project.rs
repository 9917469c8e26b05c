//! One watched project: when to compile it, and what counts as a save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant_compiler::Purpose;

use super::Demand;
use crate::bank::footprint::{FileState, Footprint, Reading, Stamp};
use crate::bank::loader::is_audio;
use crate::{Bank, BankError, Diagnostic};

/// The steps of one save come closer together than this.
const QUIET: Duration = Duration::from_millis(15);
/// An error or a file that has gone may be a slow save on its way, and waits this long for the rest.
const GRACE: Duration = Duration::from_millis(250);

pub(super) struct Project {
    /// The latest that was taken in, and its files.
    good: (Bank, Footprint),
    /// The files of the latest save that was told of, good or not, and of the latest compilation.
    told: Footprint,
    seen: Footprint,
    due: Option<Instant>,
    /// What `seen` gave, and when it can be told.
    held: Option<(Instant, Result<Bank, BankError>)>,
}

fn has_same_contents(one: &Footprint, other: &Footprint) -> bool {
    let contents = |(path, reading): (&PathBuf, &Reading)| (path.clone(), reading.fingerprint);
    one.files.iter().map(contents).eq(other.files.iter().map(contents))
}

impl Project {
    pub fn new(bank: Bank) -> Self {
        let files = bank.footprint().cloned().unwrap_or_default();
        let mut project = Self {
            told: files.clone(),
            seen: files.clone(),
            good: (bank, files),
            due: None,
            held: None,
        };
        project.poll();
        project
    }

    pub fn next_turn(&self) -> Option<Instant> {
        self.due.or(self.held.as_ref().map(|&(at, _)| at))
    }

    pub fn folders(&self) -> impl Iterator<Item = (PathBuf, Option<Stamp>)> {
        let parents = self.seen.files.keys().filter_map(|file| Some((file.parent()?.into(), None)));
        parents.chain(self.good.1.folders.clone()).chain(self.seen.folders.clone())
    }

    fn has_changed_files(&self) -> bool {
        self.seen.files.iter().any(|(path, reading)| Stamp::of(path) != reading.stamp)
    }

    pub fn poll(&mut self) {
        if self.due.is_none()
            && (self.has_changed_files()
                || self.seen.folders.iter().any(|(path, stamp)| Stamp::of(path) != *stamp))
        {
            self.due = Some(Instant::now() + QUIET);
        }
    }

    /// A log or a render that is being written beside the scripts must not hold them up.
    pub fn take_hint(&mut self, path: &Path, is_write: bool) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let may_be_new = || {
            let is_source = is_audio(&name)
                || [".scr", ".srt", ".vtt", ".csv"].iter().any(|ending| name.ends_with(ending));
            !is_write
                && !name.starts_with('.')
                && path.parent().is_some_and(|folder| self.seen.folders.contains_key(folder))
                && (is_source || path.is_dir())
        };
        if [&self.seen, &self.good.1]
            .iter()
            .any(|known| known.files.contains_key(path) || known.folders.contains_key(path))
            || may_be_new()
        {
            self.due = Some(Instant::now() + QUIET);
        }
    }

    pub fn compile_if_due(&mut self, demand: &Demand) -> bool {
        if self.due.take_if(|due| *due <= Instant::now()).is_none() {
            return false;
        }
        let compiled;
        (compiled, self.seen) = self.good.0.compile_again(Purpose::Work);
        let save = compiled.and_then(|bank| {
            let diagnostics = Vec::from_iter(
                self.signs_of_a_bad_save()
                    .into_iter()
                    .chain(demand(&bank).err())
                    .map(Diagnostic::general),
            );
            if diagnostics.is_empty() { Ok(bank) } else { Err(BankError { diagnostics }) }
        });
        let wait =
            if save.is_err() || self.vanished().next().is_some() { GRACE } else { Duration::ZERO };
        self.held =
            (!has_same_contents(&self.seen, &self.told)).then(|| (Instant::now() + wait, save));
        true
    }

    /// Once no file that it read is still being written.
    pub fn settled_save(
        &mut self,
        is_open: impl Fn(&Path) -> bool,
    ) -> Option<Result<Bank, BankError>> {
        let (_, save) = self.held.take_if(|(at, _)| *at <= Instant::now() && self.due.is_none())?;
        if self.has_changed_files() {
            self.due = Some(Instant::now() + QUIET);
            return None;
        } else if self.seen.files.keys().any(|path| is_open(path)) {
            self.held = Some((Instant::now() + QUIET, save));
            return None;
        }
        self.told = self.seen.clone();
        if let Ok(bank) = &save {
            self.good = (bank.clone(), self.seen.clone());
        }
        Some(save)
    }

    fn vanished(&self) -> impl Iterator<Item = &Reading> {
        self.good
            .1
            .files
            .iter()
            .filter(|(path, _)| !self.seen.files.contains_key(*path) && !path.exists())
            .map(|(_, reading)| reading)
    }

    /// What compiles, but is more likely a save that went wrong than an edit.
    fn signs_of_a_bad_save(&self) -> Vec<String> {
        let before = |path| self.good.1.files.get(path);
        let changed = || {
            self.seen.files.iter().filter(|&(path, now)| {
                before(path).is_none_or(|before| before.fingerprint != now.fingerprint)
            })
        };
        let spoilt = changed().filter_map(|(path, Reading { shown_path, state, .. })| {
            match (before(path).map(|before| before.state), state) {
                (Some(FileState::Text), FileState::BlankText) => {
                    Some(format!("`{shown_path}` is empty; to do without it, delete it"))
                }
                (_, FileState::CutAudio) => {
                    Some(format!("`{shown_path}` ends before its header says; export it again"))
                }
                _ => None,
            }
        });
        let is_alone = changed().next().is_none();
        let missing =
            self.vanished().filter(|reading| is_alone && reading.state == FileState::Text);
        spoilt
            .chain(missing.map(|reading| {
                format!(
                    "`{}` is missing; the next edit of another file goes on without it",
                    reading.shown_path
                )
            }))
            .collect()
    }
}
