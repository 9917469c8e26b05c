//! The longest block, with a crowd that breathes through a burst of starts and a reload.

use spirant::{Bank, EventKind, Value};
use spirant_tests::{World, compile};

use crate::mixing::{BUFFER_FRAMES, RATE, scattered};
use crate::nanoseconds;

const CHARACTERS: usize = 1000;
/// In blocks. The characters come two at a time before the first.
const STEADY: usize = CHARACTERS / 2;
const BURST: usize = 1500;
const RELOAD: usize = 2000;
const REWRITE: usize = 2250;
const END: usize = 2750;

/// A new `stamina` leaves all voices alone. A new `gap` is an edit to a function that every heart and murmur calls.
fn version((stamina, gap): (f64, f64)) -> Bank {
    let script = format!(
        "use std.breathing
        const ann = Character([idle: calm, combat: hard, _: none], stamina: {stamina})
        bucket calm {{ synth(breath, effort: 0.2, takes: 8); volume: -20dB }}
        bucket hard {{ synth(breath, effort: 0.8, takes: 8); volume: -20dB }}
        bucket grunts {{ synth(grunt, takes: 8) with tag: 1; volume: -36dB }}
        override fn felt_tension() -> Tension {{ return if velocity > {gap} {{ combat }} else {{ tension }} }}"
    );
    compile(&script).unwrap()
}

fn blocks(versions: &[Bank; 3]) -> Vec<f64> {
    let World { mut engine, mut renderer, .. } = World::of(versions[0].clone(), |settings| {
        (settings.capacities.voices, settings.capacities.events) =
            (8 * CHARACTERS, 16 * CHARACTERS);
        settings.capacities.instructions = 2_000_000;
    });
    let (velocity, tension) =
        (engine.variable::<f32>("velocity").unwrap(), engine.variable::<Value>("tension").unwrap());
    let (mut samples, mut cast, mut grunts, mut reloads) =
        ([0.0; 2 * BUFFER_FRAMES], Vec::new(), 0, 0);
    let times = Vec::from_iter((0..END).map(|block| {
        for _ in 0..if block < STEADY { CHARACTERS / STEADY } else { 0 } {
            let emitter = engine.new_emitter().unwrap();
            engine.set(emitter, tension, ["ambient", "combat"][cast.len() % 2]).unwrap();
            engine.start(emitter, "breathe", &["ann".into()]).unwrap();
            cast.push(emitter);
        }
        for (index, &emitter) in cast.iter().enumerate().filter(|(index, _)| index % 3 == block % 3)
        {
            engine.set(emitter, velocity, 3.0 * scattered(index, block as u64)).unwrap();
        }
        match block {
            BURST => cast.iter().for_each(|&emitter| {
                _ = engine.start(emitter, "effort", &["grunts".into()]).unwrap()
            }),
            RELOAD => engine.reload(versions[1].clone()).unwrap(),
            REWRITE => engine.reload(versions[2].clone()).unwrap(),
            _ => {}
        }
        engine.update();
        let time = nanoseconds(|| renderer.render(&mut samples));
        for event in engine.events() {
            match event.kind {
                EventKind::Play { take, .. } => grunts += usize::from(take.contains("grunts")),
                EventKind::Reload { ok, .. } => reloads += usize::from(ok),
                EventKind::Fault { .. } | EventKind::Lost { .. } => panic!("{event:?}"),
                _ => {}
            }
        }
        time
    }));
    let status = engine.status();
    assert!(
        (grunts, reloads, status.refused_voices) == (CHARACTERS, 2, 0) && status.mixed_takes > 200,
        "{status:?}"
    );
    times
}

pub fn run() {
    let versions = [(1.0, 8.0), (2.0, 8.0), (2.0, 9.0)].map(version);
    let least = (0..5)
        .map(|_| blocks(&versions))
        .reduce(|least, run| least.iter().zip(run).map(|(least, time)| least.min(time)).collect())
        .unwrap();
    let whole = 1e9 * BUFFER_FRAMES as f64 / f64::from(RATE);
    for (name, span) in [
        ("breathing", STEADY..BURST),
        ("a burst of starts", BURST..RELOAD),
        ("a reload of a constant", RELOAD..REWRITE),
        ("a reload of all code", REWRITE..END),
    ] {
        let longest = least[span.clone()].iter().copied().fold(0.0, f64::max);
        let mean = least[span.clone()].iter().sum::<f64>() / span.len() as f64;
        println!(
            "{name:24}the longest block takes {:4.0} µs, {:2.0}% of its time; the mean {:.0} µs",
            longest / 1e3,
            100.0 * longest / whole,
            mean / 1e3
        );
    }
}
