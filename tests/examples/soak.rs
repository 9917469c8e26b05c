//! Renders 25 hours of 200 busy characters, which is past frame 2^32, with reloads and levels that come and go.
//!
//! It fails unless memory stays flat, a clock keeps every frame, each take follows on exactly, and every stop lands.

use std::collections::HashMap;
use std::time::Instant;

use spirant::{Bank, Emitter, EndReason, Engine, Event, EventKind, Pose, Value, Voice};
use spirant_tests::{World, compile};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const CHARACTERS: usize = 200;
/// Of a game at 30 Hz.
const FRAMES_PER_STEP: u64 = 1600;
const STEPS_PER_HOUR: u64 = 30 * 3600;

/// Versions differ in a constant, and in a function that every heart and murmur calls.
fn version(number: u64) -> Bank {
    let script = format!(
        "use std.breathing
        const ann = Character([idle: calm, combat: hard, _: none], stamina: 0.{})
        bucket calm {{ synth(breath, effort: 0.2); volume: -20dB }}
        bucket hard {{ synth(breath, effort: 0.8); volume: -20dB }}
        bucket grunts {{ synth(grunt) }}
        override fn felt_tension() -> Tension {{ return if velocity > {} {{ combat }} else {{ tension }} }}
        command tick()
        sound clock {{ loop {{ emit tick(); repeat 7 {{ wait 1s / 7 }} }} }}
        sound chain {{ priority: 9; loop {{ play \"tone.wav\" }} }}
        sound drone {{ play \"a.wav\" with looped: true }}",
        5 + number % 2,
        3 + number / 2
    );
    compile(&script).unwrap()
}

#[derive(Default)]
struct Audit {
    ticks: u64,
    links: u64,
    takes: u64,
    reloads: u64,
    stops: u64,
    /// Each with the frame on which it must end.
    stopping: HashMap<Voice, u64>,
}

impl Audit {
    fn note(&mut self, event: &Event) {
        let origin = event.origin.as_ref();
        match &event.kind {
            EventKind::Command(command) if command.name() == "tick" => {
                assert_eq!(event.frame, 48_000 * count(&mut self.ticks))
            }
            EventKind::Play { .. } if origin.unwrap().sound == "chain" => {
                assert_eq!(event.frame, 9600 * count(&mut self.links))
            }
            EventKind::Play { .. } => self.takes += 1,
            EventKind::Reload { ok: true, .. } => self.reloads += 1,
            EventKind::End { reason, .. } if origin.unwrap().sound == "drone" => {
                assert_eq!(
                    (*reason, self.stopping.remove(&origin.unwrap().voice)),
                    (EndReason::Stopped, Some(event.frame))
                );
                self.stops += 1;
            }
            EventKind::Fault { .. } | EventKind::Lost { .. } | EventKind::Reload { .. } => {
                panic!("{}", event.to_json())
            }
            _ => {}
        }
    }
}

fn count(counter: &mut u64) -> u64 {
    std::mem::replace(counter, *counter + 1)
}

fn character(engine: &mut Engine) -> Emitter {
    let emitter = engine.new_emitter().unwrap();
    engine.start(emitter, "breathe", &["ann".into()]).unwrap();
    emitter
}

fn main() {
    let hours: u64 = std::env::args()
        .nth(1)
        .map_or(25, |hours| hours.parse().expect("give a whole number of hours"));
    let versions = [0, 1, 2, 3].map(version);
    let level =
        compile("bucket far { \"b.wav\" }\nsound wind { play far with looped: true }").unwrap();
    // All takes are played and ranked. Only the loudest few are mixed, or a day would take an hour.
    let World { mut engine, mut renderer, main } = World::of(versions[0].clone(), |settings| {
        (settings.capacities.voices, settings.capacities.audible_takes) = (4096, 8)
    });
    let (velocity, tension) =
        (engine.variable::<f64>("velocity").unwrap(), engine.variable::<Value>("tension").unwrap());
    let mut cast = Vec::from_iter((0..CHARACTERS).map(|_| character(&mut engine)));
    ["clock", "chain"].into_iter().for_each(|sound| _ = engine.start(main, sound, &[]).unwrap());
    let (mut audit, mut samples, mut added, mut drone) =
        (Audit::default(), [0.0; 2 * FRAMES_PER_STEP as usize], None, None);
    let (began, mut heaps) = (Instant::now(), Vec::with_capacity(hours as usize));
    for step in 1..=hours * STEPS_PER_HOUR {
        let (index, dice) =
            (step as usize % CHARACTERS, step.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40);
        engine.set(cast[index], velocity, (dice % 7) as f64).unwrap();
        engine.place(cast[index], Pose::at([(dice % 40) as f32 - 20.0, 0.0, -5.0])).unwrap();
        match dice % 10 {
            0 => engine.set(cast[index], tension, (dice / 10 % 3) as i64).unwrap(),
            1 => _ = engine.start(cast[index], "effort", &["grunts".into()]).unwrap(),
            2 => engine.remove(cast[index]).map(|()| cast[index] = character(&mut engine)).unwrap(),
            _ => {}
        }
        if step % 10 == 0 {
            let earlier = drone.replace(engine.start(main, "drone", &[]).unwrap());
            audit.stopping.extend(
                earlier
                    .inspect(|&voice| engine.stop(voice).unwrap())
                    .map(|voice| (voice, engine.frame())),
            );
        }
        match step % 9000 {
            1000 => {
                added = Some(engine.add_bank(level.clone()).unwrap())
                    .inspect(|_| _ = engine.start(main, "wind", &[]).unwrap())
            }
            3000 => engine.reload(versions[(step / 9000 + 1) as usize % 4].clone()).unwrap(),
            5000 => engine.drop_bank(added.take().unwrap()).unwrap(),
            _ => {}
        }
        engine.update();
        renderer.render(&mut samples);
        engine.events().for_each(|event| audit.note(&event));
        assert!(
            audit.stopping.is_empty()
                && (step < 9 || samples.iter().any(|sample| sample.abs() > 0.1))
        );
        if step % STEPS_PER_HOUR == 0 {
            heaps.push(ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated);
            let (hour, Audit { takes, reloads, stops, .. }) = (heaps.len(), &audit);
            println!(
                "hour {hour}: frame {}, heap {} kB, {} voices, {takes} takes, {reloads} reloads, {stops} stops, after {:.0?}",
                engine.frame(),
                heaps[hour - 1] / 1000,
                engine.status().voices,
                began.elapsed()
            );
        }
    }
    assert!(
        audit.ticks >= hours * 3600
            && audit.links >= hours * 18_000
            && engine.status().refused_voices == 0
    );
    // The names of removed emitters are kept for late events, up to a number that takes two hours to reach.
    assert!(heaps.iter().skip(4).all(|&heap| heap < heaps[3] + 100_000), "memory has grown");
}
