use crate::MAX_QUANTUM;

/// One quantum of any number of channels, each on its own.
pub struct Bus {
    channels: Vec<Channel>,
    frames: usize,
}

#[derive(Clone)]
#[repr(align(64))]
struct Channel([f32; MAX_QUANTUM]);

impl Bus {
    pub(super) fn new(channels: usize, frames: usize) -> Self {
        Self { channels: vec![Channel([0.0; MAX_QUANTUM]); channels], frames }
    }

    pub fn channel(&self, index: usize) -> &[f32] {
        &self.channels[index].0[..self.frames]
    }

    pub(super) fn channel_mut(&mut self, index: usize) -> &mut [f32] {
        &mut self.channels[index].0[..self.frames]
    }

    pub(super) fn clear(&mut self) {
        self.channels.fill(Channel([0.0; MAX_QUANTUM]));
    }
}
