//! Runs every script in `scripts/`. Its `test` blocks must pass, and each scene must give the
//! events in the `//>` lines after it.

use spirant::{Bank, EventKind};
use spirant_tests::{World, compile, files_in, in_short};

/// Returns the events up to the voice's end. That end is included unless the voice just finished.
fn events(
    bank: &Bank,
    name: &str,
    start: impl FnOnce(&mut World) -> spirant::Voice,
) -> Vec<spirant::Event> {
    let mut world = World::of(bank.clone(), |settings| settings.offline = true);
    let voice = start(&mut world);
    let mut events = Vec::new();
    while world.engine.is_running(voice) {
        assert!(world.engine.frame() < 48_000 * 60, "`{name}` does not end");
        world.render(4800);
        events.extend(world.engine.events());
    }
    let is_own =
        |event: &spirant::Event| event.origin.as_ref().is_some_and(|origin| origin.voice == voice);
    let end = events
        .iter()
        .position(|event| is_own(event) && matches!(event.kind, EventKind::End { .. }))
        .unwrap();
    let has_finished = in_short(&events[end]).ends_with("finished");
    events.truncate(if has_finished { end } else { end + 1 });
    events
}

#[test]
fn every_script_gives_its_expected_results() {
    let mut failures = Vec::new();
    for (path, script) in files_in("tests/scripts", "scr") {
        let bank = compile(&script).unwrap_or_else(|error| panic!("{}\n{error}", path.display()));
        assert_eq!(bank.warnings(), []);
        for test in bank.tests() {
            for event in events(&bank, &test.name, |world| world.engine.start_test(&test).unwrap())
            {
                if let EventKind::Fault { message, place, .. } = event.kind {
                    failures.push(format!("{}:{}: {message}", path.display(), place.line));
                }
            }
        }
        for (scene, text) in bank.scenes().zip(script.split("\nscene ").skip(1)) {
            let expected: Vec<&str> =
                text.lines().filter_map(|line| line.strip_prefix("//> ")).collect();
            let events = events(&bank, scene, |world| world.engine.start_scene(scene).unwrap());
            let got: Vec<String> = events
                .iter()
                .map(|event| {
                    in_short(event)
                        .replace(&format!(" {scene} "), " ")
                        .replace(&format!(".{scene} "), " ")
                })
                .collect();
            if got != expected {
                failures.push(format!(
                    "{}: {scene} gave\n//> {}",
                    path.display(),
                    got.join("\n//> ")
                ));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
