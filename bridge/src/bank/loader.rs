//! Gives the compiler its files, and keeps the takes that it asks for.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use spirant_audio::synth::{self, RECIPES};
use spirant_audio::{Clip, EXTENSIONS, decode};
use spirant_compiler::{Files, Listed, Recipe, RecipeParam, TakeInfo, TakeSource};
use spirant_vm::program::{Kind, Unit};

use super::trees::Tree;

/// An hour and a half at 48 kHz. A small compressed file could otherwise ask for all of memory.
const LONGEST_TAKE: usize = 1 << 28;

type Loaded = Result<(Arc<Clip>, Vec<String>), String>;

pub(super) struct Loader<'a> {
    tree: &'a dyn Tree,
    loaded: HashMap<String, Loaded>,
}

/// A stand-in's name alone does not say how it is made.
fn key(take: &TakeSource) -> String {
    format!("{take:?}")
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a dyn Tree) -> Self {
        Self { tree, loaded: HashMap::new() }
    }

    pub fn clip(&self, take: &TakeSource) -> Option<Arc<Clip>> {
        self.loaded.get(&key(take))?.as_ref().ok().map(|(clip, _)| clip.clone())
    }

    fn load_one(&self, take: &TakeSource) -> Loaded {
        if let Some((recipe, settings)) = &take.synth {
            let clip = synth::synthesise(recipe, settings, spirant_vm::hash_name(&take.name));
            return Ok((clip.ok_or("cannot be made")?.into(), Vec::new()));
        }
        let longest =
            if take.is_streamed { spirant_vm::limits::RECORDING_FRAMES as usize } else { LONGEST_TAKE };
        let decoded = decode(&self.tree.origin(&take.name)?, take.is_streamed, longest)
            .map_err(|error| error.to_string())?;
        Ok((decoded.clip.into(), decoded.warnings))
    }

    fn load_side_by_side(&self, takes: &[&TakeSource]) -> Vec<(String, Loaded)> {
        let next = AtomicUsize::new(0);
        let work = || {
            Vec::from_iter(
                std::iter::from_fn(|| takes.get(next.fetch_add(1, Relaxed)))
                    .map(|take| (key(take), self.load_one(take))),
            )
        };
        if takes.len() < 2 {
            return work();
        }
        let helpers = 1..std::thread::available_parallelism().map_or(1, usize::from).min(takes.len());
        std::thread::scope(|scope| {
            let helpers: Vec<_> =
                helpers.filter_map(|_| std::thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
            work()
                .into_iter()
                .chain(helpers.into_iter().flat_map(|helper| helper.join().unwrap_or_default()))
                .collect()
        })
    }
}

impl Files for Loader<'_> {
    fn list(&mut self, folder: &str) -> Result<Vec<Listed>, String> {
        let is_audio = |name: &str| {
            name.rsplit_once('.')
                .is_some_and(|(_, ending)| EXTENSIONS.contains(&ending.to_lowercase().as_str()))
        };
        Ok(self
            .tree
            .list(folder)?
            .into_iter()
            .map(|(name, is_folder)| Listed { is_audio: is_audio(&name), name, is_folder })
            .collect())
    }

    fn read_script(&mut self, path: &str) -> Result<String, String> {
        super::text::decode_text(&self.tree.read(path)?)
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<TakeInfo, String>> {
        let new: Vec<&TakeSource> =
            takes.iter().filter(|take| !self.loaded.contains_key(&key(take))).collect();
        let loaded = self.load_side_by_side(&new);
        self.loaded.extend(loaded);
        let info = |take| {
            let (clip, warnings) = self.loaded.get(&key(take)).cloned().ok_or("could not be loaded")??;
            let loop_points = clip.loop_points().start as u32..clip.loop_points().end as u32;
            Ok(TakeInfo { loop_points, frames: clip.frames() as u32, rate: clip.rate(), warnings })
        };
        takes.iter().map(info).collect()
    }

    fn library(&self) -> &'static [(&'static str, &'static str)] {
        spirant_std::MODULES
    }

    fn recipes(&self) -> Vec<Recipe> {
        let param = |param: &synth::Param| {
            let kind = match param.unit {
                synth::Unit::Flag => Kind::Bool,
                synth::Unit::Number => Kind::Measure(Unit::Number),
                synth::Unit::Seconds => Kind::Measure(Unit::Time),
                synth::Unit::Hertz => Kind::Measure(Unit::Freq),
            };
            RecipeParam { name: param.name.into(), kind, low: param.low, high: param.high }
        };
        RECIPES
            .iter()
            .map(|recipe| Recipe {
                name: recipe.name.into(),
                params: recipe.params.iter().map(param).collect(),
            })
            .collect()
    }

    fn shown_path(&self, path: &str) -> String {
        self.tree.shown_path(path)
    }

    fn identity(&self, path: &str) -> String {
        self.tree.identity(path)
    }
}
