//! Scripts that wake, decide and send a command; what they hold; and the game's cost of a write.

use std::process::Command;

use spirant::{Emitter, EventKind};
use spirant_tests::World;

use crate::mixing::{RATE, scattered};
use crate::{best_of, heap, nanoseconds};

const GAME_FRAME: usize = 800;
/// Of the takes that are picked, when the last two are avoided.
const MEAN_TAG: f64 = 1.25;

/// Without voices.
fn crowd(count: usize, is_lazy: bool) -> (World, Vec<Emitter>) {
    let mut world = World::with(include_str!("../logic.scr"), |settings| {
        let capacities = &mut settings.capacities;
        (capacities.emitters, capacities.voices, capacities.starts_per_update) =
            (count + 1, count, 3 * count);
        (capacities.events, capacities.instructions, settings.offline) =
            (count / 4, 20_000_000, is_lazy);
    });
    let engine = &mut world.engine;
    let numbers = [("heart_rate", 1.0), ("velocity", 6.0), ("height", 30.0)]
        .map(|(name, most)| (engine.variable::<f32>(name).unwrap(), most));
    let injured = engine.variable::<bool>("injured").unwrap();
    let emitters = Vec::from_iter((0..count).map(|_| engine.new_emitter().unwrap()));
    for (index, &emitter) in emitters.iter().enumerate() {
        numbers.iter().zip(1..).for_each(|(&(variable, most), salt)| {
            engine.set(emitter, variable, most * scattered(index, salt)).unwrap()
        });
        engine.set(emitter, injured, scattered(index, 9) < 1.0 / 6.0).unwrap();
    }
    world.run(128);
    (world, emitters)
}

fn start(world: &mut World, emitters: &[Emitter]) {
    for some in emitters.chunks(1000) {
        some.iter().for_each(|&emitter| _ = world.engine.start(emitter, "breathe", &[]).unwrap());
        world.run(128);
    }
    (0..30).for_each(|_| _ = world.run(GAME_FRAME as u64));
}

/// Both threads' work is done on this one, for a second of the world.
fn cost_of_a_wake(world: &mut World) -> f64 {
    let (mut samples, mut wakes, mut tags) = ([0.0; 2 * GAME_FRAME], 0.0, 0);
    let time = nanoseconds(|| {
        for _ in 0..RATE as usize / GAME_FRAME {
            world.engine.update();
            world.renderer.render(&mut samples);
            for event in world.engine.events() {
                let EventKind::Command(command) = &event.kind else { panic!("{event:?}") };
                (wakes, tags) = (wakes + 1.0, tags + command.int("tag").unwrap());
            }
        }
    });
    let rate = wakes / world.engine.status().voices as f64;
    assert!(
        (9.8..10.4).contains(&rate) && (tags as f64 / wakes - MEAN_TAG).abs() < 0.03,
        "{rate} wakes a second"
    );
    time / wakes
}

fn lua(program: &str) -> f64 {
    let output = Command::new(program)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/logic.lua"))
        .output()
        .unwrap();
    let figures = Vec::from_iter(
        String::from_utf8_lossy(&output.stdout)
            .split_whitespace()
            .map(|figure| figure.parse::<f64>().unwrap()),
    );
    assert!(
        output.status.success()
            && (figures[1] - MEAN_TAG).abs() < 0.03
            && (figures[2] - 0.1).abs() < 0.002,
        "{output:?}"
    );
    figures[0]
}

pub fn run() {
    let mut worlds = [10_000, 100_000].map(|count| {
        let (mut world, emitters) = crowd(count, false);
        start(&mut world, &emitters);
        world
    });
    let mut costs = [f64::MAX; 4];
    for _ in 0..5 {
        let [few, many] = [(0, 20), (1, 2)]
            .map(|(index, rounds)| best_of(rounds, &mut worlds[index..=index], cost_of_a_wake)[0]);
        costs
            .iter_mut()
            .zip([lua("lua5.4"), lua("luajit"), few, many])
            .for_each(|(best, cost)| *best = best.min(cost));
    }
    println!("{:28}ns a wake, and times as fast as LuaJIT", "");
    for (name, cost) in
        ["Lua 5.4", "LuaJIT", "Spirant, 10,000 voices", "Spirant, 100,000 voices"].iter().zip(costs)
    {
        println!("{name:24}{cost:8.0}{:8.2}", costs[1] / cost);
    }
}

/// Offline, an engine touches only the memory that it uses.
pub fn memory() {
    const VOICES: usize = 100_000;
    let resident = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let line =
            status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap_or_default();
        line.trim().trim_end_matches(" kB").parse::<f64>().unwrap_or(f64::NAN) * 1024.0
    };
    let before = heap();
    let (mut world, emitters) = crowd(VOICES, true);
    // So that the ring of events has been gone round.
    for _ in 0..8 {
        emitters[..VOICES / 8].iter().for_each(|&emitter| {
            let voice = world.engine.start(emitter, "breathe", &[]).unwrap();
            world.engine.stop(voice).unwrap();
        });
        world.run(128);
    }
    let (first, second) = emitters.split_at(VOICES / 2);
    start(&mut world, first);
    let half = resident();
    start(&mut world, second);
    println!("a voice uses {:.0} bytes", (resident() - half) / second.len() as f64);
    println!("room for a voice and an emitter sets aside {} bytes", (heap() - before) / VOICES);
}

/// With its share of `update`.
pub fn setting() {
    let (mut world, emitters) = crowd(1000, false);
    let variables = ["heart_rate", "velocity", "height"]
        .map(|name| world.engine.variable::<f32>(name).unwrap());
    let mut value = 0.0;
    let cost = best_of(10_000, &mut [()], |()| {
        value += 1.0;
        let time = nanoseconds(|| {
            for &emitter in &emitters {
                variables
                    .iter()
                    .for_each(|&variable| world.engine.set(emitter, variable, value).unwrap());
            }
            world.engine.update();
        });
        world.run(128);
        assert_eq!(world.engine.get(emitters[999], variables[2]), Ok(value));
        time / (emitters.len() * variables.len()) as f64
    });
    println!("setting a variable costs the game {:.1} ns", cost[0]);
}
