//! Takes that are read from disk while they play.
//!
//! Each playing stream has a stream slot on the audio thread. The take begins from its clip's head,
//! which is in memory, while the [`Streamer`] decodes what follows and sends it to the slot in
//! chunks. Frames are counted along the take as it plays, so a loop is just a longer stream. Frames
//! that do not arrive in time play as silence, and the take keeps its position.

mod cursor;
mod messages;
mod pool;
mod slot;
mod streamer;

pub(crate) use pool::StreamPool;
pub use streamer::Streamer;
