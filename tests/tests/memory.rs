//! Memory stays flat. This test is a program of its own, since it counts the whole heap.

use std::sync::Mutex;

use spirant::{Bank, BankSource, OpenOptions};
use spirant_tests::{Pak, World, built, compile, compile_with, wav};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

/// The tests take turns, so that each counts only its own memory.
static TURN: Mutex<()> = Mutex::new(());

fn heap() -> usize {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated - stats.bytes_deallocated
}

/// An offline engine frees in its updates, and not on another thread at some later time.
fn offline(bank: Bank) -> World {
    World::of(bank, |settings| settings.offline = true)
}

#[test]
fn a_thousand_reloads_and_levels_leave_memory_flat() {
    let _turn = TURN.lock();
    let version = |sound: &str, n: u32| {
        let script = format!(
            "sound {sound} {{ volume: -{n}dB / 100; loop {{ play \"{sound}.wav\"; \
             wait {n}ms / 999 }} }}"
        );
        let take = wav(&[n as f32 / 4000.0; 500], 48_000, 1);
        compile_with(&script, &[(&format!("{sound}.wav"), &take)]).unwrap()
    };
    let mut world = offline(version("s", 0));
    let voice = world.engine.start(world.main, "s", &[]).unwrap();

    let mut held = Vec::with_capacity(1100);
    for n in 1..=1100 {
        world.engine.reload(version("s", n)).unwrap();
        let level = world.engine.add_bank(version("level", n)).unwrap();
        world.engine.start(world.main, "level", &[]).unwrap();
        assert!(world.run(384).iter().any(|event| event.ends_with("reload")));
        world.engine.drop_bank(level).unwrap();
        world.run(256);
        held.push(heap());
    }

    let [early, late] = [&held[50..100], &held[1050..]].map(|span| span.iter().max().unwrap());
    assert!(*late < early + 4096, "{early} bytes grew to {late}");
    assert!(world.engine.is_running(voice), "{early} bytes grew to {late}");
}

#[test]
fn different_levels_leave_little_but_their_names() {
    let _turn = TURN.lock();
    let mut world = offline(compile("").unwrap());
    let mut held = Vec::with_capacity(600);
    for n in 0..600 {
        let waits: String = (0..100).map(|wait| format!("wait {}ms; ", n + wait)).collect();
        let script = format!(
            "state grudge{n}: number[emitter; 64] = [_: 0]
             bucket steps{n} {{ \"step{n}.wav\" }}
             sound bed{n} {{ start steps{n}; {waits} }}"
        );
        let take = wav(&vec![0.1; 4800 + n], 48_000, 1);
        let level = compile_with(&script, &[(&format!("step{n}.wav"), &take)]).unwrap();
        let level = world.engine.load_level(level.into());
        world.run(128);
        world.engine.start(world.main, &format!("bed{n}"), &[]).unwrap();
        world.run(128);
        world.engine.unload_level(level).unwrap();
        world.run(1280);
        held.push(heap());
    }
    let each = (held[599] - held[87]) / 512;
    assert!(each < 1000, "each level left {each} bytes");
}

#[test]
fn a_language_that_has_been_left_is_freed_once_its_last_line_is_over() {
    let _turn = TURN.lock();
    let script = "strings \"lines.csv\"\nsound s { play \"{language}.wav\" }";
    let [english, french] = [0.1, 0.2].map(|level| wav(&vec![level; 100_000], 48_000, 1));
    let files: [(&str, &[u8]); 3] =
        [("lines.csv", b"key,en,fr\n"), ("en.wav", &english), ("fr.wav", &french)];
    let pak = Pak::new(built(&compile_with(script, &files).unwrap(), &[]));
    let mut options = OpenOptions::default();
    options.one_language = true;
    let mut world = offline(Bank::open(pak.source(), &options).unwrap());
    world.engine.start(world.main, "s", &[]).unwrap();
    world.run(128);
    let before = heap();

    world.engine.set_language("fr").unwrap();
    world.run(48_000);
    assert!(heap() > before + 190_000);
    for _ in 0..10 {
        world.run(48_000);
    }
    assert!(heap() < before + 30_000, "{before} bytes grew to {}", heap());
}

#[test]
fn takes_in_a_games_memory_are_not_copied() {
    let _turn = TURN.lock();
    let take = wav(&vec![0.1; 1_000_000], 48_000, 1);
    let script = "bucket b { \"big.wav\"; codec: pcm }";
    let bytes = built(&compile_with(script, &[("big.wav", &take)]).unwrap(), &[]);
    let before = heap();
    let bank = Bank::open(BankSource::memory("lent", bytes), &OpenOptions::default()).unwrap();
    assert!(heap() < before + 30_000, "{before} bytes grew to {}", heap());
    assert_eq!(bank.takes().count(), 1);
}
