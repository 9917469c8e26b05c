//! One script in the editor. Neither its unsaved text nor another program's is ever overwritten unasked.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use spirant::tooling::TextFile;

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
    /// What its draft holds.
    kept: Option<String>,
}

pub enum Conflict {
    Changed(TextFile),
    Unreadable(String),
}

/// The path of a script, the text that its edit began from, and the edit.
type Draft = (PathBuf, String, String);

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
            kept: None,
        }
    }

    pub fn open(path: &Path) -> Self {
        let mut document = Self { path: Some(path.into()), ..Self::of_library("") };
        document.look_at_disk();
        document.undos.clear();
        document
    }

    /// Those of a project that were unsaved when Studio last ended.
    pub fn recovered(drafts: &Path, project: &Path) -> Vec<(PathBuf, Self)> {
        let all = drafts
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|file| serde_json::from_slice::<Draft>(&std::fs::read(file.path()).ok()?).ok());
        let recover = |(path, base, text): Draft| {
            let mut document = Self::open(&path);
            if document.base.text != base {
                document.base = Self::of_library(&base).base;
            }
            document.replace(text.clone());
            document.kept = Some(text);
            document.look_at_disk();
            (path, document)
        };
        all.filter(|(path, ..)| path.starts_with(project)).map(recover).collect()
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
        let (from, to) =
            if is_redo { (&mut self.redos, &mut self.undos) } else { (&mut self.undos, &mut self.redos) };
        let before = std::mem::replace(&mut self.text, from.pop()?);
        let same = before.bytes().zip(self.text.bytes()).take_while(|(old, new)| old == new).count();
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
                return Err(format!("`{}` has changed on disk; choose which to keep", path.display()));
            }
            (Some(path), Some(Conflict::Unreadable(cause))) if path.exists() => return Err(cause.clone()),
            (Some(path), conflict) if self.is_unsaved() || conflict.is_some() => {
                self.base = self.base.write(path, &self.text)?
            }
            _ => {}
        }
        (self.conflict, self.typed) = (None, None);
        Ok(())
    }

    /// So that a crash takes nothing away.
    pub fn keep_draft(&mut self, drafts: &Path) {
        let (Some(path), wanted) = (&self.path, self.is_unsaved().then_some(&self.text)) else { return };
        if wanted == self.kept.as_ref() {
            return;
        }
        let mut name = DefaultHasher::new();
        path.hash(&mut name);
        let file = drafts.join(format!("{:016x}.json", name.finish()));
        let is_done = match wanted.map(|text| serde_json::to_string(&(path, &self.base.text, text))) {
            Some(draft) => {
                std::fs::create_dir_all(drafts).is_ok()
                    && draft.is_ok_and(|draft| TextFile::default().write(&file, &draft).is_ok())
            }
            None => std::fs::remove_file(file).is_ok(),
        };
        if is_done {
            self.kept = wanted.cloned();
        }
    }
}
