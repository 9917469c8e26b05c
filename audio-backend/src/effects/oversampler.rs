//! Runs a function of samples at four times the rate, so that its harmonics do not alias.
//!
//! Each doubling is an elliptic half-band filter, made of two chains of all-pass filters. They
//! delay the sound by only a few frames.

use super::tail::SILENCE;
use crate::units::flush_denormal;

/// Flat to 0.46 of the lower rate, and 99 dB down from 0.54 of it.
const STEEP: [[f32; 4]; 2] = [
    [0.040_633_46, 0.300_757_06, 0.609_524_3, 0.849_223_8],
    [0.150_505_13, 0.460_774_5, 0.738_503_8, 0.949_742_8],
];
/// Flat to 0.25 of the lower rate, and 116 dB down from 0.75 of it.
const GENTLE: [[f32; 2]; 2] = [[0.042_454_71, 0.393_319_9], [0.170_739_85, 0.745_713_6]];

#[derive(Clone, Default)]
pub(super) struct Oversampler {
    outer: [HalfBand<4>; 2],
    inner: [HalfBand<2>; 2],
}

impl Oversampler {
    #[inline]
    pub fn apply(&mut self, sample: f32, mut function: impl FnMut(f32) -> f32) -> f32 {
        let [outer_up, outer_down] = &mut self.outer;
        let [inner_up, inner_down] = &mut self.inner;
        let doubled = outer_up.double(sample, &STEEP).map(|sample| {
            inner_down.halve(inner_up.double(sample, &GENTLE).map(&mut function), &GENTLE)
        });
        outer_down.halve(doubled, &STEEP)
    }

    pub fn flush_denormals(&mut self) {
        let outer = self.outer.iter_mut().flat_map(|half| half.0.as_flattened_mut());
        let inner = self.inner.iter_mut().flat_map(|half| half.0.as_flattened_mut());
        for state in outer.chain(inner) {
            *state = flush_denormal(*state);
        }
    }

    /// The steep filters ring the longest.
    pub fn is_ringing(&self) -> bool {
        let mut states = self.outer.iter().flat_map(|half| half.0.as_flattened());
        states.any(|state| state.abs() > SILENCE)
    }
}

/// The state of each all-pass filter of both chains.
#[derive(Clone)]
struct HalfBand<const SECTIONS: usize>([[f32; SECTIONS]; 2]);

impl<const SECTIONS: usize> Default for HalfBand<SECTIONS> {
    fn default() -> Self {
        Self([[0.0; SECTIONS]; 2])
    }
}

impl<const SECTIONS: usize> HalfBand<SECTIONS> {
    #[inline]
    fn double(&mut self, sample: f32, coefficients: &[[f32; SECTIONS]; 2]) -> [f32; 2] {
        [0, 1].map(|chain| all_passes(sample, &mut self.0[chain], &coefficients[chain]))
    }

    #[inline]
    fn halve(&mut self, [earlier, later]: [f32; 2], coefficients: &[[f32; SECTIONS]; 2]) -> f32 {
        let first = all_passes(later, &mut self.0[0], &coefficients[0]);
        0.5 * (first + all_passes(earlier, &mut self.0[1], &coefficients[1]))
    }
}

#[inline]
fn all_passes(mut sample: f32, states: &mut [f32], coefficients: &[f32]) -> f32 {
    for (state, coefficient) in states.iter_mut().zip(coefficients) {
        let output = coefficient * sample + *state;
        *state = sample - coefficient * output;
        sample = output;
    }
    sample
}
