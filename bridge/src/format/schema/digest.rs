//! The digest by which a capture recognises its bank.

use super::program::Program;
use crate::stored;

/// Hashes a program together with the checksums of its audio.
///
/// Captures store the result, so it must stay the same for every program that a release could hold.
pub(crate) fn digest(program: &Program, audio_checksums: &[u128]) -> u128 {
    stored::fingerprint(&stored::encode(&(program, audio_checksums)))
}
