//! The digest by which a capture recognises its bank.

use std::io::{BufWriter, Write};

use xxhash_rust::xxh3::Xxh3;

use super::program::Program;

/// Hashes a program together with the checksums of its audio.
///
/// Captures store the result, so it must stay the same for every program that a release could hold.
pub(crate) fn digest(program: &Program, audio_checksums: &[u128]) -> u128 {
    let mut hasher = BufWriter::new(Xxh3::new());
    // Only the writer can fail, and a hasher does not.
    _ = ciborium::into_writer(&(program, audio_checksums), &mut hasher);
    _ = hasher.flush();
    hasher.get_ref().digest128()
}
