//! Encodes ADPCM. For each run it tries several predictors, and for each part every step, and keeps
//! whatever decodes closest to the source.

use std::array;
use std::io::{self, Write};

use super::BLOCK_FRAMES;
use crate::codec::Format;
use crate::codec::pcm::{FULL_SCALE, nearest_whole};
use crate::kernels::LANES;
use crate::kernels::adpcm::{
    Block, CODES_PER_WORD, HEADER_ROWS, PARTS, ROWS, RUN_FRAMES, RunSettings, STEPS, next_sample,
};

const PART_FRAMES: usize = RUN_FRAMES / PARTS;
/// The most that a code can add to a prediction, in steps.
const REACH: f32 = 7.5;
/// The decoder predicts from samples that have noise in them. A predictor is fitted for each of
/// these shares of noise in the signal's energy.
const ASSUMED_NOISE: [f64; 3] = [0.0, 1e-4, 3e-3];

pub(crate) struct AdpcmEncoder {
    /// What turns a sample into units of a 16-bit one.
    scale: f32,
    /// For each channel, the two samples before the next block and those of it that have come.
    pending: Vec<Vec<f32>>,
}

/// One way to encode a run.
struct Trial {
    settings: RunSettings,
    codes: [f32; RUN_FRAMES],
    error: f32,
}

impl AdpcmEncoder {
    pub fn new(format: &Format) -> Self {
        let pending = vec![Vec::new(); format.channels.into()];
        Self { scale: FULL_SCALE / format.full_scale(), pending }
    }

