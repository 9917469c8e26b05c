//! For the fuzzer.

use super::server::Guest;
use super::wire::Wire;
use crate::Engine;

/// Gives an engine's link these bytes, as a peer's after its greeting, with no socket or thread.
pub fn feed_link(engine: &mut Engine, bytes: &[u8], mut between: impl FnMut(&mut Engine)) {
    struct Tape<'a>(&'a [u8]);
    impl std::io::Read for Tape<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            self.0.read(buffer)
        }
    }
    impl std::io::Write for Tape<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    _ = crate::link::server::is_welcome(&mut Wire::new(Tape(bytes)), "a secret");
    let (mut guest, session) = Guest::new(Wire::new(Tape(bytes)));
    let mut visit = engine.begin_visit(session);
    for _ in 0..16 {
        _ = guest.attend();
        engine.serve_visit(&mut visit);
        between(engine);
    }
}
