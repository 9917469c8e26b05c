//! A compilation that builds on earlier ones gives what a first one would.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use spirant::Bank;
use spirant::tooling::{self, Analyser, Analysis};
use spirant_tests::large_game::{LargeGame, recording};
use spirant_tests::{World, wav};

const TRACK: &str = "1\n00:00:00,000 --> 00:00:00,050\n";

/// The contents that each file may have. A file may also be missing.
fn choices() -> Vec<(&'static str, Vec<Vec<u8>>)> {
    let texts = |texts: &[&str]| texts.iter().map(|text| text.as_bytes().to_vec()).collect();
    let takes = || vec![wav(&[0.1; 2400], 48_000, 1), wav(&[2.0; 900], 48_000, 1), b"RIFF".into()];
    let tracks = || {
        ["HI", "[hit]", "BYE", "[door slams]"].map(|text| format!("{TRACK}{text}\n").into()).into()
    };
    let main = [
        r#"bucket b { "sfx/*.wav" }; sound s { play b }"#,
        r#"sound t { wait 1s }; bucket b { "sfx/*.wav" }; sound s { play b }"#,
        r#"bucket b { "sfx/*.wav"; stream: true; codec: adpcm }; sound s { play b }"#,
        r#"const t = "sfx/a.wav".length; sound s { let v = start "**/b.wav"; wait cue hit of v; wait t }"#,
        r#"bucket b { synth(tone, takes: 2, length: 50ms) }; sound s { caption: "BYE"; play b }"#,
        r#"bucket b { synth(tone, takes: 1, length: 90ms) }; sound s { play b; wait 3 }"#,
    ];
    let more = [
        "strings \"lines.csv\"\nsound talk { play \"vo/{language}/*.wav\" }",
        "use std.mix\nsound other { play \"sfx/a.wav\" }",
    ];
    vec![
        (
            "main.scr",
            main.iter()
                .map(|text| text.replace("}; ", "}\n").replace("h; ", "h\n").into())
                .collect(),
        ),
        ("aside.scr", texts(&more)),
        (
            "lines.csv",
            texts(&["key,en,fr\nHI,Hi,Salut\n", "key,fr,en,xx\nBYE,A,B,C\n[hit],D,,E\n"]),
        ),
        ("sfx/a.wav", takes()),
        ("sfx/b.wav", takes()),
        ("sfx/a.srt", tracks()),
        ("vo/en/x.wav", takes()),
        ("vo/fr/x.wav", takes()),
        ("vo/xx/y.wav", takes()),
        ("vo/en/x.srt", tracks()),
        ("vo/fr/x.srt", tracks()),
    ]
}

/// Writes or removes a file. It and its folders get an old time of their own, because a file that
/// has only just been written is read again in any case.
fn change(root: &Path, name: &str, contents: Option<&Vec<u8>>, step: u64) {
    let path = root.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match contents {
        Some(contents) => fs::write(&path, contents).unwrap(),
        None => _ = fs::remove_file(&path),
    }
    for changed in path.ancestors().take_while(|changed| changed.starts_with(root)) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000 + step);
        _ = File::open(changed).and_then(|file| file.set_modified(time));
    }
}

fn diagnostics(analysis: &Analysis) -> Vec<String> {
    analysis.text.diagnostics.iter().map(|it| it.render(&analysis.text.sources, false)).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    })]

    #[test]
    fn any_sequence_of_saves_compiles_as_if_it_were_new(
        edits in prop::collection::vec((0..11_usize, 0..7_usize), 25),
    ) {
        let files = choices();
        let folder = tempfile::tempdir().unwrap();
        for (name, contents) in &files {
            change(folder.path(), name, contents.first(), 0);
        }
        let mut player = Analyser::open(folder.path()).unwrap();
        let mut editor = Analyser::open_for_text(folder.path()).unwrap();
        for (step, (file, choice)) in (1..).zip(edits) {
            let (name, contents) = &files[file];
            change(folder.path(), name, contents.get(choice % (contents.len() + 1)), step);

            let fresh = Analyser::open(folder.path()).unwrap().analyse(BTreeMap::new());
            let again = player.analyse(BTreeMap::new());
            prop_assert_eq!(diagnostics(&again), diagnostics(&fresh));
            prop_assert_eq!(again.bank.as_ref().map(tooling::digest), fresh.bank.as_ref().map(tooling::digest));

            let mut text = editor.analyse_text(BTreeMap::new());
            while editor.next_load().is_some_and(|load| editor.remember(load.run())) {
                text = editor.analyse_text(BTreeMap::new());
            }
            prop_assert_eq!(diagnostics(&text), diagnostics(&fresh));
        }
    }
}

