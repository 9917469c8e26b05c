//! Test signals at 48 kHz, and measurements of what the mixer makes of them.

use std::f64::consts::TAU;

use crate::{World, compile_with, wav};

pub const RATE: usize = 48_000;

pub fn sine(hertz: f64, amplitude: f64, frames: usize) -> Vec<f32> {
    let sample = |frame| (amplitude * (TAU * hertz * frame as f64 / RATE as f64).sin()) as f32;
    (0..frames).map(sample).collect()
}

/// White noise between `-amplitude` and `amplitude`.
pub fn noise(amplitude: f32, frames: usize, seed: u64) -> Vec<f32> {
    let sample = |frame: usize| {
        let mixed = (frame as u64 ^ seed << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40;
        amplitude * (bits as f32 / (1 << 23) as f32 - 1.0)
    };
    (0..frames).map(sample).collect()
}

/// One sample of `height` on the frame `at`, and as much silence after it.
pub fn impulse(height: f32, at: usize) -> Vec<f32> {
    let mut samples = vec![0.0; 2 * at + 1];
    samples[at] = height;
    samples
}

pub fn decibels(amplitude: f64) -> f64 {
    20.0 * amplitude.log10()
}

pub fn energy(samples: &[f32]) -> f64 {
    samples.iter().map(|&sample| f64::from(sample).powi(2)).sum()
}

pub fn rms_decibels(samples: &[f32]) -> f64 {
    10.0 * (energy(samples) / samples.len() as f64).log10()
}

pub fn peak(samples: &[f32]) -> f64 {
    samples.iter().fold(0.0, |peak, &sample| f64::from(sample.abs()).max(peak))
}

/// The real and the imaginary part of the Fourier transform at one frequency.
pub fn spectrum_at(samples: &[f32], hertz: f64) -> [f64; 2] {
    let (sin, cos) = (-TAU * hertz / RATE as f64).sin_cos();
    samples.iter().rev().fold([0.0; 2], |[real, imaginary], &sample| {
        [real * cos - imaginary * sin + f64::from(sample), real * sin + imaginary * cos]
    })
}

pub fn magnitude_at(samples: &[f32], hertz: f64) -> f64 {
    let [real, imaginary] = spectrum_at(samples, hertz);
    real.hypot(imaginary)
}

/// The amplitude of a tone that fits a whole number of times into the samples.
pub fn tone_at(samples: &[f32], hertz: f64) -> f64 {
    2.0 * magnitude_at(samples, hertz) / samples.len() as f64
}

/// Filters samples with three band-passes in a row, which together are an octave wide.
pub fn octave_of(samples: &[f32], hertz: f64) -> Vec<f32> {
    let (sin, cos) = (TAU * hertz / RATE as f64).sin_cos();
    let alpha = sin / (2.0 * 0.72);
    let mut samples = samples.to_vec();
    for _ in 0..3 {
        let mut state = [0.0; 2];
        for sample in &mut samples {
            let input = alpha * f64::from(*sample);
            let output = (input + state[0]) / (1.0 + alpha);
            state = [state[1] + 2.0 * cos * output, -input - (1.0 - alpha) * output];
            *sample = output as f32;
        }
    }
    samples
}

/// The largest third difference. That of a low tone is tiny, so a click or a step stands out.
pub fn roughness(samples: &[f32]) -> f32 {
    let third = |four: &[f32]| (four[3] - 3.0 * four[2] + 3.0 * four[1] - four[0]).abs();
    samples.windows(4).map(third).fold(0.0, f32::max)
}

#[track_caller]
pub fn assert_near(measured: f64, expected: f64, margin: f64, what: impl std::fmt::Display) {
    assert!((measured - expected).abs() <= margin, "{what}: {measured}, and not {expected}");
}

/// Returns a stereo WAV file with the same samples on both sides, which is played at their level.
pub fn both_sides(samples: &[f32]) -> Vec<u8> {
    wav(&samples.iter().flat_map(|&sample| [sample; 2]).collect::<Vec<f32>>(), RATE as u32, 2)
}

/// Makes an offline world in which the sound `s` has been started. The bucket `input` holds the
/// samples exactly, on both sides.
pub fn playing_input(script: &str, samples: &[f32], files: &[(&str, &[u8])]) -> World {
    let script = format!("{script}\nbucket input {{ \"input.wav\" }}");
    let input = both_sides(samples);
    let bank = compile_with(&script, &[files, &[("input.wav", &input)]].concat());
    let mut world = World::of(bank.unwrap_or_else(|error| panic!("{error}")), |settings| {
        settings.offline = true;
    });
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

/// Returns the left side of what a bus with these settings makes of the samples.
pub fn through_bus(settings: &str, samples: &[f32], frames: usize) -> Vec<f32> {
    let script = format!("bus fx {{ {settings} }}\nsound s {{ bus: fx; play input }}");
    let [left, _] = playing_input(&script, samples, &[]).render(frames);
    left
}
