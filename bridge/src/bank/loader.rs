//! Gives the compiler its files, and keeps the takes that it asks for.

use std::collections::HashMap;
use std::sync::Arc;

use spirant_audio::EXTENSIONS;
use spirant_audio::synth::{self, RECIPES};
use spirant_compiler::{Files, Listed, Recipe, RecipeParam, TakeInfo, TakeSource, Text};
use spirant_vm::linker::Fingerprint;
use spirant_vm::program::{Kind, Unit};

use super::footprint::{FileState, Footprint, Reading, Stamp};
use super::takes::{LoadedTake, TakeOptions, load_file, make_stand_in};
use super::text::{decode_text, read_whole};
use super::trees::Tree;
use super::{Audio, parallel};
use crate::stored::{self, unreadable};

#[derive(Clone)]
pub(crate) struct Loaded {
    pub take: LoadedTake,
    /// The take is not read again for as long as its file has this stamp.
    stamp: Option<Stamp>,
}

/// The outcome of loading each take, by [`TakeSource::key`].
pub(crate) type Takes = HashMap<String, Result<Loaded, String>>;

pub(crate) struct Loader<'a> {
    tree: &'a dyn Tree,
    options: &'a TakeOptions,
    /// The takes of the previous compilation, which are reused if their files have not changed.
    earlier: &'a Takes,
    pub takes: Takes,
    pub footprint: Footprint,
    /// The takes that the compiler has asked about without having them loaded.
    pub wanted: Vec<TakeSource>,
}

pub(crate) fn is_audio(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| EXTENSIONS.contains(&extension.to_lowercase().as_str()))
}

/// What the compiler is told of a take that was loaded, or that failed to load.
pub(crate) fn take_info(outcome: &Result<Loaded, String>) -> Result<TakeInfo, String> {
    match outcome {
        Ok(loaded) => Ok(loaded.take.info.clone()),
        Err(cause) => Err(cause.clone()),
    }
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a dyn Tree, earlier: &'a Takes, options: &'a TakeOptions) -> Self {
        Self {
            options,
            tree,
            earlier,
            takes: Takes::new(),
            footprint: Footprint::default(),
            wanted: Vec::new(),
        }
    }

    pub fn audio(&self, take: &TakeSource) -> Option<Arc<Audio>> {
        let loaded = self.takes.get(&take.key())?.as_ref().ok()?;
        Some(loaded.take.audio.clone())
    }

    /// A file's stamp is taken before it is read, so that a write in between shows as a change.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        Stamp::of(&self.tree.locate(path)?)
    }

    fn earlier(&self, take: &TakeSource) -> Option<&Loaded> {
        self.earlier.get(&take.key())?.as_ref().ok()
    }

    fn unchanged(&self, take: &TakeSource, stamp: Option<Stamp>) -> Option<&Loaded> {
        let earlier = self.earlier(take)?;
        (take.synth.is_some() || (stamp.is_some() && earlier.stamp == stamp)).then_some(earlier)
    }

    fn load_one(&self, take: &TakeSource, stamp: Option<Stamp>) -> Result<Loaded, String> {
        if let Some((recipe, settings)) = &take.synth {
            return Ok(Loaded { take: make_stand_in(&take.name, recipe, settings)?, stamp: None });
        }

        // A file that was written a moment ago may be written again without its stamp changing.
        let stamp = stamp.filter(Stamp::is_settled);
        let earlier = self.earlier(take).map(|earlier| &earlier.take);
        let file = self.tree.origin(&take.name)?;
        Ok(Loaded { take: load_file(file, take.storage, self.options, earlier)?, stamp })
    }

    fn add_to_footprint(
        &mut self,
        path: &str,
        stamp: Option<Stamp>,
        fingerprint: Option<Fingerprint>,
        state: FileState,
    ) {
        if let Some(on_disk) = self.tree.locate(path) {
            let shown_path = self.tree.shown_path(path);
            self.footprint.files.insert(on_disk, Reading { shown_path, stamp, fingerprint, state });
        }
    }

    fn read_bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        let file = self.tree.origin(path)?.open().map_err(|error| unreadable(&error))?;
        read_whole(&file)
    }
}

impl Files for Loader<'_> {
    fn list(&mut self, folder: &str) -> Result<Vec<Listed>, String> {
        // A folder may be listed more than once. Its first stamp is kept, so that a change between
        // two listings is seen.
        if let Some(on_disk) = self.tree.locate(folder) {
            let stamp = Stamp::of(&on_disk);
            self.footprint.folders.entry(on_disk).or_insert(stamp);
        }
        let listed = |(name, is_folder): (String, bool)| Listed {
            is_audio: is_audio(&name),
            name,
            is_folder,
        };
        Ok(self.tree.list(folder)?.into_iter().map(listed).collect())
    }

    fn read_text(&mut self, path: &str) -> Result<Text, String> {
        let stamp = self.stamp(path);
        let bytes = self.read_bytes(path);
        let fingerprint = bytes.as_deref().ok().map(stored::fingerprint);
        let text = bytes.and_then(|bytes| decode_text(&bytes));

        let is_blank = text.as_ref().is_ok_and(|text| text.text.trim().is_empty());
        let state = if is_blank { FileState::BlankText } else { FileState::Text };
        self.add_to_footprint(path, stamp, fingerprint, state);
        text
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<TakeInfo, String>> {
        let stamped: Vec<_> = takes.iter().map(|take| (take, self.stamp(&take.name))).collect();
        let to_read = stamped.iter().filter(|(take, stamp)| self.unchanged(take, *stamp).is_none());
        self.options.begin_batch(to_read.count());
        let results = parallel::map(&stamped, |&(take, stamp)| {
            if let Some(earlier) = self.unchanged(take, stamp) {
                return (stamp, Ok(earlier.clone()));
            }
            let outcome = self.load_one(take, stamp);
            self.options.finish_take();
            (stamp, outcome)
        });

        let mut answers = Vec::new();
        for (take, (stamp, outcome)) in takes.iter().zip(results) {
            if take.synth.is_none() {
                let loaded = outcome.as_ref().ok();
                let fingerprint = loaded.map(|loaded| loaded.take.info.fingerprint);
                let is_cut_short = loaded.is_some_and(|loaded| loaded.take.is_cut_short);
                let state = if is_cut_short { FileState::CutAudio } else { FileState::Audio };
                self.add_to_footprint(&take.name, stamp, fingerprint, state);
            }
            answers.push(take_info(&outcome));
            self.takes.insert(take.key(), outcome);
        }
        answers
    }

    fn known_take(&mut self, take: &TakeSource) -> Option<Result<TakeInfo, String>> {
        self.wanted.push(take.clone());
        self.earlier.get(&take.key()).map(take_info)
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
        self.tree.shown_path(path)
    }

    fn identity(&self, path: &str) -> String {
        self.tree.identity(path)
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
