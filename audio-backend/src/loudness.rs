//! Measures loudness and true peak, as ITU-R BS.1770 and EBU R 128 define them.

use std::ops::RangeInclusive;

use ebur128::{Channel, EbuR128, Mode};

use crate::buffer::PlanarBuffer;
use crate::clip::Clip;
use crate::decode::DecodeError;
use crate::layout::{Frame, Layout, MAX_CHANNELS};
use crate::units::MAX_QUANTUM;

/// The readings are worked out once in each step.
const STEP_MS: u32 = 100;
const MOMENTARY_STEPS: usize = 4;
const SHORT_TERM_STEPS: usize = 30;

/// How loud a sound is. A figure is negative infinity for silence.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loudness {
    /// The loudness of the last 400 ms, in LUFS.
    pub momentary: f32,
    /// The loudness of the last 3 s, in LUFS.
    pub short_term: f32,
    /// The loudness of all that has been measured, without its silences, in LUFS.
    pub integrated: f32,
    /// The highest peak so far, between the samples too, in dBTP.
    pub true_peak: f32,
}

impl Default for Loudness {
    fn default() -> Self {
        [f32::NEG_INFINITY; 4].into()
    }
}

/// The figures are in the order of the fields.
#[doc(hidden)]
impl From<[f32; 4]> for Loudness {
    fn from([momentary, short_term, integrated, true_peak]: [f32; 4]) -> Self {
        Self { momentary, short_term, integrated, true_peak }
    }
}

/// Once it is made, a meter allocates nothing.
pub struct LoudnessMeter {
    meter: EbuR128,
    layout: Layout,
    step_frames: usize,
    frames: usize,
    /// How many of the latest frames have been digital silence.
    silent_frames: usize,
    /// The silent frames of this step that `meter` has not been given.
    withheld_frames: usize,
    /// A ring of the mean powers of the latest steps. Adding these up is far quicker than having
    /// `meter` go through three seconds of samples.
    powers: [f64; SHORT_TERM_STEPS],
    reading: Loudness,
}

impl LoudnessMeter {
    /// The rates at which the filters that weigh the sound can be built.
    pub const RATES: RangeInclusive<u32> = 8000..=768_000;

    /// Returns `None` if the rate is not among [`Self::RATES`].
    pub fn new(rate: u32, layout: Layout) -> Option<Self> {
        let mode = Mode::I | Mode::TRUE_PEAK | Mode::HISTOGRAM;
        let mut meter = EbuR128::new(layout.channels() as u32, rate, mode).ok()?;
        if layout == Layout::Surround71 {
            let around = [Channel::Mp135, Channel::Mm135, Channel::Mp090, Channel::Mm090];
            for (index, channel) in (4..).zip(around) {
                meter.set_channel(index, channel).ok()?;
            }
        }
        Self::RATES.contains(&rate).then(|| Self {
            meter,
            layout,
            step_frames: (rate as usize + 5) / 10,
            frames: 0,
            silent_frames: 0,
            withheld_frames: 0,
            powers: [0.0; _],
            reading: Loudness::default(),
        })
    }

    /// Measures one quantum of a bus, where `None` stands for silence.
    pub fn add_bus(&mut self, output: Option<&PlanarBuffer>, quantum: usize) {
        let mut frames = [Frame::default(); MAX_QUANTUM];
        if let Some(output) = output {
            self.layout.interleave(output, &mut frames);
        }
        self.add_frames(&frames[..quantum]);
    }

    pub fn add_frames(&mut self, frames: &[Frame]) {
        let channels = self.layout.channels();
        let mut samples = [0.0; MAX_QUANTUM * MAX_CHANNELS];
        for frames in frames.chunks(MAX_QUANTUM) {
            for (out, frame) in samples.chunks_exact_mut(channels).zip(frames) {
                out.copy_from_slice(&frame[..channels]);
            }
            self.add_interleaved(&samples[..frames.len() * channels]);
        }
    }

    pub fn add_interleaved(&mut self, mut samples: &[f32]) {
        let channels = self.layout.channels();
        while samples.len() >= channels {
            let count =
                (self.step_frames - self.frames % self.step_frames).min(samples.len() / channels);
            let (piece, rest) = samples.split_at(count * channels);
            self.add_piece(piece, count);
            samples = rest;
            self.frames += count;
            if self.frames.is_multiple_of(self.step_frames) {
                self.finish_step();
            }
        }
    }

    /// Once `meter` holds only silence, whole steps of more would change nothing, so it is spared
    /// those. All that it is given is a whole number of frames, so that cannot fail.
    fn add_piece(&mut self, piece: &[f32], frames: usize) {
        let is_silent = piece.iter().all(|&sample| sample == 0.0);
        let is_at_rest = self.silent_frames > 2 * MOMENTARY_STEPS * self.step_frames;
        self.silent_frames = if is_silent { self.silent_frames.saturating_add(frames) } else { 0 };
        if is_silent && is_at_rest {
            self.withheld_frames = (self.withheld_frames + frames) % self.step_frames;
            return;
        }
        while self.withheld_frames > 0 {
            let count = self.withheld_frames.min(MAX_QUANTUM);
            let silence = [0.0; MAX_QUANTUM * MAX_CHANNELS];
            _ = self.meter.add_frames_f32(&silence[..count * self.layout.channels()]);
            self.withheld_frames -= count;
        }
        _ = self.meter.add_frames_f32(piece);
    }

