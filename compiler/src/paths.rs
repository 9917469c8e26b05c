//! Paths and globs as scripts write them. They match the same files on every system: letter case and
//! the way that accents are stored make no difference.

use std::collections::HashMap;
use std::rc::Rc;

use spirant_vm::suggest::nearest;
use unicode_normalization::UnicodeNormalization;
use wildmatch::WildMatch;

use crate::diagnostic::Diagnostic;
use crate::files::{Files, Listed};
use crate::source::Span;

const DEEPEST_FOLDER: usize = 32;

pub fn is_glob(path: &str) -> bool {
    path.contains(['*', '?'])
}

pub fn fold(name: &str) -> String {
    name.nfc().flat_map(char::to_lowercase).collect()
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

/// A folder's entries in natural order, each with its folded name.
type Listing = Rc<[(String, Listed)]>;

pub struct Finder<'a> {
    pub files: &'a mut dyn Files,
    listings: HashMap<String, Result<Listing, String>>,
}

impl<'a> Finder<'a> {
    pub fn new(files: &'a mut dyn Files) -> Self {
        Self { files, listings: HashMap::new() }
    }

    fn list(&mut self, folder: &str) -> Result<Listing, String> {
        let listing = self.listings.entry(folder.into()).or_insert_with(|| {
            let failed = |files: &dyn Files, cause| {
                format!("the folder `{}` {cause}", files.shown_path(folder))
            };
            let entries = self.files.list(folder).map_err(|cause| failed(self.files, cause))?;
            let mut entries: Vec<_> =
                entries.into_iter().map(|entry| (fold(&entry.name), entry)).collect();
            entries
                .sort_by(|a, b| natord::compare(&a.0, &b.0).then_with(|| a.1.name.cmp(&b.1.name)));
            Ok(entries.into())
        });
        listing.clone()
    }

    /// A folder and all that are below it, but for hidden ones.
    fn folders_from(
        &mut self,
        folder: String,
        depth: usize,
        found: &mut Vec<String>,
    ) -> Result<(), String> {
        found.push(folder.clone());
        for (_, entry) in self.list(&folder)?.iter().filter(|_| depth < DEEPEST_FOLDER) {
            if entry.is_folder && !entry.name.starts_with('.') {
                self.folders_from(join(&folder, &entry.name), depth + 1, found)?;
            }
        }
        Ok(())
    }

    pub fn all_scripts(&mut self) -> Result<Vec<String>, String> {
        self.walk(String::new(), &["**", "*.scr"])
    }

    /// The files that `written` names in the script at `from`: at least one, in natural order.
    pub fn find(
        &mut self,
        from: &str,
        written: &str,
        span: Span,
    ) -> Result<Vec<String>, Box<Diagnostic>> {
        if written.starts_with(['/', '\\'])
            || written.get(1..3).is_some_and(|drive| drive == ":/" || drive == ":\\")
        {
            let error = Diagnostic::error(span, "this path would only work on one computer");
            return Err(error.fix("write the path from this script's folder").into());
        }
        let parts: Vec<&str> =
            written.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let found =
            self.walk(parent(from), &parts).map_err(|cause| Diagnostic::error(span, cause))?;
        if found.is_empty() {
            let problem = if is_glob(written) { "no file matches" } else { "there is no file" };
            let fix = self.explain(parent(from), &parts);
            return Err(Diagnostic::error(span, format!("{problem} `{written}`"))
                .maybe_fix(fix)
                .into());
        }
        Ok(found)
    }

    /// The files in a file's folder that have its name, with one of these endings after it or in the place of its own.
    pub fn beside(&mut self, path: &str, endings: &[&str]) -> Vec<String> {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let (name, Ok(listing)) = (fold(name), self.list(folder)) else { return Vec::new() };
        let stems = [name.rsplit_once('.').map_or(&*name, |(stem, _)| stem), &name];
        let mut wanted: Vec<String> = stems
            .iter()
            .flat_map(|stem| endings.iter().map(move |ending| format!("{stem}.{ending}")))
            .collect();
        wanted.truncate(if name.contains('.') { usize::MAX } else { endings.len() });
        let named = |wanted: &String| {
            let first = listing.partition_point(|(name, _)| natord::compare(name, wanted).is_lt());
            let alike = listing[first..]
                .iter()
                .take_while(|(name, _)| natord::compare(name, wanted).is_eq());
            Vec::from_iter(
                alike
                    .filter(|(name, entry)| name == wanted && !entry.is_folder)
                    .map(|(_, entry)| join(folder, &entry.name)),
            )
        };
        wanted.iter().flat_map(named).collect()
    }

