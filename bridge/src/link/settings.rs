//! The public settings of the live link.

use std::net::{Ipv4Addr, SocketAddr};

/// How [`Engine::link_with`](crate::Engine::link_with) listens. Start from the default, and change
/// the fields that you need.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkSettings {
    /// The address to listen on. The default is a free port on loopback. Nothing is encrypted, so
    /// choose another address only on a network that you trust.
    pub address: SocketAddr,
    /// The secret that Studio must give, of 8 to 200 bytes. The default is a random one.
    pub secret: Option<String>,
    /// Whether to leave the address and the secret in a file where this user's Studio finds them.
    /// The default is true.
    pub announce: bool,
}

impl Default for LinkSettings {
    fn default() -> Self {
        Self { address: (Ipv4Addr::LOCALHOST, 0).into(), secret: None, announce: true }
    }
}

/// What Studio needs to know in order to attach.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkInfo {
    /// The address that the link listens on, with the port that it got.
    pub address: SocketAddr,
    /// The secret, whether it was given or made at random.
    pub secret: String,
    /// Whether Studio on this machine finds the address and the secret by itself.
    pub is_announced: bool,
}
