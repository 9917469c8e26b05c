//! The compressor.

use spirant_tests::World;
use spirant_tests::signals::{
    RATE, assert_near, both_sides, decibels, peak, playing_input, sine, through_bus,
};

fn amplitude(decibels: f64) -> f64 {
    10_f64.powf(decibels / 20.0)
}

#[test]
fn a_steady_tone_comes_out_on_the_curve() {
    let cases = [
        ("ratio: 4", -40.0, -40.0),
        ("ratio: 4", -24.0, -24.0),
        ("ratio: 4", -12.0, -21.0),
        ("ratio: 4, attack: 50ms", -4.0, -19.0),
        ("ratio: 2, makeup: 5dB", -6.0, -10.0),
        ("ratio: 1000", -6.0, -23.98),
        // In the knee, the reduction is the slope times a parabola.
        ("ratio: 4, knee: 12dB", -31.0, -31.0),
        ("ratio: 4, knee: 12dB", -24.0, -24.0 - 0.75 * 36.0 / 24.0),
        ("ratio: 4, knee: 12dB", -16.0, -22.0),
    ];
    for (settings, input, expected) in cases {
        let effect = format!("effect: compressor(threshold: -24dB, {settings})");
        let output = through_bus(&effect, &sine(1000.0, amplitude(input), 2 * RATE), RATE);
        let measured = decibels(peak(&output[RATE - 4800..]));
        assert_near(measured, expected, 0.1, format!("{settings} at {input} dB"));
    }
}

#[test]
fn attack_and_release_are_the_times_for_63_percent_of_the_way() {
    let levels = [0.01, 0.5, 0.01];
    let input = levels.map(|level| vec![level; RATE / 2]).concat();
    let effect = "effect: compressor(threshold: -30dB, ratio: 4, attack: 20ms, release: 100ms)";
    let output = through_bus(effect, &input, input.len());
    let reduction_at = |frame: usize| decibels(f64::from(input[frame] / output[frame]));

    let full = 0.75 * (decibels(0.5) + 30.0);
    let left = (-1.0_f64).exp();
    assert_near(reduction_at(RATE / 2 + 960), full * (1.0 - left), 0.05, "the attack");
    assert_near(reduction_at(RATE - 1), full, 0.01, "the steady reduction");
    assert_near(reduction_at(RATE + 4800), full * left, 0.05, "the release");
}

#[test]
fn a_key_is_heard_after_its_volume_whichever_bus_is_declared_first() {
    let score = "bus score { effect: compressor(threshold: -30dB, ratio: 2, key: talk) }";
    let talk = "bus talk { volume: -6dB; parent: muted }\nbus muted { volume: -96dB }";
    let sounds = "sound line { bus: talk; play \"line.wav\" }
        sound s { bus: score; start input; wait 500ms; play line }";
    let line = both_sides(&vec![0.5; RATE / 2]);

    for buses in [[score, talk], [talk, score]] {
        let script = format!("{}\n{sounds}", buses.join("\n"));
        let mut world = playing_input(&script, &vec![0.25; 3 * RATE], &[("line.wav", &line)]);
        let [left, _] = world.render(5 * RATE / 2);
        let gain_at = |frame: usize| decibels(f64::from(left[frame]) / 0.25);
        assert_near(gain_at(RATE / 2 - 1), 0.0, 1e-6, "before the line");
        assert_near(gain_at(RATE - 500), -(decibels(0.5) - 6.0 + 30.0) / 2.0, 0.01, "under it");
        assert_near(gain_at(5 * RATE / 2 - 1), 0.0, 0.001, "after it");
    }
}

#[test]
fn night_mode_narrows_the_mix_once_however_many_banks_use_the_library() {
    for (input, change) in [(-50.0, 8.0), (-6.0, -8.0)] {
        let tone = sine(1000.0, amplitude(input), 3 * RATE);
        let mut world = playing_input("use std.mix\nsound s { play input }", &tone, &[]);
        world.engine.add_bank(spirant_tests::compile("use std.world").unwrap()).unwrap();
        let level = |world: &mut World| decibels(peak(&world.render(RATE)[0][RATE - 4800..]));
        assert_near(level(&mut world), input, 0.001, "by day");
        world
            .engine
            .set_global(world.engine.variable::<bool>("night_mode").unwrap(), true)
            .unwrap();
        assert_near(level(&mut world), input + change, 0.1, "by night");
    }
}
