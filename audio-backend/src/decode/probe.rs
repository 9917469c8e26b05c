//! Recognises a file's container from its first bytes, and hands it to the code for that container.

use super::error::DecodeError;
use super::metadata::Metadata;
use super::{aiff, mp4, wave};
use crate::origin::{Bytes, BytesReader};

/// Returns the file as the decoder should see it, and the metadata that the decoder does not read.
pub(super) fn probe(file: Bytes) -> Result<(BytesReader, Metadata), DecodeError> {
    let head = file.read(0, 40)?;
    let has = |offset: usize, signature: &[u8]| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };

    // These formats are recognised only so that the error can name them.
    let unsupported = [
        (has(0, b"RIFX"), "big-endian WAV"),
        (has(0, b"riff"), "Wave64"),
        (has(0, b"caff"), "Core Audio"),
        (has(0, b"OggS") && has(28, b"OpusHead"), "Opus"),
        (has(0, b"\x30\x26\xB2\x75"), "Windows Media"),
    ];
    for (matches, name) in unsupported {
        if matches {
            return Err(DecodeError::Unsupported(name.into()));
        }
    }

    if head.is_empty() {
        Err(DecodeError::Empty)
    } else if has(0, b"version https://git-lfs") {
        Err(DecodeError::NotFetched)
    } else if has(8, b"WAVE") {
        wave::probe(&file)
    } else if has(0, b"FORM") && (has(8, b"AIFF") || has(8, b"AIFC")) {
        aiff::probe(&file)
    } else if has(4, b"ftyp") {
        let metadata = mp4::metadata(&file)?;
        Ok((BytesReader::new(file), metadata))
    } else {
        Ok((BytesReader::new(file), Metadata::default()))
    }
}
