//! The live link, through which Studio attaches to a game. `docs/studio.md` states its rules.
//!
//! `wire` frames the messages, `server` is the game's thread and `peer` is Studio's. An edit crosses as a built bank, so the
//! game needs no compiler, and reads no file for it.

pub(crate) mod announcement;
#[cfg(feature = "compiler")]
pub(crate) mod peer;
pub(crate) mod server;
#[cfg(feature = "compiler")]
pub(crate) mod tape;
pub(crate) mod wire;

use std::net::{Ipv4Addr, SocketAddr};

use serde::{Deserialize, Serialize};
use spirant_vm::link::Fingerprint;

use crate::observation::{Report, Request};

/// A connection opens with one frame of this and the secret. Its number changes with the messages.
const GREETING: &[u8] = b"SPIRLINK 2 ";
pub(crate) const SECRET_BYTES: std::ops::RangeInclusive<usize> = 8..=200;
const LARGEST_GREETING: usize = 256;
const LARGEST_ORDER: usize = 1 << 20;
const LARGEST_ANSWER: usize = 16 << 20;
const LARGEST_EDIT: usize = 256 << 20;

/// How [`Engine::link_with`](crate::Engine::link_with) listens. Start from the default and change fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkSettings {
    /// By default a free port on loopback. Nothing is encrypted, so choose another only on a network that you trust.
    pub address: SocketAddr,
    /// From 8 to 200 bytes. By default a random one.
    pub secret: Option<String>,
    /// Whether to leave the address and the secret where this user's Studio finds them. True by default.
    pub announce: bool,
}

/// What Studio needs to attach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkInfo {
    /// With the port that it got.
    pub address: SocketAddr,
    /// As it was given or made.
    pub secret: String,
    /// Whether Studio on this machine finds both by itself.
    pub is_announced: bool,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), secret: None, announce: true }
    }
}

/// To the game.
#[derive(Serialize, Deserialize)]
pub(crate) enum Order {
    /// Without any order for a while, the peer counts as dead.
    Ping,
    Request(Request),
    /// Of a bank, with whether it is the last.
    Piece(#[serde(with = "serde_bytes")] Vec<u8>, bool),
}

/// From the game.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs, reason = "it is internal")]
pub enum Response {
    Welcome,
    /// The digest of its main bank, and the audio that an edit can leave out. It comes with each change of them.
    Contents(Fingerprint, Vec<Fingerprint>),
    Report(Box<Report>),
    /// An edit has been dealt with, and the next may come.
    Edited,
    Refusal(String),
    /// The last, with its cause.
    Closed(String),
}
