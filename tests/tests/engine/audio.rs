//! What scripts sound like, measured.

use std::f32::consts::FRAC_1_SQRT_2;

use spirant_tests::{World, largest_step};

const CENTRE: f32 = 0.5 * FRAC_1_SQRT_2;

/// Starts the sound `s`, and returns the left and the right channel.
fn heard(script: &str, frames: usize) -> [Vec<f32>; 2] {
    let mut world = World::new(script);
    world.engine.start(world.main, "s", &[]).unwrap();
    world.render(frames)
}

fn near(got: f32, wanted: f32) -> bool {
    (got - wanted).abs() < 1e-4
}

#[test]
fn a_childs_volume_and_pan_add_to_its_parents_from_the_first_frame() {
    let script = "sound inner { volume: -14dB; pan: -0.25; play \"a.wav\" with volume: 4dB }
                  sound s { volume: -10dB; pan: -0.75; play inner }";
    let [left, right] = heard(script, 100);
    assert!(near(left[0], 0.05));
    assert_eq!(right[0], 0.0);
}

#[test]
fn minus_96_db_is_silence() {
    let [left, _] = heard(
        "sound s { play \"a.wav\" with volume: -96dB; play \"a.wav\" with volume: -95dB }",
        4801,
    );
    assert!(left[..4800].iter().all(|&sample| sample == 0.0));
    assert!(left[4800] > 0.0);
}

#[test]
fn a_live_setting_reaches_its_value_within_20_ms_without_a_step() {
    let script = "state x: number = -1\nsound s { pan: x; start \"long.wav\"; wait 101ms; x = 1 }";
    let [left, right] = heard(script, 9600);
    assert!(near(left[4847], 0.5));
    assert_eq!(left[4848 + 960], 0.0);
    assert!(near(right[4848 + 960], 0.5));
    assert!(largest_step(&left) < 0.002);
    assert!(largest_step(&right) < 0.002);
}

#[test]
fn a_live_pitch_moves_the_takes_end() {
    let script = "state up: pitch = 0st
                  sound rise { wait 6400s / 48000; up = 12st }
                  sound s { pitch: up; start rise; play \"long.wav\" }";
    let end = heard(script, 48_000)[0].iter().rposition(|&sample| sample != 0.0).unwrap() + 1;
    assert_eq!(end, 6528 + (48_000 - 6528) / 2);
}

#[test]
fn a_cut_fades_over_the_release_which_children_inherit_and_over_replaces() {
    let cases = [("", "", 480), ("release: 50ms", "", 2400), ("release: 50ms", "over 100ms", 4800)];
    for (release, stop, frames) in cases {
        let script = format!(
            "sound inner {{ play \"long.wav\" }}
             sound outer {{ {release}; play inner }}
             sound s {{ let v = start outer; wait 10ms; stop v {stop} }}"
        );
        let [left, _] = heard(&script, 9600);
        assert!(near(left[480], CENTRE), "{script}");
        assert!(near(left[480 + frames / 2], CENTRE / 2.0), "{script}");
        assert_eq!(left[480 + frames], 0.0, "{script}");
    }
}

#[test]
fn attack_fades_in_and_offset_starts_inside_the_recording() {
    let [whole, _] = heard("sound s { play \"tone.wav\" }", 9600);
    let [late, _] = heard("sound s { play \"tone.wav\" with offset: 100ms, attack: 10ms }", 9600);
    assert_eq!(late[0], 0.0);
    assert!(near(late[240], whole[5040] / 2.0));
    assert!(near(late[1000], whole[5800]));
    assert_eq!(late[4800], 0.0);
}

#[test]
fn takes_past_the_audible_limit_keep_their_time_unheard() {
    let mut world = World::with("sound s { repeat 3 { start \"a.wav\" } }", |settings| {
        settings.capacities.audible_takes = 2;
    });
    world.engine.start(world.main, "s", &[]).unwrap();
    assert!(near(world.render(100)[0][0], 2.0 * CENTRE));
    assert_eq!(world.run(5000).pop().unwrap(), "4800 s finished");
    assert_eq!(world.engine.status().takes, 0);
}

#[test]
fn a_fading_take_still_follows_the_voices_above_it() {
    let script = "state level: gain = 0dB
                  sound inner { volume: -20dB; play \"long.wav\" with looped: true }
                  sound s { volume: level; let v = start inner; wait 10ms; stop v over 1s; \
                      wait 200ms; level = -20dB; wait 1s }";
    let [left, _] = heard(script, 48_000);
    assert!(near(left[480 + 4800], 0.09 * CENTRE));
    assert!(near(left[480 + 24_000], 0.005 * CENTRE));
}

#[test]
fn a_long_fade_is_cut_shorter_from_where_it_is() {
    for cut in ["stop outer on e", "stop inner on e over 10ms", "remove e"] {
        let script = format!(
            "sound inner {{ play \"long.wav\" }}
             sound outer {{ let v = start inner; wait 10ms; stop v over 800ms; wait 1s }}
             scene go {{ let e = emitter(); start outer on e; wait 410ms; {cut} }}"
        );
        let mut world = World::new(&script);
        world.engine.start_scene("go").unwrap();
        let [left, _] = world.render(24_000);
        assert!(near(left[19_680], CENTRE / 2.0), "{cut}");
        assert_eq!(left[20_160], 0.0, "{cut}");
        assert!(largest_step(&left) < 0.001, "{cut}");
    }
}

#[test]
fn a_take_that_is_cut_on_its_first_frame_is_not_heard() {
    let [left, _] = heard("sound s { release: 1s; let v = start \"long.wav\"; stop v }", 1000);
    assert!(left.iter().all(|&sample| sample == 0.0));
}

#[test]
fn what_a_parent_sets_through_a_voice_holds_from_the_first_sample() {
    let script = "sound s {
        let layer = start \"long.wav\"
        layer.volume = -6.0206dB
        layer.pan = -1
        wait 100ms
        glide layer.volume to 0dB over 100ms
    }";
    let [left, right] = heard(script, 12_000);
    assert!(near(left[0], 0.25), "{}", left[0]);
    assert!(near(right[0], 0.0));
    assert!(near(left[11_999], 0.5));
    assert!(largest_step(&left) < 1e-3);
}