    fn walk(&mut self, start: String, parts: &[&str]) -> Result<Vec<String>, String> {
        let Some((last, folders)) = parts.split_last() else { return Ok(Vec::new()) };
        let folders = self.reach(start, folders)?;
        match *last {
            "**" => self.step(&folders, "**", true).and_then(|all| self.step(&all, "*", false)),
            _ => self.step(&folders, last, false),
        }
    }

    fn reach(&mut self, start: String, parts: &[&str]) -> Result<Vec<String>, String> {
        parts.iter().try_fold(vec![start], |folders, part| self.step(&folders, part, true))
    }

    fn step(
        &mut self,
        folders: &[String],
        part: &str,
        wants_folder: bool,
    ) -> Result<Vec<String>, String> {
        let (mut found, folded) = (Vec::new(), fold(part));
        let pattern = WildMatch::new(&folded);
        // `takes/*` leaves out the notes and peak files that lie beside the takes.
        let only_audio = !wants_folder && part.ends_with('*');
        for folder in folders {
            match part {
                ".." if wants_folder => found.push(parent(folder)),
                "**" => self.folders_from(folder.clone(), 0, &mut found)?,
                _ => {
                    let listing = self.list(folder)?;
                    let fits = |entry: &Listed| {
                        entry.is_folder == wants_folder && (entry.is_audio || !only_audio)
                    };
                    let mut matching: Vec<&Listed> = (listing.iter())
                        .filter(|(name, entry)| {
                            fits(entry)
                                && name.starts_with('.') == part.starts_with('.')
                                && pattern.matches(name)
                        })
                        .map(|(_, entry)| entry)
                        .collect();
                    if !is_glob(part) {
                        matching.sort_by_key(|entry| entry.name != part);
                        matching.truncate(1);
                    }
                    found.extend(matching.iter().map(|entry| join(folder, &entry.name)));
                }
            }
        }
        let mut seen = std::collections::HashSet::new();
        found.retain(|path| seen.insert(path.clone()));
        Ok(found)
    }

    /// The name of the first folder inside this one that has the file.
    fn subfolder_with(&mut self, folder: &str, file: &str) -> Option<String> {
        let inner = self.step(&[folder.into()], "*", true).ok().filter(|_| !is_glob(file))?;
        let found = self.step(&inner, file, false).ok()?;
        found.first()?.rsplit('/').nth(1).map(String::from)
    }

    /// Finds the first part of a path that matches nothing, and says what is there instead.
    fn explain(&mut self, start: String, parts: &[&str]) -> Option<String> {
        let mut folders = vec![start];
        for (index, part) in parts.iter().enumerate() {
            let is_last = index + 1 == parts.len();
            let next = self.step(&folders, part, true).ok()?;
            if !next.is_empty() {
                if is_last && !is_glob(part) {
                    return Some(format!(
                        "that is a folder; `{}/*` names the takes in it",
                        parts.join("/")
                    ));
                } else if !is_last {
                    folders = next;
                    continue;
                }
            }
            let folder = folders.first()?;
            if let Some(inner) = is_last.then(|| self.subfolder_with(folder, part)).flatten() {
                return Some(format!(
                    "did you mean `{}`?",
                    [&parts[..index], &[&inner, part]].concat().join("/")
                ));
            }
            let (listing, shown) = (self.list(folder).ok()?, self.files.shown_path(folder));
            let names = listing
                .iter()
                .filter(|(_, entry)| entry.is_folder != is_last)
                .map(|(_, entry)| entry.name.as_str());
            let names: Vec<&str> = names.filter(|name| !name.starts_with('.')).collect();
            return Some(
                match (
                    nearest(part, names.iter().copied()).filter(|_| !is_glob(part)),
                    names.first(),
                ) {
                    (Some(near), _) => {
                        format!(
                            "did you mean `{}`?",
                            [&parts[..index], &[near], &parts[index + 1..]].concat().join("/")
                        )
                    }
                    _ if !is_last => format!("`{shown}` has no folder `{part}`"),
                    (_, Some(first)) => format!("`{shown}` holds other files, such as `{first}`"),
                    (_, None) => format!("`{shown}` holds no files"),
                },
            );
        }
        None
    }
}
