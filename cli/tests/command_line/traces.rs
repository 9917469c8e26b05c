//! `--trace`, with tables as games and spreadsheets write them.

use crate::folder::{Folder, Output};

const SCRIPT: &str = r#"
enum Tension { ambient, combat }
input speed: number = 0
input hurt: bool = false
input tension: Tension = ambient
global input delay: time = 0s
command at(speed: number, hurt: bool, tension: Tension, delay: time)
sound s { wait 1s; emit at(speed, hurt, tension, delay) }
sound follow {
    loop { let was = speed; wait until speed != was; emit at(speed, hurt, tension, delay) }
}
scene go { play s on emitter("ellie") }
"#;

fn traced(flags: &str, trace: impl AsRef<[u8]>) -> Output {
    let folder = Folder::with_script(SCRIPT);
    folder.write("t.csv", trace);
    folder.run(&format!("render project {flags} --trace t.csv --events -"))
}

#[test]
fn every_usual_form_gives_the_same_values() {
    let forms: [Vec<u8>; 7] = [
        "speed|time|hurt|tension|delay\n2.5|0|true|combat|0.2\n".into(),
        "time,speed,hurt,tension,delay\n0.5,2.5,true,combat,0.2\n".into(),
        "\u{feff}Time;SPEED;Hurt;Tension;Delay;\r\n0,5;2,5;TRUE;Combat;0,2;\r\n;;\r\n".into(),
        "\u{feff}time\tspeed\thurt\ttension\tdelay\r\n500ms\t2.5\t1\t1\t200 ms\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
        "Time trial, take 3\n\n\"Time (s)\", speed, hurt, tension, delay\r0.5, \"2.5\", yes, \
         Tension.combat, 2e-1"
            .into(),
        "time,speed,hurt,tension,delay\n0.7,\"2,5\",,,0.2\n0.1,9,true\n\n0.2,,,combat\n".into(),
        b"sep=;\n\
            time;speed;hurt;tension;delay;bem\xE6rkning\n\
            0,5;250%;on;combat;,2;\"f\xF8rst\n\
            sidst\"\n"
            .into(),
    ];
    for form in forms {
        let output = traced("--sound s", &form).exits(0, &[]);
        assert_eq!(
            output.field("command", "args"),
            [r#"{"delay":0.2,"hurt":true,"speed":2.5,"tension":"combat"}"#],
            "{}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn a_column_may_name_an_emitter_and_an_unknown_one_is_a_warning() {
    let output =
        traced("--scene go --set ellie.hurt=true", "time,speed,Ellie.Speed,sped\n0,1,2,3\n")
            .exits(0, &["t.csv:1:4", "did you mean `speed`?"]);
    assert!(output.field("command", "args")[0].contains(r#""hurt":true,"speed":2.0"#));
}

#[test]
fn many_unknown_columns_are_counted() {
    let others: String = (0..300).map(|index| format!(",sensor{index}")).collect();
    let output = traced("--scene go", format!("time,speed{others}\n0,1\n"))
        .exits(0, &["t.csv:1:3", "and 294 more of this kind"]);
    assert!(output.stderr.lines().count() < 12, "{}", output.stderr);
}

#[test]
fn a_row_on_every_frame_lands_on_every_frame() {
    let rows: String =
        (1..=20_000).map(|frame| format!("{},{frame}\n", f64::from(frame) / 48_000.0)).collect();
    let output = traced("--sound follow --seconds 1 --block 4096", format!("time,speed\n{rows}"))
        .exits(0, &[]);
    assert_eq!(
        output.field("command", "frame"),
        (1..=20_000).map(|frame| frame.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn each_bad_cell_is_named_with_its_place() {
    let trace = "notes\n\
        time,speed,tension,delay\n\
        \n\
        0,5,2,5,1\n\
        soon,1\n\
        1,fast\n\
        2,1,calm\n\
        3,1,,6dB\n\
        4,\"1,000\"\n\
        -1,1\n\
        5,nan\n";
    let places = [
        "t.csv:4:5: this row has 5 cells",
        "t.csv:5:1",
        "t.csv:6:2",
        "t.csv:7:3",
        "t.csv:8:4: `6dB` is a gain",
        "t.csv:9:2: `1,000` could be",
        "t.csv:10:1",
        "t.csv:11:2",
    ];
    traced("--sound s", trace).exits(1, &places);
    traced("--sound s", "second,speed\n0,1\n").exits(1, &["no row has a cell `time`"]);
    traced("--sound s", "time,speed,Speed\n").exits(1, &["t.csv:1:3"]);
    traced("--sound s", "time,speed,note\n0,1,\"open\n1,2,\n")
        .exits(1, &["t.csv:2", "never closed"]);
}

#[test]
fn marks_between_thousands_are_read_where_they_can_be_nothing_else() {
    for (cell, speed) in [
        ("1,200.5", "1200.5"),
        ("1.200,5", "1200.5"),
        ("-1\u{a0}200,5", "-1200.5"),
        ("1.200.000", "1200000.0"),
        ("1,200", "1.2"),
        ("1.200", "1.2"),
    ] {
        let output = traced("--sound s", format!("time;speed\n0;{cell}\n")).exits(0, &[]);
        assert!(
            output.field("command", "args")[0].contains(&format!("\"speed\":{speed},")),
            "{cell}"
        );
    }
}
