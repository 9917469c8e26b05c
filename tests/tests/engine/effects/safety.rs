//! Whatever the settings and the files, the output is smooth, finite and the same in any buffer.

use spirant_tests::signals::{RATE, noise, peak, playing_input, roughness, sine};
use spirant_tests::{compile_with, wav};

/// Each has one number that follows `x` from 0 to 1.
const LIVE: [&str; 19] = [
    "eq(lowpass, lerp(300Hz, 3kHz, x))",
    "eq(peak, 200Hz, gain: x * 12dB)",
    "eq(bandpass, 300Hz, q: 0.5 + 3 * x)",
    "eq(highpass, 2kHz, mix: x)",
    "compressor(threshold: x * -40dB, attack: 0ms, release: 2s)",
    "compressor(threshold: -40dB, ratio: 1 + 9 * x, release: 2s)",
    "compressor(threshold: 0dB, makeup: x * 9dB)",
    "distortion(drive: x * 9dB)",
    "distortion(drive: 0dB, mix: x)",
    "crush(bits: 24, mix: x)",
    "chorus(depth: x * 1ms)",
    "chorus(rate: x * 3Hz)",
    "chorus(delay: 20ms + x * 2ms)",
    "delay(time: 20ms + x * 13ms)",
    "delay(time: 10ms, feedback: x / 2, damping: lerp(1kHz, 9kHz, x))",
    "reverb(decay: 300ms + x * 1s)",
    "reverb(decay: 300ms, size: 1 + x)",
    "reverb(decay: 300ms, predelay: x * 33ms)",
    "reverb(decay: 300ms, damping: lerp(300Hz, 9kHz, x))",
];

#[test]
fn a_number_that_jumps_makes_no_click() {
    for effect in LIVE {
        let script = format!(
            "global input x: number = 0\nbus fx {{ effect: {effect} }}
            sound s {{ bus: fx; play input with attack: 100ms }}"
        );
        let mut world = playing_input(&script, &sine(200.0, 0.1, 3 * RATE), &[]);
        let x = world.engine.variable::<f64>("x").unwrap();
        world.render(RATE);
        let mut left = Vec::new();
        for value in [0.0, 1.0, 0.0, 1.0] {
            world.engine.set_global(x, value).unwrap();
            left.append(&mut world.render(4321)[0]);
        }
        // A jump between two such tones would be some 0.1.
        assert!(roughness(&left) < 0.002, "{effect}: {}", roughness(&left));
    }
}

fn everything() -> String {
    let effects = LIVE.map(|effect| format!("effect: {effect}"));
    format!(
        "global state x: number = 0
        bus first {{ {}; send third: x * -9dB }}
        bus second {{ {}; effect: convolution(\"hall.wav\", mix: x) }}
        bus third {{ effect: compressor(threshold: -50dB, key: second); reverb: -6dB }}
        bus master {{ ceiling: -20dB }}
        sound s {{
            bus: first
            send second: lfo(sine, 3Hz) * 6dB
            effect: chorus(); effect: distortion(drive: x * 20dB)
            glide x to 1 over 300ms
            repeat 3 {{ play input; wait 33ms }}
        }}",
        effects[..12].join("; "),
        effects[12..].join("; "),
    )
}

#[test]
fn the_buffer_size_changes_no_sample() {
    let response = wav(&noise(0.02, 9000, 2), 48_000, 1);
    let render = |block: usize| {
        let mut world =
            playing_input(&everything(), &noise(0.3, 5000, 1), &[("hall.wav", &response)]);
        let mut left = Vec::new();
        while left.len() < RATE {
            left.append(&mut world.render(block)[0]);
        }
        left[..RATE].to_vec()
    };
    let expected = render(RATE);
    assert!(peak(&expected) > 0.01);
    for block in [1, 37, 128, 1000] {
        assert!(render(block) == expected, "{block}");
    }
}

#[test]
fn every_tail_ends_in_true_silence_without_a_denormal() {
    let response = wav(&noise(0.02, 9000, 2), 48_000, 1);
    let mut world = playing_input(&everything(), &noise(0.3, 5000, 1), &[("hall.wav", &response)]);
    let [left, _] = world.render(60 * RATE);
    assert!(left.iter().all(|sample| !sample.is_subnormal()));
    assert!(left[30 * RATE..].iter().all(|&sample| sample == 0.0));
}

#[test]
fn feedback_resonance_and_a_wild_response_leave_the_output_within_full_scale() {
    let wild = [
        "effect: delay(time: 1ms, feedback: 9 + x)",
        "effect: eq(peak, 1kHz, gain: 48dB, q: 1000 + x); ",
        "effect: eq(lowpass, lfo(noise, 200Hz) * 30kHz, q: 100)",
        "effect: reverb(decay: 9999s * (1 + x), size: lfo(square, 40Hz) * 9)",
        "effect: compressor(ratio: x, attack: x * -1s, makeup: 48dB); effect: crush(bits: x)",
        "effect: convolution(\"hall.wav\")",
    ];
    let response = wav(&noise(1e30, 9000, 2), 48_000, 1);
    for settings in wild {
        let script = format!(
            "global input x: number = 0\nbus fx {{ {} }}\nsound s {{ bus: fx; play input }}",
            [settings; 8].join("\n")
        );
        let mut world =
            playing_input(&script, &sine(1000.0, 0.9, RATE), &[("hall.wav", &response)]);
        let [left, _] = world.render(2 * RATE);
        assert!(left.iter().all(|sample| sample.abs() <= 1.0), "{settings}");
    }
}

#[test]
fn a_response_that_is_no_audio_or_is_too_long_does_not_compile() {
    let script = "bus fx { effect: convolution(\"hall.wav\") }";
    let long = wav(&vec![0.1; 21 * 8000], 8000, 1);
    for (file, cause) in [(&b"Recorded on Tuesday."[..], "hall.wav"), (&long, "20 s")] {
        let error = compile_with(script, &[("hall.wav", file)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