#[test]
fn a_project_too_large_to_look_through_on_every_save_follows_each_kind_of_change() {
    let folder = tempfile::tempdir().unwrap();
    let line_settings = "prefetch: none".into();
    let game = LargeGame {
        scripts: 2,
        takes: 10,
        lines: 1500,
        languages: 2,
        line_settings,
        ..LargeGame::default()
    };
    game.write(folder.path()).unwrap();
    let mut world = World::of(Bank::compile(folder.path()).unwrap(), |_| {});
    world.engine.watch().unwrap();

    let path = |name: &str| folder.path().join(name);
    let script = path(&LargeGame::script_path(1));
    let late_line = path(&LargeGame::line_path(1499, "fr"));
    let changes: [&dyn Fn(); 5] = [
        &|| {
            fs::write(&script, fs::read_to_string(&script).unwrap().replace("250ms", "9ms"))
                .unwrap();
        },
        &|| fs::write(path("sfx/thing_001/hits/new.wav"), recording(1, 500, 48_000)).unwrap(),
        &|| fs::remove_file(&late_line).unwrap(),
        &|| fs::write(&late_line, recording(2, 50_000, 16_000)).unwrap(),
        &|| fs::write(path("scripts/new.scr"), "sound new { wait 1s }").unwrap(),
    ];
    for change in changes {
        change();
        let expected = tooling::digest(&Bank::compile(folder.path()).unwrap());
        while tooling::digest(world.engine.bank()) != expected {
            world.run_until(|events| events.iter().any(|event| event.ends_with("reload")));
        }
    }
    assert!(world.engine.start(world.main, "new", &[]).is_ok());
}

#[test]
fn a_save_that_keeps_the_takes_moves_their_warnings_and_still_sees_later_changes() {
    let folder = tempfile::tempdir().unwrap();
    for (name, contents) in choices().iter().filter(|(name, _)| *name != "vo/fr/x.wav") {
        change(folder.path(), name, contents.first(), 0);
    }
    let script = |blank_lines: usize, statement: &str| {
        let text = format!(
            "{}bucket a {{ \"sfx/*.wav\"; codec: adpcm }}
            bucket b {{ \"sfx/a.wav\"; codec: pcm; synth(tone, takes: 1, length: 50ms) }}
            const t = \"sfx/b.wav\".length
            sound s {{
                caption: \"BYE\"
                let v = start \"vo/{{language}}/x.wav\"
                wait cue nowhere of v
                {statement}
            }}",
            "\n".repeat(blank_lines)
        );
        ("main.scr", text.into_bytes())
    };
    let saves = [
        script(0, "wait t"),
        script(3, "wait 2 * t"),
        script(1, "wait 3"),
        script(5, "wait 1s"),
        ("sfx/b.wav", wav(&[0.1; 900], 48_000, 1)),
        script(2, "wait t"),
        script(2, "play \"sfx/b.wav\""),
        script(4, "wait cue other of v"),
        ("sfx/a.srt", format!("{TRACK}[nowhere]\n").into()),
    ];

    let mut analyser = Analyser::open(folder.path()).unwrap();
    for (step, (name, contents)) in (1..).zip(saves) {
        change(folder.path(), name, Some(&contents), step);
        let fresh = Analyser::open(folder.path()).unwrap().analyse(BTreeMap::new());
        let again = analyser.analyse(BTreeMap::new());
        assert_eq!(fresh.bank.is_some(), step != 3, "{:?}", diagnostics(&fresh));
        assert!(diagnostics(&fresh).len() >= 3, "{:?}", diagnostics(&fresh));
        assert_eq!(diagnostics(&again), diagnostics(&fresh), "step {step}");
        assert_eq!(again.text.index.takes, fresh.text.index.takes);
        assert_eq!(
            again.bank.as_ref().map(tooling::digest),
            fresh.bank.as_ref().map(tooling::digest)
        );
    }
}
