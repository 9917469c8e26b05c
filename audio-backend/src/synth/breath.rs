//! Breaths and pants: noise through the formants of the mouth or nose.

use super::dsp::{
    FRAMES_PER_TUNING, Filter, Formant, FormantBank, Noise, SmoothNoise, frames_in, lerp, normalise,
};
use super::manner::Manner;
use super::recipe::{EFFORT, LENGTH, Param, Recipe, SIZE, Settings, Unit};

const NOSE: Param = Param { name: "nose", unit: Unit::Flag, low: 0.0, high: 1.0 };
const TREMBLE: Param = Param { name: "tremble", unit: Unit::Number, low: 0.0, high: 1.0 };

pub(super) const BREATH: Recipe =
    Recipe { name: "breath", params: &[EFFORT, NOSE, TREMBLE, SIZE, LENGTH], render: breath };
pub(super) const PANT: Recipe =
    Recipe { name: "pant", params: &[EFFORT, SIZE, LENGTH], render: pant };

pub(super) const MOUTH: &[Formant] = &[
    Formant::new(240.0, 1.6, -1.5),
    Formant::new(470.0, 5.0, 0.3),
    Formant::new(860.0, 7.0, 0.5),
    Formant::new(1290.0, 8.0, -1.0),
    Formant::new(2350.0, 5.0, -5.5),
    Formant::new(3600.0, 5.0, -17.0),
    Formant::new(6500.0, 2.0, -26.5),
];

/// Air that hisses at the teeth. It fills the notch in which the formants of [`MOUTH`] cancel each
/// other, and since it is a noise of its own, they cannot cancel it.
const TEETH: &[Formant] = &[Formant::new(4600.0, 5.0, -23.5)];

const NOSTRILS: &[Formant] = &[
    Formant::new(320.0, 1.2, -3.0),
    Formant::new(1000.0, 2.0, -5.0),
    Formant::new(2000.0, 3.0, 0.0),
    Formant::new(4200.0, 1.6, -9.0),
];
/// The formants of a long muzzle that is held open.
const MUZZLE: &[Formant] = &[
    Formant::new(420.0, 2.0, -8.0),
    Formant::new(950.0, 5.0, 0.0),
    Formant::new(1600.0, 5.0, -1.0),
    Formant::new(2900.0, 4.0, -7.0),
    Formant::new(5000.0, 2.0, -16.0),
];

/// One exhale or one inhale.
pub(super) struct Airflow {
    pub formants: &'static [Formant],
    pub seconds: f64,
    /// The share of its length at which it is strongest.
    pub peak: f64,
    pub decibels: f64,
    /// What the formants' frequencies are multiplied by, at its start and at its end.
    pub formant_scales: [f64; 2],
    /// How much it shakes, from 0 to 1.
    pub tremble: f64,
}

impl Airflow {
    pub fn render(&self, noise: &mut Noise) -> Vec<f32> {
        self.render_in(&Manner::default(), &[], noise)
    }

    fn render_in(&self, manner: &Manner, hiss: &[Formant], noise: &mut Noise) -> Vec<f32> {
        let frames = frames_in(self.seconds);
        let [first_scale, last_scale] = self.formant_scales;
        let mut formants = FormantBank::new(self.formants, noise);
        let mut hiss = (!hiss.is_empty()).then(|| FormantBank::new(hiss, noise));
        let mut flutter = SmoothNoise::new(22.0, noise);
        let mut formant_drift = SmoothNoise::new(5.0, noise);
        let mut shake = SmoothNoise::new(15.0, noise);
        let mut highpass = Filter::new(110.0, 0.7);
        let mut lowpass = Filter::default();

        let mut samples = Vec::with_capacity(frames);
        for frame in 0..frames {
            let progress = frame as f64 / (frames - 1) as f64;
            let tremble = 1.0 + 0.9 * self.tremble * shake.next(noise);
            let strength = manner.strength(progress, self.peak) * tremble;
            let drift = formant_drift.next(noise);
            if frame.is_multiple_of(FRAMES_PER_TUNING) {
                let scale = lerp(first_scale, last_scale, progress) * (1.0 + 0.015 * drift);
                formants.set_scales(|formant| scale * manner.formant_scale(formant, progress));
                // Faster air is brighter.
                lowpass.tune(lerp(3500.0, 10_000.0, strength.min(1.0)), 0.7);
            }

            let air = lowpass.next(highpass.next(noise.next()).high).low;
            let mut sample = formants.next(air);
            if let Some(hiss) = &mut hiss {
                sample += hiss.next(noise.next()) * strength.min(1.0);
            }
            samples.push(sample * strength * (1.0 + 0.15 * flutter.next(noise)));
        }
        normalise(&samples, self.decibels)
    }
}

