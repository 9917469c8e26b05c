//! An echo with feedback. It falls on a whole frame, and a new time is crossfaded to.

use std::f32::consts::TAU;

use super::delay_line::DelayLine;
use super::tail::Tail;
use super::{Effect, EffectBlock};
use crate::buffer::peak_of;
use crate::mixer::MixerSettings;
use crate::ramp::Crossfade;
use crate::units::{MAX_QUANTUM, flush_denormal};

/// A `damping` from this frequency up takes nothing away.
const OPEN_HERTZ: f32 = 20_000.0;

pub(super) struct Delay {
    settings: MixerSettings,
    longest_frames: usize,
    /// Each channel's line, and the state of its low-pass.
    channels: Vec<(DelayLine, f32)>,
    delay_frames: Crossfade<usize>,
    tail: Tail,
}

impl Delay {
    pub fn new(longest_seconds: f32, channels: usize, settings: &MixerSettings) -> Self {
        let frames = ((longest_seconds * settings.rate as f32) as usize + 1).max(settings.quantum);
        Self {
            settings: *settings,
            longest_frames: frames,
            channels: (0..channels).map(|_| (DelayLine::new(frames), 0.0)).collect(),
            delay_frames: Crossfade::at(1),
            tail: Tail::new(frames),
        }
    }

    /// How much of its last output the low-pass keeps. The second factor opens it all the way.
    fn pole(&self, hertz: f32) -> f32 {
        let closed = (1.0 - (hertz / OPEN_HERTZ).powi(4)).max(0.0);
        libm::expf(-TAU * hertz / self.settings.rate as f32) * closed
    }
}

impl Effect for Delay {
    fn process(&mut self, block: &mut EffectBlock) {
        let [_, feedback, damping] = block.lines();
        let [seconds] = block.targets();
        let frames = block.frames();
        let pole = damping.map(|hertz| self.pole(hertz));

        let exact = f64::from(seconds) * f64::from(self.settings.rate);
        let target = ((exact + 0.5) as usize).clamp(1, self.longest_frames);
        if !self.is_ringing() {
            self.delay_frames = Crossfade::at(target);
        }
        let taps = self.delay_frames.advance(target, self.settings.effect_ramp_quanta());
        // An echo that is shorter than the block must be written before it is read again.
        let stride = taps[0].0.min(taps[1].0);

        let mut peak = 0.0_f32;
        for (samples, (line, low)) in block.channels_mut().zip(&mut self.channels) {
            for (index, samples) in samples.chunks_mut(stride).enumerate() {
                let range = index * stride..index * stride + samples.len();
                let count = samples.len();
                let echoes = &mut [0.0; MAX_QUANTUM][..count];
                for (back, share) in taps {
                    line.add_to(
                        echoes,
                        back,
                        share.part(range.clone(), frames),
                        self.settings.simd,
                    );
                }

                let feedback = feedback.part(range.clone(), frames).values(count);
                let settings = feedback.zip(pole.part(range, frames).values(count));
                for ((sample, echo), (feedback, pole)) in
                    samples.iter_mut().zip(echoes.iter()).zip(settings)
                {
                    let input = *sample + feedback * echo;
                    *low = flush_denormal(input + pole * (*low - input));
                    *sample = *low;
                }
                peak = peak.max(peak_of(samples));
                line.write(samples);
                samples.copy_from_slice(echoes);
            }
        }
        self.tail.advance(peak, frames);
    }

    fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    fn reset(&mut self) {
        for (line, low) in &mut self.channels {
            line.clear();
            *low = 0.0;
        }
        self.tail.end();
    }
}
