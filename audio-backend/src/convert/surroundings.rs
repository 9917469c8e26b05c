//! What the filter finds where it reaches past either end of a stretch.
//!
//! That is the rest of the take, continued past its own ends by linear prediction. Around a loop it
//! is the loop's other end instead, unless that would ring in a take that is played once, as an
//! attack on the first frame would ring in the silence of the last.

use std::ops::Range;

use super::filter::Filter;
use crate::resample::{FITTED, predict};

/// By what factor of energy a loop's other end may ring more than the take's own continuation, and
/// still be chosen. Loop points inside a take show that it is meant to loop, whereas most takes
/// without them never do.
const RINGING_ALLOWED_IN_INNER_LOOP: f32 = 100.0;
const RINGING_ALLOWED_IN_WHOLE_TAKE: f32 = 2.0;

type Channels = Vec<Vec<f32>>;

pub(super) struct Surroundings {
    stretch: Range<usize>,
    /// For each channel, the `reach` samples on that side of the stretch.
    before: Channels,
    after: Channels,
    reach: usize,
}

impl Surroundings {
    /// The surroundings of a stretch in a take of `frames` that is played straight through.
    pub fn in_take<E>(
        stretch: Range<usize>,
        frames: usize,
        reach: usize,
        read: &mut impl FnMut(Range<usize>) -> Result<Channels, E>,
    ) -> Result<Self, E> {
        // Where the take ends within reach, the prediction needs the samples next to that end.
        let first = stretch.start.saturating_sub(reach);
        let mut before = read(first..frames.min(stretch.start + FITTED))?;
        for samples in &mut before {
            samples.reverse();
            continue_from(samples, samples.len() - (stretch.start - first), reach);
            samples.reverse();
        }

        let first = stretch.end.saturating_sub(FITTED);
        let mut after = read(first..frames.min(stretch.end + reach))?;
        for samples in &mut after {
            continue_from(samples, stretch.end - first, reach);
        }
        Ok(Self { stretch, before, after, reach })
    }

    /// The surroundings of a stretch that may be looped.
    pub fn of_loop<E>(
        stretch: Range<usize>,
        frames: usize,
        filter: &Filter,
        read: &mut impl FnMut(Range<usize>) -> Result<Channels, E>,
    ) -> Result<Self, E> {
        let reach = filter.reach();
        let mut surroundings = Self::in_take(stretch.clone(), frames, reach, read)?;
        let allowed = if stretch.len() == frames {
            RINGING_ALLOWED_IN_WHOLE_TAKE
        } else {
            RINGING_ALLOWED_IN_INNER_LOOP
        };
        let choose = |inside: &[f32], own: &mut Vec<f32>, other_end: &[f32]| {
            if filter.ringing(inside, other_end) <= allowed * filter.ringing(inside, own) {
                *own = other_end.into();
            }
        };

        let length = filter.ringing_length();
        let known = length.min(stretch.len());
        let starts = read(stretch.start..stretch.start + known)?;
        let ends = read(stretch.end - known..stretch.end)?;
        for (channel, (start, end)) in starts.iter().zip(&ends).enumerate() {
            // Each of these runs from its end of the loop inward, round and round a short loop.
            let from_start: Vec<f32> = start.iter().copied().cycle().take(length).collect();
            let from_end: Vec<f32> = end.iter().copied().rev().cycle().take(length).collect();
            choose(&reversed(&from_end), &mut surroundings.after[channel], &from_start[..reach]);

            let before = &mut surroundings.before[channel];
            before.reverse();
            choose(&reversed(&from_start), before, &from_end[..reach]);
            before.reverse();
        }
        Ok(surroundings)
    }

    /// Reads `frames`, which count from the stretch's start, with the filter's reach on each side.
    pub fn read_around<E>(
        &self,
        frames: Range<usize>,
        read: &mut impl FnMut(Range<usize>) -> Result<Channels, E>,
    ) -> Result<Channels, E> {
        let start = frames.start.saturating_sub(self.reach);
        let end = (frames.end + self.reach).min(self.stretch.len());
        let mut channels = read(self.stretch.start + start..self.stretch.start + end)?;
        for (channel, samples) in channels.iter_mut().enumerate() {
            let before = &self.before[channel][frames.start - start..];
            let after = &self.after[channel][..frames.end + self.reach - end];
            *samples = [before, samples, after].concat();
        }
        Ok(channels)
    }
}

/// Leaves the `length` samples from `first` on, and predicts those that are missing.
fn continue_from(samples: &mut Vec<f32>, first: usize, length: usize) {
    let known = samples[samples.len().saturating_sub(FITTED)..].to_vec();
    samples.drain(..first);
    let missing = length - samples.len();
    samples.extend(predict(known.into_iter()).take(missing));
}

fn reversed(samples: &[f32]) -> Vec<f32> {
    samples.iter().rev().copied().collect()
}
