//! Generated worlds, which mix the engine's features in ways that no other test does.

use std::collections::BTreeMap;

use spirant::tooling::{Capture, Replay};
use spirant::{Bank, Event, EventKind};
use spirant_tests::worlds::{Options, Outcome, Topic, play};

/// What the worlds must bring about: each kind of event, each reason for an end, and each counter
/// that does not depend on a device or on the speed of the disk.
const EXPECTED: [&str; 32] = [
    "Play",
    "Command",
    "Cue",
    "CueCancel",
    "Subtitle",
    "SubtitleEnd",
    "Interrupt",
    "Resume",
    "Fault",
    "Reload",
    "Lost",
    "finished",
    "stopped",
    "interrupted",
    "stolen",
    "refused",
    "fault",
    "mixed_takes",
    "virtual_takes",
    "refused_emitters",
    "refused_voices",
    "refused_takes",
    "unmixed_takes",
    "skipped_glides",
    "lost_cues",
    "forgotten_history",
    "overloaded_quanta",
    "lost_events",
    "merged_updates",
    "late_updates",
    "add the level",
    "drop the level",
];

/// Returns those of [`EXPECTED`] that happened in this world.
fn reached(outcome: &Outcome) -> Vec<&'static str> {
    let mut names: Vec<String> = outcome.transcript.lines(Topic::Call).map(String::from).collect();
    for event in &outcome.events {
        names.push(match &event.kind {
            EventKind::End { reason, .. } => reason.name().into(),
            other => format!("{other:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        });
    }
    for status in &outcome.statuses {
        let raised = status.figures().filter(|&(_, figure)| figure > 0);
        names.extend(raised.map(|(name, _)| name.into()));
    }
    EXPECTED.into_iter().filter(|expected| names.iter().any(|name| name == expected)).collect()
}

/// Every second world has effects.
fn options_for(seed: u64) -> Options {
    Options { has_effects: seed % 2 == 1, ..Options::default() }
}

#[test]
fn the_worlds_reach_every_kind_of_event_and_overflow() {
    let mut world_counts = BTreeMap::from(EXPECTED.map(|name| (name, 0)));
    for seed in 0..300 {
        println!("world {seed}");
        let outcome = play(seed, &options_for(seed));
        assert!(outcome.events.is_sorted_by_key(|event| event.frame));
        assert!(outcome.samples.iter().all(|sample| sample.abs() <= 1.0));
        for name in reached(&outcome) {
            *world_counts.get_mut(name).unwrap() += 1;
        }
    }

    println!("{world_counts:#?}");
    for (name, count) in world_counts {
        assert!(count >= 2, "only {count} worlds reach `{name}`");
    }
}

#[test]
fn a_world_is_the_same_at_any_buffer_size() {
    for seed in 300..340 {
        let [small, large] = [3, 4096].map(|frames| {
            play(seed, &Options { buffer_frames: Some(frames), ..options_for(seed) }).transcript
        });
        assert!(small == large, "world {seed} differs");
    }
}

/// Returns the samples and the event log.
fn replay(capture: &Capture, outcome: &Outcome) -> (Vec<f32>, Vec<String>) {
    let banks = [&outcome.versions[0], &outcome.level]
        .map(|files| Bank::compile_from_memory(files.clone()).unwrap());
    let mut replay = Replay::new(capture, &banks, true).unwrap();
    let mut samples = vec![0.0; outcome.samples.len()];
    let mut log = Vec::new();

    // Events are read as they come, since the engine keeps only a few old programs to decode them.
    for block in samples.chunks_mut(64 * outcome.settings.layout.channels()) {
        replay.render(block);
        while let Some(event) = replay.next_event() {
            if !matches!(event.kind, EventKind::Cut { .. }) {
                log.push(event.to_json());
            }
        }
    }
    (samples, log)
}

#[test]
fn a_captured_world_replays_bit_for_bit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("run.capture");
    for seed in 340..400 {
        let outcome = play(seed, &Options { capture: Some(path.clone()), ..options_for(seed) });
        let (samples, events) = replay(&Capture::load(&path).unwrap(), &outcome);
        assert!(samples == outcome.samples, "world {seed} sounds different");

        // A replay loses no events, so it has more of them than a game that lost some.
        if outcome.statuses.last().unwrap().lost_events == 0 {
            let played: Vec<String> = outcome.events.iter().map(Event::to_json).collect();
            assert_eq!(events, played, "in world {seed}");
        }
    }
}
