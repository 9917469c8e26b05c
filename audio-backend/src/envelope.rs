//! A recording's level over time.

/// Long enough to hold half a wave of a bass note, and short enough to follow syllables.
const WINDOWS_PER_SECOND: u32 = 100;

/// The peak of each window, over all channels, with `u16::MAX` for full scale.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    pub window: u32,
    pub peaks: Vec<u16>,
    frames: usize,
}

impl Envelope {
    /// Takes in the next frames.
    pub fn extend<'a>(&mut self, rate: u32, channels: impl Iterator<Item = &'a [f32]>) {
        self.window = (rate / WINDOWS_PER_SECOND).max(1);
        let (window, first) = (self.window as usize, self.frames);
        for samples in channels {
            self.frames = first + samples.len();
            self.peaks.resize(self.frames.div_ceil(window), 0);
            let (head, rest) = samples.split_at((window - first % window).min(samples.len()));
            for (peak, samples) in self.peaks[first / window..]
                .iter_mut()
                .zip([head].into_iter().chain(rest.chunks(window)))
            {
                // Without its sign, a float's bits are in the order of its size, and compare faster.
                let loudest =
                    samples.iter().map(|sample| sample.abs().to_bits()).max().unwrap_or(0);
                *peak = (*peak).max((f32::from_bits(loudest) * f32::from(u16::MAX)).round() as u16);
            }
        }
    }
}
