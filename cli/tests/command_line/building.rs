//! The codecs, rate, languages and budget of `spirant build`, and the memory that `inspect` shows.

use std::f32::consts::TAU;

use spirant_tests::wav;

use crate::folder::Folder;

fn tone(hertz: f32, rate: u32, frames: usize) -> Vec<u8> {
    let phase = |frame: usize| (frame as f64 * f64::from(hertz) / f64::from(rate)).fract() as f32;
    wav(&(0..frames).map(|frame| 0.5 * (phase(frame) * TAU).sin()).collect::<Vec<_>>(), rate, 1)
}

fn game() -> Folder {
    let folder = Folder::with_script(
        r#"strings "lines.csv"
        bucket music { "music.wav" }
        bucket lines { "vo/{language}/*.wav"; codec: adpcm }
        sound song { play music }
        sound talk { play lines }"#,
    );
    folder.write("project/lines.csv", "key,en,fr\n");
    folder.write("project/music.wav", tone(440.0, 48_000, 480_000));
    folder.write("project/vo/en/hi.wav", tone(200.0, 48_000, 96_000));
    folder.write("project/vo/fr/hi.wav", tone(300.0, 48_000, 192_000));
    folder
}

#[test]
fn a_build_encodes_only_what_has_changed_and_gives_the_same_bytes() {
    let folder = game();
    let build = || folder.run("build project --out game.bank --codec opus");
    let bytes = || std::fs::read(folder.path("game.bank")).unwrap();
    build().exits(0, &["Encoded 3 new or changed takes"]);
    let first = bytes();
    assert!(first.len() < 300_000);

    assert!(!build().exits(0, &[]).stderr.contains("Encoded"));
    assert!(bytes() == first);

    // A damaged entry of the cache is only made again.
    for inner in folder.path(".home/cache").read_dir().unwrap() {
        for entry in inner.unwrap().path().read_dir().unwrap() {
            let path = entry.unwrap().path();
            let mut cached = std::fs::read(&path).unwrap();
            cached[100] ^= 1;
            std::fs::write(path, cached).unwrap();
        }
    }
    build().exits(0, &["Encoded 3 new"]);
    assert!(bytes() == first);

    folder.write("project/vo/fr/hi.wav", tone(301.0, 48_000, 192_000));
    build().exits(0, &["Encoded 1 new or changed take."]);
}

#[test]
fn a_bank_over_its_budget_is_refused_with_its_largest_buckets_and_the_old_one_stays() {
    let folder = game();
    folder.write("game.bank", "SPIRBANK");
    let build = |more: &str| folder.run(&format!("build project --out game.bank --budget {more}"));
    build("500kB --codec pcm").exits(1, &["over its budget of 500.0 kB", "are `music` (96"]);
    assert_eq!(std::fs::read(folder.path("game.bank")).unwrap(), b"SPIRBANK");

    build("50").exits(2, &["such as 50MB"]);
    build("400kB --codec adpcm").exits(1, &["with all its languages"]);
    build("400kB --codec adpcm --one-language").exits(0, &["with one language"]);
}

#[test]
fn a_bank_keeps_only_the_dubs_that_are_asked_for_and_begins_in_the_first() {
    let folder = game();
    folder.run("build project --out game.bank --language de").exits(1, &["no language `de`"]);
    folder.run("build project --out game.bank --language fr").exits(0, &["2 takes"]);
    let run = folder.run("render game.bank --sound talk --events - --out out.wav").exits(0, &[]);
    assert_eq!(run.field("play", "take"), ["\"vo/fr/hi.wav\""]);
}

#[test]
fn a_converted_take_keeps_its_length_and_its_level_at_20_khz() {
    let folder = Folder::with_script("sound s { play \"high.wav\" }");
    folder.write("project/high.wav", tone(20_000.0, 44_100, 44_100));
    folder.run("build project --out game.bank --rate 48000").exits(0, &[]);
    let run = folder.run("render game.bank --sound s --events - --out out.wav").exits(0, &[]);
    assert_eq!(run.field("play", "frames"), ["48000"]);

    // The tone of 0.5 is panned to the centre, so a side has a mean square of 1/16.
    let power: f32 = folder.audio("out.wav")[12_000..36_000].iter().map(|it| it * it).sum();
    let loss = 10.0 * (power / 24_000.0 * 16.0).log10();
    assert!(loss.abs() < 0.1, "{loss} dB");
}

#[test]
fn inspect_shows_memory_by_bucket_and_language_and_check_reads_every_stream() {
    let folder = game();
    folder.write("project/more.scr", "bucket far { \"far.wav\"; stream: true; codec: pcm }");
    folder.write("project/far.wav", tone(100.0, 48_000, 480_000));
    folder.run("build project --out game.bank --codec pcm").exits(0, &[]);
    let listing = folder.run("inspect game.bank").exits(0, &[]).stdout;
    let kilobytes = |name: &str| -> f64 {
        let row = listing.lines().find(|line| line.ends_with(&format!("  {name}"))).unwrap();
        row.split_once(" kB").unwrap().0.trim().parse().unwrap()
    };
    for (name, expected) in [("music", 960.0), ("far", 48.0), ("en", 51.0), ("fr", 102.0)] {
        assert!((0.95..1.1).contains(&(kilobytes(name) / expected)), "{name} in {listing}");
    }

    let mut bytes = std::fs::read(folder.path("game.bank")).unwrap();
    bytes[500_000] ^= 1;
    folder.write("game.bank", bytes);
    assert_ne!(folder.run("check game.bank").status, 0);
    assert!(folder.run("check game.bank").stderr.contains("`far.wav` does not match its checksum"));
}
