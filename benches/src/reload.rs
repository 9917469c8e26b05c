//! Measures the time from a save to its swap, and what a capture costs.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use spirant::{Bank, DeviceChoice, Emitter, Engine, EventKind, Pose, Settings};
use spirant_tests::{World, folder_with, wav};

const TAKES: usize = 500;
const SAVES: usize = 20;

fn script(version: usize) -> String {
    let modules = spirant_std::MODULES.iter();
    let uses: String = modules.map(|(name, _)| format!("use std.{name}\n")).collect();
    format!("{uses}sound s {{ loop {{ play \"takes/*.wav\"; wait {version}ms }} }}")
}

fn take(number: usize) -> Vec<u8> {
    wav(&vec![number as f32 / 1e4; 48_000], 48_000, 1)
}

pub fn run() {
    let folder = folder_with(&[("main.scr", script(0).as_bytes()), ("takes/0.wav", &take(0))]);
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    for number in 1..TAKES {
        write(&format!("takes/{number}.wav"), &take(number));
    }
    // Each reload reads very new files again, in case the file system's clock is coarse.
    std::thread::sleep(Duration::from_millis(2100));

    let mut settings = Settings::default();
    settings.device = DeviceChoice::None;
    let mut engine = Engine::open(Bank::compile(folder.path()).unwrap(), settings).unwrap();
    let main = engine.emitter("main").unwrap();
    engine.start(main, "s", &[]).unwrap();
    engine.watch().unwrap();

    for what in ["script", "take"] {
        let mut times = Vec::new();
        for version in 1..=SAVES {
            std::thread::sleep(Duration::from_millis(50));
            match what {
                "script" => write("main.scr", script(version).as_bytes()),
                _ => write("takes/7.wav", &take(TAKES + version)),
            }
            times.push(time_until_reloaded(&mut engine));
        }
        times.sort();
        let median = times[SAVES / 2];
        let longest = times[SAVES - 1];
        println!("saving a {what} to the swap: {median:.0?} at the median, {longest:.0?} at most");
    }

    let plain = cost_of_a_call(false);
    let captured = cost_of_a_call(true);
    let extra = captured.nanoseconds - plain.nanoseconds;
    println!("a captured call costs {extra:.0} ns more, and {:.1} bytes", captured.bytes);
}

/// Updates the engine as a game at 60 Hz does, until the reload's event comes.
pub fn time_until_reloaded(engine: &mut Engine) -> Duration {
    let began = Instant::now();
    for millisecond in 0.. {
        if millisecond % 16 == 0 {
            engine.update();
        }
        if let Some(event) = engine.next_event()
            && let EventKind::Reload { ok, message, .. } = event.kind
        {
            assert!(ok, "{message}");
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    began.elapsed()
}

struct CallCost {
    /// The processor time of all threads.
    nanoseconds: f64,
    bytes: f64,
}

fn cost_of_a_call(is_captured: bool) -> CallCost {
    const TICKS: usize = 3600;
    const EMITTERS: usize = 100;

    let folder = folder_with(&[]);
    let path = folder.path().join("run.capture");
    let mut world = World::with("input x: number = 0", |settings| {
        if is_captured {
            settings.capture = Some(path.clone());
        }
    });
    let x = world.engine.variable::<f32>("x").unwrap();
    let emitters: Vec<Emitter> =
        (0..EMITTERS).map(|_| world.engine.new_emitter().unwrap()).collect();

    let began = ProcessTime::now();
    for tick in 0..TICKS {
        for (index, &emitter) in emitters.iter().enumerate() {
            let value = (tick as f32 * 0.01 + index as f32).sin();
            world.engine.set(emitter, x, value).unwrap();
            world.engine.place(emitter, Pose::at([value, 0.0, 9.0 * value])).unwrap();
        }
        world.render(128);
    }
    world.engine.end_capture().unwrap();

    let calls = (2 * TICKS * EMITTERS) as f64;
    CallCost {
        nanoseconds: began.elapsed().as_nanos() as f64 / calls,
        bytes: path.metadata().map_or(0.0, |file| file.len() as f64) / calls,
    }
}
