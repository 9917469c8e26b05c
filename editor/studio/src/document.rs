//! One script in the editor. Studio never overwrites the user's unsaved text, or a change that
//! another program made on disk, without asking.

use std::mem;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant::tooling::TextFile;

use crate::draft::{Draft, UnsavedEdit};

const MAX_UNDO_STEPS: usize = 300;
/// Keystrokes that follow each other within this time are undone together.
const TYPING_PAUSE: Duration = Duration::from_millis(700);
/// A change of length by more bytes than this, such as a paste, begins a new undo step.
const MAX_KEYSTROKE_BYTES: usize = 8;

pub struct Document {
    /// The text in the editor. After changing it directly, call [`Self::record_typing`] if the
    /// change needs an undo step.
    pub text: String,
    /// A script of the standard library has no path, and cannot be edited.
    path: Option<PathBuf>,
    /// The file as it was when it last agreed with `text`.
    base: TextFile,
    conflict: Option<Conflict>,
    undo_stack: Vec<String>,
    redo_stack: Vec<String>,
    last_keystroke: Option<Instant>,
    draft: Option<Draft>,
}

/// Something that happened to the file on disk, and that the user must decide about.
pub enum Conflict {
    /// The file was changed to this while the document had unsaved text.
    Changed(TextFile),
    /// The file cannot be read, for this reason.
    Unreadable(String),
}

fn text_file(text: &str) -> TextFile {
    let mut file = TextFile::default();
    file.text = text.into();
    file
}

impl Document {
    pub fn read_only(text: &str) -> Self {
        Self {
            text: text.into(),
            path: None,
            base: text_file(text),
            conflict: None,
            undo_stack: Vec::new(),
            redo_stack: Vec::new(),
            last_keystroke: None,
            draft: None,
        }
    }

    pub fn open(path: &Path) -> Self {
        let mut document = Self { path: Some(path.into()), ..Self::read_only("") };
        document.check_disk();
        document.undo_stack.clear();
        document
    }

    /// Opens a script with a draft's text. If the file has changed since the edit began, the
    /// document has a conflict.
    pub fn from_draft(draft: Draft, edit: UnsavedEdit) -> Self {
        let mut document = Self::open(&edit.script);
        if document.base.text != edit.base_text {
            document.base = text_file(&edit.base_text);
        }
        document.replace(edit.edited_text);
        document.draft = Some(draft);
        document.check_disk();
        document
    }

    pub fn is_editable(&self) -> bool {
        self.path.is_some()
    }

    pub fn is_unsaved(&self) -> bool {
        self.text != self.base.text
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        self.conflict.as_ref()
    }

    /// Replaces the whole text, as one undo step.
    pub fn replace(&mut self, text: String) {
        let before = mem::replace(&mut self.text, text);
        self.push_undo_step(before);
    }

    /// Records for undo that typing has changed the text from `before` to what it is now.
    pub fn record_typing(&mut self, before: String) {
        let has_paused = self.last_keystroke.is_none_or(|at| at.elapsed() > TYPING_PAUSE);
        let is_large = before.len().abs_diff(self.text.len()) > MAX_KEYSTROKE_BYTES;
        if has_paused || is_large {
            self.push_undo_step(before);
        }
        self.last_keystroke = Some(Instant::now());
    }

    fn push_undo_step(&mut self, text: String) {
        self.undo_stack.push(text);
        self.undo_stack.drain(..self.undo_stack.len().saturating_sub(MAX_UNDO_STEPS));
        self.redo_stack.clear();
        self.last_keystroke = None;
    }

    /// Returns the first byte that changed, or `None` if there was nothing to undo.
    pub fn undo(&mut self) -> Option<usize> {
        let older = self.undo_stack.pop()?;
        self.redo_stack.push(self.text.clone());
        Some(self.restore(older))
    }

    /// Returns the first byte that changed, or `None` if there was nothing to redo.
    pub fn redo(&mut self) -> Option<usize> {
        let newer = self.redo_stack.pop()?;
        self.undo_stack.push(self.text.clone());
        Some(self.restore(newer))
    }

    fn restore(&mut self, text: String) -> usize {
        let pairs = self.text.bytes().zip(text.bytes());
        let unchanged_bytes = pairs.take_while(|(old, new)| old == new).count();
        self.text = text;
        self.last_keystroke = None;
        self.text.floor_char_boundary(unchanged_bytes)
    }

    /// Takes over a change to the file, or reports it as a conflict if there is unsaved text.
    /// Returns whether the document's text has changed.
    pub fn check_disk(&mut self) -> bool {
        let Some(path) = &self.path else { return false };
        self.conflict = None;
        match TextFile::read(path) {
            Err(message) => self.conflict = Some(Conflict::Unreadable(message)),
            Ok(file) if file.text == self.base.text || file.text == self.text => self.base = file,
            Ok(file) if self.is_unsaved() => self.conflict = Some(Conflict::Changed(file)),
            Ok(file) => {
                self.replace(file.text.clone());
                self.base = file;
                return true;
            }
        }
        false
    }

    /// Resolves a conflict in favour of the editor's text. One undo gives the file's text.
    pub fn keep_own_text(&mut self) {
        if let Some(Conflict::Changed(file)) = self.conflict.take() {
            self.push_undo_step(file.text.clone());
            self.base = file;
        }
    }

    /// Resolves a conflict in favour of the file's text. One undo gives the editor's text back.
    pub fn take_text_from_disk(&mut self) {
        if let Some(Conflict::Changed(file)) = self.conflict.take() {
            self.replace(file.text.clone());
            self.base = file;
        }
    }

    /// Writes the text to the file. A file that has been deleted is made again.
    pub fn save(&mut self) -> Result<(), String> {
        self.check_disk();
        if let Some(path) = &self.path {
            match &self.conflict {
                Some(Conflict::Changed(_)) => {
                    let path = path.display();
                    return Err(format!("`{path}` has changed on disk; choose which to keep"));
                }
                Some(Conflict::Unreadable(message)) if path.exists() => return Err(message.clone()),
                None if !self.is_unsaved() => {}
                _ => self.base = self.base.write(path, &self.text)?,
            }
        }
        self.conflict = None;
        self.last_keystroke = None;
        Ok(())
    }

    /// Writes the unsaved text to a draft in `folder`, or removes the draft if all is saved.
    pub fn write_draft(&mut self, folder: Option<&Path>) -> Result<(), String> {
        let Some(script) = self.path.clone().filter(|_| self.is_unsaved()) else {
            if let Some(draft) = self.draft.take() {
                draft.remove();
            }
            return Ok(());
        };

        let draft = match &mut self.draft {
            Some(draft) => draft,
            None => self.draft.insert(Draft::new(folder.ok_or("there is no home folder")?)?),
        };
        let base_text = self.base.text.clone();
        draft.write(UnsavedEdit { script, base_text, edited_text: self.text.clone() })
    }
}
