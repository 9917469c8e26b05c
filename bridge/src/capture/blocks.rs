//! The container of a capture: a header, and then compressed blocks of records, each with a
//! checksum.

use xxhash_rust::xxh3::xxh3_64;

use crate::stored::Format;

pub(super) const FORMAT: Format = Format { name: "capture", magic: *b"SPIRCAPT", version: 2 };
/// The largest size of a block's records before they are compressed.
pub(super) const MAX_BLOCK_BYTES: usize = 256 << 20;

/// Compresses encoded records, and puts their length and checksum in front.
pub(super) fn pack(records: &[u8]) -> Vec<u8> {
    let packed = miniz_oxide::deflate::compress_to_vec(records, 1);
    let length = (packed.len() as u32).to_le_bytes();
    let checksum = xxh3_64(&packed).to_le_bytes();
    [&length[..], &checksum, &packed].concat()
}

/// Reads the block at `offset`, and gives its records and the offset of the next block. The result
/// is `None` if the block is cut off or damaged.
#[cfg(feature = "compiler")]
pub(super) fn unpack(file: &spirant_audio::Bytes, offset: u64) -> Option<(Vec<u8>, u64)> {
    const HEADER_BYTES: u64 = 12;
    let header = file.read(offset, HEADER_BYTES).ok()?;
    let (length, rest) = header.split_first_chunk()?;
    let length = u64::from(u32::from_le_bytes(*length));
    let checksum = u64::from_le_bytes(*rest.first_chunk()?);

    let packed = file.read(offset + HEADER_BYTES, length).ok()?;
    if xxh3_64(&packed) != checksum {
        return None;
    }
    let records = miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, MAX_BLOCK_BYTES);
    Some((records.ok()?, offset + HEADER_BYTES + length))
}
