//! The buffer into which a bus is mixed, and on which effects work.

use crate::kernels::Aligned;
use crate::units::MAX_QUANTUM;

/// One quantum of audio, with each channel's samples contiguous.
pub struct PlanarBuffer {
    channels: Vec<Aligned<[f32; MAX_QUANTUM]>>,
    frames: usize,
}

impl PlanarBuffer {
    pub(crate) fn new(channels: usize, frames: usize) -> Self {
        Self { channels: vec![Aligned([0.0; MAX_QUANTUM]); channels], frames }
    }

    pub(crate) fn frames(&self) -> usize {
        self.frames
    }

    pub fn channel(&self, index: usize) -> &[f32] {
        &self.channels[index].0[..self.frames]
    }

    pub(crate) fn channel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.channels[index].0[..self.frames]
    }

    pub fn channels(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.channels.iter().map(|channel| &channel.0[..self.frames])
    }

    pub(crate) fn channels_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        self.channels.iter_mut().map(|channel| &mut channel.0[..self.frames])
    }

    pub(crate) fn clear(&mut self) {
        self.channels.fill(Aligned([0.0; MAX_QUANTUM]));
    }

    /// The largest magnitude of any sample.
    pub(crate) fn peak(&self) -> f32 {
        self.channels().map(peak_of).fold(0.0, f32::max)
    }
}

pub(crate) fn peak_of(samples: &[f32]) -> f32 {
    // Magnitudes are in the order of their bits, and a maximum of integers can be vectorised.
    f32::from_bits(samples.iter().map(|sample| sample.abs().to_bits()).max().unwrap_or(0))
}

/// Returns zeros whose pages have been written, so that the audio thread does not fault on them.
pub(crate) fn silence(count: usize) -> Vec<f32> {
    let mut samples = Vec::with_capacity(count);
    samples.resize(count, std::hint::black_box(0.0));
    samples
}
