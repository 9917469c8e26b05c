//! Takes that are read from disk while they play.
//!
//! Each playing stream has a stream slot on the audio thread. The take begins from its clip's head,
//! which is in memory, while the [`Streamer`] decodes what follows and sends it to the slot in
//! chunks. Frames are counted along the take as it plays, so a loop is just a longer stream. If
//! frames do not arrive in time, the take fades out, keeps its position, and fades in again.
//!
//! Opus cannot be read at an index, so the slot decodes such a head. A take whose Opus is all in
//! memory plays in the same way, through a *decoder*: a slot of a second pool, with no streamer.

mod block_reader;
mod clip_cursor;
mod cursor;
mod link;
mod messages;
mod playback;
mod playout;
mod pool;
mod ring;
mod slot;
mod streamer;

pub(crate) use clip_cursor::ClipCursor;
pub use messages::ReadError;
pub(crate) use playback::{Needs, Stream};
pub(crate) use pool::{Pools, SlotId, StreamPool};
pub use streamer::Streamer;
