//! Reads unsigned numbers of any width from the headers of files.

/// The big-endian number in `width` bytes at `offset`, or `None` if the bytes end too soon.
pub(super) fn read_be(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let field = bytes.get(offset..offset + width)?;
    Some(field.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}

/// The little-endian number in `width` bytes at `offset`, or `None` if the bytes end too soon.
pub(super) fn read_le(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let field = bytes.get(offset..offset + width)?;
    Some(field.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
}