    fn finish_step(&mut self) {
        let step = self.frames / self.step_frames;
        let lufs = self.meter.loudness_window(STEP_MS).unwrap_or(f64::NEG_INFINITY);
        self.powers[step % SHORT_TERM_STEPS] = libm::exp10(lufs / 10.0);
        let of_latest = |steps: usize| {
            let power = |age| self.powers[(step + SHORT_TERM_STEPS - age) % SHORT_TERM_STEPS];
            10.0 * libm::log10((0..steps).map(power).sum::<f64>() / steps as f64) as f32
        };
        self.reading.momentary = of_latest(MOMENTARY_STEPS);
        self.reading.short_term = of_latest(SHORT_TERM_STEPS);
        self.reading.integrated = self.meter.loudness_global().unwrap_or(f64::NEG_INFINITY) as f32;
    }

    /// What is shorter than one block of 400 ms is measured whole.
    pub fn reading(&self) -> Loudness {
        let peaks = (0..self.meter.channels()).filter_map(|index| self.meter.true_peak(index).ok());
        let true_peak = 20.0 * libm::log10(peaks.fold(0.0, f64::max)) as f32;
        let mut reading = Loudness { true_peak, ..self.reading };

        let block_frames = MOMENTARY_STEPS * self.step_frames;
        if (1..block_frames).contains(&self.frames) {
            let lufs = self.meter.loudness_momentary().unwrap_or(f64::NEG_INFINITY);
            let share = self.frames as f64 / block_frames as f64;
            reading.integrated = (lufs - 10.0 * libm::log10(share)) as f32;
        }
        reading
    }

    /// Whether [`Self::reading`] has moved on in the latest `frames`, but for its peak.
    pub fn has_stepped_within(&self, frames: usize) -> bool {
        self.frames % self.step_frames < frames
    }
}

/// Returns a recording's integrated loudness in LUFS, or `None` if it is too quiet to have one.
/// One that is shorter than a block is measured whole.
pub fn loudness_of(clip: &Clip) -> Result<Option<f64>, DecodeError> {
    let meter = EbuR128::new(clip.channel_count() as u32, clip.rate(), Mode::I).ok();
    let Some(mut meter) = meter.filter(|_| LoudnessMeter::RATES.contains(&clip.rate())) else {
        return Ok(None);
    };
    clip.read(0..clip.frames(), |piece| _ = meter.add_frames_planar_f32(piece))?;

    // Silence fills the block up, and the result is raised by as much as that lowers it.
    let block_frames = 4 * ((clip.rate() as usize + 5) / 10);
    let missing = block_frames.saturating_sub(clip.frames());
    _ = meter.add_frames_f32(&vec![0.0; missing * clip.channel_count()]);
    let dilution = (clip.frames() + missing) as f64 / clip.frames() as f64;
    let loudness = meter.loudness_global().ok().filter(|loudness| loudness.is_finite());
    Ok(loudness.map(|loudness| loudness + 10.0 * dilution.log10()))
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{FRAC_PI_4, TAU};

    use super::*;

    /// Measures a stereo tone whose parts each have a level in dBFS and a length in seconds.
    fn measured(hertz: u32, phase: f32, parts: &[(f32, u32)]) -> Loudness {
        let mut meter = LoudnessMeter::new(48_000, Layout::Stereo).unwrap();
        for &(decibels, seconds) in parts {
            let angle = |frame: u32| TAU * (frame % 48 * hertz % 48_000) as f32 / 48_000.0 + phase;
            let sample = |frame| [10.0_f32.powf(decibels / 20.0) * angle(frame).sin(); 2];
            meter.add_interleaved(&(0..48_000 * seconds).flat_map(sample).collect::<Vec<_>>());
        }
        meter.reading()
    }

    #[test]
    fn quiet_parts_are_gated_as_in_the_ebus_test_signals() {
        let reading = measured(1000, 0.0, &[(-36.0, 10), (-23.0, 60), (-36.0, 10)]);
        assert!((reading.integrated + 23.0).abs() < 0.1, "{reading:?}");
        assert!((reading.short_term + 36.0).abs() < 0.1, "{reading:?}");
        assert!((reading.momentary + 36.0).abs() < 0.1, "{reading:?}");
    }

    #[test]
    fn long_silences_count_as_they_would_if_they_were_measured() {
        let mut meter = LoudnessMeter::new(48_000, Layout::Mono).unwrap();
        let mut plain = EbuR128::new(1, 48_000, Mode::I | Mode::HISTOGRAM).unwrap();
        let burst: Vec<f32> = (0..7000).map(|frame| (frame as f32 / 9.0).sin()).collect();
        for gap in [70_001, 3000, 123_456, 50_000] {
            let samples = [&vec![0.0; gap][..], &burst].concat();
            plain.add_frames_f32(&samples).unwrap();
            for piece in samples.chunks(100) {
                meter.add_interleaved(piece);
            }
        }
        assert_eq!(meter.reading().integrated, plain.loudness_global().unwrap() as f32);
    }

    #[test]
    fn a_peak_between_the_samples_is_found() {
        let reading = measured(12_000, FRAC_PI_4, &[(-6.0, 1)]);
        assert!((reading.true_peak + 6.0).abs() < 0.2, "{reading:?}");
    }
}
