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

#[derive(Clone, Default)]
pub(super) struct Take {
    pub clip: usize,
    position: u64,
    step: u64,
    start: u64,
    end: u64,
    attack: u64,
    /// The frames of its fade out, once it has been released.
    release: Option<Range<u64>>,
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
        (self.step, self.end) = (mix.step.min(LONGEST_STEP), mix.end);
        let targets = [mix.pan, -mix.pan].map(|away| mix.gain * side_gain(away, self.stereo));
        if targets != self.targets {
            (self.targets, self.ramp_left) = (targets, ramp_frames);
        }
    }

    pub fn release(&mut self, frame: u64, fade: u64) {
        self.end = self.end.min(frame.saturating_add(fade));
        self.release = Some(frame..frame.saturating_add(fade));
    }

    pub fn is_over(&self, frame: u64) -> bool {
        self.release.is_some() && self.end <= frame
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
        let is_fading = frames.start - self.start < self.attack
            || self.release.as_ref().is_some_and(|fade| fade.start < frames.end);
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

    /// Both fades are straight lines, worked out from absolute frames.
    fn fade(&self, samples: &[f32], first: u64) -> [f32; MAX_QUANTUM] {
        let line = |distance: u64, length: u64, direction: f64| match length {
            0 => (1.0, 0.0),
            _ => ((distance as f64 / length as f64) as f32, (direction / length as f64) as f32),
        };
        let (rise, rise_slope) = line(first - self.start, self.attack, 1.0);
        let (fall, fall_slope) = self
            .release
            .as_ref()
            .map_or((1.0, 0.0), |fade| line(fade.end - first, fade.end - fade.start, -1.0));
        let mut faded = [0.0; MAX_QUANTUM];
        for ((faded, sample), index) in faded.iter_mut().zip(samples).zip(0_i32..) {
            let level = |from: f32, slope: f32| (from + slope * index as f32).min(1.0);
            *faded = sample * level(rise, rise_slope) * level(fall, fall_slope);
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
