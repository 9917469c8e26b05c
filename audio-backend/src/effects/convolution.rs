//! Convolves a sound with a recorded response, with no delay.
//!
//! The response's head is cut into partitions of one quantum. The rest is cut into longer ones,
//! which cost far less. It begins two of those late, so their work can be spread evenly over the
//! quanta of one, and no block takes much longer than the others.

mod partitions;

use std::convert::Infallible;

use partitions::Partitions;

use super::tail::Tail;
use super::{Effect, EffectBlock, EffectSetup};
use crate::buffer::silence;
use crate::clip::Clip;
use crate::convert::Converter;

/// The quanta in one of the longer partitions.
const STEPS: usize = 8;
/// Any more of a response is left out. The compiler refuses a longer one.
const LONGEST_SECONDS: usize = 20;

pub(super) struct Convolution {
    head: Partitions,
    rest: Option<Rest>,
    tail: Tail,
}

/// The convolution with all but the head of the response.
struct Rest {
    partitions: Partitions,
    /// Which quantum of a partition's time comes next.
    step: usize,
    /// For each channel, the input that is being collected, and the output that is being played.
    channels: Vec<[Vec<f32>; 2]>,
}

impl Convolution {
    pub fn new(response: &Clip, setup: EffectSetup) -> Self {
        let response = at_rate(response, setup.rate);
        let frames = response[0].len();
        let long = STEPS * setup.frames;
        let head_frames = frames.min(2 * long);
        let part = |range: std::ops::Range<usize>, size| {
            let parts: Vec<&[f32]> = response.iter().map(|own| &own[range.clone()]).collect();
            Partitions::new(&parts, size, setup.channels)
        };
        Self {
            head: part(0..head_frames, setup.frames),
            rest: (frames > head_frames).then(|| Rest {
                partitions: part(head_frames..frames, long),
                step: 0,
                channels: (0..setup.channels).map(|_| [silence(long), silence(long)]).collect(),
            }),
            tail: Tail::new(frames + 4 * long),
        }
    }
}

/// Returns each channel of a response at the mixer's rate, with the same gain at each frequency.
fn at_rate(response: &Clip, rate: u32) -> Vec<Vec<f32>> {
    let source = response.samples();
    let frames = source[0].len().min(LONGEST_SECONDS * response.rate() as usize);
    let gain = response.rate() as f32 / rate as f32;

    // The converter continues a sound past its ends, but a response has silence there.
    let margin = (response.rate() / gcd(response.rate(), rate)) as usize;
    let margin = margin * 256_usize.div_ceil(margin);
    let padded: Vec<Vec<f32>> = source
        .iter()
        .map(|own| [&vec![0.0; margin], &own[..frames], &vec![0.0; margin]].concat())
        .collect();
    let mut converted = vec![Vec::new(); source.len()];
    let Ok(()) = Converter::new(response.rate(), rate, frames + 2 * margin, 0..0).run(
        |range| Ok::<_, Infallible>(padded.iter().map(|own| own[range.clone()].to_vec()).collect()),
        |pieces| {
            for (channel, piece) in converted.iter_mut().zip(pieces) {
                channel.extend(piece.iter().map(|sample| sample * gain));
            }
            Ok(())
        },
    );

    let skipped = margin * rate as usize / response.rate() as usize;
    for channel in &mut converted {
        channel.drain(..skipped.min(channel.len() - 1));
    }
    converted
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Rest {
    /// Takes one channel's next quantum of input, and replaces it with the output.
    fn exchange(&mut self, channel: usize, samples: &mut [f32]) {
        let [input, output] = &mut self.channels[channel];
        if self.step == 0 {
            self.partitions.push(channel, input);
        }
        let range = self.step * samples.len()..(self.step + 1) * samples.len();
        input[range.clone()].copy_from_slice(samples);
        samples.copy_from_slice(&output[range]);

        let count = self.partitions.count();
        self.partitions
            .multiply(channel, count * self.step / STEPS..count * (self.step + 1) / STEPS);
        if self.step == STEPS - 1 {
            output.fill(0.0);
            self.partitions.add_result_to(channel, output);
        }
    }
}

impl Effect for Convolution {
    fn process(&mut self, block: &mut EffectBlock) {
        self.tail.advance(block.buffer.peak(), block.frames());
        for (channel, samples) in block.channels_mut().enumerate() {
            self.head.push(channel, samples);
            match &mut self.rest {
                Some(rest) => rest.exchange(channel, samples),
                None => samples.fill(0.0),
            }
            self.head.multiply(channel, 0..self.head.count());
            self.head.add_result_to(channel, samples);
        }
        if let Some(rest) = &mut self.rest {
            rest.step = (rest.step + 1) % STEPS;
        }
    }

    fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    fn reset(&mut self) {
        self.head.clear();
        if let Some(rest) = &mut self.rest {
            rest.partitions.clear();
            for samples in rest.channels.as_flattened_mut() {
                samples.fill(0.0);
            }
        }
        self.tail.end();
    }
}
