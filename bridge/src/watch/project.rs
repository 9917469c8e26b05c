//! One watched project: when to compile it, and what counts as a save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant_compiler::Purpose;

use crate::bank::footprint::{FileState, Footprint, Reading, Stamp};
use crate::bank::loader::is_audio;
use crate::{Bank, BankError, Diagnostic};

/// The steps of one save come closer together than this, so compiling waits for such a pause.
const DEBOUNCE: Duration = Duration::from_millis(15);
/// An error or a missing file may only mean that a slow save is half done, so such a result waits
/// this long for the rest of the save.
const GRACE: Duration = Duration::from_millis(250);

/// Gives a reason to refuse a bank even though it compiles.
pub(crate) type Validator = Box<dyn Fn(&Bank) -> Result<(), String> + Send>;
pub(crate) type Compiled = Result<Bank, BankError>;

pub(super) fn is_on_disk(bank: &Bank) -> bool {
    bank.footprint().is_some_and(|footprint| !footprint.files.is_empty())
}

pub(super) struct WatchedProject {
    /// The latest bank that was delivered, and the files that it was made from.
    good_bank: Bank,
    good: Footprint,
    /// The files of the latest save that was delivered, whether or not it compiled.
    delivered: Footprint,
    /// The files of the latest compilation.
    latest: Footprint,
    /// When to compile next.
    due: Option<Instant>,
    pending: Option<PendingSave>,
}

/// The result of the latest compilation, which has not been delivered.
struct PendingSave {
    compiled: Compiled,
    not_before: Instant,
}

fn has_same_contents(one: &Footprint, other: &Footprint) -> bool {
    let contents = |(path, reading): (&PathBuf, &Reading)| (path.clone(), reading.fingerprint);
    one.files.iter().map(contents).eq(other.files.iter().map(contents))
}

impl WatchedProject {
    pub fn new(bank: Bank) -> Self {
        let files = bank.footprint().cloned().unwrap_or_default();
        let mut project = Self {
            good_bank: bank,
            good: files.clone(),
            delivered: files.clone(),
            latest: files,
            due: None,
            pending: None,
        };
        // Something may have been saved since the bank was compiled.
        project.poll();
        project
    }

    /// When the project next has something to do, unless a hint comes first.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.due.or(self.pending.as_ref().map(|pending| pending.not_before))
    }

    /// The folders to watch. Those that were listed in a compilation come with their stamps.
    pub fn folders(&self) -> impl Iterator<Item = (PathBuf, Option<Stamp>)> {
        let files = self.latest.files.keys();
        let parents = files.filter_map(|file| Some((file.parent()?.into(), None)));
        parents.chain(self.good.folders.clone()).chain(self.latest.folders.clone())
    }

    /// Looks for changes that no file event has told of.
    pub fn poll(&mut self) {
        if self.due.is_none() && (self.has_changed_files() || self.has_changed_folders()) {
            self.schedule();
        }
    }

    /// Takes in a file event. Only sources count, because a log or a render that is being written
    /// beside the scripts would otherwise keep putting the compilation off.
    pub fn take_hint(&mut self, path: &Path, is_write: bool) {
        let knows = |footprint: &Footprint| {
            footprint.files.contains_key(path) || footprint.folders.contains_key(path)
        };
        if knows(&self.latest) || knows(&self.good) || (!is_write && self.may_be_new_source(path)) {
            self.schedule();
        }
    }

    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    pub fn compile(&mut self, validator: Option<&Validator>) {
        self.due = None;
        let (compiled, footprint) = self.good_bank.compile_again(Purpose::Work);
        self.latest = footprint;
        let compiled = compiled.and_then(|bank| self.check_save(bank, validator));

        self.pending = None;
        if !has_same_contents(&self.latest, &self.delivered) {
            let may_be_half_done = compiled.is_err() || self.vanished_files().next().is_some();
            let wait = if may_be_half_done { GRACE } else { Duration::ZERO };
            self.pending = Some(PendingSave { compiled, not_before: Instant::now() + wait });
        }
    }

    /// Gives the pending save, once none of the files that it read is still being written.
    pub fn take_settled_save(&mut self, is_open: impl Fn(&Path) -> bool) -> Option<Compiled> {
        if self.due.is_some() || self.pending.as_ref()?.not_before > Instant::now() {
            return None;
        }
        let compiled = self.pending.take()?.compiled;
        if self.has_changed_files() {
            self.schedule();
            return None;
        }
        if self.latest.files.keys().any(|path| is_open(path)) {
            self.pending = Some(PendingSave { compiled, not_before: Instant::now() + DEBOUNCE });
            return None;
        }

        self.delivered = self.latest.clone();
        if let Ok(bank) = &compiled {
            self.good_bank = bank.clone();
            self.good = self.latest.clone();
        }
        Some(compiled)
    }

    fn schedule(&mut self) {
        self.due = Some(Instant::now() + DEBOUNCE);
    }

    fn has_changed_files(&self) -> bool {
        self.latest.files.iter().any(|(path, reading)| Stamp::of(path) != reading.stamp)
    }

    fn has_changed_folders(&self) -> bool {
        self.latest.folders.iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    fn may_be_new_source(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_text = [".scr", ".srt", ".vtt", ".csv"].iter().any(|ending| name.ends_with(ending));
        let is_in_project =
            path.parent().is_some_and(|folder| self.latest.folders.contains_key(folder));
        is_in_project && !name.starts_with('.') && (is_text || is_audio(&name) || path.is_dir())
    }

    /// The files of the good bank that no longer exist.
    fn vanished_files(&self) -> impl Iterator<Item = &Reading> {
        let is_gone = |path: &PathBuf| !self.latest.files.contains_key(path) && !path.exists();
        self.good.files.iter().filter(move |(path, _)| is_gone(path)).map(|(_, reading)| reading)
    }

    fn check_save(&self, bank: Bank, validator: Option<&Validator>) -> Compiled {
        let mut problems = self.signs_of_a_failed_save();
        if let Some(Err(problem)) = validator.map(|validate| validate(&bank)) {
            problems.push(problem);
        }
        if problems.is_empty() {
            return Ok(bank);
        }
        Err(BankError { diagnostics: problems.into_iter().map(Diagnostic::general).collect() })
    }

    /// Finds changes that compile, but are more likely a save that went wrong than an edit.
    fn signs_of_a_failed_save(&self) -> Vec<String> {
        let mut problems = Vec::new();
        let mut has_edits = false;
        for (path, now) in &self.latest.files {
            let before = self.good.files.get(path);
            if before.is_some_and(|before| before.fingerprint == now.fingerprint) {
                continue;
            }
            has_edits = true;
            let file = &now.shown_path;
            match (before.map(|before| before.state), now.state) {
                (Some(FileState::Text), FileState::BlankText) => {
                    problems.push(format!("`{file}` is empty; to do without it, delete it"));
                }
                (_, FileState::CutAudio) => {
                    problems.push(format!("`{file}` ends before its header says; export it again"));
                }
                _ => {}
            }
        }

        if !has_edits {
            for missing in self.vanished_files().filter(|reading| reading.state == FileState::Text)
            {
                problems.push(format!(
                    "`{}` is missing; the next edit of another file goes on without it",
                    missing.shown_path
                ));
            }
        }
        problems
    }
}
