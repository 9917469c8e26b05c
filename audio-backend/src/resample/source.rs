//! The samples that the resampler reads, including those beyond a clip's ends.

use std::ops::Range;

use super::edges::copy_with_edges;

/// One channel that can be read at any index. Beyond its ends, the samples are predicted.
pub(crate) trait SampleSource {
    /// Returns as many samples as `scratch` holds, from the index `first` on. They are copied into
    /// `scratch` only if they are not already contiguous.
    fn slice<'a>(&'a self, first: i64, scratch: &'a mut [f32]) -> &'a [f32];
}

/// A channel that is all in memory.
pub(crate) struct MemoryChannel<'a> {
    samples: &'a [f32],
    loop_points: Option<Range<usize>>,
    /// Once the loop has wrapped, what precedes its start is its own end and not the intro.
    has_wrapped: bool,
}

impl<'a> MemoryChannel<'a> {
    /// A channel that plays once.
    #[inline]
    pub fn once(samples: &'a [f32]) -> Self {
        Self { samples, loop_points: None, has_wrapped: false }
    }

    /// A channel that repeats `loop_points`.
    #[inline]
    pub fn looping(samples: &'a [f32], loop_points: Range<usize>, has_wrapped: bool) -> Self {
        Self { samples, loop_points: Some(loop_points), has_wrapped }
    }

    /// The indices that are read as they are, with no wrapping or prediction.
    #[inline]
    fn direct_range(&self) -> Range<i64> {
        match &self.loop_points {
            None => 0..self.samples.len() as i64,
            Some(points) if self.has_wrapped => points.start as i64..points.end as i64,
            Some(points) => 0..points.end as i64,
        }
    }

    #[cold]
    fn copy_across_edge(&self, first: i64, direct: Range<i64>, scratch: &mut [f32]) {
        let read = |index: i64| {
            let index = match &self.loop_points {
                Some(points) if !direct.contains(&index) => {
                    let length = points.len().max(1) as i64;
                    points.start + (index - points.start as i64).rem_euclid(length) as usize
                }
                _ => index as usize,
            };
            self.samples.get(index).copied().unwrap_or(0.0)
        };
        match self.loop_points {
            None => copy_with_edges(first, direct.end, read, scratch),
            Some(_) if !self.has_wrapped => copy_with_edges(first, i64::MAX, read, scratch),
            Some(_) => {
                for (sample, index) in scratch.iter_mut().zip(first..) {
                    *sample = read(index);
                }
            }
        }
    }
}

impl SampleSource for MemoryChannel<'_> {
    #[inline]
    fn slice<'a>(&'a self, first: i64, scratch: &'a mut [f32]) -> &'a [f32] {
        let direct = self.direct_range();
        if direct.start <= first && first + scratch.len() as i64 <= direct.end {
            let first = first as usize;
            return self.samples.get(first..first + scratch.len()).unwrap_or_default();
        }
        self.copy_across_edge(first, direct, scratch);
        scratch
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLES: &[f32] = &[0.0, 1.0, 2.0, 3.0, 4.0];

    #[test]
    fn a_loop_does_not_begin_with_its_own_end() {
        let mut samples = [0.0; 100];
        samples[99] = 1.0;
        let channel = MemoryChannel::looping(&samples, 0..100, false);
        assert_eq!(channel.slice(-2, &mut [9.0; 4]), [0.0; 4]);
    }

    #[test]
    fn a_loop_follows_its_intro_at_first_and_its_own_end_later() {
        let first_pass = MemoryChannel::looping(SAMPLES, 2..4, false);
        assert_eq!(first_pass.slice(1, &mut [0.0; 5]), [1.0, 2.0, 3.0, 2.0, 3.0]);

        let later_pass = MemoryChannel::looping(SAMPLES, 2..4, true);
        assert_eq!(later_pass.slice(1, &mut [0.0; 5]), [3.0, 2.0, 3.0, 2.0, 3.0]);
    }
}
