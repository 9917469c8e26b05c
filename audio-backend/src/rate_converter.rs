//! Converts the engine's output for a device that cannot run at the engine's rate.

use crate::kernels::Simd;
use crate::layout::Frame;
use crate::resample::{MemoryChannel, Quality, Resampler};
use crate::units::{MAX_QUANTUM, ONE_FRAME};

/// Resamples an endless stream of frames. It does not allocate once it is made.
pub struct RateConverter {
    resampler: Resampler,
    step: u64,
    /// Half the filter's length: the source frames that it reads on each side of a position.
    half_taps: usize,
    /// The position of the next output frame within `history`.
    position: u64,
    /// For each channel, the source frames that the filter still needs.
    history: Vec<Vec<f32>>,
    /// How many frames of `history` are in use.
    filled: usize,
}

impl RateConverter {
    pub fn new(from_rate: u32, to_rate: u32, channels: usize) -> Self {
        let resampler = Resampler::new(Quality::High, Simd::best());
        let step = (u64::from(from_rate) << 32) / u64::from(to_rate.max(1));
        let half_taps = resampler.taps(step) / 2;
        let capacity = 2 * half_taps + 2 * MAX_QUANTUM * (step.div_ceil(ONE_FRAME) as usize + 1);

        // The history begins with silence, for the taps that lie before the first frame.
        Self {
            resampler,
            step,
            half_taps,
            position: (half_taps as u64) << 32,
            history: vec![vec![0.0; capacity]; channels],
            filled: half_taps,
        }
    }

    /// How many frames have been taken from the source and not yet played.
    pub fn backlog(&self) -> usize {
        self.filled.saturating_sub((self.position >> 32) as usize)
    }

    /// Fills `out`, and asks `source` for frames as they are needed.
    pub fn fill(&mut self, out: &mut [Frame], mut source: impl FnMut(&mut [Frame])) {
        for out in out.chunks_mut(MAX_QUANTUM) {
            let end = self.position + out.len() as u64 * self.step;
            let end_frame = (end >> 32) as usize;
            while self.filled <= end_frame + self.half_taps {
                let mut frames = [Frame::default(); MAX_QUANTUM];
                source(&mut frames);
                self.append(&frames);
            }

            self.resample_into(out);
            self.position = end;
            self.discard(end_frame - self.half_taps);
        }
    }

    fn append(&mut self, frames: &[Frame]) {
        for (channel, history) in self.history.iter_mut().enumerate() {
            for (sample, frame) in history[self.filled..].iter_mut().zip(frames) {
                *sample = frame[channel];
            }
        }
        self.filled += frames.len();
    }

    fn resample_into(&mut self, out: &mut [Frame]) {
        for (channel, history) in self.history.iter().enumerate() {
            let mut source = MemoryChannel::once(&history[..]);
            let samples =
                self.resampler.read(&mut source, self.position as i64, self.step, out.len());
            for (frame, sample) in out.iter_mut().zip(samples) {
                frame[channel] = *sample;
            }
        }
    }

    /// Drops the oldest `frames` of the history.
    fn discard(&mut self, frames: usize) {
        for history in &mut self.history {
            history.copy_within(frames..self.filled, 0);
        }
        self.position -= (frames as u64) << 32;
        self.filled -= frames;
    }
}
