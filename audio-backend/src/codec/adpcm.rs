//! ADPCM of 4.5 bits a sample, and the windows through which the mixer reads it.
//!
//! A block holds 1,024 frames, one channel after the other. [`kernels::adpcm`](crate::kernels) has
//! the layout of a channel.

mod encoder;

use std::ops::Range;

pub(crate) use encoder::AdpcmEncoder;

use super::{Format, pcm};
use crate::kernels::adpcm::{Block, RUN_FRAMES};
use crate::kernels::{LANES, Simd};

pub(crate) const BLOCK_FRAMES: usize = LANES * RUN_FRAMES;
/// The size of one channel of a block.
pub(crate) const BLOCK_BYTES: usize = size_of::<Block>();

/// A window keeps this much of the block before its own. That is more than a quantum reads at the
/// usual pitches, so such a read is always in one piece.
const KEPT_FRAMES: usize = 256;
const WINDOW_FRAMES: usize = KEPT_FRAMES + BLOCK_FRAMES;
const CACHE_LINE: usize = 64;

/// Decodes one channel of the block with which `bytes` begin. Too few bytes give silence.
pub(crate) fn decode(format: &Format, bytes: &[u8], channel: usize, simd: Simd, out: &mut [f32]) {
    let rows = bytes.get(channel * BLOCK_BYTES..).unwrap_or_default().as_chunks().0.as_chunks().0;
    match (rows.first_chunk(), out.as_chunks_mut().0.first_chunk_mut()) {
        (Some(block), Some(runs)) => simd.adpcm(block, format.full_scale() / pcm::FULL_SCALE, runs),
        _ => out.fill(0.0),
    }
}

/// A window for each channel of each take. Windows only save decoding, and change no sample.
pub(crate) struct Windows {
    /// This is one zeroed allocation, so that the windows which are never used cost no real memory.
    samples: Vec<f32>,
    /// How many samples to skip so that each window begins a cache line.
    alignment: usize,
    frames: Vec<Range<usize>>,
}

/// The block of one channel that was decoded last.
pub(crate) struct Window<'a> {
    /// They end with the block.
    samples: &'a mut [f32],
    frames: &'a mut Range<usize>,
}

impl Windows {
    pub fn new(takes: usize) -> Self {
        let most_skipped = CACHE_LINE / size_of::<f32>();
        let samples = vec![0.0; 2 * takes * WINDOW_FRAMES + most_skipped];
        let alignment = samples.as_ptr().align_offset(CACHE_LINE).min(most_skipped);
        Self { samples, alignment, frames: vec![0..0; 2 * takes] }
    }

    /// Empties the windows of a take's slot, for another take to use.
    pub fn clear(&mut self, take: usize) {
        self.frames[2 * take..][..2].fill(0..0);
    }

    #[inline]
    pub fn get(&mut self, take: usize, channel: usize) -> Window<'_> {
        let index = 2 * take + channel;
        let samples = &mut self.samples[self.alignment + index * WINDOW_FRAMES..][..WINDOW_FRAMES];
        Window { samples, frames: &mut self.frames[index] }
    }
}

/// One channel of a clip's blocks.
#[derive(Clone, Copy)]
pub(crate) struct PackedChannel<'a> {
    pub format: &'a Format,
    pub bytes: &'a [u8],
    pub channel: usize,
    pub simd: Simd,
}

impl Window<'_> {
    /// Fills `out` from the frame `first` on.
    pub fn copy(&mut self, packed: PackedChannel, first: usize, out: &mut [f32]) {
        let mut filled = 0;
        while filled < out.len() {
            let frame = first + filled;
            if !self.frames.contains(&frame) {
                self.load(packed, frame / BLOCK_FRAMES);
            }
            let samples = self.rest_from(frame);
            let count = samples.len().min(out.len() - filled);
            out[filled..][..count].copy_from_slice(&samples[..count]);
            filled += count;
        }
    }

    /// Returns as many samples as `scratch` holds, which it is filled with only if they do not fit
    /// the window.
    #[inline]
    pub fn slice<'a>(
        &'a mut self,
        packed: PackedChannel,
        first: usize,
        scratch: &'a mut [f32],
    ) -> &'a [f32] {
        let end = first + scratch.len();
        if end > self.frames.end && scratch.len() <= KEPT_FRAMES && self.frames.contains(&first) {
            self.load(packed, self.frames.end / BLOCK_FRAMES);
        }
        if self.frames.start <= first && end <= self.frames.end {
            return &self.rest_from(first)[..scratch.len()];
        }
        self.copy(packed, first, scratch);
        scratch
    }

    #[inline]
    fn rest_from(&self, frame: usize) -> &[f32] {
        &self.samples[WINDOW_FRAMES - (self.frames.end - frame)..]
    }

    fn load(&mut self, packed: PackedChannel, block: usize) {
        let PackedChannel { format, bytes, channel, simd } = packed;
        let start = block * BLOCK_FRAMES;
        let kept = if block > 0 && self.frames.end == start { KEPT_FRAMES } else { 0 };
        self.samples.copy_within(WINDOW_FRAMES - kept.., 0);
        *self.frames = start - kept..start + BLOCK_FRAMES;

        let block_size = BLOCK_BYTES * usize::from(format.channels);
        let bytes = bytes.get(block * block_size..).unwrap_or_default();
        decode(format, bytes, channel, simd, &mut self.samples[KEPT_FRAMES..]);
        for offset in (0..BLOCK_BYTES).step_by(CACHE_LINE) {
            prefetch_index::prefetch_index(bytes, block_size + channel * BLOCK_BYTES + offset);
        }
    }
}
