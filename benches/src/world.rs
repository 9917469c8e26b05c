//! A crowd, and a long stream.

use std::io::Write;

use cpu_time::ThreadTime;
use spirant::{Bank, Pose};
use spirant_tests::{World, wav};

use crate::heap;

const EMITTERS: usize = 10_000;
const GAME_FRAME: usize = 800;

const CROWD: &str = r#"
bucket calls { synth(growl, takes: 16); pitch: -2st..2st }
curve away { 1: -20dB; 200: -80dB }
sound call { falloff: away; loop { play calls; wait 0s..500ms } }"#;

pub fn run() {
    println!("{EMITTERS} emitters with 256 audible: {:.1}% of a core", 100.0 * crowd());
    println!("a one-hour stream holds {:.2} MB", stream() as f64 / 1e6);
}

/// The listener walks all the time, and so do a tenth of the emitters.
fn crowd() -> f64 {
    let mut world = World::with(CROWD, |settings| {
        let capacities = &mut settings.capacities;
        (capacities.emitters, capacities.voices, capacities.starts_per_update) =
            (EMITTERS + 1, EMITTERS, 3 * EMITTERS);
        capacities.instructions = 20_000_000;
    });
    let pose = |index: usize, time: f32| {
        Pose::at([
            (index % 100) as f32 * 3.0 - 150.0 + time,
            0.0,
            (index / 100) as f32 * 3.0 - 150.0,
        ])
    };
    let emitters = Vec::from_iter((0..EMITTERS).map(|_| world.engine.new_emitter().unwrap()));
    for (index, &emitter) in emitters.iter().enumerate() {
        world.engine.place(emitter, pose(index, 0.0)).unwrap();
        world.engine.start(emitter, "call", &[]).unwrap();
    }
    let mut samples = [0.0; 2 * GAME_FRAME];
    let mut game_frame =
        |frame: usize| {
            let time = frame as f32 / 60.0;
            world.engine.place_listener(Pose::at([0.0, 0.0, 5.0 * time - 50.0])).unwrap();
            emitters.iter().enumerate().step_by(10).for_each(|(index, &emitter)| {
                world.engine.place(emitter, pose(index, time)).unwrap()
            });
            world.engine.update();
            world.engine.events().for_each(drop);
            let began = ThreadTime::now();
            world.renderer.render(&mut samples);
            began.elapsed().as_secs_f64()
        };
    let best = (0..21)
        .map(|round| (0..180).map(|frame| game_frame(180 * round + frame)).sum::<f64>() / 3.0)
        .skip(1)
        .fold(f64::MAX, f64::min);
    let status = world.engine.status();
    assert!(
        status.voices == EMITTERS as u64
            && status.virtual_takes > 7000
            && status.mixed_takes >= 240,
        "{status:?}"
    );
    best
}

/// What the heap holds while it plays, beyond the same engine with a take of one frame.
fn stream() -> usize {
    let held = |seconds: usize| {
        let folder = tempfile::tempdir().unwrap();
        let (second, mut file) = (
            wav(&[0.25; 96_000], 48_000, 2),
            std::fs::File::create(folder.path().join("song.wav")).unwrap(),
        );
        let (head, samples) = second.split_at(second.len() - 4 * 96_000);
        let size = (samples.len() * seconds).max(8) as u32;
        file.write_all(&[&head[..head.len() - 4], &size.to_le_bytes()].concat()).unwrap();
        (0..seconds.max(1)).for_each(|_| file.write_all(samples).unwrap());
        std::fs::write(
            folder.path().join("main.scr"),
            "bucket song { \"song.wav\"; stream: true }\nsound s { play song }",
        )
        .unwrap();

        let before = heap();
        let mut world = World::of(Bank::compile(folder.path()).unwrap(), |settings| {
            (settings.offline, settings.capacities.streams) = (true, 1)
        });
        world.engine.start(world.main, "s", &[]).unwrap();
        let most = (0..seconds.max(1))
            .map(|_| world.render(48_000)[0][47_000] > 0.2 || seconds == 0)
            .map(|is_heard| is_heard.then(heap).unwrap())
            .max();
        most.unwrap() - before
    };
    held(3600) - held(0)
}
