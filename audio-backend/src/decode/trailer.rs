//! Tells whether the bytes behind a WAV or AIFF file are more of its audio, or only padding.
//!
//! Audio that a recorder went on writing is much like the audio just before it. What an archive or
//! a transfer adds to a file is not.

use std::io;

use super::endian::{read_be, read_le};
use crate::origin::Bytes;

/// How many frames are compared on each side of the stated end. A long stretch evens out a low
/// note, and a short one follows a sound that begins or ends nearby.
const COMPARED_FRAMES: [u64; 2] = [1024, 64];
/// So many frames of one byte are filler.
const FILLER_FRAMES: u64 = 64;
/// How many times louder or rougher the audio may become from one side to the other.
const MAX_RATIO: f64 = 4.0;
/// Levels below this, which is -60 dB, all count as the same.
const QUIET: f64 = 0.001;
/// Random bytes step by 0.67 from sample to sample on average, and recordings by far less.
const RANDOM_STEP: f64 = 0.55;
const PIECE_BYTES: u64 = 1 << 16;

/// How samples are stored. Compressed ones are looked at as if they were bytes of PCM.
#[derive(Clone, Copy)]
pub(super) struct SampleForm {
    channels: usize,
    bytes: usize,
    is_float: bool,
    is_big_endian: bool,
}

impl SampleForm {
    /// Parses a `fmt ` chunk.
    pub fn of_wave(format: &[u8]) -> Self {
        let field = |offset| read_le(format, offset, 2).unwrap_or(0) as usize;
        let tag = if field(0) == 0xFFFE { field(24) } else { field(0) };
        Self::new(field(2), field(14), tag == 3, false)
    }

    /// Parses a `COMM` chunk.
    pub fn of_aiff(format: &[u8]) -> Self {
        let field = |offset| read_be(format, offset, 2).unwrap_or(0) as usize;
        let coding = format.get(18..22).unwrap_or_default().to_ascii_lowercase();
        Self::new(field(0), field(6), coding.starts_with(b"fl"), coding != b"sowt")
    }

    fn new(channels: usize, bits: usize, is_float: bool, is_big_endian: bool) -> Self {
        let bytes = bits.div_ceil(8).clamp(1, 8);
        Self { channels: channels.clamp(1, 64), bytes, is_float, is_big_endian }
    }

    fn samples(self, bytes: &[u8]) -> Vec<f64> {
        let read = if self.is_big_endian { read_be } else { read_le };
        let sample = |bytes: &[u8]| {
            let word = read(bytes, 0, self.bytes).unwrap_or(0);
            match self.bytes {
                4 if self.is_float => f32::from_bits(word as u32).into(),
                8 if self.is_float => f64::from_bits(word),
                // WAV's samples of one byte have no sign.
                1 if !self.is_big_endian => word as f64 / 128.0 - 1.0,
                _ => (word << (64 - 8 * self.bytes)) as i64 as f64 / i64::MAX as f64,
            }
        };
        bytes.chunks_exact(self.bytes).map(sample).collect()
    }
}

/// The byte that `trailer` consists of, if all of its bytes are the same.
pub(super) fn only_byte(trailer: &Bytes) -> io::Result<Option<u8>> {
    let first = trailer.read(0, 1)?.first().copied();
    for offset in (0..trailer.size()).step_by(PIECE_BYTES as usize) {
        if trailer.read(offset, PIECE_BYTES)?.iter().any(|&byte| Some(byte) != first) {
            return Ok(None);
        }
    }
    Ok(first)
}

/// Whether `trailer` sounds like more of `audio`.
pub(super) fn continues(audio: &Bytes, trailer: &Bytes, form: SampleForm) -> io::Result<bool> {
    let frame_bytes = (form.channels * form.bytes) as u64;
    // Filler would otherwise pass for more of a recording that ends in silence.
    if only_byte(&trailer.part(0..FILLER_FRAMES * frame_bytes))?.is_some() {
        return Ok(false);
    }

    for frames in COMPARED_FRAMES {
        let last_bytes = frames.min(audio.size() / frame_bytes) * frame_bytes;
        let before = Shape::of(&audio.read(audio.size() - last_bytes, last_bytes)?, form);
        let after = Shape::of(&trailer.read(0, frames * frame_bytes)?, form);
        if after.could_follow(&before) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Three means over a stretch of samples.
struct Shape {
    /// The mean of the samples themselves.
    offset: f64,
    /// The mean of their magnitudes.
    level: f64,
    /// The mean distance from one sample to the next of its channel.
    step: f64,
}

impl Shape {
    fn of(bytes: &[u8], form: SampleForm) -> Self {
        let samples = form.samples(bytes);
        let count = samples.len().max(1) as f64;
        let pairs = samples.iter().zip(samples.iter().skip(form.channels));
        Self {
            offset: samples.iter().sum::<f64>() / count,
            level: samples.iter().map(|sample| sample.abs()).sum::<f64>() / count,
            step: pairs.map(|(sample, next)| (next - sample).abs()).sum::<f64>() / count,
        }
    }

    fn could_follow(&self, before: &Self) -> bool {
        let is_alike =
            |one: f64, other: f64| one.max(other) + QUIET <= MAX_RATIO * (one.min(other) + QUIET);
        self.step < RANDOM_STEP
            && is_alike(self.level, before.level)
            && is_alike(self.step, before.step)
            && (self.offset - before.offset).abs() <= before.level + QUIET
    }
}
