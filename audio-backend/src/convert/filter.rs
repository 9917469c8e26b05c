//! The converter's low-pass filter, which can be centred anywhere between two frames.

use crate::kernels::kaiser_sinc;

/// The length in frames of the lower rate, the cutoff in cycles for each such frame, and the
/// window's shape. Together they put the stop band's edge on the lower Nyquist frequency.
const TAPS: f64 = 160.0;
const CUTOFF: f64 = 0.474;
const KAISER_BETA: f64 = 12.3;
/// How many rows of weights there are for each frame of the lower rate. With so many, a cubic
/// through four rows is right to -130 dB.
const PHASES: f64 = 48.0;
/// How many sums are kept side by side. Their fixed order lets the compiler use any width of SIMD
/// without changing a bit of the result.
const LANES: usize = 16;

pub(super) struct Filter {
    /// Row `n` is centred `(n - 1) / phases` of a frame late, so every phase has four around it.
    rows: Vec<Vec<f32>>,
    phases: usize,
    /// How many source frames there are to each frame of the lower rate, rounded up.
    stride: usize,
}

impl Filter {
    pub fn new(from_rate: u32, to_rate: u32) -> Self {
        let narrowing = (f64::from(to_rate) / f64::from(from_rate)).min(1.0);
        let taps = ((TAPS / narrowing).ceil() as usize).next_multiple_of(LANES);
        let phases = (PHASES * narrowing).ceil() as usize;
        let row = |index: usize| {
            let phase = (index as f64 - 1.0) / phases as f64;
            let weights = kaiser_sinc(taps, CUTOFF * narrowing, KAISER_BETA, phase);
            weights.into_iter().map(|weight| weight as f32).collect()
        };
        let stride = from_rate.div_ceil(to_rate) as usize;
        Self { rows: (0..phases + 3).map(row).collect(), phases, stride }
    }

    /// How many source frames the filter reads on each side of a frame.
    pub fn reach(&self) -> usize {
        self.rows[0].len() / 2
    }

    /// Works out the weights for a position that lies `fraction` of a frame after a source frame.
    pub fn weights_at(&self, fraction: f64, weights: &mut Vec<f32>) {
        let position = fraction * self.phases as f64;
        let phase = (position as usize).min(self.phases - 1);
        let x = position - phase as f64;
        // Lagrange's polynomials through -1, 0, 1 and 2.
        let shares = [
            -x * (x - 1.0) * (x - 2.0) / 6.0,
            (x + 1.0) * (x - 1.0) * (x - 2.0) / 2.0,
            -(x + 1.0) * x * (x - 2.0) / 2.0,
            (x + 1.0) * x * (x - 1.0) / 6.0,
        ]
        .map(|share| share as f32);

        let taps = 2 * self.reach();
        let rows: [&[f32]; 4] = std::array::from_fn(|row| &self.rows[phase + row][..taps]);
        weights.resize(taps, 0.0);
        for (tap, weight) in weights[..taps].iter_mut().enumerate() {
            let outer = shares[0] * rows[0][tap] + shares[3] * rows[3][tap];
            let inner = shares[1] * rows[1][tap] + shares[2] * rows[2][tap];
            *weight = outer + inner;
        }
    }

    /// The energy by which filtering changes the last few samples of `inside` when `beyond` follows
    /// them. It is high if the two meet with a step, or if something sudden comes soon after.
    pub fn ringing(&self, inside: &[f32], beyond: &[f32]) -> f32 {
        let samples = [inside, beyond].concat();
        let centred = &self.rows[1];
        let mut energy = 0.0;
        for frame in (self.reach()..inside.len()).rev().step_by(self.stride) {
            let change = apply(centred, &samples, frame - self.reach()) - samples[frame];
            energy += change * change;
        }
        energy
    }

    /// How long `inside` should be for [`Self::ringing`].
    pub fn ringing_length(&self) -> usize {
        self.reach() + self.reach() / 4
    }
}

/// Filters at one frame. The frame counts from the end of a margin of [`Filter::reach`] samples,
/// which `samples` has on both sides.
pub(super) fn apply(weights: &[f32], samples: &[f32], frame: usize) -> f32 {
    let (samples, _) = samples[frame + 1..][..weights.len()].as_chunks::<LANES>();
    let (weights, _) = weights.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (weights, samples) in weights.iter().zip(samples) {
        for lane in 0..LANES {
            sums[lane] += weights[lane] * samples[lane];
        }
    }
    sums.iter().sum()
}
