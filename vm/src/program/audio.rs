//! What logic knows of the recordings: lengths, levels, cues and words, but no samples.

use std::ops::Range;
use std::sync::Arc;

use crate::op::{AudioId, LanguageId, TextId};

/// One frame of a recording, in a position or step.
pub const ONE_FRAME: u64 = 1 << 32;

/// What a script names. Which audio that is can change, with the language and with a reload.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording {
    /// Its path from the project's root.
    pub name: String,
    pub audio: AudioId,
    /// What plays in its place in other languages.
    pub dubs: Vec<(LanguageId, AudioId)>,
    /// Its audio has been freed, and it plays as `none`.
    pub is_gone: bool,
}

/// A file or a stand-in.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Its path from the project's root.
    pub name: String,
    pub frames: u32,
    pub rate: u32,
    pub loop_points: Range<u32>,
    pub envelope: Envelope,
    /// In the order of their starts.
    pub cues: Vec<Cue>,
}

/// The peak of each stretch of `window` frames, with `u16::MAX` for full scale.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    pub window: u32,
    pub peaks: Arc<[u16]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cue {
    /// Positions in the recording.
    pub start: u64,
    pub end: u64,
    /// A cue's name, or a subtitle's key.
    pub text: TextId,
    pub is_subtitle: bool,
}

/// A row of the strings table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Translation {
    pub key: String,
    /// Only the languages that have a text. The first stands in for those that have none.
    pub texts: Vec<(LanguageId, String)>,
}

/// Codes are the same in any letter case, and with `_` or a space for `-`.
pub fn folded_language(code: &str) -> String {
    code.to_lowercase().replace(['_', ' '], "-")
}

impl Recording {
    pub fn has(&self, audio: AudioId) -> bool {
        self.audio == audio || self.dubs.iter().any(|&(_, dub)| dub == audio)
    }

    pub fn audio_in(&self, language: LanguageId) -> AudioId {
        self.dubs.iter().find(|(spoken, _)| *spoken == language).map_or(self.audio, |&(_, dub)| dub)
    }
}

impl Audio {
    pub fn seconds_at(&self, position: u64) -> f64 {
        position as f64 / ONE_FRAME as f64 / f64::from(self.rate)
    }
}

impl Envelope {
    /// A straight line between the middles of the windows.
    pub fn at(&self, position: u64) -> f64 {
        let along =
            (position as f64 / ONE_FRAME as f64 / f64::from(self.window.max(1)) - 0.5).max(0.0);
        let peak = |index: usize| {
            f64::from(self.peaks.get(index).or(self.peaks.last()).copied().unwrap_or(0))
        };
        let (from, to) = (peak(along as usize), peak(along as usize + 1));
        (from + (to - from) * along.fract()) / f64::from(u16::MAX)
    }
}
