//! One watched project: when to compile it, and what counts as a save.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant_compiler::{FileId, Purpose};

use crate::bank::footprint::{FEW_FILES, FileState, Footprint, Reading, Stamp};
use crate::bank::loader::{Changes, is_audio};
use crate::bank::project::Builder;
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
    bank.footprint().is_some_and(Footprint::is_on_disk)
}

pub(super) struct WatchedProject {
    builder: Builder,
    /// The files of the latest bank that was delivered.
    good: Footprint,
    /// The files of the latest save that was delivered, whether or not it compiled.
    delivered: Footprint,
    /// The files of the latest compilation.
    latest: Footprint,
    /// When to compile next.
    due: Option<Instant>,
    pending: Option<PendingSave>,
    /// The first path that the next poll looks at.
    next_polled: usize,
}

/// The result of the latest compilation, which has not been delivered.
struct PendingSave {
    compiled: Compiled,
    not_before: Instant,
}

fn file_reading(footprint: &Footprint, id: FileId) -> Option<Reading> {
    footprint.reading(id).filter(|reading| reading.state != FileState::Folder)
}

/// Lists the files that have other contents than in an `earlier` footprint, or that only one has.
fn edits<'a>(later: &'a Footprint, earlier: &'a Footprint) -> impl Iterator<Item = FileId> {
    let contents = |footprint, id| file_reading(footprint, id).map(|reading| reading.checksum);
    later.differences(earlier).filter(move |&id| contents(later, id) != contents(earlier, id))
}

impl WatchedProject {
    /// Returns `None` unless the bank was compiled from disk.
    pub fn new(bank: &Bank) -> Option<Self> {
        let files = bank.footprint().filter(|files| files.is_on_disk())?;
        let mut project = Self {
            builder: bank.builder()?.clone(),
            good: files.clone(),
            delivered: files.clone(),
            latest: files.clone(),
            due: None,
            pending: None,
            next_polled: 0,
        };
        // Something may have been saved since the bank was compiled.
        project.poll();
        Some(project)
    }

    /// When the project next has something to do, unless a hint comes first.
    pub fn next_deadline(&self) -> Option<Instant> {
        self.due.or(self.pending.as_ref().map(|pending| pending.not_before))
    }

    /// The folders to watch. Those that were listed in a compilation come with their stamps.
    pub fn folders(&self) -> impl Iterator<Item = (PathBuf, Option<Stamp>)> {
        let only_good =
            self.latest.differences(&self.good).filter(|&id| self.latest.reading(id).is_none());
        let is_folder =
            |&id: &FileId| self.good.reading(id).is_some_and(|it| it.state == FileState::Folder);
        let unlisted = only_good.filter(is_folder).filter_map(|id| self.good.locate(id));
        let unlisted = self.latest.root().into_iter().chain(unlisted).map(|folder| (folder, None));
        unlisted
            .chain(self.latest.all_located(true).map(|(folder, reading)| (folder, reading.stamp)))
    }

    /// Looks for changes that no file event has told of. In a large project, each poll looks at the
    /// scripts and at the next few thousand of the other files.
    pub fn poll(&mut self) {
        if self.due.is_some() {
            return;
        }
        let turn = self.next_polled..self.next_polled + FEW_FILES;
        self.next_polled = if turn.end < self.latest.path_count() { turn.end } else { 0 };

        let is_polled = |&(id, reading): &(FileId, Reading)| {
            let is_text = matches!(reading.state, FileState::Text | FileState::BlankText);
            turn.contains(&id.index()) || (is_text && self.latest.path(id).ends_with(".scr"))
        };
        let polled: Vec<FileId> =
            self.latest.readings().filter(is_polled).map(|(id, _)| id).collect();
        self.note_changes_among(&polled);
    }