/// An exhale, a short pause and an inhale.
fn breath(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get_or(&EFFORT, 0.3);
    let is_nose = settings.is_set(&NOSE);
    let scale = settings.formant_scale(1.0);
    let usual_seconds = settings.get_or(&LENGTH, 2.8 * libm::pow(0.36, effort));
    let usual_decibels = lerp(-34.0, -20.0, effort) - if is_nose { 4.0 } else { 0.0 };

    let seconds = noise.vary(usual_seconds, lerp(0.2, 0.1, effort));
    let decibels = usual_decibels + 1.5 * noise.next();
    let exhale_share = noise.vary(0.54, 0.08);
    let pause_share = noise.vary(0.03, 0.5);

    let exhale = Airflow {
        formants: if is_nose { NOSTRILS } else { MOUTH },
        seconds: seconds * exhale_share,
        peak: noise.vary(0.25, 0.2),
        decibels,
        formant_scales: [1.04 * scale, noise.vary(0.95, 0.03) * scale],
        tremble: settings.get_or(&TREMBLE, 0.0),
    };
    let inhale = Airflow {
        seconds: seconds * (1.0 - exhale_share - pause_share),
        peak: noise.vary(0.55, 0.15),
        decibels: decibels - lerp(6.0, 18.0, effort) + noise.next(),
        formant_scales: [1.05 * scale, noise.vary(1.2, 0.04) * scale],
        ..exhale
    };

    let catching = lerp(0.1, 0.25, effort) + 0.5 * exhale.tremble;
    let abruptness = lerp(0.25, 0.7, effort) * if is_nose { 0.5 } else { 1.0 };
    let hiss = if is_nose { &[] } else { TEETH };
    let manner = Manner::new(exhale.seconds, abruptness, catching, noise);
    let mut samples = exhale.render_in(&manner, hiss, noise);
    samples.resize(samples.len() + frames_in(seconds * pause_share), 0.0);
    let manner = Manner::new(inhale.seconds, 0.3 * abruptness, catching, noise);
    samples.extend(inhale.render_in(&manner, hiss, noise));
    samples
}

/// A dog's run of quick, shallow breaths.
fn pant(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get_or(&EFFORT, 0.5);
    let scale = settings.formant_scale(1.0);
    let period = noise.vary(lerp(0.36, 0.2, effort), 0.08);
    let seconds = noise.vary(settings.get_or(&LENGTH, 1.2), 0.25);
    let breaths = (seconds / period).round().max(1.0) as usize;

    let mut half_breath = |share_of_period: f64, decibels: f64, brightness: f64| {
        let airflow = Airflow {
            formants: MUZZLE,
            seconds: noise.vary(period * share_of_period, 0.1),
            peak: 0.3,
            decibels: lerp(-30.0, -22.0, effort) + decibels + 1.5 * noise.next(),
            formant_scales: [brightness * scale, 0.95 * brightness * scale],
            tremble: 0.0,
        };
        airflow.render(noise)
    };

    let mut samples = Vec::new();
    for _ in 0..breaths {
        samples.extend(half_breath(0.55, 0.0, 1.0));
        samples.extend(half_breath(0.45, -7.0, 1.25));
    }
    samples
}
