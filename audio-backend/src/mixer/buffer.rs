//! The buffer into which a bus is mixed.

use crate::kernels::Aligned;
use crate::units::MAX_QUANTUM;

/// One quantum of audio, with each channel's samples contiguous.
pub struct PlanarBuffer {
    channels: Vec<Aligned<[f32; MAX_QUANTUM]>>,
    frames: usize,
}

impl PlanarBuffer {
    pub(super) fn new(channels: usize, frames: usize) -> Self {
        Self { channels: vec![Aligned([0.0; MAX_QUANTUM]); channels], frames }
    }

    pub(super) fn frames(&self) -> usize {
        self.frames
    }

    pub fn channel(&self, index: usize) -> &[f32] {
        &self.channels[index].0[..self.frames]
    }

    pub(super) fn channel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.channels[index].0[..self.frames]
    }

    pub fn channels(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.channels.iter().map(|channel| &channel.0[..self.frames])
    }

    pub(super) fn channels_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f32]> {
        self.channels.iter_mut().map(|channel| &mut channel.0[..self.frames])
    }

    pub(super) fn clear(&mut self) {
        self.channels.fill(Aligned([0.0; MAX_QUANTUM]));
    }
}
