//! Mixes takes, one quantum at a time. It is told when each starts and ends, and decides nothing.

mod bus;
mod take;

use std::sync::Arc;

pub use bus::Bus;

use crate::kernels::Simd;
use crate::resample::{Quality, Resampler};
use crate::{Clip, MAX_QUANTUM};
use take::{Quantum, Take};

/// A new gain or pan is reached in about this time: too slow to click, too quick to lag.
const RAMP_SECONDS: f64 = 0.008;

#[derive(Clone, Copy, Debug)]
pub struct MixerSettings {
    pub rate: u32,
    /// At most [`MAX_QUANTUM`].
    pub quantum: usize,
    pub quality: Quality,
    pub simd: Simd,
    /// How many takes are mixed at once, without those that are fading out.
    pub audible: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Start {
    pub clip: usize,
    /// Within the quantum that is rendered next.
    pub frame: u64,
    /// In frames of the clip, with 32 bits of fraction.
    pub position: u64,
    /// The length of the fade in.
    pub attack: u64,
    pub looped: bool,
    pub mix: Mix,
}

#[derive(Clone, Copy, Debug)]
pub struct Mix {
    pub gain: f32,
    /// From -1 on the left to 1 on the right.
    pub pan: f32,
    /// What the position gains each frame.
    pub step: u64,
    /// The first frame on which the take no longer sounds.
    pub end: u64,
}

/// A take's place in the mixer, which is kept for it until it is given back to [`Mixer::release`].
#[derive(Debug)]
pub struct TakeId(u32);

pub struct Mixer {
    settings: MixerSettings,
    clips: Vec<Arc<Clip>>,
    resampler: Resampler,
    takes: Vec<Take>,
    /// In the order they were started, so that the sum rounds the same way every time.
    sounding: Vec<u32>,
    free: Vec<u32>,
    /// The takes that count toward the audible limit.
    at_full_level: usize,
    ramp_frames: u32,
    master: Bus,
    /// The first frame of the next quantum.
    frame: u64,
}

impl Mixer {
    pub fn new(clips: Vec<Arc<Clip>>, mut settings: MixerSettings) -> Self {
        settings.quantum = settings.quantum.clamp(1, MAX_QUANTUM);
        // A take that has ended or is fading out shares a quantum with the one that follows it.
        let slots = 2 * settings.audible + 2 * MAX_QUANTUM;
        let ramp_quanta =
            (RAMP_SECONDS * f64::from(settings.rate) / settings.quantum as f64).round().max(1.0);
        Self {
            clips,
            resampler: Resampler::new(settings.quality, settings.simd),
            takes: vec![Take::default(); slots],
            sounding: Vec::with_capacity(slots),
            free: (0..slots as u32).rev().collect(),
            at_full_level: 0,
            ramp_frames: ramp_quanta as u32 * settings.quantum as u32,
            master: Bus::new(2, settings.quantum),
            frame: 0,
            settings,
        }
    }

    /// How many takes are being mixed.
    pub fn sounding(&self) -> usize {
        self.sounding.len()
    }

    /// `None` if there is no room for it.
    pub fn start(&mut self, start: Start) -> Option<TakeId> {
        let clip = self.clips.get(start.clip).filter(|_| self.at_full_level < self.settings.audible)?;
        let slot = self.free.pop()?;
        self.takes[slot as usize] = Take::new(start, clip);
        self.sounding.push(slot);
        self.at_full_level += 1;
        Some(TakeId(slot))
    }

    /// From the next quantum on. Gain and pan ramp to their new values.
    pub fn adjust(&mut self, id: &TakeId, mix: Mix) {
        self.takes[id.0 as usize].adjust(mix, self.ramp_frames);
    }

    /// From whatever level it has on `frame`, the take fades out over `fade` frames, unless it ends sooner.
    pub fn fade(&mut self, id: &TakeId, frame: u64, fade: u64) {
        let take = &mut self.takes[id.0 as usize];
        self.at_full_level -= usize::from(!take.is_fading_out());
        take.fade_out(frame, fade);
    }

    /// Its place is free once it has ended.
    pub fn release(&mut self, id: TakeId) {
        let take = &mut self.takes[id.0 as usize];
        self.at_full_level -= usize::from(!take.is_fading_out());
        take.is_released = true;
    }

    pub fn render(&mut self) -> &Bus {
        self.master.clear();
        let mut quantum = Quantum {
            frames: self.frame..self.frame + self.settings.quantum as u64,
            simd: self.settings.simd,
            resampler: &mut self.resampler,
            bus: &mut self.master,
        };
        self.frame = quantum.frames.end;
        self.sounding.retain(|&slot| {
            let take = &mut self.takes[slot as usize];
            take.render(&self.clips[take.clip], &mut quantum);
            let is_over = take.is_over(self.frame);
            if is_over {
                self.free.push(slot);
            }
            !is_over
        });
        &self.master
    }
}
