//! Fills a device's buffer, whatever its length, rate, channel count and sample format.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use cpal::{FromSample, Sample};

use super::Source;
use super::shared::{FIRST_STREAM, Pulse, Stage};
use crate::{Frame, MAX_QUANTUM, RateConverter};

pub(super) const FADE: Duration = Duration::from_millis(10);
/// Just under 1, which the narrowest whole-number formats cannot hold.
const FULL_SCALE: f32 = 1.0 - f32::EPSILON;

pub(super) struct Feed {
    stage: Arc<Stage>,
    turn: u64,
    rate: u32,
    converter: Option<RateConverter>,
    level: f32,
    pulse: Arc<Pulse>,
}

impl Feed {
    /// `rate` is the device's.
    pub fn new(stage: Arc<Stage>, turn: u64, rate: u32, pulse: Arc<Pulse>) -> Self {
        let format = stage.format;
        let converter = (format.rate != rate)
            .then(|| RateConverter::new(format.rate, rate, format.layout.channels()));
        // The first device has the world's first frame, and any other comes in the middle of something.
        Self {
            level: if turn == FIRST_STREAM { 1.0 } else { 0.0 },
            stage,
            turn,
            rate,
            converter,
            pulse,
        }
    }

    /// With silence, when it is another's turn.
    pub fn fill<T: Sample + FromSample<f32>>(
        &mut self,
        buffer: &mut [T],
        channels: usize,
        latency: Duration,
    ) {
        let (began, channels, stage) = (Instant::now(), channels.max(1), self.stage.clone());
        match (stage.turn() == self.turn).then(|| stage.source.try_lock()).flatten().as_deref_mut()
        {
            Some(Some(source)) => self
                .play(&mut **source, buffer, channels, || latency.saturating_sub(began.elapsed())),
            _ => buffer.fill(T::EQUILIBRIUM),
        }
        let length = duration(buffer.len() / channels, self.rate);
        self.pulse.lead.store((latency + length).as_nanos() as u64, Relaxed);
        self.pulse.asked.fetch_add(length.as_nanos() as u64, Relaxed);
        stage.late_buffers.fetch_add(u64::from(began.elapsed() > length.max(latency)), Relaxed);
    }

    fn play<T: Sample + FromSample<f32>>(
        &mut self,
        source: &mut dyn Source,
        buffer: &mut [T],
        channels: usize,
        latency: impl Fn() -> Duration,
    ) {
        let fade = (if self.pulse.is_fading.load(Relaxed) { -1.0 } else { 1.0 })
            / (FADE.as_secs_f32() * self.rate as f32);
        for (index, piece) in buffer.chunks_mut(MAX_QUANTUM * channels).enumerate() {
            let mut frames = [Frame::default(); MAX_QUANTUM];
            let frames = &mut frames[..piece.len() / channels];
            self.pull(source, frames, latency() + duration(index * MAX_QUANTUM, self.rate));
            for (out, frame) in piece.chunks_mut(channels).zip(&*frames) {
                self.level = (self.level + fade).clamp(0.0, 1.0);
                let frame = self.stage.format.layout.for_device(frame, channels);
                for (channel, out) in out.iter_mut().enumerate() {
                    let sample = frame.get(channel).map_or(0.0, |sample| sample * self.level);
                    *out = T::from_sample(sample.clamp(-FULL_SCALE, FULL_SCALE));
                }
            }
        }
    }

    fn pull(&mut self, source: &mut dyn Source, frames: &mut [Frame], latency: Duration) {
        let Some(converter) = &mut self.converter else { return source.fill(frames, latency) };
        let mut ahead = converter.backlog();
        converter.fill(frames, |frames| {
            source.fill(frames, latency + duration(ahead, self.stage.format.rate));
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
        fn fill(&mut self, frames: &mut [Frame], _: Duration) {
            frames.iter_mut().for_each(|frame| frame[..2].copy_from_slice(&self.0));
        }
    }

    struct Tone(u64);

    impl Source for Tone {
        fn fill(&mut self, frames: &mut [Frame], _: Duration) {
            for frame in frames {
                frame[0] =
                    (self.0 as f64 * 1000.0 / 48_000.0 * std::f64::consts::TAU + 0.1).sin() as f32;
                self.0 += 1;
            }
        }
    }

    fn feed(source: impl Source, turn: u64, rate: u32) -> Feed {
        let stage = Stage::new(
            source,
            crate::device::Format { rate: 48_000, layout: crate::Layout::Stereo, buffer: 512 },
        );
        stage.give_turn(turn);
        Feed::new(stage.into(), turn, rate, Arc::default())
    }

    fn played<T: Sample + FromSample<f32>>(
        frame: [f32; 2],
        channels: usize,
        is_fading: bool,
    ) -> Vec<T> {
        let (mut feed, mut buffer) =
            (feed(Steady(frame), FIRST_STREAM, 48_000), vec![T::EQUILIBRIUM; 1000 * channels]);
        feed.pulse.is_fading.store(is_fading, Relaxed);
        feed.fill(&mut buffer, channels, Duration::ZERO);
        buffer
    }

    #[test]
    fn a_later_device_at_another_rate_fades_in_at_the_same_pitch() {
        for rate in [22_050, 44_100, 96_000] {
            let mut second = vec![0.0_f32; 2 * rate as usize];
            feed(Tone(0), FIRST_STREAM + 1, rate).fill(&mut second, 2, Duration::ZERO);
            let left = Vec::from_iter(second.into_iter().step_by(2));
            assert_eq!(
                left[20..].windows(2).filter(|pair| pair[0] >= 0.0 && pair[1] < 0.0).count(),
                if rate == 22_050 { 999 } else { 1000 }
            );
            assert!(left[..rate as usize / 1000].iter().all(|sample| sample.abs() < 0.1));
        }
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
        assert!(
            left[0] > 0.99
                && left[481] == 0.0
                && left.windows(2).all(|pair| pair[0] - pair[1] < 0.003)
        );
    }
}
