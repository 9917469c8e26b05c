//! What logic knows of the recordings: lengths, levels, cues and words, but no samples.

use std::ops::Range;

use smol_str::SmolStr;

use super::envelope::Envelope;
use crate::op::{AudioId, LanguageId, TextId};

/// One frame of a recording, in a position or a step. Both have 32 bits of fraction.
pub const ONE_FRAME: u64 = 1 << 32;

/// A hash of the contents of an audio file, and of how it is encoded.
pub type Fingerprint = u128;

/// The slots of a take, as registers hold it.
pub mod take {
    pub const RECORDING: usize = 0;
    pub const PITCH: usize = 1;
    pub const VOLUME: usize = 2;
    pub const OFFSET: usize = 3;
    pub const ATTACK: usize = 4;
    pub const LOOPED: usize = 5;
    /// The slots from here on say where the take was picked, and `==` ignores them.
    pub const TAG: usize = 6;
    pub const BUCKET: usize = 7;
    pub const WIDTH: usize = 8;

    /// Returns how long a take lasts at its own pitch and offset, if all its audio lasts `seconds`.
    pub fn length(slots: &[f64; WIDTH], seconds: f64) -> f64 {
        (seconds - slots[OFFSET].max(0.0)).max(0.0) / crate::math::speed(slots[PITCH])
    }
}

/// A file as a script names it. Which audio it plays can change, with the language or a reload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// Its path from the project's root.
    pub name: SmolStr,
    pub audio: AudioId,
    /// What plays in its place in other languages.
    pub dubs: Box<[(LanguageId, AudioId)]>,
    /// The linker sets this once its audio has been freed. It then plays as `none`.
    pub is_gone: bool,
}

/// A file or a stand-in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audio {
    /// Its path from the project's root.
    pub name: SmolStr,
    pub fingerprint: Fingerprint,
    pub frames: u32,
    pub rate: u32,
    pub loop_points: Range<u32>,
    pub envelope: Envelope,
    /// The cues are in the order of their starts.
    pub cues: Box<[Cue]>,
    /// Whether none of it is in memory, so that its takes start a fixed time late.
    pub starts_late: bool,
    /// In hundredths of LUFS. It is only measured for the takes of buckets with `normalize`.
    pub loudness: Option<i16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cue {
    /// Where it starts and ends, as positions in the recording.
    pub start: u64,
    pub end: u64,
    /// A cue's name, or a subtitle's key.
    pub text: TextId,
    pub is_subtitle: bool,
}

/// Returns the form in which language codes are compared: lower case, with `-` for `_` or a space.
pub fn folded_language(code: &str) -> String {
    code.to_lowercase().replace(['_', ' '], "-")
}

impl Recording {
    /// Returns its audio in every language.
    pub fn all_audio(&self) -> impl Iterator<Item = AudioId> {
        self.dubs.iter().map(|&(_, dub)| dub).chain([self.audio])
    }

    pub fn has(&self, audio: AudioId) -> bool {
        self.all_audio().any(|own| own == audio)
    }

    pub fn audio_in(&self, language: LanguageId) -> AudioId {
        self.dubs.iter().find(|(spoken, _)| *spoken == language).map_or(self.audio, |&(_, dub)| dub)
    }
}

impl Audio {
    /// Whether `synth` made it up.
    pub fn is_stand_in(&self) -> bool {
        self.name.starts_with("synth/")
    }

    pub fn seconds_at(&self, position: u64) -> f64 {
        position as f64 / ONE_FRAME as f64 / f64::from(self.rate)
    }
}
