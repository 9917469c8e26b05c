//! Spirant and its peers on the same work. `docs/performance.md` gives the method.

mod growth;
mod logic;
mod mixing;
mod peers;
mod reload;
mod world;
mod worst_case;

use std::process::ExitCode;

use cpu_time::ThreadTime;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<std::alloc::System> = &INSTRUMENTED_SYSTEM;

const PARTS: [(&str, fn()); 9] = [
    // First, since memory that the others have freed would be used again unseen.
    ("memory", logic::memory),
    ("mixing", mixing::beside_peers),
    ("loads", mixing::other_loads),
    ("logic", logic::run),
    ("worst", worst_case::run),
    ("set", logic::setting),
    ("world", world::run),
    ("reload", reload::run),
    ("growth", growth::run),
];

fn main() -> ExitCode {
    let wanted = Vec::from_iter(std::env::args().skip(1));
    if let Some(unknown) = wanted.iter().find(|wanted| PARTS.iter().all(|(name, _)| name != wanted))
    {
        eprintln!(
            "there is no part `{unknown}`; choose from {}",
            PARTS.map(|(name, _)| name).join(", ")
        );
        return ExitCode::from(2);
    }
    for (name, part) in PARTS
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|wanted| wanted == name))
    {
        println!("\n## {name}");
        part();
    }
    ExitCode::SUCCESS
}

/// Of this thread's processor time.
fn nanoseconds(work: impl FnOnce()) -> f64 {
    let began = ThreadTime::now();
    work();
    began.elapsed().as_nanos() as f64
}

/// Each one's least over the rounds. They take turns, so that a noisy spell hits all alike.
fn best_of<T>(rounds: usize, runners: &mut [T], mut round: impl FnMut(&mut T) -> f64) -> Vec<f64> {
    let mut best = vec![f64::MAX; runners.len()];
    for _ in 0..rounds {
        runners
            .iter_mut()
            .zip(&mut best)
            .for_each(|(runner, best)| *best = best.min(round(runner)));
    }
    best
}

fn heap() -> usize {
    ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated
}
