//! A draft is a copy of a script's unsaved text on disk, so that a crash loses nothing.
//!
//! Each draft has a lock file beside it, which its Studio keeps locked. A draft that is not locked
//! was left behind by a Studio that has ended.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use spirant::tooling::{TextFile, unwritable};

/// The contents of a draft. They are stored as a JSON array of the three fields, in this order.
#[derive(PartialEq)]
pub struct UnsavedEdit {
    pub script: PathBuf,
    /// The text that the script had on disk when the edit began.
    pub base_text: String,
    pub edited_text: String,
}

impl UnsavedEdit {
    fn read(file: &Path) -> Option<Self> {
        let bytes = fs::read(file).ok()?;
        let (script, base_text, edited_text) = serde_json::from_slice(&bytes).ok()?;
        Some(Self { script, base_text, edited_text })
    }

    fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&(&self.script, &self.base_text, &self.edited_text))
    }
}

pub struct Draft {
    file: PathBuf,
    lock: File,
    /// What this Studio last wrote to the file.
    written: Option<UnsavedEdit>,
}

impl Draft {
    /// Makes a draft with a random name in `folder`.
    pub fn new(folder: &Path) -> Result<Self, String> {
        let describe = |error| format!("`{}` {}", folder.display(), unwritable(&error));
        let file = folder.join(format!("{:016x}.json", RandomState::new().hash_one(())));
        fs::create_dir_all(folder).map_err(describe)?;
        Self::lock(file).map_err(describe)
    }

    /// Fails if another Studio has the draft locked.
    fn lock(file: PathBuf) -> io::Result<Self> {
        let lock = File::create(file.with_extension("lock"))?;
        match lock.try_lock() {
            Err(held @ TryLockError::WouldBlock) => Err(held.into()),
            // Any other error means that the file system has no locks. Drafts still work there, as
            // long as only one Studio runs.
            _ => Ok(Self { file, lock, written: None }),
        }
    }

    /// Locks and reads the drafts of a project that were left behind in `folder`, the oldest first.
    pub fn adopt_abandoned(folder: &Path, project: &Path) -> Vec<(Self, UnsavedEdit)> {
        let Ok(entries) = folder.read_dir() else { return Vec::new() };
        let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
        files.sort_by_cached_key(|file| file.metadata().and_then(|facts| facts.modified()).ok());

        let mut adopted = Vec::new();
        for file in files {
            if let Some(edit) = UnsavedEdit::read(&file)
                && edit.script.starts_with(project)
                && let Ok(draft) = Self::lock(file)
            {
                adopted.push((draft, edit));
            }
        }
        adopted
    }

    pub fn write(&mut self, edit: UnsavedEdit) -> Result<(), String> {
        if self.written.as_ref() != Some(&edit) {
            let json = edit.to_json().map_err(|error| error.to_string())?;
            TextFile::default().write(&self.file, &json)?;
            self.written = Some(edit);
        }
        Ok(())
    }

    pub fn remove(self) {
        _ = fs::remove_file(&self.file);
        drop(self.lock);
        _ = fs::remove_file(self.file.with_extension("lock"));
    }
}
