//! From a save to the swap, and what a capture costs.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use spirant::{Bank, DeviceChoice, Engine, EventKind, Pose, Settings};
use spirant_tests::{World, folder_with, wav};

const TAKES: usize = 500;
const SAVES: usize = 20;

pub fn run() {
    let script = |n: usize| {
        let uses = spirant_std::MODULES.iter().map(|(name, _)| format!("use std.{name}\n"));
        String::from_iter(uses)
            + &format!("sound s {{ loop {{ play \"takes/*.wav\"; wait {n}ms }} }}")
    };
    let take = |n: usize| wav(&vec![n as f32 / 1e4; 48_000], 48_000, 1);
    let folder = folder_with(&[("main.scr", script(0).as_bytes()), ("takes/0.wav", &take(0))]);
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    (1..TAKES).for_each(|n| write(&format!("takes/{n}.wav"), &take(n)));
    // Files this new are read again at each reload, in case their clock is coarse.
    std::thread::sleep(Duration::from_millis(2100));

    let mut settings = Settings::default();
    settings.device = DeviceChoice::None;
    let mut engine = Engine::open(Bank::compile(folder.path()).unwrap(), settings).unwrap();
    let main = engine.emitter("main").unwrap();
    engine.start(main, "s", &[]).and_then(|_| engine.watch()).unwrap();
    for what in ["script", "take"] {
        let mut times = Vec::from_iter((1..=SAVES).map(|n| {
            std::thread::sleep(Duration::from_millis(50));
            match what {
                "script" => write("main.scr", script(n).as_bytes()),
                _ => write("takes/7.wav", &take(TAKES + n)),
            }
            until_reloaded(&mut engine)
        }));
        times.sort();
        println!(
            "saving a {what} to the swap: {:.0?} at the median, {:.0?} at most",
            times[SAVES / 2],
            times[SAVES - 1]
        );
    }
    let ([plain, _], [captured, bytes]) = (calls(false), calls(true));
    println!("a captured call costs {:.0} ns more, and {bytes:.1} bytes", captured - plain);
}

/// As a game at 60 frames a second sees it.
fn until_reloaded(engine: &mut Engine) -> Duration {
    let began = Instant::now();
    for tick in 0.. {
        if tick % 16 == 0 {
            engine.update();
        }
        if let Some(EventKind::Reload { ok, message, .. }) =
            engine.next_event().map(|event| event.kind)
        {
            assert!(ok, "{message}");
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    began.elapsed()
}

/// Nanoseconds on all threads, and bytes, for each call.
fn calls(is_captured: bool) -> [f64; 2] {
    let folder = folder_with(&[]);
    let path = folder.path().join("run.capture");
    let mut world = World::with("input x: number = 0", |settings| {
        settings.capture = is_captured.then(|| path.clone())
    });
    let x = world.engine.variable::<f32>("x").unwrap();
    let emitters = Vec::from_iter((0..100).map(|_| world.engine.new_emitter().unwrap()));
    let began = ProcessTime::now();
    for frame in 0..3600 {
        for (index, &emitter) in emitters.iter().enumerate() {
            let value = (frame as f32 * 0.01 + index as f32).sin();
            world.engine.set(emitter, x, value).unwrap();
            world.engine.place(emitter, Pose::at([value, 0.0, 9.0 * value])).unwrap();
        }
        world.render(128);
    }
    world.engine.end_capture().unwrap();
    [began.elapsed().as_nanos() as f64, path.metadata().map_or(0.0, |file| file.len() as f64)]
        .map(|total| total / 720_000.0)
}
