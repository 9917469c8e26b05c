//! Renders 25 hours of 200 busy characters, which is past frame 2^32, with reloads and with levels
//! that come and go.
//!
//! It fails unless memory stays flat, a clock keeps every frame, each take of a chain follows the
//! last exactly, and every stop lands on its frame.

use std::collections::HashMap;
use std::time::Instant;

use spirant::{
    AddedBank, Bank, Emitter, EndReason, Engine, Event, EventKind, Pose, Value, Variable, Voice,
};
use spirant_tests::{World, compile};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const CHARACTERS: usize = 200;

/// The frames in a tick of a game at 30 Hz.
const FRAMES_PER_TICK: usize = 1600;
const TICKS_PER_HOUR: u64 = 30 * 3600;

/// The game reloads, and adds and drops a level, once in this many ticks.
const CYCLE_TICKS: u64 = 9000;

/// Versions differ in a constant, and in a function that every heart and murmur calls.
fn version(number: u64) -> Bank {
    let script = format!(
        "use std.breathing
        const ann = Character([idle: calm, combat: hard, _: none], stamina: 0.{})
        bucket calm {{ synth(breath, effort: 0.2); volume: -20dB }}
        bucket hard {{ synth(breath, effort: 0.8); volume: -20dB }}
        bucket grunts {{ synth(grunt) }}
        override fn felt_tension() -> Tension {{
            return if velocity > {} {{ combat }} else {{ tension }}
        }}
        command tick()
        sound clock {{ loop {{ emit tick(); repeat 7 {{ wait 1s / 7 }} }} }}
        sound chain {{ priority: 9; loop {{ play \"tone.wav\" }} }}
        sound drone {{ play \"a.wav\" with looped: true }}",
        5 + number % 2,
        3 + number / 2
    );
    compile(&script).unwrap()
}

/// Counts and checks the events.
#[derive(Default)]
struct Audit {
    clock_ticks: u64,
    chain_takes: u64,
    takes: u64,
    reloads: u64,
    stops: u64,
    /// The voices that have been stopped, each with the frame on which it must end.
    stopping: HashMap<Voice, u64>,
}

impl Audit {
    fn check(&mut self, event: &Event) {
        let origin = event.origin.as_ref();
        match &event.kind {
            EventKind::Command(command) if command.name() == "tick" => {
                assert_eq!(event.frame, 48_000 * self.clock_ticks);
                self.clock_ticks += 1;
            }
            EventKind::Play { .. } if origin.unwrap().sound == "chain" => {
                assert_eq!(event.frame, 9600 * self.chain_takes);
                self.chain_takes += 1;
            }
            EventKind::Play { .. } => self.takes += 1,
            EventKind::Reload { ok: true, .. } => self.reloads += 1,
            EventKind::End { reason, .. } if origin.unwrap().sound == "drone" => {
                let due = self.stopping.remove(&origin.unwrap().voice);
                assert_eq!(*reason, EndReason::Stopped);
                assert_eq!(due, Some(event.frame));
                self.stops += 1;
            }
            EventKind::Fault { .. } | EventKind::Lost { .. } | EventKind::Reload { .. } => {
                panic!("{}", event.to_json())
            }
            _ => {}
        }
    }
}

struct Game {
    engine: Engine,
    main: Emitter,
    velocity: Variable<f64>,
    tension: Variable<Value>,
    characters: Vec<Emitter>,
    drone: Option<Voice>,
    versions: [Bank; 4],
    level: Bank,
    added_level: Option<AddedBank>,
}

fn new_character(engine: &mut Engine) -> Emitter {
    let emitter = engine.new_emitter().unwrap();
    engine.start(emitter, "breathe", &["ann".into()]).unwrap();
    emitter
}

impl Game {
    fn new(mut engine: Engine, main: Emitter, versions: [Bank; 4]) -> Self {
        let characters = (0..CHARACTERS).map(|_| new_character(&mut engine)).collect();
        engine.start(main, "clock", &[]).unwrap();
        engine.start(main, "chain", &[]).unwrap();

        let level = "bucket far { \"b.wav\" }\nsound wind { play far with looped: true }";
        Self {
            velocity: engine.variable("velocity").unwrap(),
            tension: engine.variable("tension").unwrap(),
            engine,
            main,
            characters,
            drone: None,
            versions,
            level: compile(level).unwrap(),
            added_level: None,
        }
    }

    /// Moves one character, who sometimes also changes mood, grunts, or is replaced.
    fn move_character(&mut self, tick: u64) {
        let engine = &mut self.engine;
        let character = &mut self.characters[tick as usize % CHARACTERS];
        let random = tick.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
        engine.set(*character, self.velocity, (random % 7) as f64).unwrap();
        engine.place(*character, Pose::at([(random % 40) as f32 - 20.0, 0.0, -5.0])).unwrap();

        match random % 10 {
            0 => engine.set(*character, self.tension, (random / 10 % 3) as i64).unwrap(),
            1 => {
                engine.start(*character, "effort", &["grunts".into()]).unwrap();
            }
            2 => {
                engine.remove(*character).unwrap();
                *character = new_character(engine);
            }
            _ => {}
        }
    }

    fn replace_drone(&mut self, audit: &mut Audit) {
        let new = self.engine.start(self.main, "drone", &[]).unwrap();
        if let Some(old) = self.drone.replace(new) {
            self.engine.stop(old).unwrap();
            audit.stopping.insert(old, self.engine.frame());
        }
    }

    fn change_banks(&mut self, tick: u64) {
        match tick % CYCLE_TICKS {
            1000 => {
                self.added_level = Some(self.engine.add_bank(self.level.clone()).unwrap());
                self.engine.start(self.main, "wind", &[]).unwrap();
            }
            3000 => {
                let next = (tick / CYCLE_TICKS + 1) as usize % self.versions.len();
                self.engine.reload(self.versions[next].clone()).unwrap();
            }
            5000 => self.engine.drop_bank(self.added_level.take().unwrap()).unwrap(),
            _ => {}
        }
    }
}

fn main() {
    let hours: u64 = match std::env::args().nth(1) {
        Some(hours) => hours.parse().expect("give a whole number of hours"),
        None => 25,
    };

    // All takes are played and ranked, but only the loudest few are mixed. Otherwise a day would
    // take an hour.
    let versions = [0, 1, 2, 3].map(version);
    let World { engine, mut renderer, main } = World::of(versions[0].clone(), |settings| {
        settings.capacities.voices = 4096;
        settings.capacities.audible_takes = 8;
    });
    let mut game = Game::new(engine, main, versions);

    let began = Instant::now();
    let mut audit = Audit::default();
    let mut samples = [0.0; 2 * FRAMES_PER_TICK];
    let mut hourly_heap = Vec::with_capacity(hours as usize);
    for tick in 1..=hours * TICKS_PER_HOUR {
        game.move_character(tick);
        if tick % 10 == 0 {
            game.replace_drone(&mut audit);
        }
        game.change_banks(tick);

        game.engine.update();
        renderer.render(&mut samples);
        for event in game.engine.events() {
            audit.check(&event);
        }
        assert!(audit.stopping.is_empty());
        assert!(tick < 9 || samples.iter().any(|sample| sample.abs() > 0.1));

        if tick % TICKS_PER_HOUR == 0 {
            let heap = ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated;
            hourly_heap.push(heap);
            let Audit { takes, reloads, stops, .. } = &audit;
            println!(
                "hour {}: frame {}, heap {} kB, {} voices, {takes} takes, {reloads} reloads, \
                 {stops} stops, after {:.0?}",
                hourly_heap.len(),
                game.engine.frame(),
                heap / 1000,
                game.engine.status().voices,
                began.elapsed()
            );
        }
    }

    assert!(audit.clock_ticks >= hours * 3600);
    assert!(audit.chain_takes >= hours * 18_000);
    assert_eq!(game.engine.status().refused_voices, 0);

    // The first hours do not count. The names of removed emitters are kept for late events, up to a
    // number that takes two hours to reach.
    for &heap in hourly_heap.iter().skip(4) {
        assert!(heap < hourly_heap[3] + 100_000, "memory has grown");
    }
}
