//! From a recording session to a level: `slice`, `check --to-record`, and what tests can expect.

use std::fs;

use spirant_tests::signals::{noise, sine};
use spirant_tests::wav;

use crate::folder::Folder;

const RATE: usize = 48_000;

/// Returns room tone with mains hum, and a burst of noise at each start, length and amplitude. A
/// burst begins at once, and dies away by 26 dB.
fn session(seconds: usize, bursts: &[[f64; 3]]) -> Vec<f32> {
    let hum = sine(50.0, 0.004, seconds * RATE);
    let mut samples: Vec<f32> =
        noise(0.0005, seconds * RATE, 1).iter().zip(hum).map(|(hiss, hum)| hiss + hum).collect();
    for (&[start, length, amplitude], seed) in bursts.iter().zip(2..) {
        let burst = noise(amplitude as f32, (length * RATE as f64) as usize, seed);
        for (index, sample) in burst.iter().enumerate() {
            let fall = (-3.0 * index as f32 / burst.len() as f32).exp();
            samples[(start * RATE as f64) as usize + index] += sample * fall;
        }
    }
    samples
}

fn labels(folder: &Folder, name: &str) -> Vec<(f64, f64, String)> {
    let label = |line: &str| {
        let fields: Vec<&str> = line.split('\t').collect();
        (fields[0].parse().unwrap(), fields[1].parse().unwrap(), fields[2].into())
    };
    fs::read_to_string(folder.path(name)).unwrap().lines().map(label).collect()
}

#[test]
fn slice_cuts_off_no_attack_or_tail_and_never_replaces_labels() {
    let bursts = [[1.0, 0.5, 0.5], [2.3, 0.08, 0.1], [4.0, 1.5, 0.03]];
    let folder = Folder::with_script("");
    folder.write("project/a&b.wav", wav(&session(7, &bursts), 48_000, 1));
    let printed = folder.run("slice project/a&b.wav").exits(0, &["3 takes"]).stdout;

    let found = labels(&folder, "project/a&b.txt");
    for ((first, last, _), [start, length, _]) in found.iter().zip(bursts) {
        assert!((start - 0.06..=start).contains(first), "{found:?}");
        assert!((start + length..start + length + 0.15).contains(last), "{found:?}");
    }
    assert!(fs::read_to_string(folder.path("project/a&b.svg")).unwrap().contains("a&amp;b.wav"));

    folder.write("project/main.scr", printed + "test \"t\" { expect a_b_takes.count == 3 }");
    folder.run("test project").exits(0, &[]);
    folder.run("slice project/a&b.wav --gap 9").exits(1, &["is there already"]);
    assert_eq!(labels(&folder, "project/a&b.txt"), found);
    folder.run("slice missing.wav").exits(1, &["`missing.wav` does not exist"]);
}

#[test]
fn what_a_codec_leaves_in_a_gated_pause_is_no_take() {
    let burst = noise(0.3, RATE / 2, 1);
    let samples = [&burst[..], &sine(30.0, 1e-5, RATE), &burst, &[0.0; RATE], &burst].concat();
    let folder = Folder::with_script("");
    folder.write("gated.wav", wav(&samples, 48_000, 1));
    folder.run("slice gated.wav").exits(0, &["3 takes"]);
}

#[test]
fn one_run_of_breaths_becomes_a_character_in_one_command() {
    // Each exhale is followed by a quieter inhale, and each breath is harder than the last.
    let starts: Vec<f64> = (0..14).map(|index| 1.0 + 2.0 * f64::from(index)).collect();
    let pair = |&start: &f64| {
        let amplitude = 0.08 * (start / 13.0).exp();
        [[start, 0.6, amplitude], [start + 0.7, 0.5, amplitude / 5.0]]
    };
    let bursts: Vec<[f64; 3]> = starts.iter().flat_map(pair).collect();
    let folder = Folder::with_script("");
    folder.write("project/ida.wav", wav(&session(30, &bursts), 48_000, 1));
    let printed = folder.run("slice project/ida.wav --breaths").exits(0, &["14 breaths"]).stdout;

    let found = labels(&folder, "project/ida.txt");
    for ((first, last, _), start) in found.iter().zip(starts) {
        assert!((start - 0.06..=start).contains(first), "{found:?}");
        assert!((start + 1.2..start + 1.4).contains(last), "{found:?}");
    }
    assert!(found[0].2.starts_with("idle"), "{found:?}");
    assert!(found[13].2.starts_with("spent"), "{found:?}");

    folder.write("project/main.scr", printed);
    let run = folder.run("render project --sound ida_breathing --seconds 9 --events -");
    assert!(run.exits(0, &[]).field("play", "take")[0].contains("ida.wav#idle"));
}

