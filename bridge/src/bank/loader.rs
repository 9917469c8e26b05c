//! Gives the compiler its files, keeps the takes that it asks for, and knows which have changed.

use std::hash::BuildHasher;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;
use spirant_audio::EXTENSIONS;
use spirant_audio::synth::{self, RECIPES};
use spirant_compiler::{
    FileId, Files, Listed, Recipe, RecipeParam, TakeInfo, TakeSource, Text, Version,
};
use spirant_vm::program::{Kind, Unit};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::footprint::{FEW_FILES, FileState, Footprint, Reading, Stamp};
use super::take_jobs::{TakeJob, TakeJobs, TakeResult};
use super::takes::{LoadedTake, TakeOptions};
use super::text::{decode_text, read_whole};
use super::trees::Tree;
use super::{Audio, parallel};
use crate::stored::{self, unreadable};

/// Takes are loaded this many at a time, so that the jobs of a large game take little memory.
const TAKES_IN_BATCH: usize = 8192;

/// How a compilation learns what has changed since the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Changes {
    /// It asks the system about every file.
    Unknown,
    /// In a large project, it asks only about what [`Loader::note_changed`] has been told of.
    Noted,
}

/// It lasts through all the compilations of one project.
pub(crate) struct Loader {
    footprint: Footprint,
    options: TakeOptions,
    /// One for each of the footprint's paths.
    entries: Vec<Entry>,
}

#[derive(Default)]
struct Entry {
    version: Version,
    /// Whether the present compilation depends on the path.
    is_used: bool,
    /// Whether the path is to be read again whatever its stamp says: it had only just been written,
    /// or could not be read.
    is_unsettled: bool,
    is_noted: bool,
    reading: Option<Reading>,
    take: Option<Take>,
}

struct Take {
    source: TakeSource,
    /// This is `None` for a take that an editor has asked about, and that has not been loaded.
    outcome: Option<Result<LoadedTake, String>>,
    is_stale: bool,
}

