use crate::MAX_QUANTUM;
use crate::kernels::Aligned;

/// One quantum of any number of channels, each on its own.
pub struct Planes {
    channels: Vec<Aligned<[f32; MAX_QUANTUM]>>,
    frames: usize,
}

impl Planes {
    pub(super) fn new(channels: usize, frames: usize) -> Self {
        Self { channels: vec![Aligned([0.0; MAX_QUANTUM]); channels], frames }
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
