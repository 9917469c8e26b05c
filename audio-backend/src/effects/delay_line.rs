//! A ring of one channel's past samples.

use crate::buffer::silence;
use crate::kernels::Simd;
use crate::ramp::Segment;
use crate::units::flush_denormal;

pub(super) struct DelayLine {
    samples: Vec<f32>,
    /// Where the next sample goes.
    next: usize,
}

impl DelayLine {
    /// The line reaches back by `frames`, and no more than that is written at a time.
    pub fn new(frames: usize) -> Self {
        Self { samples: silence(frames.max(1)), next: 0 }
    }

    pub fn frames(&self) -> usize {
        self.samples.len()
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }

    pub fn write(&mut self, samples: &[f32]) {
        let (before_wrap, after_wrap) = samples.split_at(samples.len().min(self.room(self.next)));
        for (first, part) in [(self.next, before_wrap), (0, after_wrap)] {
            for (kept, &sample) in self.samples[first..].iter_mut().zip(part) {
                *kept = flush_denormal(sample);
            }
        }
        self.next = (self.next + samples.len()) % self.frames();
    }

    /// Adds to `out` what begins `back` frames before the next write. That must not be fewer than
    /// `out` has.
    pub fn add_to(&self, out: &mut [f32], back: usize, gain: Segment, simd: Simd) {
        if gain == Segment::ZERO {
            return;
        }
        let first = self.index_of(back);
        let slope = gain.slope(out.len());
        let (before_wrap, after_wrap) = out.split_at_mut(out.len().min(self.room(first)));
        simd.accumulate(before_wrap, &self.samples[first..], gain.start(), slope);
        if !after_wrap.is_empty() {
            let gain = gain.start() + slope * before_wrap.len() as f32;
            simd.accumulate(after_wrap, &self.samples, gain, slope);
        }
    }

    /// The sound `back` frames before the next write, between samples. That must be at least 2.
    #[inline]
    pub fn between(&self, back: f32) -> f32 {
        let whole = back as usize;
        let t = back - whole as f32;
        let [y0, y1, y2, y3] = [0, 1, 2, 3].map(|tap| self.samples[self.index_of(whole + tap - 1)]);
        // This is a Catmull-Rom spline.
        let cubic = 3.0 * (y1 - y2) + (y3 - y0);
        let quadratic = (y0 - y1) + (y2 - y1) - cubic;
        y1 + 0.5 * t * ((y2 - y0) + t * (quadratic + t * cubic))
    }

    #[inline]
    fn index_of(&self, back: usize) -> usize {
        let index = self.next + self.frames() - back.min(self.frames());
        if index >= self.frames() { index - self.frames() } else { index }
    }

    fn room(&self, first: usize) -> usize {
        self.frames() - first
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_and_reads_wrap_round_the_ring() {
        let mut line = DelayLine::new(5);
        line.write(&[1.0, 2.0, 3.0]);
        line.write(&[4.0, 5.0, 6.0, 7.0]);

        let mut out = [0.0; 4];
        line.add_to(&mut out, 5, Segment::between([1.0, 5.0]), Simd::SCALAR);
        assert_eq!(out, [3.0, 8.0, 15.0, 24.0]);
        assert_eq!(line.between(2.25), 5.75);
    }
}
