//! One take on its way into a bus: its playhead, gains and filters.

use std::ops::Range;
use std::sync::Arc;

use super::fades::Fades;
use super::filters::Chain;
use super::{Mix, MixerSettings, Planes, Start};
use crate::resample::LONGEST_STEP;
use crate::{Clip, Frame};

/// Its fields lie in the order they are needed.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(super) struct Take {
    /// Its own hold on it, since a reload may take it out of the mixer's table.
    pub clip: Option<Arc<Clip>>,
    pub position: u64,
    pub step: u64,
    end: u64,
    /// The frames that its loop has played before the present pass.
    pub passed: u64,
    pub bus: usize,
    pub channels: usize,
    /// Quanta until the gains are the targets.
    ramp_left: u32,
    pub looped: bool,
    pub is_released: bool,
    pub is_filtered: bool,
    is_silent: bool,
    pub lane: Option<usize>,
    pub fades: Fades,
    /// From each of its channels to each speaker.
    gains: [Frame; 2],
    targets: [Frame; 2],
    pub chains: [Chain; 2],
    /// Its pan and direction, and the gains that they alone give.
    spread: Option<([f32; 3], [Frame; 2])>,
}

impl Take {
    pub fn new(
        start: Start,
        clip: &Arc<Clip>,
        lane: Option<usize>,
        settings: &MixerSettings,
    ) -> Self {
        let Start { position, looped, mix, bus, .. } = start;
        let (channels, fades) =
            (clip.channels().len().min(2), Fades::new(start.frame, start.attack));
        let mut take = Self {
            clip: Some(clip.clone()),
            bus,
            lane,
            channels,
            position,
            looped,
            fades,
            ..Self::default()
        };
        take.adjust(mix, settings, 0);
        take
    }

    pub fn adjust(&mut self, mix: Mix, settings: &MixerSettings, ramp_quanta: u32) {
        (self.step, self.end) = (mix.step.min(LONGEST_STEP), mix.end.min(self.fades.end()));
        let place = [mix.pan, mix.direction[0], mix.direction[1]];
        self.spread.take_if(|(known, _)| *known != place);
        let (_, mut targets) = *self.spread.get_or_insert_with(|| {
            (place, settings.layout.gains(mix.pan, mix.direction, self.channels > 1))
        });
        targets.as_flattened_mut().iter_mut().for_each(|gain| *gain *= mix.gain);
        if targets != self.targets {
            (self.targets, self.ramp_left) = (targets, ramp_quanta);
        }
        if ramp_quanta == 0 {
            self.gains = targets;
        }
        (self.is_silent, self.is_filtered) = (mix.gain == 0.0, mix.cutoffs != [0.0; 4]);
        if self.is_filtered {
            self.chains[..self.channels]
                .iter_mut()
                .for_each(|chain| chain.tune(mix.cutoffs, settings.rate, ramp_quanta));
        }
    }

    /// Asks for the samples that it will read first, while another is being mixed.
    #[inline]
    pub fn prefetch(&self) {
        let Some(clip) = &self.clip else { return };
        (0..10).for_each(|line| {
            prefetch_index::prefetch_index(
                clip.channel(0),
                (self.position >> 32) as usize + 16 * line,
            )
        });
    }

    pub fn fade_out(&mut self, frame: u64, frames: u64) {
        self.fades.fade_out(frame, frames);
        self.end = self.end.min(self.fades.end());
    }

    /// The frames of a quantum on which it sounds.
    pub fn frames_within(&self, first: u64, quantum: usize) -> Range<u64> {
        let last = first + quantum as u64;
        let start = self.fades.start.clamp(first, last);
        start..self.end.clamp(start, last)
    }

    pub fn is_heard(&self) -> bool {
        !self.is_silent || self.ramp_left > 0
    }

    /// Its filters ring out first, so that takes still join exactly behind them.
    pub fn is_over(&self, frame: u64) -> bool {
        self.is_released
            && self.end <= frame
            && !(self.is_filtered && self.is_heard() && self.chains.iter().any(Chain::rings))
    }

    /// Adds one of its channels to a bus.
    #[inline]
    pub fn pour(
        &self,
        channel: usize,
        samples: &[f32],
        offset: usize,
        bus: &mut Planes,
        settings: &MixerSettings,
    ) {
        let ramp_frames = (self.ramp_left.max(1) as usize * settings.quantum) as f32;
        for ((out, &gain), &target) in
            bus.channels_mut().zip(&self.gains[channel]).zip(&self.targets[channel])
        {
            if gain != 0.0 || target != 0.0 {
                let slope = if gain == target { 0.0 } else { (target - gain) / ramp_frames };
                settings.simd.accumulate(&mut out[offset..], samples, gain, slope);
            }
        }
    }

    pub fn move_ramp(&mut self) {
        let Some(left) = self.ramp_left.checked_sub(1) else { return };
        for (gain, target) in
            self.gains.as_flattened_mut().iter_mut().zip(self.targets.as_flattened())
        {
            // A ramp that is renewed again and again would only near its target, and so go denormal.
            let gap = (target - *gain) * (left as f32 / self.ramp_left as f32);
            *gain = if gap.abs() < 1e-7 { *target } else { target - gap };
        }
        self.ramp_left = left;
    }

    pub fn move_on(&mut self, frames: usize) {
        self.position += frames as u64 * self.step;
        let Some(looped) = self.clip.as_deref().map(Clip::loop_points) else { return };
        if self.looped && self.position >> 32 >= looped.end as u64 {
            let passed = ((self.position >> 32) - looped.start as u64) / looped.len() as u64
                * looped.len() as u64;
            (self.position, self.passed) = (self.position - (passed << 32), self.passed + passed);
        }
    }
}
