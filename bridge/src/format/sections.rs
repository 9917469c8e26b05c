//! The part of a `.bank` file that follows its index: blobs, the directory, and a footer.
//!
//! Errors are the end of a sentence that begins with the file's name.

use serde::Deserialize;
use spirant_audio::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use super::bank::damaged;
use super::schema::sections::{Blob, Directory, Extent};
use crate::stored::unreadable;

/// The footer has the directory's offset, size and checksum, and then these bytes.
const LAST_BYTES: [u8; 8] = *b"SPIR_END";
const FOOTER_BYTES: u64 = 32;

/// A bank file whose directory has been read and checked.
pub(crate) struct Sections {
    file: Bytes,
    /// The contents of the checked blocks, of which none has been read yet.
    streams: Bytes,
    pub directory: Directory,
}

impl Sections {
    pub fn read(file: &Bytes) -> Result<Self, String> {
        let footer_start = file.size().saturating_sub(FOOTER_BYTES);
        let footer = file.read(footer_start, FOOTER_BYTES).map_err(|error| unreadable(&error))?;
        let (&[offset, size, checksum, LAST_BYTES], []) = footer.as_chunks() else {
            return Err(damaged("it is cut short, or has something after its end"));
        };
        let [offset, size, checksum] = [offset, size, checksum].map(u64::from_le_bytes);
        if offset.checked_add(size) != Some(footer_start) {
            return Err(damaged("it has gained or lost some bytes"));
        }

        let encoded = read_blob(file, Blob { extent: Extent { offset, size }, checksum })
            .map_err(|cause| damaged(format!("its directory {cause}")))?;
        let directory: Directory = decode(&encoded)?;
        let streams = part(file, directory.streams).checked();
        Ok(Self { file: file.clone(), streams, directory })
    }

    /// Brings a blob into memory, unless the whole file is there, and checks it. An error follows
    /// the name of what the blob holds.
    pub fn blob(&self, blob: Blob) -> Result<Bytes, String> {
        read_blob(&self.file, blob)
    }

    /// Reads and checks a section, which [`decode`] turns into its rows.
    pub fn section(&self, blob: Blob) -> Result<Bytes, String> {
        self.blob(blob).map_err(|cause| damaged(format!("its index {cause}")))
    }

    /// Returns the bytes of a streamed take. They are checked when they are read.
    pub fn stream(&self, body: Extent) -> Bytes {
        part(&self.streams, body)
    }
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a Bytes) -> Result<T, String> {
    postcard::from_bytes(bytes.as_slice().unwrap_or_default())
        .map_err(|_| damaged("its index cannot be read (it is not well-formed)"))
}

fn part(bytes: &Bytes, Extent { offset, size }: Extent) -> Bytes {
    bytes.part(offset..offset.saturating_add(size))
}

fn read_blob(file: &Bytes, blob: Blob) -> Result<Bytes, String> {
    let mut bytes = part(file, blob.extent);
    if bytes.as_slice().is_none() {
        bytes = Bytes::memory(bytes.read(0, bytes.size()).map_err(|error| unreadable(&error))?);
    }
    // A fuzzer cannot make a checksum match, and would never get past it.
    if bytes.as_slice().map(xxh3_64) != Some(blob.checksum) && !cfg!(fuzzing) {
        return Err("does not match its checksum".into());
    }
    Ok(bytes)
}

/// The bytes with which a file ends whose directory is this blob.
#[cfg(feature = "compiler")]
pub(crate) fn footer(Blob { extent, checksum }: Blob) -> Vec<u8> {
    let [offset, size, checksum] = [extent.offset, extent.size, checksum].map(u64::to_le_bytes);
    [offset, size, checksum, LAST_BYTES].concat()
}
