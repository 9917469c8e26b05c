//! Measures time and memory, and supplies repeatable random numbers.

use std::alloc::System;

use cpu_time::ThreadTime;
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// Returns the processor time that `work` takes on this thread.
pub fn nanoseconds(work: impl FnOnce()) -> f64 {
    let began = ThreadTime::now();
    work();
    began.elapsed().as_nanos() as f64
}

/// Returns each runner's lowest cost over the rounds. The runners take turns, so that a noisy spell
/// affects them all alike.
pub fn best_of<T>(
    rounds: usize,
    runners: &mut [T],
    mut round: impl FnMut(&mut T) -> f64,
) -> Vec<f64> {
    let mut best = vec![f64::MAX; runners.len()];
    for _ in 0..rounds {
        for (runner, best) in runners.iter_mut().zip(&mut best) {
            *best = best.min(round(runner));
        }
    }
    best
}

/// Returns the bytes that have been allocated so far, whether or not they have been freed.
pub fn allocated() -> usize {
    ALLOCATOR.stats().bytes_allocated
}

/// Returns the bytes that are in use.
pub fn heap() -> usize {
    ALLOCATOR.stats().bytes_allocated - ALLOCATOR.stats().bytes_deallocated
}

/// Hashes `index` to a number from 0 to 1. Each `salt` gives another sequence.
pub fn random(index: usize, salt: u64) -> f32 {
    let mixed = (index as u64 ^ salt << 40).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40) as f32 / (1 << 24) as f32
}
