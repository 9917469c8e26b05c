//! What was written and stored with each release still gives what it gave. `bindings/c` runs the programs in C.

#[path = "../../releases/0.1/game.rs"]
mod game_0_1;

use std::path::{Path, PathBuf};

use spirant::tooling::{self, Capture, Coverage, Replay};
use spirant::{Bank, Settings};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("releases/0.1").join(name)
}

/// Of each 50 ms, in decibels. Samples may differ in their last bits from one processor to another.
fn levels(audio: &[f32]) -> Vec<f32> {
    audio
        .chunks(4800)
        .map(|piece| {
            10.0 * (piece.iter().map(|sample| sample * sample).sum::<f32>() / 4800.0 + 1e-9).log10()
        })
        .collect()
}

#[track_caller]
fn assert_as_stored((log, audio): (String, Vec<f32>)) {
    let text = |name| std::fs::read_to_string(stored(name)).unwrap();
    // Later releases may add fields.
    let is_same = |(then, now): (&str, &str)| {
        now.strip_prefix(&then[..then.len() - 1]).is_some_and(|rest| rest.starts_with(['}', ',']))
    };
    let events = text("events.jsonl");
    assert!(
        events.lines().count() == log.lines().count()
            && events.lines().zip(log.lines()).all(is_same),
        "{log}"
    );
    assert!(
        text("levels.txt").lines().zip(levels(&audio)).all(|(then, now)| (then
            .parse::<f32>()
            .unwrap()
            - now)
            .abs()
            < 0.1)
    );
}

fn store() {
    Bank::compile(stored("project")).unwrap().build(stored("game.bank"), &[]).unwrap();
    let mut settings = Settings::default();
    settings.capture = Some(stored("run.capture"));
    let (log, audio) = game_0_1::play(Bank::load(stored("game.bank")).unwrap(), settings).unwrap();
    std::fs::write(stored("events.jsonl"), log).unwrap();
    std::fs::write(
        stored("levels.txt"),
        String::from_iter(levels(&audio).iter().map(|level| format!("{level:.2}\n"))),
    )
    .unwrap();
}

#[test]
fn the_bank_the_capture_the_scripts_and_the_game_of_0_1_still_play() {
    if std::env::var("STORE_RELEASE").is_ok_and(|release| release == "0.1")
        && !stored("game.bank").exists()
    {
        store();
    }
    let (bank, project) =
        (Bank::load(stored("game.bank")).unwrap(), Bank::compile(stored("project")).unwrap());
    assert_as_stored(game_0_1::play(bank.clone(), Settings::default()).unwrap());

    let capture = Capture::load(&stored("run.capture")).unwrap();
    let (mut replay, mut audio) =
        (Replay::new(&capture, &[bank], true).unwrap(), vec![0.0; 2 * capture.frames as usize]);
    replay.render(&mut audio);
    assert_as_stored((
        std::iter::from_fn(|| replay.next_event())
            .filter(|event| !matches!(event.kind, spirant::EventKind::Cut { .. }))
            .map(|event| event.to_json() + "\n")
            .collect(),
        audio,
    ));

    // The library's lines may move, and nothing else.
    let (log, audio) = game_0_1::play(project.clone(), Settings::default()).unwrap();
    let without_library = |log: &str| {
        Vec::from_iter(log.lines().map(|line| {
            line.split(",\"file\":\"std/")
                .next()
                .unwrap_or_default()
                .trim_end_matches('}')
                .to_owned()
        }))
    };
    let (then, now) = (
        without_library(&std::fs::read_to_string(stored("events.jsonl")).unwrap()),
        without_library(&log),
    );
    assert!(
        then.len() == now.len()
            && then.iter().zip(now).all(|(then, now)| now.starts_with(then))
            && audio.iter().any(|sample| sample.abs() > 0.05)
    );
    assert_eq!(
        Vec::from_iter(project.tests().map(|test| tooling::run_test(
            &test,
            0,
            60.0,
            &mut Coverage::new(&project)
        ))),
        [Ok(None)]
    );
}

#[test]
fn events_are_the_same_at_every_simd_level() {
    for simd in spirant_audio::Simd::available() {
        let mut settings = Settings::default();
        tooling::use_simd(&mut settings, simd);
        assert_as_stored(
            game_0_1::play(Bank::load(stored("game.bank")).unwrap(), settings).unwrap(),
        );
    }
}
