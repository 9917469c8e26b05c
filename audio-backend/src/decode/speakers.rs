//! Which speaker each channel of a file is meant for.

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{
    CODEC_ID_ALAC, CODEC_ID_FLAC, CODEC_ID_OPUS, CODEC_ID_VORBIS,
};

use super::tags::{self, Tag};

/// Speakers are told apart only as far as a downmix to stereo needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Speaker {
    Left,
    Right,
    Centre,
    Lfe,
    /// Any speaker on the left but the front one.
    OtherLeft,
    OtherRight,
    /// A speaker behind or above the listener, or one that is not known.
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum ChannelLayout {
    /// The codec has a fixed order for each number of channels, which the decoder knows.
    #[default]
    OfCodec,
    /// The format has a way to name the speakers, and the file does not use it.
    Unstated,
    /// The speakers of the first channels. A file may have more channels than this, or fewer.
    Speakers(Vec<Speaker>),
    /// The channels describe a field of sound, and none is meant for a speaker.
    Ambisonic,
}

/// The speaker of each bit in a WAV file's channel mask, from the lowest bit up.
pub(super) const SPEAKERS_OF_MASK: [Speaker; 18] = [
    Speaker::Left,
    Speaker::Right,
    Speaker::Centre,
    Speaker::Lfe,
    // The back.
    Speaker::OtherLeft,
    Speaker::OtherRight,
    // Either side of the centre.
    Speaker::OtherLeft,
    Speaker::OtherRight,
    // The centre of the back.
    Speaker::Other,
    // The sides.
    Speaker::OtherLeft,
    Speaker::OtherRight,
    // Overhead, then three at the top of the front, and three at the top of the back.
    Speaker::Other,
    Speaker::OtherLeft,
    Speaker::Other,
    Speaker::OtherRight,
    Speaker::OtherLeft,
    Speaker::Other,
    Speaker::OtherRight,
];

/// The mask of 6.1, with its back centre before its sides.
const MASK_OF_6_1: u64 = 0x70F;

/// What recorders and editors write, in lower case, into the description of an ambisonic file. The
/// last two name the track that holds W.
const AMBISONIC_WORDS: [&str; 5] = ["ambisonic", "ambix", "b-format", "trk1=w\r", "<name>w</name>"];

impl ChannelLayout {
    /// A file has its channels in the order of the bits that are set in its mask.
    pub fn of_mask(mask: u64) -> Self {
        let is_set = |(bit, speaker): (usize, Speaker)| (mask >> bit & 1 == 1).then_some(speaker);
        let speakers: Vec<_> =
            SPEAKERS_OF_MASK.into_iter().enumerate().filter_map(is_set).collect();
        if speakers.is_empty() { Self::Unstated } else { Self::Speakers(speakers) }
    }

    /// The layout of a file whose container has no field for one.
    pub fn of_codec(codec: &AudioCodecParameters, tags: &[Tag]) -> Self {
        let channels = codec.channels.as_ref().map_or(0, |channels| channels.count());
        match codec.codec {
            CODEC_ID_FLAC => Self::of_comments(tags, channels, true),
            CODEC_ID_VORBIS | CODEC_ID_OPUS => Self::of_comments(tags, channels, false),
            // The decoder puts these in one order, and describes them in another.
            CODEC_ID_ALAC if channels == 7 => Self::of_mask(MASK_OF_6_1),
            _ => Self::OfCodec,
        }
    }

    /// The layout of a FLAC, Vorbis or Opus file. Only FLAC's encoders write a mask.
    fn of_comments(comments: &[Tag], channels: usize, is_flac: bool) -> Self {
        let mask = tags::find(comments, "WAVEFORMATEXTENSIBLE_CHANNEL_MASK").and_then(|tag| {
            u64::from_str_radix(tag.value.trim().to_lowercase().strip_prefix("0x")?, 16).ok()
        });
        if is_flac && let Some(layout @ Self::Speakers(_)) = mask.map(Self::of_mask) {
            return layout;
        }

        let says_ambisonic = |tag: &Tag| {
            describes_ambisonics(tag.name.as_bytes(), channels)
                || describes_ambisonics(tag.value.as_bytes(), channels)
        };
        if comments.iter().any(says_ambisonic) { Self::Ambisonic } else { Self::OfCodec }
    }
}

/// Whether a file's description says that it is ambisonic. AmbiX has no other sign, outside CAF.
pub(super) fn describes_ambisonics(description: &[u8], channels: usize) -> bool {
    // A full set of any order has a square number of channels.
    if channels < 4 || channels.isqrt().pow(2) != channels {
        return false;
    }
    let text = String::from_utf8_lossy(description).to_lowercase();
    AMBISONIC_WORDS.iter().any(|word| text.contains(word))
}
