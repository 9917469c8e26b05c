//! Gives the compiler its files, and keeps the takes that it asks for.

use std::collections::HashMap;
use std::sync::Arc;

use spirant_audio::synth::{self, RECIPES};
use spirant_audio::{Decoded, EXTENSIONS, Origin, decode};
use spirant_compiler::{Files, Listed, Marker, Recipe, RecipeParam, TakeInfo, TakeSource, Text};
use spirant_vm::link::Fingerprint;
use spirant_vm::program::{Envelope, Kind, Unit};

use super::footprint::{FileState, Footprint, Reading, Stamp};
use super::trees::Tree;
use super::{Audio, parallel};
use crate::stored::{self, unreadable};

/// An hour and a half at 48 kHz. A small compressed file could otherwise ask for all of memory.
const LONGEST_TAKE: usize = 1 << 28;
/// A larger file is decoded from the disk, and not from the copy that its fingerprint was taken of.
const LARGEST_HELD: u64 = 64 << 20;

#[derive(Clone)]
pub(crate) struct Loaded {
    pub audio: Arc<Audio>,
    pub info: TakeInfo,
    is_cut_short: bool,
    /// While its file has this one, it is not read again.
    stamp: Option<Stamp>,
}

pub(crate) type Takes = HashMap<String, Result<Loaded, String>>;

pub(super) struct Loader<'a> {
    tree: &'a dyn Tree,
    /// Those of the compilation before.
    earlier: &'a Takes,
    pub takes: Takes,
    pub footprint: Footprint,
}

/// A stand-in's name alone does not say how it is made.
fn key(take: &TakeSource) -> String {
    format!("{take:?}")
}

pub(crate) fn is_audio(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| EXTENSIONS.contains(&ending.to_lowercase().as_str()))
}

fn described(
    decoded: Decoded,
    fingerprint: Fingerprint,
    file: Option<Origin>,
    size: u64,
) -> Loaded {
    let Decoded { clip, envelope, markers, is_cut_short, mut warnings } = decoded;
    // Together, since one short label is too little to tell an encoding by.
    let labels = Vec::from_iter(
        markers
            .iter()
            .map(|marker| Vec::from_iter(marker.label.iter().map(|&byte| byte.max(b' ')))),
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
    Loaded {
        audio: Audio { clip, fingerprint, file, size }.into(),
        info,
        is_cut_short,
        stamp: None,
    }
}

fn make_stand_in(name: &str, recipe: &str, settings: &[(String, f64)]) -> Result<Loaded, String> {
    let clip =
        synth::synthesise(recipe, settings, spirant_vm::hash_name(name)).ok_or("cannot be made")?;
    let bytes = clip.to_bytes();
    Ok(described(clip.into(), stored::fingerprint(&bytes), None, bytes.len() as u64))
}

/// `earlier` is given back if the file has its bytes.
pub(crate) fn load_file(
    file: Origin,
    is_streamed: bool,
    earlier: Option<&Loaded>,
) -> Result<Loaded, String> {
    let (bytes, mut held) = (file.open().map_err(|error| unreadable(&error))?, Vec::new());
    let is_held = !is_streamed && bytes.size() <= LARGEST_HELD;
    let hold = |piece: &[u8]| {
        held.extend_from_slice(if is_held { piece } else { &[] });
        Ok(())
    };
    let fingerprint =
        stored::fingerprint_through(&bytes, hold).map_err(|error| unreadable(&error))?;
    if let Some(earlier) = earlier.filter(|earlier| earlier.audio.fingerprint == fingerprint) {
        return Ok(earlier.clone());
    }
    let decoded = match is_streamed {
        true => decode(&file, true, spirant_vm::limits::RECORDING_FRAMES as usize),
        false => {
            decode(&if is_held { Origin::memory(held) } else { file.clone() }, false, LONGEST_TAKE)
        }
    };
    Ok(described(
        decoded.map_err(|error| error.to_string())?,
        fingerprint,
        Some(file),
        bytes.size(),
    ))
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a dyn Tree, earlier: &'a Takes) -> Self {
        Self { tree, earlier, takes: Takes::new(), footprint: Footprint::default() }
    }

    pub fn audio(&self, take: &TakeSource) -> Option<Arc<Audio>> {
        self.takes.get(&key(take))?.as_ref().ok().map(|loaded| loaded.audio.clone())
    }

    /// Taken before a file is read, so that a write in between shows as a change.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        Stamp::of(&self.tree.locate(path)?)
    }

    fn load_one(&self, take: &TakeSource, stamp: Option<Stamp>) -> Result<Loaded, String> {
        let earlier = self.earlier.get(&key(take)).and_then(|earlier| earlier.as_ref().ok());
        match (earlier, &take.synth) {
            (Some(earlier), synth)
                if synth.is_some() || (stamp.is_some() && earlier.stamp == stamp) =>
            {
                Ok(earlier.clone())
            }
            (_, Some((recipe, settings))) => make_stand_in(&take.name, recipe, settings),
            (_, None) => {
                let stamp = stamp.filter(Stamp::is_settled);
                Ok(Loaded {
                    stamp,
                    ..load_file(self.tree.origin(&take.name)?, take.is_streamed, earlier)?
                })
            }
        }
    }

    fn note(
        &mut self,
        path: &str,
        stamp: Option<Stamp>,
        fingerprint: Option<Fingerprint>,
        state: FileState,
    ) {
        let reading = |located| {
            (located, Reading { shown_path: self.tree.shown_path(path), stamp, fingerprint, state })
        };
        self.footprint.files.extend(self.tree.locate(path).map(reading));
    }
}

