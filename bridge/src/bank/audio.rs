//! The audio of one take, which banks and engines share.

use spirant_audio::{Clip, Origin};
use spirant_vm::linker::Fingerprint;

/// The audio of one file or stand-in.
#[cfg_attr(
    not(feature = "compiler"),
    expect(dead_code, reason = "only writing a bank reads `file` and `size`")
)]
pub(crate) struct Audio {
    pub clip: Clip,
    /// The checksum of the file, or of a stand-in's samples. Equal audio has the same one.
    pub fingerprint: Fingerprint,
    /// Where the file can be read again. Stand-ins and audio loaded from a bank have no file.
    pub file: Option<Origin>,
    /// The size in bytes of the file, or of a stand-in's samples.
    pub size: u64,
}
