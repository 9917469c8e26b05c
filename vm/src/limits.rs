//! The fixed limits, which the compiler reports and the verifier enforces.

use std::ops::RangeInclusive;

/// Instructions that a voice may run on one frame, and that one condition or live setting may take.
pub const INSTRUCTIONS: u32 = 10_000;
pub const SCENE_INSTRUCTIONS: u32 = 10_000_000;
/// Of all scenes and tests together, in one quantum.
pub const SCENE_BUDGET: u64 = 3 * SCENE_INSTRUCTIONS as u64;
/// Instructions that a voice may run in a quantum whose whole budget is spent.
pub const OVERLOAD_INSTRUCTIONS: u32 = 1_000;
/// How deeply voices may be each other's children.
pub const DEPTH: u32 = 256;
/// Semitones either way.
pub const PITCH: f64 = 48.0;
/// Decibels. It keeps every sum of takes finite.
pub const GAIN: f64 = 48.0;
/// Frames. Longer times are as good as endless, and this keeps their sums from overflowing.
pub const LONGEST_WAIT: u64 = 1 << 52;

/// The most that any capacity may be.
pub const SLOTS: usize = 1_000_000;
/// Slots in one record or table.
pub const VALUE_SLOTS: usize = 4096;
/// Records and tables inside each other.
pub const TYPE_DEPTH: usize = 16;
/// Registers of a sound together with the functions that it calls.
pub const FRAME_SLOTS: usize = 32_768;
/// Slots in the variables of one emitter, and of the world.
pub const ROW_SLOTS: usize = 4096;
pub const WORLD_SLOTS: usize = 65_536;
/// A command's parameters, and the values that a failed `expect` reports.
pub const EVENT_VALUES: usize = 16;
/// With the master.
pub const BUSES: usize = 1024;
/// Buses below the master.
pub const BUS_DEPTH: usize = 32;
pub const BUCKET_TAKES: usize = 10_000;
/// Cues of a bucket that have a `lead` of their own.
pub const LEADS: usize = 32;
/// Cues and subtitles of one recording.
pub const CUES: usize = 100_000;
/// Of one sound, with its drives.
pub const LIVE_SETTINGS: usize = 256;
pub const RECORDING_FRAMES: u32 = 1 << 30;
pub const RECORDING_RATES: RangeInclusive<u32> = 1..=1_536_000;

/// How many keys a game may have for so many emitters. The spare ones stand in for those whose removal
/// is still on its way.
pub fn keys(emitters: usize) -> usize {
    (2 * emitters).min(SLOTS)
}
