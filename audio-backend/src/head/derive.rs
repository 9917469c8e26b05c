//! Turns a head's measured impulse responses into short filters and delays on a regular grid.
//!
//! 1. What all directions have in common is divided out: the loudspeaker, the microphones, and the
//!    ear canal, which the listener has already.
//! 2. Each point of the grid gets the magnitudes of the three nearest measurements.
//! 3. Those become minimum-phase filters, which are short and can be blended. Steps 1 and 3
//!    shift the difference between the ears within an octave, so most of that is given back.
//! 4. Each point gets the delay with which its two filters correlate as the measurements do.

use std::f64::consts::{PI, SQRT_2, TAU};
use std::ops::Range;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use super::{AZIMUTHS, LONGEST_DELAY_MS, POINTS, RATE, RINGS, TAPS};
use crate::clip::Clip;

const SIZE: usize = 512;
const BINS: usize = SIZE / 2 + 1;
const HERTZ_PER_BIN: f64 = RATE as f64 / SIZE as f64;
/// Outside these frequencies a measurement shows its loudspeaker, so the nearest one is used.
const TRUSTED_HERTZ: [f64; 2] = [280.0, 18_000.0];
/// What all directions have in common is averaged from this ratio below to this ratio above.
const SMOOTHING: f64 = 1.26;
/// The ears go by the delay of low frequencies, so the delay is fitted up to the first of these.
/// It then gives way by at most `DELAY_LEEWAY` seconds to a fit up to the second.
const DELAY_HERTZ: [f64; 2] = [1500.0, 17_000.0];
const DELAY_LEEWAY: f64 = 25e-6;
/// The middles of the octaves in which the difference between the ears is restored.
const OCTAVES: [f64; 6] = [500.0, 1000.0, 2000.0, 4000.0, 8000.0, 16_000.0];
/// The correlation of the ears is found in steps of this share of a frame.
const FINENESS: usize = 8;

type Spectrum = Vec<Complex<f64>>;

pub struct Measurement<'a> {
    /// A unit vector: ahead, left and up.
    direction: [f64; 3],
    ears: [&'a [f32]; 2],
    /// The seconds by which the left ear hears later than its response shows.
    left_delay: f64,
}

