//! `new`, `check`, `test` and `disasm`, and the scripts of the docs and the examples.

use spirant_tests::signals::sine;

use crate::folder::Folder;

#[test]
fn a_new_project_checks_passes_its_test_and_sounds() {
    let folder = Folder::with_script("");
    folder.run("new game").exits(0, &["spirant play game"]);
    folder.run("check game").exits(0, &["ok: "]);
    assert!(folder.run("test game").exits(0, &[]).stdout.contains("passed, 0 failed"));

    folder.run("render game --scene sprint --seconds 2 --out s.wav").exits(0, &[]);
    assert!(folder.audio("s.wav").iter().any(|sample| sample.abs() > 0.01));

    folder.run("new game").exits(1, &["not an empty folder"]);
}

#[test]
fn a_failed_test_names_itself_its_place_and_what_it_saw() {
    let folder = Folder::with_script(
        "state rate: time = 250ms\n\
         test \"passes\" { }\n\
         test \"fails\" { wait 1s; expect rate * 2 > 1s and now > 0s }\n\
         test \"hangs\" { wait until false }",
    );
    let words = [
        "in \"fails\" at 1s: expected `rate * 2 > 1s and now > 0s`, but `rate * 2` was 0.5s, \
         `rate` was 0.25s\n",
        "main.scr:3:25",
        "in \"hangs\" at 5s",
    ];
    assert_eq!(
        folder.run("test project --seconds 5").exits(1, &words).stdout,
        "ok    passes\nFAIL  fails\nFAIL  hangs\n1 test passed, 2 failed\n"
    );

    folder.run("test project --only pass").exits(0, &[]);
    folder.run("test project --only other").exits(1, &["no test"]);
}

#[test]
fn a_folder_is_all_its_scripts_and_a_file_is_what_it_uses() {
    let folder = Folder::with_script(
        "use \"lib\\Steps.scr\"\nuse \"../shared.scr\"\nsound s { play step; wait pause }",
    );
    folder.write("project/lib/steps.scr", "use \"../main.scr\"\nbucket step { \"../A.WAV\" }");
    folder.write("shared.scr", "use \"project/main.scr\"\nconst pause = 1s");
    folder.write("project/.backup/main.scr", "sound s { }");
    folder.write("project/other/broken.scr", "sound t { wait 200 }");
    let output = folder.run("render project/main.scr --sound s --events -").exits(0, &[]);
    assert_eq!(output.field("play", "take"), ["\"a.wav\""]);
    assert_eq!(
        folder.run("check project").exits(1, &["broken.scr:1:16"]).stderr.matches("error").count(),
        1
    );
}

#[test]
fn the_bytecode_is_shown_beside_its_source() {
    let listing = Folder::with_script("sound s {\n    play \"a.wav\"\n}")
        .run("disasm project")
        .exits(0, &[])
        .stdout;
    assert!(listing.contains("main.scr:2  play \"a.wav\""), "{listing}");
    assert!(listing.contains("PlayTake"), "{listing}");
}

/// Returns three files for each glob, and files for each member of an enum that a path names.
fn takes_named_in(script: &str) -> Vec<String> {
    let quoted = script.split('"').skip(1).step_by(2).filter(|path| path.ends_with(".wav"));
    let mut paths: Vec<String> =
        quoted.flat_map(|path| ["1", "2", "3"].map(|name| path.replace('*', name))).collect();
    for declaration in script.split("enum ").skip(1) {
        let (name, members) = declaration.split('}').next().unwrap().split_once(" {").unwrap();
        let of_member = |member: &str| {
            let paths =
                paths.iter().map(|path| path.replace(&format!("{{{name}}}"), member.trim()));
            paths.collect::<Vec<_>>()
        };
        paths = members.split(',').flat_map(of_member).collect();
    }
    paths
}

#[test]
fn every_script_in_the_docs_compiles_and_passes_its_tests() {
    let pages =
        spirant_tests::files_in("docs", "md").into_iter().chain(spirant_tests::files_in(".", "md"));
    let mut count = 0;
    for (page, text) in pages {
        for script in text.split("```scr\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            let folder = Folder::with_script(script);
            let take = spirant_tests::wav(&sine(1000.0, 0.5, 24_000), 48_000, 1);
            for path in takes_named_in(script) {
                folder.write(&format!("project/{path}"), &take);
            }
            // A page that has a cue track or a table gives it to its scripts' `song.wav`, and one
            // that has labels gives them to `session.wav`.
            for (kind, file) in [("srt", "song.srt"), ("csv", "lines.csv"), ("tsv", "session.txt")]
            {
                let block = text
                    .split(&format!("```{kind}\n"))
                    .nth(1)
                    .and_then(|rest| rest.split("```").next());
                if let Some(block) = block {
                    folder.write(&format!("project/{file}"), block);
                }
            }
            if script.contains("song.wav") {
                folder.write("project/song.wav", spirant_tests::wav(&[0.5; 40_000], 8000, 1));
            }
            if script.contains("session.wav") {
                let session = spirant_tests::wav(&sine(1000.0, 0.5, 480_000), 48_000, 1);
                folder.write("project/session.wav", session);
            }
            let output = folder.run("test project");
            assert_eq!(output.status, 0, "{}:\n{}", page.display(), output.stderr);
            assert!(!output.stderr.contains("-->"), "{}:\n{}", page.display(), output.stderr);
            count += 1;
        }
    }
    assert!(count >= 10);
}

