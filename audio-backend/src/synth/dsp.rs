//! The generators, filters and envelopes that recipes are made of.

use std::f64::consts::{PI, TAU};

use rand::rngs::Xoshiro128PlusPlus;
use rand::{Rng, SeedableRng};

/// The sample rate of every stand-in.
pub const RATE: u32 = 48_000;

/// Filters that move are tuned once in this many frames, since tuning costs a tangent.
pub(super) const FRAMES_PER_TUNING: usize = 64;

/// White noise, and the source of every random choice in a recipe.
pub(super) struct Noise(Xoshiro128PlusPlus);

impl Noise {
    pub fn new(seed: u64) -> Self {
        // The product spreads the seed over the whole state, which must not be all zeros.
        let state = u128::from(seed).wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645) | 1;
        Self(Xoshiro128PlusPlus::from_seed(state.to_le_bytes()))
    }

    /// A random number from -1 to 1.
    pub fn next(&mut self) -> f64 {
        f64::from(self.0.next_u32() as i32) / f64::from(i32::MAX)
    }

    /// `value`, made randomly larger or smaller by up to `share` of itself.
    pub fn vary(&mut self, value: f64, share: f64) -> f64 {
        value * (1.0 + share * self.next())
    }
}

/// A slow random signal from -1 to 1, which eases from one random value to the next.
pub(super) struct SmoothNoise {
    from: f64,
    to: f64,
    /// How far it has come from `from` to `to`, from 0 to 1.
    progress: f64,
    progress_per_frame: f64,
}

impl SmoothNoise {
    pub fn new(values_per_second: f64, noise: &mut Noise) -> Self {
        let from = noise.next();
        let to = noise.next();
        Self { from, to, progress: 0.0, progress_per_frame: values_per_second / f64::from(RATE) }
    }

    pub fn next(&mut self, noise: &mut Noise) -> f64 {
        self.progress += self.progress_per_frame;
        if self.progress >= 1.0 {
            self.from = self.to;
            self.to = noise.next();
            self.progress = 0.0;
        }
        lerp(self.from, self.to, smoothstep(self.progress))
    }
}

/// A state-variable filter, which stays stable while its frequency moves.
#[derive(Clone, Default)]
pub(super) struct Filter {
    gain: f64,
    damping: f64,
    state: [f64; 2],
}

/// A filter's three outputs for one frame.
pub(super) struct FilterOutput {
    pub low: f64,
    /// The band-pass output, scaled to a gain of 1 at its centre.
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
        self.gain = libm::tan(PI * (hertz / f64::from(RATE)).min(0.45));
        self.damping = 1.0 / q;
    }

    pub fn next(&mut self, input: f64) -> FilterOutput {
        let Self { gain, damping, state: [first, second] } = *self;
        let high = (input - (damping + gain) * first - second) / (1.0 + gain * (gain + damping));
        let band = gain * high + first;
        let low = gain * band + second;
        self.state = [gain * high + band, gain * band + low];
        FilterOutput { low, band: band * damping, high }
    }
}

/// A resonance of the mouth or nose.
pub(super) struct Formant {
    hertz: f64,
    q: f64,
    decibels: f64,
}

impl Formant {
    pub const fn new(hertz: f64, q: f64, decibels: f64) -> Self {
        Self { hertz, q, decibels }
    }
}

/// Band-pass filters in parallel, one for each formant, which imitate a vocal tract.
pub(super) struct FormantBank {
    resonators: Vec<Resonator>,
}

struct Resonator {
    hertz: f64,
    q: f64,
    gain: f64,
    filter: Filter,
}

impl FormantBank {
    /// Each formant's level and frequency vary a little, as no two breaths shape the mouth alike.
    pub fn new(formants: &[Formant], noise: &mut Noise) -> Self {
        let mut resonators = Vec::with_capacity(formants.len());
        for (index, &Formant { hertz, q, decibels }) in formants.iter().enumerate() {
            // Neighbours have opposite signs, or they would cancel between their peaks.
            let sign = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
            let gain = noise.vary(amplitude(decibels), 0.12) * sign;
            let hertz = noise.vary(hertz, 0.05);
            resonators.push(Resonator { hertz, q, gain, filter: Filter::new(hertz, q) });
        }
        Self { resonators }
    }

    /// Tunes every formant to `scale` times its own frequency.
    pub fn set_scale(&mut self, scale: f64) {
        self.set_scales(|_| scale);
    }

    /// Tunes each formant to its own multiple of its frequency, which `scale` gives by its index.
    pub fn set_scales(&mut self, scale: impl Fn(usize) -> f64) {
        for (index, resonator) in self.resonators.iter_mut().enumerate() {
            resonator.filter.tune(resonator.hertz * scale(index), resonator.q);
        }
    }

    pub fn next(&mut self, input: f64) -> f64 {
        // Adding to -0.0 changes nothing, not even the sign of a zero.
        let mut sum = -0.0;
        for resonator in &mut self.resonators {
            sum += resonator.gain * resonator.filter.next(input).band;
        }
        sum
    }
}

pub(super) fn lerp(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// An S-curve from 0 to 1.
pub(super) fn smoothstep(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

fn amplitude(decibels: f64) -> f64 {
    libm::exp10(decibels / 20.0)
}

pub(super) fn frames_in(seconds: f64) -> usize {
    (seconds * f64::from(RATE)) as usize
}

/// An envelope that rises from 0 to 1 at `peak` and falls back to 0. `progress` goes from 0 to 1.
pub(super) fn swell(progress: f64, peak: f64) -> f64 {
    if progress < peak {
        libm::sin(progress / peak * TAU / 4.0)
    } else {
        0.5 + 0.5 * libm::cos((progress - peak) / (1.0 - peak) * PI)
    }
}

/// Scales samples to an RMS level in decibels, or lower if their peak would pass -3 dB.
pub(super) fn normalise(samples: &[f64], decibels: f64) -> Vec<f32> {
    let energy: f64 = samples.iter().map(|sample| sample * sample).sum();
    let rms = libm::sqrt(energy / samples.len() as f64);
    let peak = samples.iter().fold(1e-12, |peak, sample| sample.abs().max(peak));

    let gain = (amplitude(decibels) / rms.max(1e-12)).min(0.7 / peak);
    samples.iter().map(|sample| (sample * gain) as f32).collect()
}

/// Adds `layer` to `samples` from a time on, and lengthens `samples` if that is needed.
pub(super) fn mix_at(samples: &mut Vec<f32>, seconds: f64, layer: &[f32]) {
    let start = frames_in(seconds);
    samples.resize(samples.len().max(start + layer.len()), 0.0);
    for (sample, added) in samples[start..].iter_mut().zip(layer) {
        *sample += added;
    }
}