pub(crate) fn is_audio(name: &str) -> bool {
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    extension.is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

impl Entry {
    fn invalidate(&mut self) {
        self.version += 1;
        if let Some(take) = &mut self.take {
            take.is_stale = true;
        }
    }

    /// What is known of the take in this form, whether or not its file has changed since.
    fn outcome(&self, source: &TakeSource) -> Option<&Result<LoadedTake, String>> {
        self.take.as_ref().filter(|take| take.source == *source)?.outcome.as_ref()
    }

    fn info(&self, source: &TakeSource) -> Option<Result<Arc<TakeInfo>, String>> {
        Some(self.outcome(source)?.as_ref().map(|take| take.info.clone()).map_err(String::clone))
    }
}

/// What happens between compilations.
impl Loader {
    pub fn new(tree: Arc<dyn Tree>, options: TakeOptions) -> Self {
        Self { footprint: Footprint::new(tree), options, entries: Vec::new() }
    }

    pub fn footprint(&self) -> &Footprint {
        &self.footprint
    }

    pub fn options(&self) -> &TakeOptions {
        &self.options
    }

    /// Reads through another tree from now on, which has other texts for these paths.
    pub fn change_tree<'a>(&mut self, tree: Arc<dyn Tree>, paths: impl Iterator<Item = &'a str>) {
        self.footprint.set_tree(tree);
        for id in paths.filter_map(|path| self.footprint.find(path)) {
            self.entries[id.index()].invalidate();
        }
    }

    /// Has the next compilation look at a path that has been written, made or removed.
    pub fn note_changed(&mut self, absolute: &Path) {
        let find = |path: &Path| self.footprint.find_located(path);
        let own = find(absolute);
        for id in own.into_iter().chain(absolute.parent().and_then(find)) {
            self.entries[id.index()].is_noted = true;
        }

        // A folder may have been replaced, with all that is below it.
        let is_folder = |id: &FileId| {
            self.entries[id.index()].reading.is_some_and(|it| it.state == FileState::Folder)
        };
        if let Some(folder) = own.filter(is_folder).map(|id| self.footprint.path(id)) {
            for (id, entry) in (0..).map(FileId).zip(&mut self.entries) {
                entry.is_noted |= self.footprint.path(id).starts_with(folder.as_str());
            }
        }
    }

    /// Gives a new version to all that has changed.
    pub fn begin(&mut self, changes: Changes) {
        let asks_about_all = changes == Changes::Unknown || self.entries.len() <= FEW_FILES;
        let mut suspects = Vec::new();
        let mut changed = Vec::new();
        for (id, entry) in (0..).map(FileId).zip(&mut self.entries) {
            entry.is_used = false;
            let is_noted = std::mem::take(&mut entry.is_noted);
            if std::mem::take(&mut entry.is_unsettled) {
                changed.push(id);
            } else if let Some(reading) = entry.reading.filter(|_| is_noted || asks_about_all) {
                suspects.push((id, reading.stamp));
            }
        }

        let has_changed = parallel::map(&suspects, |&(id, stamp)| self.stamp(id).0 != stamp);
        for (&(id, _), has_changed) in suspects.iter().zip(has_changed) {
            changed.extend(has_changed.then_some(id));
        }
        for id in changed {
            if !self.has_same_listing(id) {
                self.entries[id.index()].invalidate();
            }
        }
    }

    /// Whether a path is a folder that still has the same names. An editor that saves by renaming
    /// changes the folder's stamp each time.
    fn has_same_listing(&mut self, id: FileId) -> bool {
        let checksum = |loader: &Self| {
            let reading = loader.entries[id.index()].reading;
            reading.filter(|it| it.state == FileState::Folder)?.checksum
        };
        checksum(self).is_some_and(|before| self.list(id).is_ok() && checksum(self) == Some(before))
    }

    /// Completes the footprint. Unless the project has errors, the takes that it does not name are
    /// let go. Otherwise they are kept, since half-typed text names fewer for a moment.
    pub fn finish(&mut self, has_errors: bool) {
        for (id, entry) in (0..).map(FileId).zip(&mut self.entries) {
            self.footprint.set_reading(id, entry.reading.filter(|_| entry.is_used));
            if !entry.is_used && !has_errors && (entry.reading.is_some() || entry.take.is_some()) {
                *entry = Entry { version: entry.version + 1, ..Entry::default() };
            }
        }
    }

    pub fn audio(&self, id: FileId) -> Option<&Arc<Audio>> {
        let take = self.entries[id.index()].take.as_ref()?;
        Some(&take.outcome.as_ref()?.as_ref().ok()?.audio)
    }

    /// The takes that the latest compilation wanted, and that are new or may have changed.
    pub fn jobs_for_stale_takes(&self) -> TakeJobs {
        let takes = self.entries.iter().filter(|entry| entry.is_used).flat_map(|entry| &entry.take);
        self.jobs(takes.filter(|take| take.is_stale).map(|take| &take.source))
    }

    /// Takes in what was loaded between compilations. Returns whether any of it is news.
    pub fn remember(&mut self, results: Vec<TakeResult>) -> bool {
        let mut has_news = false;
        for result in results {
            let source = result.source.clone();
            let entry = &self.entries[source.file.index()];
            let is_wanted = entry.take.as_ref().is_some_and(|take| take.source == source);
            let before = entry.info(&source);
            if is_wanted {
                self.store(result);
                let entry = &mut self.entries[source.file.index()];
                if entry.info(&source) != before {
                    entry.version += 1;
                    has_news = true;
                }
            }
        }
        has_news
    }

    fn jobs<'a>(&self, sources: impl Iterator<Item = &'a TakeSource>) -> TakeJobs {
        let job = |source: &TakeSource| {
            let entry = &self.entries[source.file.index()];
            TakeJob {
                source: source.clone(),
                version: entry.version,
                name: self
                    .footprint
                    .path(source.region.as_ref().map_or(source.file, |it| it.recording))
                    .clone(),
                earlier: entry.outcome(source).and_then(|outcome| outcome.clone().ok()),
            }
        };
        TakeJobs {
            tree: self.footprint.tree().clone(),
            options: self.options.clone(),
            jobs: sources.map(job).collect(),
        }
    }

    fn store(&mut self, result: TakeResult) {
        let TakeResult { source, version, reading, is_settled, outcome } = result;
        let entry = &mut self.entries[source.file.index()];
        entry.reading = reading;
        entry.is_unsettled = !is_settled;
        entry.take =
            Some(Take { source, outcome: Some(outcome), is_stale: version != entry.version });
    }

    fn stamp(&self, id: FileId) -> (Option<Stamp>, bool) {
        self.footprint.locate(id).map_or((None, true), |path| Stamp::and_whether_settled(&path))
    }

    /// Reads a file or a folder. Its stamp is taken first, so a write in between is seen later.
    fn read<T>(
        &mut self,
        id: FileId,
        read: impl FnOnce(&dyn Tree, &str) -> (Result<T, String>, Option<u64>, FileState),
    ) -> Result<T, String> {
        let (stamp, is_settled) = self.stamp(id);
        let (result, checksum, state) = read(&**self.footprint.tree(), self.footprint.path(id));
        let entry = &mut self.entries[id.index()];
        entry.reading = Some(Reading { stamp, checksum, state });
        entry.is_unsettled = !is_settled || result.is_err();
        result
    }
}

