//! What a bus and those below it send to the shared reverb, on its way up the tree.
//!
//! The reverb returns to the master. So that it sounds as if it stood in the bus that sends, the
//! send passes through the filters and the gain of each bus above that, as the dry sound does.

use std::f32::consts::FRAC_1_SQRT_2;

use super::filters::{FilterBatch, FilterChain};
use crate::buffer::PlanarBuffer;
use crate::kernels::Simd;
use crate::ramp::Segment;
use crate::units::MAX_QUANTUM;

/// One quantum of mono audio.
pub(super) struct ReverbSend {
    samples: [f32; MAX_QUANTUM],
    frames: usize,
    /// While this is false, all of `samples` is 0.
    has_signal: bool,
    filters: FilterChain,
}

impl ReverbSend {
    pub fn new(frames: usize) -> Self {
        Self {
            samples: [0.0; MAX_QUANTUM],
            frames,
            has_signal: false,
            filters: FilterChain::default(),
        }
    }

    pub fn has_signal(&self) -> bool {
        self.has_signal
    }

    pub fn samples(&self) -> &[f32] {
        &self.samples[..self.frames]
    }

    /// Adds the sum of a bus's own channels.
    pub fn add_own(&mut self, buffer: &PlanarBuffer, gain: Segment) {
        if gain == Segment::ZERO {
            return;
        }
        self.has_signal = true;
        for (frame, gain) in gain.values(self.frames).enumerate() {
            let sum: f32 = buffer.channels().map(|samples| samples[frame]).sum();
            self.samples[frame] += gain * FRAC_1_SQRT_2 * sum;
        }
    }

    /// Filters what the buses below have sent. `cutoffs` are the filters of the dry sound, as they
    /// stand at the start of this quantum.
    pub fn apply_filters(&mut self, cutoffs: &FilterChain, batch: &mut FilterBatch, simd: Simd) {
        if cutoffs.is_on() && (self.has_signal || self.filters.is_ringing()) {
            self.has_signal = true;
            self.filters.follow(cutoffs);
            batch.load(0, &self.filters, 0, &self.samples[..self.frames]);
            batch.run(1, self.frames, simd);
            self.samples = *batch.unload(0, &mut self.filters);
        }
    }

    pub fn apply_gain(&mut self, gain: Segment) {
        if self.has_signal {
            gain.scale(&mut self.samples[..self.frames]);
        }
    }

    /// Adds the samples to the parent's, and begins the next quantum.
    pub fn move_into(&mut self, parent: &mut Self, simd: Simd) {
        if self.has_signal {
            parent.has_signal = true;
            simd.accumulate(&mut parent.samples[..self.frames], self.samples(), 1.0, 0.0);
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
        self.has_signal = false;
    }
}
