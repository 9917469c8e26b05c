//! What crosses between a stream slot and the streamer, through two wait-free rings.

use std::sync::Arc;

use crate::clip::Clip;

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
    pub looped: bool,
}

/// The next frames of a stream.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    /// The generation of the request that this chunk answers.
    pub generation: u64,
    pub channels: [[f32; CHUNK_FRAMES]; 2],
}
