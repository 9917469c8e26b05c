//! A project's files: on disk, or in memory.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use spirant_audio::Origin;
use spirant_compiler::Root;

/// Paths and errors are as [`spirant_compiler::Files`] has them.
pub(super) trait Tree: Sync {
    /// Each name, and whether it is a folder.
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String>;
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;

    /// Where a take's bytes are.
    fn origin(&self, path: &str) -> Result<Origin, String> {
        self.read(path).map(Origin::memory)
    }

    fn shown_path(&self, path: &str) -> String {
        if path.is_empty() { ".".into() } else { path.into() }
    }

    fn identity(&self, path: &str) -> String {
        path.into()
    }
}

pub(super) struct Disk {
    root: PathBuf,
}

/// It reads on from the file's name.
pub fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "does not exist".into(),
        kind => format!("cannot be read: {kind}"),
    }
}

impl Disk {
    pub fn open(path: &Path) -> Result<(Self, Root), String> {
        let shown = path.display();
        if path.metadata().map_err(|error| format!("`{shown}` {}", unreadable(&error)))?.is_dir() {
            return Ok((Self { root: path.into() }, Root::Folder));
        }
        let name = path
            .file_name()
            .and_then(|name| name.to_str())
            .filter(|name| name.to_lowercase().ends_with(".scr"));
        let name = name.ok_or_else(|| format!("`{shown}` is neither a .scr file nor a folder"))?;
        Ok((Self { root: path.parent().unwrap_or(Path::new("")).into() }, Root::Script(name.into())))
    }

    /// In full, since a stream opens it later, when the game may be in another folder.
    fn plain_file(&self, path: &str) -> Result<PathBuf, String> {
        let located = self.locate(path);
        match located.metadata() {
            Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                Err("has a name that is not Unicode; rename it".into())
            }
            // A pipe or a device would never end.
            Ok(metadata) if !metadata.is_file() => Err("is not a plain file".into()),
            found => found.and_then(|_| std::path::absolute(located)).map_err(|error| unreadable(&error)),
        }
    }

    fn locate(&self, path: &str) -> PathBuf {
        let mut located = self.root.clone();
        located.extend(path.split('/').filter(|part| !part.is_empty()));
        match located.strip_prefix(".").unwrap_or(&located) {
            short if short.as_os_str().is_empty() => ".".into(),
            short => short.into(),
        }
    }
}

impl Tree for Disk {
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let folder = self.locate(folder);
        let mut listed = Vec::new();
        for entry in folder.read_dir().map_err(|error| unreadable(&error))? {
            let entry = entry.map_err(|error| unreadable(&error))?;
            let (path, is_link) = (entry.path(), entry.file_type().is_ok_and(|kind| kind.is_symlink()));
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
        Ok(listed)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        std::fs::read(self.plain_file(path)?).map_err(|error| unreadable(&error))
    }

    fn origin(&self, path: &str) -> Result<Origin, String> {
        self.plain_file(path).map(Origin::Disk)
    }

    fn shown_path(&self, path: &str) -> String {
        self.locate(path).display().to_string()
    }

    fn identity(&self, path: &str) -> String {
        self.locate(path).canonicalize().map_or(path.into(), |real| real.display().to_string())
    }
}

pub(super) struct Memory(pub BTreeMap<String, Vec<u8>>);

impl Tree for Memory {
    fn list(&self, folder: &str) -> Result<Vec<(String, bool)>, String> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.0.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let mut listed: Vec<_> = below
            .map(|rest| {
                rest.split_once('/').map_or((rest.into(), false), |(name, _)| (String::from(name), true))
            })
            .collect();
        listed.dedup();
        Ok(listed)
    }

    fn read(&self, path: &str) -> Result<Vec<u8>, String> {
        self.0.get(path).cloned().ok_or_else(|| "does not exist".into())
    }
}
