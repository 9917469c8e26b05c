//! A note, for beeps, stingers, hums and music.

use std::f64::consts::TAU;

use super::dsp::{Noise, at_level, frames};
use super::{LENGTH, Param, RATE, Recipe, Settings, Unit};

const FREQ: Param = Param { name: "freq", unit: Unit::Hertz, low: 20.0, high: 16_000.0 };
const BRIGHTNESS: Param = Param { name: "brightness", unit: Unit::Number, low: 0.0, high: 1.0 };
const STEADY: Param = Param { name: "steady", unit: Unit::Flag, low: 0.0, high: 1.0 };

pub(super) const TONE: Recipe =
    Recipe { name: "tone", params: &[FREQ, BRIGHTNESS, STEADY, LENGTH], make };

/// Takes differ only in their overtones, so that they keep their tuning and their time.
fn make(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (count, is_steady) =
        (frames(settings.get(&LENGTH).unwrap_or(0.5)), settings.get(&STEADY) == Some(1.0));
    let (brightness, rate) = (settings.get(&BRIGHTNESS).unwrap_or(0.3), f64::from(RATE));
    let cycles = settings.get(&FREQ).unwrap_or(440.0) * count as f64 / rate;
    // A steady tone has a whole number of cycles, so that it loops without a seam.
    let cycles = if is_steady { cycles.round().max(1.0) } else { cycles };
    let mut samples = vec![0.0; count];
    for partial in (1..=24)
        .map(f64::from)
        .take_while(|partial| partial * cycles / count as f64 * rate < 18_000.0)
    {
        let level = noise.vary(libm::pow(brightness, libm::sqrt(partial - 1.0)) / partial, 0.3);
        let (turn, decay) = (
            TAU * partial * cycles / count as f64,
            if is_steady { 1.0 } else { libm::exp(-(2.0 + partial) / count as f64) },
        );
        let (mut wave, (sin, cos)) = ([level, 0.0], libm::sincos(turn));
        for sample in &mut samples {
            *sample += wave[1];
            wave =
                [decay * (wave[0] * cos - wave[1] * sin), decay * (wave[0] * sin + wave[1] * cos)];
        }
    }
    for (index, sample) in samples.iter_mut().enumerate().filter(|_| !is_steady) {
        *sample *= (index as f64 / (0.003 * rate)).min(1.0)
            * (4.0 * (count - 1 - index) as f64 / count as f64).min(1.0);
    }
    at_level(&samples, -22.0)
}
