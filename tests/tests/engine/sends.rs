//! Sends from sounds and buses.

use spirant::Pose;
use spirant_tests::signals::{RATE, assert_near, decibels, impulse, peak, playing_input};
use spirant_tests::{World, compile, largest_step};

/// Returns the decibels by which the input has come back from a bus that delays it by 100 ms.
fn returned(world: &mut World) -> f64 {
    decibels(f64::from(world.render(6000)[0][500 + 4800]) / 0.25)
}

const ECHO: &str = "bus echo { effect: delay(time: 100ms) }";

#[test]
fn a_send_is_after_the_volume_and_reaches_children() {
    let cases = [
        ("sound s { send echo: -6dB; volume: -3dB; play input }", -9.0),
        ("sound s { send echo: -6dB; play child }\nsound child { volume: -2dB; play input }", -8.0),
        (
            "sound s { send echo: -6dB; play child }\nsound child { send echo: -1dB; play input }",
            -1.0,
        ),
        ("bus b { volume: -4dB; send echo: -6dB }\nsound s { bus: b; play input }", -10.0),
        ("bus b { volume: -4dB }\nsound s { bus: b; send echo: -6dB; play input }", -6.0),
        ("bus b { send c: -1dB }\nbus c { send echo: -2dB }\nsound s { bus: b; play input }", -3.0),
    ];
    for (script, expected) in cases {
        // The order of the declarations must not matter.
        for script in [format!("{ECHO}\n{script}"), format!("{script}\n{ECHO}")] {
            let mut world = playing_input(&script, &impulse(0.25, 500), &[]);
            assert_near(returned(&mut world), expected, 0.001, script);
        }
    }
}

#[test]
fn a_send_is_after_the_falloff() {
    let script = format!(
        "{ECHO}\ncurve away {{ 0: 0dB; 20: -20dB }}
        sound s {{ send echo: -6dB; falloff: away; play input }}"
    );
    let mut world = playing_input(&script, &impulse(0.25, 500), &[]);
    world.engine.place(world.main, Pose::at([0.0, 0.0, -10.0])).unwrap();
    let [left, _] = world.render(6000);
    assert_near(decibels(f64::from(left[500]) / 0.25), -10.0, 3.1, "the dry sound");
    assert_near(decibels(f64::from(left[5300] / left[500])), -6.0, 0.001, "the echo against it");
}

#[test]
fn each_emitter_rings_its_own_room() {
    let script = "input in_cave: bool = false
        bus cave { effect: reverb(decay: 4s) }
        bus corridor { effect: reverb(decay: 1s) }
        sound step {
            send cave: if in_cave { 0dB } else { -96dB }
            send corridor: if in_cave { -96dB } else { 0dB }
            play \"tone.wav\"
        }";
    let mut world = World::new(script);
    let [cave, corridor] = ["cave", "corridor"].map(|name| world.engine.bus(name).unwrap());
    let rings =
        |world: &World| [cave, corridor].map(|bus| world.engine.meter(bus).unwrap().peak > 0.0);
    let guard = world.engine.emitter("guard").unwrap();
    world.engine.set(guard, world.engine.variable::<bool>("in_cave").unwrap(), true).unwrap();

    world.engine.start(guard, "step", &[]).unwrap();
    world.run(24_000);
    assert_eq!(rings(&world), [true, false]);
    world.engine.start(world.main, "step", &[]).unwrap();
    world.run(24_000);
    assert_eq!(rings(&world), [true, true]);
}

#[test]
fn a_send_that_jumps_or_that_a_reload_adds_or_removes_makes_no_click() {
    let script = |sends: [&str; 2]| {
        format!(
            "global input x: gain = 0dB\nbus side\nbus own {{ {} }}
            sound s {{ bus: own; {}\n play \"long.wav\" with looped: true }}",
            sends[0], sends[1]
        )
    };
    for sends in [["send side: x", ""], ["", "send side: x"]] {
        let mut world = World::playing(&script(["", ""]), "s", 4800);
        let x = world.engine.variable::<f64>("x").unwrap();
        let [mut left, _] = world.render(100);
        let dry = f64::from(left[0]);
        let mut expect = |world: &mut World, share: f64| {
            left.append(&mut world.render(4800)[0]);
            assert_near(left[left.len() - 1].into(), dry * (1.0 + share), 1e-4, sends.concat());
            assert!(largest_step(&left) < 0.005, "{sends:?} on the way to {share}");
        };
        world.reload(&script(sends));
        expect(&mut world, 1.0);
        world.engine.set_global(x, -96.0).unwrap();
        expect(&mut world, 0.0);
        world.engine.set_global(x, 0.0).unwrap();
        expect(&mut world, 1.0);
        world.reload(&script(["", ""]));
        expect(&mut world, 0.0);
    }
}

#[test]
fn a_level_brings_a_room_and_takes_it_away() {
    let mut world = World::new("sound quiet { wait 1s }");
    let level =
        "bus cave { effect: reverb(decay: 9s) }\nsound drip { send cave: 0dB; play \"tone.wav\" }";
    for _ in 0..2 {
        let added = world.engine.add_bank(compile(level).unwrap()).unwrap();
        world.engine.start(world.main, "drip", &[]).unwrap();
        assert!(peak(&world.render(RATE)[0][RATE - 1000..]) > 0.001);
        world.engine.drop_bank(added).unwrap();
        assert_eq!(peak(&world.render(RATE)[0][RATE - 1000..]), 0.0);
    }
}
