//! Chooses between 16-bit samples and floats for holding a file.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known as ids;

use crate::codec::Codec;

/// Where the depth is in the configuration of ALAC, which its container does not repeat.
const ALAC_DEPTH_OFFSET: usize = 5;

/// Floats are only for a file that is lossless and finer than 16 bits, or whose depth is unknown.
pub(super) fn default_codec(file: &AudioCodecParameters) -> Codec {
    let bits = match file.codec {
        ids::CODEC_ID_MP1
        | ids::CODEC_ID_MP2
        | ids::CODEC_ID_MP3
        | ids::CODEC_ID_AAC
        | ids::CODEC_ID_VORBIS
        | ids::CODEC_ID_OPUS
        | ids::CODEC_ID_ADPCM_MS
        | ids::CODEC_ID_ADPCM_IMA_WAV
        | ids::CODEC_ID_ADPCM_IMA_QT
        | ids::CODEC_ID_PCM_ALAW
        | ids::CODEC_ID_PCM_MULAW
        | ids::CODEC_ID_PCM_S8
        | ids::CODEC_ID_PCM_U8
        | ids::CODEC_ID_PCM_S16LE
        | ids::CODEC_ID_PCM_S16BE => return Codec::Pcm16,
        ids::CODEC_ID_ALAC => {
            let configuration = file.extra_data.as_deref().unwrap_or_default();
            configuration.get(ALAC_DEPTH_OFFSET).copied().map(u32::from)
        }
        _ => file.bits_per_sample,
    };
    if bits.is_some_and(|bits| (1..=16).contains(&bits)) { Codec::Pcm16 } else { Codec::Float }
}
