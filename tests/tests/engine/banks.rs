//! Banks: building, loading, and levels.

use spirant::{Bank, Error};
use spirant_tests::{World, built, compile, compile_with, folder_with, largest_step};

const SCRIPT: &str = r#"
strings "lines.csv"
bucket song { "long.wav"; stream: true }
bucket mixed {
    "takes/*.wav"; "tone.wav"; "a.wav"; synth(breath, takes: 2, length: 50ms)
    pitch: -3st..3st
}
sound s { start song with volume: -12dB; loop { play mixed } }
scene unshipped { wait 1s }
"#;

pub fn sources() -> Bank {
    let cues = b"1\n00:00:00,010 --> 00:00:00,050\nhi\n";
    compile_with(SCRIPT, &[("lines.csv", b"key,en\nhi,Hello\n"), ("a.srt", cues)]).unwrap()
}

fn loaded(bank: &Bank, needed: &[Bank]) -> Bank {
    Bank::load_from_memory("level.bank", built(bank, needed)).unwrap()
}

fn heard(bank: Bank) -> ([Vec<f32>; 2], Vec<String>) {
    let mut world = World::of(bank, |settings| settings.offline = true);
    world.engine.start(world.main, "s", &[]).unwrap();
    let samples = world.render(96_000);
    (samples, world.engine.events().map(|event| event.to_json()).collect())
}

#[test]
fn a_bank_plays_as_its_sources_do_from_a_path_and_from_memory() {
    let bytes = built(&sources(), &[]);
    let expected = heard(sources());
    let folder = folder_with(&[("game.bank", &bytes)]);
    let bank = Bank::load(folder.path().join("game.bank")).unwrap();
    assert!(expected.1.iter().any(|line| line.contains("Hello")));
    assert!(bank.scenes().next().is_none());
    assert!(heard(bank) == expected);
    assert!(heard(loaded(&sources(), &[])) == expected);
}

#[test]
fn the_same_sources_give_the_same_bytes_in_any_folder() {
    let build = || {
        let folder = folder_with(&[("main.scr", b"use std.creatures\nsound s { play infected }")]);
        built(&Bank::compile(folder.path()).unwrap(), &[])
    };
    assert!(build() == build());
}

#[test]
fn compressed_audio_is_stored_as_it_is() {
    let files =
        std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../audio-backend/tests/files");
    let mut paths = files.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let ogg =
        std::fs::read(paths.find(|path| path.extension().unwrap() == "ogg").unwrap()).unwrap();
    let bank = compile_with("sound s { play \"x.ogg\" }", &[("x.ogg", &ogg)]).unwrap();
    assert!(built(&bank, &[]).windows(ogg.len()).any(|stored| stored == ogg));
}

