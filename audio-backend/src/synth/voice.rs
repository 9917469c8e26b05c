//! Voiced sounds: the pulses of the vocal folds, with some air, through the resonances of a vowel.

use super::breath::{Flow, MOUTH};
use super::dsp::{Filter, Formant, Noise, Tract, Wander, at_level, frames, lerp, overlay};
use super::{EFFORT, LENGTH, RATE, Recipe, SIZE, Settings};

pub(super) const GRUNT: Recipe =
    Recipe { name: "grunt", params: &[EFFORT, SIZE, LENGTH], make: grunt };
pub(super) const GROWL: Recipe =
    Recipe { name: "growl", params: &[EFFORT, SIZE, LENGTH], make: growl };
pub(super) const COO: Recipe = Recipe { name: "coo", params: &[SIZE, LENGTH], make: coo };
pub(super) const COUGH: Recipe = Recipe { name: "cough", params: &[SIZE], make: cough };
pub(super) const SNEEZE: Recipe = Recipe { name: "sneeze", params: &[SIZE], make: sneeze };

const UH: &[Formant] = &[
    (300.0, 1.5, -12.0),
    (700.0, 6.0, 0.0),
    (1250.0, 8.0, -2.0),
    (2600.0, 10.0, -8.0),
    (3700.0, 8.0, -12.0),
    (6500.0, 2.0, -26.0),
];
const OO: &[Formant] =
    &[(380.0, 3.0, 0.0), (850.0, 6.0, -7.0), (2400.0, 8.0, -22.0), (3500.0, 6.0, -28.0)];
const SH: &[Formant] = &[(1500.0, 2.0, -8.0), (2800.0, 3.0, 0.0), (4800.0, 2.0, -3.0)];

/// The pitch of a body of size 1, in hertz.
const SPEAKING: f64 = 210.0;

struct Call {
    vowel: &'static [Formant],
    seconds: f64,
    decibels: f64,
    /// At its start, a third of the way in, and at its end.
    hertz: [f64; 3],
    /// What the resonances are multiplied by at those three.
    bend: [f64; 3],
    /// The shares of its length over which it comes and goes.
    edges: [f64; 2],
    /// From 0 to 1: how much each pulse differs from the last.
    roughness: f64,
    air: f64,
}

fn through(points: [f64; 3], along: f64) -> f64 {
    let ease = |share: f64| share * share * (3.0 - 2.0 * share);
    if along < 1.0 / 3.0 {
        lerp(points[0], points[1], ease(3.0 * along))
    } else {
        lerp(points[1], points[2], ease(1.5 * along - 0.5))
    }
}

impl Call {
    fn sound(&self, noise: &mut Noise) -> Vec<f32> {
        let count = frames(self.seconds);
        let (mut tract, mut soften) = (Tract::new(self.vowel, noise), Filter::new(4500.0, 0.6));
        let (mut waver, mut surge) = (Wander::new(11.0, noise), Wander::new(9.0, noise));
        let (mut phase, mut pace, mut force, mut is_odd, mut last_flow) =
            (0.0, 1.0, 1.0, false, 0.0);
        let sample = |index: usize| {
            let along = index as f64 / (count - 1) as f64;
            if index.is_multiple_of(64) {
                tract.bend(through(self.bend, along));
            }
            let step = through(self.hertz, along)
                * pace
                * (1.0 + (0.02 + 0.08 * self.roughness) * waver.next(noise))
                / f64::from(RATE);
            phase += step;
            if phase >= 1.0 {
                // A strained voice weakens every other pulse, which is heard as a rattle an octave down.
                (phase, is_odd, pace) =
                    (phase - 1.0, !is_odd, noise.vary(1.0, 0.008 + 0.2 * self.roughness));
                force = noise.vary(
                    if is_odd { 1.0 - 0.6 * self.roughness } else { 1.0 },
                    0.05 + 0.4 * self.roughness,
                );
            }
            // The folds open slowly and snap shut. The lips radiate the change in the flow.
            let open = (phase / 0.6).min(1.0);
            let flow = 6.75 * open * open * (1.0 - open) * force;
            let voiced =
                soften.next((flow - std::mem::replace(&mut last_flow, flow)) / step / 10.0).low;
            let level = (along / self.edges[0]).min(1.0)
                * libm::pow(((1.0 - along) / self.edges[1]).min(1.0), 1.5);
            tract.next(voiced + self.air * noise.next() * (0.4 + flow))
                * level
                * (1.0 + (0.15 + 0.4 * self.roughness) * surge.next(noise))
        };
        at_level(&(0..count).map(sample).collect::<Vec<_>>(), self.decibels + noise.next())
    }
}

