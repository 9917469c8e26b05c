//! Paths and globs as scripts write them.
//!
//! They match the same files on every system: neither letter case nor the way that accents are
//! stored makes a difference.

mod dubs;
mod listing;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use spirant_vm::program::SmolStr;
use spirant_vm::suggest::nearest;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::Diagnostic;
use crate::files::{FileId, Files, Recipe, Version};
use crate::memory::Memo;
use crate::source::{Source, Span};
pub use dubs::{Dubs, FilesInLanguage};
use listing::{Listing, Target};

const CUE_TRACK_EXTENSIONS: [&str; 2] = ["srt", "vtt"];
/// `**` goes no deeper than this, so that a cycle of links ends.
const MAX_FOLDER_DEPTH: usize = 32;

/// The kind of the error that a path gets when it finds nothing.
pub const NO_MATCH: &str = "no match";

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?'])
}

/// The form in which names are compared: lower case, with accents composed.
pub fn fold_name(name: &str) -> String {
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    name.nfc().flat_map(char::to_lowercase).collect()
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || matches!(path.get(1..3), Some(":/" | ":\\"))
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

fn parent(path: &str) -> String {
    match path.rsplit_once('/').unwrap_or(("", path)) {
        (_, "" | "..") => join(path, ".."),
        (folder, _) => folder.into(),
    }
}

/// The path from the project's root that `path` stands for in the script at `script`.
pub fn from_root(script: &str, path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "."));
    parts.fold(
        parent(script),
        |folder, part| if part == ".." { parent(&folder) } else { join(&folder, part) },
    )
}

/// What has been found and read, for as long as it does not change.
#[derive(Default)]
pub struct FinderMemory {
    folders: Memo<FileId, Folder>,
    /// By the script and the path as it is written.
    dubs: Memo<(SmolStr, SmolStr), Arc<Dubs>>,
    texts: Memo<FileId, (Version, Result<ReadText, String>)>,
    /// By the id of the take.
    cue_tracks: Vec<Option<CueTracks>>,
}

struct Folder {
    version: Version,
    listing: Result<Listing, String>,
    /// What each part of a path has matched, for each [`Target`].
    matches: [FxHashMap<SmolStr, Vec<FileId>>; 2],
}

/// A text file, with the line and the warning of a guess at its encoding.
#[derive(Clone)]
pub struct ReadText {
    pub source: Arc<Source>,
    pub guess: Option<(u32, String)>,
}

/// The first two cue tracks of a take, when its folder had this version.
#[derive(Clone, Copy)]
struct CueTracks {
    folder: FileId,
    version: Version,
    found: [Option<FileId>; 2],
}

impl FinderMemory {
    pub fn sweep(&mut self) {
        self.folders.sweep();
        self.dubs.sweep();
        self.texts.sweep();
    }

    /// The folders and the texts, other than scripts, that are remembered.
    pub fn versions(&self) -> impl Iterator<Item = (FileId, Version)> {
        let is_data = |text: &ReadText| !text.source.is_script;
        let texts = self.texts.iter().filter(move |(_, (_, text))| text.iter().all(is_data));
        let folders = self.folders.iter().map(|(&id, folder)| (id, folder.version));
        folders.chain(texts.map(|(&id, &(version, _))| (id, version)))
    }

    fn folder(&mut self, id: FileId, files: &mut dyn Files) -> &mut Folder {
        let version = files.version(id);
        let read = || {
            let listing = files.list(id).map(Listing::new).map_err(|cause| {
                format!("the folder `{}` {cause}", files.shown_path(files.path_of(id)))
            });
            Folder { version, listing, matches: Default::default() }
        };
        self.folders.get(id, |folder| folder.version == version, read)
    }
}

