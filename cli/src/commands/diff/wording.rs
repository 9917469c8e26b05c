//! Words that the reports on audio and on events share.

use std::ops::Range;

use spirant::tooling::figures::told_apart;

pub const SIDES: [&str; 2] = ["old", "new"];

pub fn time(frames: u64, rate: u32) -> String {
    format!("{:.3} s", frames as f64 / f64::from(rate))
}

/// Writes a stretch of time so that its ends do not look alike, however short it is.
pub fn stretch(frames: &Range<u64>, rate: u32) -> String {
    let seconds = [frames.start, frames.end].map(|frame| frame as f64 / f64::from(rate));
    let [start, end] = told_apart(seconds, 3);
    format!("{start} s to {end} s")
}