    pub fn push(&mut self, channels: &[&[f32]], out: &mut dyn Write) -> io::Result<()> {
        for (pending, samples) in self.pending.iter_mut().zip(channels) {
            if pending.is_empty() {
                pending.extend(lead_in(samples).map(|sample| sample * self.scale));
            }
            pending.extend(samples.iter().map(|sample| sample * self.scale));
        }
        while self.pending[0].len() >= 2 + BLOCK_FRAMES {
            for pending in &mut self.pending {
                write_block(&pending[..2 + BLOCK_FRAMES], out)?;
                pending.drain(..BLOCK_FRAMES);
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        for pending in self.pending.iter().filter(|pending| pending.len() > 2) {
            write_block(pending, out)?;
        }
        Ok(())
    }
}

/// Makes up the two samples before a recording's first. Silence there would be a jump for a loop
/// that begins in mid-wave, and the large step that the jump needs would be heard at the seam.
fn lead_in(samples: &[f32]) -> impl Iterator<Item = f32> {
    let first = samples.first().copied();
    let slope = samples.get(1).zip(first).map_or(0.0, |(second, first)| second - first);
    first.into_iter().flat_map(move |first| [first - 2.0 * slope, first - slope])
}

/// `samples` begin with the two before the block. The last block may have too few.
fn write_block(samples: &[f32], out: &mut dyn Write) -> io::Result<()> {
    let mut block: Block = [[[0; 4]; LANES]; ROWS];
    for (run, own) in samples[2..].chunks(RUN_FRAMES).enumerate() {
        let words = encode_run(&samples[run * RUN_FRAMES..][..2 + own.len()]);
        for (row, word) in block.iter_mut().zip(words) {
            row[run] = word.to_le_bytes();
        }
    }
    out.write_all(block.as_flattened().as_flattened())
}

/// `samples` begin with the two before the run.
fn encode_run(samples: &[f32]) -> [u32; ROWS] {
    let mut words = [0; ROWS];
    if samples[2..].iter().all(|&sample| sample == 0.0) {
        return words;
    }
    let history = [samples[1], samples[0]].map(|sample| nearest_whole(sample) as i16);
    words[0] = u32::from(history[0] as u16) | u32::from(history[1] as u16) << 16;

    let trials = ASSUMED_NOISE.into_iter().flat_map(|noise| {
        let reflections = fit(samples, noise);
        let needed = step_for(samples, RunSettings::new(reflections, 0).weights());
        // The noise that is fed back may call for a larger step than the source alone does.
        [needed, needed + 3].map(|step| {
            let settings = RunSettings::new(reflections, step.min(STEPS.len() - 1) as u32);
            try_settings(&samples[2..], history.map(f32::from), settings)
        })
    });
    if let Some(best) = trials.min_by(|one, other| one.error.total_cmp(&other.error)) {
        words[1] = best.settings.0;
        for (word, codes) in words[HEADER_ROWS..].iter_mut().zip(best.codes.chunks(CODES_PER_WORD))
        {
            *word = codes.iter().rev().fold(0, |word, &code| word << 4 | code as i32 as u32 & 15);
        }
    }
    words
}

/// Returns the reflection coefficients that predict the samples best, as [`RunSettings`] holds
/// them. The first is found by Burg's method, and the second makes up for its rounding.
fn fit(samples: &[f32], noise: f64) -> [i32; 2] {
    let triples = || samples.windows(3).map(|three| array::from_fn(|at| f64::from(three[at])));
    let mut correlation = 0.0;
    let mut energy = f64::MIN_POSITIVE;
    for [earlier, latest, next] in triples() {
        correlation += latest * (earlier + next);
        energy += latest * latest + 0.5 * (earlier * earlier + next * next);
    }
    let first = reflection_index(correlation / (energy * (1.0 + noise)));

    let weight = f64::from(RunSettings::new([first, 0], 0).weights()[0]);
    let mut correlation = 0.0;
    let mut error_energy = f64::MIN_POSITIVE + 2.0 * noise * energy;
    for [earlier, latest, next] in triples() {
        let forward = next - weight * latest;
        let backward = earlier - weight * latest;
        correlation += 2.0 * forward * backward;
        error_energy += forward * forward + backward * backward;
    }
    [first, reflection_index(correlation / error_energy)]
}

fn reflection_index(reflection: f64) -> i32 {
    let share = 1.0 - (1.0 - reflection.abs().min(1.0)).sqrt();
    ((64.0 * share.copysign(reflection)).round() as i32).min(63)
}

/// The index of the smallest step that reaches every sample from its prediction.
fn step_for(samples: &[f32], weights: [f32; 2]) -> usize {
    let miss = |three: &[f32]| (three[2] - weights[0] * three[1] - weights[1] * three[0]).abs();
    let worst = samples.windows(3).map(miss).fold(0.0, f32::max);
    STEPS.partition_point(|step| step * REACH < worst).max(1)
}

/// Encodes each part with all its possible steps side by side, and goes on from the best.
fn try_settings(samples: &[f32], mut history: [f32; 2], settings: RunSettings) -> Trial {
    let weights = settings.weights();
    let mut trial = Trial { settings, codes: [0.0; RUN_FRAMES], error: 0.0 };
    for (part, samples) in samples.chunks(PART_FRAMES).enumerate() {
        let steps: [f32; LANES] = array::from_fn(|drop| settings.with_drop(part, drop).step(part));
        let inverses = steps.map(f32::recip);
        let mut latest = [history[0]; LANES];
        let mut earlier = [history[1]; LANES];
        let mut errors = [0.0; LANES];
        let mut codes = [[0.0; LANES]; PART_FRAMES];

        for (&sample, codes) in samples.iter().zip(&mut codes) {
            for drop in 0..LANES {
                let history = [latest[drop], earlier[drop]];
                let miss = sample - weights[1] * history[1] - weights[0] * history[0];
                codes[drop] = nearest_whole((miss * inverses[drop] - 0.5).clamp(-8.0, 7.0));
                earlier[drop] = latest[drop];
                latest[drop] = next_sample(codes[drop], steps[drop], weights, history);
                errors[drop] += (sample - latest[drop]) * (sample - latest[drop]);
            }
        }

        let best = (0..LANES).min_by(|&one, &other| errors[one].total_cmp(&errors[other]));
        let best = best.unwrap_or(0);
        trial.settings = trial.settings.with_drop(part, best);
        trial.error += errors[best];
        history = [latest[best], earlier[best]];
        for (code, codes) in trial.codes[part * PART_FRAMES..].iter_mut().zip(codes) {
            *code = codes[best];
        }
    }
    trial
}
