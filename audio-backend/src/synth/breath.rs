//! An exhale into an inhale: noise through the resonances of the mouth or nose.

use super::parts::{Filter, Formant, Noise, Tract, Wander, at_level, frames, lerp, swell};
use super::{Param, Recipe, Settings, Unit};

const EFFORT: Param = Param { name: "effort", unit: Unit::Number, low: 0.0, high: 1.0 };
const NOSE: Param = Param { name: "nose", unit: Unit::Flag, low: 0.0, high: 1.0 };
const SIZE: Param = Param { name: "size", unit: Unit::Number, low: 0.25, high: 4.0 };
const LENGTH: Param = Param { name: "length", unit: Unit::Seconds, low: 0.05, high: 20.0 };

pub(super) const RECIPE: Recipe = Recipe { name: "breath", params: &[EFFORT, NOSE, SIZE, LENGTH], make };

const MOUTH: &[Formant] = &[
    (240.0, 1.6, -1.5),
    (470.0, 5.0, 0.0),
    (860.0, 7.0, 0.5),
    (1290.0, 8.0, -1.0),
    (2450.0, 6.0, -9.0),
    (3600.0, 5.0, -15.0),
    (6500.0, 2.0, -25.0),
];
const NOSTRILS: &[Formant] =
    &[(320.0, 1.2, -3.0), (1000.0, 2.0, -5.0), (2000.0, 3.0, 0.0), (4200.0, 1.6, -9.0)];

/// One way of the air.
struct Flow {
    seconds: f64,
    /// How far in it is strongest.
    peak: f64,
    decibels: f64,
    /// What the resonances are multiplied by at its start and at its end.
    bend: [f64; 2],
}

fn make(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get(&EFFORT).unwrap_or(0.3);
    let nose = settings.get(&NOSE) == Some(1.0);
    let size = settings.get(&SIZE).unwrap_or(1.0);
    let seconds =
        noise.vary(settings.get(&LENGTH).unwrap_or(2.8 * libm::pow(0.36, effort)), lerp(0.2, 0.1, effort));
    let decibels = lerp(-34.0, -20.0, effort) - if nose { 4.0 } else { 0.0 } + 1.5 * noise.next();

    let share = noise.vary(0.54, 0.08);
    let pause = noise.vary(0.03, 0.5);
    let exhale = Flow {
        seconds: seconds * share,
        peak: noise.vary(0.25, 0.2),
        decibels,
        bend: [1.04, noise.vary(0.95, 0.03)],
    };
    let inhale = Flow {
        seconds: seconds * (1.0 - share - pause),
        peak: noise.vary(0.55, 0.15),
        decibels: decibels - lerp(6.0, 17.0, effort) + noise.next(),
        bend: [1.05, noise.vary(1.2, 0.04)],
    };
    let formants = if nose { NOSTRILS } else { MOUTH };
    let mut samples = blow(&exhale, formants, size, noise);
    samples.resize(samples.len() + frames(seconds * pause), 0.0);
    samples.extend(blow(&inhale, formants, size, noise));
    samples
}

fn blow(flow: &Flow, formants: &[Formant], size: f64, noise: &mut Noise) -> Vec<f32> {
    let count = frames(flow.seconds);
    let mut tract = Tract::new(formants, 1.0 / libm::sqrt(size), noise);
    let (mut flutter, mut drift) = (Wander::new(22.0, noise), Wander::new(5.0, noise));
    let (mut rumble, mut hiss) = (Filter::new(110.0, 0.7), Filter::default());
    let sample = |index: usize| {
        let along = index as f64 / (count - 1) as f64;
        let (strength, drift) = (swell(along, flow.peak), drift.next(noise));
        if index.is_multiple_of(64) {
            tract.bend(lerp(flow.bend[0], flow.bend[1], along) * (1.0 + 0.015 * drift));
            // Faster air is brighter.
            hiss.tune(lerp(3500.0, 10_000.0, strength), 0.7);
        }
        let air = hiss.next(rumble.next(noise.next()).high).low;
        tract.next(air) * strength * (1.0 + 0.15 * flutter.next(noise))
    };
    at_level(&(0..count).map(sample).collect::<Vec<_>>(), flow.decibels).collect()
}
