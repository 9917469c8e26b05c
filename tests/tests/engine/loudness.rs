//! Loudness, true peak and the ceiling.

use std::f64::consts::PI;
use std::process::Command;

use spirant::Loudness;
use spirant_tests::signals::{
    RATE, assert_near, decibels, noise, peak, playing_input, sine, through_bus,
};
use spirant_tests::{World, folder_with, wav};

fn measure(world: &mut World, bus: &str, frames: usize) -> (Loudness, [Vec<f32>; 2]) {
    let bus = world.engine.bus(bus).unwrap();
    assert_eq!(world.engine.loudness(bus).unwrap(), None);
    world.engine.measure_loudness(bus).unwrap();
    let output = world.render(frames);
    (world.engine.loudness(bus).unwrap().unwrap(), output)
}

/// The first case of EBU Tech 3341.
#[test]
fn a_stereo_tone_of_1_khz_is_as_loud_as_its_peak() {
    let script = "bus talk { volume: -3dB }\nbus master { volume: -6dB }
        sound s { bus: talk; play input }";
    for (bus, expected) in [("talk", -23.0), ("master", -29.0)] {
        let mut world = playing_input(script, &sine(1000.0, 0.1, 5 * RATE), &[]);
        let (loudness, _) = measure(&mut world, bus, 4 * RATE);
        let Loudness { momentary, short_term, integrated, true_peak, .. } = loudness;
        for figure in [momentary, short_term, integrated, true_peak] {
            assert_near(figure.into(), expected, 0.1, format!("{bus}: {loudness:?}"));
        }
    }
}

/// The peak between the samples, from a long windowed sinc at eight times the rate.
fn true_peak(samples: &[f32]) -> f64 {
    let mut highest = peak(samples);
    for eighth in 1..8 {
        let tap = |index: i32| {
            let x = f64::from(index - 31) - f64::from(eighth) / 8.0;
            (PI * x).sin() / (PI * x) * (PI * x / 64.0).cos().powi(2)
        };
        let taps: Vec<f64> = (0..64).map(tap).collect();
        for window in samples.windows(64) {
            let between: f64 = window.iter().zip(&taps).map(|(&it, tap)| f64::from(it) * tap).sum();
            highest = highest.max(between.abs());
        }
    }
    decibels(highest)
}

#[test]
fn the_ceiling_holds_between_the_samples() {
    // Each sample of this tone is 3 dB below its peak.
    let straddling: Vec<f32> = (0..RATE).map(|frame| [0.5, 0.5, -0.5, -0.5][frame % 4]).collect();
    for ceiling in [-1.0, -12.0] {
        for input in [&straddling, &noise(0.5, RATE, 1), &sine(60.0, 0.5, RATE)] {
            let script = format!(
                "bus master {{ ceiling: {ceiling}dB }}\nsound s {{ volume: 18dB; play input }}"
            );
            let [left, _] = playing_input(&script, input, &[]).render(RATE / 2);
            assert_near(true_peak(&left), ceiling - 0.4, 0.5, "the true peak");
        }
    }
}

#[test]
fn a_ceiling_leaves_a_quieter_mix_alone() {
    let input = noise(0.3, 9000, 1);
    let script = "bus master { ceiling: -1dB }\nsound s { play input }";
    assert!(playing_input(script, &input, &[]).render(9000)[0] == through_bus("", &input, 9000));
}

#[test]
#[ignore = "needs ffmpeg, which `./run test` installs"]
fn loudness_and_true_peak_are_those_that_ffmpeg_finds() {
    let script = "bus master { ceiling: -2dB }
        sound s {
            volume: lfo(sine, 0.3Hz) * 20dB
            lowpass: 5kHz + lfo(triangle, 1Hz) * 4kHz
            pan: lfo(sine, 0.7Hz)
            loop { play input; wait 900ms }
        }";
    let mut world = playing_input(script, &noise(0.3, RATE, 1), &[]);
    let (loudness, [left, right]) = measure(&mut world, "master", 12 * RATE);
    let mixed: Vec<f32> = left.iter().zip(&right).flat_map(|(&l, &r)| [l, r]).collect();
    let folder = folder_with(&[("mix.wav", &wav(&mixed, 48_000, 2))]);

    let filter = "ebur128=metadata=1:peak=true,ametadata=print:file=-";
    let report = spirant_tests::output_of(
        Command::new("ffmpeg")
            .args(["-nostdin", "-i", "mix.wav", "-af", filter, "-f", "null", "-"])
            .current_dir(folder.path()),
    );
    let last = |key: &str| -> f64 {
        report.lines().rev().find_map(|line| line.strip_prefix(key)).unwrap().parse().unwrap()
    };
    assert_near(loudness.integrated.into(), last("lavfi.r128.I="), 0.1, "the loudness");
    let peaks = ["lavfi.r128.true_peaks_ch0=", "lavfi.r128.true_peaks_ch1="].map(last);
    let highest = decibels(peaks[0].max(peaks[1]));
    assert_near(loudness.true_peak.into(), highest, 0.1, "the true peak");
    assert!(highest <= -1.95, "{highest}");
}
