//! Voiced sounds: the pulses of the vocal folds, with some air, through the formants of a vowel.

use super::breath::{Airflow, MOUTH};
use super::dsp::{
    FRAMES_PER_TUNING, Filter, Formant, FormantBank, Noise, RATE, SmoothNoise, frames_in, lerp,
    mix_at, normalise, smoothstep,
};
use super::recipe::{EFFORT, LENGTH, Recipe, SIZE, Settings};

pub(super) const GRUNT: Recipe =
    Recipe { name: "grunt", params: &[EFFORT, SIZE, LENGTH], render: grunt };
pub(super) const GROWL: Recipe =
    Recipe { name: "growl", params: &[EFFORT, SIZE, LENGTH], render: growl };
pub(super) const COO: Recipe = Recipe { name: "coo", params: &[SIZE, LENGTH], render: coo };
pub(super) const COUGH: Recipe = Recipe { name: "cough", params: &[SIZE], render: cough };
pub(super) const SNEEZE: Recipe = Recipe { name: "sneeze", params: &[SIZE], render: sneeze };

const UH: &[Formant] = &[
    Formant::new(300.0, 1.5, -12.0),
    Formant::new(700.0, 6.0, 0.0),
    Formant::new(1250.0, 8.0, -2.0),
    Formant::new(2600.0, 10.0, -8.0),
    Formant::new(3700.0, 8.0, -12.0),
    Formant::new(6500.0, 2.0, -26.0),
];
const OO: &[Formant] = &[
    Formant::new(380.0, 3.0, 0.0),
    Formant::new(850.0, 6.0, -7.0),
    Formant::new(2400.0, 8.0, -22.0),
    Formant::new(3500.0, 6.0, -28.0),
];
const SH: &[Formant] = &[
    Formant::new(1500.0, 2.0, -8.0),
    Formant::new(2800.0, 3.0, 0.0),
    Formant::new(4800.0, 2.0, -3.0),
];

/// The speaking pitch of a body of size 1.
const SPEAKING_HERTZ: f64 = 210.0;

/// A value at a sound's start, a third of the way in, and at its end.
type Contour = [f64; 3];

fn value_at([start, third, end]: Contour, progress: f64) -> f64 {
    if progress < 1.0 / 3.0 {
        lerp(start, third, smoothstep(3.0 * progress))
    } else {
        lerp(third, end, smoothstep(1.5 * progress - 0.5))
    }
}

/// One voiced sound.
struct Utterance {
    vowel: &'static [Formant],
    seconds: f64,
    decibels: f64,
    hertz: Contour,
    /// What the formants' frequencies are multiplied by.
    formant_scales: Contour,
    /// The share of its length over which it fades in.
    attack: f64,
    /// The share of its length over which it fades out.
    release: f64,
    /// How much each pulse differs from the one before, from 0 to 1.
    roughness: f64,
    /// The level of the breath noise beside the pulses.
    air: f64,
}

impl Utterance {
    fn render(&self, noise: &mut Noise) -> Vec<f32> {
        let frames = frames_in(self.seconds);
        let mut formants = FormantBank::new(self.vowel, noise);
        let mut lowpass = Filter::new(4500.0, 0.6);
        let mut pitch_drift = SmoothNoise::new(11.0, noise);
        let mut level_drift = SmoothNoise::new(9.0, noise);
        let mut glottis = Glottis::new(self.roughness);
        let mut previous_flow = 0.0;

        let mut samples = Vec::with_capacity(frames);
        for frame in 0..frames {
            let progress = frame as f64 / (frames - 1) as f64;
            if frame.is_multiple_of(FRAMES_PER_TUNING) {
                formants.set_scale(value_at(self.formant_scales, progress));
            }

            let drift = 1.0 + (0.02 + 0.08 * self.roughness) * pitch_drift.next(noise);
            let step = value_at(self.hertz, progress) * glottis.speed * drift / f64::from(RATE);
            let flow = glottis.advance(step, noise);
            // What the lips radiate is the change in the flow.
            let voiced = lowpass.next((flow - previous_flow) / step / 10.0).low;
            previous_flow = flow;

            let air = self.air * noise.next() * (0.4 + flow);
            let shimmer = 1.0 + (0.15 + 0.4 * self.roughness) * level_drift.next(noise);
            samples.push(formants.next(voiced + air) * self.envelope(progress) * shimmer);
        }
        normalise(&samples, self.decibels + noise.next())
    }

