//! The other engines. Each runs through its own mixer, with no device.

mod firewheel;
mod kira;
mod oddio;
pub mod openal;

use crate::workload::{Render, Workload};

/// Sets up every peer. OpenAL's three resamplers come first, since the table refers to them.
pub fn all(work: &Workload) -> Vec<(String, Render)> {
    let openal = ["Linear", "Cubic", "11th order Sinc"].map(|resampler| {
        (format!("OpenAL {}", resampler.to_lowercase()), openal::start(work, resampler))
    });
    let others = [
        ("oddio, linear", oddio::start(work)),
        ("Firewheel, linear", firewheel::start(work)),
        ("kira, cubic", kira::start(work)),
    ];
    openal.into_iter().chain(others.map(|(name, render)| (name.into(), render))).collect()
}
