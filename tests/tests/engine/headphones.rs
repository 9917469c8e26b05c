//! Headphones, `spread`, and the listeners of a split screen.

use std::f32::consts::TAU;

use spirant::{Bank, Layout, Pose};
use spirant_tests::signals::{
    RATE, assert_near, decibels, impulse, magnitude_at, noise, rms_decibels, roughness, sine,
    spectrum_at,
};
use spirant_tests::{World, built, compile_with, wav};

const KEMAR: &str = "/usr/share/libmysofa/MIT_KEMAR_normal_pinna.sofa";
const SCRIPT: &str = "bucket input { \"input.wav\" }
    input wide: number = 0
    sound s { spread: wide; play input }";

fn compile(samples: &[f32]) -> Bank {
    compile_with(SCRIPT, &[("input.wav", &wav(samples, 48_000, 1))]).unwrap()
}

fn playing_at(bank: &Bank, layout: Layout, position: [f32; 3]) -> World {
    let mut world = World::of(bank.clone(), |settings| {
        settings.layout = layout;
        settings.capacities.audible_takes = 2;
    });
    world.engine.place(world.main, Pose::at(position)).unwrap();
    world.engine.start(world.main, "s", &[]).unwrap();
    world
}

fn responses(bank: &Bank, position: [f32; 3]) -> [Vec<f32>; 2] {
    playing_at(bank, Layout::Headphones, position).render(812).map(|ear| ear[300..].to_vec())
}

/// The decibels by which the left ear is louder in an octave.
fn level_difference(ears: &[Vec<f32>; 2], centre: f64, stretch: f64) -> f64 {
    let [left, right] = ears.each_ref().map(|ear| {
        let hertz = |step: i32| centre * stretch * (0.707 + 0.707 * (f64::from(step) + 0.5) / 24.0);
        (0..24).map(|step| magnitude_at(ear, hertz(step)).powi(2)).sum::<f64>()
    });
    10.0 * (left / right).log10()
}

/// The microseconds by which the left ear is later, where the ears correlate best below 1.5 kHz.
fn time_difference(ears: &[Vec<f32>; 2], stretch: f64) -> f64 {
    let cross = |step: i32| {
        let hertz = 50.0 * f64::from(step);
        let [[a, b], [c, d]] = ears.each_ref().map(|ear| spectrum_at(ear, hertz * stretch));
        [hertz, a * c + b * d, b * c - a * d]
    };
    let bins: Vec<[f64; 3]> = (4..=30).map(cross).collect();
    let correlation = |lag: &i32| -> f64 {
        let term = |[hertz, real, imaginary]: &[f64; 3]| {
            let (sin, cos) = (std::f64::consts::TAU * hertz * f64::from(*lag) / 1e6).sin_cos();
            real * cos - imaginary * sin
        };
        bins.iter().map(term).sum()
    };
    let lags = (-1000..=1000).step_by(4);
    lags.max_by(|one, other| correlation(one).total_cmp(&correlation(other))).unwrap().into()
}

#[test]
#[ignore = "needs libmysofa's KEMAR, which `./run test` installs"]
fn the_ears_differ_as_kemars_do_in_every_measured_direction() {
    let sofa = sofar::reader::OpenOptions::new()
        .sample_rate(44_100.0)
        .normalized(false)
        .open(KEMAR)
        .unwrap();
    let file = sofa.hrtf();
    let bank = compile(&impulse(0.25, 300));
    // The measurements are at 44.1 kHz, and are analysed as though they were at 48.
    let stretch = 48_000.0 / 44_100.0;

    let positions = file.source_position.values.as_chunks::<3>().0;
    assert_eq!(positions.len(), 710);
    for (&[ahead, left, up], ears) in positions.iter().zip(file.data_ir.values.chunks(1024)) {
        let measured = [ears[..512].to_vec(), ears[512..].to_vec()];
        let own = responses(&bank, [-left, up, -ahead]);
        let place = format!("{ahead} ahead, {left} left and {up} up");
        for hertz in [500.0, 1000.0, 2000.0, 4000.0, 8000.0] {
            let expected = level_difference(&measured, hertz, stretch);
            assert_near(
                level_difference(&own, hertz, 1.0),
                expected,
                3.0,
                format!("{place}, {hertz} Hz"),
            );
        }
        assert_near(time_difference(&own, 1.0), time_difference(&measured, stretch), 60.0, place);
    }
}

#[test]
#[ignore = "needs libmysofa's KEMAR, which `./run test` installs"]
fn the_built_in_head_is_what_its_sofa_file_gives_and_a_bank_keeps_a_head() {
    let input = wav(&impulse(0.25, 300), 48_000, 1);
    let files = [("input.wav", &input[..]), ("head.sofa", &std::fs::read(KEMAR).unwrap())];
    let project =
        compile_with(&format!("{SCRIPT}\nbus master {{ head: \"head.sofa\" }}"), &files).unwrap();
    let stored = Bank::load_from_memory("game", built(&project, &[])).unwrap();

    for position in [[1.0, 0.0, -2.0], [-2.0, 1.0, 1.0], [0.3, -3.0, 0.0]] {
        let derived = responses(&project, position);
        assert!(derived == responses(&stored, position));
        let built_in = responses(&compile(&impulse(0.25, 300)), position);
        assert!(derived != built_in, "the built-in head is rounded to 16 bits");
        for (one, other) in derived.concat().iter().zip(built_in.concat()) {
            assert_near((*one).into(), other.into(), 0.001, "a tap");
        }
    }
}

