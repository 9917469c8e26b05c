//! A script's unsaved text on disk, so that a crash takes nothing away.
//!
//! A lock on a file beside it tells a draft of a Studio that is still open from one that is left over.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use spirant::tooling::{TextFile, unwritable};

/// The path of a script, the text that its edit began from, and the edit.
pub type Edit = (PathBuf, String, String);

pub struct Draft {
    file: PathBuf,
    lock: File,
    written: Option<Edit>,
}

impl Draft {
    pub fn new(folder: &Path) -> Result<Self, String> {
        let file = folder.join(format!("{:016x}.json", RandomState::new().hash_one(())));
        let draft = fs::create_dir_all(folder).and_then(|()| Self::claim(file));
        draft.map_err(|error| format!("`{}` {}", folder.display(), unwritable(&error)))
    }

    fn claim(file: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(file.with_extension("lock"))?;
        match lock.try_lock() {
            Err(held @ TryLockError::WouldBlock) => Err(held.into()),
            // Where the file system has no locks, one Studio still has its drafts.
            _ => Ok(Self { file, lock, written: None }),
        }
    }

    /// The oldest first.
    pub fn left_over(folder: &Path, project: &Path) -> Vec<(Self, Edit)> {
        let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let mut files =
            Vec::from_iter(files.filter(|file| file.extension() == Some("json".as_ref())));
        files.sort_by_cached_key(|file| {
            file.metadata().and_then(|metadata| metadata.modified()).ok()
        });
        let adopt = |file: PathBuf| {
            let edit: Edit = serde_json::from_slice(&fs::read(&file).ok()?).ok()?;
            edit.0.starts_with(project).then(|| Some((Self::claim(file).ok()?, edit)))?
        };
        files.into_iter().filter_map(adopt).collect()
    }

    pub fn write(&mut self, edit: Edit) -> Result<(), String> {
        if self.written.as_ref() != Some(&edit) {
            let text = serde_json::to_string(&edit).map_err(|error| error.to_string())?;
            TextFile::default().write(&self.file, &text)?;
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
