//! Three copies of a sound, each delayed by a time that wavers.

use std::f64::consts::TAU;

use super::delay_line::DelayLine;
use super::tail::Tail;
use super::{Effect, EffectBlock, EffectSetup};
use crate::ramp::Segment;

/// Each copy's delay as a share of the setting, and its place in the cycle.
const COPIES: [(f32, f64); 3] = [(1.0, 0.0), (0.77, 1.0 / 3.0), (0.58, 2.0 / 3.0)];
/// Each channel is this much of a cycle ahead of the one before, which widens the sound.
const PHASE_PER_CHANNEL: f64 = 0.25;
/// The longest delay with the greatest depth.
const LONGEST_SECONDS: f32 = 0.04;

pub(super) struct Chorus {
    rate: f32,
    lines: Vec<DelayLine>,
    /// How far the wavering is through its cycle, from 0 to 1.
    phase: f64,
    tail: Tail,
}

impl Chorus {
    pub fn new(setup: EffectSetup) -> Self {
        let rate = setup.rate as f32;
        let frames = (LONGEST_SECONDS * rate) as usize + setup.frames + 4;
        let lines = (0..setup.channels).map(|_| DelayLine::new(frames)).collect();
        Self { rate, lines, phase: 0.0, tail: Tail::new(frames) }
    }
}

impl Effect for Chorus {
    fn process(&mut self, block: &mut EffectBlock) {
        let [hertz, depth, delay] = block.lines();
        let frames = block.frames();
        let end_phase = self.phase + f64::from(hertz.end()) * frames as f64 / f64::from(self.rate);
        let ends =
            [(self.phase, depth.start(), delay.start()), (end_phase, depth.end(), delay.end())];
        self.tail.advance(block.buffer.peak(), frames);

        // The copies are all but uncorrelated, so this keeps the sound's power.
        let gain = (COPIES.len() as f32).sqrt().recip();
        for (channel, (samples, line)) in block.channels_mut().zip(&mut self.lines).enumerate() {
            line.write(samples);
            samples.fill(0.0);
            for (share, offset) in COPIES {
                let offset = offset + PHASE_PER_CHANNEL * channel as f64;
                let delays = Segment::between(ends.map(|(phase, depth, delay)| {
                    let wave = libm::sin(TAU * (phase + offset)) as f32;
                    ((share * delay + depth * wave) * self.rate).max(1.0)
                }));
                for (frame, (sample, delay)) in
                    samples.iter_mut().zip(delays.values(frames)).enumerate()
                {
                    *sample += gain * line.between(delay.max(1.0) + (frames - frame) as f32);
                }
            }
        }
        self.phase = end_phase.fract();
    }

    fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    fn reset(&mut self) {
        for line in &mut self.lines {
            line.clear();
        }
        self.phase = 0.0;
        self.tail.end();
    }
}
