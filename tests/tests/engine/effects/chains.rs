//! Effects in order, on sounds, through reloads, and from the game.

use spirant::{Effect, EffectBlock, Engine, GameEffect, Settings};
use spirant_tests::signals::{
    RATE, assert_near, noise, peak, playing_input, rms_decibels, through_bus,
};
use spirant_tests::{World, compile};

#[test]
fn effects_run_in_order_and_before_the_volume() {
    let boost = "effect: compressor(threshold: 24dB, makeup: 12dB)";
    let crush = "effect: crush(bits: 3)";
    let level = |settings: [&str; 3]| through_bus(&settings.join("; "), &[0.1; 4000], 2000)[1999];
    assert_near(level(["volume: -20dB", boost, crush]).into(), 0.05, 1e-6, "boosted first");
    assert_eq!(level([crush, boost, ""]), 0.0);
}

#[test]
fn an_effect_with_no_mix_changes_no_sample() {
    let input = noise(0.5, 4000, 1);
    let effects = "effect: distortion(mix: 0); effect: reverb(mix: 0); effect: crush(mix: 0)";
    assert!(through_bus(effects, &input, 5000) == through_bus("", &input, 5000));
}

#[test]
fn an_effect_on_a_sound_gives_what_it_gives_on_a_bus() {
    let input = [vec![0.0; 300], noise(0.3, 4000, 1), vec![0.0; 3000]].concat();
    for effect in [
        "eq(peak, 900Hz, gain: 6dB)",
        "compressor()",
        "distortion(drive: 3dB)",
        "crush()",
        "chorus()",
    ] {
        let script =
            format!("sound s {{ effect: {effect}; play child }}\nsound child {{ play input }}");
        let [left, _] = playing_input(&script, &input, &[]).render(7000);
        let expected = through_bus(&format!("effect: {effect}"), &input, 7000);
        let errors: Vec<f32> = left.iter().zip(&expected).map(|(one, other)| one - other).collect();
        assert!(peak(&errors) < 1e-6, "{effect}: {}", peak(&errors));
    }
}

#[test]
fn each_take_of_a_sound_has_its_own_effect() {
    let script = "sound s { effect: crush(bits: 3); start input; play input }";
    // Together they would round to 0.25.
    assert_eq!(playing_input(script, &[0.1; 4000], &[]).render(2000)[0][1999], 0.0);
}

fn room(effects: &str) -> String {
    format!("bus room {{ {effects} }}\nsound s {{ bus: room; play \"tone.wav\" }}")
}

const ECHOING: &str = "effect: delay(time: 50ms, feedback: 0.7); effect: reverb(decay: 3s)";

#[test]
fn a_reload_keeps_a_tail_ringing() {
    let tail_after = |edit: &str| {
        let mut world = World::playing(&room(ECHOING), "s", 24_000);
        world.reload(edit);
        world.render(RATE)[0].clone()
    };
    let [expected, _] = World::playing(&room(ECHOING), "s", 24_000).render(RATE);
    assert!(peak(&expected[RATE - 1000..]) > 1e-4);

    assert!(
        tail_after(&format!("bus other {{ effect: reverb() }}\n{}", room(ECHOING))) == expected
    );
    let longer_chain = tail_after(&room(&format!("effect: eq(highpass, 5Hz); {ECHOING}")));
    assert_near(rms_decibels(&longer_chain), rms_decibels(&expected), 0.01, "with an equaliser");
    let longer_decay = tail_after(&room(&ECHOING.replace("3s", "6s")));
    assert!(rms_decibels(&longer_decay[RATE / 2..]) > rms_decibels(&expected[RATE / 2..]) + 3.0);
}

#[test]
fn an_effect_that_a_reload_adds_or_removes_makes_no_click() {
    let cut = "effect: compressor(threshold: 24dB, makeup: -20dB)";
    for [on_bus, on_sound] in [[cut, ""], ["", cut]] {
        let script = |on_bus, on_sound| {
            format!(
                "bus fx {{ {on_bus} }}
                sound s {{ bus: fx; {on_sound}\n play \"long.wav\" with looped: true }}"
            )
        };
        let mut world = World::playing(&script("", ""), "s", 4800);
        let [mut left, _] = world.render(100);
        let level = left[0];
        for (edit, expected) in [(script(on_bus, on_sound), 0.1 * level), (script("", ""), level)] {
            world.reload(&edit);
            left.append(&mut world.render(4800)[0]);
            assert_near(left[left.len() - 1].into(), expected.into(), 1e-4, &edit);
        }
        assert!(spirant_tests::largest_step(&left) < 0.005, "on the bus: {on_bus}");
    }
}

/// Multiplies by its second parameter, and adds its first.
struct Line;

impl Effect for Line {
    fn process(&mut self, block: &mut EffectBlock) {
        let [_, offset] = block.parameter(0);
        let [_, slope] = block.parameter(1);
        for sample in block.channels_mut().flatten() {
            *sample = *sample * slope + offset;
        }
    }

    fn reset(&mut self) {}
}

fn line() -> GameEffect {
    GameEffect::new("line", &[("offset", 0.125), ("slope", 1.0)], |_| Line)
}

#[test]
fn a_games_effect_gets_its_parameters_by_name_on_a_bus_and_on_a_sound() {
    let script = "global input x: number = 0
        bus fx { effect: game(\"line\", slope: x, mix: 0.5) }
        sound s { bus: fx; pan: -1; effect: game(\"line\", slope: 0); play \"long.wav\" }";
    let mut world = World::with(script, |settings| settings.effects.push(line()));
    world.engine.start(world.main, "s", &[]).unwrap();
    assert_near(world.render(4800)[0][4799].into(), 0.125, 1e-6, "with no slope");
    world.engine.set_global(world.engine.variable::<f64>("x").unwrap(), 3.0).unwrap();
    assert_near(world.render(4800)[0][4799].into(), 0.3125, 1e-6, "with a slope of 3");
}

#[test]
fn a_games_effect_that_gives_no_number_is_silence() {
    struct Broken;
    impl Effect for Broken {
        fn process(&mut self, block: &mut EffectBlock) {
            for sample in block.channels_mut().flatten() {
                *sample = f32::NAN;
            }
        }

        fn reset(&mut self) {}
    }
    let broken = GameEffect::new("broken", &[], |_| Broken);
    let script = room("effect: game(\"broken\"); effect: reverb()");
    let mut world = World::with(&script, |settings| settings.effects.push(broken));
    world.engine.start(world.main, "s", &[]).unwrap();
    assert!(world.render(4800)[0].iter().all(|&sample| sample == 0.0));
}

#[test]
fn an_engine_refuses_an_effect_or_a_parameter_that_the_game_does_not_have() {
    let cases = [
        ("game(\"lime\")", "did you mean `line`"),
        ("game(\"line\", slop: 1)", "did you mean `slope`"),
    ];
    for (effect, advice) in cases {
        let bank = compile(&room(&format!("effect: {effect}"))).unwrap();
        let mut settings = Settings::default();
        settings.effects.push(line());
        let error = Engine::detached(bank.clone(), settings).err().unwrap().to_string();
        assert!(error.contains(advice), "{error}");

        let mut world = World::with(&room(""), |settings| settings.effects.push(line()));
        assert!(world.engine.reload(bank).unwrap_err().to_string().contains(advice));
    }
}