    /// Takes in a file event. Only sources count, because a log or a render that is being written
    /// beside the scripts would otherwise keep putting the compilation off.
    pub fn take_hint(&mut self, path: &Path, is_write: bool) {
        let is_read = |id| self.latest.reading(id).or(self.good.reading(id)).is_some();
        let is_known = self.latest.find_located(path).is_some_and(is_read);
        if is_known || (!is_write && self.may_be_new_source(path)) {
            self.note_changed(path);
        } else if self.latest.find_located(path).is_some() {
            // A file that an error has left out for now may be named again.
            self.builder.lock().loader.note_changed(path);
        }
    }

    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    pub fn compile(&mut self, validator: Option<&Validator>) {
        self.due = None;
        let result = self.builder.compile(Purpose::Work, Changes::Noted);
        self.latest = result.footprint;
        let compiled = result.bank.and_then(|bank| self.check_save(bank, validator));

        self.pending = None;
        if edits(&self.latest, &self.delivered).next().is_some() {
            let may_be_half_done = compiled.is_err() || self.vanished_files().next().is_some();
            let wait = if may_be_half_done { GRACE } else { Duration::ZERO };
            self.pending = Some(PendingSave { compiled, not_before: Instant::now() + wait });
        }
    }

    /// Gives the pending save, once none of the files that it read is still being written.
    pub fn take_settled_save<'a>(
        &mut self,
        mut open_files: impl Iterator<Item = &'a Path>,
    ) -> Option<Compiled> {
        if self.due.is_some() || self.pending.as_ref()?.not_before > Instant::now() {
            return None;
        }
        let compiled = self.pending.take()?.compiled;
        let is_file = |&id: &FileId| file_reading(&self.latest, id).is_some();
        let first_few =
            (0..FEW_FILES as u32).map(FileId).filter(|_| self.latest.path_count() <= FEW_FILES);
        let suspects: Vec<_> =
            self.latest.differences(&self.delivered).chain(first_few).filter(is_file).collect();
        let is_open =
            open_files.any(|path| self.latest.find_located(path).filter(is_file).is_some());
        if self.note_changes_among(&suspects) {
            return None;
        }
        if is_open {
            self.pending = Some(PendingSave { compiled, not_before: Instant::now() + DEBOUNCE });
            return None;
        }

        self.delivered = self.latest.clone();
        if compiled.is_ok() {
            self.good = self.latest.clone();
        }
        Some(compiled)
    }

    /// Returns whether any of these paths has changed since the latest compilation.
    fn note_changes_among(&mut self, ids: &[FileId]) -> bool {
        let changed = ids.iter().filter(|&&id| self.latest.has_changed(id));
        let changed: Vec<PathBuf> = changed.filter_map(|&id| self.latest.locate(id)).collect();
        for path in &changed {
            self.note_changed(path);
        }
        !changed.is_empty()
    }

    fn note_changed(&mut self, path: &Path) {
        self.builder.lock().loader.note_changed(path);
        self.due = Some(Instant::now() + DEBOUNCE);
    }

    fn may_be_new_source(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_text = [".scr", ".srt", ".vtt", ".csv"].iter().any(|ending| name.ends_with(ending));
        let folder = path.parent().and_then(|folder| self.latest.find_located(folder));
        let is_in_project = folder.and_then(|id| self.latest.reading(id)).is_some();
        is_in_project && !name.starts_with('.') && (is_text || is_audio(&name) || path.is_dir())
    }

    /// The files of the good bank that no longer exist.
    fn vanished_files(&self) -> impl Iterator<Item = FileId> {
        let is_gone = |&id: &FileId| {
            self.latest.reading(id).is_none()
                && self.good.locate(id).is_some_and(|path| !path.exists())
        };
        edits(&self.latest, &self.good).filter(is_gone)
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
        let state_before = |id| self.good.reading(id).map(|before| before.state);
        let mut problems = Vec::new();
        let mut has_edits = false;
        for id in edits(&self.latest, &self.good) {
            let Some(now) = self.latest.reading(id) else { continue };
            has_edits = true;
            let file = || self.latest.shown_path(id);
            match (state_before(id), now.state) {
                (Some(FileState::Text), FileState::BlankText) => {
                    problems.push(format!("`{}` is empty; to do without it, delete it", file()));
                }
                (_, FileState::CutAudio) => {
                    problems
                        .push(format!("`{}` ends before its header says; export it again", file()));
                }
                _ => {}
            }
        }

        if !has_edits {
            for missing in
                self.vanished_files().filter(|&id| state_before(id) == Some(FileState::Text))
            {
                problems.push(format!(
                    "`{}` is missing; the next edit of another file goes on without it",
                    self.good.shown_path(missing)
                ));
            }
        }
        problems
    }
}
