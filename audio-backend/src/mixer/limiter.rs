//! The master limiter. It looks ahead, so the gain is down before a peak comes and no wave is flattened.

use super::Planes;
use crate::{Frame, Layout, MAX_QUANTUM};

/// Just under full scale. A mix that stays below it passes bit for bit.
const CEILING: f32 = 0.98;
const MOST_LOOKAHEAD: usize = 64;
/// Longer than a low note's period, so that the gain does not ride on the wave.
const HOLD_SECONDS: f32 = 0.03;
const RELEASE_SECONDS: f32 = 0.15;

pub struct Limiter {
    layout: Layout,
    quantum: usize,
    lookahead: usize,
    /// The last `lookahead` frames, and then the quantum's.
    frames: Box<[Frame; MOST_LOOKAHEAD + MAX_QUANTUM]>,
    /// For the latest frames, the gain that each needs, and the gain that is held for it.
    needed: [f32; MOST_LOOKAHEAD + 1],
    held: [f32; MOST_LOOKAHEAD + 1],
    newest: usize,
    hold_left: u32,
    hold: u32,
    release: f32,
    /// Frames until all of `held` is 1 again, and until all of `frames` is silence.
    busy: usize,
    sounding: usize,
    has_begun: bool,
}

impl Limiter {
    pub fn new(rate: u32, quantum: usize, layout: Layout) -> Self {
        Self {
            layout,
            quantum,
            lookahead: (quantum / 2).min(MOST_LOOKAHEAD),
            frames: Box::new([Frame::default(); _]),
            needed: [1.0; _],
            held: [1.0; _],
            newest: 0,
            hold_left: 0,
            hold: (HOLD_SECONDS * rate as f32) as u32,
            release: 1.0 / (RELEASE_SECONDS * rate as f32),
            busy: 0,
            sounding: 0,
            has_begun: false,
        }
    }

    /// Takes the mixer's next quantum. Gives the part of [`Self::frames`] that is ready: less than a quantum
    /// the first time, so that frame numbers stay the same through it.
    pub fn push(&mut self, master: Option<&Planes>) -> std::ops::Range<usize> {
        let (lookahead, quantum) = (self.lookahead, self.quantum);
        self.sounding = if master.is_some() { 3 } else { self.sounding.saturating_sub(1) };
        if self.sounding > 0 || self.busy > 0 {
            self.frames.copy_within(quantum..quantum + lookahead, 0);
            let (new, mut is_loud) = (&mut self.frames[lookahead..][..quantum], false);
            new.fill(Frame::default());
            let (mono, level) = if self.layout == Layout::Mono {
                (0, std::f32::consts::FRAC_1_SQRT_2)
            } else {
                (usize::MAX, 1.0)
            };
            for (channel, samples) in master.iter().flat_map(|master| master.channels()).enumerate()
            {
                for (frame, sample) in new.iter_mut().zip(samples) {
                    frame[channel & mono] += sample * level;
                    is_loud |= frame[channel & mono].abs() > CEILING;
                }
            }
            if is_loud || self.busy > 0 {
                (0..quantum).for_each(|index| self.limit(index));
            }
        }
        if std::mem::replace(&mut self.has_begun, true) { 0..quantum } else { lookahead..quantum }
    }

    pub fn frames(&self) -> &[Frame] {
        &self.frames[..]
    }

    /// The gain is the mean of values that are each at most what this frame needs.
    fn limit(&mut self, index: usize) {
        let window = self.lookahead + 1;
        let peak = self.frames[index + self.lookahead]
            .iter()
            .fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
        let before = self.held[self.newest];
        self.newest = (self.newest + 1) % window;
        self.needed[self.newest] = if peak > CEILING { CEILING / peak } else { 1.0 };
        let least = self.needed[..window].iter().fold(1.0_f32, |least, &gain| least.min(gain));
        self.hold_left = if least <= before * 1.01 && least < 1.0 {
            self.hold
        } else {
            self.hold_left.saturating_sub(1)
        };
        let rise = if self.hold_left > 0 { 0.0 } else { (1.01 - before) * self.release };
        self.held[self.newest] = least.min(before + rise);
        self.busy = if self.held[self.newest] < 1.0 { window } else { self.busy.saturating_sub(1) };
        let gain = self.held[..window].iter().sum::<f32>() / window as f32;
        self.frames[index]
            .iter_mut()
            .for_each(|sample| *sample = (*sample * gain).clamp(-1.0, 1.0));
    }
}
