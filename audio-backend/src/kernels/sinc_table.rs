use std::f64::consts::PI;

use crate::kernels::LANES;

/// The Kaiser window's shape. Lower lets the far images above -90 dB; higher widens the transition.
const BETA: f64 = 9.1;

/// A windowed sinc at evenly spaced phases, between which the kernels draw straight lines.
pub(crate) struct SincTable {
    taps: usize,
    phase_bits: u32,
    /// `taps / LANES` for each of the `1 << phase_bits` phases.
    groups: Vec<Group>,
}

/// Eight taps of one phase, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Group {
    pub weights: [f32; LANES],
    /// How far each weight moves on the way to the next phase.
    pub slopes: [f32; LANES],
}

impl SincTable {
    /// `cutoff`, where the level is halved, is in cycles per source frame.
    pub fn new(taps: usize, cutoff: f64) -> Self {
        let taps = taps.next_multiple_of(LANES);
        // A lower cutoff is a smoother curve, which needs fewer phases.
        let phase_bits = ((cutoff * 140.0).ceil() as u32).max(8).next_power_of_two().ilog2();
        let phases = 1 << phase_bits;
        let rows: Vec<_> = (0..=phases)
            .map(|phase| weights(taps, cutoff, f64::from(phase) / f64::from(phases)))
            .collect();
        let group = |row: &[f64], next: &[f64]| Group {
            weights: std::array::from_fn(|lane| row[lane] as f32),
            slopes: std::array::from_fn(|lane| (next[lane] - row[lane]) as f32),
        };
        let groups =
            rows.windows(2).flat_map(|pair| pair[0].chunks(LANES).zip(pair[1].chunks(LANES)));
        Self { taps, phase_bits, groups: groups.map(|(row, next)| group(row, next)).collect() }
    }

    pub fn taps(&self) -> usize {
        self.taps
    }

    pub fn phase_bits(&self) -> u32 {
        self.phase_bits
    }

    #[cfg(target_arch = "x86_64")]
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// The phase at or before a position's fraction.
    pub fn row(&self, fraction: u32) -> &[Group] {
        let width = self.taps / LANES;
        &self.groups[(fraction >> (32 - self.phase_bits)) as usize * width..][..width]
    }
}

/// They sum to 1, so that a steady level stays steady at every phase.
fn weights(taps: usize, cutoff: f64, phase: f64) -> Vec<f64> {
    let half = taps as f64 / 2.0;
    let weight = |tap: usize| {
        let distance = tap as f64 + 1.0 - half - phase;
        let angle = 2.0 * PI * cutoff * distance;
        let sinc = if angle == 0.0 { 1.0 } else { libm::sin(angle) / angle };
        sinc * bessel(BETA * libm::sqrt((1.0 - distance * distance / (half * half)).max(0.0)))
    };
    let weights: Vec<f64> = (0..taps).map(weight).collect();
    let sum: f64 = weights.iter().sum();
    weights.iter().map(|weight| weight / sum).collect()
}

/// The modified Bessel function of order 0.
fn bessel(x: f64) -> f64 {
    let terms = (1..28).scan(1.0, |term, k| {
        *term *= x * x / f64::from(4 * k * k);
        Some(*term)
    });
    1.0 + terms.sum::<f64>()
}
