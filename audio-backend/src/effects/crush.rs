//! Fewer bits and a lower sample rate, with all the aliasing that those bring.

use super::{Effect, EffectBlock, EffectSetup};
use crate::layout::MAX_CHANNELS;

pub(super) struct Crush {
    rate: f64,
    /// How much of the time to the next sample is left, from 0 to 1.
    time_left: f64,
    held: [f32; MAX_CHANNELS],
}

impl Crush {
    pub fn new(setup: EffectSetup) -> Self {
        Self { rate: setup.rate.into(), time_left: 0.0, held: Default::default() }
    }
}

impl Effect for Crush {
    fn process(&mut self, block: &mut EffectBlock) {
        let [bits, hertz] = block.lines();
        let frames = block.frames();
        let steps = bits.map(|bits| libm::exp2f(bits - 1.0));

        let time_left = self.time_left;
        for (samples, held) in block.channels_mut().zip(&mut self.held) {
            self.time_left = time_left;
            let settings = steps.values(frames).zip(hertz.values(frames));
            for (sample, (steps, hertz)) in samples.iter_mut().zip(settings) {
                // The margin keeps a rate that divides the engine's from slipping by a rounding.
                if self.time_left < 1e-9 {
                    self.time_left += 1.0;
                    *held = libm::roundf(*sample * steps) / steps;
                }
                self.time_left -= (f64::from(hertz) / self.rate).min(1.0);
                *sample = *held;
            }
        }
    }

    fn is_ringing(&self) -> bool {
        self.held != [0.0; MAX_CHANNELS]
    }

    fn reset(&mut self) {
        self.time_left = 0.0;
        self.held = Default::default();
    }
}
