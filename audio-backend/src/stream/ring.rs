//! The latest frames of a take that is decoded as it plays.

use std::ops::Range;

/// A ring holds more frames than a quantum reads at any pitch.
pub(super) const RING_FRAMES: usize = 16_384;

/// A circular buffer for two channels. Frames are counted along the take.
pub(super) struct FrameRing {
    /// One channel after the other.
    samples: Vec<f32>,
    frames: Range<u64>,
}

impl Default for FrameRing {
    fn default() -> Self {
        Self { samples: vec![0.0; 2 * RING_FRAMES], frames: 0..0 }
    }
}

impl FrameRing {
    pub fn start(&self) -> u64 {
        self.frames.start
    }

    pub fn end(&self) -> u64 {
        self.frames.end
    }

    /// Forgets all frames. The next to be added will be `frame`.
    pub fn restart(&mut self, frame: u64) {
        self.frames = frame..frame;
    }

    /// Adds at most [`RING_FRAMES`] frames, over the oldest.
    pub fn extend(&mut self, channels: [&[f32]; 2]) {
        let count = channels[0].len();
        let index = index_of(self.frames.end);
        for (ring, samples) in self.samples.chunks_exact_mut(RING_FRAMES).zip(channels) {
            let (before_wrap, after_wrap) = samples.split_at(count.min(RING_FRAMES - index));
            ring[index..][..before_wrap.len()].copy_from_slice(before_wrap);
            ring[..after_wrap.len()].copy_from_slice(after_wrap);
        }
        self.frames.end += count as u64;
        let oldest = self.frames.end.saturating_sub(RING_FRAMES as u64);
        self.frames.start = self.frames.start.max(oldest);
    }

    /// Fills `out` from the frame `first` on, with silence for frames that are not here.
    pub fn copy(&self, channel: usize, first: u64, out: &mut [f32]) {
        let end = first + out.len() as u64;
        let held = self.frames.start.clamp(first, end)..self.frames.end.clamp(first, end);
        let part = (held.start - first) as usize..(held.end - first) as usize;
        out[..part.start].fill(0.0);
        out[part.end..].fill(0.0);

        let ring = &self.samples[channel * RING_FRAMES..][..RING_FRAMES];
        let index = index_of(held.start);
        let count = part.len().min(RING_FRAMES - index);
        let (before_wrap, after_wrap) = out[part].split_at_mut(count);
        before_wrap.copy_from_slice(&ring[index..][..count]);
        after_wrap.copy_from_slice(&ring[..after_wrap.len()]);
    }
}

fn index_of(frame: u64) -> usize {
    (frame % RING_FRAMES as u64) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_read_across_the_wrap_with_silence_on_both_sides() {
        let mut ring = FrameRing::default();
        ring.restart(RING_FRAMES as u64 - 1);
        ring.extend([&[1.0, 2.0, 3.0], &[4.0, 5.0, 6.0]]);
        let mut out = [9.0; 5];
        ring.copy(1, RING_FRAMES as u64 - 2, &mut out);
        assert_eq!(out, [0.0, 4.0, 5.0, 6.0, 0.0]);
        ring.copy(0, 0, &mut out);
        assert_eq!(out, [0.0; 5]);
    }
}
