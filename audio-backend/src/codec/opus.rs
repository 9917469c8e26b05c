//! Opus, as packets of one size that each hold one CELT frame of 20 ms.
//!
//! Nothing is resampled. The samples are coded as if they had the nearest rate of Opus at or above
//! their own, or 48 kHz, so a packet may last longer or shorter than 20 ms. The first packet holds
//! only a lead-in, and the recording begins with the first frame of the second.

mod decoder;
mod encoder;

pub(crate) use decoder::OpusDecoder;
pub(crate) use encoder::OpusEncoder;

use super::Blocks;

/// The rates at which Opus takes samples.
const RATES: [u32; 5] = [8000, 12_000, 16_000, 24_000, 48_000];
const PACKETS_PER_SECOND: u32 = 50;
/// The sizes of packet, in bytes, that the encoder fills with one frame and no padding.
const MIN_PACKET: u64 = 4;
const MAX_PACKET: u64 = 1276;
const MAX_PACKET_PER_CHANNEL: u64 = 750;

/// A loop's end is crossfaded into its start over this many frames, which also follow the
/// recording's last.
pub(crate) const SEAM_FRAMES: usize = 64;

/// The rate that Opus is told for samples that have `rate`.
fn coded_rate(rate: u32) -> u32 {
    RATES.into_iter().find(|&coded| coded >= rate).unwrap_or(48_000)
}

pub(super) fn blocks(rate: u32, channels: u8, bitrate: u16) -> Blocks {
    let frames = (coded_rate(rate) / PACKETS_PER_SECOND) as usize;
    let bytes_per_second = u64::from(bitrate) * 125 * u64::from(channels);
    let rate = u64::from(rate.max(1));
    let bytes = (bytes_per_second * frames as u64 + rate / 2) / rate;
    let most = MAX_PACKET.min(MAX_PACKET_PER_CHANNEL * u64::from(channels));
    Blocks {
        frames,
        bytes: bytes.min(most).max(MIN_PACKET) as usize,
        extra_frames: frames + SEAM_FRAMES,
    }
}

/// Whether a packet says that it is one CELT frame of 20 ms, of any bandwidth and channels. The
/// decoder allocates to conceal a lost packet or to change modes, and these never make it do so.
pub(super) fn is_playable(packet: &[u8]) -> bool {
    packet.first().is_some_and(|toc| toc & 0b1001_1011 == 0b1001_1000)
}
