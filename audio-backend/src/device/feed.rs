//! Fills a device's buffer, whatever its length, rate, channel count and sample format.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cpal::{FromSample, Sample};

use super::{Source, Status};
use crate::{Frame, MAX_QUANTUM, RateConverter};

pub(super) const CLOSING_FADE: Duration = Duration::from_millis(10);
/// Just under 1, which the narrowest whole-number formats cannot hold.
const FULL_SCALE: f32 = 1.0 - f32::EPSILON;

pub(super) struct Feed<S> {
    source: S,
    source_rate: u32,
    device_rate: u32,
    converter: Option<RateConverter>,
    level: f32,
    status: Arc<Status>,
}

impl<S: Source> Feed<S> {
    pub fn new(source: S, source_rate: u32, device_rate: u32, status: Arc<Status>) -> Self {
        let converter = (source_rate != device_rate)
            .then(|| RateConverter::new(source_rate, device_rate, source.layout().channels()));
        Self { source, source_rate, device_rate, converter, level: 1.0, status }
    }

    pub fn fill<T: Sample + FromSample<f32>>(
        &mut self,
        buffer: &mut [T],
        channels: usize,
        latency: Duration,
    ) {
        let (began, channels) = (Instant::now(), channels.max(1));
        let fade = match self.status.closing.load(Relaxed) {
            true => 1.0 / (CLOSING_FADE.as_secs_f32() * self.device_rate as f32),
            false => 0.0,
        };
        for (index, piece) in buffer.chunks_mut(MAX_QUANTUM * channels).enumerate() {
            let mut frames = [Frame::default(); MAX_QUANTUM];
            let frames = &mut frames[..piece.len() / channels];
            let heard_in = latency + duration(index * MAX_QUANTUM, self.device_rate);
            self.pull(frames, heard_in.saturating_sub(began.elapsed()));
            for (out, frame) in piece.chunks_mut(channels).zip(&*frames) {
                self.level = (self.level - fade).max(0.0);
                let frame = self.source.layout().for_device(frame, channels);
                for (channel, out) in out.iter_mut().enumerate() {
                    let sample = frame.get(channel).map_or(0.0, |sample| sample * self.level);
                    *out = T::from_sample(sample.clamp(-FULL_SCALE, FULL_SCALE));
                }
            }
        }
        let length = duration(buffer.len() / channels, self.device_rate);
        self.status.lead.store((latency + length).as_nanos() as u64, Relaxed);
        self.status.late_buffers.fetch_add(u64::from(began.elapsed() > length.max(latency)), Relaxed);
    }

    fn pull(&mut self, frames: &mut [Frame], latency: Duration) {
        let Some(converter) = &mut self.converter else { return self.source.fill(frames, latency) };
        let mut ahead = converter.backlog();
        converter.fill(frames, |frames| {
            self.source.fill(frames, latency + duration(ahead, self.source_rate));
            ahead += frames.len();
        });
    }
}

pub(super) fn duration(frames: usize, rate: u32) -> Duration {
    Duration::from_secs(frames as u64) / rate.max(1)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;

    use cpal::I24;

    use super::*;

    struct Steady([f32; 2]);

    impl Source for Steady {
        fn layout(&self) -> crate::Layout {
            crate::Layout::Stereo
        }

        fn fill(&mut self, frames: &mut [Frame], _: Duration) {
            frames.iter_mut().for_each(|frame| frame[..2].copy_from_slice(&self.0));
        }
    }

    fn played<T: Sample + FromSample<f32>>(frame: [f32; 2], channels: usize, closing: bool) -> Vec<T> {
        let status = Arc::new(Status { closing: closing.into(), ..Status::default() });
        let mut buffer = vec![T::EQUILIBRIUM; 1000 * channels];
        Feed::new(Steady(frame), 48_000, 48_000, status).fill(&mut buffer, channels, Duration::ZERO);
        buffer
    }

    #[test]
    fn any_channel_count_gets_the_front_pair() {
        assert_eq!(played::<f32>([0.25, -0.5], 6, false)[5994..], [0.25, -0.5, 0.0, 0.0, 0.0, 0.0]);
        assert!((played::<f32>([0.5 * FRAC_1_SQRT_2; 2], 1, false)[999] - 0.5).abs() < 1e-6);
    }

    #[test]
    fn whole_number_formats_clip_and_never_wrap() {
        assert_eq!(played::<i16>([3.0, -0.5], 2, false)[..2], [i16::MAX, -16_384]);
        assert_eq!(played::<u8>([0.0, -3.0], 2, false)[..2], [128, 1]);
        assert_eq!(
            played::<I24>([3.0, 0.5], 2, false)[..2].iter().map(|s| s.inner()).collect::<Vec<_>>(),
            [8_388_607, 1 << 22]
        );
    }

    #[test]
    fn closing_fades_out() {
        let left: Vec<f32> = played([1.0; 2], 2, true).into_iter().step_by(2).collect();
        assert!(left[0] > 0.99 && left[481] == 0.0 && left.windows(2).all(|pair| pair[0] - pair[1] < 0.003));
    }
}
