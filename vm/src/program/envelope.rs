//! A recording's level over time, as logic knows it.

use std::ops::Range;
use std::sync::Arc;

use super::audio::ONE_FRAME;

/// An envelope's window, whether it is coarse, and its bytes.
pub type StoredEnvelope<'a> = (u32, bool, &'a [u8]);

/// The peak of each stretch of a recording, with `u16::MAX` for full scale.
#[derive(Clone, Debug, Default, Eq)]
pub struct Envelope {
    /// The length of each stretch, in frames.
    window: u32,
    is_coarse: bool,
    /// Two little-endian bytes for each peak. A coarse envelope has one, the peak's square root.
    buffer: Arc<[u8]>,
    /// The part of the buffer that is this envelope's own.
    range: Range<u32>,
}

impl PartialEq for Envelope {
    fn eq(&self, other: &Self) -> bool {
        self.as_stored() == other.as_stored()
    }
}

impl Envelope {
    pub fn new(window: u32, peaks: &[u16]) -> Self {
        Self::alone(window, false, peaks.iter().flat_map(|peak| peak.to_le_bytes()).collect())
    }

    /// The inverse of [`Self::as_stored`].
    pub fn from_stored((window, is_coarse, bytes): StoredEnvelope) -> Self {
        Self::alone(window, is_coarse, bytes.into())
    }

    /// Makes envelopes that share one allocation, which saves a fifth of a short line's.
    pub fn from_stored_together(stored: &[StoredEnvelope]) -> Vec<Self> {
        let parts: Vec<&[u8]> = stored.iter().map(|&(_, _, bytes)| bytes).collect();
        let buffer: Arc<[u8]> = parts.concat().into();
        let mut end: u32 = 0;
        let envelope = |&(window, is_coarse, bytes): &StoredEnvelope| {
            let start = end;
            end = end.saturating_add(bytes.len() as u32);
            Self { window, is_coarse, buffer: buffer.clone(), range: start..end }
        };
        stored.iter().map(envelope).collect()
    }

    fn alone(window: u32, is_coarse: bool, buffer: Arc<[u8]>) -> Self {
        Self { window, is_coarse, range: 0..buffer.len() as u32, buffer }
    }

    pub fn as_stored(&self) -> StoredEnvelope<'_> {
        (self.window, self.is_coarse, self.bytes())
    }

    fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.start as usize..self.range.end as usize]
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
        Self::alone(self.window.saturating_mul(2), true, bytes)
    }

    pub fn window(&self) -> u32 {
        self.window
    }

    pub fn peaks(&self) -> impl ExactSizeIterator<Item = u16> {
        (0..self.count()).map(|index| self.peak(index))
    }

    /// How many bytes the peaks take.
    pub fn memory(&self) -> usize {
        self.range.len()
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
        if self.is_coarse { self.range.len() } else { self.range.len() / 2 }
    }

    /// The last peak goes on past the end.
    fn peak(&self, index: usize) -> u16 {
        let Some(last) = self.count().checked_sub(1) else { return 0 };
        let index = index.min(last);
        if self.is_coarse {
            let root = u32::from(self.bytes()[index]);
            (root * root * 257 / 255) as u16
        } else {
            u16::from_le_bytes([self.bytes()[2 * index], self.bytes()[2 * index + 1]])
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn envelopes_that_share_their_memory_equal_those_that_do_not() {
        let fine = Envelope::new(480, &[7, 9000, 300]);
        let alone = [fine.coarse(), Envelope::default(), fine];
        let together = Envelope::from_stored_together(&alone.each_ref().map(Envelope::as_stored));
        assert_eq!(together, alone);
        assert!(together[2].peaks().eq([7, 9000, 300]));
    }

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
