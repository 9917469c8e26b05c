//! What the map of an Ogg file must know of each codec.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_FLAC, CODEC_ID_OPUS};
use symphonia::core::packet::Packet;

use super::ends::{self, Ends};
use crate::decode::error::DecodeError;
use crate::decode::opus;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Codec {
    Vorbis,
    Flac,
    Opus { pre_skip: usize },
}

impl Codec {
    pub fn of(codec: &AudioCodecParameters) -> Result<Self, DecodeError> {
        Ok(match codec.codec {
            CODEC_ID_FLAC => Self::Flac,
            CODEC_ID_OPUS => Self::Opus { pre_skip: opus::Head::of_codec(codec)?.pre_skip },
            _ => Self::Vorbis,
        })
    }

    /// Tells audio from a header, by a packet's first byte or by how many packets came before it.
    pub fn is_audio(self, first_byte: Option<u8>, earlier_packets: usize) -> bool {
        match self {
            Self::Vorbis => first_byte.is_some_and(|byte| byte & 1 == 0),
            Self::Flac => first_byte == Some(0xFF),
            Self::Opus { .. } => earlier_packets >= 2,
        }
    }

    pub fn frames_in(self, packet: &Packet) -> usize {
        match self {
            // The demuxer miscounts a packet of more than 31 short frames.
            Self::Opus { .. } => opus::frames_in(&packet.data),
            // The demuxer has shortened the packet to suit its page's position, which is undone.
            Self::Vorbis | Self::Flac => (packet.dur.get() + packet.trim_end.get()) as usize,
        }
    }

    /// What to trim from a stream. `boundaries` has the start of each packet, and then the end.
    pub fn ends(self, drifts: &[i64], boundaries: &[usize]) -> Ends {
        let frames = boundaries[boundaries.len() - 1];
        let longest_packet = boundaries.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        match self {
            // FLAC's packets hold exactly the recording.
            Self::Flac => Ends::default(),
            Self::Vorbis => {
                let ends = ends::decide(drifts, longest_packet);
                let leaves_audio = ends.priming.saturating_add(ends.padding) < frames;
                if leaves_audio { ends } else { Ends::default() }
            }
            // An encoder of short packets may pad with several. A stream may hold no sound at all.
            Self::Opus { pre_skip } => {
                let ends = ends::decide(drifts, opus_pure::MAX_PACKET_SAMPLES);
                let priming = if ends.priming < frames { ends.priming } else { 0 };
                let priming = frames.min(priming + pre_skip);
                Ends { priming, padding: ends.padding.min(frames - priming), ..ends }
            }
        }
    }

    /// How many packets yield no frames when decoding begins in the middle of a stream.
    pub fn silent_packets(self) -> usize {
        usize::from(self == Self::Vorbis)
    }

    /// How many frames are then wrong, and must be dropped.
    pub fn pre_roll(self) -> usize {
        if matches!(self, Self::Opus { .. }) { opus::PRE_ROLL } else { 0 }
    }
}