impl<'a> Measurement<'a> {
    /// Returns `None` for a position in the middle of the head, or an ear that hears nothing.
    pub fn new(position: [f32; 3], ears: [&'a [f32]; 2], left_delay: f32) -> Option<Self> {
        let position = position.map(f64::from);
        let distance = dot(position, position).sqrt();
        let is_heard = ears.iter().all(|ear| ear.iter().any(|&sample| sample != 0.0));
        let direction = position.map(|part| part / distance);
        (distance > 0.0 && is_heard).then_some(Self {
            direction,
            ears,
            left_delay: left_delay.into(),
        })
    }
}

/// What is kept of a measurement.
struct Analysis {
    powers: [Vec<f64>; 2],
    left_delays: [f64; 2],
}

/// Returns `None` if the result would not be finite.
pub fn derive(measurements: &[Measurement], rate: f32) -> Option<Clip> {
    let transforms = Transforms::new();
    let rate = f64::from(rate);
    let analyse = |measurement: &Measurement| {
        let spectra = measurement.ears.map(|ear| spectrum(ear, rate));
        let left_delays = transforms.left_delays(&spectra).map(|it| it + measurement.left_delay);
        Analysis {
            powers: spectra.map(|bins| bins.iter().map(Complex::norm_sqr).collect()),
            left_delays,
        }
    };
    let analyses: Vec<Analysis> = measurements.iter().map(analyse).collect();
    let common = common_power(&analyses);
    let [lowest, highest] = [TRUSTED_HERTZ[0], TRUSTED_HERTZ[1].min(0.42 * rate)].map(bin_of);

    let mut channels = vec![Vec::new(); 2];
    for point in 0..POINTS {
        let nearest = nearest_three(point, measurements);
        let blend = |value: &dyn Fn(&Analysis) -> f64| -> f64 {
            nearest.iter().map(|&(index, share)| share * value(&analyses[index])).sum()
        };
        let magnitudes = [0, 1].map(|ear| -> Vec<f64> {
            (0..BINS).map(|bin| blend(&|analysis| analysis.powers[ear][bin].sqrt())).collect()
        });
        let filters_with = |tilts: [f64; OCTAVES.len()]| {
            [(0, 0.5), (1, -0.5)].map(|(ear, share)| {
                transforms.minimum_phase(|bin| {
                    let bin = bin.clamp(lowest, highest);
                    let tilt = libm::exp(share * between_octaves(&tilts, bin));
                    magnitudes[ear][bin] / common[bin].sqrt() * tilt
                })
            })
        };
        let plain = filters_with([0.0; _]).map(|taps| {
            spectrum(&taps, RATE.into()).iter().map(|bin| bin.norm_sqr().sqrt()).collect()
        });
        let filters = filters_with(OCTAVES.map(|hertz| {
            let bins = bin_of(hertz / SQRT_2).min(highest - 1)..bin_of(hertz * SQRT_2).min(highest);
            level_difference(&magnitudes, bins.clone()) - level_difference(&plain, bins)
        }));

        let own =
            transforms.left_delays(&filters.each_ref().map(|taps| spectrum(taps, RATE.into())));
        let [low, wide] = [0, 1].map(|fit| blend(&|analysis| analysis.left_delays[fit]) - own[fit]);
        let left_delay = low + ((wide - low) / 2.0).clamp(-DELAY_LEEWAY, DELAY_LEEWAY);
        for ((channel, taps), last) in channels.iter_mut().zip(filters).zip([left_delay * 1e3, 0.0])
        {
            channel.extend(taps);
            channel.push(last as f32);
        }
    }
    let is_sound = channels.iter().flatten().all(|sample| sample.abs() < 1000.0);
    Clip::new(RATE, channels).filter(|_| is_sound)
}

fn bin_of(hertz: f64) -> usize {
    (hertz / HERTZ_PER_BIN).round() as usize
}

/// The natural logarithm of the factor by which the left ear is louder in these bins.
fn level_difference(magnitudes: &[Vec<f64>; 2], bins: Range<usize>) -> f64 {
    let [left, right] = magnitudes
        .each_ref()
        .map(|ear| ear[bins.clone()].iter().map(|magnitude| magnitude * magnitude).sum::<f64>());
    libm::log((left + 1e-30) / (right + 1e-30)) / 2.0
}

/// Joins a value for each of the [`OCTAVES`] with straight lines.
fn between_octaves(values: &[f64; OCTAVES.len()], bin: usize) -> f64 {
    let last = OCTAVES.len() - 1;
    let position = libm::log2(bin as f64 * HERTZ_PER_BIN / OCTAVES[0]).clamp(0.0, last as f64);
    let below = (position as usize).min(last - 1);
    values[below] + (values[below + 1] - values[below]) * (position - below as f64)
}

fn dot(one: [f64; 3], other: [f64; 3]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}

/// The spectrum of a response at any rate, on the bins of ours. Those above its own are 0.
fn spectrum(response: &[f32], rate: f64) -> Spectrum {
    let value = |bin: usize| {
        let turns = bin as f64 * HERTZ_PER_BIN / rate;
        let (sin, cos) = libm::sincos(-TAU * turns);
        let step = Complex::new(cos, sin);
        let sum =
            response.iter().rev().fold(Complex::default(), |sum, &tap| sum * step + f64::from(tap));
        if turns < 0.5 { sum } else { Complex::default() }
    };
    (0..BINS).map(value).collect()
}

/// The mean power of all directions and both ears, smoothed.
fn common_power(analyses: &[Analysis]) -> Vec<f64> {
    let ears = || analyses.iter().flat_map(|analysis| &analysis.powers);
    let mean = |bin: usize| ears().map(|powers| powers[bin]).sum::<f64>() / ears().count() as f64;
    let means: Vec<f64> = (0..BINS).map(mean).collect();
    let smoothed = |bin: usize| {
        let [first, last] = [1.0 / SMOOTHING, SMOOTHING].map(|ratio| (bin as f64 * ratio).round());
        let around = &means[first as usize..=(last as usize).min(BINS - 1)];
        around.iter().sum::<f64>() / around.len() as f64
    };
    (0..BINS).map(smoothed).collect()
}

/// The measurements that are nearest to a point of the grid, with shares that add up to 1.
fn nearest_three(point: usize, measurements: &[Measurement]) -> Vec<(usize, f64)> {
    let (up, level) = libm::sincos(PI * ((point / AZIMUTHS) as f64 / (RINGS - 1) as f64 - 0.5));
    let (left, ahead) = libm::sincos(TAU * (point % AZIMUTHS) as f64 / AZIMUTHS as f64);
    let direction = [level * ahead, level * left, up];

    // A share is the inverse of the squared distance on the sphere.
    let share = |own: &Measurement| 1.0 / ((1.0 - dot(own.direction, direction)).max(0.0) + 1e-9);
    let mut shares: Vec<(usize, f64)> = measurements.iter().map(share).enumerate().collect();
    shares.sort_by(|(_, one), (_, other)| other.total_cmp(one));
    shares.truncate(3);
    let total: f64 = shares.iter().map(|(_, share)| share).sum();
    shares.into_iter().map(|(index, share)| (index, share / total)).collect()
}

/// The buffers that these are given have the right lengths, so they cannot fail.
struct Transforms {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
    fine_inverse: Arc<dyn ComplexToReal<f64>>,
}

impl Transforms {
    fn new() -> Self {
        let mut planner = RealFftPlanner::new();
        Self {
            forward: planner.plan_fft_forward(SIZE),
            inverse: planner.plan_fft_inverse(SIZE),
            fine_inverse: planner.plan_fft_inverse(FINENESS * SIZE),
        }
    }

