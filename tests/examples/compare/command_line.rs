//! The case that covers the remaining commands and flags, and the messages about bad input.

use crate::case::Case;

/// Names that collide or are reserved in some language, for `bindings`.
const ODD_NAMES: &str = "enum Mood { calm, Calm, größe }
input fooBar: number = 0
input foo_bar: Mood = calm
input size_t: emitter = none
command class(int: int, who: emitter, mood: Mood, from: bucket, Class: bool)
sound new(a: int, b: bool = true, c: Mood = calm, d: emitter = none, e: bucket = none) { wait 1s }
";

const GOOD_TRACE: &str = "Level 1\nTime (s);Effort;ann.alarm;mood;friend;wrong;\n\
                          0,5;50%;yes;WILD;Bob;1\n0;1 000,5;off;1;none\n1;;;;carl\n";
const BAD_TRACE: &str =
    "effort,time,effort,mood\n1,,\n1,-1\n0,5,1,calm,2\n\"1,000\",1\n2dB,1\n,1,,sad\n";

const MAIN: &str = "stored/version-0";
const CAPTURE: &str = "stored/scene.capture";

pub fn case() -> Case {
    let render = format!("render {MAIN} --seconds 1 --rate 8000");
    let arguments = [
        "--help".into(),
        "render --help".into(),
        "completions bash".into(),
        "demo --out out/demo.wav".into(),
        "new stored".into(),
        format!("check {MAIN}"),
        format!("inspect {MAIN}"),
        format!("inspect {MAIN}/hum.wav"),
        "inspect stored/run.capture".into(),
        "bindings odd.scr --lang rust".into(),
        "bindings odd.scr --lang c --prefix 9lives".into(),
        "bindings odd.scr --lang csharp --out out/Audio.cs".into(),
        format!("render {MAIN}"),
        format!("{render} --sound director"),
        format!("{render} --scene director --trace good.csv --plot out/plot.svg --events -"),
        format!("{render} --scene director --trace bad.csv"),
        format!("{render} --sound top0 --set effort=7 --set Ann.pain[WILD]=1 --events -"),
        format!("{render} --sound top0 --layout 7.1 --out out/audio.ogg"),
        format!("{render} --sound top0 --out good.csv"),
        format!("{render} --sound top0 --out out/same --events out/same"),
        format!("render {MAIN} --scene director --rate 8000 --capture {CAPTURE}"),
        format!("diff {CAPTURE} {MAIN} stored/version-1"),
        format!("diff {CAPTURE} {MAIN} stored/version-4"),
        format!("diff {CAPTURE} {MAIN} {MAIN}"),
        format!("replay {CAPTURE} --with {MAIN} --events stored/run.jsonl"),
        format!("report {CAPTURE} --with {MAIN} --heat storm tide --out out/report.html"),
        "report stored/run.jsonl stored/run.jsonl --heat picked.length picked.tag".into(),
        "report stored/run.jsonl --command mark --intensity value --out out/report.html".into(),
        "report stored/run.jsonl --command marks".into(),
        "fmt --check stored/level".into(),
    ];

    let mut commands = vec!["worlds dump 6 stored".to_string()];
    commands.extend(arguments.map(|arguments| format!("spirant {arguments}")));
    let files = [("odd.scr", ODD_NAMES), ("good.csv", GOOD_TRACE), ("bad.csv", BAD_TRACE)];
    let files = files.map(|(path, text)| (path.into(), text.into())).into();
    Case { name: "command-line".into(), files, commands, ..Case::default() }
}
