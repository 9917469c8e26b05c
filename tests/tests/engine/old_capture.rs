//! A capture with a reload, made with an earlier standard library, replayed with its project.

use spirant::tooling::{Capture, Replay};
use spirant::{Bank, EventKind};

const SCRIPT: &str = include_str!("old_capture/main.scr");

/// Returns the event log and the warnings.
fn replay_with(script: &str) -> (String, Vec<String>) {
    let bytes = include_bytes!("old_capture/edited.capture").to_vec();
    let capture = Capture::load_from_memory("edited.capture", bytes).unwrap();
    let bank = Bank::compile_from_memory([("main.scr", script.as_bytes().to_vec())]).unwrap();
    let mut replay = Replay::new(&capture, &[bank], true).unwrap();
    replay.render(&mut vec![0.0; 2 * capture.frames as usize]);

    let events = std::iter::from_fn(|| replay.next_event());
    let logged = events.filter(|event| !matches!(event.kind, EventKind::Cut { .. }));
    let log = logged.map(|event| event.to_json() + "\n").collect();
    (log, replay.warnings().filter(|warning| !warning.contains("processor")).collect())
}

#[test]
fn either_version_of_the_project_replays_the_reload() {
    let script = SCRIPT.replace("\r\n", "\n");
    for version in [script.replace("300ms", "100ms"), script] {
        let (log, warnings) = replay_with(&version);
        assert!(log.lines().eq(include_str!("old_capture/edited.jsonl").lines()), "{log}");
        assert_eq!(warnings, [""; 0]);
    }
}

#[test]
fn any_other_version_plays_as_it_is_written() {
    for (old, new) in [("300ms", "400ms"), ("0st", "2st"), ("idle", "dread"), ("200ms", "250ms")] {
        let (log, warnings) = replay_with(&SCRIPT.replace(old, new));
        assert!(!log.contains("reload"), "{new}");
        assert!(warnings[0].contains("none of the captured versions"), "{new}");
    }
}
