//! Whatever the bytes, each reader gives a result or an error, and what it accepts can be played.

#![no_main]

mod seeds;

use std::sync::{LazyLock, OnceLock};

use spirant::tooling::{self, Capture, Inventory, Replay};
use spirant::{Bank, Engine, Settings};
use spirant_c as _;
use spirant_compiler::{Class, Source, classify, format};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

const SCRIPT: &str = include_str!("world.scr");
static BANK: LazyLock<Bank> = LazyLock::new(|| project(SCRIPT, &[]).unwrap());
static BUILT: LazyLock<Vec<u8>> = LazyLock::new(|| seeds::built(&BANK));
static TARGET: OnceLock<fn(&[u8])> = OnceLock::new();

libfuzzer_sys::fuzz_target!(init: choose_target(), |bytes: &[u8]| TARGET.get().unwrap()(bytes));

fn choose_target() {
    // The engine catches a panic of its decoder, which is not ours. One that got out would still be a crash.
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("symphonia")) {
            abort(panic);
        }
    }));
    let name = std::env::var("SPIRANT_FUZZ").expect("`./run fuzz` sets SPIRANT_FUZZ");
    TARGET.get_or_init(|| match name.as_str() {
        "script" => script,
        "bank" => bank,
        "audio" => audio,
        "subtitles" => |bytes| play(project("sound s { play \"a.wav\" }", &[("a.srt", bytes)])),
        "table" => table,
        "capture" => capture,
        "link" => link,
        "calls" => calls,
        _ => panic!("there is no target `{name}`"),
    });
    std::env::var_os("SPIRANT_CORPUS")
        .into_iter()
        .for_each(|folder| seeds::write(&name, folder.as_ref()));
}

fn project(script: &str, more: &[(&str, &[u8])]) -> Option<Bank> {
    let take = seeds::wav();
    let files =
        ["a.wav", "b.wav", "long.wav", "takes/1.wav", "takes/2.wav"].map(|name| (name, &take[..]));
    Bank::compile_from_memory(
        [("main.scr", script.as_bytes())].into_iter().chain(files).chain(more.iter().copied()),
    )
    .ok()
}

fn small() -> Settings {
    let mut settings = Settings::default();
    let room = &mut settings.capacities;
    (
        room.emitters,
        room.voices,
        room.audible_takes,
        room.events,
        room.streams,
        room.instructions,
    ) = (4, 16, 4, 64, 2, 10_000);
    (settings.offline, settings.quality) = (true, spirant::Quality::Fast);
    settings
}

fn play(bank: Option<Bank>) {
    let Some((bank, Ok((mut engine, mut renderer)))) =
        bank.map(|bank| (bank.clone(), Engine::detached(bank, small())))
    else {
        return;
    };
    let main = engine.emitter("main").unwrap();
    spirant::observation::begin(&mut engine, 64, true);
    bank.sounds().take(4).for_each(|sound| _ = engine.start(main, sound, &[]));
    bank.scenes().take(1).for_each(|scene| _ = engine.start_scene(scene));
    bank.tests().take(2).for_each(|test| _ = engine.start_test(&test));
    for block in 0..6 {
        let mut samples = [0.0; 512];
        _ = (block == 3).then(|| engine.reload(bank.clone()));
        engine.update();
        renderer.render(&mut samples);
        assert!(samples.iter().all(|sample| sample.abs() <= 1.0));
        engine.events().for_each(|event| drop(event.to_json()));
        spirant::observation::report(&mut engine);
    }
}

fn script(bytes: &[u8]) {
    let source = |text: &str| Source::new(String::new(), String::new(), text);
    let written = source(&String::from_utf8_lossy(bytes));
    let words = |text: &str| {
        Vec::from_iter(
            classify(text)
                .into_iter()
                .filter(|(_, class)| *class != Class::LineEnd)
                .map(|(range, _)| text[range].trim_end().to_owned()),
        )
    };
    let (before, bank) = (words(&written.text), project(&written.text, &[]));
    if let Ok(formatted) = format(&written) {
        assert_eq!(before, words(&formatted));
        assert_eq!(format(&source(&formatted)).as_ref(), Ok(&formatted));
        if let Some(bank) = &bank {
            assert_eq!(
                Inventory::of(bank).instructions,
                Inventory::of(&project(&formatted, &[]).unwrap()).instructions
            );
        }
    }
    play(bank);
}

/// The index's checksum is made to match, or nothing would get past it.
fn bank(bytes: &[u8]) {
    let mut bytes = bytes.to_vec();
    let length =
        bytes.get(12..20).map(|length| u64::from_le_bytes(length.try_into().unwrap()) as usize);
    if let Some(sum) = length.and_then(|length| bytes.get(36..)?.get(..length)).map(xxh3_128) {
        bytes[20..36].copy_from_slice(&sum.to_le_bytes());
    }
    play(Bank::load_from_memory("fuzzed", bytes).ok());
}

fn audio(bytes: &[u8]) {
    let script = format!(
        "bucket b {{ \"x.wav\"; stream: {} }}\nsound s {{ play b with looped: true, pitch: 7st }}",
        bytes.len() % 4 == 3
    );
    play(project(&script, &[("x.wav", bytes)]));
}

fn table(bytes: &[u8]) {
    _ = tooling::decode_text(bytes).map(|text| {
        tooling::table::Table::read(&text.text, &[&|cells| cells.iter().any(|cell| cell == "time")])
    });
    play(project(
        "strings \"x.csv\"\nsound s { caption: \"a\"; play \"a.wav\" }",
        &[("x.csv", bytes)],
    ));
}

/// The bytes are a block's records.
fn capture(bytes: &[u8]) {
    let packed = miniz_oxide::deflate::compress_to_vec(bytes, 0);
    let file = [
        b"SPIRCAPT\x01\0\0\0",
        &(packed.len() as u32).to_le_bytes()[..],
        &xxh3_64(&packed).to_le_bytes(),
        &packed,
    ]
    .concat();
    _ = Capture::load_from_memory("fuzzed", bytes.into());
    let Ok(capture) = Capture::load_from_memory("fuzzed", file) else { return };
    let Ok(mut replay) = Replay::new(&capture, std::slice::from_ref(&BANK), true) else { return };
    replay.render(&mut [0.0; 3072]);
    std::iter::from_fn(|| replay.next_event()).for_each(drop);
}

fn link(bytes: &[u8]) {
    let (mut engine, mut renderer) = Engine::detached(BANK.clone(), small()).unwrap();
    tooling::feed_link(&mut engine, bytes, |engine| {
        engine.update();
        renderer.render(&mut [0.0; 64]);
        spirant::observation::report(engine);
    });
}

fn calls(bytes: &[u8]) {
    unsafe extern "C" {
        fn call_at_random(bytes: *const u8, count: usize, bank: *const u8, size: usize);
    }
    // SAFETY: both pointers are good for their counts, and are only read.
    unsafe { call_at_random(bytes.as_ptr(), bytes.len(), BUILT.as_ptr(), BUILT.len()) }
}
