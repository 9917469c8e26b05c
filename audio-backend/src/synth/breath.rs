//! Breaths and pants: noise through the resonances of the mouth or nose.

use super::dsp::{Filter, Formant, Noise, Tract, Wander, at_level, frames, lerp, swell};
use super::{EFFORT, LENGTH, Param, Recipe, SIZE, Settings, Unit};

const NOSE: Param = Param { name: "nose", unit: Unit::Flag, low: 0.0, high: 1.0 };
const TREMBLE: Param = Param { name: "tremble", unit: Unit::Number, low: 0.0, high: 1.0 };

pub(super) const BREATH: Recipe =
    Recipe { name: "breath", params: &[EFFORT, NOSE, TREMBLE, SIZE, LENGTH], make: breath };
pub(super) const PANT: Recipe =
    Recipe { name: "pant", params: &[EFFORT, SIZE, LENGTH], make: pant };

pub(super) const MOUTH: &[Formant] = &[
    (240.0, 1.6, -1.5),
    (470.0, 5.0, 0.3),
    (860.0, 7.0, 0.5),
    (1290.0, 8.0, -1.0),
    (2350.0, 5.0, -5.5),
    (3600.0, 5.0, -17.0),
    (6500.0, 2.0, -26.5),
];
const NOSTRILS: &[Formant] =
    &[(320.0, 1.2, -3.0), (1000.0, 2.0, -5.0), (2000.0, 3.0, 0.0), (4200.0, 1.6, -9.0)];
/// A long muzzle, held open.
const MUZZLE: &[Formant] = &[
    (420.0, 2.0, -8.0),
    (950.0, 5.0, 0.0),
    (1600.0, 5.0, -1.0),
    (2900.0, 4.0, -7.0),
    (5000.0, 2.0, -16.0),
];

/// One way of the air.
pub(super) struct Flow {
    pub formants: &'static [Formant],
    pub seconds: f64,
    /// How far in it is strongest.
    pub peak: f64,
    pub decibels: f64,
    /// What the resonances are multiplied by at its start and at its end.
    pub bend: [f64; 2],
    /// How much it shakes, from 0 to 1.
    pub tremble: f64,
}

/// An exhale into an inhale.
fn breath(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (effort, nose) = (settings.get(&EFFORT).unwrap_or(0.3), settings.get(&NOSE) == Some(1.0));
    let seconds = noise.vary(
        settings.get(&LENGTH).unwrap_or(2.8 * libm::pow(0.36, effort)),
        lerp(0.2, 0.1, effort),
    );
    let decibels = lerp(-34.0, -20.0, effort) - if nose { 4.0 } else { 0.0 } + 1.5 * noise.next();
    let (share, pause, scale) =
        (noise.vary(0.54, 0.08), noise.vary(0.03, 0.5), settings.scale(1.0));
    let exhale = Flow {
        formants: if nose { NOSTRILS } else { MOUTH },
        seconds: seconds * share,
        peak: noise.vary(0.25, 0.2),
        decibels,
        bend: [1.04 * scale, noise.vary(0.95, 0.03) * scale],
        tremble: settings.get(&TREMBLE).unwrap_or(0.0),
    };
    let inhale = Flow {
        seconds: seconds * (1.0 - share - pause),
        peak: noise.vary(0.55, 0.15),
        decibels: decibels - lerp(6.0, 18.0, effort) + noise.next(),
        bend: [1.05 * scale, noise.vary(1.2, 0.04) * scale],
        ..exhale
    };
    [exhale.blow(noise), vec![0.0; frames(seconds * pause)], inhale.blow(noise)].concat()
}

/// A dog's run of quick, shallow breaths.
fn pant(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (effort, scale) = (settings.get(&EFFORT).unwrap_or(0.5), settings.scale(1.0));
    let period = noise.vary(lerp(0.36, 0.2, effort), 0.08);
    let count =
        (noise.vary(settings.get(&LENGTH).unwrap_or(1.2), 0.25) / period).round().max(1.0) as usize;
    let mut flow = |share: f64, decibels: f64, bend: f64| {
        let (seconds, decibels) = (
            noise.vary(period * share, 0.1),
            lerp(-30.0, -22.0, effort) + decibels + 1.5 * noise.next(),
        );
        Flow {
            formants: MUZZLE,
            seconds,
            peak: 0.3,
            decibels,
            bend: [bend * scale, 0.95 * bend * scale],
            tremble: 0.0,
        }
        .blow(noise)
    };
    (0..count).flat_map(|_| [flow(0.55, 0.0, 1.0), flow(0.45, -7.0, 1.25)].concat()).collect()
}

impl Flow {
    pub fn blow(&self, noise: &mut Noise) -> Vec<f32> {
        let count = frames(self.seconds);
        let mut tract = Tract::new(self.formants, noise);
        let (mut flutter, mut drift, mut shake) =
            (Wander::new(22.0, noise), Wander::new(5.0, noise), Wander::new(15.0, noise));
        let (mut rumble, mut hiss) = (Filter::new(110.0, 0.7), Filter::default());
        let sample = |index: usize| {
            let along = index as f64 / (count - 1) as f64;
            let (strength, drift) = (
                swell(along, self.peak) * (1.0 + 0.9 * self.tremble * shake.next(noise)),
                drift.next(noise),
            );
            if index.is_multiple_of(64) {
                tract.bend(lerp(self.bend[0], self.bend[1], along) * (1.0 + 0.015 * drift));
                // Faster air is brighter.
                hiss.tune(lerp(3500.0, 10_000.0, strength.min(1.0)), 0.7);
            }
            let air = hiss.next(rumble.next(noise.next()).high).low;
            tract.next(air) * strength * (1.0 + 0.15 * flutter.next(noise))
        };
        at_level(&(0..count).map(sample).collect::<Vec<_>>(), self.decibels)
    }
}
