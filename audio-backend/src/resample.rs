//! Chooses the filter for a playback speed, and feeds it from a clip.

use std::ops::Range;
use std::sync::OnceLock;

pub(crate) use crate::kernels::SincTable;

use crate::MAX_QUANTUM;
use crate::kernels::{Aligned, CUBIC_TAPS, LANES, OVERREAD, Simd};

/// A step of one source frame for each output frame.
pub(crate) const ONE: u64 = 1 << 32;
/// Longer steps are shortened to this, so that eight frames always fit the window.
pub(crate) const LONGEST_STEP: u64 = 2048 * ONE;
const WINDOW: usize = 16_384;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quality {
    /// A band-limited sinc.
    #[default]
    High,
    /// A cubic, which lets some aliasing through.
    Fast,
}

/// Tables by the longest step that each serves.
///
/// At 48 kHz, a source frequency or image `f` (in cycles per source frame) is harmless while `f * step`
/// lands between 20 and 28 kHz. So just under a step of 1 the filter can be bright, below that it must
/// be steep, and above 1 it must close in with the step.
fn bands() -> &'static [(u64, SincTable)] {
    static BANDS: OnceLock<Vec<(u64, SincTable)>> = OnceLock::new();
    BANDS.get_or_init(|| {
        let near_one = [
            (0.7, 32, 0.42),
            (0.825, 24, 0.395),
            (0.955, 16, 0.45),
            (1.04, 16, 0.395),
            (1.125, 16, 0.383),
        ];
        let stretched = (1..=16).map(|index| {
            let step = 1.125 * libm::exp2(f64::from(index) / 4.0);
            (step, ((16.5 * step) as usize).next_multiple_of(LANES), 0.42 / step)
        });
        let band = |(step, taps, cutoff): (f64, usize, f64)| {
            ((step * ONE as f64) as u64, SincTable::new(taps, cutoff))
        };
        near_one.into_iter().chain(stretched).map(band).collect()
    })
}

/// One channel, at any index. Beyond the ends of what does not loop lies its own reflection: silence there
/// would dent the first and last frames, and so every join.
pub(crate) trait Samples {
    /// As many samples as `copy` holds, from `first` on. They need not be copied into it.
    fn stretch<'a>(&'a self, first: i64, copy: &'a mut [f32]) -> &'a [f32];
}

/// A channel in memory.
pub(crate) struct Held<'a> {
    pub samples: &'a [f32],
    pub looped: Option<Range<usize>>,
    /// Once it has, the loop's end comes before its start, and not what leads into it.
    pub has_wrapped: bool,
}

pub(crate) fn mirrored(index: i64, frames: usize) -> usize {
    let period = (2 * frames as i64 - 2).max(1);
    let index = if (0..frames as i64).contains(&index) { index } else { index.rem_euclid(period) };
    index.min(period - index) as usize
}

impl Samples for Held<'_> {
    #[inline]
    fn stretch<'a>(&'a self, first: i64, copy: &'a mut [f32]) -> &'a [f32] {
        let plain = self.looped.as_ref().map_or(
            0..self.samples.len(),
            |looped| if self.has_wrapped { looped.start } else { 0 }..looped.end,
        );
        let plain = plain.start as i64..plain.end as i64;
        if plain.start <= first && first + copy.len() as i64 <= plain.end {
            return self
                .samples
                .get(first as usize..first as usize + copy.len())
                .unwrap_or_default();
        }
        self.copy_around_edge(first, plain, copy);
        copy
    }
}

impl Held<'_> {
    #[cold]
    fn copy_around_edge(&self, first: i64, plain: Range<i64>, copy: &mut [f32]) {
        for (sample, index) in copy.iter_mut().zip(first..) {
            let index = match &self.looped {
                _ if plain.contains(&index) => index as usize,
                Some(looped) if index >= plain.end || plain.start == looped.start as i64 => {
                    looped.start
                        + (index - looped.start as i64).rem_euclid(looped.len().max(1) as i64)
                            as usize
                }
                _ => mirrored(index, self.samples.len()),
            };
            *sample = self.samples.get(index).copied().unwrap_or(0.0);
        }
    }
}

pub(crate) struct Resampler {
    simd: Simd,
    /// Empty for the cubic.
    bands: &'static [(u64, SincTable)],
    /// A copy of the source around an edge.
    window: Vec<f32>,
    out: Box<Aligned<[[f32; LANES]; MAX_QUANTUM / LANES + 1]>>,
}

impl Resampler {
    pub fn new(quality: Quality, simd: Simd) -> Self {
        let bands = if quality == Quality::High { bands() } else { &[] };
        Self { simd, bands, window: vec![0.0; WINDOW], out: Box::new(Aligned([[0.0; LANES]; _])) }
    }

    fn table(&self, step: u64) -> Option<&'static SincTable> {
        self.bands
            .iter()
            .find(|(longest, _)| step <= *longest)
            .or(self.bands.last())
            .map(|(_, table)| table)
    }

    /// How many source frames the filter for `step` reads for one output frame.
    pub fn taps(&self, step: u64) -> usize {
        self.table(step).map_or(CUBIC_TAPS, SincTable::taps)
    }

    /// Up to [`MAX_QUANTUM`] frames of `source`, from `position` on.
    pub fn read<'a>(
        &'a mut self,
        source: &'a impl Samples,
        position: u64,
        step: u64,
        frames: usize,
    ) -> &'a [f32] {
        let (step, frames) = (step.clamp(1, LONGEST_STEP), frames.min(MAX_QUANTUM));
        if step == ONE && position.is_multiple_of(ONE) {
            return source.stretch((position >> 32) as i64, &mut self.window[..frames]);
        }
        let table = self.table(step);
        let taps = table.map_or(CUBIC_TAPS, SincTable::taps);
        let groups = frames.div_ceil(LANES);
        let fitting = if step <= 64 * ONE { groups.max(1) } else { 1 };
        for (index, out) in self.out.0[..groups].chunks_mut(fitting).enumerate() {
            let position = position + (index * fitting * LANES) as u64 * step;
            let phase = position % ONE;
            let length =
                ((phase + (out.len() * LANES - 1) as u64 * step) >> 32) as usize + taps + OVERREAD;
            let first = (position >> 32) as i64 + 1 - taps as i64 / 2;
            self.simd.resample(
                table,
                source.stretch(first, &mut self.window[..length]),
                phase,
                step,
                out,
            );
        }
        &self.out.0.as_flattened()[..frames]
    }
}