    fn envelope(&self, progress: f64) -> f64 {
        let fade_in = (progress / self.attack).min(1.0);
        let fade_out = ((1.0 - progress) / self.release).min(1.0);
        fade_in * libm::pow(fade_out, 1.5)
    }
}

/// The vocal folds, which let the air through in pulses.
struct Glottis {
    roughness: f64,
    /// How far the present pulse has come, from 0 to 1.
    phase: f64,
    /// What the present pulse's frequency is multiplied by.
    speed: f64,
    /// What the present pulse's flow is multiplied by.
    strength: f64,
    is_odd_pulse: bool,
}

impl Glottis {
    fn new(roughness: f64) -> Self {
        Self { roughness, phase: 0.0, speed: 1.0, strength: 1.0, is_odd_pulse: false }
    }

    /// Advances by `step` of a pulse, and returns the flow of air.
    fn advance(&mut self, step: f64, noise: &mut Noise) -> f64 {
        self.phase += step;
        if self.phase >= 1.0 {
            self.phase -= 1.0;
            self.is_odd_pulse = !self.is_odd_pulse;
            self.speed = noise.vary(1.0, 0.008 + 0.2 * self.roughness);
            // A strained voice weakens every other pulse, which makes a rattle an octave down.
            let strength = if self.is_odd_pulse { 1.0 - 0.6 * self.roughness } else { 1.0 };
            self.strength = noise.vary(strength, 0.05 + 0.4 * self.roughness);
        }

        // The folds open slowly and snap shut.
        let open = (self.phase / 0.6).min(1.0);
        6.75 * open * open * (1.0 - open) * self.strength
    }
}

/// The burst of air that goes with an utterance.
fn puff(
    formants: &'static [Formant],
    seconds: f64,
    peak: f64,
    decibels: f64,
    scale: f64,
    noise: &mut Noise,
) -> Vec<f32> {
    let seconds = noise.vary(seconds, 0.15);
    let formant_scales = [1.1 * scale, 0.95 * scale];
    Airflow { formants, seconds, peak, decibels, formant_scales, tremble: 0.2 }.render(noise)
}

/// Varies each point of a contour that is given as multiples of `base`.
fn varied(mut contour: Contour, base: f64, share: f64, noise: &mut Noise) -> Contour {
    for point in &mut contour {
        *point = noise.vary(*point * base, share);
    }
    contour
}

fn grunt(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get_or(&EFFORT, 0.6);
    let scale = settings.formant_scale(1.0);
    let seconds = noise.vary(settings.get_or(&LENGTH, lerp(0.3, 0.45, effort)), 0.2);
    let hertz = noise.vary(SPEAKING_HERTZ * scale * scale * lerp(0.9, 1.45, effort), 0.12);
    let vowel_scale = noise.vary(scale * lerp(0.85, 1.1, effort), 0.08);

    let utterance = Utterance {
        vowel: UH,
        seconds: 0.75 * seconds,
        decibels: lerp(-24.0, -15.0, effort),
        hertz: [noise.vary(0.95, 0.08), 1.05, noise.vary(0.72, 0.1)].map(|share| share * hertz),
        formant_scales: [0.92 * vowel_scale, vowel_scale, 0.85 * vowel_scale],
        attack: 0.1,
        release: 0.4,
        roughness: noise.vary(lerp(0.08, 0.25, effort), 0.4),
        air: 0.45,
    };
    let mut samples = utterance.render(noise);
    let exhale = puff(MOUTH, 0.55 * seconds, 0.35, utterance.decibels - 13.0, scale, noise);
    mix_at(&mut samples, 0.45 * seconds, &exhale);
    samples
}

