use crate::kernels::Simd;
use crate::resample::{Held, ONE, Quality, Resampler};
use crate::{Frame, MAX_QUANTUM};

/// Takes a stream of frames from one rate to another, for a device that cannot run at the engine's.
pub struct RateConverter {
    resampler: Resampler,
    step: u64,
    /// Half the filter's length.
    reach: usize,
    /// Within `history`.
    position: u64,
    history: Vec<Vec<f32>>,
    filled: usize,
}

impl RateConverter {
    pub fn new(from: u32, to: u32, channels: usize) -> Self {
        let resampler = Resampler::new(Quality::High, Simd::best());
        let step = (u64::from(from) << 32) / u64::from(to.max(1));
        let reach = resampler.taps(step) / 2;
        let room = 2 * reach + 2 * MAX_QUANTUM * (step.div_ceil(ONE) as usize + 1);
        let history = vec![vec![0.0; room]; channels];
        Self { resampler, step, reach, position: (reach as u64) << 32, history, filled: reach }
    }

    /// Frames that have been taken from the source and not yet given out.
    pub fn backlog(&self) -> usize {
        self.filled.saturating_sub((self.position >> 32) as usize)
    }

    /// Fills `out`, asking `source` for frames as they are needed.
    pub fn fill(&mut self, out: &mut [Frame], mut source: impl FnMut(&mut [Frame])) {
        for out in out.chunks_mut(MAX_QUANTUM) {
            let end = self.position + out.len() as u64 * self.step;
            while self.filled <= (end >> 32) as usize + self.reach {
                let mut frames = [Frame::default(); MAX_QUANTUM];
                source(&mut frames);
                for (side, history) in self.history.iter_mut().enumerate() {
                    history[self.filled..]
                        .iter_mut()
                        .zip(&frames)
                        .for_each(|(kept, frame)| *kept = frame[side]);
                }
                self.filled += MAX_QUANTUM;
            }
            let spent = (end >> 32) as usize - self.reach;
            for (side, history) in self.history.iter_mut().enumerate() {
                let source = Held { samples: history, looped: None, has_wrapped: false };
                let samples = self.resampler.read(&source, self.position, self.step, out.len());
                out.iter_mut().zip(samples).for_each(|(frame, sample)| frame[side] = *sample);
                history.copy_within(spent..self.filled, 0);
            }
            (self.position, self.filled) = (end - ((spent as u64) << 32), self.filled - spent);
        }
    }
}
