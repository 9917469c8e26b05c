//! Buses, filters, the reverb, the limiter and pausing, measured.

use std::f32::consts::{FRAC_1_SQRT_2, PI, TAU};

use spirant::Bank;
use spirant_tests::{World, largest_step, wav};

const CENTRE: f32 = 0.5 * FRAC_1_SQRT_2;

/// Returns a world in which `in.wav` holds these samples, and the sound `s` has been started.
fn playing(script: &str, samples: &[f32]) -> World {
    let bank = Bank::compile_from_memory([
        ("main.scr", script.into()),
        ("in.wav", wav(samples, 48_000, 1)),
    ])
    .unwrap();
    let mut world = World::of(bank, |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

fn sine(hertz: f32, frames: usize) -> Vec<f32> {
    (0..frames)
        .map(|frame| 0.5 * (TAU * (hertz * frame as f32 % 48_000.0) / 48_000.0).sin())
        .collect()
}

fn decibels(samples: &[f32]) -> f32 {
    10.0 * (samples.iter().map(|sample| sample * sample).sum::<f32>() / samples.len() as f32)
        .log10()
}

#[test]
fn filters_on_voices_and_buses_have_the_response_of_a_butterworth_and_follow_in_series() {
    // Each script comes with the number of its low-passes and of its high-passes.
    let cases = [
        ("sound s { lowpass: 1kHz; play \"in.wav\" }", 1, 0),
        ("sound s { highpass: 1kHz; play \"in.wav\" }", 0, 1),
        ("bus b { lowpass: 1kHz; highpass: 1kHz }\nsound s { bus: b; play \"in.wav\" }", 1, 1),
        (
            "bus b { lowpass: 1kHz }\n\
             sound t { lowpass: 1kHz; play \"in.wav\" }\n\
             sound s { bus: b; lowpass: 1kHz; play t }",
            3,
            0,
        ),
    ];
    for (script, lows, highs) in cases {
        for hertz in [100.0, 500.0, 1000.0, 2000.0, 4000.0] {
            let ratio = ((PI * hertz / 48_000.0).tan() / (PI / 48.0).tan()).powi(4);
            let expected = -10.0
                * (lows as f32 * (1.0 + ratio).log10()
                    + highs as f32 * (1.0 + 1.0 / ratio).log10());
            let heard = decibels(&playing(script, &sine(hertz, 9600)).render(9600)[0][4800..])
                - decibels(&[CENTRE * FRAC_1_SQRT_2]);
            assert!(
                (heard - expected).abs() < 0.05,
                "{script} at {hertz} Hz: {heard} dB, not {expected}"
            );
        }
    }
}

#[test]
fn filtered_takes_join_exactly_among_many_others() {
    let script = "sound quiet { volume: -95dB; highpass: 1kHz; play \"in.wav\" }
                  sound s { lowpass: 700Hz; repeat 20 { repeat 11 { start quiet }; \
                      play \"in.wav\" } }";
    let [left, _] = playing(script, &[0.5; 500]).render(9600);
    assert!(left[400..].iter().all(|sample| (sample - CENTRE).abs() < 1e-4));
}

#[test]
fn a_jump_of_the_cutoff_does_not_click() {
    let script = "state hz: freq = 20kHz
                  sound s { lowpass: hz; start \"in.wav\"; wait 52ms; hz = 100Hz; wait 52ms; \
                      hz = 20kHz }";
    let [left, _] = playing(script, &sine(400.0, 9600)).render(9600);
    assert!(largest_step(&left) < 1.3 * largest_step(&left[..2000]));
    assert!(decibels(&left[3600..4800]) < -30.0);
}

#[test]
fn nothing_goes_denormal_in_a_minute_of_silence() {
    let script = "bus b { lowpass: 30Hz; reverb: 0dB }
                  bus c { parent: b; highpass: 15kHz; reverb: 0dB }
                  sound low { bus: b; play \"in.wav\" }
                  sound s { bus: c; lowpass: 18kHz; highpass: 20Hz; start low; play \"in.wav\" }";
    let mut world =
        playing(script, &[&sine(100.0, 4800)[..], &[0.5], &vec![0.0; 48_000 * 60]].concat());
    let [left, _] = world.render(48_000 * 60);
    assert!(left.iter().all(|sample| !sample.is_subnormal()));
    assert!(left[..9600].iter().any(|sample| sample.abs() > 1e-4));
    assert!(left[48_000 * 10..].iter().all(|&sample| sample == 0.0));
}

#[test]
fn the_reverb_is_dense_wide_about_as_loud_as_its_send_and_dies_in_its_decay() {
    let burst: Vec<f32> = sine(1000.0, 24).into_iter().chain([0.0; 24]).collect();
    let [left, right] = playing(
        "bus master { decay: 2s }\nbus b { reverb: 0dB }\nsound s { bus: b; play \"in.wav\" }",
        &burst,
    )
    .render(96_000);
    let fall = decibels(&left[12_000..24_000]) - decibels(&left[60_000..72_000]);
    let wet = decibels(&left[100..]) + 10.0 * 959.0_f32.log10();
    let dry = decibels(&left[..100]);
    let cross: f32 = left[100..].iter().zip(&right[100..]).map(|(left, right)| left * right).sum();
    let energy: f32 = left[100..].iter().map(|sample| sample * sample).sum();
    let correlation = cross / energy;
    let tail = &left[9600..14_400];
    let peak = tail.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
    let crest = 20.0 * peak.log10() - decibels(tail);

    assert!((fall - 30.0).abs() < 3.0, "{fall}");
    assert!((wet - dry).abs() < 3.0, "{wet} against {dry}");
    assert!(correlation.abs() < 0.2, "{correlation}");
    assert!(crest < 14.0, "{crest}");
}

#[test]
fn the_limiter_leaves_a_quiet_mix_alone_and_lets_nothing_past_full_scale() {
    let script = "sound s { pan: -1; play \"in.wav\" with volume: as_gain(1.78); \
        play \"in.wav\" with volume: 40dB; wait 2s; play \"in.wav\" }";
    let tone = sine(300.0, 4800);
    let [left, _] = playing(script, &tone).render(120_000);
    assert!(left[..4700].iter().zip(&tone).all(|(heard, sample)| *heard == sample * 1.78));
    assert!(left[105_600..110_400] == tone);
    assert!(left.iter().all(|sample| sample.abs() < 0.99));
    assert!((decibels(&left[6400..9600]) + 3.2).abs() < 0.2);
}

#[test]
fn a_meter_reads_a_bus_after_its_volume_and_falls_to_nothing() {
    let mut world = playing(
        "bus b { volume: -20dB }\nbus idle\nsound s { bus: b; pan: -1; play \"in.wav\" }",
        &sine(1000.0, 144_000),
    );
    let meters = |world: &World| {
        ["b", "master", "idle"]
            .map(|name| world.engine.meter(world.engine.bus(name).unwrap()).unwrap())
    };
    world.render(120_000);
    let [bus, master, idle] = meters(&world);
    assert!((bus.peak - 0.05).abs() < 1e-4, "{bus:?}");
    assert!((bus.rms - 0.025).abs() < 2e-4, "{bus:?}");
    assert!(master == bus, "{bus:?}");
    assert_eq!(idle.peak, 0.0, "{bus:?}");

    world.render(480_000);
    assert_eq!(meters(&world)[0], idle);
}

#[test]
fn lfos_have_their_shapes_and_each_use_of_smooth_its_own_memory() {
    for (shape, levels) in [
        ("sine", [FRAC_1_SQRT_2, -1.0]),
        ("triangle", [0.5, -1.0]),
        ("square", [1.0, -1.0]),
        ("saw", [0.25, -0.5]),
    ] {
        let volume = format!("as_gain(1 + lfo({shape}, 0.25Hz) / 2)");
        let script = format!("sound s {{ pan: -1; volume: {volume}; play \"in.wav\" }}");
        let [left, _] = playing(&script, &[0.5; 150_000]).render(150_000);
        for (frame, level) in [24_000, 144_000].into_iter().zip(levels) {
            assert!((left[frame] - 0.5 - level / 4.0).abs() < 0.004, "{shape}");
        }
    }
    let script = "state x: number = 0
                  fn eased(x: number) -> number { return smooth(x, rise: 1s, fall: 250ms) }
                  sound s { pan: -1; volume: as_gain(1 + eased(x) / 2 + eased(-x) / 4); \
                      start \"in.wav\"; wait 1s; x = 1 }";
    let [left, _] = playing(script, &[0.5; 150_000]).render(150_000);
    for (frame, level) in [(0, 0.5), (72_000, 0.5), (100_000, 0.625)] {
        assert!((left[frame] - level).abs() < 0.003, "at frame {frame}");
    }
}

#[test]
fn the_librarys_mono_and_tame_controls_are_heard() {
    let mut world = playing(
        "use std.mix\nsound s { bus: piercing; pan: -1; play \"in.wav\" }",
        &sine(6000.0, 48_000),
    );
    let [full, silent] = world.render(4800);
    let mono = world.engine.variable::<bool>("mono").unwrap();
    let tame = world.engine.variable::<f64>("tame_piercing").unwrap();
    world.engine.set_global(mono, true).unwrap();
    let [left, right] = world.render(4800);
    assert!(decibels(&silent) < -200.0);
    assert!(left[2400..] == right[2400..]);
    assert!((decibels(&full) - decibels(&sine(6000.0, 4800))).abs() < 0.1);

    world.engine.set_global(tame, 1.0).unwrap();
    assert!(decibels(&world.render(4800)[0][2400..]) < decibels(&left[2400..]) - 36.0);
}

#[test]
fn a_paused_bus_keeps_its_place_while_others_go_on() {
    let script = "bus game
                  state rate: number = 0
                  input go: bool = false
                  command at(time: time, rate: number)
                  sound menu { wait 600ms; emit at(now, rate) }
                  sound waiter { bus: game; wait until go; emit at(now, rate) }
                  sound s { bus: game; glide rate to 1 over 1s; start waiter; start \"in.wav\"; \
                      wait 500ms; emit at(now, rate) }";
    let ramp: Vec<f32> = (0..48_000).map(|frame| frame as f32 / 48_000.0).collect();
    let mut world = playing(script, &ramp);
    let game = world.engine.bus("game").unwrap();
    let go = world.engine.variable::<bool>("go").unwrap();
    world.engine.start(world.main, "menu", &[]).unwrap();
    world.engine.update();
    world.engine.pause(game).unwrap();
    world.engine.set(world.main, go, true).unwrap();
    world.engine.update_at(12_000).unwrap();
    world.engine.resume(game).unwrap();
    world.engine.update_at(108_000).unwrap();
    let [left, _] = world.render(150_000);
    let expected = [
        "0 s play in.wav",
        "28800 menu at(0.6, 0.25)",
        "28800 menu finished",
        "108000 waiter at(0.25, 0.25)",
        "108000 waiter finished",
        "120000 s at(0.5, 0.5)",
        "144000 s finished",
    ];
    assert_eq!(world.run(1), expected);
    assert!(left[12_480..108_000].iter().all(|&sample| sample == 0.0));
    assert!(largest_step(&left[..143_000]) < 0.001);
    assert!((left[120_000] - 0.5 * FRAC_1_SQRT_2).abs() < 1e-6);
}

#[test]
fn in_a_paused_world_voices_can_be_stopped_and_new_ones_wait() {
    let mut world = playing(
        "command gone()\nsound s { on end { emit gone() }; play \"in.wav\" }",
        &[0.5; 4800],
    );
    let master = world.engine.bus("master").unwrap();
    world.run(128);
    world.engine.pause(master).unwrap();
    world.engine.stop_sound(world.main, "s").unwrap();
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_eq!(world.run(12_800), ["128 s gone()", "128 s stopped"]);

    world.engine.resume(master).unwrap();
    assert_eq!(world.run(128), ["12928 s play in.wav"]);
}

#[test]
fn the_reverb_passes_through_the_filters_and_the_volume_of_every_bus_above_its_send() {
    let tail = |above: &str| {
        let script = format!(
            "bus top {{ {above} }}\nbus middle {{ parent: top }}
             bus cave {{ parent: middle; reverb: 0dB }}
             sound s {{ bus: cave; play \"in.wav\" with attack: 50ms }}"
        );
        let burst: Vec<f32> = sine(4000.0, 4800)
            .iter()
            .zip((0..4800).rev())
            .map(|(sample, left)| sample * left as f32 / 4800.0)
            .collect();
        decibels(&playing(&script, &burst).render(24_000)[0][9600..])
    };
    let open = tail("volume: 0dB");
    assert!((tail("volume: -12dB") - open + 12.0).abs() < 0.01);
    assert!((tail("lowpass: 4kHz") - open + 3.0).abs() < 0.1);
    assert!((tail("highpass: 4kHz") - open + 3.0).abs() < 0.1);
}

#[test]
fn a_new_decay_changes_only_how_fast_the_tail_falls() {
    for [before, after] in [["5s", "300ms"], ["500ms", "10s"]] {
        let script = format!(
            "global state later: bool = false
             bus master {{ decay: if later {{ {after} }} else {{ {before} }} }}
             bus room {{ reverb: 0dB }}
             sound s {{ bus: room; start \"in.wav\"; wait 300ms; later = true }}"
        );
        let [left, _] = playing(&script, &[0.5, -0.5]).render(16_000);
        let jump = decibels(&left[14_400..15_360]) - decibels(&left[13_440..14_400]);
        assert!((-4.0..1.5).contains(&jump), "{jump} dB from {before} to {after}");
    }
}

#[test]
fn the_loudest_stack_of_buses_gives_finite_samples_and_meters_and_recovers() {
    let buses: String = (1..32)
        .map(|depth| {
            let above = depth - 1;
            format!(
                "bus b{depth} {{ parent: b{above}; volume: 48dB; reverb: 48dB; lowpass: 9kHz }}\n"
            )
        })
        .collect();
    let script = format!(
        "bus master {{ decay: 100ms }}\nbus b0\n{buses}sound s {{ bus: b31; play \"in.wav\" }}"
    );
    let mut world = playing(&script, &sine(300.0, 4800));
    assert!(world.render(4800)[0].iter().all(|sample| sample.abs() <= 1.0));
    let meter = world.engine.meter(world.engine.bus("master").unwrap()).unwrap();
    assert!(meter.rms.is_finite());
    assert!(world.render(96_000)[0].iter().all(|sample| sample.abs() <= 1.0));
}
