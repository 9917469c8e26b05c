//! Fills a device's buffer, whatever its length, rate, channel count and sample format.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cpal::{FromSample, Sample};

use super::health::OutputState;
use super::shared::{OutputId, Shared};
use super::types::Source;
use crate::layout::Frame;
use crate::rate_converter::RateConverter;
use crate::units::MAX_QUANTUM;

/// The length of the fade with which a device joins or leaves.
pub(super) const FADE_TIME: Duration = Duration::from_millis(10);
/// Samples are clamped to just under 1, because the integer formats cannot hold 1 itself.
const FULL_SCALE: f32 = 1.0 - f32::EPSILON;

/// The state of one output's audio callback.
pub(super) struct Callback {
    shared: Arc<Shared>,
    id: OutputId,
    device_rate: u32,
    /// This is `None` if the device runs at the source's rate.
    converter: Option<RateConverter>,
    fade_level: f32,
    state: Arc<OutputState>,
}

impl Callback {
    pub fn new(
        shared: Arc<Shared>,
        id: OutputId,
        device_rate: u32,
        state: Arc<OutputState>,
    ) -> Self {
        let format = shared.format();
        let converter = (format.rate != device_rate)
            .then(|| RateConverter::new(format.rate, device_rate, format.layout.channels()));
        // The first device plays from the engine's first frame. Any other joins in the middle of a
        // sound, and so fades in.
        let fade_level = if id == OutputId::FIRST_DEVICE { 1.0 } else { 0.0 };

        Self { shared, id, device_rate, converter, fade_level, state }
    }

    /// Fills an interleaved buffer from the source, or with silence if another output is active.
    /// `latency` is the time until the buffer begins to be heard.
    pub fn fill<T: Sample + FromSample<f32>>(
        &mut self,
        buffer: &mut [T],
        channels: usize,
        latency: Duration,
    ) {
        let began = Instant::now();
        let channels = channels.max(1);
        let shared = self.shared.clone();

        if let Some(mut lock) = shared.try_lock_source(self.id)
            && let Some(source) = lock.as_deref_mut()
        {
            self.play(source, buffer, channels, || latency.saturating_sub(began.elapsed()));
        } else {
            buffer.fill(T::EQUILIBRIUM);
        }

        let length = duration_of(buffer.len() / channels, self.device_rate);
        self.state.count_buffer(length, latency);
        if began.elapsed() > length.max(latency) {
            shared.count_late_buffer();
        }
    }

    /// `latency_now` gives the time that is left until the buffer begins to be heard.
    fn play<T: Sample + FromSample<f32>>(
        &mut self,
        source: &mut dyn Source,
        buffer: &mut [T],
        channels: usize,
        latency_now: impl Fn() -> Duration,
    ) {
        let layout = self.shared.format().layout;
        let fade_direction = if self.state.is_fading_out() { -1.0 } else { 1.0 };
        let fade_step = fade_direction / (FADE_TIME.as_secs_f32() * self.device_rate as f32);

        for (index, piece) in buffer.chunks_mut(MAX_QUANTUM * channels).enumerate() {
            let mut frames = [Frame::default(); MAX_QUANTUM];
            let frames = &mut frames[..piece.len() / channels];
            let latency = latency_now() + duration_of(index * MAX_QUANTUM, self.device_rate);
            self.pull(source, frames, latency);

            for (out, frame) in piece.chunks_mut(channels).zip(&*frames) {
                self.fade_level = (self.fade_level + fade_step).clamp(0.0, 1.0);
                let frame = layout.for_device(frame, channels);
                for (channel, out) in out.iter_mut().enumerate() {
                    let sample = frame.get(channel).map_or(0.0, |sample| sample * self.fade_level);
                    *out = T::from_sample(sample.clamp(-FULL_SCALE, FULL_SCALE));
                }
            }
        }
    }

    /// Gets frames at the device's rate.
    fn pull(&mut self, source: &mut dyn Source, frames: &mut [Frame], latency: Duration) {
        let Some(converter) = &mut self.converter else {
            source.fill(frames, latency);
            return;
        };

        // Frames that wait in the converter add to the latency of those that follow them.
        let source_rate = self.shared.format().rate;
        let mut waiting = converter.backlog();
        converter.fill(frames, |frames| {
            source.fill(frames, latency + duration_of(waiting, source_rate));
            waiting += frames.len();
        });
    }
}

