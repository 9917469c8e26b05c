//! Runs the game's side of the live link on bytes in memory, for the fuzzer.

use std::io::{self, Read, Write};

use super::connection::Connection;
use super::server::{AttachedClient, check_greeting};
use super::session::Session;
use crate::Engine;

/// A stream that reads fixed bytes, and discards what is written to it.
struct MemoryStream<'a>(&'a [u8]);

impl Read for MemoryStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for MemoryStream<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads `bytes` once as a greeting, and once as what a client sends after its greeting, with no
/// socket and no thread. `between` is called after each turn of serving the client.
pub fn feed_link(engine: &mut Engine, bytes: &[u8], mut between: impl FnMut(&mut Engine)) {
    _ = check_greeting(&mut Connection::new(MemoryStream(bytes)), "a secret");

    let (mut client, channels) = AttachedClient::new(Connection::new(MemoryStream(bytes)));
    let mut session = Session::begin(channels, &mut engine.controller, &mut engine.observer);
    for _ in 0..16 {
        _ = client.exchange();
        let device = engine.device_counts();
        _ = session.serve(&mut engine.controller, &mut engine.observer, device);
        between(engine);
    }
}
