//! The other engines, each through its own mixer and with no device.

mod firewheel;
mod kira;
mod oddio;
mod openal;

use crate::mixing::{Render, Work};

/// OpenAL's three come first.
pub fn all(work: &Work) -> Vec<(String, Render)> {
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
