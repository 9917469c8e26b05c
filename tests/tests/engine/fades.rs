//! Attacks and fades, through stops, pauses and the way to the listener.

use std::time::Duration;

use spirant::{Engine, Pose, Voice};
use spirant_tests::{World, largest_step};

/// Every take is a steady 0.5 on the left.
const SCRIPT: &str = r#"
bus game
sound bed(rise: time = 0s) {
    bus: game; pan: -1; release: 1s
    play "long.wav" with looped: true, attack: rise
}
sound outer { play bed }
sound lingers { on stop { wait 5s }; play bed }
sound rifle { bus: game; travel: true; release: 0s; loop { start "takes/1.wav"; wait 100ms } }
sound horn { travel: true; release: 100ms; play "long.wav" with looped: true }"#;

fn started(sound: &str, arguments: &[spirant::Argument]) -> (World, Voice) {
    let mut world = World::new(SCRIPT);
    let voice = world.engine.start(world.main, sound, arguments).unwrap();
    (world, voice)
}

/// Renders a number of frames, and returns the level at the last.
fn level_after(world: &mut World, frames: usize) -> f32 {
    2.0 * world.render(frames)[0][frames - 1]
}

#[track_caller]
fn assert_near(got: f32, wanted: f32) {
    assert!((got - wanted).abs() < 0.01, "{got} is not {wanted}");
}

/// Pauses for two seconds, and returns the level 20 ms after that.
fn level_after_pause(world: &mut World) -> f32 {
    let game = world.engine.bus("game").unwrap();
    world.engine.pause(game).unwrap();
    let [mut heard, _] = world.render(96_000);
    assert!(heard[1000..].iter().all(|&sample| sample == 0.0));

    world.engine.resume(game).unwrap();
    heard.extend(&world.render(960)[0]);
    assert!(largest_step(&heard) < 0.002);
    2.0 * heard[heard.len() - 1]
}

#[test]
fn a_pause_holds_an_attack() {
    let (mut world, _) = started("bed", &[1.into()]);
    assert_near(level_after(&mut world, 12_000), 0.25);
    assert_near(level_after_pause(&mut world), 0.27);
    assert_near(level_after(&mut world, 24_000), 0.77);
}

#[test]
fn a_pause_holds_a_fade_out_whatever_began_it() {
    type Cut = fn(&mut World, Voice);
    let cuts: [Cut; 2] = [
        |world, voice| world.engine.stop(voice).unwrap(),
        |world, _| world.engine.remove(world.main).unwrap(),
    ];
    for cut in cuts {
        let (mut world, voice) = started("bed", &[]);
        world.render(1280);
        cut(&mut world, voice);
        assert_near(level_after(&mut world, 12_000), 0.75);
        assert_near(level_after_pause(&mut world), 0.73);
        assert_near(level_after(&mut world, 24_000), 0.23);
        assert_eq!(level_after(&mut world, 12_000), 0.0);
    }
}

#[test]
fn a_take_that_was_virtual_comes_back_within_its_attack() {
    let script = format!("{SCRIPT}\nsound rival {{ priority: 1; pan: 1; play \"a.wav\" }}");
    let mut world = World::with(&script, |settings| settings.capacities.audible_takes = 1);
    world.engine.start(world.main, "rival", &[]).unwrap();
    world.engine.start(world.main, "bed", &[1.into()]).unwrap();
    assert_eq!(level_after(&mut world, 4000), 0.0);
    assert_near(level_after(&mut world, 8000), 0.25);
}

#[test]
fn a_stop_in_an_attack_fades_from_the_level_that_was_reached() {
    let (mut world, voice) = started("bed", &[1.into()]);
    world.render(12_000);
    world.engine.stop_over(voice, Duration::from_secs(2)).unwrap();
    let [left, _] = world.render(48_000);
    assert!(left.iter().all(|&sample| 2.0 * sample < 0.255));
    assert_near(2.0 * left[47_999], 0.125);
}

#[test]
fn the_quicker_of_two_stops_wins_in_either_order_and_in_one_update_or_two() {
    type Stop = fn(&mut Engine, Voice, &str, f64);
    let by_voice: Stop = |engine, voice, _, seconds| {
        engine.stop_over(voice, Duration::from_secs_f64(seconds)).unwrap();
    };
    let by_sound: Stop = |engine, _, sound, seconds| {
        let main = engine.emitter("main").unwrap();
        engine.stop_sound_over(main, sound, Duration::from_secs_f64(seconds)).unwrap();
    };
    let cases = [
        ("bed", by_voice, 0),
        ("bed", by_sound, 0),
        ("outer", by_sound, 1280),
        ("lingers", by_voice, 1280),
    ];
    for (sound, stop, between) in cases {
        for [first, second] in [[10.0, 0.05], [0.05, 10.0]] {
            let (mut world, voice) = started(sound, &[]);
            world.render(1280);
            stop(&mut world.engine, voice, sound, first);
            if between > 0 {
                world.render(between);
            }
            stop(&mut world.engine, voice, sound, second);
            assert!(level_after(&mut world, 600) > 0.1, "{sound}");
            assert_eq!(level_after(&mut world, 2400), 0.0, "{sound}");
        }
    }
}

#[test]
fn a_stop_with_a_fade_shortens_the_release_of_a_plain_one_in_the_same_update() {
    let (mut world, voice) = started("bed", &[]);
    world.render(1280);
    world.engine.stop(voice).unwrap();
    world.engine.stop_over(voice, Duration::ZERO).unwrap();
    assert_eq!(level_after(&mut world, 256), 0.0);
}

/// Starts a sound one second away to the left, and renders for 750 ms.
fn far_away(sound: &str) -> (World, Voice) {
    let (mut world, voice) = started(sound, &[]);
    world.engine.place(world.main, Pose::at([-343.0, 0.0, 0.0])).unwrap();
    assert_eq!(level_after(&mut world, 36_000), 0.0);
    (world, voice)
}

#[test]
fn sound_in_flight_outlives_its_voice_and_its_emitter_and_sends_no_more_events() {
    for removes_emitter in [false, true] {
        let (mut world, voice) = far_away("rifle");
        if removes_emitter {
            world.engine.remove(world.main).unwrap();
        } else {
            world.engine.stop(voice).unwrap();
        }
        let [left, right] = world.render(96_000);
        let shots: Vec<bool> = (0..9).map(|shot| left[12_240 + 4800 * shot] > 0.49).collect();
        assert_eq!(shots, [true, true, true, true, true, true, true, true, false]);
        assert!(right.iter().all(|sample| sample.abs() < 1e-6));
        assert_eq!(world.run(0), ["36096 rifle stopped"]);
    }
}

#[test]
fn a_pause_holds_sound_in_flight() {
    let (mut world, voice) = far_away("rifle");
    world.engine.stop(voice).unwrap();
    level_after_pause(&mut world);
    let [left, _] = world.render(96_000);
    assert_eq!(left.iter().filter(|&&sample| sample > 0.49).count(), 8 * 480);
}

#[test]
fn a_far_loop_is_heard_for_as_long_as_it_played_and_then_fades() {
    for played in [0, 48_000] {
        let (mut world, voice) = far_away("horn");
        world.render(played);
        world.engine.stop(voice).unwrap();
        assert_near(level_after(&mut world, 48_000), 1.0);
        assert_near(level_after(&mut world, 2496), 0.5);
        assert_eq!(level_after(&mut world, 2500), 0.0);
    }
}
