/// A recording in memory, one channel after another.
#[derive(Clone, PartialEq)]
pub struct Clip {
    rate: u32,
    frames: usize,
    samples: Box<[f32]>,
}

impl Clip {
    /// `None` unless there is at least one frame, and all channels have the same length.
    pub fn new(rate: u32, mut channels: Vec<Vec<f32>>) -> Option<Self> {
        let frames = channels.first()?.len();
        if rate == 0 || frames == 0 || channels.iter().any(|channel| channel.len() != frames) {
            return None;
        }
        let samples = if channels.len() == 1 { channels.remove(0) } else { channels.concat() };
        Some(Self { rate, frames, samples: samples.into() })
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn channels(&self) -> std::slice::ChunksExact<'_, f32> {
        self.samples.chunks_exact(self.frames)
    }
}

impl std::fmt::Debug for Clip {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Clip({} frames of {} channels at {} Hz)", self.frames, self.channels().len(), self.rate)
    }
}
