//! What crosses between a stream slot and the streamer, through wait-free rings.

use std::io::ErrorKind;
use std::sync::Arc;

use crate::clip::Clip;
use crate::decode::DecodeError;

pub(super) const CHUNK_FRAMES: usize = 512;

/// Tells the streamer what a slot is playing now. It replaces the request before it.
#[derive(Clone, Default)]
pub(super) struct Request {
    /// Counts the takes that have used the slot, so that an earlier take's chunks can be ignored.
    pub generation: u64,
    /// This is `None` once the take is over, which makes the streamer close its file.
    pub clip: Option<Arc<Clip>>,
    /// The first frame to send, counted along the take as it plays.
    pub first_frame: u64,
    /// The frame from which to decode. If it is earlier, the slot decodes those frames from an Opus
    /// head. The streamer decodes them too, so that it goes on from exactly the same state.
    pub first_decoded: u64,
    pub looped: bool,
}

/// The next frames of a stream.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    /// The generation of the request that this chunk answers.
    pub generation: u64,
    pub channels: [[f32; CHUNK_FRAMES]; 2],
}

/// Ends the answer to a request, after the last chunk that could be read.
#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub generation: u64,
    pub error: ReadError,
}

/// Why a streamed file could not be read while it played. It holds no text, because the audio
/// thread passes it on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadError {
    Unreadable(ErrorKind),
    /// The file could be decoded when it was loaded, so it has changed or been damaged since.
    Changed,
}

impl From<DecodeError> for ReadError {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Unreadable(kind) => Self::Unreadable(kind),
            _ => Self::Changed,
        }
    }
}
