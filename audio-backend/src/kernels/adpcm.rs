//! Decodes one channel's block of ADPCM.
//!
//! Each sample is predicted from the two before it, so decoding is serial and slow. A block is
//! therefore cut into eight *runs* that do not depend on each other, one for each SIMD lane. It is
//! stored as rows of eight little-endian words, with one word for each run:
//!
//! | Row | A run's word, from its lowest bits up |
//! |---|---|
//! | 0 | The sample before the run, and the one before that, in 16 bits each |
//! | 1 | A [`RunSettings`] |
//! | 2 to 17 | Eight signed codes of 4 bits |
//!
//! A sample is its prediction plus `(code + 0.5) * step`. Nothing is rounded to whole numbers or
//! clipped, and multiplications are never fused, so every instruction set gives the same bits.

use std::array;

use super::lanes::LANES;

pub(crate) const RUN_FRAMES: usize = 128;
/// A run has a step for each of its parts.
pub(crate) const PARTS: usize = 4;
pub(crate) const CODES_PER_WORD: usize = 8;
pub(crate) const HEADER_ROWS: usize = 2;
pub(crate) const ROWS: usize = HEADER_ROWS + RUN_FRAMES / CODES_PER_WORD;

/// By how many quarter octaves the step of a part can be under the largest of its run.
pub(crate) const DROPS: [u32; LANES] = [0, 1, 2, 3, 5, 8, 12, 18];
/// The steps by quarter octaves, in units of a 16-bit sample.
pub(crate) const STEPS: [f32; 64] = {
    let octave = [1.0, 1.189_207_1, std::f32::consts::SQRT_2, 1.681_792_8];
    let mut steps = [0.0; 64];
    let mut index = 1;
    while index < steps.len() {
        steps[index] = octave[index % 4] * (1 << (index / 4)) as f32 / 8.0;
        index += 1;
    }
    steps
};

pub(crate) type Block = [[[u8; 4]; LANES]; ROWS];
/// A decoded block, with one run after another.
pub(crate) type Runs = [[f32; RUN_FRAMES]; LANES];
/// The same samples as [`Runs`], interleaved.
pub(super) type Interleaved = [[f32; LANES]; RUN_FRAMES];

/// How a run is predicted and scaled. From its lowest bits up it holds two signed reflection
/// coefficients of 7 bits, an index into [`STEPS`] of 6 bits, and for each part an index into
/// [`DROPS`] of 3 bits. Every value gives a predictor that cannot grow exponentially.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunSettings(pub u32);

impl RunSettings {
    /// Settings in which every part has the largest step.
    pub fn new(reflections: [i32; 2], largest_step: u32) -> Self {
        let [first, second] = reflections.map(|reflection| reflection as u32 & 127);
        Self(first | second << 7 | largest_step << 14)
    }

    pub fn with_drop(self, part: usize, drop: usize) -> Self {
        Self(self.0 | (drop as u32) << (20 + 3 * part))
    }

    /// The weights of the latest sample and of the one before it.
    #[inline(always)]
    pub fn weights(self) -> [f32; 2] {
        let first = reflection((self.0 << 25) as i32 >> 25);
        let second = reflection((self.0 << 18) as i32 >> 25);
        [first * (1.0 - second), second]
    }

    /// The step is 0 only in a run that is all silent, because a prediction that was left to die
    /// away would end in denormal numbers.
    #[inline(always)]
    pub fn step(self, part: usize) -> f32 {
        let largest = self.0 >> 14 & 63;
        let drop = DROPS[(self.0 >> (20 + 3 * part) & 7) as usize];
        STEPS[largest.saturating_sub(drop).max(largest.min(1)) as usize]
    }
}

/// The coefficients lie closest near -1 and 1, where low notes need them to.
#[inline(always)]
fn reflection(index: i32) -> f32 {
    let share = index as f32 / 64.0;
    share * (2.0 - share.abs())
}

/// The sample that a code stands for. `history` has the latest sample first.
#[inline(always)]
pub(crate) fn next_sample(code: f32, step: f32, weights: [f32; 2], history: [f32; 2]) -> f32 {
    // The latest sample comes last, so that the rest need not wait for it.
    ((code + 0.5) * step + weights[1] * history[1]) + weights[0] * history[0]
}

/// `unit` is what a 16-bit sample of 1 stands for. This is always inlined, so that each instruction
/// set vectorises its own copy.
#[inline(always)]
pub(super) fn decode_interleaved(block: &Block, unit: f32, out: &mut Interleaved) {
    let words =
        |row: usize| array::from_fn::<_, LANES, _>(|run| i32::from_le_bytes(block[row][run]));
    let settings = words(1).map(|word| RunSettings(word as u32));
    let mut latest = [0.0; LANES];
    let mut earlier = [0.0; LANES];
    let mut weights = [[0.0; LANES]; 2];
    for (run, word) in words(0).into_iter().enumerate() {
        latest[run] = (word << 16 >> 16) as f32 * unit;
        earlier[run] = (word >> 16) as f32 * unit;
        let [first, second] = settings[run].weights();
        weights[0][run] = first;
        weights[1][run] = second;
    }

    let rows_per_part = RUN_FRAMES / CODES_PER_WORD / PARTS;
    let mut steps = [[0.0; LANES]; PARTS];
    for (part, steps) in steps.iter_mut().enumerate() {
        for (step, settings) in steps.iter_mut().zip(settings) {
            *step = settings.step(part) * unit;
        }
    }

    for (row, frames) in out.as_chunks_mut::<CODES_PER_WORD>().0.iter_mut().enumerate() {
        let steps = steps[row / rows_per_part];
        let mut codes = words(HEADER_ROWS + row);
        for frame in frames {
            for run in 0..LANES {
                let code = (codes[run] << 28 >> 28) as f32;
                let weights = [weights[0][run], weights[1][run]];
                frame[run] = next_sample(code, steps[run], weights, [latest[run], earlier[run]]);
                codes[run] >>= 4;
            }
            earlier = latest;
            latest = *frame;
        }
    }
}
