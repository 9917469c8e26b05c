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
use super::sections::Sections;
use crate::stored::{self, Format, unreadable};

const FORMAT: Format = Format { name: "bank", magic: *b"SPIRBANK", version: 2 };
/// The magic and the version are followed by the index's length and its checksum.
const HEADER_BYTES: u64 = Format::HEAD as u64 + 8 + 16;

/// A bank file whose index has been read and checked. Its blobs have not been read.
pub(crate) struct BankFile {
    pub index: Index,
    pub body: Body,
}

pub(crate) enum Body {
    /// Version 1 has only blobs of audio. This is the part of the file that holds each.
    Blobs(HashMap<Fingerprint, Bytes>),
    Sections(Sections),
}

/// Reads the index of a bank, and checks that the file is as long as the index says.
pub(crate) fn read(file: &Bytes) -> Result<BankFile, String> {
    let (index, mut end) = read_index(file)?;
    // The encoded index has been freed by now, so converting it adds nothing to the peak.
    let index = index.thaw();

    if index.has_sections {
        return Ok(BankFile { index, body: Body::Sections(Sections::read(file)?) });
    }

    let mut blobs = HashMap::new();
    for blob in &index.blobs {
        let start = end;
        end = end.saturating_add(blob.size);
        blobs.insert(blob.fingerprint, file.part(start..end));
    }
    if end != file.size() {
        return Err(damaged(format!("it has {} bytes, and should have {end}", file.size())));
    }
    Ok(BankFile { index, body: Body::Blobs(blobs) })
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

/// Returns the index and the offset of the first byte after it.
fn read_index(file: &Bytes) -> Result<(schema::Index, u64), String> {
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

    let index = stored::decode(&mut &encoded[..])
        .map_err(|cause| damaged(format!("its index cannot be read ({cause})")))?;
    Ok((index, HEADER_BYTES + length))
}

fn length_and_checksum(fields: &[u8]) -> Option<(u64, Fingerprint)> {
    let (length, rest) = fields.split_first_chunk()?;
    let checksum = rest.first_chunk()?;
    Some((u64::from_le_bytes(*length), u128::from_le_bytes(*checksum)))
}
