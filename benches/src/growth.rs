//! Measures how time and memory grow when a project is ten times the size.

use spirant::{Bank, Engine, Settings};
use spirant_tests::{compile, compile_with, wav};

use crate::measure::{allocated, nanoseconds};

/// This is already the size of a large game.
const USUAL: usize = 2000;

/// Compiles a project with the given number of something.
type Project = fn(usize) -> Bank;

const PROJECTS: [(&str, Project); 6] = [
    ("sounds", sounds),
    ("statements of a sound", statements),
    ("enums, curves and commands", declarations),
    ("rows of strings", strings),
    ("cues of a take", cues),
    ("twentieths of a second of a take", long_take),
];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn sounds(count: usize) -> Bank {
    let script = lines(count, |n| {
        format!("sound s{n} {{ volume: now / 1s * 1dB; if now > {n}s {{ play \"a.wav\" }} }}\n")
    });
    compile(&script).unwrap()
}

fn statements(count: usize) -> Bank {
    let body = lines(count, |n| format!("x = x * {n}; wait 1s\n"));
    compile(&format!("state x: number = 0\nsound s {{ {body} }}")).unwrap()
}

fn declarations(count: usize) -> Bank {
    let script = lines(count, |n| {
        format!("enum E{n} {{ a, b }}\ncurve c{n} {{ 0: 1; 1: 2 }}\ncommand m{n}(e: E{n} = a)\n")
    });
    compile(&script).unwrap()
}

fn strings(count: usize) -> Bank {
    let table = "key,en,da\n".to_owned() + &lines(count, |n| format!("K{n},Hello,Hej\n"));
    compile_with("strings \"t.csv\"", &[("t.csv", table.as_bytes())]).unwrap()
}

fn cues(count: usize) -> Bank {
    let track = lines(count, |n| format!("00:00:00,000 --> 00:00:00,050\n[c{n}]\n\n"));
    compile_with("bucket b { \"a.wav\" }", &[("a.srt", track.as_bytes())]).unwrap()
}

fn long_take(count: usize) -> Bank {
    let samples = vec![0.1; 2400 * count];
    let take = wav(&samples, 48_000, 1);
    compile_with("bucket b { \"a.wav\"; stream: true }", &[("a.wav", &take)]).unwrap()
}

struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

fn cost(project: Project, count: usize) -> Cost {
    let before = allocated();
    let time = nanoseconds(|| {
        let bank = project(count);
        let mut settings = Settings::default();
        settings.capacities.voices = 1;
        settings.capacities.emitters = 1;
        let (mut engine, _renderer) = Engine::detached(bank.clone(), settings).unwrap();
        engine.reload(bank).unwrap();
        drop(engine);
    });
    Cost { milliseconds: time / 1e6, megabytes: (allocated() - before) as f64 / 1e6 }
}

pub fn run() {
    println!("To compile, start an engine and reload, with {USUAL} and {} of each:", 10 * USUAL);
    for (name, project) in PROJECTS {
        let [usual, large] = [USUAL, 10 * USUAL].map(|count| {
            let rounds = (0..3).map(|_| cost(project, count));
            rounds.min_by(|a, b| a.milliseconds.total_cmp(&b.milliseconds)).unwrap()
        });
        println!(
            "{name}: {:.0} to {:.0} ms ({:.1} times), \
             and {:.0} to {:.0} MB allocated ({:.1} times)",
            usual.milliseconds,
            large.milliseconds,
            large.milliseconds / usual.milliseconds,
            usual.megabytes,
            large.megabytes,
            large.megabytes / usual.megabytes
        );
    }
}
