//! A recording's level over time.

/// Each window is long enough to hold half a wave of a bass note, and short enough to follow
/// syllables.
const WINDOWS_PER_SECOND: u32 = 100;

/// The peak level of each window of a recording, over all of its channels.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Envelope {
    /// The length of a window, in frames.
    pub window: u32,
    /// One peak for each window, with `u16::MAX` for full scale.
    pub peaks: Vec<u16>,
}

/// Measures an [`Envelope`] from audio that arrives in pieces of any length.
#[derive(Default)]
pub(crate) struct EnvelopeBuilder {
    envelope: Envelope,
    frames: usize,
}

impl EnvelopeBuilder {
    /// Measures the next frames of the recording.
    pub fn extend<'a>(&mut self, rate: u32, channels: impl Iterator<Item = &'a [f32]>) {
        self.envelope.window = (rate / WINDOWS_PER_SECOND).max(1);
        let window = self.envelope.window as usize;
        let first_frame = self.frames;

        for samples in channels {
            self.frames = first_frame + samples.len();
            self.envelope.peaks.resize(self.frames.div_ceil(window), 0);

            // The first samples complete the window in which the previous piece ended.
            let left_in_window = window - first_frame % window;
            let (head, rest) = samples.split_at(left_in_window.min(samples.len()));
            let windows = std::iter::once(head).chain(rest.chunks(window));
            let peaks = &mut self.envelope.peaks[first_frame / window..];
            for (peak, samples) in peaks.iter_mut().zip(windows) {
                *peak = (*peak).max(peak_of(samples));
            }
        }
    }

    pub fn finish(self) -> Envelope {
        self.envelope
    }
}

fn peak_of(samples: &[f32]) -> u16 {
    // The bits of a positive float are ordered like its value, and integers compare faster.
    let loudest = samples.iter().map(|sample| sample.abs().to_bits()).max().unwrap_or(0);
    (f32::from_bits(loudest) * f32::from(u16::MAX)).round() as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_window_has_the_peak_of_all_channels_however_the_audio_is_cut() {
        let left = [0.0, -1.0, 0.0, 0.0, 0.25, 0.0, 3.0];
        let right = [0.5, 0.0, 0.0, -0.5, 0.0, 0.0, 0.0];

        for length in 1..=7 {
            let mut builder = EnvelopeBuilder::default();
            for (left, right) in left.chunks(length).zip(right.chunks(length)) {
                builder.extend(300, [left, right].into_iter());
            }
            let expected = Envelope { window: 3, peaks: vec![u16::MAX, 32_768, u16::MAX] };
            assert_eq!(builder.finish(), expected, "in pieces of {length}");
        }
    }
}
