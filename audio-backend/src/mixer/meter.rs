//! Measures the level of a bus.

use super::settings::MixerSettings;
use crate::buffer::PlanarBuffer;

/// How long a meter takes to fall by a factor of e.
const DECAY_SECONDS: f32 = 0.3;
/// A meter that falls below this reads 0, so that it never becomes a denormal.
const FLOOR: f32 = 1e-6;
const LANES: usize = 8;

/// A bus's level after its own volume, as amplitudes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Meter {
    pub peak: f32,
    pub rms: f32,
}

impl Meter {
    /// The factor by which a meter falls in one quantum.
    pub(super) fn decay_per_quantum(settings: &MixerSettings) -> f32 {
        libm::expf(-(settings.quantum as f32) / (DECAY_SECONDS * settings.rate as f32))
    }

    /// Measures one more quantum. `None` stands for silence.
    pub(super) fn update(&mut self, buffer: Option<&PlanarBuffer>, decay: f32) {
        let (peak, power) = buffer.map_or((0.0, 0.0), peak_and_power);
        let peak = peak.max(self.peak * decay);
        let rms = (power + (self.rms * self.rms - power) * decay).sqrt();
        *self = if peak.max(rms) < FLOOR { Self::default() } else { Self { peak, rms } };
    }
}

fn peak_and_power(buffer: &PlanarBuffer) -> (f32, f32) {
    let mut peak = 0.0;
    let mut power = 0.0;
    for samples in buffer.channels() {
        // Each SIMD lane has its own peak and sum, so that no addition waits for the one before.
        let mut peaks = [0.0_f32; LANES];
        let mut sums = [0.0; LANES];
        for group in samples.chunks(LANES) {
            for ((peak, sum), sample) in peaks.iter_mut().zip(&mut sums).zip(group) {
                *peak = if sample.abs() > *peak { sample.abs() } else { *peak };
                *sum += sample * sample;
            }
        }

        peak = peaks.into_iter().fold(peak, f32::max);
        // The mean is over two channels in every layout, so that a take reads the same in all.
        power += sums.iter().sum::<f32>() / (2 * samples.len()) as f32;
    }
    (peak, power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_meter_settles_on_a_steady_level_and_falls_to_exactly_zero() {
        let mut buffer = PlanarBuffer::new(2, 100);
        for samples in buffer.channels_mut() {
            samples.fill(-0.5);
        }

        let mut meter = Meter::default();
        for _ in 0..50 {
            meter.update(Some(&buffer), 0.5);
        }
        assert_eq!(meter.peak, 0.5);
        assert!((meter.rms - 0.5).abs() < 1e-6);

        meter.update(None, 0.5);
        assert_eq!(meter.peak, 0.25);
        for _ in 0..50 {
            meter.update(None, 0.5);
        }
        assert_eq!(meter, Meter::default());
    }
}
