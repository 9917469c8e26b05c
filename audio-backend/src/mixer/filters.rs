//! Butterworth low-passes and high-passes of 12 dB an octave, eight channels side by side.
//!
//! They are state-variable filters, which stay quiet and stable while their cutoffs move.

use std::f32::consts::SQRT_2;

use crate::MAX_QUANTUM;
use crate::kernels::LANES;

const SECTIONS: usize = 4;
/// State below this is flushed by hand, long before it could go denormal.
const INAUDIBLE: f32 = 1e-9;

/// Two low-passes and two high-passes, for one channel.
#[derive(Clone, Copy, Default)]
pub(super) struct Chain {
    sections: [Section; SECTIONS],
    /// Quanta until the cutoffs are their targets.
    ramp_left: u32,
}

/// Cutoffs are held as the tangent that the filter works with, and 0 is none.
#[derive(Clone, Copy, Default)]
struct Section {
    cutoff: f32,
    target: f32,
    state: [f32; 2],
}

impl Chain {
    pub fn tune(&mut self, hertz: [f32; SECTIONS], rate: u32, ramp_quanta: u32) {
        for (section, hertz) in self.sections.iter_mut().zip(hertz) {
            let target = if hertz > 0.0 {
                libm::tanf(std::f32::consts::PI * (hertz.max(1.0) / rate as f32).min(0.49))
            } else {
                0.0
            };
            if target != section.target {
                (section.target, self.ramp_left) = (target, ramp_quanta);
            }
            if ramp_quanta == 0 || section.cutoff == 0.0 || target == 0.0 {
                section.cutoff = target;
            }
        }
    }

    pub fn is_on(&self) -> bool {
        self.sections.iter().any(|section| section.cutoff > 0.0)
    }

    pub fn rings(&self) -> bool {
        self.sections.iter().flat_map(|section| section.state).any(|state| state.abs() > 1e-6)
    }
}

pub(super) struct Batch {
    frames: Box<[[f32; LANES]; MAX_QUANTUM]>,
    chains: [Chain; LANES],
}

impl Default for Batch {
    fn default() -> Self {
        Self { frames: Box::new([[0.0; LANES]; _]), chains: Default::default() }
    }
}

impl Batch {
    /// The lane is silent before `offset` and after the samples.
    pub fn load(&mut self, lane: usize, chain: Chain, offset: usize, samples: &[f32]) {
        if lane == 0 {
            self.frames.fill([0.0; LANES]);
        }
        self.chains[lane] = chain;
        self.frames[offset..].iter_mut().zip(samples).for_each(|(frame, sample)| frame[lane] = *sample);
    }

    pub fn unload(&self, lane: usize, samples: &mut [f32]) -> Chain {
        samples.iter_mut().zip(self.frames.iter()).for_each(|(sample, frame)| *sample = frame[lane]);
        self.chains[lane]
    }

    pub fn run(&mut self, lanes: usize, frames: usize) {
        if lanes == 0 {
            return;
        }
        self.chains[lanes..].fill(Chain::default());
        for index in 0..SECTIONS {
            if self.chains.iter().any(|chain| chain.sections[index].cutoff > 0.0) {
                self.run_section(index, frames);
            }
        }
        self.chains.iter_mut().for_each(|chain| chain.ramp_left = chain.ramp_left.saturating_sub(1));
    }

    fn run_section(&mut self, index: usize, frames: usize) {
        let sections = self.chains.each_ref().map(|chain| chain.sections[index]);
        // A sweep moves in octaves from quantum to quantum, and straight within one.
        let reached: [f32; LANES] =
            std::array::from_fn(|lane| match (sections[lane], self.chains[lane].ramp_left) {
                (Section { cutoff, target, .. }, left @ 2..) if cutoff != target => {
                    cutoff * libm::powf(target / cutoff, 1.0 / left as f32)
                }
                (section, _) => section.target,
            });
        let mut cutoff = sections.map(|section| section.cutoff);
        let slope: [f32; LANES] = std::array::from_fn(|lane| (reached[lane] - cutoff[lane]) / frames as f32);
        let (mut first, mut second) =
            (sections.map(|section| section.state[0]), sections.map(|section| section.state[1]));
        // A lane without this section has a cutoff of 0, at which the high-pass lets all through.
        let lows = cutoff.map(|cutoff| f32::from(index < 2 && cutoff > 0.0));
        for frame in &mut self.frames[..frames] {
            for lane in 0..LANES {
                let gain = cutoff[lane];
                let high = (frame[lane] - (SQRT_2 + gain) * first[lane] - second[lane])
                    * (1.0 / (1.0 + gain * (gain + SQRT_2)));
                let band = gain * high + first[lane];
                let low = gain * band + second[lane];
                // Each state is flushed at every frame: at a high cutoff it falls by orders within a quantum.
                let flushed = |state: f32| if state.abs() < INAUDIBLE { 0.0 } else { state };
                (first[lane], second[lane]) = (flushed(gain * high + band), flushed(gain * band + low));
                frame[lane] = low * lows[lane] + high * (1.0 - lows[lane]);
                cutoff[lane] += slope[lane];
            }
        }
        for (lane, chain) in self.chains.iter_mut().enumerate() {
            chain.sections[index] =
                Section { cutoff: reached[lane], state: [first[lane], second[lane]], ..sections[lane] };
        }
    }
}
