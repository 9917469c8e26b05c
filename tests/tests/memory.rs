//! Memory stays flat. This test is a program of its own, since it counts the whole heap.

use spirant_tests::{World, compile_with, wav};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

#[test]
fn a_thousand_reloads_and_levels_leave_memory_flat() {
    let version = |sound: &str, n: u32| {
        let script = format!(
            "sound {sound} {{ volume: -{n}dB / 100; loop {{ play \"{sound}.wav\"; \
             wait {n}ms / 999 }} }}"
        );
        let take = wav(&[n as f32 / 4000.0; 500], 48_000, 1);
        compile_with(&script, &[(&format!("{sound}.wav"), &take)]).unwrap()
    };
    let mut world = World::of(version("s", 0), |_| {});
    let voice = world.engine.start(world.main, "s", &[]).unwrap();

    let mut held = Vec::with_capacity(1100);
    for n in 1..=1100 {
        world.engine.reload(version("s", n)).unwrap();
        let level = world.engine.add_bank(version("level", n)).unwrap();
        world.engine.start(world.main, "level", &[]).unwrap();
        assert!(world.run(384).iter().any(|event| event.ends_with("reload")));
        world.engine.drop_bank(level).unwrap();
        world.run(256);
        held.push(ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated);
    }

    let [early, late] = [&held[50..100], &held[1050..]].map(|span| span.iter().max().unwrap());
    assert!(*late < early + 4096, "{early} bytes grew to {late}");
    assert!(world.engine.is_running(voice), "{early} bytes grew to {late}");
}
