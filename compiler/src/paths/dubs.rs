//! Pairs the files that a path with `{language}` finds in one language with those in the others.

use rustc_hash::FxHashMap;
use spirant_vm::program::SmolStr;
use wildmatch::WildMatch;

use super::fold_name;
use crate::files::{FileId, Files};
use crate::localisation::LANGUAGE;

/// What a path finds in one language.
#[derive(Clone, PartialEq, Eq)]
pub struct FilesInLanguage {
    /// What `{language}` stood for.
    pub code: SmolStr,
    pub files: Vec<FileId>,
}

pub struct Dubs {
    pub found: Vec<FilesInLanguage>,
    /// The path of each file of the first language, with `{language}` put back.
    pub names: Vec<SmolStr>,
    /// For each file of each later language, the position of its namesake in the first.
    pub originals: Vec<Vec<Option<u32>>>,
}

impl Dubs {
    pub fn new(pattern: &str, found: Vec<FilesInLanguage>, files: &dyn Files) -> Self {
        let part_patterns: Vec<WildMatch> = pattern
            .split(['/', '\\'])
            .filter(|part| part.contains(LANGUAGE))
            .map(|part| WildMatch::new(&fold_name(part)))
            .collect();
        let mut names = found.iter().map(|own| {
            let restore = |&file: &FileId| {
                restore_placeholder(files.path_of(file), &part_patterns, &own.code)
            };
            own.files.iter().map(restore).collect::<Vec<String>>()
        });

        let first = names.next().unwrap_or_default();
        let positions: FxHashMap<String, u32> =
            first.iter().map(|name| fold_name(name)).zip(0..).collect();
        let original = |name: &String| positions.get(&fold_name(name)).copied();
        let originals = names.map(|own| own.iter().map(original).collect()).collect();
        Self { names: first.into_iter().map(SmolStr::from).collect(), originals, found }
    }
}

/// Puts `{language}` back into the path of a file that was matched in the language `code`. The
/// result is the same for a take and for all its dubs.
fn restore_placeholder(file: &str, part_patterns: &[WildMatch], code: &str) -> String {
    let code = code.to_ascii_lowercase();
    // The code may stand in a name by chance, as `en` does in `open`, so each place is tried.
    let restore = |part: &str| {
        for (start, _) in part.to_ascii_lowercase().rmatch_indices(&code) {
            let candidate = [&part[..start], LANGUAGE, &part[start + code.len()..]].concat();
            if part_patterns.iter().any(|pattern| pattern.matches(&fold_name(&candidate))) {
                return candidate;
            }
        }
        part.to_string()
    };
    file.split('/').map(restore).collect::<Vec<_>>().join("/")
}