pub(super) fn duration_of(frames: usize, rate: u32) -> Duration {
    Duration::from_secs(frames as u64) / rate.max(1)
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_1_SQRT_2;
    use std::f64::consts::TAU;

    use cpal::I24;

    use super::*;
    use crate::device::types::Format;
    use crate::layout::Layout;

    /// The same left and right samples on every frame.
    struct Steady([f32; 2]);

    impl Source for Steady {
        fn fill(&mut self, frames: &mut [Frame], _: Duration) {
            for frame in frames {
                frame[..2].copy_from_slice(&self.0);
            }
        }
    }

    /// A 1 kHz sine on the left.
    struct Tone {
        frame: u64,
    }

    impl Source for Tone {
        fn fill(&mut self, frames: &mut [Frame], _: Duration) {
            for frame in frames {
                frame[0] = (self.frame as f64 * 1000.0 / 48_000.0 * TAU + 0.1).sin() as f32;
                self.frame += 1;
            }
        }
    }

    fn active_callback(source: impl Source, id: OutputId, device_rate: u32) -> Callback {
        let format = Format { rate: 48_000, layout: Layout::Stereo, buffer: 512 };
        let shared = Shared::new(source, format);
        shared.activate(id);
        Callback::new(Arc::new(shared), id, device_rate, Arc::default())
    }

    fn thousand_frames<T>(mut callback: Callback, channels: usize) -> Vec<T>
    where
        T: Sample + FromSample<f32>,
    {
        let mut buffer = vec![T::EQUILIBRIUM; 1000 * channels];
        callback.fill(&mut buffer, channels, Duration::ZERO);
        buffer
    }

    fn steady(frame: [f32; 2]) -> Callback {
        active_callback(Steady(frame), OutputId::FIRST_DEVICE, 48_000)
    }

    #[test]
    fn a_later_device_at_another_rate_fades_in_at_the_same_pitch() {
        for (rate, cycles) in [(22_050, 999), (44_100, 1000), (96_000, 1000)] {
            let mut callback =
                active_callback(Tone { frame: 0 }, OutputId::FIRST_DEVICE.next(), rate);
            let mut second = vec![0.0_f32; 2 * rate as usize];
            callback.fill(&mut second, 2, Duration::ZERO);

            let left: Vec<f32> = second.into_iter().step_by(2).collect();
            let crossings = left[20..].windows(2).filter(|pair| pair[0] >= 0.0 && pair[1] < 0.0);
            assert_eq!(crossings.count(), cycles);
            assert!(left[..rate as usize / 1000].iter().all(|sample| sample.abs() < 0.1));
        }
    }

    #[test]
    fn any_channel_count_gets_the_front_pair() {
        let surround: Vec<f32> = thousand_frames(steady([0.25, -0.5]), 6);
        assert_eq!(surround[5994..], [0.25, -0.5, 0.0, 0.0, 0.0, 0.0]);

        let mono: Vec<f32> = thousand_frames(steady([0.5 * FRAC_1_SQRT_2; 2]), 1);
        assert!((mono[999] - 0.5).abs() < 1e-6);
    }

    #[test]
    fn integer_formats_clip_and_never_wrap() {
        assert_eq!(thousand_frames::<i16>(steady([3.0, -0.5]), 2)[..2], [i16::MAX, -16_384]);
        assert_eq!(thousand_frames::<u8>(steady([0.0, -3.0]), 2)[..2], [128, 1]);

        let packed: Vec<I24> = thousand_frames(steady([3.0, 0.5]), 2);
        assert_eq!([packed[0].inner(), packed[1].inner()], [8_388_607, 1 << 22]);
    }

    #[test]
    fn closing_fades_out() {
        let callback = steady([1.0; 2]);
        callback.state.begin_fade_out();

        let left: Vec<f32> = thousand_frames(callback, 2).into_iter().step_by(2).collect();
        assert!(left[0] > 0.99);
        assert_eq!(left[481], 0.0);
        assert!(left.windows(2).all(|pair| pair[0] - pair[1] < 0.003));
    }

    #[test]
    fn an_output_that_is_not_active_plays_silence() {
        let callback = steady([1.0; 2]);
        callback.shared.activate(OutputId::NULL);
        assert_eq!(thousand_frames::<f32>(callback, 2), [0.0; 2000]);
    }
}
