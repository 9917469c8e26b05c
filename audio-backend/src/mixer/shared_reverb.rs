//! The one reverb that the setting `reverb` of every bus sends to: all-pass diffusers into a
//! feedback delay network. It is not the effect `reverb`, so that it keeps the sound that projects
//! have been mixed with.

use std::f32::consts::TAU;

use crate::buffer::PlanarBuffer;
use crate::layout::{CENTRE, LFE};
use crate::ramp::{Ramp, Segment};
use crate::units::flush_denormal;

const LINES: usize = 16;
/// No two of these delays share a simple ratio, so their echoes never pile up.
const DIFFUSER_MILLISECONDS: [f32; 4] = [3.1, 4.7, 8.3, 12.9];
const LINE_MILLISECONDS: [f32; LINES] = [
    11.3, 14.9, 18.7, 21.1, 25.7, 29.3, 33.1, 37.9, 41.3, 46.7, 51.1, 56.9, 61.7, 67.3, 73.9, 79.7,
];
const DIFFUSION: f32 = 0.6;
/// A set bit inverts the input to that line. The pattern follows no row of the Hadamard matrix, so
/// the input reaches every speaker alike.
const INPUT_SIGNS: u32 = 0x7888;
/// Frequencies above this die away sooner, as air and walls make them.
const DAMPING_HERTZ: f32 = 7000.0;
/// The reverb stops running once everything has stayed under this for longer than its delays.
const SILENCE: f32 = 1e-7;

struct DelayLine {
    samples: Vec<f32>,
    position: usize,
}

impl DelayLine {
    fn new(milliseconds: f32, rate: u32) -> Self {
        let odd_length = (milliseconds * rate as f32 / 1000.0) as usize | 1;
        Self { samples: vec![0.0; odd_length], position: 0 }
    }

    fn frames(&self) -> usize {
        self.samples.len()
    }

    fn oldest(&self) -> f32 {
        self.samples[self.position]
    }

    fn push(&mut self, sample: f32) {
        self.samples[self.position] = flush_denormal(sample);
        self.position = if self.position + 1 == self.frames() { 0 } else { self.position + 1 };
    }

    /// Runs the line as an all-pass filter for one frame.
    fn all_pass(&mut self, input: f32) -> f32 {
        let inner = input + DIFFUSION * self.oldest();
        let output = self.oldest() - DIFFUSION * inner;
        self.push(inner);
        output
    }
}

/// An orthogonal mix of every line into every other.
fn hadamard(mut values: [f32; LINES]) -> [f32; LINES] {
    for span in [1, 2, 4, 8] {
        values = std::array::from_fn(|line| {
            if line & span == 0 {
                values[line] + values[line ^ span]
            } else {
                values[line ^ span] - values[line]
            }
        });
    }
    values.map(|value| value * 0.25)
}

pub(super) struct SharedReverb {
    rate: f32,
    diffusers: [DelayLine; 4],
    lines: [DelayLine; LINES],
    feedback: [Ramp; LINES],
    /// The state of each line's one-pole low-pass.
    damping_state: [f32; LINES],
    damping: f32,
    /// Keeps the reverb about as loud as what is sent, however long it rings. It is applied to the
    /// input, so that a new decay does not change the level of what is ringing already.
    input_gain: Ramp,
    frames_until_silent: usize,
}

impl SharedReverb {
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate as f32,
            diffusers: DIFFUSER_MILLISECONDS.map(|time| DelayLine::new(time, rate)),
            lines: LINE_MILLISECONDS.map(|time| DelayLine::new(time, rate)),
            feedback: [Ramp::default(); LINES],
            damping_state: [0.0; LINES],
            damping: libm::expf(-TAU * DAMPING_HERTZ / rate as f32) * 0.5,
            input_gain: Ramp::default(),
            frames_until_silent: 0,
        }
    }

    /// Sets the time in which the reverb falls by 60 dB. If it is ringing, that is reached over
    /// `ramp_quanta`.
    pub fn set_decay(&mut self, seconds: f32, ramp_quanta: u32) {
        let quanta = if self.is_ringing() { ramp_quanta } else { 0 };
        let decay_frames = seconds.clamp(0.1, 30.0) * self.rate;
        let mut power_kept = 0.0;
        for (feedback, line) in self.feedback.iter_mut().zip(&self.lines) {
            let gain = libm::exp10f(-3.0 * line.frames() as f32 / decay_frames);
            feedback.set_target(gain, quanta);
            power_kept += gain * gain / LINES as f32;
        }
        self.input_gain.set_target(((1.0 - power_kept) * LINES as f32 / 2.0).sqrt(), quanta);
    }

    pub fn is_ringing(&self) -> bool {
        self.frames_until_silent > 0
    }

    /// Runs the reverb on a quantum of mono input, and adds its output to a bus.
    pub fn mix_into(&mut self, input: &[f32], buffer: &mut PlanarBuffer) {
        if !self.is_ringing() && input.iter().all(|sample| sample.abs() <= SILENCE) {
            return;
        }
        let peak = self.run(input, buffer);
        self.frames_until_silent = if peak > SILENCE {
            2 * self.lines[LINES - 1].frames()
        } else {
            self.frames_until_silent.saturating_sub(buffer.frames())
        };
    }

    /// Returns the peak of the input and of the lines.
    fn run(&mut self, input: &[f32], buffer: &mut PlanarBuffer) -> f32 {
        // In surround, all speakers but the centre and the LFE share the power of a stereo pair.
        let speakers = buffer.channels().len();
        let share = if speakers > 2 { (2.0 / (speakers - 2) as f32).sqrt() } else { 1.0 };

        let frames = buffer.frames();
        let segments = self.feedback.each_mut().map(Ramp::advance);
        let slopes = segments.map(|segment| segment.slope(frames));
        let mut feedback = segments.map(Segment::start);
        let input_gains = self.input_gain.advance().values(frames);

        let mut peak = 0.0_f32;
        for (frame, (&sample, input_gain)) in input.iter().zip(input_gains).enumerate() {
            let outputs = self.next_frame(sample * input_gain, &feedback);
            for (gain, slope) in feedback.iter_mut().zip(slopes) {
                *gain += slope;
            }
            // Each speaker gets its own mix of the lines, so that no two are correlated.
            for speaker in (0..speakers).filter(|&speaker| speaker != CENTRE && speaker != LFE) {
                buffer.channel_mut(speaker)[frame] += outputs[5 + speaker] * share;
            }

            peak = peak.max(sample.abs());
            peak = outputs.iter().fold(peak, |peak, sample| peak.max(sample.abs()));
        }
        peak
    }

    /// Advances the network by one frame, and returns its sixteen mixes of the lines.
    #[inline]
    fn next_frame(&mut self, input: f32, feedback: &[f32; LINES]) -> [f32; LINES] {
        let mut diffused = input;
        for diffuser in &mut self.diffusers {
            diffused = diffuser.all_pass(diffused);
        }

        let mixed = hadamard(self.lines.each_ref().map(DelayLine::oldest));
        for (index, line) in self.lines.iter_mut().enumerate() {
            let input_gain = if INPUT_SIGNS >> index & 1 == 0 { 0.25 } else { -0.25 };
            let damped = mixed[index] + self.damping * (self.damping_state[index] - mixed[index]);
            self.damping_state[index] = flush_denormal(damped);
            line.push(damped * feedback[index] + diffused * input_gain);
        }
        mixed
    }
}
