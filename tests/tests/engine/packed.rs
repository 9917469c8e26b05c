//! Takes that stay packed while they play, and takes of which nothing is in memory.

use std::f32::consts::TAU;

use spirant::{Bank, Settings};
use spirant_tests::{World, built, compile_with, wav};

const CODECS: [&str; 3] = ["pcm", "adpcm", "opus"];
/// The tone has whole cycles, so that it loops, and a length that fills no block of any codec.
const FRAMES: usize = 30_100;

fn project(settings: &str, sound: &str) -> Bank {
    let tone: Vec<f32> =
        (0..FRAMES).map(|frame| 0.5 * (frame as f32 / 100.0 * TAU).sin()).collect();
    let script = format!("bucket b {{ \"t.wav\"; {settings} }}\nsound s {{ {sound} }}");
    let track = b"1\n00:00:00,250 --> 00:00:00,300\n[hit]\n";
    compile_with(&script, &[("t.wav", &wav(&tone, 48_000, 1)), ("t.srt", track)]).unwrap()
}

fn play(bank: Bank, buffer: usize, change: impl FnOnce(&mut Settings)) -> (Vec<f32>, Vec<String>) {
    let mut world = World::of(bank, |settings| {
        settings.offline = true;
        change(settings);
    });
    world.engine.start(world.main, "s", &[]).unwrap();
    let samples: Vec<f32> =
        (0..96_000 / buffer).flat_map(|_| world.render(buffer)[0].clone()).collect();
    (samples, world.run(0))
}

fn error_in_decibels(exact: &[f32], other: &[f32]) -> f32 {
    let error: f32 = exact.iter().zip(other).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (error / exact.iter().map(|sample| sample.powi(2)).sum::<f32>()).log10()
}

#[test]
fn every_codec_keeps_lengths_loops_offsets_and_cues_and_a_bank_plays_as_its_project() {
    let sounds = ["play b", "play b with offset: 123ms, pitch: 3st", "play b with looped: true"];
    for sound in sounds {
        let (exact, events) = play(project("", sound), 480, |_| {});
        assert!(events.iter().any(|event| event.contains("[hit]")));
        for codec in CODECS {
            for storage in ["", "; stream: true; prefetch: 100ms"] {
                let what = format!("`{sound}` with {codec}{storage}");
                let bank = project(&format!("codec: {codec}{storage}"), sound);
                let loaded = Bank::load_from_memory("b", built(&bank, &[])).unwrap();
                let (samples, own_events) = play(bank, 480, |_| {});

                assert_eq!(own_events, events, "{what}");
                assert!(error_in_decibels(&exact, &samples) < -25.0, "{what}");
                assert!(play(loaded, 75, |_| {}).0 == samples, "the bank differs: {what}");
            }
        }
    }
}

#[test]
fn a_packed_loop_has_no_click_at_its_seam() {
    for codec in CODECS {
        let bank = project(&format!("codec: {codec}"), "play b with looped: true");
        let (samples, _) = play(bank, 480, |_| {});
        // The second difference of the tone itself is at most 0.0014.
        let bend = |three: &[f32]| (three[0] - 2.0 * three[1] + three[2]).abs();
        let worst = samples[FRAMES - 500..FRAMES + 500].windows(3).map(bend).fold(0.0, f32::max);
        assert!(worst < 0.01, "{codec} bends by {worst}");
    }
}

#[test]
fn opus_takes_past_the_capacity_go_virtual_and_change_no_event() {
    let bank = project("codec: opus", "repeat 6 { start b with volume: -20dB }");
    let (all, events) = play(bank.clone(), 480, |_| {});
    let (two, own_events) = play(bank, 480, |settings| settings.capacities.decoders = 2);

    assert_eq!(own_events, events);
    let tripled: Vec<f32> = two.iter().map(|sample| 3.0 * sample).collect();
    assert!(error_in_decibels(&all[..FRAMES], &tripled) < -60.0);
}

#[test]
fn a_take_without_prefetch_starts_as_late_as_the_setting_says_in_sound_and_logic() {
    let (prompt, _) = play(project("codec: adpcm", "play b"), 480, |_| {});
    for (milliseconds, late) in [(100, 4800), (25, 1200)] {
        let bank = project("codec: adpcm; stream: true; prefetch: none", "play b");
        let (samples, events) = play(bank, 480, |settings| settings.stream_delay_ms = milliseconds);

        assert!(samples[..late].iter().all(|&sample| sample == 0.0));
        assert!(samples[late..][..FRAMES] == prompt[..FRAMES], "the samples differ");
        assert!(events.contains(&format!("{0} s [hit] due {0}", late + 12_000)), "{events:?}");
        assert_eq!(events.last().unwrap(), &format!("{} s finished", late + FRAMES));
    }
}