impl Files for Loader {
    fn id_of(&mut self, path: &str) -> FileId {
        let id = self.footprint.intern(path);
        self.entries.resize_with(self.footprint.path_count(), Entry::default);
        id
    }

    fn path_of(&self, id: FileId) -> &SmolStr {
        self.footprint.path(id)
    }

    fn version(&mut self, id: FileId) -> Version {
        let entry = &mut self.entries[id.index()];
        entry.is_used = true;
        entry.version
    }

    fn has_version(&self, id: FileId, version: Version) -> bool {
        self.entries[id.index()].version == version
    }

    fn list(&mut self, folder: FileId) -> Result<Vec<Listed>, String> {
        let names = self.read(folder, |tree, path| {
            let names = tree.list(path);
            // The system lists a folder in any order, which a sum ignores.
            let hash = |name| Xxh3DefaultBuilder.hash_one(name);
            let checksum =
                names.as_ref().map(|all| all.iter().map(hash).fold(0, u64::wrapping_add));
            let checksum = checksum.ok();
            (names, checksum, FileState::Folder)
        })?;
        let listed = |(name, is_folder): (String, bool)| Listed {
            is_audio: is_audio(&name),
            name,
            is_folder,
        };
        Ok(names.into_iter().map(listed).collect())
    }

    fn read_text(&mut self, file: FileId) -> Result<Text, String> {
        self.read(file, |tree, path| {
            let opened =
                tree.origin(path).and_then(|it| it.open().map_err(|error| unreadable(&error)));
            let bytes = opened.and_then(|file| read_whole(&file));
            let checksum = bytes.as_deref().ok().map(|bytes| stored::fingerprint(bytes) as u64);
            let text = bytes.and_then(|bytes| decode_text(&bytes));
            let is_blank = text.as_ref().is_ok_and(|text| text.text.trim().is_empty());
            (text, checksum, if is_blank { FileState::BlankText } else { FileState::Text })
        })
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<Arc<TakeInfo>, String>> {
        let is_needed = |source: &&TakeSource| {
            let entry = &self.entries[source.file.index()];
            let is_stale = entry.take.as_ref().is_some_and(|take| take.is_stale);
            is_stale || !matches!(entry.outcome(source), Some(Ok(_)))
        };
        let needed: Vec<&TakeSource> = takes.iter().filter(is_needed).collect();
        self.options.begin_batch(needed.len());
        for batch in needed.chunks(TAKES_IN_BATCH) {
            for result in self.jobs(batch.iter().copied()).run() {
                self.store(result);
            }
        }
        takes.iter().filter_map(|source| self.entries[source.file.index()].info(source)).collect()
    }

    fn known_take(&mut self, source: &TakeSource) -> Option<Result<Arc<TakeInfo>, String>> {
        let entry = &mut self.entries[source.file.index()];
        if entry.take.as_ref().is_none_or(|take| take.source != *source) {
            entry.take = Some(Take { source: source.clone(), outcome: None, is_stale: true });
        }
        entry.info(source)
    }

    fn library(&self) -> &'static [(&'static str, &'static str)] {
        spirant_std::MODULES
    }

    fn recipes(&self) -> Vec<Recipe> {
        let mut recipes = Vec::new();
        for recipe in RECIPES {
            let params = recipe.params.iter().map(recipe_param).collect();
            recipes.push(Recipe { name: recipe.name.into(), params });
        }
        recipes
    }

    fn shown_path(&self, path: &str) -> String {
        self.footprint.tree().shown_path(path)
    }

    fn identity(&self, path: &str) -> String {
        self.footprint.tree().identity(path)
    }
}

fn recipe_param(param: &synth::Param) -> RecipeParam {
    let kind = match param.unit {
        synth::Unit::Flag => Kind::Bool,
        synth::Unit::Number => Kind::Measure(Unit::Number),
        synth::Unit::Seconds => Kind::Measure(Unit::Time),
        synth::Unit::Hertz => Kind::Measure(Unit::Freq),
    };
    RecipeParam { name: param.name.into(), kind, low: param.low, high: param.high }
}
