//! Encodes a clip with one of the codecs.

mod source;

use std::io::{self, Write};

use crate::clip::{Clip, LOUDEST_SAMPLE};
use crate::codec::adpcm::AdpcmEncoder;
use crate::codec::opus::OpusEncoder;
use crate::codec::pcm::{self, PcmBuffer};
use crate::codec::{Codec, Format};
use crate::decode::{DecodeError, catch_panic, decoder_panicked};
use crate::envelope::{Envelope, EnvelopeBuilder};
use source::Source;

/// This rises whenever [`pack`] would give other bytes for the same audio.
pub const PACKER_VERSION: u32 = 1;

/// What must be kept beside packed bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packed {
    pub format: Format,
    /// The envelope of the audio that went into the encoder.
    pub envelope: Envelope,
}

/// Each message is the end of a sentence that begins with the source's name.
#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error(transparent)]
    Source(#[from] DecodeError),
    #[error("cannot be packed: {0}")]
    Refused(String),
    #[error("cannot be written once it is packed: {0}")]
    Unwritable(#[from] io::Error),
}

/// Writes `source` to `out` in a codec, and at another sample rate if one is given.
///
/// A streamed source is read piece by piece, so a long one needs little memory. It is read twice,
/// because the scale depends on its peak.
pub fn pack(
    source: &Clip,
    codec: Codec,
    rate: Option<u32>,
    out: &mut dyn Write,
) -> Result<Packed, PackError> {
    if rate == Some(0) {
        return Err(PackError::Refused("the sample rate must not be 0".into()));
    }
    if let Codec::Opus { bitrate } = codec
        && !Codec::BITRATES.contains(&bitrate)
    {
        let (least, most) = Codec::BITRATES.into_inner();
        let cause = format!("the bitrate is {bitrate}, and must be from {least} to {most} kbit/s");
        return Err(PackError::Refused(cause));
    }
    let work = || {
        let source = Source::new(source, rate.unwrap_or(source.rate()))?;
        let packed = measure(&source, codec)?;
        encode(&source, &packed.format, out)?;
        Ok(packed)
    };
    catch_panic(work).ok_or_else(decoder_panicked)?
}

fn measure(source: &Source, codec: Codec) -> Result<Packed, PackError> {
    let mut format = Format { codec, ..source.format().clone() };
    let mut envelope = EnvelopeBuilder::default();
    source.read(&mut |piece| {
        envelope.extend(format.rate, piece.iter().copied());
        for samples in piece {
            if !samples.iter().all(|sample| sample.abs() <= LOUDEST_SAMPLE) {
                return Err(PackError::Refused("it has samples that are not sound".into()));
            }
            if codec != Codec::Float {
                format.detail = format.detail.max(pcm::headroom_for(samples));
            }
        }
        Ok(())
    })?;
    Ok(Packed { format, envelope: envelope.finish() })
}

fn encode(source: &Source, format: &Format, out: &mut dyn Write) -> Result<(), PackError> {
    match format.codec {
        Codec::Float | Codec::Pcm16 => {
            let mut buffer = PcmBuffer::new(format.codec);
            buffer.make_headroom(format.detail);
            source.read(&mut |piece| {
                buffer.extend(piece);
                Ok(out.write_all(&buffer.take_bytes())?)
            })
        }
        Codec::Adpcm => {
            let mut encoder = AdpcmEncoder::new(format);
            source.read(&mut |piece| Ok(encoder.push(piece, out)?))?;
            Ok(encoder.finish(out)?)
        }
        Codec::Opus { .. } => {
            let mut encoder = OpusEncoder::new(format)?;
            source.read(&mut |piece| encoder.push(piece, out))?;
            encoder.finish(out)
        }
    }
}
