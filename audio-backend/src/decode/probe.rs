//! Recognises a file's container from its first bytes, and hands it to the code for that container.

use super::error::DecodeError;
use super::metadata::Metadata;
use super::ogg::{self, OggMap};
use super::{aiff, flac, mp4, tags, wave};
use crate::origin::{Bytes, BytesReader};

/// A file as the decoder should see it.
pub(super) enum Source {
    Plain(BytesReader),
    Flac { file: Bytes, blocks: Bytes },
    Ogg(OggMap),
}

/// Returns what to decode, and the metadata that the decoder does not read.
pub(super) fn probe(file: &Bytes) -> Result<(Source, Metadata), DecodeError> {
    let head = file.read(0, 40)?;
    let has = |offset: usize, signature: &[u8]| {
        head.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };

    // These formats are recognised only so that the error can name them.
    let unsupported = [
        (has(0, b"RIFX"), "big-endian WAV"),
        (has(0, b"riff"), "Wave64"),
        (has(0, b"caff"), "Core Audio"),
        (has(0, b"\x30\x26\xB2\x75"), "Windows Media"),
    ];
    for (matches, name) in unsupported {
        if matches {
            return Err(DecodeError::Unsupported(name.into()));
        }
    }

    let after_tags = tags::after_id3(file)?.read(0, 4)?;
    let plain = |(reader, metadata)| (Source::Plain(reader), metadata);
    if head.is_empty() {
        Err(DecodeError::Empty)
    } else if has(0, b"version https://git-lfs") {
        Err(DecodeError::NotFetched)
    } else if has(8, b"WAVE") {
        wave::probe(file).map(plain)
    } else if has(0, b"FORM") && (has(8, b"AIFF") || has(8, b"AIFC")) {
        aiff::probe(file).map(plain)
    } else if has(4, b"ftyp") {
        Ok((Source::Plain(BytesReader::new(file.clone())), mp4::metadata(file)?))
    } else if after_tags == b"OggS" {
        let (map, metadata) = ogg::survey(file)?;
        Ok((Source::Ogg(map), metadata))
    } else if after_tags == b"fLaC" {
        let (file, blocks, metadata) = flac::probe(file)?;
        Ok((Source::Flac { file, blocks }, metadata))
    } else {
        Ok((Source::Plain(BytesReader::new(file.clone())), Metadata::default()))
    }
}
