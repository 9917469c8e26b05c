//! One script in the editor. Neither its unsaved text nor another program's is ever overwritten unasked.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant::tooling::TextFile;

use crate::draft::{Draft, Edit};

const MOST_UNDOS: usize = 300;
/// Keys that follow each other sooner are undone together.
const PAUSE: Duration = Duration::from_millis(700);

pub struct Document {
    pub text: String,
    /// `None` for one of the library's, which cannot be edited.
    path: Option<PathBuf>,
    /// The file as it was when the text last agreed with it.
    base: TextFile,
    pub conflict: Option<Conflict>,
    undos: Vec<String>,
    redos: Vec<String>,
    typed: Option<Instant>,
    draft: Option<Draft>,
}

pub enum Conflict {
    Changed(TextFile),
    Unreadable(String),
}

impl Document {
    pub fn of_library(text: &str) -> Self {
        let mut base = TextFile::default();
        base.text = text.into();
        Self {
            text: text.into(),
            path: None,
            base,
            conflict: None,
            undos: Vec::new(),
            redos: Vec::new(),
            typed: None,
            draft: None,
        }
    }

    pub fn open(path: &Path) -> Self {
        let mut document = Self { path: Some(path.into()), ..Self::of_library("") };
        document.look_at_disk();
        document.undos.clear();
        document
    }

    pub fn recovered(draft: Draft, (path, base, text): Edit) -> Self {
        let mut document = Self::open(&path);
        if document.base.text != base {
            document.base = Self::of_library(&base).base;
        }
        document.replace(text);
        document.draft = Some(draft);
        document.look_at_disk();
        document
    }

    pub fn is_editable(&self) -> bool {
        self.path.is_some()
    }

    pub fn is_unsaved(&self) -> bool {
        self.text != self.base.text
    }

    /// As one step that can be undone.
    pub fn replace(&mut self, text: String) {
        let before = std::mem::replace(&mut self.text, text);
        self.remember(before);
    }

    /// The text has been typed in.
    pub fn note_typing(&mut self, before: String) {
        if self.typed.is_none_or(|typed| typed.elapsed() > PAUSE)
            || before.len().abs_diff(self.text.len()) > 8
        {
            self.remember(before);
        }
        self.typed = Some(Instant::now());
    }

    fn remember(&mut self, before: String) {
        self.undos.push(before);
        self.undos.drain(..self.undos.len().saturating_sub(MOST_UNDOS));
        self.redos.clear();
        self.typed = None;
    }

    /// Gives the first byte that it changes.
    pub fn undo(&mut self, is_redo: bool) -> Option<usize> {
        let (from, to) = if is_redo {
            (&mut self.redos, &mut self.undos)
        } else {
            (&mut self.undos, &mut self.redos)
        };
        let before = std::mem::replace(&mut self.text, from.pop()?);
        let same =
            before.bytes().zip(self.text.bytes()).take_while(|(old, new)| old == new).count();
        to.push(before);
        self.typed = None;
        Some(self.text.floor_char_boundary(same))
    }

    /// Tells whether the text has changed.
    pub fn look_at_disk(&mut self) -> bool {
        let Some(path) = &self.path else { return false };
        self.conflict = None;
        match TextFile::read(path) {
            Err(cause) => self.conflict = Some(Conflict::Unreadable(cause)),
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

    /// The text that gives way is one undo away.
    pub fn settle(&mut self, keeps_own: bool) {
        if let Some(Conflict::Changed(file)) = self.conflict.take() {
            if keeps_own {
                self.remember(file.text.clone())
            } else {
                self.replace(file.text.clone())
            }
            self.base = file;
        }
    }

    pub fn save(&mut self) -> Result<(), String> {
        self.look_at_disk();
        match (&self.path, &self.conflict) {
            (Some(path), Some(Conflict::Changed(_))) => {
                return Err(format!(
                    "`{}` has changed on disk; choose which to keep",
                    path.display()
                ));
            }
            (Some(path), Some(Conflict::Unreadable(cause))) if path.exists() => {
                return Err(cause.clone());
            }
            (Some(path), conflict) if self.is_unsaved() || conflict.is_some() => {
                self.base = self.base.write(path, &self.text)?
            }
            _ => {}
        }
        (self.conflict, self.typed) = (None, None);
        Ok(())
    }

    pub fn keep_draft(&mut self, drafts: Option<&Path>) -> Result<(), String> {
        let Some(path) = self.path.clone().filter(|_| self.is_unsaved()) else {
            self.draft.take().into_iter().for_each(Draft::remove);
            return Ok(());
        };
        let draft = self
            .draft
            .take()
            .map_or_else(|| Draft::new(drafts.ok_or("there is no home folder")?), Ok)?;
        self.draft.insert(draft).write((path, self.base.text.clone(), self.text.clone()))
    }
}
