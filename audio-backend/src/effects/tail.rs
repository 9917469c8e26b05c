//! Tells when an effect with a memory has nothing left in it.

/// 140 dB below full scale.
pub(super) const SILENCE: f32 = 1e-7;

pub(super) struct Tail {
    /// How long the effect remembers a sample.
    memory_frames: usize,
    frames_left: usize,
}

impl Tail {
    pub fn new(memory_frames: usize) -> Self {
        Self { memory_frames, frames_left: 0 }
    }

    /// `peak` is that of all that went into the effect's memory in these frames.
    pub fn advance(&mut self, peak: f32, frames: usize) {
        let frames_left = self.frames_left.saturating_sub(frames);
        self.frames_left = if peak > SILENCE { self.memory_frames } else { frames_left };
    }

    pub fn is_ringing(&self) -> bool {
        self.frames_left > 0
    }

    pub fn end(&mut self) {
        self.frames_left = 0;
    }
}