/// Finds files and reads text. It offers no way to open a take, so its holder cannot.
pub struct Finder<'a> {
    files: &'a mut dyn Files,
    memory: &'a mut FinderMemory,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a mut dyn Files, memory: &'a mut FinderMemory) -> Self {
        Self { files, memory }
    }

    pub fn id_of(&mut self, path: &str) -> FileId {
        self.files.id_of(path)
    }

    pub fn path_of(&self, id: FileId) -> &SmolStr {
        self.files.path_of(id)
    }

    pub fn version(&mut self, id: FileId) -> Version {
        self.files.version(id)
    }

    /// A file that has not changed gives the very same source again.
    pub fn read_text(&mut self, file: FileId, is_script: bool) -> Result<ReadText, String> {
        let Self { files, memory } = self;
        let version = files.version(file);
        let mut read = || {
            let text = files.read_text(file)?;
            let path = files.path_of(file);
            let mut source = Source::new(path.to_string(), files.shown_path(path), &text.text);
            source.is_script = is_script;
            Ok(ReadText { source: source.into(), guess: text.guess })
        };
        let is_current = |(own, text): &(Version, Result<ReadText, String>)| {
            *own == version && text.iter().all(|text| text.source.is_script == is_script)
        };
        memory.texts.get(file, is_current, || (version, read())).1.clone()
    }

    pub fn shown_path(&self, id: FileId) -> String {
        self.files.shown_path(self.path_of(id))
    }

    pub fn identity(&self, id: FileId) -> String {
        self.files.identity(self.path_of(id))
    }

    pub fn library(&self) -> &'static [(&'static str, &'static str)] {
        self.files.library()
    }

    pub fn recipes(&self) -> Vec<Recipe> {
        self.files.recipes()
    }

    pub fn all_scripts(&mut self) -> Result<Vec<FileId>, String> {
        let root = self.id_of("");
        self.match_path(root, &["**", "*.scr"])
    }

    /// The files that `path` names in the script at `script`: at least one, in natural order.
    pub fn find(
        &mut self,
        script: &str,
        path: &str,
        span: Span,
    ) -> Result<Vec<FileId>, Box<Diagnostic>> {
        if is_absolute(path) {
            let error = Diagnostic::error(span, "this path would only work on one computer");
            return Err(error.fix("write the path from this script's folder").into());
        }
        let parts: Vec<&str> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let start = self.id_of(&parent(script));
        let found =
            self.match_path(start, &parts).map_err(|message| Diagnostic::error(span, message))?;
        if found.is_empty() {
            let problem = if is_glob(path) { "no file matches" } else { "there is no file" };
            let error = Diagnostic::error(span, format!("{problem} `{path}`"));
            let fix = if path.contains('{') {
                Some("braces stand for something only around `language` or an enum's name".into())
            } else {
                self.explain_no_match(start, &parts)
            };
            return Err(error.of_kind(NO_MATCH).maybe_fix(fix).into());
        }
        Ok(found)
    }

    /// Pairs up the files that `path`, in the script at `script`, has found in each language.
    pub fn dubs(&mut self, script: &str, path: &str, found: &[FilesInLanguage]) -> Arc<Dubs> {
        let pair = || Dubs::new(path, found.to_vec(), self.files).into();
        self.memory.dubs.get((script.into(), path.into()), |dubs| dubs.found == found, pair).clone()
    }

    /// The first two cue tracks that lie beside a take.
    pub fn cue_tracks(&mut self, take: FileId) -> [Option<FileId>; 2] {
        let Self { files, memory } = self;
        if let Some(Some(known)) = memory.cue_tracks.get(take.index())
            && files.version(known.folder) == known.version
        {
            return known.found;
        }

        let path = files.path_of(take).clone();
        let (folder_path, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folder = files.id_of(folder_path);
        let Folder { version, listing, .. } = memory.folder(folder, *files);
        let names = listing
            .as_ref()
            .map(|listing| listing.sidecars(name, &CUE_TRACK_EXTENSIONS))
            .unwrap_or_default();
        let found = [0, 1].map(|index| Some(files.id_of(&join(folder_path, names.get(index)?))));

        let known = CueTracks { folder, version: *version, found };
        memory.cue_tracks.resize(memory.cue_tracks.len().max(take.index() + 1), None);
        memory.cue_tracks[take.index()] = Some(known);
        found
    }

    /// The label file that lies beside a recording.
    pub fn label_file(&mut self, recording: FileId) -> Option<FileId> {
        let path = self.path_of(recording).clone();
        let (folder_path, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let folder = self.id_of(folder_path);
        let listing = self.memory.folder(folder, self.files).listing.as_ref().ok()?;
        Some(self.files.id_of(&join(folder_path, listing.sidecars(name, &["txt"]).first()?)))
    }

    /// The entries of a folder that one part of a path matches.
    fn entries(&mut self, folder: FileId, part: &str, target: Target) -> Result<&[FileId], String> {
        let Self { files, memory } = self;
        let Folder { listing, matches, .. } = memory.folder(folder, *files);
        let listing = listing.as_ref().map_err(String::clone)?;
        let matches = &mut matches[target as usize];
        if !matches.contains_key(part) {
            let path = files.path_of(folder).clone();
            let names = listing.matching(part, target).into_iter();
            matches
                .insert(part.into(), names.map(|name| files.id_of(&join(&path, name))).collect());
        }
        Ok(&matches[part])
    }

    /// Adds a folder and all the folders below it to `found`, except for hidden ones.
    fn collect_folders(
        &mut self,
        folder: FileId,
        depth: usize,
        found: &mut Vec<FileId>,
    ) -> Result<(), String> {
        found.push(folder);
        let inner = self.entries(folder, "*", Target::Folders)?.to_vec();
        for inner in inner.into_iter().filter(|_| depth < MAX_FOLDER_DEPTH) {
            self.collect_folders(inner, depth + 1, found)?;
        }
        Ok(())
    }

    /// The files that the parts of a path match, from the folder `start`.
    fn match_path(&mut self, start: FileId, parts: &[&str]) -> Result<Vec<FileId>, String> {
        let Some((&last, folder_parts)) = parts.split_last() else { return Ok(Vec::new()) };
        let mut folders = vec![start];
        for part in folder_parts {
            folders = self.match_part(&folders, part, Target::Folders)?;
        }
        if last == "**" {
            folders = self.match_part(&folders, "**", Target::Folders)?;
            return self.match_part(&folders, "*", Target::Files);
        }
        self.match_part(&folders, last, Target::Files)
    }

    /// What one part of a path matches in any of the folders, with each match listed once.
    fn match_part(
        &mut self,
        folders: &[FileId],
        part: &str,
        target: Target,
    ) -> Result<Vec<FileId>, String> {
        let mut found = Vec::new();
        for &folder in folders {
            match part {
                ".." if target == Target::Folders => {
                    found.push(self.id_of(&parent(self.path_of(folder))));
                }
                "**" => self.collect_folders(folder, 0, &mut found)?,
                _ => found.extend(self.entries(folder, part, target)?),
            }
        }
        if folders.len() > 1 {
            let mut seen = FxHashSet::default();
            found.retain(|&id| seen.insert(id));
        }
        Ok(found)
    }

    /// Finds the first part of a path that matches nothing, and says what is there instead.
    fn explain_no_match(&mut self, start: FileId, parts: &[&str]) -> Option<String> {
        let mut folders = vec![start];
        for (index, part) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            let inner = self.match_part(&folders, part, Target::Folders).ok()?;
            if !inner.is_empty() && !is_last {
                folders = inner;
                continue;
            }
            if !inner.is_empty() && !is_glob(part) {
                let path = parts.join("/");
                return Some(format!("that is a folder; `{path}/*` names the takes in it"));
            }
            return self.explain_part(*folders.first()?, parts, index);
        }
        None
    }

    /// Explains why `parts[index]` matches nothing in `folder`.
    fn explain_part(&mut self, folder: FileId, parts: &[&str], index: usize) -> Option<String> {
        let part = parts[index];
        let is_last = index + 1 == parts.len();
        let suggest = |replacement: &str| {
            let mut parts = parts.to_vec();
            parts[index] = replacement;
            format!("did you mean `{}`?", parts.join("/"))
        };
        if is_last && let Some(subfolder) = self.subfolder_with(folder, part) {
            return Some(suggest(&format!("{subfolder}/{part}")));
        }

        let shown = self.shown_path(folder);
        let listing = self.memory.folder(folder, self.files).listing.as_ref().ok()?;
        let target = if is_last { Target::Files } else { Target::Folders };
        if !is_glob(part)
            && let Some(near) = nearest(part, listing.visible(target))
        {
            return Some(suggest(near));
        }
        Some(match listing.visible(target).next() {
            _ if !is_last => format!("`{shown}` has no folder `{part}`"),
            Some(first) => format!("`{shown}` holds other files, such as `{first}`"),
            None => format!("`{shown}` holds no files"),
        })
    }

    /// The name of the first folder directly inside `folder` that has the file.
    fn subfolder_with(&mut self, folder: FileId, file: &str) -> Option<String> {
        if is_glob(file) {
            return None;
        }
        let subfolders = self.match_part(&[folder], "*", Target::Folders).ok()?;
        let found = self.match_part(&subfolders, file, Target::Files).ok()?;
        self.path_of(*found.first()?).rsplit('/').nth(1).map(String::from)
    }
}