#[test]
fn a_damaged_or_newer_bank_is_refused_by_name() {
    let whole = built(&sources(), &[]);
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    let cases = [
        (with(8, 3), "is a bank of format 3, and this Spirant reads up to format 2"),
        (with(100, !whole[100]), "its index does not match its checksum"),
        (with(whole.len() - 9, !whole[whole.len() - 9]), "does not match its checksum"),
        (with(whole.len() / 2, !whole[whole.len() / 2]), "does not match its checksum"),
        (whole[..whole.len() - 1].to_vec(), "it is cut short"),
        (
            [&whole[..whole.len() / 2], &whole[whole.len() / 2 + 1..]].concat(),
            "it has gained or lost some bytes",
        ),
        (whole[..20].to_vec(), "its header is not whole"),
        (whole[..60].to_vec(), "it is cut short"),
        (Vec::new(), "is empty"),
    ];
    for (bytes, words) in cases {
        let message = Bank::load_from_memory("game.bank", bytes).unwrap_err().to_string();
        assert!(message.starts_with("error: `game.bank` "), "{message}");
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_level_comes_and_goes_while_the_rest_plays() {
    let shared = "global input storm: number = 0\ncommand mark(n: number)\n";
    let mut world = World::playing(&format!("{shared}sound s {{ play \"long.wav\" }}"), "s", 128);
    let level = compile(&format!(
        "{shared}sound wind {{ emit mark(storm); play \"a.wav\" with looped: true }}"
    ));
    world.engine.set_global(world.engine.variable::<f64>("storm").unwrap(), 3.0).unwrap();
    let added = world.engine.add_bank(loaded(&level.unwrap(), &[])).unwrap();
    world.engine.start(world.main, "wind", &[]).unwrap();
    assert_eq!(world.run(1024), ["128 wind mark(3)", "128 wind play a.wav"]);

    world.engine.drop_bank(added).unwrap();
    let [samples, _] = world.render(2000);
    assert!(largest_step(&samples) < 0.002);
    assert!((samples[0] / samples[1999] - 2.0).abs() < 1e-4);
    assert_eq!(world.run(0), ["1152 wind stopped"]);
    assert!(world.engine.start(world.main, "wind", &[]).is_err());
    assert_eq!(world.engine.drop_bank(added), Err(Error::StaleBank));
}

#[test]
fn a_dropped_levels_bus_cannot_be_left_paused() {
    let mut world = World::new("");
    let level = compile("bus cave\nsound drip { bus: cave; play \"a.wav\" }").unwrap();
    let added = world.engine.add_bank(level.clone()).unwrap();
    let cave = world.engine.bus("cave").unwrap();
    world.engine.drop_bank(added).unwrap();
    world.run(256);
    world.engine.pause(cave).unwrap();
    world.run(256);
    world.engine.add_bank(level).unwrap();
    world.engine.start(world.main, "drip", &[]).unwrap();
    assert!(world.run(256).iter().any(|event| event.ends_with("drip play a.wav")));
}

#[test]
fn a_level_that_disagrees_or_lacks_its_takes_is_refused() {
    let mut world = World::new("const k = 1\nsound s { wait k * 1s }");
    let refusal = world
        .engine
        .add_bank(compile("const k = 2\nsound t { wait k * 1s }").unwrap())
        .unwrap_err();
    assert!(refusal.to_string().contains("declares the constant `k` differently"), "{refusal}");

    let common = loaded(&compile("sound c { play \"tone.wav\" }").unwrap(), &[]);
    let level =
        loaded(&compile("sound l { play \"tone.wav\" }").unwrap(), std::slice::from_ref(&common));
    let refusal = world.engine.add_bank(level.clone()).unwrap_err();
    assert!(refusal.to_string().contains("leaves its take `tone.wav`"), "{refusal}");

    let common = world.engine.add_bank(common).unwrap();
    let level = world.engine.add_bank(level).unwrap();
    assert!(world.engine.drop_bank(common).unwrap_err().to_string().contains("drop that first"));
    assert_eq!(world.engine.drop_bank(level), Ok(()));
    assert_eq!(world.engine.drop_bank(common), Ok(()));
}

#[test]
fn noise_is_the_same_from_a_bank_and_differs_between_its_uses() {
    let script = "enum Side { left, right }
        state x: number[Side] = [_: 0]
        command mark(a: number, b: number)
        test \"unshipped\" { wait 1ms; expect wobble_free() }
        fn wobble_free() -> bool { return true }
        fn wobble() -> number { return lfo(noise, 9Hz) }
        sound s {
            drive x[left]: wobble()
            drive x[right]: wobble()
            repeat 3 { wait 100ms; emit mark(x[left], x[right]) }
        }";
    let sources = compile(script).unwrap();
    assert!(heard(loaded(&sources, &[])) == heard(sources.clone()));

    let mut world = World::of(sources, |_| {});
    world.engine.start(world.main, "s", &[]).unwrap();
    world.render(6000);
    let event = world.engine.next_event().unwrap();
    let mark = event.command("mark").unwrap();
    assert_ne!(mark.number("a"), mark.number("b"));
}
