//! A note, for beeps, stingers, hums and music.

use std::f64::consts::TAU;

use super::dsp::{Noise, RATE, frames_in, normalise};
use super::recipe::{LENGTH, Param, Recipe, Settings, Unit};

const FREQ: Param = Param { name: "freq", unit: Unit::Hertz, low: 20.0, high: 16_000.0 };
const BRIGHTNESS: Param = Param { name: "brightness", unit: Unit::Number, low: 0.0, high: 1.0 };
const STEADY: Param = Param { name: "steady", unit: Unit::Flag, low: 0.0, high: 1.0 };

pub(super) const TONE: Recipe =
    Recipe { name: "tone", params: &[FREQ, BRIGHTNESS, STEADY, LENGTH], render: tone };

const MAX_PARTIALS: i32 = 24;
const HIGHEST_PARTIAL_HERTZ: f64 = 18_000.0;
const ATTACK_SECONDS: f64 = 0.003;

/// Takes differ only in the levels of their partials, so that they keep their tuning and length.
fn tone(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let frames = frames_in(settings.get_or(&LENGTH, 0.5));
    let is_steady = settings.is_set(&STEADY);
    let brightness = settings.get_or(&BRIGHTNESS, 0.3);
    let rate = f64::from(RATE);

    let mut cycles = settings.get_or(&FREQ, 440.0) * frames as f64 / rate;
    if is_steady {
        // With a whole number of cycles, the tone loops without a seam.
        cycles = cycles.round().max(1.0);
    }

    let mut samples = vec![0.0; frames];
    for partial in (1..=MAX_PARTIALS).map(f64::from) {
        let is_audible = partial * cycles / frames as f64 * rate < HIGHEST_PARTIAL_HERTZ;
        if !is_audible {
            break;
        }
        let level = noise.vary(libm::pow(brightness, libm::sqrt(partial - 1.0)) / partial, 0.3);
        let radians_per_frame = TAU * partial * cycles / frames as f64;
        let decay = if is_steady { 1.0 } else { libm::exp(-(2.0 + partial) / frames as f64) };
        add_sine(&mut samples, level, radians_per_frame, decay);
    }

    if !is_steady {
        fade_in_and_out(&mut samples);
    }
    normalise(&samples, -22.0)
}

/// Adds a sine that is multiplied by `decay` on every frame. It is made by rotating a vector, which
/// is much cheaper than calling `sin` for each frame.
fn add_sine(samples: &mut [f64], level: f64, radians_per_frame: f64, decay: f64) {
    let (sin, cos) = libm::sincos(radians_per_frame);
    let mut vector = [level, 0.0];
    for sample in samples {
        let [x, y] = vector;
        *sample += y;
        vector = [decay * (x * cos - y * sin), decay * (x * sin + y * cos)];
    }
}

/// Applies a short attack, and a fade over the last quarter.
fn fade_in_and_out(samples: &mut [f64]) {
    let frames = samples.len();
    for (frame, sample) in samples.iter_mut().enumerate() {
        let fade_in = (frame as f64 / (ATTACK_SECONDS * f64::from(RATE))).min(1.0);
        let fade_out = (4.0 * (frames - 1 - frame) as f64 / frames as f64).min(1.0);
        *sample *= fade_in * fade_out;
    }
}
