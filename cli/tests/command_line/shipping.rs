//! `build`, `inspect`, `replay` and `diff`.

use crate::folder::Folder;

const SCRIPT: &str = "input x: number = 0\n\
    const gap = 100ms\n\
    sound s { volume: x * 1dB; loop { play \"a.wav\"; wait gap } }";

#[test]
fn a_bank_renders_as_its_project_does_and_can_be_inspected() {
    let folder = Folder::with_script(SCRIPT);
    folder.run("build project --out game.bank").exits(0, &["Wrote game.bank", "1 take"]);
    let [project, bank] = ["project", "game.bank"].map(|path| {
        let log = folder
            .run(&format!("render {path} --sound s --seconds 1 --out o.wav --events -"))
            .exits(0, &[]);
        (log.stdout, folder.audio("o.wav"))
    });
    assert!(project == bank);

    // A bank stores the samples without their file's header.
    let sizes = [("game.bank", "19.2 kB"), ("project", "19.3 kB"), ("project/a.wav", "19.3 kB")];
    for (path, size) in sizes {
        let listing = folder.run(&format!("inspect {path}")).exits(0, &[]).stdout;
        assert!(listing.contains("0.100 s"), "{listing}");
        assert!(listing.contains(size), "{listing}");
    }
    folder
        .run("build project --out project/main.scr")
        .exits(1, &["one of the files that are read"]);
    folder.write("bad.bank", "SPIRBANK\x09\0\0\0");
    folder.run("check bad.bank").exits(1, &["`bad.bank` is a bank of format 9"]);
}

#[test]
fn a_capture_replays_and_a_diff_finds_the_first_change() {
    let folder = Folder::with_script(SCRIPT);
    folder.write("trace.csv", "time,x\n0.25,-6\n");
    let flags =
        "--sound s --seconds 1 --trace trace.csv --capture run.capture --out first.wav --events -";
    let first = folder.run(&format!("render project {flags}")).exits(0, &[]);
    let again = folder
        .run("replay run.capture --with project --out again.wav --events -")
        .exits(0, &["Replayed"]);
    assert!(first.stdout == again.stdout);
    assert!(folder.audio("first.wav") == folder.audio("again.wav"));

    folder.run("build project --out old.bank").exits(0, &[]);
    let diff = |from, to| {
        folder.write("project/main.scr", SCRIPT.replace(from, to));
        folder.run("diff run.capture old.bank project").exits(0, &[]).stdout
    };
    assert!(diff("sound", "\n\nsound").starts_with("No difference"));
    assert!(
        diff("100ms", "50ms")
            .starts_with("The events first differ at 0.150 s (frame 7200), on main")
    );

    let quieter = diff("1dB", "2dB");
    assert!(quieter.contains("0.25"), "{quieter}");
    assert!(quieter.contains("a.wav"), "{quieter}");
    assert!(quieter.contains("events are the same"), "{quieter}");

    let barely = diff("1dB", "1.001dB");
    let (old, new) = barely.split_once("goes from ").unwrap().1.split_once(" to ").unwrap();
    assert!(!new.starts_with(old), "{barely}");
}