/// A groan at low effort, and a snarl at high.
fn growl(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get_or(&EFFORT, 0.4);
    let scale = settings.formant_scale(2.0);
    let hertz = noise.vary(SPEAKING_HERTZ * scale * scale * lerp(0.6, 1.9, effort), 0.18);
    let vowel_scale = noise.vary(scale * lerp(0.85, 1.5, effort), 0.1);

    let utterance = Utterance {
        vowel: UH,
        seconds: noise.vary(settings.get_or(&LENGTH, lerp(1.7, 0.7, effort)), 0.3),
        decibels: lerp(-26.0, -16.0, effort),
        hertz: varied([0.8, 1.15, 0.7], hertz, 0.15, noise),
        formant_scales: varied([0.8, 1.05, 0.8], vowel_scale, 0.08, noise),
        attack: lerp(0.3, 0.1, effort),
        release: 0.4,
        roughness: lerp(0.55, 0.95, effort),
        air: lerp(0.3, 1.3, effort),
    };
    utterance.render(noise)
}

/// A baby's call.
fn coo(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let scale = settings.formant_scale(0.5);
    let hertz = noise.vary(SPEAKING_HERTZ * scale * scale, 0.12);

    let utterance = Utterance {
        vowel: OO,
        seconds: noise.vary(settings.get_or(&LENGTH, 0.65), 0.4),
        decibels: -24.0,
        hertz: varied([0.92, 1.12, 0.95], hertz, 0.14, noise),
        formant_scales: varied([0.9, 1.25, 1.0], scale, 0.12, noise),
        attack: 0.18,
        release: 0.45,
        roughness: 0.02,
        air: 0.15,
    };
    utterance.render(noise)
}

/// The short voiced end of a cough or sneeze. `pitch` is a multiple of the speaking pitch.
fn voiced_tail(vowel: &'static [Formant], pitch: f64, scale: f64, noise: &mut Noise) -> Vec<f32> {
    let seconds = noise.vary(0.14, 0.25);
    let hertz = noise.vary(SPEAKING_HERTZ * scale * scale * pitch, 0.1);

    let utterance = Utterance {
        vowel,
        seconds,
        decibels: -25.0,
        hertz: [1.1 * hertz, hertz, 0.7 * hertz],
        formant_scales: [scale, scale, 0.9 * scale],
        attack: 0.1,
        release: 0.8,
        roughness: 0.3,
        air: 0.8,
    };
    utterance.render(noise)
}

/// Two or three coughs, each weaker and lower than the one before.
fn cough(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let scale = settings.formant_scale(1.0);
    let count = if noise.next() > 0.3 { 3 } else { 2 };

    let mut samples = Vec::new();
    for index in (0..count).map(f64::from) {
        let time = index * noise.vary(0.3, 0.08);
        mix_at(&mut samples, time, &puff(UH, 0.24, 0.04, -20.0 - 2.5 * index, scale, noise));
        mix_at(&mut samples, time + 0.05, &voiced_tail(UH, 1.2 - 0.1 * index, scale, noise));
    }
    samples
}

/// An inhale, and then a burst of air with a voiced end.
fn sneeze(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let scale = settings.formant_scale(1.0);
    let burst_time = noise.vary(0.5, 0.15);

    let mut samples = puff(MOUTH, 0.3, 0.8, -31.0, 1.2 * scale, noise);
    mix_at(&mut samples, burst_time, &puff(SH, 0.3, 0.05, -20.0, scale, noise));
    mix_at(&mut samples, burst_time + 0.09, &voiced_tail(OO, 1.5, scale, noise));
    samples
}
