//! Finds the peaks of the wave between its samples, which a converter or a codec will bring out.

use crate::kernels::{Simd, kaiser_sinc};
use crate::layout::{Frame, MAX_CHANNELS};
use crate::units::MAX_QUANTUM;

/// The wave is looked at this many times in each frame.
const PHASES: usize = 8;
const KAISER_BETA: f64 = 3.0;
pub(super) const LONGEST_DELAY: usize = 24;

pub(super) struct TruePeak {
    /// How many frames late the peaks come, which is half the length of each filter.
    delay: usize,
    /// A filter for each phase but that of the samples.
    filters: Vec<Vec<f32>>,
    /// For each channel, the latest samples of earlier quanta, and then this quantum's.
    channels: Vec<[f32; 2 * LONGEST_DELAY + MAX_QUANTUM]>,
    simd: Simd,
}

impl TruePeak {
    pub fn new(delay: usize, channels: usize, simd: Simd) -> Self {
        let delay = delay.min(LONGEST_DELAY);
        let filter = |phase: usize| {
            let weights = kaiser_sinc(2 * delay, 0.5, KAISER_BETA, phase as f64 / PHASES as f64);
            weights.iter().map(|&weight| weight as f32).collect()
        };
        let phases = if delay > 1 { 1..PHASES } else { 0..0 };
        let channels = vec![[0.0; _]; channels.min(MAX_CHANNELS)];
        Self { delay, filters: phases.map(filter).collect(), channels, simd }
    }

    pub fn delay(&self) -> usize {
        self.delay
    }

    /// Takes the next quantum.
    pub fn push(&mut self, frames: &[Frame]) {
        let kept = 2 * self.delay;
        for (channel, samples) in self.channels.iter_mut().enumerate() {
            samples.copy_within(frames.len()..frames.len() + kept, 0);
            for (sample, frame) in samples[kept..].iter_mut().zip(frames) {
                *sample = frame[channel];
            }
        }
    }

    /// For each frame of the latest quantum, the highest peak of any channel from `delay` frames
    /// earlier up to the frame after that.
    pub fn peaks(&self) -> [f32; MAX_QUANTUM] {
        let mut peaks = [0.0_f32; MAX_QUANTUM];
        let mut raise = |values: &[f32]| {
            for (peak, value) in peaks.iter_mut().zip(values) {
                *peak = if value.abs() > *peak { value.abs() } else { *peak };
            }
        };
        let mut between = [[0.0; MAX_QUANTUM]];
        for samples in &self.channels {
            raise(&samples[self.delay..]);
            for filter in &self.filters {
                self.simd.fir(&samples[1..], filter, &mut between);
                raise(&between[0]);
            }
        }
        peaks
    }
}