impl Files for Loader<'_> {
    fn list(&mut self, folder: &str) -> Result<Vec<Listed>, String> {
        let stamp = self.stamp(folder);
        self.footprint.folders.extend(self.tree.locate(folder).map(|located| (located, stamp)));
        let listed = |(name, is_folder): (String, bool)| Listed {
            is_audio: is_audio(&name),
            name,
            is_folder,
        };
        Ok(self.tree.list(folder)?.into_iter().map(listed).collect())
    }

    fn read_text(&mut self, path: &str) -> Result<Text, String> {
        let stamp = self.stamp(path);
        let read = |file: Origin| {
            super::text::read_whole(&file.open().map_err(|error| unreadable(&error))?)
        };
        let bytes = self.tree.origin(path).and_then(read);
        let fingerprint = bytes.as_deref().ok().map(stored::fingerprint);
        let text = bytes.and_then(|bytes| super::text::decode_text(&bytes));
        let is_blank = text.as_ref().is_ok_and(|text| text.text.trim().is_empty());
        self.note(
            path,
            stamp,
            fingerprint,
            if is_blank { FileState::BlankText } else { FileState::Text },
        );
        text
    }

    fn load(&mut self, takes: &[TakeSource]) -> Vec<Result<TakeInfo, String>> {
        let new = Vec::from_iter(takes.iter().filter(|take| !self.takes.contains_key(&key(take))));
        let results = parallel::map(&new, |take| {
            let stamp = self.stamp(&take.name);
            (stamp, self.load_one(take, stamp))
        });
        for (take, (stamp, loaded)) in new.into_iter().zip(results) {
            if take.synth.is_none() {
                let state = if loaded.as_ref().is_ok_and(|loaded| loaded.is_cut_short) {
                    FileState::CutAudio
                } else {
                    FileState::Audio
                };
                self.note(
                    &take.name,
                    stamp,
                    loaded.as_ref().ok().map(|loaded| loaded.audio.fingerprint),
                    state,
                );
            }
            self.takes.insert(key(take), loaded);
        }
        takes.iter().map(|take| self.takes[&key(take)].clone().map(|loaded| loaded.info)).collect()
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
