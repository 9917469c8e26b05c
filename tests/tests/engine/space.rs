//! Positions, speakers, and takes that are crowded out of the mix.

use spirant::{Layout, Pose};
use spirant_tests::{World, largest_step};

const HUM: &str = "curve away { 0: 0dB; 100: -40dB }
    sound hum(rank: number = 0) { priority: rank; falloff: away; play \"long.wav\" }
    sound siren { doppler: true; play \"long.wav\" }
    sound boom { travel: true; play \"a.wav\" }";

/// Returns the first frame of a sound from this position, as shares of the take's level.
fn heard(layout: Layout, position: Option<[f32; 3]>, listener: Pose) -> Vec<f32> {
    let mut world = World::with(HUM, |settings| settings.layout = layout);
    if let Some(position) = position {
        world.engine.place(world.main, Pose::at(position)).unwrap();
    }
    world.engine.place_listener(listener).unwrap();
    world.engine.start(world.main, "siren", &[]).unwrap();
    world.engine.update();
    let mut frame = vec![0.0; layout.channels()];
    world.renderer.render(&mut frame);
    frame.iter().map(|sample| (sample * 200.0).round() / 100.0).collect()
}

#[test]
fn a_sound_comes_from_its_side_in_every_layout() {
    let origin = Pose::at([0.0; 3]);
    let turned = Pose::at([5.0, 0.0, 0.0]).facing([2.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
    assert_eq!(heard(Layout::Mono, None, origin), [1.0]);
    assert_eq!(heard(Layout::Stereo, None, turned), [0.71, 0.71]);
    assert_eq!(heard(Layout::Stereo, Some([-9.0, 0.0, 0.0]), origin), [1.0, 0.0]);
    assert_eq!(heard(Layout::Stereo, Some([5.0, 0.0, 9.0]), turned), [0.0, 1.0]);
    assert_eq!(heard(Layout::Surround51, None, origin), [0.71, 0.71, 0.0, 0.0, 0.0, 0.0]);
    assert_eq!(
        heard(Layout::Surround51, Some([0.0, 0.0, -9.0]), origin),
        [0.0, 0.0, 1.0, 0.0, 0.0, 0.0]
    );
    assert_eq!(
        heard(Layout::Surround51, Some([0.0, 0.0, 9.0]), origin),
        [0.0, 0.0, 0.0, 0.0, 0.71, 0.71]
    );
    assert_eq!(
        heard(Layout::Surround71, Some([9.0, 0.0, 0.0]), origin),
        [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]
    );
}

#[test]
fn moves_once_a_game_frame_are_smooth_even_through_the_listener() {
    let mut world = World::new(HUM);
    world.engine.start(world.main, "hum", &[]).unwrap();
    let mut left = Vec::new();
    for frame in 0..50 {
        world.engine.place(world.main, Pose::at([frame as f32 * 0.2 - 5.0, 0.0, 0.0])).unwrap();
        left.extend(&world.render(800)[0]);
    }
    assert!(left[0] > 0.39, "{}", largest_step(&left));
    assert_eq!(left[39_000], 0.0, "{}", largest_step(&left));
    assert!(largest_step(&left) < 1e-4, "{}", largest_step(&left));
    assert!(world.engine.place_listener(Pose::at([f32::NAN; 3])).is_err());
}

#[test]
fn doppler_and_travel_change_when_a_take_ends_whether_or_not_it_is_heard() {
    for audible in [0, 8] {
        let mut world = World::with(HUM, |settings| settings.capacities.audible_takes = audible);
        world
            .engine
            .place(world.main, Pose::at([171.5, 0.0, 0.0]).moving([-85.75, 0.0, 0.0]))
            .unwrap();
        for sound in ["siren", "boom"] {
            world.engine.start(world.main, sound, &[]).unwrap();
        }
        assert_eq!(
            world.run(48_000),
            [
                "0 siren play long.wav",
                "24000 boom play a.wav",
                "28800 boom finished",
                "36000 siren finished"
            ]
        );
    }
}

#[test]
fn a_crowd_gives_way_by_importance_and_level_and_returns_in_its_place() {
    let script = "sound bed { pan: -1; volume: -20dB; play \"tone.wav\" with pitch: -24st }
                  sound shout(rank: number, level: gain) { pan: 1; priority: rank; \
                      volume: level; play \"a.wav\" }";
    let bed = |rival: Option<(f64, f64)>, is_favoured| {
        let mut world = World::with(script, |settings| settings.capacities.audible_takes = 1);
        let crowd = world.engine.new_emitter().unwrap();
        world.engine.favour(world.main, is_favoured).unwrap();
        world.engine.start(world.main, "bed", &[]).unwrap();
        world.engine.update();
        if let Some((rank, level)) = rival {
            world.engine.start(crowd, "shout", &[rank.into(), level.into()]).unwrap();
        }
        world.engine.update_at(1000).unwrap();
        world.render(20_000)
    };
    let [alone, _] = bed(None, false);
    for (rival, is_favoured) in [((0.0, -19.0), false), ((-1.0, 0.0), false), ((9.0, 0.0), true)] {
        assert!(bed(Some(rival), is_favoured) == [alone.clone(), vec![0.0; 20_000]], "{rival:?}");
    }
    for rival in [(0.0, -10.0), (1.0, -60.0)] {
        let [left, right] = bed(Some(rival), false);
        assert!(right[1000] > 0.0);
        assert!(left[1480..5800].iter().all(|&sample| sample == 0.0));
        assert!(left[8000..] == alone[8000..]);
        assert!(largest_step(&left) < 0.001);
    }
}

#[test]
fn a_reused_emitter_is_heard_and_read_at_its_new_place_from_the_first_frame() {
    let script = "command at(x: number)
        sound hum { volume: -96dB; play \"long.wav\" }
        sound shot { emit at(self.x); play \"a.wav\" }";
    for (is_still_playing, starts_first) in [(false, false), (true, false), (true, true)] {
        let mut world = World::new(script);
        world.engine.place(world.main, Pose::at([9.0, 0.0, 0.0])).unwrap();
        if is_still_playing {
            world.engine.start(world.main, "hum", &[]).unwrap();
        }
        world.run(1280);

        if starts_first {
            world.engine.start(world.main, "shot", &[]).unwrap();
        }
        world.engine.place(world.main, Pose::at([-9.0, 0.0, 0.0])).unwrap();
        if !starts_first {
            world.engine.start(world.main, "shot", &[]).unwrap();
        }
        let [left, right] = world.render(2000);
        assert!(left[1999] > 0.49);
        assert!(right.iter().all(|sample| sample.abs() < 1e-6));
        assert_eq!(world.run(0)[0], "1280 shot at(-9)");
    }
}

#[test]
fn a_sound_that_starts_on_a_cut_of_the_camera_is_heard_from_the_new_place() {
    let mut world = World::new(HUM);
    world.engine.place(world.main, Pose::at([0.0; 3])).unwrap();
    world.engine.place_listener(Pose::at([-9.0, 0.0, 0.0])).unwrap();
    world.run(1280);
    world.engine.place_listener(Pose::at([9.0, 0.0, 0.0])).unwrap();
    world.engine.start(world.main, "hum", &[]).unwrap();
    assert!(world.render(2000)[1].iter().all(|sample| sample.abs() < 1e-6));
}
