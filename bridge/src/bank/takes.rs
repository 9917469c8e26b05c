//! Loads one take of a project, from its file or its recipe.

use std::sync::Arc;

use spirant_audio::{Decoded, Origin, decode, synth};
use spirant_compiler::{Marker, Storage, TakeInfo, Text};
use spirant_vm::limits;
use spirant_vm::program::{Envelope, Fingerprint};

use super::Audio;
use super::text::decode_text;
use crate::stored::{self, unreadable};

/// The most frames of a take that is not streamed: an hour and a half at 48 kHz. A small compressed
/// file could otherwise ask for all of memory.
const MAX_FRAMES_IN_MEMORY: usize = 1 << 28;
/// A file up to this size is read once, for both its fingerprint and its decoding. A larger one is
/// decoded from the disk.
const MAX_BUFFERED_BYTES: u64 = 64 << 20;

/// How all the takes of a project are loaded.
#[derive(Clone, Default)]
pub(crate) struct TakeOptions {}

impl TakeOptions {
    /// Is told how many takes are about to be read or made.
    pub fn begin_batch(&self, _count: usize) {}

    /// Is told of each take of the batch that is done, on the thread that loaded it.
    pub fn finish_take(&self) {}
}

#[derive(Clone)]
pub(crate) struct LoadedTake {
    pub audio: Arc<Audio>,
    pub info: TakeInfo,
    pub is_cut_short: bool,
}

impl LoadedTake {
    /// `size` is that of the file, or of a stand-in's samples, in bytes.
    fn new(decoded: Decoded, fingerprint: Fingerprint, file: Option<Origin>, size: u64) -> Self {
        let Decoded { clip, envelope, markers, is_cut_short, mut warnings } = decoded;
        let markers = decode_markers(&markers, &mut warnings);
        let loop_points = clip.loop_points();
        let info = TakeInfo {
            fingerprint,
            frames: clip.frames() as u32,
            rate: clip.rate(),
            loop_points: loop_points.start as u32..loop_points.end as u32,
            envelope: Envelope::new(envelope.window, &envelope.peaks),
            markers,
            warnings,
        };
        let audio = Audio::new(clip, file, size);
        Self { audio, info, is_cut_short }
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

pub(crate) fn make_stand_in(
    name: &str,
    recipe: &str,
    settings: &[(String, f64)],
) -> Result<LoadedTake, String> {
    let seed = spirant_vm::hash_name(name);
    let clip = synth::synthesise(recipe, settings, seed).ok_or("cannot be made")?;
    let bytes = clip.to_bytes();
    Ok(LoadedTake::new(clip.into(), stored::fingerprint(&bytes), None, bytes.len() as u64))
}

/// Decodes a file, unless it still has the bytes that `earlier` was decoded from.
pub(crate) fn load_file(
    file: Origin,
    storage: Storage,
    _options: &TakeOptions,
    earlier: Option<&LoadedTake>,
) -> Result<LoadedTake, String> {
    let is_streamed = storage.is_streamed();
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
    if let Some(earlier) = earlier.filter(|earlier| earlier.info.fingerprint == fingerprint) {
        return Ok(earlier.clone());
    }

    let origin = if is_buffered { Origin::memory(buffer) } else { file.clone() };
    let max_frames =
        if is_streamed { limits::RECORDING_FRAMES as usize } else { MAX_FRAMES_IN_MEMORY };
    let decoded = decode(&origin, is_streamed, max_frames).map_err(|error| error.to_string())?;
    Ok(LoadedTake::new(decoded, fingerprint, Some(file), bytes.size()))
}
