//! The fixed limits, which the compiler reports and the verifier enforces.

use std::ops::RangeInclusive;

/// The instructions that a voice may run on one frame, and that one expression may take.
pub const INSTRUCTIONS: u32 = 10_000;
pub const SCENE_INSTRUCTIONS: u32 = 10_000_000;
/// The instructions that all scenes and tests together may run in one quantum.
pub const SCENE_BUDGET: u64 = 3 * SCENE_INSTRUCTIONS as u64;
/// The instructions that a voice may run in a quantum whose whole budget is spent.
pub const OVERLOAD_INSTRUCTIONS: u32 = 1_000;
/// Once live settings and conditions alone have spent this many budgets in a quantum, a voice may
/// run only so many more instructions in them. That stops a flood of them, each below the limit
/// above, while a usual setting is still far shorter.
pub const FLOOD_BUDGETS: u64 = 2;
pub const FLOOD_INSTRUCTIONS: u32 = 100;
/// How deeply voices may be each other's children.
pub const DEPTH: u32 = 256;
/// The farthest that a take is transposed, up or down, in semitones.
pub const PITCH: f64 = 48.0;
/// The highest gain of a take or bus, in decibels. It keeps every sum of takes finite.
pub const GAIN: f64 = 48.0;
/// The longest time, in frames. It is as good as endless, and sums of it do not overflow.
pub const LONGEST_WAIT: u64 = 1 << 52;

/// The most that any capacity may be.
pub const SLOTS: usize = 1_000_000;
/// The slots in one record or table.
pub const VALUE_SLOTS: usize = 4096;
/// How deeply records and tables may be nested.
pub const TYPE_DEPTH: usize = 16;
/// The registers of a sound together with the functions that it calls.
pub const STACK_SLOTS: usize = 32_768;
/// The slots in the variables of one emitter, and in the global ones.
pub const ROW_SLOTS: usize = 4096;
pub const WORLD_SLOTS: usize = 65_536;
/// A command's parameters, and the values that a failed `expect` reports.
pub const EVENT_VALUES: usize = 16;
/// How many buses there may be, the master included.
pub const BUSES: usize = 1024;
/// The voices that are set aside for the settings of buses, so that a level's buses always get
/// theirs. Each bus needs one, and the master one for each script that has settings for it.
pub const BUS_VOICES: usize = BUSES + 16;
/// How many levels of buses there may be below the master.
pub const BUS_DEPTH: usize = 32;
/// The effects and the sends of one bus.
pub const BUS_EFFECTS: usize = 16;
pub const BUS_SENDS: usize = 32;
/// The effects and the sends of one sound, and of one take with those of all the voices above it.
pub const TAKE_EFFECTS: usize = 8;
pub const TAKE_SENDS: usize = 8;
/// The values of one effect: its `mix`, and its parameters.
pub const EFFECT_VALUES: usize = 12;
/// The least and the greatest speed of a bus, with those of the buses above it.
pub const SPEEDS: [f64; 2] = [0.01, 16.0];
pub const LISTENERS: usize = 4;
pub const BUCKET_TAKES: usize = 10_000;
/// How many cues of a bucket may have a `lead` of their own.
pub const LEADS: usize = 32;
/// The cues and subtitles of one recording.
pub const CUES: usize = 100_000;
/// The live settings of one sound, its drives included.
pub const LIVE_SETTINGS: usize = 256;
pub const RECORDING_FRAMES: u32 = 1 << 30;
pub const RECORDING_RATES: RangeInclusive<u32> = 1..=1_536_000;

/// Returns how many keys a game may have for so many emitters. The spare ones stand in for those
/// whose removal is still on its way to the audio thread.
pub fn keys(emitters: usize) -> usize {
    (2 * emitters).min(SLOTS)
}
