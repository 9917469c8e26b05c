//! Far past a limit, the answer comes within a cap on memory and on processor time.

use std::process::Command;

use crate::folder::{Folder, Output};

fn capped(folder: &Folder, arguments: &str) -> Output {
    let line = format!("ulimit -d 500000 && ulimit -t 60 && exec \"$0\" {arguments}");
    Output::of(
        Command::new("sh")
            .args(["-c", &line, env!("CARGO_BIN_EXE_spirant")])
            .current_dir(folder.path("")),
    )
}

/// Extends a file with zeros that take no room on the disk.
fn lengthen(folder: &Folder, name: &str, size: u64) {
    std::fs::File::options().write(true).open(folder.path(name)).unwrap().set_len(size).unwrap();
}

#[test]
fn a_huge_script_is_not_read() {
    let folder = Folder::with_script("");
    lengthen(&folder, "project/main.scr", 8 << 30);
    for command in ["check project", "fmt project"] {
        capped(&folder, command).exits(1, &["main.scr` is larger than 16 MB"]);
    }
}

#[test]
fn a_take_that_is_too_long_is_not_kept_and_can_be_streamed() {
    let folder = Folder::with_script("bucket b { \"a.wav\" }");
    let frames = (1_u32 << 28) + 2;
    let fields = [frames + 36, 0, 0, 16, 0x1_0001, 48_000, 48_000, 0x8_0001, 0, frames]
        .map(u32::to_le_bytes);
    folder.write(
        "project/a.wav",
        [b"RIFF", &fields[0][..], b"WAVEfmt ", fields[3..8].as_flattened(), b"data", &fields[9]]
            .concat(),
    );
    lengthen(&folder, "project/a.wav", u64::from(frames) + 44);
    capped(&folder, "check project").exits(1, &["a.wav` is longer than 268435456 frames"]);
    folder.write("project/main.scr", "bucket b { \"a.wav\"; stream: true }");
    capped(&folder, "check project").exits(0, &["1 take"]);
}

#[test]
fn floods_of_nesting_names_and_entries_are_refused() {
    let wide = format!(
        "enum E {{ {} }}\n",
        (0..4000).map(|index| format!("m{index}, ")).collect::<String>()
    );
    let cases = [
        (format!("sound s {{ wait {} }}", "(".repeat(1 << 20)), "never closed"),
        (format!("channel {}", "n".repeat(1 << 23)), "at most 128 letters"),
        ("å ".repeat(1 << 19) + "$", "main.scr:1:1048577"),
        ("$ x ".repeat(1 << 19), "more problems follow"),
        (wide + "state t: number[E, E, E, E, E, E] = [_: 0]", "the most is 4096"),
        ("state t: number[int; 99999999999] = [_: 0]".into(), "from 1 to 1365"),
    ];
    for (script, words) in cases {
        let output = capped(&Folder::with_script(&script), "check project").exits(1, &[words]);
        assert!(output.stderr.len() < 1 << 20);
    }
}
