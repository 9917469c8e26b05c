//! Clicks and licks: small knocks that ring in the mouth.

use super::dsp::{Formant, Noise, Tract, at_level, frames, lerp, overlay, swell};
use super::{EFFORT, LENGTH, Recipe, SIZE, Settings};

pub(super) const CLICK: Recipe =
    Recipe { name: "click", params: &[EFFORT, SIZE, LENGTH], make: click };
pub(super) const LICK: Recipe = Recipe { name: "lick", params: &[SIZE, LENGTH], make: lick };

const THROAT: &[Formant] =
    &[(520.0, 7.0, -4.0), (1250.0, 11.0, 0.0), (2400.0, 12.0, -3.0), (4300.0, 5.0, -12.0)];
const TONGUE: &[Formant] =
    &[(900.0, 4.0, -6.0), (2100.0, 7.0, 0.0), (3900.0, 5.0, -3.0), (7000.0, 2.0, -10.0)];

fn knock(formants: &[Formant], scale: f64, decibels: f64, noise: &mut Noise) -> Vec<f32> {
    let (mut tract, count) = (Tract::new(formants, noise), frames(0.03));
    tract.bend(scale);
    let sample = |index: usize| {
        tract.next(noise.next() * libm::exp(-(index as f64) / 25.0) * (index as f64 / 4.0).min(1.0))
            * (1.0 - index as f64 / (count - 1) as f64)
    };
    at_level(&(0..count).map(sample).collect::<Vec<_>>(), decibels)
}

/// A rattle of clicks, which quickens and then dies away.
fn click(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (effort, scale) =
        (settings.get(&EFFORT).unwrap_or(0.5), noise.vary(settings.scale(1.0), 0.1));
    let (seconds, peak) =
        (noise.vary(settings.get(&LENGTH).unwrap_or(0.8), 0.3), noise.vary(0.4, 0.5));
    let (mut samples, mut at) = (Vec::new(), 0.0);
    while at < seconds {
        let strength = swell(at / seconds, peak);
        let decibels = lerp(-28.0, -21.0, effort) - 8.0 * (1.0 - strength) + 1.5 * noise.next();
        samples = overlay(
            samples,
            at,
            &knock(THROAT, scale * lerp(0.85, 1.1, strength), decibels, noise),
        );
        at += noise.vary(lerp(0.14, 0.08, effort) * lerp(1.0, 0.45, strength), 0.2);
    }
    samples
}

/// A few wet laps, each a cloud of tiny knocks that rise in pitch.
fn lick(settings: &Settings, noise: &mut Noise) -> Vec<f32> {
    let (scale, period) = (settings.scale(1.0), noise.vary(0.24, 0.12));
    let laps =
        (noise.vary(settings.get(&LENGTH).unwrap_or(0.75), 0.35) / period).round().max(1.0) as u32;
    let mut samples = Vec::new();
    for lap in (0..laps).map(f64::from) {
        for _ in 0..14 {
            let along = 0.5 + 0.5 * noise.next();
            let decibels = -44.0 + 9.0 * swell(along, 0.3) + 5.0 * noise.next();
            samples = overlay(
                samples,
                period * (lap + 0.55 * along),
                &knock(TONGUE, noise.vary(scale * lerp(0.7, 1.2, along), 0.2), decibels, noise),
            );
        }
    }
    samples
}
