//! The reverb's delays, and the gains and cutoffs that its settings give them.

use std::f32::consts::{LN_10, PI};

use crate::kernels::FILTER_LANES as ROWS;

pub const STAGES: usize = 4;
/// The last stage is the one that feeds back.
pub const NETWORK: usize = STAGES - 1;
/// The stages with low-passes. The first stands for all that come before the network, or else the
/// treble would stay whole for as long as they last, and then break off.
pub const DAMPED: [usize; 2] = [NETWORK - 1, NETWORK];
pub const MAX_SIZE: f32 = 4.0;
pub const MAX_PREDELAY_SECONDS: f32 = 0.5;

/// The delays at a size of 1. Those of a stage are spread unevenly, so that they have no pitch.
#[rustfmt::skip]
pub const MILLISECONDS: [[f32; ROWS]; STAGES] = [
    [0.0, 0.43, 1.07, 1.31, 2.29, 2.71, 3.07, 3.83, 4.57, 4.91, 5.69, 6.11, 6.53, 7.39, 7.93, 8.47],
    [0.0, 1.49, 2.23, 3.67, 4.39, 5.87, 6.53, 7.79, 9.01, 9.73, 11.3, 12.1, 13.4, 14.1, 15.6, 16.3],
    [0.0, 3.13, 4.33, 7.31, 8.93, 10.7, 13.9, 15.1, 17.9, 19.3, 22.1, 23.9, 26.3, 28.7, 29.9, 32.3],
    [23.3, 25.9, 28.1, 31.7, 34.3, 37.9, 41.9, 45.7, 50.3, 55.1, 61.3, 66.7, 73.1, 80.9, 88.3,
        97.1],
];
/// A set bit inverts a row. No pattern is a row of the Hadamard matrix, so low frequencies, which
/// the delays hardly part, are spread over all rows too.
const SIGNS: [u16; STAGES] = [0x7888, 0x1B4E, 0x5C63, 0x2E74];
/// The Hadamard matrix is not normalised, so each gain before it is.
const MIX_GAIN: f32 = 0.25;

#[derive(Clone, Copy, Default)]
pub struct Tuning {
    /// The decay, the damping and the size.
    settings: [f32; 3],
    pub gains: [[f32; ROWS]; STAGES],
    /// The cutoff of each low-pass in the [`DAMPED`] stages, as a tangent.
    pub cutoffs: [[f32; ROWS]; 2],
    /// Keeps the reverb as loud as its input, however long it rings. It is applied to the input, so
    /// that a new decay does not change the level of what is ringing already.
    pub input_gain: f32,
}

impl Tuning {
    pub fn retuned(self, settings: [f32; 3], rate: u32) -> Self {
        if settings == self.settings {
            return self;
        }
        let [decay, damping, size] = settings;
        // This is the natural logarithm of the factor by which a delay lowers the power.
        let loss =
            |milliseconds: f32| 6.0 * LN_10 * milliseconds * size / (1000.0 * decay.max(0.01));
        let powers = MILLISECONDS.map(|times| times.map(|time| libm::expf(-loss(time))));
        let mean_powers = powers.map(|powers| powers.iter().sum::<f32>() / ROWS as f32);
        let power_gain =
            mean_powers[..NETWORK].iter().product::<f32>() / (1.0 - mean_powers[NETWORK]).max(1e-6);

        let gain = |stage: usize, row: usize| {
            let sign = if SIGNS[stage] >> row & 1 == 0 { 1.0 } else { -1.0 };
            sign * MIX_GAIN * powers[stage][row].sqrt()
        };
        // At the frequency `damping`, each Butterworth low-pass loses as much again as its delay.
        let tangent = libm::tanf(PI * (damping / rate as f32).min(0.49));
        let cutoff = |time| tangent / libm::expm1f(loss(time).clamp(1e-6, 20.0)).sqrt().sqrt();
        let smearing: [f32; ROWS] =
            std::array::from_fn(|row| MILLISECONDS[..NETWORK].iter().map(|times| times[row]).sum());
        Self {
            settings,
            gains: std::array::from_fn(|stage| std::array::from_fn(|row| gain(stage, row))),
            cutoffs: [smearing.map(cutoff), MILLISECONDS[NETWORK].map(cutoff)],
            input_gain: power_gain.sqrt().recip(),
        }
    }
}
