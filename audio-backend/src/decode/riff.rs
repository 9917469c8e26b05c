//! WAV files whose sizes are wrong in the ways that every player forgives.

const UNKNOWN: [u8; 4] = [0xFF; 4];

/// Recorders that crash or write to a pipe leave the sizes at 0, and some tools miscount the whole by a
/// few bytes. The decoder only takes "unknown" for either.
pub(super) fn mend_sizes(bytes: &mut [u8]) {
    if !bytes.starts_with(b"RIFF") || bytes.get(8..12) != Some(b"WAVE") {
        return;
    }
    let size_at =
        |bytes: &[u8], at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let is_finished = size_at(bytes, 4).is_some_and(|size| size.saturating_add(8) == bytes.len());
    bytes[4..8].copy_from_slice(&UNKNOWN);
    let mut chunk = 12;
    while let Some(size) = size_at(bytes, chunk + 4) {
        if bytes[chunk..].starts_with(b"data") {
            if size == 0 && !is_finished {
                let rest = u32::try_from(bytes.len() - chunk - 8).map_or(UNKNOWN, u32::to_le_bytes);
                bytes[chunk + 4..chunk + 8].copy_from_slice(&rest);
            }
            return;
        }
        chunk = (chunk + 8).saturating_add(size.saturating_add(size % 2)).min(bytes.len());
    }
}
