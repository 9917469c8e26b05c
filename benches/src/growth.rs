//! How time and memory grow when a project is ten times the size.

use spirant::{Bank, Engine, Settings};
use spirant_tests::{compile_with, wav};

use crate::{ALLOCATOR, nanoseconds};

/// Already a large game's.
const USUAL: usize = 2000;

type Project = fn(usize) -> Bank;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

fn script(text: String) -> Bank {
    compile_with(&text, &[]).unwrap()
}

const PROJECTS: [(&str, Project); 6] = [
    ("sounds", |count| {
        script(lines(count, |n| {
            format!("sound s{n} {{ volume: now / 1s * 1dB; if now > {n}s {{ play \"a.wav\" }} }}\n")
        }))
    }),
    ("statements of a sound", |count| {
        script(format!(
            "state x: number = 0\nsound s {{ {} }}",
            lines(count, |n| format!("x = x * {n}; wait 1s\n"))
        ))
    }),
    ("enums, curves and commands", |count| {
        script(lines(count, |n| {
            format!(
                "enum E{n} {{ a, b }}\ncurve c{n} {{ 0: 1; 1: 2 }}\ncommand m{n}(e: E{n} = a)\n"
            )
        }))
    }),
    ("rows of strings", |count| {
        compile_with(
            "strings \"t.csv\"",
            &[(
                "t.csv",
                ("key,en,da\n".to_owned() + &lines(count, |n| format!("K{n},Hello,Hej\n")))
                    .as_bytes(),
            )],
        )
        .unwrap()
    }),
    ("cues of a take", |count| {
        compile_with(
            "bucket b { \"a.wav\" }",
            &[(
                "a.srt",
                lines(count, |n| format!("00:00:00,000 --> 00:00:00,050\n[c{n}]\n\n")).as_bytes(),
            )],
        )
        .unwrap()
    }),
    ("twentieths of a second of a take", |count| {
        compile_with(
            "bucket b { \"a.wav\"; stream: true }",
            &[("a.wav", &wav(&vec![0.1; 2400 * count], 48_000, 1))],
        )
        .unwrap()
    }),
];

pub fn run() {
    println!("To compile, start an engine and reload, with {USUAL} and {} of each:", 10 * USUAL);
    for (name, project) in PROJECTS {
        let [usual, large] = [USUAL, 10 * USUAL].map(|count| {
            let round = |_| {
                let before = ALLOCATOR.stats().bytes_allocated;
                let time = nanoseconds(|| {
                    let (bank, mut settings) = (project(count), Settings::default());
                    (settings.capacities.voices, settings.capacities.emitters) = (1, 1);
                    Engine::detached(bank.clone(), settings).unwrap().0.reload(bank).unwrap();
                });
                (time / 1e6, (ALLOCATOR.stats().bytes_allocated - before) as f64 / 1e6)
            };
            (0..3).map(round).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
        });
        println!(
            "{name}: {:.0} to {:.0} ms ({:.1} times), and {:.0} to {:.0} MB allocated ({:.1} times)",
            usual.0,
            large.0,
            large.0 / usual.0,
            usual.1,
            large.1,
            large.1 / usual.1
        );
    }
}
