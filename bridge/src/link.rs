//! The live link, through which Studio attaches to a game. `docs/studio.md` states its rules.
//!
//! | Module | Runs on | Job |
//! |---|---|---|
//! | `client` | Studio's link thread | Sends requests and edits |
//! | `server` | The game's link thread | Checks the secret, and does all waiting and decoding |
//! | `host`, `session` | The game's own thread | Carry out requests and make reports, in `update` |
//!
//! An edit crosses as a built bank, so the game needs no compiler and reads no file for it.

pub(crate) mod announcement;
#[cfg(feature = "compiler")]
pub(crate) mod client;
mod connection;
#[cfg(feature = "compiler")]
pub(crate) mod fuzzing;
pub(crate) mod host;
pub(crate) mod messages;
mod server;
mod session;
mod settings;

pub use settings::{LinkInfo, LinkSettings};
