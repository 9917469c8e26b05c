//! A first look at a file, for what the decoder does not read or does not forgive.

use std::ops::Range;

use super::{DecodeError, aiff, mp4, wave};
use crate::origin::{Bytes, View};

/// A marker or region inside a file, in frames.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// In whatever encoding the editor used. It may be empty.
    pub label: Vec<u8>,
    pub frame: usize,
    pub length: usize,
}

#[derive(Default)]
pub(super) struct Survey {
    pub loop_points: Option<Range<usize>>,
    pub markers: Vec<Marker>,
    /// Frames that the encoder put before the sound.
    pub priming: usize,
    /// The sound's length, where the encoder has padded it.
    pub frames: Option<usize>,
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

/// Gives the file as the decoder should see it.
pub(super) fn survey(file: Bytes) -> Result<(View, Survey), DecodeError> {
    let head = file.read(0, 40)?;
    let has = |at: usize, text: &[u8]| head.get(at..).is_some_and(|rest| rest.starts_with(text));
    let refused = [
        (has(0, b"RIFX"), "big-endian WAV"),
        (has(0, b"riff"), "Wave64"),
        (has(0, b"caff"), "Core Audio"),
        (has(0, b"OggS") && has(28, b"OpusHead"), "Opus"),
        (has(0, b"\x30\x26\xB2\x75"), "Windows Media"),
    ];
    match refused.into_iter().find(|&(is_it, _)| is_it) {
        Some((_, form)) => Err(DecodeError::Unsupported(form.into())),
        None if head.is_empty() => Err(DecodeError::Empty),
        None if has(0, b"version https://git-lfs") => Err(DecodeError::NotFetched),
        None if has(8, b"WAVE") => wave::survey(&file),
        None if has(0, b"FORM") && (has(8, b"AIFF") || has(8, b"AIFC")) => aiff::survey(&file),
        None if has(4, b"ftyp") => Ok((View::new(Vec::new(), file.clone()), mp4::survey(&file)?)),
        None => Ok((View::new(Vec::new(), file), Survey::default())),
    }
}

/// The number in `width` bytes at an offset, with its highest byte first.
pub(super) fn big(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..at + width)?.iter().fold(0, |sum, &digit| sum << 8 | u64::from(digit)))
}

/// As [`big`], with its lowest byte first.
pub(super) fn little(bytes: &[u8], at: usize, width: usize) -> Option<u64> {
    Some(bytes.get(at..at + width)?.iter().rfold(0, |sum, &digit| sum << 8 | u64::from(digit)))
}
