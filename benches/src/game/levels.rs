//! Measures the game's calls while levels and languages come and go.

use std::time::{Duration, Instant};

use spirant::{Bank, BankSource, Engine, EventKind};
use spirant_tests::large_game::recording;
use spirant_tests::{built, folder_with};

use super::{in_real_time, median_and_longest};
use crate::measure::nanoseconds;

const ROUNDS: usize = 20;
const SOUNDS: usize = 200;
const TAKES_OF_SOUND: usize = 5;

/// A game at 60 Hz that times each of its calls.
struct Game {
    engine: Engine,
    longest: Duration,
    longest_processor_time: Duration,
}

impl Game {
    fn call<T>(&mut self, call: impl FnOnce(&mut Engine) -> T) -> T {
        let mut result = None;
        let began = Instant::now();
        let used = nanoseconds(|| result = Some(call(&mut self.engine)));
        self.longest = self.longest.max(began.elapsed());
        self.longest_processor_time =
            self.longest_processor_time.max(Duration::from_nanos(used as u64));
        result.unwrap()
    }

    /// Goes on until a level or a language has landed, and returns how long that took.
    fn wait(&mut self) -> Duration {
        let began = Instant::now();
        loop {
            self.call(Engine::update);
            while let Some(event) = self.call(Engine::next_event) {
                if let EventKind::Level { message, .. } | EventKind::Language { message, .. } =
                    event.kind
                {
                    assert_eq!(message, "");
                    return began.elapsed();
                }
            }
            std::thread::sleep(Duration::from_millis(16));
        }
    }

    fn report(&mut self, what: &str, waits: Vec<Duration>) {
        let [wall, used] =
            [&mut self.longest, &mut self.longest_processor_time].map(std::mem::take);
        println!("{what} is ready after {}", median_and_longest(waits));
        println!("  meanwhile the longest call takes {wall:.2?}, or {used:.2?} of processor time");
    }
}

fn level() -> Vec<u8> {
    let mut script = String::from("bus cave { volume: -3dB }\n");
    let mut files = Vec::new();
    for sound in 0..SOUNDS {
        script += &format!(
            "state drips{sound}: int = 0
            sound drip{sound} {{ bus: cave; loop {{ drips{sound} += 1; play \"{sound}/*.wav\" }} }}\n"
        );
        for take in 0..TAKES_OF_SOUND {
            let seed = 100_000 + sound * TAKES_OF_SOUND + take;
            files.push((format!("{sound}/{take}.wav"), recording(seed, 30_000, 48_000)));
        }
    }
    files.push(("main.scr".into(), script.into()));
    built(&Bank::compile_from_memory(files).unwrap(), &[])
}

pub fn run(main: Bank) {
    let folder = folder_with(&[("cave.bank", &level())]);
    let mut game = Game {
        engine: in_real_time(main),
        longest: Duration::ZERO,
        longest_processor_time: Duration::ZERO,
    };
    let emitters: Vec<_> = (0..100).map(|_| game.engine.new_emitter().unwrap()).collect();
    for (number, &emitter) in emitters.iter().enumerate() {
        game.engine.start(emitter, &format!("idle_{number}"), &[]).unwrap();
    }
    game.engine.update();

    let mut waits = Vec::new();
    for _ in 0..ROUNDS {
        let source = BankSource::path(folder.path().join("cave.bank"));
        let cave = game.call(|engine| engine.load_level(source));
        waits.push(game.wait());
        for &emitter in &emitters[..10] {
            game.call(|engine| engine.start(emitter, "drip7", &[])).unwrap();
        }
        game.call(|engine| engine.unload_level(cave)).unwrap();
        game.wait();
    }
    game.report(&format!("a level of {} takes", SOUNDS * TAKES_OF_SOUND), waits);

    let mut waits = Vec::new();
    for language in ["fr", "de", "ja", "en"].iter().cycle().take(ROUNDS) {
        game.call(|engine| engine.set_language(language)).unwrap();
        waits.push(game.wait());
    }
    game.report("another language", waits);

    // Until the old language is freed, any link has to go through its lines.
    for _ in 0..60 {
        game.engine.update();
        std::thread::sleep(Duration::from_millis(16));
    }
    let small = Bank::compile_from_memory([("main.scr", "sound drip { wait 1s }")]).unwrap();
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let began = Instant::now();
        let added = game.engine.add_bank(small.clone()).unwrap();
        times.push(began.elapsed());
        game.engine.drop_bank(added).unwrap();
        game.engine.update();
        std::thread::sleep(Duration::from_millis(16));
        game.engine.events().count();
    }
    println!("`add_bank` with a level of one sound: {}", median_and_longest(times));
}
