//! The index of a stored bank.

use serde::{Deserialize, Serialize};

use super::program::Program;

#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub(super) program: Program,
    /// One entry for each of the program's audio.
    pub(super) audio: Vec<AudioEntry>,
    /// The blobs that follow the index, in the file's order.
    pub(super) blobs: Vec<Blob>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) has_sections: bool,
}

/// The checksum of a take's blob, and what the blob holds.
#[derive(Serialize, Deserialize)]
pub(super) struct AudioEntry(pub u128, pub Form);

/// A blob's checksum and its size in bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct Blob(pub u128, pub u64);

#[derive(Serialize, Deserialize)]
pub(super) enum Form {
    File,
    Streamed(Vec<SeekPoint>),
    /// Holds the channel count.
    Samples(usize),
    InAnotherBank,
}

/// A packet's timestamp, and the first frame that it decodes to.
#[derive(Serialize, Deserialize)]
pub(super) struct SeekPoint(pub i64, pub usize);
