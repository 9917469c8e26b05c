//! The first packet of an Ogg Opus stream, which RFC 7845 describes.

use std::ops::Range;

use symphonia::core::codecs::audio::AudioCodecParameters;

use crate::decode::endian::read_le;
use crate::decode::error::DecodeError;

/// In the mapping, this stands for a channel that is silent.
const SILENT: usize = 255;

pub(in crate::decode) struct Head {
    /// How many frames the encoder put before the sound.
    pub pre_skip: usize,
    /// The gain to play at, in 256ths of a dB.
    pub gain: i16,
    pub streams: usize,
    /// So many of the first streams have two channels, and the others have one.
    coupled_streams: usize,
    /// For each channel of the file, in Vorbis's order, which channel of the streams it plays.
    pub mapping: Vec<usize>,
}

impl Head {
    pub const SIGNATURE: &[u8] = b"OpusHead";

    pub fn of_codec(codec: &AudioCodecParameters) -> Result<Self, DecodeError> {
        Self::parse(codec.extra_data.as_deref().unwrap_or_default())
    }

    pub fn parse(packet: &[u8]) -> Result<Self, DecodeError> {
        let damaged = || DecodeError::Damaged("its Opus header is invalid".into());
        let unsupported = |what: String| Err(DecodeError::Unsupported(what));
        let field = |offset, size| read_le(packet, offset, size).ok_or_else(damaged);
        let byte = |offset| field(offset, 1).map(|byte| byte as usize);

        // The low four bits count revisions that any reader can follow.
        let version = byte(8)? >> 4;
        if version > 0 {
            return unsupported(format!("Ogg Opus of major version {version}"));
        }
        let pre_skip = field(10, 2)? as usize;
        let gain = field(16, 2)? as i16;
        let channels = byte(9)?;
        let head = match (byte(18)?, channels) {
            (0, 1 | 2) => {
                let mapping = (0..channels).collect();
                Self { pre_skip, gain, streams: 1, coupled_streams: channels - 1, mapping }
            }
            (1, 1..=8) => {
                let mapping = (21..21 + channels).map(byte).collect::<Result<_, _>>()?;
                Self { pre_skip, gain, streams: byte(19)?, coupled_streams: byte(20)?, mapping }
            }
            (0 | 1, _) => return Err(damaged()),
            (family @ (2 | 3), _) => {
                return unsupported(format!("ambisonic Opus, of mapping family {family}"));
            }
            (family, _) => {
                return unsupported(format!(
                    "Opus whose channels name no speakers, of mapping family {family}"
                ));
            }
        };
        if head.is_consistent() { Ok(head) } else { Err(damaged()) }
    }

    /// The numbers by which the mapping names a stream's channels.
    pub fn channels_of(&self, stream: usize) -> Range<usize> {
        let first = |stream: usize| stream + stream.min(self.coupled_streams);
        first(stream)..first(stream + 1)
    }

    fn is_consistent(&self) -> bool {
        let decoded_channels = self.streams + self.coupled_streams;
        (self.coupled_streams.max(1)..=SILENT).contains(&self.streams)
            && decoded_channels <= SILENT
            && self.mapping.iter().all(|&source| source < decoded_channels || source == SILENT)
    }
}
