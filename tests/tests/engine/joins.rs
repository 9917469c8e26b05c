//! Where resampled takes meet each other, and where they begin.

use std::f64::consts::TAU;

use spirant::Quality;
use spirant_tests::{World, compile_with, wav};

fn chord(seconds: f64) -> f32 {
    [220.0, 277.0, 1320.0, 3100.0]
        .iter()
        .map(|hertz| 0.2 * (TAU * hertz * seconds).sin())
        .sum::<f64>() as f32
}

/// Plays `s` with a chord in these pieces, and returns the left channel.
fn heard(script: &str, rate: u32, cuts: &[usize], quality: Quality) -> Vec<f32> {
    let whole: Vec<f32> =
        (0..90_000).map(|frame| chord(f64::from(frame) / f64::from(rate))).collect();
    let pieces: Vec<(String, Vec<u8>)> = cuts
        .windows(2)
        .zip(0..)
        .map(|(cut, index)| (format!("piece{index}.wav"), wav(&whole[cut[0]..cut[1]], rate, 1)))
        .collect();
    let files: Vec<(&str, &[u8])> =
        pieces.iter().map(|(name, bytes)| (name.as_str(), bytes.as_slice())).collect();
    let mut world = World::of(compile_with(script, &files).unwrap(), |settings| {
        settings.offline = true;
        settings.quality = quality;
    });
    world.engine.start(world.main, "s", &[]).unwrap();
    let [left, _] = world.render(64_000);
    left
}

#[test]
fn pieces_of_a_recording_sound_as_the_whole_does() {
    let cases = [(44_100, 0, false), (44_100, 0, true), (48_000, 3, false), (22_050, -5, false)];
    for (rate, pitch, is_streamed) in cases {
        let script = format!(
            "bucket pieces {{ \"piece*.wav\"; order: cycle; stream: {is_streamed} }}
             sound s {{ pan: -1; pitch: {pitch}st; loop {{ play pieces }} }}"
        );
        for quality in [Quality::High, Quality::Fast] {
            let whole = heard(&script, rate, &[0, 90_000], quality);
            let joined = heard(&script, rate, &[0, 1001, 5555, 12_347, 40_009, 90_000], quality);
            let errors = whole.iter().zip(&joined).map(|(whole, joined)| (whole - joined).abs());
            let largest = errors.fold(0.0, f32::max);
            assert!(largest < 1e-3, "{rate} Hz at {pitch}st differs by {largest}");
        }
    }
}

#[test]
fn a_resampled_loop_does_not_begin_with_its_own_end() {
    let samples = [[0.0; 1000], [0.5; 1000]].concat();
    let script = "sound s { play \"rise.wav\" with looped: true }";
    let bank = compile_with(script, &[("rise.wav", &wav(&samples, 44_100, 1))]).unwrap();
    let mut world = World::of(bank, |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_eq!(world.render(100)[0], [0.0; 100]);
}
