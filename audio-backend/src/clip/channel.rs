//! Turns the part of a clip that is in memory into floats, as the mixer asks for them.

use super::Clip;
use crate::codec::{Codec, Format, pcm};
use crate::kernels::Simd;
use crate::resample::Samples;

/// How many frames are prefetched: about what one quantum reads.
const PREFETCHED_FRAMES: usize = 192;
const CACHE_LINE: usize = 64;

impl Clip {
    /// Prefetches the bytes that a take will read from `frame` on.
    #[inline]
    pub(crate) fn prefetch(&self, frame: usize) {
        let frame_size = frame_size(self.format());
        let bytes = self.bytes();
        for line in 0..PREFETCHED_FRAMES * frame_size / CACHE_LINE {
            let index = frame.wrapping_mul(frame_size).wrapping_add(line * CACHE_LINE);
            prefetch_index::prefetch_index(bytes, index);
        }
    }
}

/// The bytes in a frame of plain samples.
#[inline]
fn frame_size(format: &Format) -> usize {
    let sample_size =
        if format.codec == Codec::Float { size_of::<f32>() } else { size_of::<i16>() };
    sample_size * usize::from(format.channels)
}

/// One channel of the part of a clip that is in memory.
pub(crate) struct ClipChannel<'a> {
    format: &'a Format,
    bytes: &'a [u8],
    frames: usize,
    channel: usize,
    simd: Simd,
}

impl<'a> ClipChannel<'a> {
    #[inline]
    pub fn new(clip: &'a Clip, channel: usize, simd: Simd) -> Self {
        let frames = clip.frames_in_memory();
        Self { format: clip.format(), bytes: clip.bytes(), frames, channel, simd }
    }

    pub fn channel(&self) -> usize {
        self.channel
    }
}

impl Samples for ClipChannel<'_> {
    #[inline]
    fn frames(&self) -> usize {
        self.frames
    }

    #[inline]
    fn copy(&mut self, first: usize, out: &mut [f32]) {
        let frame_size = frame_size(self.format);
        match self.bytes.get(first * frame_size..(first + out.len()) * frame_size) {
            Some(frames) => pcm::read(self.format, frames, self.channel, self.simd, out),
            None => out.fill(0.0),
        }
    }

    #[inline]
    fn slice<'a>(&'a mut self, first: usize, scratch: &'a mut [f32]) -> &'a [f32] {
        self.copy(first, scratch);
        scratch
    }
}