    /// The first taps of the minimum-phase filter with these magnitudes, by way of its cepstrum.
    fn minimum_phase(&self, magnitude: impl Fn(usize) -> f64) -> Vec<f32> {
        let logarithm = |bin| Complex::from(libm::log(magnitude(bin) + 1e-5));
        let mut bins: Spectrum = (0..BINS).map(logarithm).collect();
        let mut samples = vec![0.0; SIZE];
        _ = self.inverse.process(&mut bins, &mut samples);
        for (index, value) in samples.iter_mut().enumerate() {
            let folded =
                f64::from(u8::from(index <= SIZE / 2) + u8::from((1..SIZE / 2).contains(&index)));
            *value *= folded / SIZE as f64;
        }
        _ = self.forward.process(&mut samples, &mut bins);
        for bin in &mut bins {
            let (sin, cos) = libm::sincos(bin.im);
            *bin = Complex::new(cos, sin) * libm::exp(bin.re) / SIZE as f64;
        }
        _ = self.inverse.process(&mut bins, &mut samples);

        // The last quarter of the taps fades out.
        let faded = |tap: usize| {
            let share = ((tap as f64 + 0.5) / TAPS as f64 * 4.0 - 3.0).max(0.0);
            (samples[tap] * libm::cos(share * PI / 2.0).powi(2)) as f32
        };
        (0..TAPS).map(faded).collect()
    }

    /// The seconds by which the left ear is later where the two correlate best, up to each of
    /// [`DELAY_HERTZ`].
    fn left_delays(&self, [left, right]: &[Spectrum; 2]) -> [f64; 2] {
        let steps_per_second = (FINENESS * RATE as usize) as f64;
        let most_steps = (f64::from(LONGEST_DELAY_MS) / 1e3 * steps_per_second) as isize;
        DELAY_HERTZ.map(|hertz| {
            let mut bins = self.fine_inverse.make_input_vec();
            for bin in 2..bin_of(hertz) {
                bins[bin] = left[bin] * right[bin].conj();
            }
            let mut correlation = self.fine_inverse.make_output_vec();
            _ = self.fine_inverse.process(&mut bins, &mut correlation);

            let at = |lag: &isize| correlation[lag.rem_euclid(correlation.len() as isize) as usize];
            let best =
                (-most_steps..=most_steps).max_by(|one, other| at(one).total_cmp(&at(other)));
            best.unwrap_or(0) as f64 / steps_per_second
        })
    }
}