#[test]
fn the_lines_to_record_are_listed_as_text_that_no_spreadsheet_runs() {
    let folder = Folder::with_script(
        "strings \"lines.csv\"
         enum Speaker { guard, medic }
         const lines = bucket { \"vo/{language}/{Speaker}_*.wav\"; subtitles: true }
         sound s(who: Speaker = guard) { play lines[who] }",
    );
    let table = "key,en,da\nguard_1,Halt,\"Stå, tak\"\nmedic_1,=1+1,@Hej\nmedic_2,Ow,Av\n";
    folder.write("project/lines.csv", table);
    for take in ["en/guard_1", "en/medic_2", "da/medic_2"] {
        folder.write(&format!("project/vo/{take}.wav"), wav(&[0.1; 96_000], 48_000, 1));
    }

    for _ in 0..2 {
        folder.run("check project --to-record list.csv").exits(0, &[]);
    }
    let list = fs::read_to_string(folder.path("list.csv")).unwrap();
    assert_eq!(
        list.lines().collect::<Vec<_>>(),
        [
            "\u{feff}speaker,language,key,text,file",
            "guard,da,guard_1,\"Stå, tak\",vo/da/guard_1.wav",
            "medic,da,medic_1,'@Hej,vo/da/medic_1.wav",
            "medic,en,medic_1,'=1+1,vo/en/medic_1.wav",
        ]
    );
    folder.run("check project --to-record project/lines.csv").exits(1, &["lines.csv"]);
    assert_eq!(fs::read_to_string(folder.path("project/lines.csv")).unwrap(), table);
}

#[test]
fn a_test_measures_the_loudness_of_a_bus_and_says_what_it_was() {
    let folder = Folder::with_script(
        "bus band
         sound s { bus: band; play \"tone.wav\" with looped: true }
         test \"right\" {
             start s
             expect loudness(band, over: 1s) in -23.2dB..-22.8dB
             pause band
             wait 100ms
             expect loudness(master, over: 1s) < -70dB
         }
         test \"wrong\" { start s; expect loudness(band, over: 1s) > -20dB }",
    );
    folder.write("project/tone.wav", wav(&sine(1000.0, 0.1, RATE), 48_000, 1));
    let run = folder.run("test project").exits(1, &["-23.0 LUFS"]);
    assert!(run.stdout.contains("1 test passed, 1 failed"), "{}", run.stdout);
}

#[test]
fn why_and_coverage_follow_presets_places_and_sounds_in_buckets() {
    let folder = Folder::with_script(
        "input wet: bool = false; bus cave
         preset damp { bus: if wet { cave } else { master } }
         sound beep { play bucket { synth(tone, takes: 1) } }
         sound never { wait 1s }
         bucket any { beep; never; order: cycle }
         sound s { preset: damp; for x in [4] { play any at (x, 0, 0) } }
         test \"t\" { play s }",
    );
    let why = folder.run("render project --sound s --why").exits(0, &[]).stdout;
    for words in ["main.scr:2: `wet`: no", "`play any at (x, 0, 0)`", "`beep` played it"] {
        assert!(why.contains(words), "{why}");
    }
    let coverage = folder.run("test project --coverage").exits(0, &[]).stdout;
    for words in ["this part never ran: cave", "never ran: sound never"] {
        assert!(coverage.contains(words), "{coverage}");
    }
}

#[test]
fn a_score_changes_on_the_next_cue_of_its_first_stem() {
    let folder = Folder::with_script(
        "use std.music
         sound theme { play segment(\"theme.wav\") }
         test \"t\" {
             start score([_: theme], [_: [_: Change(next_cue)]])
             wait 1s
             music_section = fight
             wait until emitted(segment_begins) == 2
             expect latest(segment_begins).due == frame_at(beat_lead + 2.7s)
         }",
    );
    folder.write("project/theme.wav", wav(&vec![0.1; 32_000], 8000, 1));
    let track = "00:00:00,300 --> 00:00:00,400\n[a]\n\n00:00:02,700 --> 00:00:02,800\n[b]\n";
    folder.write("project/theme.srt", track);
    folder.run("test project").exits(0, &[]);
}

#[test]
fn print_is_shown_while_working_and_left_out_of_a_bank() {
    let folder = Folder::with_script("sound s { wait 1s; print(\"a secret\", now) }");
    folder.run("render project --sound s").exits(0, &["a secret 1s"]);
    folder.run("build project --out game.bank").exits(0, &[]);
    let run = folder.run("render game.bank --sound s --events -").exits(0, &[]);
    assert!(!run.stdout.contains("print"));
    assert!(!folder.run("disasm game.bank").exits(0, &[]).stdout.contains("secret"));
}

#[test]
fn the_example_level_passes_its_tests_and_is_the_demo() {
    let folder = Folder::with_script("");
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/level")).unwrap() {
        let entry = entry.unwrap();
        let name = format!("project/{}", entry.file_name().display());
        folder.write(&name, fs::read(entry.path()).unwrap());
    }
    assert!(folder.run("test project").exits(0, &[]).stderr.is_empty());

    folder.run("render project --scene level --out level.wav").exits(0, &[]);
    folder.run("demo level --out demo.wav").exits(0, &[]);
    assert!(folder.audio("demo.wav") == folder.audio("level.wav"));
    assert!(folder.audio("demo.wav").iter().any(|sample| sample.abs() > 0.1));
}
