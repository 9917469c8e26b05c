//! One folder's entries, and which of them a part of a path matches.

use spirant_vm::program::SmolStr;
use wildmatch::WildMatch;

use super::{fold_name, is_glob};
use crate::files::Listed;

/// What one part of a path is matched against.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Folders,
    Files,
}

/// A folder's entries in natural order.
pub struct Listing {
    entries: Box<[Entry]>,
    /// Whether any file is not audio, and so may be the sidecar of a take.
    has_other_files: bool,
}

struct Entry {
    name: SmolStr,
    folded_name: SmolStr,
    is_folder: bool,
    is_audio: bool,
}

impl Listing {
    pub fn new(listed: Vec<Listed>) -> Self {
        let entry = |Listed { name, is_folder, is_audio }| {
            let folded = fold_name(&name);
            let name = SmolStr::from(name);
            let folded_name = if name == folded { name.clone() } else { folded.into() };
            Entry { name, folded_name, is_folder, is_audio }
        };
        let mut entries: Box<[Entry]> = listed.into_iter().map(entry).collect();
        entries.sort_by(|a, b| {
            natord::compare(&a.folded_name, &b.folded_name).then_with(|| a.name.cmp(&b.name))
        });
        let has_other_files = entries.iter().any(|entry| !entry.is_folder && !entry.is_audio);
        Self { entries, has_other_files }
    }

    /// The names of the folders or the files, except for hidden ones.
    pub fn visible(&self, target: Target) -> impl Iterator<Item = &str> {
        let entries =
            self.entries.iter().filter(move |entry| entry.is_folder == (target == Target::Folders));
        entries.map(|entry| entry.name.as_str()).filter(|name| !name.starts_with('.'))
    }

    pub fn matching(&self, part: &str, target: Target) -> Vec<&str> {
        let pattern = WildMatch::new(&fold_name(part));
        // `takes/*` leaves out the notes and peak files that lie beside the takes.
        let only_audio = target == Target::Files && part.ends_with('*');
        let is_match = |entry: &&Entry| {
            entry.is_folder == (target == Target::Folders)
                && (entry.is_audio || !only_audio)
                && entry.folded_name.starts_with('.') == part.starts_with('.')
                && pattern.matches(&entry.folded_name)
        };
        let mut matches: Vec<&str> =
            self.entries.iter().filter(is_match).map(|entry| &*entry.name).collect();

        // A plain name means one entry. Of names that differ only in case, the exact one wins.
        if !is_glob(part) {
            matches.sort_by_key(|name| *name != part);
            matches.truncate(1);
        }
        matches
    }

    /// The files that have `name` with one of these extensions, either in the place of its own
    /// extension or after it.
    pub fn sidecars(&self, name: &str, extensions: &[&str]) -> Vec<&str> {
        if !self.has_other_files {
            return Vec::new();
        }
        let name = fold_name(name);
        let without_extension = name.rsplit_once('.').map(|(stem, _)| stem);

        let mut found = Vec::new();
        for stem in without_extension.into_iter().chain([name.as_str()]) {
            for extension in extensions {
                // Different names, such as `a 1` and `a1`, can be equal in natural order.
                let wanted = format!("{stem}.{extension}");
                let order = |entry: &Entry| natord::compare(&entry.folded_name, &wanted);
                let first = self.entries.partition_point(|entry| order(entry).is_lt());
                for entry in self.entries[first..].iter().take_while(|entry| order(entry).is_eq()) {
                    if entry.folded_name == wanted && !entry.is_folder {
                        found.push(&*entry.name);
                    }
                }
            }
        }
        found
    }
}
