//! One take on its way into a bus: its playhead, gains and fades.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
use std::ops::Range;

use super::{Bus, Mix, Start};
use crate::kernels::Simd;
use crate::resample::{Edges, LONGEST_STEP, Resampler};
use crate::{Clip, MAX_QUANTUM};

pub(super) struct Quantum<'a> {
    pub frames: Range<u64>,
    pub simd: Simd,
    pub resampler: &'a mut Resampler,
    pub bus: &'a mut Bus,
}

/// A straight line from `level` down to nothing.
#[derive(Clone, Copy)]
struct Fade {
    start: u64,
    end: u64,
    level: f64,
}

impl Fade {
    fn slope(self) -> f64 {
        -self.level / (self.end - self.start).max(1) as f64
    }

    /// Before its start, the line goes on upward.
    fn at(self, frame: u64) -> f64 {
        -self.slope() * (self.end.max(self.start + 1) as f64 - frame as f64)
    }
}

#[derive(Clone, Default)]
pub(super) struct Take {
    pub clip: usize,
    position: u64,
    step: u64,
    start: u64,
    end: u64,
    attack: u64,
    /// Its fade out, and the one that a shorter has replaced, which still holds up to that one's start.
    fades: [Option<Fade>; 2],
    pub is_released: bool,
    gains: [f32; 2],
    targets: [f32; 2],
    ramp_left: u32,
    looped: bool,
    stereo: bool,
}

impl Take {
    pub fn new(start: Start, clip: &Clip) -> Self {
        let Start { position, attack, looped, mix, .. } = start;
        let stereo = clip.channels().len() > 1;
        let mut take = Self {
            clip: start.clip,
            start: start.frame,
            position,
            attack,
            looped,
            stereo,
            ..Self::default()
        };
        take.adjust(mix, 0);
        take.gains = take.targets;
        take
    }

    pub fn adjust(&mut self, mix: Mix, ramp_frames: u32) {
        (self.step, self.end) =
            (mix.step.min(LONGEST_STEP), self.fades[0].map_or(mix.end, |fade| fade.end.min(mix.end)));
        let targets = [mix.pan, -mix.pan].map(|away| mix.gain * side_gain(away, self.stereo));
        if targets != self.targets {
            (self.targets, self.ramp_left) = (targets, ramp_frames);
        }
    }

    pub fn fade_out(&mut self, frame: u64, frames: u64) {
        let level = self.fades[0].map_or(1.0, |earlier| earlier.at(frame).clamp(0.0, 1.0));
        let fade = Fade { start: frame, end: frame.saturating_add(frames), level };
        (self.end, self.fades) = (self.end.min(fade.end), [Some(fade), self.fades[0]]);
    }

    pub fn is_fading_out(&self) -> bool {
        self.fades[0].is_some()
    }

    pub fn is_over(&self, frame: u64) -> bool {
        self.is_released && self.end <= frame
    }

    pub fn render(&mut self, clip: &Clip, quantum: &mut Quantum) {
        let frames = self.start.max(quantum.frames.start)..self.end.min(quantum.frames.end);
        if frames.is_empty() {
            return;
        }
        let count = (frames.end - frames.start) as usize;
        let slopes = match self.ramp_left {
            0 => [0.0; 2],
            left => [0, 1].map(|side| (self.targets[side] - self.gains[side]) / left as f32),
        };
        if self.gains != [0.0; 2] || slopes != [0.0; 2] {
            self.mix(clip, quantum, frames, slopes);
        }
        self.ramp_left = self.ramp_left.saturating_sub(count as u32);
        self.gains = [0, 1].map(|side| self.targets[side] - slopes[side] * self.ramp_left as f32);
        self.position += count as u64 * self.step;
        let length = (clip.frames() as u64) << 32;
        if self.looped && self.position >= length {
            self.position %= length;
        }
    }

    fn mix(&self, clip: &Clip, quantum: &mut Quantum, frames: Range<u64>, slopes: [f32; 2]) {
        let (offset, count) =
            ((frames.start - quantum.frames.start) as usize, (frames.end - frames.start) as usize);
        let edges = if self.looped { Edges::Looped } else { Edges::Mirrored };
        let is_fading = frames.start - self.start < self.attack || self.is_fading_out();
        for (channel, source) in clip.channels().enumerate().take(2) {
            let samples = quantum.resampler.read(source, edges, self.position, self.step, count);
            let faded;
            let samples = if is_fading {
                faded = self.fade(samples, frames.start);
                &faded[..count]
            } else {
                samples
            };
            for side in if self.stereo { channel..channel + 1 } else { 0..2 } {
                let out = &mut quantum.bus.channel_mut(side)[offset..];
                quantum.simd.accumulate(out, samples, self.gains[side], slopes[side]);
            }
        }
    }

    /// All fades are straight lines, worked out from absolute frames. Of two fades out, the lower holds.
    fn fade(&self, samples: &[f32], first: u64) -> [f32; MAX_QUANTUM] {
        let attack = self.attack as f64;
        let rise = if self.attack == 0 {
            (1.0, 0.0)
        } else {
            (((first - self.start) as f64 / attack) as f32, attack.recip() as f32)
        };
        let falls = self
            .fades
            .map(|fade| fade.map_or((1.0, 0.0), |fade| (fade.at(first) as f32, fade.slope() as f32)));
        let mut faded = [0.0; MAX_QUANTUM];
        for ((faded, sample), index) in faded.iter_mut().zip(samples).zip(0_i32..) {
            let level = |(from, slope): (f32, f32)| (from + slope * index as f32).min(1.0);
            *faded = sample * level(rise) * level(falls[0]).min(level(falls[1]));
        }
        faded
    }
}

/// `away` is the pan away from this side. Mono keeps its power; stereo keeps the near side as it is.
fn side_gain(away: f32, stereo: bool) -> f32 {
    match away {
        1.0.. => 0.0,
        _ if stereo => libm::cosf(away.max(0.0) * FRAC_PI_2),
        _ => libm::cosf((away + 1.0) * FRAC_PI_4),
    }
}
