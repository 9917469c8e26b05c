//! The master limiter. It looks ahead, so the gain is down before a peak comes and no wave is
//! flattened.

use std::ops::Range;

use super::settings::MixerSettings;
use super::true_peak::TruePeak;
use crate::buffer::{PlanarBuffer, peak_of};
use crate::layout::{Frame, Layout};
use crate::units::MAX_QUANTUM;

/// The ceiling of a mix that sets none. If its samples stay below this, it passes bit for bit.
const DEFAULT_CEILING: f32 = 0.98;
/// A wave stays below this many times its highest sample, as far as the filters look.
const GREATEST_OVERSHOOT: f32 = 3.0;
/// A ceiling is aimed a little under, for the peaks that the change of gain itself makes.
const MARGIN: f32 = 0.99;
const MAX_LOOKAHEAD: usize = 64;
/// The hold is longer than a low note's period, so that the gain does not follow the wave.
const HOLD_SECONDS: f32 = 0.03;
const RELEASE_SECONDS: f32 = 0.15;
/// The quanta for which the buffer is rewritten, from the last one with audio, to leave it silent.
const QUANTA_TO_FLUSH: usize = 3;

/// Interleaves the master's output into frames, and keeps their true peak under the ceiling.
pub struct Limiter {
    layout: Layout,
    quantum: usize,
    lookahead: usize,
    /// The last `lookahead` frames of the previous quantum, and then this quantum's frames.
    frames: Box<[Frame; MAX_LOOKAHEAD + MAX_QUANTUM]>,
    true_peak: TruePeak,
    gain: GainComputer,
    /// Whether the previous quantum came near the ceiling. Its last peaks are found in this one.
    was_loud: bool,
    /// The quanta until all of `frames` is silence, after which there is nothing to do.
    quanta_until_silent: usize,
    has_begun: bool,
}

impl Limiter {
    pub fn new(settings: &MixerSettings) -> Self {
        let MixerSettings { rate, quantum, layout, simd, .. } = *settings;
        let lookahead = (quantum / 2).min(MAX_LOOKAHEAD);
        let true_peak = TruePeak::new(lookahead * 3 / 8, layout.channels(), simd);
        Self {
            layout,
            quantum,
            lookahead,
            frames: Box::new([Frame::default(); _]),
            gain: GainComputer::new(rate, lookahead - true_peak.delay() + 1),
            true_peak,
            was_loud: false,
            quanta_until_silent: 0,
            has_begun: false,
        }
    }

    /// Takes the mixer's next quantum, and returns the range of [`Self::frames`] that is ready.
    ///
    /// The first range is short by the lookahead, so that the limiter shifts no frame's number.
    pub fn push(&mut self, master: Option<&PlanarBuffer>, ceiling: Option<f32>) -> Range<usize> {
        self.quanta_until_silent = match master {
            Some(_) => QUANTA_TO_FLUSH,
            None => self.quanta_until_silent.saturating_sub(1),
        };
        if self.quanta_until_silent > 0 || self.gain.is_reducing() {
            let loud = ceiling.map_or(DEFAULT_CEILING, |ceiling| ceiling / GREATEST_OVERSHOOT);
            let is_loud = self.append(master, loud);
            self.true_peak.push(&self.frames[self.lookahead..][..self.quantum]);
            if is_loud || self.was_loud || self.gain.is_reducing() {
                self.limit(ceiling.map_or(DEFAULT_CEILING, |ceiling| ceiling * MARGIN));
            }
            self.was_loud = is_loud;
        }

        let first = if self.has_begun { 0 } else { self.lookahead };
        self.has_begun = true;
        first..self.quantum
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames[..]
    }

    /// Shifts a new quantum into `frames`. Returns whether any sample is above `loud`.
    fn append(&mut self, master: Option<&PlanarBuffer>, loud: f32) -> bool {
        self.frames.copy_within(self.quantum..self.quantum + self.lookahead, 0);
        let new_frames = &mut self.frames[self.lookahead..][..self.quantum];
        new_frames.fill(Frame::default());
        let Some(master) = master else { return false };
        self.layout.interleave(master, new_frames);
        peak_of(new_frames.as_flattened()) > loud
    }

