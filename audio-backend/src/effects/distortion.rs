//! Saturation along the curve x / √(1 + x²), at four times the rate.

use super::oversampler::Oversampler;
use super::{Effect, EffectBlock, EffectSetup};
use crate::units::amplitude;

const FRAMES_PER_FLUSH: usize = 8;

pub(super) struct Distortion {
    channels: Vec<Channel>,
}

#[derive(Clone, Default)]
struct Channel {
    oversampler: Oversampler,
    /// The latest sample at the higher rate.
    previous: f32,
}

impl Distortion {
    pub fn new(setup: EffectSetup) -> Self {
        Self { channels: vec![Channel::default(); setup.channels] }
    }
}

impl Effect for Distortion {
    fn process(&mut self, block: &mut EffectBlock) {
        let [drive, gain] = block.lines().map(|line| line.map(amplitude));
        let mix = block.mix();
        let frames = block.frames();

        for (samples, channel) in block.channels_mut().zip(&mut self.channels) {
            let Channel { oversampler, previous } = channel;
            let shares = mix.times(gain).values(frames).zip(mix.complement().values(frames));
            let settings = drive.values(frames).zip(shares);
            for (frame, (sample, (drive, (wet, dry)))) in
                samples.iter_mut().zip(settings).enumerate()
            {
                *sample = oversampler.apply(*sample, |input| {
                    let before = std::mem::replace(previous, input);
                    wet * mean_of_curve(drive * before, drive * input)
                        + dry * 0.5 * (before + input)
                });
                if frame % FRAMES_PER_FLUSH == 0 {
                    oversampler.flush_denormals();
                }
            }
        }
    }

    fn is_ringing(&self) -> bool {
        self.channels.iter().any(|channel| channel.oversampler.is_ringing())
    }

    fn reset(&mut self) {
        self.channels.fill(Channel::default());
    }
}

/// The mean of the curve between two inputs, which aliases far less than its value at one does.
#[inline]
fn mean_of_curve(from: f32, to: f32) -> f32 {
    (from + to) / ((1.0 + from * from).sqrt() + (1.0 + to * to).sqrt())
}
