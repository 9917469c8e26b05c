//! A recording's level over time, as logic knows it.

use std::sync::Arc;

use super::audio::ONE_FRAME;

/// The peak of each stretch of a recording, with `u16::MAX` for full scale.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    /// The length of each stretch, in frames.
    window: u32,
    is_coarse: bool,
    /// Two little-endian bytes for each peak. A coarse envelope has one, the peak's square root.
    bytes: Arc<[u8]>,
}

impl Envelope {
    pub fn new(window: u32, peaks: &[u16]) -> Self {
        let bytes = peaks.iter().flat_map(|peak| peak.to_le_bytes()).collect();
        Self { window, is_coarse: false, bytes }
    }

    /// The inverse of [`Self::as_stored`].
    pub fn from_stored(window: u32, is_coarse: bool, bytes: &[u8]) -> Self {
        Self { window, is_coarse, bytes: bytes.into() }
    }

    pub fn as_stored(&self) -> (u32, bool, &[u8]) {
        (self.window, self.is_coarse, &self.bytes)
    }

    /// Returns an envelope of a quarter of the size: half as many peaks, each within 0.35 dB down
    /// to -28 dB. A streamed line keeps little else in memory.
    pub fn coarse(&self) -> Self {
        if self.is_coarse {
            return self.clone();
        }
        let root = |index: usize| {
            let peak = self.peak(2 * index).max(self.peak(2 * index + 1));
            (255.0 * libm::sqrt(f64::from(peak) / f64::from(u16::MAX)) + 0.5) as u8
        };
        let bytes = (0..self.count().div_ceil(2)).map(root).collect();
        Self { window: self.window.saturating_mul(2), is_coarse: true, bytes }
    }

    pub fn window(&self) -> u32 {
        self.window
    }

    pub fn peaks(&self) -> impl ExactSizeIterator<Item = u16> {
        (0..self.count()).map(|index| self.peak(index))
    }

    /// How many bytes the peaks take.
    pub fn memory(&self) -> usize {
        self.bytes.len()
    }

    /// Returns the level at a position, on a straight line between the middles of the windows.
    pub fn at(&self, position: u64) -> f64 {
        let along =
            (position as f64 / ONE_FRAME as f64 / f64::from(self.window.max(1)) - 0.5).max(0.0);
        let from = f64::from(self.peak(along as usize));
        let to = f64::from(self.peak(along as usize + 1));
        (from + (to - from) * along.fract()) / f64::from(u16::MAX)
    }

    fn count(&self) -> usize {
        if self.is_coarse { self.bytes.len() } else { self.bytes.len() / 2 }
    }

    /// The last peak goes on past the end.
    fn peak(&self, index: usize) -> u16 {
        let Some(last) = self.count().checked_sub(1) else { return 0 };
        let index = index.min(last);
        if self.is_coarse {
            let root = u32::from(self.bytes[index]);
            (root * root * 257 / 255) as u16
        } else {
            u16::from_le_bytes([self.bytes[2 * index], self.bytes[2 * index + 1]])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_coarse_envelope_keeps_silence_full_scale_and_the_higher_of_two_peaks() {
        let fine = Envelope::new(480, &[0, 0, 100, u16::MAX, 2600]);
        let coarse = fine.coarse();
        let peaks: Vec<u16> = coarse.peaks().collect();

        assert_eq!(coarse.window(), 960);
        assert_eq!(peaks[..2], [0, u16::MAX]);
        assert!((20.0 * (f64::from(peaks[2]) / 2600.0).log10()).abs() < 0.35, "{peaks:?}");
        assert_eq!(coarse.memory(), 3);
    }
}
