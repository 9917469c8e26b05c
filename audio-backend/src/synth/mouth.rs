//! Clicks and licks: short bursts of noise that ring in the mouth.

use super::dsp::{Formant, FormantBank, Noise, frames_in, lerp, mix_at, normalise, swell};
use super::recipe::{EFFORT, LENGTH, Recipe, SIZE, Settings};

pub(super) const CLICK: Recipe =
    Recipe { name: "click", params: &[EFFORT, SIZE, LENGTH], render: click };
pub(super) const LICK: Recipe = Recipe { name: "lick", params: &[SIZE, LENGTH], render: lick };

const THROAT: &[Formant] = &[
    Formant::new(520.0, 7.0, -4.0),
    Formant::new(1250.0, 11.0, 0.0),
    Formant::new(2400.0, 12.0, -3.0),
    Formant::new(4300.0, 5.0, -12.0),
];
const TONGUE: &[Formant] = &[
    Formant::new(900.0, 4.0, -6.0),
    Formant::new(2100.0, 7.0, 0.0),
    Formant::new(3900.0, 5.0, -3.0),
    Formant::new(7000.0, 2.0, -10.0),
];

/// A burst of noise under a millisecond long, and the 30 ms for which the formants ring after it.
fn burst(formants: &[Formant], scale: f64, decibels: f64, noise: &mut Noise) -> Vec<f32> {
    let frames = frames_in(0.03);
    let mut formants = FormantBank::new(formants, noise);
    formants.set_scale(scale);

    let mut samples = Vec::with_capacity(frames);
    for frame in (0..frames).map(|frame| frame as f64) {
        let decay = libm::exp(-frame / 25.0);
        let attack = (frame / 4.0).min(1.0);
        let fade_out = 1.0 - frame / (frames - 1) as f64;
        samples.push(formants.next(noise.next() * decay * attack) * fade_out);
    }
    normalise(&samples, decibels)
}

/// A rattle of clicks, which quickens and then dies away.
fn click(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let effort = settings.get_or(&EFFORT, 0.5);
    let scale = noise.vary(settings.formant_scale(1.0), 0.1);
    let seconds = noise.vary(settings.get_or(&LENGTH, 0.8), 0.3);
    let peak = noise.vary(0.4, 0.5);

    let mut samples = Vec::new();
    let mut time = 0.0;
    while time < seconds {
        let strength = swell(time / seconds, peak);
        let decibels = lerp(-28.0, -21.0, effort) - 8.0 * (1.0 - strength) + 1.5 * noise.next();
        let click = burst(THROAT, scale * lerp(0.85, 1.1, strength), decibels, noise);
        mix_at(&mut samples, time, &click);
        time += noise.vary(lerp(0.14, 0.08, effort) * lerp(1.0, 0.45, strength), 0.2);
    }
    samples
}

/// A few wet laps. Each is a cloud of tiny bursts that rise in pitch.
fn lick(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let scale = settings.formant_scale(1.0);
    let period = noise.vary(0.24, 0.12);
    let seconds = noise.vary(settings.get_or(&LENGTH, 0.75), 0.35);
    let laps = (seconds / period).round().max(1.0) as u32;

    let mut samples = Vec::new();
    for lap in (0..laps).map(f64::from) {
        for _ in 0..14 {
            let progress = 0.5 + 0.5 * noise.next();
            let decibels = -44.0 + 9.0 * swell(progress, 0.3) + 5.0 * noise.next();
            let scale = noise.vary(scale * lerp(0.7, 1.2, progress), 0.2);
            let droplet = burst(TONGUE, scale, decibels, noise);
            mix_at(&mut samples, period * (lap + 0.55 * progress), &droplet);
        }
    }
    samples
}