/// The air that goes with a call.
fn puff(
    formants: &'static [Formant],
    seconds: f64,
    peak: f64,
    decibels: f64,
    scale: f64,
    noise: &mut Noise,
) -> Vec<f32> {
    Flow {
        formants,
        seconds: noise.vary(seconds, 0.15),
        peak,
        decibels,
        bend: [1.1 * scale, 0.95 * scale],
        tremble: 0.2,
    }
    .blow(noise)
}

fn grunt(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (effort, scale) = (settings.get(&EFFORT).unwrap_or(0.6), settings.scale(1.0));
    let seconds = noise.vary(settings.get(&LENGTH).unwrap_or(lerp(0.3, 0.45, effort)), 0.2);
    let (hertz, vowel) = (
        noise.vary(SPEAKING * scale * scale * lerp(0.9, 1.45, effort), 0.12),
        noise.vary(scale * lerp(0.85, 1.1, effort), 0.08),
    );
    let call = Call {
        vowel: UH,
        seconds: 0.75 * seconds,
        decibels: lerp(-24.0, -15.0, effort),
        hertz: [noise.vary(0.95, 0.08), 1.05, noise.vary(0.72, 0.1)].map(|share| share * hertz),
        bend: [0.92 * vowel, vowel, 0.85 * vowel],
        edges: [0.1, 0.4],
        roughness: noise.vary(lerp(0.08, 0.25, effort), 0.4),
        air: 0.45,
    };
    overlay(
        call.sound(noise),
        0.45 * seconds,
        &puff(MOUTH, 0.55 * seconds, 0.35, call.decibels - 13.0, scale, noise),
    )
}

/// A groan at low effort, and a snarl at high.
fn growl(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (effort, scale) = (settings.get(&EFFORT).unwrap_or(0.4), settings.scale(2.0));
    let (hertz, vowel) = (
        noise.vary(SPEAKING * scale * scale * lerp(0.6, 1.9, effort), 0.18),
        noise.vary(scale * lerp(0.85, 1.5, effort), 0.1),
    );
    let call = Call {
        vowel: UH,
        seconds: noise.vary(settings.get(&LENGTH).unwrap_or(lerp(1.7, 0.7, effort)), 0.3),
        decibels: lerp(-26.0, -16.0, effort),
        hertz: [0.8, 1.15, 0.7].map(|share| noise.vary(share * hertz, 0.15)),
        bend: [0.8, 1.05, 0.8].map(|share| noise.vary(share * vowel, 0.08)),
        edges: [lerp(0.3, 0.1, effort), 0.4],
        roughness: lerp(0.55, 0.95, effort),
        air: lerp(0.3, 1.3, effort),
    };
    call.sound(noise)
}

fn coo(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let scale = settings.scale(0.5);
    let hertz = noise.vary(SPEAKING * scale * scale, 0.12);
    let call = Call {
        vowel: OO,
        seconds: noise.vary(settings.get(&LENGTH).unwrap_or(0.65), 0.4),
        decibels: -24.0,
        hertz: [0.92, 1.12, 0.95].map(|share| noise.vary(share * hertz, 0.14)),
        bend: [0.9, 1.25, 1.0].map(|share| noise.vary(share * scale, 0.12)),
        edges: [0.18, 0.45],
        roughness: 0.02,
        air: 0.15,
    };
    call.sound(noise)
}

/// The short voiced end of a cough or sneeze.
fn bark(vowel: &'static [Formant], pitch: f64, scale: f64, noise: &mut Noise) -> Vec<f32> {
    let (seconds, hertz) =
        (noise.vary(0.14, 0.25), noise.vary(SPEAKING * scale * scale * pitch, 0.1));
    let hertz = [1.1 * hertz, hertz, 0.7 * hertz];
    Call {
        vowel,
        seconds,
        decibels: -25.0,
        hertz,
        bend: [scale, scale, 0.9 * scale],
        edges: [0.1, 0.8],
        roughness: 0.3,
        air: 0.8,
    }
    .sound(noise)
}

fn cough(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (scale, count, mut samples) =
        (settings.scale(1.0), if noise.next() > 0.3 { 3 } else { 2 }, Vec::new());
    for index in (0..count).map(f64::from) {
        let at = index * noise.vary(0.3, 0.08);
        samples = overlay(samples, at, &puff(UH, 0.24, 0.04, -20.0 - 2.5 * index, scale, noise));
        samples = overlay(samples, at + 0.05, &bark(UH, 1.2 - 0.1 * index, scale, noise));
    }
    samples
}

fn sneeze(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (scale, burst) = (settings.scale(1.0), noise.vary(0.5, 0.15));
    let samples = overlay(
        puff(MOUTH, 0.3, 0.8, -31.0, 1.2 * scale, noise),
        burst,
        &puff(SH, 0.3, 0.05, -20.0, scale, noise),
    );
    overlay(samples, burst + 0.09, &bark(OO, 1.5, scale, noise))
}
