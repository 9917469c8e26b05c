//! Paths and globs as scripts write them.
//!
//! They match the same files on every system: neither letter case nor the way that accents are
//! stored makes a difference.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use spirant_vm::suggest::nearest;
use unicode_normalization::UnicodeNormalization;
use wildmatch::WildMatch;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, Listed, Recipe, Text};
use crate::source::Span;

/// `**` goes no deeper than this, so that a cycle of links ends.
const MAX_FOLDER_DEPTH: usize = 32;

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?'])
}

/// The form in which names are compared: lower case, with accents composed.
pub fn fold_name(name: &str) -> String {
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

struct FolderEntry {
    folded_name: String,
    listed: Listed,
}

/// A folder's entries in natural order.
type Listing = Rc<[FolderEntry]>;

/// What one part of a path is matched against.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    Folders,
    Files,
}

/// Finds files and reads text. It offers no way to open a take, so its holder cannot.
pub struct Finder<'a> {
    files: &'a mut dyn Files,
    listings: HashMap<String, Result<Listing, String>>,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a mut dyn Files) -> Self {
        Self { files, listings: HashMap::new() }
    }

    pub fn read_text(&mut self, path: &str) -> Result<Text, String> {
        self.files.read_text(path)
    }

    pub fn shown_path(&self, path: &str) -> String {
        self.files.shown_path(path)
    }

    pub fn identity(&self, path: &str) -> String {
        self.files.identity(path)
    }

    pub fn library(&self) -> &'static [(&'static str, &'static str)] {
        self.files.library()
    }

    pub fn recipes(&self) -> Vec<Recipe> {
        self.files.recipes()
    }

    pub fn all_scripts(&mut self) -> Result<Vec<String>, String> {
        self.match_path(String::new(), &["**", "*.scr"])
    }

    /// The files that `path` names in the script at `script`: at least one, in natural order.
    pub fn find(
        &mut self,
        script: &str,
        path: &str,
        span: Span,
    ) -> Result<Vec<String>, Box<Diagnostic>> {
        if is_absolute(path) {
            let error = Diagnostic::error(span, "this path would only work on one computer");
            return Err(error.fix("write the path from this script's folder").into());
        }
        let parts: Vec<&str> =
            path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let found = self
            .match_path(parent(script), &parts)
            .map_err(|message| Diagnostic::error(span, message))?;
        if found.is_empty() {
            let problem = if is_glob(path) { "no file matches" } else { "there is no file" };
            let error = Diagnostic::error(span, format!("{problem} `{path}`"));
            return Err(error.maybe_fix(self.explain_no_match(parent(script), &parts)).into());
        }
        Ok(found)
    }

    /// The files beside `path` that have its name with one of these extensions, either in the place
    /// of its own extension or after it.
    pub fn sidecars(&mut self, path: &str, extensions: &[&str]) -> Vec<String> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let Ok(listing) = self.list(folder) else { return Vec::new() };
        let name = fold_name(name);
        let without_extension = name.rsplit_once('.').map(|(stem, _)| stem);

        let mut found = Vec::new();
        for stem in without_extension.into_iter().chain([name.as_str()]) {
            for extension in extensions {
                // Different names, such as `a 1` and `a1`, can be equal in natural order.
                let wanted = format!("{stem}.{extension}");
                let order = |entry: &FolderEntry| natord::compare(&entry.folded_name, &wanted);
                let first = listing.partition_point(|entry| order(entry).is_lt());
                for entry in listing[first..].iter().take_while(|entry| order(entry).is_eq()) {
                    if entry.folded_name == wanted && !entry.listed.is_folder {
                        found.push(join(folder, &entry.listed.name));
                    }
                }
            }
        }
        found
    }

    fn list(&mut self, folder: &str) -> Result<Listing, String> {
        if !self.listings.contains_key(folder) {
            let listing = self.read_listing(folder);
            self.listings.insert(folder.into(), listing);
        }
        self.listings[folder].clone()
    }

    fn read_listing(&mut self, folder: &str) -> Result<Listing, String> {
        let listed = self.files.list(folder);
        let listed =
            listed.map_err(|cause| format!("the folder `{}` {cause}", self.shown_path(folder)))?;
        let mut entries: Vec<FolderEntry> = listed
            .into_iter()
            .map(|listed| FolderEntry { folded_name: fold_name(&listed.name), listed })
            .collect();
        entries.sort_by(|a, b| {
            natord::compare(&a.folded_name, &b.folded_name)
                .then_with(|| a.listed.name.cmp(&b.listed.name))
        });
        Ok(entries.into())
    }

    /// Adds a folder and all the folders below it to `found`, except for hidden ones.
    fn collect_folders(
        &mut self,
        folder: &str,
        depth: usize,
        found: &mut Vec<String>,
    ) -> Result<(), String> {
        found.push(folder.into());
        let listing = self.list(folder)?;
        if depth >= MAX_FOLDER_DEPTH {
            return Ok(());
        }
        for FolderEntry { listed, .. } in &*listing {
            if listed.is_folder && !listed.name.starts_with('.') {
                self.collect_folders(&join(folder, &listed.name), depth + 1, found)?;
            }
        }
        Ok(())
    }

    /// The files that the parts of a path match, from the folder `start`.
    fn match_path(&mut self, start: String, parts: &[&str]) -> Result<Vec<String>, String> {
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
        folders: &[String],
        part: &str,
        target: Target,
    ) -> Result<Vec<String>, String> {
        let mut found = Vec::new();
        for folder in folders {
            match part {
                ".." if target == Target::Folders => found.push(parent(folder)),
                "**" => self.collect_folders(folder, 0, &mut found)?,
                _ => {
                    for listed in matching_entries(&self.list(folder)?, part, target) {
                        found.push(join(folder, &listed.name));
                    }
                }
            }
        }
        let mut seen = HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
        Ok(found)
    }

    /// Finds the first part of a path that matches nothing, and says what is there instead.
    fn explain_no_match(&mut self, start: String, parts: &[&str]) -> Option<String> {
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
            return self.explain_part(folders.first()?, parts, index);
        }
        None
    }

    /// Explains why `parts[index]` matches nothing in `folder`.
    fn explain_part(&mut self, folder: &str, parts: &[&str], index: usize) -> Option<String> {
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

        let listing = self.list(folder).ok()?;
        let names: Vec<&str> = listing
            .iter()
            .filter(|entry| entry.listed.is_folder != is_last)
            .map(|entry| entry.listed.name.as_str())
            .filter(|name| !name.starts_with('.'))
            .collect();
        if !is_glob(part)
            && let Some(near) = nearest(part, names.iter().copied())
        {
            return Some(suggest(near));
        }

        let shown = self.shown_path(folder);
        Some(match names.first() {
            _ if !is_last => format!("`{shown}` has no folder `{part}`"),
            Some(first) => format!("`{shown}` holds other files, such as `{first}`"),
            None => format!("`{shown}` holds no files"),
        })
    }

    /// The name of the first folder directly inside `folder` that has the file.
    fn subfolder_with(&mut self, folder: &str, file: &str) -> Option<String> {
        if is_glob(file) {
            return None;
        }
        let subfolders = self.match_part(&[folder.into()], "*", Target::Folders).ok()?;
        let found = self.match_part(&subfolders, file, Target::Files).ok()?;
        found.first()?.rsplit('/').nth(1).map(String::from)
    }
}

fn matching_entries<'l>(listing: &'l Listing, part: &str, target: Target) -> Vec<&'l Listed> {
    let pattern = WildMatch::new(&fold_name(part));
    // `takes/*` leaves out the notes and peak files that lie beside the takes.
    let only_audio = target == Target::Files && part.ends_with('*');
    let is_match = |FolderEntry { folded_name, listed }: &&FolderEntry| {
        listed.is_folder == (target == Target::Folders)
            && (listed.is_audio || !only_audio)
            && folded_name.starts_with('.') == part.starts_with('.')
            && pattern.matches(folded_name)
    };
    let mut matches: Vec<&Listed> =
        listing.iter().filter(is_match).map(|entry| &entry.listed).collect();

    // A plain name means one entry. Of names that differ only in case, the exact one wins.
    if !is_glob(part) {
        matches.sort_by_key(|listed| listed.name != part);
        matches.truncate(1);
    }
    matches
}
