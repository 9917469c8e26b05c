//! Records what a compilation read from disk, so that the watcher can tell when any of it changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use spirant_vm::linker::Fingerprint;

/// The coarsest resolution that any file system has for modification times.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(2);

/// The folders that a compilation listed and the files that it read, by absolute path.
#[derive(Clone, Default)]
pub(crate) struct Footprint {
    pub folders: BTreeMap<PathBuf, Option<Stamp>>,
    pub files: BTreeMap<PathBuf, Reading>,
}

/// What a file was like when a compilation read it.
#[derive(Clone)]
#[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only the watcher compares them"))]
pub(crate) struct Reading {
    /// The path as messages show it.
    pub shown_path: String,
    pub stamp: Option<Stamp>,
    /// The checksum of the file's bytes, or `None` if they could not be read.
    pub fingerprint: Option<Fingerprint>,
    pub state: FileState,
}

/// What a file held. Blank text and truncated audio are signs of a save that is not finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileState {
    Text,
    BlankText,
    Audio,
    /// Audio that ends before its header says.
    CutAudio,
}

/// The metadata that changes when a file is written. Comparing it saves reading the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// A copy can keep the modification time of its original, but not the inode or change time.
    #[cfg(unix)]
    inode: u64,
    /// The change time, in seconds and nanoseconds.
    #[cfg(unix)]
    changed: (i64, i64),
}

impl Stamp {
    /// Returns `None` if the path cannot be reached.
    pub fn of(path: &Path) -> Option<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let metadata = path.metadata().ok()?;
        Some(Self {
            size: metadata.len(),
            modified: metadata.modified().ok(),
            #[cfg(unix)]
            inode: metadata.ino(),
            #[cfg(unix)]
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }

    /// Whether the file is old enough that any further write is sure to change the stamp.
    pub fn is_settled(&self) -> bool {
        let age = self.modified.and_then(|modified| modified.elapsed().ok());
        age.is_some_and(|age| age > CLOCK_RESOLUTION)
    }
}
