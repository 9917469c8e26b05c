//! A bus's `speed` and `limit`, as they are heard. `tests/scripts/` has their logic.

use spirant_tests::World;
use spirant_tests::signals::{RATE, assert_near, peak, playing_input, sine, tone_at};

#[test]
fn a_slow_bus_lowers_the_pitch_of_what_is_playing_below_it() {
    let script = "global input pace: number = 1
        bus world { speed: pace }
        bus below { parent: world; speed: 0.5 }
        sound s { bus: below; play input }";
    let mut world = playing_input(script, &sine(2000.0, 0.5, 2 * RATE), &[]);
    let pace = world.engine.variable::<f64>("pace").unwrap();
    for (speed, hertz) in [(1.0, 1000.0), (0.5, 500.0), (3.0, 3000.0)] {
        world.engine.set_global(pace, speed).unwrap();
        let [left, _] = world.render(9600);
        assert_near(tone_at(&left[4800..], hertz), 0.5, 0.001, hertz);
    }
}

#[test]
fn a_take_ends_when_its_sound_does_through_changes_of_speed() {
    let script = "global input pace: number = 1
        bus world { speed: pace }
        sound s { bus: world; play input }";
    let mut world = playing_input(script, &vec![0.5; RATE], &[]);
    let pace = world.engine.variable::<f64>("pace").unwrap();
    let mut left = Vec::new();
    for step in 0..100 {
        world.engine.set_global(pace, [0.37, 1.9, 0.8][step % 3]).unwrap();
        left.append(&mut world.render(777)[0]);
    }
    let heard_end = left.iter().rposition(|&sample| sample > 0.25).unwrap() + 1;
    let end = world.engine.events().last().unwrap().frame;
    assert_near(end as f64, heard_end as f64, 2.0, "the frame of the end");
}

#[test]
fn a_limit_lets_the_most_important_takes_be_heard_and_the_rest_return() {
    let script = "bus crowd { limit: 2 }
        bus below { parent: crowd }
        sound near { bus: below; pan: -1; play \"long.wav\" }
        sound far { bus: crowd; pan: 1; volume: -12dB; play \"long.wav\" with looped: true }";
    let mut world = World::new(script);
    for sound in ["far", "near", "near"] {
        world.engine.start(world.main, sound, &[]).unwrap();
    }
    let [_, right] = world.render(2 * RATE);
    assert!(peak(&right[4800..RATE - 4800]) < 1e-6);
    assert_near(right[2 * RATE - 1].into(), 0.1256, 0.001, "the far one, once there is room");
}
