//! The `.capture` format: the game's calls in the order it made them, and the frames on which they landed.
//! `docs/formats.md` states it.
//!
//! Everything goes by name, so that it still means something to edited scripts.

#[cfg(feature = "compiler")]
pub(crate) mod reader;
pub(crate) mod writer;

use serde::{Deserialize, Serialize};
use spirant_vm::link::{Fingerprint, UnitId};

use crate::format::v1;
use crate::stored::Format;
use crate::{Capacities, Layout, Name, Quality};

const FORMAT: Format = Format { name: "capture", magic: *b"SPIRCAPT", version: 1 };
/// Unpacked.
const LARGEST_BLOCK: usize = 256 << 20;

/// Only good for telling the emitters of one capture apart.
pub(crate) type EmitterId = u64;
/// Its number and its slot.
pub(crate) type VoiceId = (u64, u32);

#[derive(Serialize, Deserialize)]
pub(crate) enum Record {
    Begin(Box<Beginning>),
    /// With its name, if it has one.
    Emitter(EmitterId, Option<Name>),
    Remove(EmitterId),
    Transfer(EmitterId, EmitterId),
    Set(Option<EmitterId>, Name, Datum),
    /// With the voice's number.
    Start(u64, EmitterId, Routine, Vec<(Option<String>, Datum)>),
    Stop(VoiceId, Option<f64>),
    StopSound(EmitterId, Name, Option<f64>),
    Restart(VoiceId),
    Pause(String, bool),
    /// Position, velocity, forward and up.
    Place(Option<EmitterId>, [[f32; 3]; 4]),
    Favour(EmitterId, bool),
    Language(String),
    /// The calls above, since the last of these, are sent as one batch.
    Update,
    /// With the bank's name and digest.
    Add(UnitId, String, Fingerprint),
    Drop(UnitId),
    Reload(UnitId, Fingerprint),
    Refusal(String),
    /// As `Update`, for these four.
    Swap,
    /// The number of a batch, counting both kinds from 0, and its frame.
    Landed(u64, u64),
    /// Every batch that landed before this frame has been noted.
    Reached(u64),
    /// The frames of the whole, and how many events of the frame after them belong to it.
    End(u64, u64),
    /// A bank on one side of a reload: its digest, its program, and the fingerprints of its audio.
    Version(Fingerprint, Box<v1::Program>, Vec<Fingerprint>),
    /// Audio that a reload brought or took away, with its channel count.
    Samples(Fingerprint, usize, #[serde(with = "serde_bytes")] Vec<u8>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Beginning {
    pub bank: String,
    pub digest: Fingerprint,
    pub rate: u32,
    pub seed: u64,
    #[serde(with = "StoredQuality")]
    pub quality: Quality,
    #[serde(with = "StoredLayout")]
    pub layout: Layout,
    #[serde(with = "StoredCapacities")]
    pub capacities: Capacities,
    pub simd: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Routine {
    Sound(Name),
    Scene(Name),
    Test(Name),
}

/// A [`crate::Value`].
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Datum {
    Int(i64),
    Number(f64),
    Bool(bool),
    Name(Name),
    Emitter([EmitterId; 1]),
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Quality")]
enum StoredQuality {
    High,
    Fast,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Layout")]
enum StoredLayout {
    Mono,
    Stereo,
    Surround51,
    Surround71,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Capacities")]
struct StoredCapacities {
    emitters: usize,
    voices: usize,
    audible_takes: usize,
    streams: usize,
    events: usize,
    starts_per_update: usize,
    timed_updates: usize,
    instructions: u64,
}
