//! What the recipes are made of.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro128PlusPlus;
use rand::{Rng, SeedableRng};

use super::RATE;

pub(super) struct Noise(Xoshiro128PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        let spread = u128::from(seed).wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645) | 1;
        Self(Xoshiro128PlusPlus::from_seed(spread.to_le_bytes()))
    }

    /// In -1..1.
    pub fn next(&mut self) -> f64 {
        f64::from(self.0.next_u32() as i32) / f64::from(i32::MAX)
    }

    /// `value`, more or less this share of it.
    pub fn vary(&mut self, value: f64, share: f64) -> f64 {
        value * (1.0 + share * self.next())
    }
}

/// A smooth random line in -1..1.
pub(super) struct Wander {
    from: f64,
    to: f64,
    along: f64,
    pace: f64,
}

impl Wander {
    pub fn new(turns_a_second: f64, noise: &mut Noise) -> Self {
        Self {
            from: noise.next(),
            to: noise.next(),
            along: 0.0,
            pace: turns_a_second / f64::from(RATE),
        }
    }

    pub fn next(&mut self, noise: &mut Noise) -> f64 {
        self.along += self.pace;
        if self.along >= 1.0 {
            (self.from, self.to, self.along) = (self.to, noise.next(), 0.0);
        }
        lerp(self.from, self.to, self.along * self.along * (3.0 - 2.0 * self.along))
    }
}

/// A state-variable filter, which stays stable while its frequency moves.
#[derive(Clone, Default)]
pub(super) struct Filter {
    gain: f64,
    damping: f64,
    state: [f64; 2],
}

pub(super) struct Bands {
    pub low: f64,
    /// At a level of 1 at its centre.
    pub band: f64,
    pub high: f64,
}

impl Filter {
    pub fn new(hertz: f64, q: f64) -> Self {
        let mut filter = Self::default();
        filter.tune(hertz, q);
        filter
    }

    pub fn tune(&mut self, hertz: f64, q: f64) {
        (self.gain, self.damping) = (libm::tan(PI * (hertz / f64::from(RATE)).min(0.45)), 1.0 / q);
    }

    pub fn next(&mut self, input: f64) -> Bands {
        let Self { gain, damping, state: [first, second] } = *self;
        let high = (input - (damping + gain) * first - second) / (1.0 + gain * (gain + damping));
        let band = gain * high + first;
        let low = gain * band + second;
        self.state = [gain * high + band, gain * band + low];
        Bands { low, band: band * damping, high }
    }
}

/// A resonance of the mouth or nose: its frequency, sharpness and level in decibels.
pub(super) type Formant = (f64, f64, f64);

/// Resonances side by side.
pub(super) struct Tract {
    formants: Vec<(Formant, Filter)>,
}

impl Tract {
    /// Each frequency strays a little, as no two breaths shape the mouth alike.
    pub fn new(formants: &[Formant], noise: &mut Noise) -> Self {
        let formant = |(&(hertz, q, level), index): (&Formant, u32)| {
            // Neighbours take opposite signs, or they would cancel between their peaks.
            let level = noise.vary(amplitude(level), 0.12)
                * if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            let hertz = noise.vary(hertz, 0.05);
            ((hertz, q, level), Filter::new(hertz, q))
        };
        Self { formants: formants.iter().zip(0..).map(formant).collect() }
    }

    pub fn bend(&mut self, ratio: f64) {
        self.formants
            .iter_mut()
            .for_each(|((hertz, q, _), filter)| filter.tune(*hertz * ratio, *q));
    }

    pub fn next(&mut self, input: f64) -> f64 {
        self.formants
            .iter_mut()
            .map(|((_, _, level), filter)| *level * filter.next(input).band)
            .sum()
    }
}

pub(super) fn lerp(from: f64, to: f64, along: f64) -> f64 {
    from + (to - from) * along
}

pub(super) fn amplitude(decibels: f64) -> f64 {
    libm::exp10(decibels / 20.0)
}

pub(super) fn frames(seconds: f64) -> usize {
    (seconds * f64::from(RATE)) as usize
}

/// From 0 up to 1 at `peak` and back to 0, as `along` goes from 0 to 1.
pub(super) fn swell(along: f64, peak: f64) -> f64 {
    if along < peak {
        libm::sin(along / peak * TAU / 4.0)
    } else {
        0.5 + 0.5 * libm::cos((along - peak) / (1.0 - peak) * PI)
    }
}

/// Scales samples to an RMS level in decibels, or lower if their peak would pass -3 dB.
pub(super) fn at_level(samples: &[f64], decibels: f64) -> Vec<f32> {
    let rms = libm::sqrt(
        samples.iter().map(|sample| sample * sample).sum::<f64>() / samples.len() as f64,
    );
    let peak = samples.iter().fold(1e-12, |peak, sample| sample.abs().max(peak));
    let gain = (amplitude(decibels) / rms.max(1e-12)).min(0.7 / peak);
    samples.iter().map(|sample| (sample * gain) as f32).collect()
}

/// Adds `layer` from a time on.
pub(super) fn overlay(mut samples: Vec<f32>, seconds: f64, layer: &[f32]) -> Vec<f32> {
    samples.resize(samples.len().max(frames(seconds) + layer.len()), 0.0);
    samples[frames(seconds)..].iter_mut().zip(layer).for_each(|(sample, added)| *sample += added);
    samples
}
