//! The container of a `.bank` file: a header, the index, and then what the index leads to.
//!
//! Errors are the end of a sentence that begins with the file's name.

use std::collections::HashMap;
use std::fmt::Display;

use spirant_audio::Bytes;
use spirant_vm::linker::Fingerprint;

use super::frozen::Frozen;
use super::index::Index;
use super::schema;
use crate::stored::{self, Format, unreadable};

const FORMAT: Format = Format { name: "bank", magic: *b"SPIRBANK", version: 2 };
/// The magic and the version are followed by the index's length and its checksum.
const HEADER_BYTES: u64 = Format::HEAD as u64 + 8 + 16;

/// A bank's index, which has been checked and is still to be decoded.
pub(crate) struct EncodedIndex(Vec<u8>);

impl EncodedIndex {
    pub fn read(file: &Bytes) -> Result<Self, String> {
        let header = file.read(0, HEADER_BYTES).map_err(|error| unreadable(&error))?;
        FORMAT.check(&header)?;
        let (length, checksum) = length_and_checksum(&header[Format::HEAD..])
            .ok_or_else(|| damaged("its header is not whole"))?;

        let encoded = file.read(HEADER_BYTES, length).map_err(|error| unreadable(&error))?;
        if (encoded.len() as u64) < length {
            return Err(damaged("it is cut short"));
        }
        if stored::fingerprint(&encoded) != checksum {
            return Err(damaged("its index does not match its checksum"));
        }
        Ok(Self(encoded))
    }

    /// The offset of the first byte after it.
    pub fn end(&self) -> u64 {
        HEADER_BYTES + self.0.len() as u64
    }

    pub fn decode(self) -> Result<Index, String> {
        let index: schema::Index = stored::decode(&mut &self.0[..])
            .map_err(|cause| damaged(format!("its index cannot be read ({cause})")))?;
        // With the bytes freed, converting the index adds nothing to the peak.
        drop(self);
        Ok(index.thaw())
    }
}

/// Version 1 has only blobs of audio, from `start` to its end. Returns the part that holds each.
pub(crate) fn find_blobs(
    file: &Bytes,
    index: &Index,
    start: u64,
) -> Result<HashMap<Fingerprint, Bytes>, String> {
    let mut blobs = HashMap::new();
    let mut end = start;
    for blob in &index.blobs {
        let start = end;
        end = end.saturating_add(blob.size);
        blobs.insert(blob.fingerprint, file.part(start..end));
    }
    if end != file.size() {
        return Err(damaged(format!("it has {} bytes, and should have {end}", file.size())));
    }
    Ok(blobs)
}

/// Writes the header and the index.
#[cfg(feature = "compiler")]
pub(crate) fn write_index(index: &Index, out: &mut impl std::io::Write) -> std::io::Result<()> {
    let encoded = stored::encode(&schema::Index::freeze(index));

    out.write_all(&FORMAT.head())?;
    out.write_all(&(encoded.len() as u64).to_le_bytes())?;
    out.write_all(&stored::fingerprint(&encoded).to_le_bytes())?;
    out.write_all(&encoded)
}

/// Words the error for a bank that fails a check.
pub(crate) fn damaged(cause: impl Display) -> String {
    format!("is damaged: {cause}; build it again")
}

fn length_and_checksum(fields: &[u8]) -> Option<(u64, Fingerprint)> {
    let (length, rest) = fields.split_first_chunk()?;
    let checksum = rest.first_chunk()?;
    Some((u64::from_le_bytes(*length), u128::from_le_bytes(*checksum)))
}
