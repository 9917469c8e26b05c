//! The work that every mixer gets: looping takes, each with its own speed, gain and pan.

use std::sync::Arc;

use crate::measure::random;

pub const RATE: u32 = 48_000;
pub const BUFFER_FRAMES: usize = 256;
const CLIP_SECONDS: f64 = 1.5;

pub type Buffer = [f32; 2 * BUFFER_FRAMES];

/// A mixer that has been set up, and fills the next buffer on each call.
pub type Render = Box<dyn FnMut(&mut Buffer)>;

pub struct Workload {
    pub clips: Vec<Arc<[f32]>>,
    pub clip_rate: u32,
    pub voices: Vec<Voice>,
}

pub struct Voice {
    pub clip: usize,
    pub speed: f32,
    pub gain: f32,
    pub pan: f32,
    pub offset_seconds: f32,
}

/// Returns low-passed noise, which every resampler passes at about its own level.
fn clip(index: usize, rate: u32) -> Arc<[f32]> {
    let mut samples = Vec::new();
    let mut level = 0.0;
    for frame in 0..(CLIP_SECONDS * f64::from(rate)) as usize {
        level = 0.9 * level + 0.2 * (random(frame, 9 + index as u64) - 0.5);
        samples.push(level);
    }
    samples.into()
}

impl Workload {
    pub fn new(voices: usize, clips: usize, clip_rate: u32) -> Self {
        let voice = |index| Voice {
            clip: index % clips,
            speed: 0.9 + 0.2 * random(index, 1),
            gain: (0.5 + random(index, 2)) / (voices as f32).sqrt(),
            pan: 2.0 * random(index, 3) - 1.0,
            offset_seconds: 1.4 * random(index, 4),
        };
        Self {
            clips: (0..clips).map(|index| clip(index, clip_rate)).collect(),
            clip_rate,
            voices: (0..voices).map(voice).collect(),
        }
    }

    /// Returns the power of the mix of all voices, before any pan law.
    pub fn expected_power(&self) -> f32 {
        let clip = &self.clips[0];
        let clip_power = clip.iter().map(|sample| sample * sample).sum::<f32>() / clip.len() as f32;
        clip_power * self.voices.iter().map(|voice| voice.gain * voice.gain).sum::<f32>()
    }
}
