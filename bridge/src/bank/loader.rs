//! Gives the compiler its files, and keeps the takes that it asks for.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use spirant_audio::synth::{self, RECIPES};
use spirant_audio::{Clip, Decoded, EXTENSIONS, decode};
use spirant_compiler::{Files, Listed, Marker, Recipe, RecipeParam, TakeInfo, TakeSource, Text};
use spirant_vm::program::{Envelope, Kind, Unit};

use super::trees::Tree;

/// An hour and a half at 48 kHz. A small compressed file could otherwise ask for all of memory.
const LONGEST_TAKE: usize = 1 << 28;

type Loaded = Result<(Arc<Clip>, TakeInfo), String>;

pub(super) struct Loader<'a> {
    tree: &'a dyn Tree,
    loaded: HashMap<String, Loaded>,
}

/// A stand-in's name alone does not say how it is made.
fn key(take: &TakeSource) -> String {
    format!("{take:?}")
}

fn described(Decoded { clip, envelope, markers, mut warnings }: Decoded) -> (Arc<Clip>, TakeInfo) {
    // Together, since one short label is too little to tell an encoding by.
    let labels = Vec::from_iter(
        markers.iter().map(|marker| Vec::from_iter(marker.label.iter().map(|&byte| byte.max(b' ')))),
    );
    let labels = super::text::decode_text(&labels.join(&b'\n'))
        .unwrap_or_else(|cause| Text { text: String::new(), guess: Some((0, cause)) });
    warnings.extend(labels.guess.map(|(_, guess)| format!("has markers whose text {guess}")));
    let marker = |(marker, label): (&spirant_audio::Marker, &str)| Marker {
        label: label.into(),
        frames: marker.frame..marker.frame.saturating_add(marker.length),
    };
    let info = TakeInfo {
        frames: clip.frames() as u32,
        rate: clip.rate(),
        loop_points: clip.loop_points().start as u32..clip.loop_points().end as u32,
        envelope: Envelope { window: envelope.window, peaks: envelope.peaks.into() },
        markers: markers
            .iter()
            .zip(labels.text.split('\n').chain(std::iter::repeat("")))
            .map(marker)
            .collect(),
        warnings,
    };
    (clip.into(), info)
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
            return Ok(described(clip.ok_or("cannot be made")?.into()));
        }
        let longest =
            if take.is_streamed { spirant_vm::limits::RECORDING_FRAMES as usize } else { LONGEST_TAKE };
        let decoded = decode(&self.tree.origin(&take.name)?, take.is_streamed, longest)
            .map_err(|error| error.to_string())?;
        Ok(described(decoded))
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

    fn read_text(&mut self, path: &str) -> Result<Text, String> {
        super::text::decode_text(&self.tree.read(path)?)
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<TakeInfo, String>> {
        let new: Vec<&TakeSource> =
            takes.iter().filter(|take| !self.loaded.contains_key(&key(take))).collect();
        let loaded = self.load_side_by_side(&new);
        self.loaded.extend(loaded);
        let info = |take| Ok(self.loaded.get(&key(take)).cloned().ok_or("could not be loaded")??.1);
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
