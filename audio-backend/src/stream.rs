//! Takes that are read from disk while they play.
//!
//! A take begins from its clip's head, which is in memory, while the [`Streamer`] sends what follows in
//! chunks. Frames are counted along the take as it plays, so a loop is just a longer stream. What has not
//! come in time is silence, and the take keeps its place.

mod slot;
mod streamer;

use std::sync::Arc;

use rtrb::RingBuffer;

use crate::Clip;
pub(crate) use slot::Lane;
pub use streamer::Streamer;

const CHUNK_FRAMES: usize = 512;
/// Two thirds of a second at 48 kHz.
const CHUNKS_AHEAD: usize = 64;

#[derive(Clone, Default)]
struct Request {
    /// Tells a take's chunks from those of the one that had the lane before.
    ticket: u64,
    /// `None` once the take is over, so that its file is closed.
    clip: Option<Arc<Clip>>,
    first: u64,
    looped: bool,
}

#[derive(Clone, Copy)]
struct Chunk {
    ticket: u64,
    samples: [[f32; CHUNK_FRAMES]; 2],
}

/// A lane for each stream that may play at once.
pub(crate) fn connect(streams: usize) -> (Vec<Lane>, Streamer) {
    let pair = |_| {
        let (requests, chunks) = (RingBuffer::new(4), RingBuffer::new(CHUNKS_AHEAD));
        (Lane::new(requests.0, chunks.1), streamer::Supply::new(requests.1, chunks.0))
    };
    let (lanes, supplies) = (0..streams).map(pair).unzip();
    (lanes, Streamer::new(supplies))
}
