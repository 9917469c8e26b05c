//! AIFF and AIFF-C.

use super::DecodeError;
use super::chunks::Chunks;
use super::probe::{Marker, Survey, big};
use crate::origin::{Bytes, View};

/// The decoder gets only the format and the audio, with sizes that agree.
pub(super) fn survey(file: &Bytes) -> Result<(View, Survey), DecodeError> {
    let chunks = Chunks::find(file, true)?;
    let (mut format, audio) = chunks.essentials(b"COMM")?;
    format.resize(format.len().next_multiple_of(2), 0);
    let audio = audio.part(8 + big(&audio.read(0, 4)?, 0, 4).unwrap_or(0)..u64::MAX);
    let size = |size: u64| u32::try_from(size).unwrap_or(u32::MAX).to_be_bytes();
    let rest = [
        &file.read(8, 4)?,
        &b"COMM"[..],
        &size(format.len() as u64),
        &format,
        b"SSND",
        &size(audio.size() + 8),
        &[0; 8],
    ]
    .concat();
    let header = [&b"FORM"[..], &size(rest.len() as u64 + audio.size()), &rest].concat();

    let (mut markers, instrument) = (markers(&chunks.read(b"MARK")?), chunks.read(b"INST")?);
    // The ends of the sustain loop are markers, but no cues.
    let mut end = |at| {
        let id = big(&instrument, at, 2).filter(|_| big(&instrument, 8, 2) > Some(0))?;
        markers.extract_if(.., |(known, _)| *known == id).next().map(|(_, marker)| marker.frame)
    };
    let loop_points = end(10).zip(end(12)).map(|(start, end)| start..end);
    let markers = markers.into_iter().map(|(_, marker)| marker).collect();
    Ok((
        View::new(header, audio),
        Survey {
            loop_points,
            markers,
            is_cut_short: chunks.is_cut_short,
            warnings: chunks.warnings,
            ..Survey::default()
        },
    ))
}

/// Each with its id.
fn markers(chunk: &[u8]) -> Vec<(u64, Marker)> {
    let mut rest = chunk.get(2..).unwrap_or_default();
    let next = || {
        let (id, frame, size) =
            (big(rest, 0, 2)?, big(rest, 2, 4)? as usize, big(rest, 6, 1)? as usize);
        let label = rest.get(7..7 + size)?.split(|&byte| byte == 0).next()?.into();
        rest = rest.get((7 + size).next_multiple_of(2)..).unwrap_or_default();
        Some((id, Marker { label, frame, length: 0 }))
    };
    std::iter::from_fn(next).take(big(chunk, 0, 2).unwrap_or(0) as usize).collect()
}
