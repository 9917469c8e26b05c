//! The one room that every send shares: all-passes that smear the input, into a feedback delay network.

use super::Planes;
use crate::MAX_QUANTUM;
use crate::layout::EFFECTS;

const LINES: usize = 16;
/// In milliseconds. No two share a simple ratio, so their echoes never pile up.
const DIFFUSERS: [f32; 4] = [3.1, 4.7, 8.3, 12.9];
const DELAYS: [f32; LINES] = [
    11.3, 14.9, 18.7, 21.1, 25.7, 29.3, 33.1, 37.9, 41.3, 46.7, 51.1, 56.9, 61.7, 67.3, 73.9, 79.7,
];
/// Above this the room dies away sooner, as air and walls make it.
const DAMPING_HERTZ: f32 = 7000.0;
/// It rests once all has stayed under this for longer than its delays.
const QUIET: f32 = 1e-7;

struct Delay {
    samples: Vec<f32>,
    at: usize,
}

impl Delay {
    fn new(milliseconds: f32, rate: u32) -> Self {
        Self { samples: vec![0.0; (milliseconds * rate as f32 / 1000.0) as usize | 1], at: 0 }
    }

    fn oldest(&self) -> f32 {
        self.samples[self.at]
    }

    fn push(&mut self, sample: f32) {
        self.samples[self.at] = if sample.abs() < 1e-15 { 0.0 } else { sample };
        self.at = if self.at + 1 == self.samples.len() { 0 } else { self.at + 1 };
    }
}

pub(super) struct Reverb {
    rate: f32,
    input: [f32; MAX_QUANTUM],
    diffusers: [Delay; 4],
    lines: [Delay; LINES],
    feedback: [f32; LINES],
    damped: [f32; LINES],
    damping: f32,
    /// Keeps the reverb about as loud as what is sent, however long it rings.
    level: f32,
    /// Frames until it counts as silent.
    life: usize,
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

impl Reverb {
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate as f32,
            input: [0.0; MAX_QUANTUM],
            diffusers: DIFFUSERS.map(|time| Delay::new(time, rate)),
            lines: DELAYS.map(|time| Delay::new(time, rate)),
            feedback: [0.0; LINES],
            damped: [0.0; LINES],
            damping: libm::expf(-std::f32::consts::TAU * DAMPING_HERTZ / rate as f32) * 0.5,
            level: 0.0,
            life: 0,
        }
    }

    pub fn set_decay(&mut self, seconds: f32) {
        let frames = seconds.clamp(0.1, 30.0) * self.rate;
        self.feedback = self
            .lines
            .each_ref()
            .map(|line| libm::exp10f(-3.0 * line.samples.len() as f32 / frames));
        let kept = self.feedback.iter().map(|gain| gain * gain).sum::<f32>() / LINES as f32;
        self.level = ((1.0 - kept) * LINES as f32 / 2.0).sqrt();
    }

    pub fn rings(&self) -> bool {
        self.life > 0
    }

    pub fn feed(&mut self, planes: &Planes, gains: impl Iterator<Item = f32>, is_sending: bool) {
        for (frame, gain) in gains.enumerate().take_while(|_| is_sending) {
            self.input[frame] += gain
                * std::f32::consts::FRAC_1_SQRT_2
                * planes.channels().map(|samples| samples[frame]).sum::<f32>();
            self.life = self.life.max(usize::from(self.input[frame].abs() > QUIET));
        }
    }

    /// Each speaker gets its own mix of the lines, so that none is like another.
    pub fn pour(&mut self, planes: &mut Planes) {
        let (frames, speakers) = (planes.channel(0).len(), planes.channels().len());
        let (mut loudest, share) =
            (0.0_f32, if speakers > 2 { (2.0 / (speakers - 2) as f32).sqrt() } else { 1.0 });
        for frame in (0..frames).take_while(|_| self.life > 0) {
            let input = self.diffusers.iter_mut().fold(self.input[frame], |input, delay| {
                let inner = input + 0.6 * delay.oldest();
                let output = delay.oldest() - 0.6 * inner;
                delay.push(inner);
                output
            });
            let heard = hadamard(self.lines.each_ref().map(Delay::oldest));
            for (index, line) in self.lines.iter_mut().enumerate() {
                // The signs follow no row of the mix, so that the input reaches every speaker alike.
                let sign = if 0x7888_u32 >> index & 1 == 0 { 0.25 } else { -0.25 };
                let damped = heard[index] + self.damping * (self.damped[index] - heard[index]);
                self.damped[index] = if damped.abs() < 1e-15 { 0.0 } else { damped };
                line.push(damped * self.feedback[index] + input * sign);
            }
            for speaker in (0..speakers).filter(|&speaker| speaker != 2 && speaker != EFFECTS) {
                planes.channel_mut(speaker)[frame] += heard[5 + speaker] * self.level * share;
            }
            loudest = heard.iter().fold(loudest.max(self.input[frame].abs()), |loudest, sample| {
                loudest.max(sample.abs())
            });
        }
        self.input.fill(0.0);
        self.life = if loudest > QUIET {
            2 * self.lines[LINES - 1].samples.len()
        } else {
            self.life.saturating_sub(frames)
        };
    }
}
