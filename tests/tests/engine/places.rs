//! The mixer's scarce places, for takes, fades and streams: who gets them, and when they come back.

use std::time::Duration;

use spirant::{EndReason, EventKind, Settings};
use spirant_tests::{World, compile_with, largest_step, wav};

/// Each take is a steady 0.5 for two seconds. `left` and `right` are on their own sides.
const SCRIPT: &str = r#"
bucket bed { "bed.wav"; stream: true }
sound left(rank: number = 0, level: gain = 0dB) {
    pan: -1; priority: rank; volume: level; release: 5s
    play bed with looped: true
}
sound right(rank: number = 0, level: gain = 0dB) {
    pan: 1; priority: rank; volume: level; release: 5s
    play bed with looped: true
}
sound playlist { pan: -1; repeat 3 { play bed } }
sound quiet { pan: 1; volume: -70dB; release: 10s; play "long.wav" with looped: true }
sound loud { pan: -1; release: 10s; play "long.wav" with looped: true }"#;

fn world(change: impl FnOnce(&mut Settings)) -> World {
    let bank = compile_with(SCRIPT, &[("bed.wav", &wav(&[0.5; 96_000], 48_000, 1))]).unwrap();
    World::of(bank, |settings| {
        settings.offline = true;
        change(settings);
    })
}

/// Renders past any stream's head, and returns whether each side is heard then.
fn sides_heard(world: &mut World) -> [bool; 2] {
    world.render(36_000).map(|side| side[35_999] > 0.0)
}

#[test]
fn a_stream_goes_by_favour_then_priority_then_loudness_and_is_given_again() {
    // Each row has the priority and level of the first take, and then those of the newcomer.
    let newcomer_wins = [
        (false, [0.0, 0.0], [1.0, -40.0]),
        (false, [0.0, -20.0], [0.0, -10.0]),
        (true, [9.0, 0.0], [0.0, -40.0]),
    ];
    for (is_favoured, first, newcomer) in newcomer_wins {
        let mut world = world(|settings| settings.capacities.streams = 1);
        world.engine.start(world.main, "left", &first.map(Into::into)).unwrap();
        assert_eq!(sides_heard(&mut world), [true, false]);

        let other = world.engine.emitter("other").unwrap();
        world.engine.favour(other, is_favoured).unwrap();
        let voice = world.engine.start(other, "right", &newcomer.map(Into::into)).unwrap();
        assert_eq!(sides_heard(&mut world), [false, true]);

        world.engine.stop_over(voice, Duration::from_millis(20)).unwrap();
        assert_eq!(sides_heard(&mut world), [true, false]);
        assert_eq!(world.engine.status().starved_frames, 0);
    }
}

#[test]
fn a_fading_stream_gives_way_to_a_more_important_one_even_without_its_emitter() {
    let mut world = world(|settings| settings.capacities.streams = 1);
    let other = world.engine.emitter("other").unwrap();
    world.engine.start(other, "left", &[1.into()]).unwrap();
    world.render(1000);
    world.engine.remove(other).unwrap();
    world.engine.start(world.main, "right", &[0.into()]).unwrap();
    assert_eq!(sides_heard(&mut world), [true, false]);
    assert_eq!(world.engine.status().unmixed_takes, 1);

    world.engine.start(world.main, "right", &[2.into()]).unwrap();
    assert_eq!(sides_heard(&mut world), [false, true]);
}

#[test]
fn streamed_takes_follow_each_other_without_a_gap_on_a_single_stream() {
    let mut world = world(|settings| settings.capacities.streams = 1);
    world.engine.start(world.main, "playlist", &[]).unwrap();
    assert!(world.render(3 * 96_000)[0].iter().all(|&sample| sample == 0.5));
}

#[test]
fn a_flood_of_quiet_fades_keeps_out_neither_a_new_take_nor_a_loud_fade() {
    // With few voices there is no room for all the tails either, and the mixer is left with them.
    for voices in [2048, 16] {
        let mut world = world(|settings| {
            settings.capacities.audible_takes = 4;
            settings.capacities.voices = voices;
        });
        for _ in 0..700 {
            world.engine.stop_sound(world.main, "quiet").unwrap();
            world.engine.start(world.main, "quiet", &[]).unwrap();
            world.render(128);
        }
        world.engine.start(world.main, "loud", &[]).unwrap();
        let [mut left, _] = world.render(4800);
        assert_eq!(left.last(), Some(&0.5));

        world.engine.stop_sound(world.main, "loud").unwrap();
        for _ in 0..375 {
            world.engine.stop_sound(world.main, "quiet").unwrap();
            world.engine.start(world.main, "quiet", &[]).unwrap();
            left.extend(&world.render(128)[0]);
        }
        assert!((left[left.len() - 1] - 0.45).abs() < 0.001, "{voices}");
        assert!(largest_step(&left[200..]) < 1e-4);
    }
}

#[test]
fn choosing_the_audible_takes_refuses_no_start() {
    let script = "sound s(level: gain) { volume: level; play \"long.wav\" }";
    let mut world = World::with(script, |settings| settings.capacities.instructions = 100_000);
    for step in 0..1000 {
        world.engine.start(world.main, "s", &[(f64::from(step / 250 * 10 - 80)).into()]).unwrap();
    }
    world.render(256);
    let is_refusal =
        |kind: &EventKind| matches!(kind, EventKind::End { reason: EndReason::Refused, .. });
    assert!(!world.engine.events().any(|event| is_refusal(&event.kind)));
    assert_eq!(world.engine.status().overloaded_quanta, 0);
}

#[test]
fn a_take_that_a_reload_makes_a_stream_waits_for_one() {
    let bank = |is_streamed: bool, parent: &str| {
        let script = format!(
            "{SCRIPT}\nbus held\nbus moved {{ parent: {parent} }}
             bucket other {{ \"long.wav\"; stream: {is_streamed} }}
             sound late {{ bus: moved; pan: 1; volume: -20dB; play other with looped: true }}"
        );
        let script = script.replace("play \"long.wav\"", "play \"a.wav\"");
        compile_with(&script, &[("bed.wav", &wav(&[0.5; 96_000], 48_000, 1))]).unwrap()
    };
    let mut world = World::of(bank(false, "held"), |settings| {
        settings.offline = true;
        settings.capacities.streams = 1;
    });
    for sound in ["left", "late"] {
        world.engine.start(world.main, sound, &[]).unwrap();
    }
    assert_eq!(sides_heard(&mut world), [true, true]);

    world.engine.pause(world.engine.bus("held").unwrap()).unwrap();
    world.render(1280);
    world.engine.reload(bank(true, "master")).unwrap();
    assert_eq!(sides_heard(&mut world), [true, false]);
}
