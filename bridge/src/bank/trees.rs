//! A project's files: on disk, or in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use spirant_audio::Origin;
use spirant_compiler::Root;

use crate::stored::unreadable;

/// Paths and errors are as [`spirant_compiler::Files`] has them.
pub(crate) trait Tree: Send + Sync {
    /// Each name, and whether it is a folder.
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String>;
    /// Where a file's bytes are.
    fn origin(&self, path: &str) -> Result<Origin, String>;
    /// In full, if it is on disk.
    fn locate(&self, _path: &str) -> Option<PathBuf> {
        None
    }
    fn shown_path(&self, path: &str) -> String {
        if path.is_empty() { ".".into() } else { path.into() }
    }

    fn identity(&self, path: &str) -> String {
        path.into()
    }
}

#[derive(Clone)]
pub(crate) struct Disk {
    /// As it was given.
    shown: PathBuf,
    /// In full, since streams and reloads read from it later, when the game may be in another folder.
    pub root: PathBuf,
    /// Text that an editor has in the place of these files'.
    pub drafts: BTreeMap<PathBuf, String>,
}

fn below(folder: &Path, path: &str) -> PathBuf {
    let mut joined = PathBuf::from(folder);
    joined.extend(path.split('/').filter(|part| !part.is_empty()));
    joined
}

impl Disk {
    pub fn open(path: &Path) -> Result<(Self, Root), String> {
        let shown = path.display();
        if path.metadata().map_err(|error| format!("`{shown}` {}", unreadable(&error)))?.is_dir() {
            return Ok((Self::at(path), Root::Folder));
        }
        let name = path
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|name| name.to_lowercase().ends_with(".scr"));
        let name = name.ok_or_else(|| format!("`{shown}` is neither a .scr file nor a folder"))?;
        Ok((Self::at(path.parent().unwrap_or(Path::new(""))), Root::Script(name.into())))
    }

    fn at(folder: &Path) -> Self {
        Self {
            shown: folder.into(),
            drafts: BTreeMap::new(),
            root: Path::new(".").join(folder).canonicalize().unwrap_or(folder.into()),
        }
    }
}

impl Tree for Disk {
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let folder = below(&self.root, folder);
        let mut listed = Vec::new();
        for entry in folder.read_dir().map_err(|error| unreadable(&error))? {
            let entry = entry.map_err(|error| unreadable(&error))?;
            let (path, is_link) =
                (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            let leads_back = is_link
                && folder
                    .canonicalize()
                    .ok()
                    .zip(path.canonicalize().ok())
                    .is_some_and(|(inner, outer)| inner.starts_with(outer));
            if !leads_back {
                // A name that is not Unicode is still listed, so that a glob reports it instead of skipping it.
                listed.push((entry.file_name().to_string_lossy().into_owned(), path.is_dir()));
            }
        }
        let unsaved =
            self.drafts.keys().filter(|path| path.parent() == Some(&folder) && !path.exists());
        listed.extend(unsaved.filter_map(|path| Some((path.file_name()?.to_str()?.into(), false))));
        Ok(listed)
    }

    fn origin(&self, path: &str) -> Result<Origin, String> {
        let located = below(&self.root, path);
        if let Some(draft) = self
            .drafts
            .first_key_value()
            .and_then(|_| self.drafts.get(&located.canonicalize().unwrap_or(located.clone())))
        {
            return Ok(Origin::memory(draft.clone()));
        }
        match located.metadata() {
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                Err("has a name that is not Unicode; rename it".into())
            }
            Err(error) => Err(unreadable(&error)),
            // A pipe or a device would never end.
            Ok(metadata) if !metadata.is_file() => Err("is not a plain file".into()),
            Ok(_) => Ok(Origin::Disk(located)),
        }
    }

    fn locate(&self, path: &str) -> Option<PathBuf> {
        Some(below(&self.root, path))
    }

    fn shown_path(&self, path: &str) -> String {
        let shown = below(&self.shown, path);
        match shown.strip_prefix(".").unwrap_or(&shown) {
            short if short.as_os_str().is_empty() => ".".into(),
            short => short.display().to_string(),
        }
    }

    fn identity(&self, path: &str) -> String {
        below(&self.root, path)
            .canonicalize()
            .map_or(path.into(), |real| real.display().to_string())
    }
}

/// Files in memory, by their paths.
pub(super) struct Memory(BTreeMap<String, Arc<[u8]>>);

impl Memory {
    /// Paths may be written with either kind of slash.
    pub fn new(files: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Vec<u8>>)>) -> Self {
        let files = files
            .into_iter()
            .map(|(path, bytes)| (path.as_ref().replace('\\', "/"), Arc::from(bytes.into())));
        Self(files.collect())
    }
}

impl Tree for Memory {
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below =
            self.0.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let mut listed: Vec<_> = below
            .map(|rest| {
                rest.split_once('/')
                    .map_or((rest.into(), false), |(name, _)| (String::from(name), true))
            })
            .collect();
        listed.dedup();
        Ok(listed)
    }

    fn origin(&self, path: &str) -> Result<Origin, String> {
        self.0.get(path).cloned().map(Origin::memory).ok_or_else(|| "does not exist".into())
    }
}
