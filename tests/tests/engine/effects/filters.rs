//! The equaliser, the distortion, the crush and the chorus.

use std::f64::consts::PI;

use spirant_tests::signals::{
    RATE, assert_near, decibels, energy, impulse, magnitude_at, noise, sine, through_bus, tone_at,
};

/// The gain in decibels of the analogue filter that a shape stands for, by the bilinear transform.
fn expected_gain(shape: &str, [centre, gain, q]: [f64; 3], hertz: f64) -> f64 {
    let warped = |hertz: f64| (PI * hertz / RATE as f64).tan();
    let w = warped(hertz) / warped(centre);
    let a = 10_f64.powf(gain / 40.0);
    // The factors of s squared, of s and of 1, above and below the line.
    let [above, below] = match shape {
        "lowpass" => [[0.0, 0.0, 1.0], [1.0, 1.0 / q, 1.0]],
        "highpass" => [[1.0, 0.0, 0.0], [1.0, 1.0 / q, 1.0]],
        "bandpass" => [[0.0, 1.0 / q, 0.0], [1.0, 1.0 / q, 1.0]],
        "notch" => [[1.0, 0.0, 1.0], [1.0, 1.0 / q, 1.0]],
        "peak" => [[1.0, a / q, 1.0], [1.0, 1.0 / (a * q), 1.0]],
        "low_shelf" => [[a, a * a.sqrt() / q, a * a], [a, a.sqrt() / q, 1.0]],
        _ => [[a * a, a * a.sqrt() / q, a], [1.0, a.sqrt() / q, a]],
    };
    let size = |[second, first, constant]: [f64; 3]| (constant - second * w * w).hypot(first * w);
    decibels(size(above) / size(below))
}

#[test]
fn every_shape_of_the_equaliser_has_its_response() {
    let passes = ["lowpass", "highpass", "bandpass", "notch"];
    for shape in [&passes[..], &["peak", "low_shelf", "high_shelf"]].concat() {
        for settings in [[60.0, 9.0, 0.707], [1000.0, -12.0, 4.0], [11_000.0, 6.0, 0.4]] {
            let [centre, gain, q] = settings;
            let gain =
                if passes.contains(&shape) { String::new() } else { format!("gain: {gain}dB,") };
            let effect = format!("effect: eq({shape}, {centre}Hz, {gain} q: {q})");
            let response = through_bus(&effect, &impulse(0.25, 500), RATE / 2);
            for hertz in [30.0, 70.0, 250.0, 900.0, 1100.0, 4000.0, 12_000.0, 20_000.0] {
                let expected = expected_gain(shape, settings, hertz);
                let measured = decibels(magnitude_at(&response, hertz) / 0.25);
                if expected > -70.0 {
                    assert_near(measured, expected, 0.02, format!("{effect} at {hertz} Hz"));
                }
            }
        }
    }
}

#[test]
fn a_quiet_sound_passes_the_distortion_at_the_gain_of_its_drive() {
    let response = through_bus("effect: distortion(drive: 6dB)", &impulse(0.001, 500), 4000);
    for hertz in [50.0, 1000.0, 5000.0, 10_000.0] {
        let measured = decibels(magnitude_at(&response, hertz) / 0.001);
        assert_near(measured, 6.0, 0.15, hertz);
    }
}

#[test]
fn the_distortion_has_the_harmonics_of_its_curve() {
    let input = sine(200.0, 0.5, 2 * RATE);
    let output = through_bus("effect: distortion(drive: 20dB, gain: -6dB)", &input, 2 * RATE);
    let curve = |&sample: &f32| 10.0 * sample / (10.0 * sample).hypot(1.0);
    let expected: Vec<f32> = input[..RATE].iter().map(curve).collect();
    for hertz in [200.0, 600.0, 1000.0, 1800.0] {
        let measured = decibels(tone_at(&output[RATE / 2..][..RATE], hertz));
        assert_near(measured, decibels(tone_at(&expected, hertz)) - 6.0, 0.1, hertz);
    }
}

#[test]
fn the_distortion_hardly_aliases() {
    let effect = "effect: distortion(drive: 24dB, gain: -6dB)";
    let output = through_bus(effect, &sine(5000.0, 0.5, RATE), RATE);
    let steady = &output[RATE / 2..][..4800];
    // Every harmonic, wherever it is folded to, is on a multiple of 1 kHz.
    for hertz in (1..=18).filter(|kilohertz| kilohertz % 5 != 0).map(|it| f64::from(it) * 1000.0) {
        let level = decibels(tone_at(steady, hertz) / tone_at(steady, 5000.0));
        assert!(level < -60.0, "{level} dB at {hertz} Hz");
    }
}

#[test]
fn the_crush_rounds_samples_and_holds_them() {
    let input = noise(0.7, 4000, 1);
    let output = through_bus("effect: crush(bits: 4, rate: 8kHz)", &input, 4000);
    for frame in 600..3000 {
        let held = input[frame - frame % 6];
        assert_eq!(output[frame], (held * 8.0).round() / 8.0, "frame {frame}");
    }
}

#[test]
fn a_chorus_that_stands_still_is_three_echoes_with_the_power_of_one() {
    let output = through_bus("effect: chorus(depth: 0ms, delay: 25ms)", &impulse(0.5, 500), 4000);
    for delay in [1200, 924, 696] {
        assert_near(output[500 + delay].into(), 0.5 / 3_f64.sqrt(), 1e-3, delay);
    }
    assert_near(energy(&output), 0.25, 1e-3, "the energy");
}

#[test]
fn a_chorus_spreads_a_tone_by_its_rate_and_depth() {
    let effect = "effect: chorus(rate: 2Hz, depth: 1ms)";
    let output = through_bus(effect, &sine(2000.0, 0.3, 2 * RATE), 2 * RATE);
    let steady = &output[RATE / 2..][..RATE];
    let power_within = |reach: i32| -> f64 {
        let power = |step: i32| tone_at(steady, 2000.0 + 2.0 * f64::from(step)).powi(2) / 2.0;
        (-reach / 2..=reach / 2).map(power).sum::<f64>() / (energy(steady) / RATE as f64)
    };
    // The frequency swings by 2 pi times the rate, the depth and itself, which is 25 Hz.
    assert!(power_within(12) < 0.6, "{}", power_within(12));
    assert!(power_within(34) > 0.999, "{}", power_within(34));
}
