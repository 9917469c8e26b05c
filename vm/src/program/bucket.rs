//! Buckets of takes.

use std::sync::Arc;

use super::audio::take;
use crate::op::{BucketId, RecordingId, SoundId, TextId};

#[derive(Clone, Debug, PartialEq)]
pub struct Bucket {
    pub name: String,
    /// A bucket has none once its bank has been dropped.
    pub entries: Arc<[Entry]>,
    pub order: Order,
    /// The ranges from which each pick gets a random volume and pitch.
    pub volume: [f64; 2],
    pub pitch: [f64; 2],
    /// How many seconds early its cues are sent, unless they are named in `leads`.
    pub lead: f64,
    pub leads: Vec<(TextId, f64)>,
    /// The loudness in LUFS that each take is brought to.
    pub normalize: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// By weight, among all but the latest `avoid` picks.
    Random {
        avoid: u16,
    },
    Shuffle,
    Cycle,
}

/// One take or sound of a bucket.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub choice: Choice,
    pub weight: f64,
    pub tag: f64,
    pub volume: f64,
    pub pitch: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Choice {
    Recording(RecordingId),
    Sound(SoundId),
}

impl Choice {
    pub fn recording(self) -> Option<RecordingId> {
        if let Self::Recording(id) = self { Some(id) } else { None }
    }

    /// Returns the first slot of a take. A sound is told from a recording by its sign.
    #[inline]
    pub fn to_value(self) -> f64 {
        match self {
            Self::Recording(id) => id.to_value(),
            Self::Sound(id) => -id.to_value(),
        }
    }

    /// Returns the sound that stands in the first slot of a take, if one does.
    #[inline]
    pub fn sound_in(value: f64) -> Option<SoundId> {
        SoundId::from_value(-value)
    }
}

impl Entry {
    /// Returns the entry as registers hold a take. `volume` and `pitch` are its bucket's.
    #[inline]
    pub fn to_slots(&self, bucket: BucketId, volume: f64, pitch: f64) -> [f64; take::WIDTH] {
        let mut slots = [0.0; take::WIDTH];
        slots[take::RECORDING] = self.choice.to_value();
        slots[take::VOLUME] = self.volume + volume;
        slots[take::PITCH] = self.pitch + pitch;
        slots[take::TAG] = self.tag;
        slots[take::BUCKET] = bucket.to_value();
        slots
    }
}