    fn limit(&mut self, ceiling: f32) {
        let peaks = &self.true_peak.peaks()[..self.quantum];
        if !self.gain.is_reducing() && peaks.iter().all(|&peak| peak <= ceiling) {
            return;
        }
        for (index, &peak) in peaks.iter().enumerate() {
            let gain = self.gain.next(if peak > ceiling { ceiling / peak } else { 1.0 });
            for sample in &mut self.frames[index] {
                *sample = (*sample * gain).clamp(-1.0, 1.0);
            }
        }
    }
}

/// Turns the peaks of the frames ahead into a smooth gain.
struct GainComputer {
    /// How many of the latest frames count: those ahead whose peaks are known, and the one that is
    /// being output.
    window: usize,
    /// A circular buffer of the gain that each of those frames needs.
    needed: [f32; MAX_LOOKAHEAD + 1],
    /// A circular buffer of the gain for each of them after the hold and the release.
    held: [f32; MAX_LOOKAHEAD + 1],
    /// The newest frame's index in both buffers.
    newest: usize,
    hold_frames: u32,
    hold_frames_left: u32,
    release_per_frame: f32,
    /// The frames until all of `held` is 1 again.
    frames_until_idle: usize,
}

impl GainComputer {
    fn new(rate: u32, window: usize) -> Self {
        Self {
            window,
            needed: [1.0; _],
            held: [1.0; _],
            newest: 0,
            hold_frames: (HOLD_SECONDS * rate as f32) as u32,
            hold_frames_left: 0,
            release_per_frame: 1.0 / (RELEASE_SECONDS * rate as f32),
            frames_until_idle: 0,
        }
    }

    fn is_reducing(&self) -> bool {
        self.frames_until_idle > 0
    }

    /// Takes the gain that the newest frame in the window needs, and returns that for the oldest.
    ///
    /// That gain is a mean of values that are each at most what the oldest frame needs, so it is
    /// both smooth and low enough.
    fn next(&mut self, needed: f32) -> f32 {
        let window = self.window;
        let previous = self.held[self.newest];
        self.newest = (self.newest + 1) % window;
        self.needed[self.newest] = needed;
        let lowest = self.needed[..window].iter().fold(1.0_f32, |lowest, &gain| lowest.min(gain));

        // A peak that needs about as much reduction as there is now starts the hold again.
        if lowest <= previous * 1.01 && lowest < 1.0 {
            self.hold_frames_left = self.hold_frames;
        } else {
            self.hold_frames_left = self.hold_frames_left.saturating_sub(1);
        }
        // The release aims a little past 1, so that it gets there.
        let is_holding = self.hold_frames_left > 0;
        let rise = if is_holding { 0.0 } else { (1.01 - previous) * self.release_per_frame };
        let held = lowest.min(previous + rise);
        self.held[self.newest] = held;

        self.frames_until_idle =
            if held < 1.0 { window } else { self.frames_until_idle.saturating_sub(1) };
        self.held[..window].iter().sum::<f32>() / window as f32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The left channel of the limiter's output, for a steady level in each quantum.
    fn limited(levels: &[f32]) -> Vec<f32> {
        let mut limiter = Limiter::new(&MixerSettings::plain());
        let mut master = PlanarBuffer::new(2, 128);
        let mut output = Vec::new();
        for &level in levels {
            master.channel_mut(0).fill(level);
            let ready = limiter.push((level != 0.0).then_some(&master), None);
            output.extend(limiter.frames()[ready].iter().map(|frame| frame[0]));
        }
        output
    }

    #[test]
    fn a_quiet_mix_passes_unchanged_and_on_its_own_frames() {
        let output = limited(&[0.0, 0.9, 0.0, 0.0, 0.0, 0.0]);
        assert_eq!(output.len(), 6 * 128 - 64);
        assert_eq!(output[..128], [0.0; 128]);
        assert_eq!(output[128..256], [0.9; 128]);
        assert_eq!(output[256..], [0.0; 448]);
    }

    #[test]
    fn the_gain_is_down_before_a_peak_and_returns_to_exactly_one() {
        let mut levels = [0.5; 400];
        levels[1] = 4.0;
        let output = limited(&levels);

        assert!(output[127] < 0.15);
        assert!(output.iter().all(|&sample| sample < DEFAULT_CEILING + 1e-5));
        assert_eq!(output.last(), Some(&0.5));
    }
}