#[test]
fn coverage_lists_the_lines_and_takes_that_no_test_reaches() {
    let script = r#"use std.creatures
input hurt: bool = false
sound s {
    wait if hurt { 2s } else { 1s }
    if hurt {
        play "a.wav"
        return
    }
}
scene unused { wait 1s }
test "t" { play s }"#;
    let report = Folder::with_script(script)
        .run("test project --coverage")
        .exits(0, &[])
        .stdout
        .replace('\\', "/");
    let expected = "1 of 4 lines ran in full
  project/main.scr:4:20: this part never ran: 2s
  project/main.scr:6:9: never ran: play \"a.wav\"
  project/main.scr:7:9: never ran: return
0 of 1 take played
  never played: a.wav
";
    assert!(report.ends_with(expected), "{report}");
}

#[test]
fn the_demos_character_breathes_as_often_as_people_do() {
    let held = [
        ("", 14.0..16.5),
        ("velocity = 1.4", 20.0..36.0),
        ("sprinting = true", 20.0..36.0),
        ("tension = combat", 20.0..36.0),
        ("tension = combat; sprinting = true", 47.0..53.0),
    ];
    for (inputs, usual) in held {
        let folder = Folder::with_script(&format!(
            "{}\nscene held {{ {inputs}; start breathe(mara); wait 620s }}",
            include_str!("../../scripts/demo.scr")
        ));
        let starts = folder
            .run("render project --scene held --rate 1000 --events -")
            .exits(0, &[])
            .field("play", "frame");
        let starts: Vec<f64> = starts
            .iter()
            .map(|frame| frame.parse::<f64>().unwrap() / 1000.0)
            .filter(|&time| time > 20.0)
            .collect();
        let periods: Vec<f64> = starts.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let mean = periods.iter().sum::<f64>() / periods.len() as f64;
        let spread = (periods.iter().map(|period| (period / mean - 1.0).powi(2)).sum::<f64>()
            / periods.len() as f64)
            .sqrt();
        println!("{inputs}: {:.1} a minute, varying by {spread:.2}", 60.0 / mean);
        assert!(usual.contains(&(60.0 / mean)));
        if inputs.is_empty() {
            assert!((0.17..0.23).contains(&spread));
        }
    }
}

#[test]
fn the_readmes_plot_is_that_of_the_demo() {
    let folder = Folder::with_script("");
    folder.run("demo --out demo.wav --plot demo.svg").exits(0, &[]);
    // The waveform's last digit may depend on the processor.
    let drawn = |svg: &str| {
        svg.lines()
            .filter(|line| !line.starts_with("<polygon"))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let fresh = std::fs::read_to_string(folder.path("demo.svg")).unwrap();
    assert!(
        drawn(&fresh) == drawn(include_str!("../../../docs/demo.svg")),
        "run `spirant demo --out demo.wav --plot docs/demo.svg`"
    );
}

#[test]
fn every_example_scene_passes_its_tests_and_sounds() {
    for (path, script) in spirant_tests::files_in("examples/scenes", "scr") {
        let folder = Folder::with_script(&script);
        let scene = script.split("\nscene ").nth(1).unwrap().split(' ').next().unwrap();
        assert!(folder.run("test project").exits(0, &[]).stderr.is_empty(), "{}", path.display());
        folder.run(&format!("render project --scene {scene} --out s.wav")).exits(0, &[]);
        assert!(
            folder.audio("s.wav").iter().any(|sample| sample.abs() > 0.03),
            "{}",
            path.display()
        );
    }
}

#[test]
fn the_song_passes_its_tests_and_is_subtitled_in_each_language() {
    let folder = Folder::with_script("");
    for file in ["song.scr", "song.ogg", "song.srt", "lines.csv", "compose.scr"] {
        let path = format!("{}/../examples/song/{file}", env!("CARGO_MANIFEST_DIR"));
        folder.write(&format!("project/{file}"), std::fs::read(path).unwrap());
    }
    assert!(folder.run("test project").exits(0, &[]).stderr.is_empty());

    for (language, words) in [("en", "Sugar"), ("da", "højre"), ("ZH_hant", "牙齒")] {
        let call = format!("render project --sound song --events - --language {language}");
        assert!(folder.run(&call).exits(0, &[]).stdout.contains(words));
    }
    folder.run("render project --sound song --language dk").exits(1, &["`da`"]);
}

#[test]
fn warnings_of_one_kind_are_grouped_unless_all_are_asked_for() {
    let sounds: String = (0..100).map(|index| format!("sound s{index} {{ pan: 50 }}\n")).collect();
    let folder =
        Folder::with_script(&format!("{sounds}strings \"lines.csv\"\nbus b {{ width: 9 }}"));
    let rows: String = (0..2400).map(|row| format!("L{row},Hi\n")).collect();
    folder.write("project/lines.csv", format!("key,en\n{rows}"));

    let words = [
        "there are 100 of this kind",
        "there are 2400 of this kind",
        "lines.csv:3:1: `L1` is unused",
        "and 2394 more",
        "`width` is held",
    ];
    let checked = folder.run("check project").exits(0, &words).exits(0, &["2501 warnings"]);
    assert!(checked.stderr.lines().count() < 50, "{}", checked.stderr);
    let built = folder.run("build project --out game.bank").exits(0, &words);
    assert!(built.stderr.lines().count() < 50, "{}", built.stderr);

    folder.run("check project --all").exits(0, &["`L1999` is unused", "not listed: 400 more"]);
}
