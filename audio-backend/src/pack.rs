//! Encodes a clip with one of the codecs.

use std::io::{self, Write};

use crate::clip::Clip;
use crate::codec::adpcm::AdpcmEncoder;
use crate::codec::opus::OpusEncoder;
use crate::codec::pcm::{self, PcmBuffer};
use crate::codec::{Codec, Format};
use crate::decode::{DecodeError, catch_panic, decoder_panicked};
use crate::envelope::{Envelope, EnvelopeBuilder};
use crate::stream::ClipCursor;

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
    if rate.is_some_and(|rate| rate != source.rate()) {
        return Err(PackError::Refused("its rate cannot be converted".into()));
    }
    if let Codec::Opus { bitrate } = codec
        && !Codec::BITRATES.contains(&bitrate)
    {
        let (least, most) = Codec::BITRATES.into_inner();
        let cause = format!("the bitrate is {bitrate}, and must be from {least} to {most} kbit/s");
        return Err(PackError::Refused(cause));
    }
    let mut format = Format { codec, detail: 0, ..source.format().clone() };
    let mut envelope = EnvelopeBuilder::default();
    read(source, &mut |piece| {
        envelope.extend(format.rate, piece.iter().copied());
        if codec != Codec::Float {
            for samples in piece {
                format.detail = format.detail.max(pcm::headroom_for(samples));
            }
        }
        Ok(())
    })?;

    encode(source, &format, out)?;
    Ok(Packed { format, envelope: envelope.finish() })
}

fn encode(source: &Clip, format: &Format, out: &mut dyn Write) -> Result<(), PackError> {
    match format.codec {
        Codec::Float | Codec::Pcm16 => {
            let mut buffer = PcmBuffer::new(format.codec);
            buffer.make_headroom(format.detail);
            read(source, &mut |piece| {
                buffer.extend(piece);
                Ok(out.write_all(&buffer.take_bytes())?)
            })
        }
        Codec::Adpcm => {
            let mut encoder = AdpcmEncoder::new(format);
            read(source, &mut |piece| Ok(encoder.push(piece, out)?))?;
            Ok(encoder.finish(out)?)
        }
        Codec::Opus { .. } => {
            let mut encoder = OpusEncoder::new(format)?;
            read(source, &mut |piece| encoder.push(piece, out))?;
            encoder.finish(out)
        }
    }
}

/// Takes the next frames of a recording, by channel.
type Receiver<'a> = dyn FnMut(&[&[f32]]) -> Result<(), PackError> + 'a;

fn read(source: &Clip, receive: &mut Receiver) -> Result<(), PackError> {
    catch_panic(|| ClipCursor::default().for_each_piece(source, source.frames(), receive))
        .ok_or_else(decoder_panicked)?
}
