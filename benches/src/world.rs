//! Measures the load of a crowd, and the memory of a long stream.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use cpu_time::ThreadTime;
use spirant::{Bank, Emitter, Pose};
use spirant_tests::{World, wav};

use crate::measure::heap;

const EMITTERS: usize = 10_000;

/// The frames in a tick of a game at 60 Hz.
const TICK_FRAMES: usize = 800;
const ROUND_SECONDS: usize = 3;

const CROWD: &str = r#"
bucket calls { synth(growl, takes: 16); pitch: -2st..2st }
curve away { 1: -20dB; 200: -80dB }
sound call { falloff: away; loop { play calls; wait 0s..500ms } }"#;

pub fn run() {
    println!("{EMITTERS} emitters with 256 audible: {:.1}% of a core", 100.0 * crowd_load());

    // The same engine with a take of one frame shows what is not the stream's.
    let bytes = heap_while_streaming(3600) - heap_while_streaming(0);
    println!("a one-hour stream holds {:.2} MB", bytes as f64 / 1e6);
}

/// The emitters stand on a grid, 3 m apart, and those that walk go along x.
fn pose(index: usize, seconds: f32) -> Pose {
    let x = (index % 100) as f32 * 3.0 - 150.0 + seconds;
    let z = (index / 100) as f32 * 3.0 - 150.0;
    Pose::at([x, 0.0, z])
}

/// Returns the audio thread's share of a core. The listener walks all the time, and so do a tenth
/// of the emitters.
fn crowd_load() -> f64 {
    let mut world = World::with(CROWD, |settings| {
        let capacities = &mut settings.capacities;
        capacities.emitters = EMITTERS + 1;
        capacities.voices = EMITTERS;
        capacities.starts_per_update = 3 * EMITTERS;
        capacities.instructions = 20_000_000;
    });
    let emitters: Vec<Emitter> =
        (0..EMITTERS).map(|_| world.engine.new_emitter().unwrap()).collect();
    for (index, &emitter) in emitters.iter().enumerate() {
        world.engine.place(emitter, pose(index, 0.0)).unwrap();
        world.engine.start(emitter, "call", &[]).unwrap();
    }

    let mut samples = [0.0; 2 * TICK_FRAMES];
    let mut best = f64::MAX;
    for round in 0..21 {
        let ticks = 60 * ROUND_SECONDS;
        let mut busy_seconds = 0.0;
        for tick in round * ticks..(round + 1) * ticks {
            move_crowd(&mut world, &emitters, tick as f32 / 60.0);
            let began = ThreadTime::now();
            world.renderer.render(&mut samples);
            busy_seconds += began.elapsed().as_secs_f64();
        }

        // The first round holds the starts, and does not count.
        if round > 0 {
            best = best.min(busy_seconds / ROUND_SECONDS as f64);
        }
    }

    let status = world.engine.status();
    assert_eq!(status.voices, EMITTERS as u64, "{status:?}");
    assert!(status.virtual_takes > 7000, "{status:?}");
    assert!(status.mixed_takes >= 240, "{status:?}");
    best
}

fn move_crowd(world: &mut World, emitters: &[Emitter], seconds: f32) {
    world.engine.place_listener(Pose::at([0.0, 0.0, 5.0 * seconds - 50.0])).unwrap();
    for (index, &emitter) in emitters.iter().enumerate().step_by(10) {
        world.engine.place(emitter, pose(index, seconds)).unwrap();
    }
    world.engine.update();
    for _event in world.engine.events() {}
}

/// Writes a stereo file a second at a time. For 0 seconds, its header claims a single frame.
fn write_song(path: &Path, seconds: usize) {
    let one_second = wav(&[0.25; 96_000], 48_000, 2);
    let (header, samples) = one_second.split_at(one_second.len() - 4 * 96_000);
    let data_size = (samples.len() * seconds).max(8) as u32;

    let mut file = File::create(path).unwrap();
    file.write_all(&header[..header.len() - 4]).unwrap();
    file.write_all(&data_size.to_le_bytes()).unwrap();
    for _ in 0..seconds.max(1) {
        file.write_all(samples).unwrap();
    }
}

/// Returns the most memory that an engine holds while it plays a stream of this length.
fn heap_while_streaming(seconds: usize) -> usize {
    let folder = tempfile::tempdir().unwrap();
    let script = "bucket song { \"song.wav\"; stream: true }\nsound s { play song }";
    write_song(&folder.path().join("song.wav"), seconds);
    fs::write(folder.path().join("main.scr"), script).unwrap();

    let before = heap();
    let mut world = World::of(Bank::compile(folder.path()).unwrap(), |settings| {
        settings.offline = true;
        settings.capacities.streams = 1;
    });
    world.engine.start(world.main, "s", &[]).unwrap();

    let mut most = 0;
    for _ in 0..seconds.max(1) {
        let is_heard = world.render(48_000)[0][47_000] > 0.2;
        assert!(is_heard || seconds == 0);
        most = most.max(heap());
    }
    most - before
}
