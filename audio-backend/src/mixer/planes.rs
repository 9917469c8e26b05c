use crate::MAX_QUANTUM;

/// One quantum of any number of channels, each on its own.
pub struct Planes {
    channels: Vec<Channel>,
    frames: usize,
}

#[derive(Clone)]
#[repr(align(64))]
struct Channel([f32; MAX_QUANTUM]);

impl Planes {
    pub(super) fn new(channels: usize, frames: usize) -> Self {
        Self { channels: vec![Channel([0.0; MAX_QUANTUM]); channels], frames }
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
        self.channels.fill(Channel([0.0; MAX_QUANTUM]));
    }
}
