//! Gives the compiler its files, and keeps the takes that it asks for.

use std::collections::HashMap;
use std::sync::Arc;

use spirant_audio::synth::{self, RECIPES};
use spirant_audio::{Decoded, EXTENSIONS, Origin, decode};
use spirant_compiler::{Files, Listed, Marker, Recipe, RecipeParam, TakeInfo, TakeSource, Text};
use spirant_vm::limits;
use spirant_vm::linker::Fingerprint;
use spirant_vm::program::{Envelope, Kind, Unit};

use super::footprint::{FileState, Footprint, Reading, Stamp};
use super::text::{decode_text, read_whole};
use super::trees::Tree;
use super::{Audio, parallel};
use crate::stored::{self, unreadable};

/// The most frames of a take that is not streamed: an hour and a half at 48 kHz. A small compressed
/// file could otherwise ask for all of memory.
const MAX_FRAMES_IN_MEMORY: usize = 1 << 28;
/// A file up to this size is read once, for both its fingerprint and its decoding. A larger one is
/// decoded from the disk.
const MAX_BUFFERED_BYTES: u64 = 64 << 20;

#[derive(Clone)]
pub(crate) struct Loaded {
    pub audio: Arc<Audio>,
    pub info: TakeInfo,
    is_cut_short: bool,
    /// The take is not read again for as long as its file has this stamp.
    stamp: Option<Stamp>,
}

/// The outcome of loading each take, by [`TakeSource::key`].
pub(crate) type Takes = HashMap<String, Result<Loaded, String>>;

pub(crate) struct Loader<'a> {
    tree: &'a dyn Tree,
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
        Ok(loaded) => Ok(loaded.info.clone()),
        Err(cause) => Err(cause.clone()),
    }
}

impl Loaded {
    /// `size` is that of the file, or of a stand-in's samples, in bytes.
    fn new(decoded: Decoded, fingerprint: Fingerprint, file: Option<Origin>, size: u64) -> Self {
        let Decoded { clip, envelope, markers, is_cut_short, mut warnings } = decoded;
        let markers = decode_markers(&markers, &mut warnings);
        let loop_points = clip.loop_points();
        let info = TakeInfo {
            frames: clip.frames() as u32,
            rate: clip.rate(),
            loop_points: loop_points.start as u32..loop_points.end as u32,
            envelope: Envelope { window: envelope.window, peaks: envelope.peaks.into() },
            markers,
            warnings,
        };
        let audio = Arc::new(Audio { clip, fingerprint, file, size });
        Self { audio, info, is_cut_short, stamp: None }
    }
}

/// Turns the markers' labels into text. They are decoded together, one to a line, because a single
/// short label is too little to tell an encoding by.
fn decode_markers(markers: &[spirant_audio::Marker], warnings: &mut Vec<String>) -> Vec<Marker> {
    // Control characters become spaces, so that no label holds a line end.
    let on_one_line =
        |marker: &spirant_audio::Marker| marker.label.iter().map(|&byte| byte.max(b' ')).collect();
    let lines: Vec<Vec<u8>> = markers.iter().map(on_one_line).collect();
    let (text, problem) = match decode_text(&lines.join(&b'\n')) {
        Ok(Text { text, guess }) => (text, guess.map(|(_, guess)| guess)),
        Err(cause) => (String::new(), Some(cause)),
    };
    if let Some(problem) = problem {
        warnings.push(format!("has markers whose text {problem}"));
    }

    let mut labels = text.split('\n');
    let mut decoded = Vec::new();
    for marker in markers {
        decoded.push(Marker {
            label: labels.next().unwrap_or_default().into(),
            frames: marker.frame..marker.frame.saturating_add(marker.length),
        });
    }
    decoded
}

fn make_stand_in(name: &str, recipe: &str, settings: &[(String, f64)]) -> Result<Loaded, String> {
    let seed = spirant_vm::hash_name(name);
    let clip = synth::synthesise(recipe, settings, seed).ok_or("cannot be made")?;
    let bytes = clip.to_bytes();
    Ok(Loaded::new(clip.into(), stored::fingerprint(&bytes), None, bytes.len() as u64))
}

/// Decodes a file, unless it still has the bytes that `earlier` was decoded from.
pub(crate) fn load_file(
    file: Origin,
    is_streamed: bool,
    earlier: Option<&Loaded>,
) -> Result<Loaded, String> {
    let bytes = file.open().map_err(|error| unreadable(&error))?;
    let is_buffered = !is_streamed && bytes.size() <= MAX_BUFFERED_BYTES;
    let mut buffer = Vec::new();
    let keep = |piece: &[u8]| {
        if is_buffered {
            buffer.extend_from_slice(piece);
        }
        Ok(())
    };
    let fingerprint =
        stored::fingerprint_through(&bytes, keep).map_err(|error| unreadable(&error))?;
    if let Some(earlier) = earlier.filter(|earlier| earlier.audio.fingerprint == fingerprint) {
        return Ok(earlier.clone());
    }

    let origin = if is_buffered { Origin::memory(buffer) } else { file.clone() };
    let max_frames =
        if is_streamed { limits::RECORDING_FRAMES as usize } else { MAX_FRAMES_IN_MEMORY };
    let decoded = decode(&origin, is_streamed, max_frames).map_err(|error| error.to_string())?;
    Ok(Loaded::new(decoded, fingerprint, Some(file), bytes.size()))
}

impl<'a> Loader<'a> {
    pub fn new(tree: &'a dyn Tree, earlier: &'a Takes) -> Self {
        Self {
            tree,
            earlier,
            takes: Takes::new(),
            footprint: Footprint::default(),
            wanted: Vec::new(),
        }
    }

    pub fn audio(&self, take: &TakeSource) -> Option<Arc<Audio>> {
        let loaded = self.takes.get(&take.key())?.as_ref().ok()?;
        Some(loaded.audio.clone())
    }

    /// A file's stamp is taken before it is read, so that a write in between shows as a change.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        Stamp::of(&self.tree.locate(path)?)
    }

    fn load_one(&self, take: &TakeSource, stamp: Option<Stamp>) -> Result<Loaded, String> {
        let earlier = self.earlier.get(&take.key()).and_then(|earlier| earlier.as_ref().ok());
        if let Some(earlier) = earlier {
            let is_unchanged = take.synth.is_some() || (stamp.is_some() && earlier.stamp == stamp);
            if is_unchanged {
                return Ok(earlier.clone());
            }
        }
        if let Some((recipe, settings)) = &take.synth {
            return make_stand_in(&take.name, recipe, settings);
        }

        // A file that was written a moment ago may be written again without its stamp changing.
        let stamp = stamp.filter(Stamp::is_settled);
        let loaded = load_file(self.tree.origin(&take.name)?, take.is_streamed, earlier)?;
        Ok(Loaded { stamp, ..loaded })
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
        let results = parallel::map(takes, |take| {
            let stamp = self.stamp(&take.name);
            (stamp, self.load_one(take, stamp))
        });

        let mut answers = Vec::new();
        for (take, (stamp, outcome)) in takes.iter().zip(results) {
            if take.synth.is_none() {
                let loaded = outcome.as_ref().ok();
                let fingerprint = loaded.map(|loaded| loaded.audio.fingerprint);
                let is_cut_short = loaded.is_some_and(|loaded| loaded.is_cut_short);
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
