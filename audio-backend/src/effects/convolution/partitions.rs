//! Convolution by overlap-save, with a response that is cut into partitions of one size.

use std::ops::Range;
use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

use crate::buffer::silence;
use crate::units::flush_denormal;

/// For each block of input: [`Self::push`] it, [`Self::multiply`] by every partition, and then
/// [`Self::add_result_to`] the output.
pub struct Partitions {
    transform: Transform,
    /// The spectrum of each partition, for each of the response's channels.
    responses: Vec<Vec<Spectrum>>,
    channels: Vec<Channel>,
}

struct Channel {
    /// The latest block of input.
    previous: Vec<f32>,
    /// A ring of the spectra of the latest blocks, each with the block before it.
    history: Vec<Spectrum>,
    newest: usize,
    sum: Spectrum,
}

/// The real and the imaginary parts lie apart, so that their products can be vectorised.
struct Spectrum {
    real: Vec<f32>,
    imaginary: Vec<f32>,
}

impl Spectrum {
    fn new(size: usize) -> Self {
        Self { real: silence(size + 1), imaginary: silence(size + 1) }
    }

    fn clear(&mut self) {
        self.real.fill(0.0);
        self.imaginary.fill(0.0);
    }

    fn bins(&self) -> impl Iterator<Item = Complex<f32>> {
        self.real.iter().zip(&self.imaginary).map(|(&re, &im)| Complex { re, im })
    }

    fn add_product(&mut self, one: &Self, other: &Self) {
        let sums = self.real.iter_mut().zip(&mut self.imaginary);
        for ((real, imaginary), (one, other)) in sums.zip(one.bins().zip(other.bins())) {
            let product = one * other;
            *real += product.re;
            *imaginary += product.im;
        }
    }
}

/// Transforms two blocks at a time. The buffers have the right lengths, so that cannot fail.
struct Transform {
    forward: Arc<dyn RealToComplex<f32>>,
    inverse: Arc<dyn ComplexToReal<f32>>,
    samples: Vec<f32>,
    bins: Vec<Complex<f32>>,
    scratch: Vec<Complex<f32>>,
}

impl Transform {
    fn new(size: usize) -> Self {
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(2 * size);
        let inverse = planner.plan_fft_inverse(2 * size);
        let scratch_size = forward.get_scratch_len().max(inverse.get_scratch_len());
        Self {
            samples: silence(2 * size),
            bins: forward.make_output_vec(),
            scratch: vec![Complex::default(); scratch_size],
            forward,
            inverse,
        }
    }

    /// Transforms `first` and then `second`, with zeros after them.
    fn forward(&mut self, [first, second]: [&[f32]; 2], gain: f32, out: &mut Spectrum) {
        self.samples.fill(0.0);
        self.samples[..first.len()].copy_from_slice(first);
        self.samples[first.len()..][..second.len()].copy_from_slice(second);
        _ = self.forward.process_with_scratch(&mut self.samples, &mut self.bins, &mut self.scratch);
        for ((real, imaginary), bin) in out.real.iter_mut().zip(&mut out.imaginary).zip(&self.bins)
        {
            *real = flush_denormal(bin.re * gain);
            *imaginary = flush_denormal(bin.im * gain);
        }
    }

    /// Returns the second block, since the first has wrapped round.
    fn inverse(&mut self, spectrum: &Spectrum) -> &[f32] {
        for (bin, value) in self.bins.iter_mut().zip(spectrum.bins()) {
            *bin = value;
        }
        _ = self.inverse.process_with_scratch(&mut self.bins, &mut self.samples, &mut self.scratch);
        &self.samples[self.samples.len() / 2..]
    }
}

impl Partitions {
    /// The channels take turns with those of the response, so each side has its own.
    pub fn new(response: &[&[f32]], size: usize, channels: usize) -> Self {
        let mut transform = Transform::new(size);
        let mut spectrum_of = |partition: &[f32]| {
            let mut spectrum = Spectrum::new(size);
            transform.forward([partition, &[]], 0.5 / size as f32, &mut spectrum);
            spectrum
        };
        let responses: Vec<Vec<Spectrum>> =
            response.iter().map(|own| own.chunks(size).map(&mut spectrum_of).collect()).collect();
        let channel = |_| Channel {
            previous: silence(size),
            history: responses[0].iter().map(|_| Spectrum::new(size)).collect(),
            newest: 0,
            sum: Spectrum::new(size),
        };
        Self { channels: (0..channels).map(channel).collect(), transform, responses }
    }

    pub fn count(&self) -> usize {
        self.responses[0].len()
    }

    pub fn push(&mut self, channel: usize, block: &[f32]) {
        let Channel { previous, history, newest, .. } = &mut self.channels[channel];
        *newest = newest.checked_sub(1).unwrap_or(history.len() - 1);
        self.transform.forward([previous, block], 1.0, &mut history[*newest]);
        previous.copy_from_slice(block);
    }

    pub fn multiply(&mut self, channel: usize, partitions: Range<usize>) {
        let response = &self.responses[channel % self.responses.len()];
        let Channel { history, newest, sum, .. } = &mut self.channels[channel];
        for partition in partitions {
            sum.add_product(&history[(*newest + partition) % history.len()], &response[partition]);
        }
    }

    pub fn add_result_to(&mut self, channel: usize, out: &mut [f32]) {
        let sum = &mut self.channels[channel].sum;
        for (out, sample) in out.iter_mut().zip(self.transform.inverse(sum)) {
            *out += sample;
        }
        sum.clear();
    }

    pub fn clear(&mut self) {
        for Channel { previous, history, sum, .. } in &mut self.channels {
            previous.fill(0.0);
            sum.clear();
            for spectrum in history {
                spectrum.clear();
            }
        }
    }
}
