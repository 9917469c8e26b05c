//! Records what a compilation read from disk, so that it can be told when any of it changes.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use smol_str::SmolStr;
use spirant_compiler::FileId;
use spirant_vm::{HashIndex, Table};

use super::trees::Tree;

/// The coarsest resolution that any file system has for modification times.
const CLOCK_RESOLUTION: Duration = Duration::from_secs(2);
/// Asking the system about this many files takes a few milliseconds.
pub(crate) const FEW_FILES: usize = 4096;

/// The paths that a project's compilations have met, and what one of them found at each.
///
/// Copies share their memory, so those of one project are compared at the cost of what differs.
#[derive(Clone)]
pub(crate) struct Footprint {
    tree: Arc<dyn Tree>,
    paths: Table<SmolStr>,
    by_path: HashIndex,
    /// This is `None` for a path that the compilation did not depend on.
    readings: Table<Option<Reading>>,
}

/// What a file or a folder was like when it was read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reading {
    pub stamp: Option<Stamp>,
    /// A checksum of a file's contents or a folder's names, or `None` if they could not be read.
    pub checksum: Option<u64>,
    pub state: FileState,
}

/// What a file held. Blank text and truncated audio are signs of a save that is not finished.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FileState {
    Folder,
    Text,
    BlankText,
    Audio,
    /// Audio that ends before its header says.
    CutAudio,
}

/// A hash of the metadata that changes when a file is written. Comparing it saves reading the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

impl Stamp {
    /// The stamp is `None` if the path cannot be reached.
    ///
    /// A file is settled once it is so old that any further write is sure to change its stamp.
    pub fn and_whether_settled(path: &Path) -> (Option<Self>, bool) {
        let Ok(metadata) = path.metadata() else { return (None, true) };
        let modified = metadata.modified().ok();
        // A copy can keep the modification time of its original, but not the inode or change time.
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
        };
        #[cfg(not(unix))]
        let identity = metadata.created().ok();

        let hash =
            xxhash_rust::xxh3::Xxh3DefaultBuilder.hash_one((metadata.len(), modified, identity));
        let age = modified.and_then(|modified| modified.elapsed().ok());
        (Some(Self(hash)), age.is_some_and(|age| age > CLOCK_RESOLUTION))
    }
}

impl Footprint {
    pub(super) fn new(tree: Arc<dyn Tree>) -> Self {
        Self { tree, paths: Table::new(), by_path: HashIndex::new(0, Some), readings: Table::new() }
    }

    pub(super) fn tree(&self) -> &Arc<dyn Tree> {
        &self.tree
    }

    pub(super) fn set_tree(&mut self, tree: Arc<dyn Tree>) {
        self.tree = tree;
    }

    pub(super) fn intern(&mut self, path: &str) -> FileId {
        self.find(path).unwrap_or_else(|| {
            let id = self.paths.len() as u32;
            self.paths.push(path.into());
            self.readings.push(None);
            self.by_path.insert(id, |id| Some(self.paths[id].as_str()));
            FileId(id)
        })
    }

    pub(super) fn set_reading(&mut self, id: FileId, reading: Option<Reading>) {
        self.readings.set(id.index(), reading);
    }

    /// How many paths there are. Their ids count from 0.
    pub fn path_count(&self) -> usize {
        self.paths.len()
    }

    /// Returns a path from the project's root.
    pub fn path(&self, id: FileId) -> &SmolStr {
        &self.paths[id.index()]
    }

    pub(super) fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.candidates(path).map(FileId).find(|&id| self.path(id) == path)
    }

    /// Returns the absolute path, if the project is on disk.
    pub fn locate(&self, id: FileId) -> Option<PathBuf> {
        self.tree.locate(self.path(id))
    }

    /// The inverse of [`Self::locate`].
    pub fn find_located(&self, absolute: &Path) -> Option<FileId> {
        let parts = absolute.strip_prefix(self.tree.locate("")?).ok()?.iter();
        self.find(&parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
    }

    pub fn readings(&self) -> impl Iterator<Item = (FileId, Reading)> {
        (0..).map(FileId).zip(&self.readings).filter_map(|(id, reading)| Some((id, (*reading)?)))
    }

    /// Lists the absolute paths of the files, or else of the folders.
    pub fn all_located(&self, folders: bool) -> impl Iterator<Item = (PathBuf, Reading)> {
        let readings =
            self.readings().filter(move |(_, it)| (it.state == FileState::Folder) == folders);
        readings.filter_map(|(id, reading)| Some((self.locate(id)?, reading)))
    }
}

#[cfg(feature = "watch")]
impl Footprint {
    /// The absolute path of the project's folder, if it is on disk.
    pub fn root(&self) -> Option<PathBuf> {
        self.tree.locate("")
    }

    pub fn is_on_disk(&self) -> bool {
        self.root().is_some()
    }

    pub fn reading(&self, id: FileId) -> Option<Reading> {
        *self.readings.get(id.index())?
    }

    pub fn shown_path(&self, id: FileId) -> String {
        self.tree.shown_path(self.path(id))
    }

    /// Whether what was read is no longer what is on disk.
    pub fn has_changed(&self, id: FileId) -> bool {
        let found = self.reading(id).zip(self.locate(id));
        found.is_some_and(|(reading, path)| Stamp::and_whether_settled(&path).0 != reading.stamp)
    }

    /// Lists the paths that were read differently than in an `earlier` footprint of the project.
    pub fn differences(&self, earlier: &Self) -> impl Iterator<Item = FileId> {
        let ids =
            self.readings.indices_not_shared_with(&earlier.readings).map(|id| FileId(id as u32));
        ids.filter(|&id| self.reading(id) != earlier.reading(id))
    }
}