#[test]
fn a_file_that_is_no_head_does_not_compile() {
    let script = "bus master { head: \"head.sofa\" }";
    for (bytes, cause) in [
        (&b"Measured on Tuesday."[..], "is not a SOFA file"),
        (b"\x89HDF\r\n\x1a\n", "cannot be read"),
    ] {
        let error = compile_with(script, &[("head.sofa", bytes)]).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn ahead_behind_and_overhead_have_different_colours() {
    let bank = compile(&impulse(0.25, 300));
    let colours = [[0.0, 0.0, -2.0], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0]].map(|position| {
        let [left, _] = responses(&bank, position);
        [1000.0, 3000.0, 8000.0, 12_000.0].map(|hertz| decibels(magnitude_at(&left, hertz)))
    });
    for [one, other] in [[0, 1], [0, 2], [1, 2]] {
        let differences = colours[one].iter().zip(colours[other]).map(|(a, b)| (a - b).abs());
        assert!(differences.fold(0.0, f64::max) > 4.0, "{colours:?}");
    }
}

#[test]
fn a_source_that_circles_or_passes_through_the_head_makes_no_click() {
    let paths: [fn(f32) -> [f32; 3]; 3] = [
        |turn| [2.0 * turn.sin(), 0.0, 2.0 * turn.cos()],
        |turn| [2.0 * turn.sin(), 2.0 * turn.cos(), 0.0],
        |turn| [2.0 * turn.sin(), 0.0, 0.0],
    ];
    let bank = compile(&sine(200.0, 0.25, 3 * RATE));
    for path in paths {
        let mut world = playing_at(&bank, Layout::Headphones, path(0.0));
        world.render(4800);
        let mut left = Vec::new();
        for tick in 0..120 {
            world.engine.place(world.main, Pose::at(path(TAU * tick as f32 / 60.0))).unwrap();
            left.append(&mut world.render(800)[0]);
        }
        assert!(roughness(&left) < 0.0005, "{}", roughness(&left));
    }
}

#[test]
fn headphones_are_switched_during_play_without_a_click() {
    let bank = compile(&sine(200.0, 0.25, RATE));
    let position = [2.0, 0.0, -1.0];
    let mut world = playing_at(&bank, Layout::Stereo, position);
    let [mut left, _] = world.render(4800);
    for layout in [Layout::Headphones, Layout::Stereo] {
        world.engine.set_headphones(layout == Layout::Headphones).unwrap();
        left.append(&mut world.render(4800)[0]);
        let [expected, _] = playing_at(&bank, layout, position).render(left.len());
        for (own, expected) in left.iter().zip(expected).skip(left.len() - 1000) {
            assert_near((*own).into(), expected.into(), 1e-5, format!("{layout:?}"));
        }
    }
    assert!(roughness(&left[1000..]) < 0.003, "{}", roughness(&left[1000..]));
}

#[test]
fn a_take_that_is_not_placed_is_the_same_on_headphones() {
    let bank = compile(&noise(0.3, 2000, 1));
    let [one, other] = [Layout::Stereo, Layout::Headphones].map(|layout| {
        let mut world = World::of(bank.clone(), |settings| settings.layout = layout);
        world.engine.start(world.main, "s", &[]).unwrap();
        world.render(3000)
    });
    assert!(one == other);
}

#[test]
fn spread_evens_the_sides_out() {
    let bank = compile(&noise(0.3, RATE, 1));
    for layout in [Layout::Stereo, Layout::Headphones] {
        let [narrow, half, wide] = [0.0, 0.5, 1.0].map(|spread| {
            let mut world = playing_at(&bank, layout, [2.0, 0.0, -1.0]);
            world
                .engine
                .set(world.main, world.engine.variable::<f64>("wide").unwrap(), spread)
                .unwrap();
            let [left, right] = world.render(9600);
            rms_decibels(&right) - rms_decibels(&left)
        });
        assert!(narrow > half + 2.0, "{layout:?}: {narrow} and {half}");
        assert!(half > 2.0, "{layout:?}: {half}");
        assert_near(wide, 0.0, 0.01, "the widest");
    }
}

#[test]
fn the_nearest_listener_hears_an_emitter() {
    let bank = compile(&vec![0.5; RATE]);
    let mut world = playing_at(&bank, Layout::Stereo, [98.0, 0.0, 0.0]);
    let is_on_the_left = |world: &mut World| {
        let [left, right] = world.render(4800);
        left[4799] > right[4799]
    };
    assert!(!is_on_the_left(&mut world));
    world.engine.place_split_listener(3, Pose::at([100.0, 0.0, 0.0])).unwrap();
    assert!(is_on_the_left(&mut world));
    world.engine.remove_split_listener(3).unwrap();
    assert!(!is_on_the_left(&mut world));

    assert!(world.engine.place_split_listener(4, Pose::at([0.0; 3])).is_err());
    assert!(world.engine.remove_split_listener(0).is_err());
}
