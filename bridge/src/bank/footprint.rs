//! What a compilation read from disk, so that a change to any of it can be told.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use spirant_vm::link::Fingerprint;

/// No file system's clock is coarser.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct Footprint {
    pub folders: BTreeMap<PathBuf, Option<Stamp>>,
    pub files: BTreeMap<PathBuf, Reading>,
}

#[derive(Clone)]
#[cfg_attr(not(feature = "watch"), expect(dead_code, reason = "only the watcher compares them"))]
pub(crate) struct Reading {
    pub shown_path: String,
    pub stamp: Option<Stamp>,
    /// `None` if it could not be read.
    pub fingerprint: Option<Fingerprint>,
    pub state: FileState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileState {
    Text,
    BlankText,
    Audio,
    CutAudio,
}

/// What a write to a file changes, short of its contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// A copy can keep the time of its original, but not these.
    identity: (u64, i64, i64),
}

impl Stamp {
    pub fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = (0, 0, 0);
        Some(Self { size: metadata.len(), modified: metadata.modified().ok(), identity })
    }

    /// Whether any further write is sure to change it.
    pub fn is_settled(&self) -> bool {
        self.modified.is_some_and(|modified| modified.elapsed().is_ok_and(|age| age > CLOCK_GRAIN))
    }
}
