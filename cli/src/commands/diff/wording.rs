//! Words that the reports on audio and on events share.

pub const SIDES: [&str; 2] = ["old", "new"];

pub fn time(frames: u64, rate: u32) -> String {
    format!("{:.3} s", frames as f64 / f64::from(rate))
}
