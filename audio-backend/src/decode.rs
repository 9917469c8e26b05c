//! From a file's bytes to a [`Clip`].

mod riff;

use std::io::{Cursor, ErrorKind};

use symphonia::core::codecs::audio::AudioDecoderOptions;
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;

use crate::Clip;

/// The endings by which audio files are told from their neighbours in a folder.
pub const EXTENSIONS: &[&str] =
    &["wav", "wave", "bwf", "aif", "aiff", "aifc", "flac", "ogg", "oga", "mp3", "opus", "m4a"];

/// Some tools write float files at the scale of 16-bit ones. Nothing meant as sound goes past that.
const LOUDEST_SAMPLE: f32 = 65_536.0;

#[derive(Debug)]
pub struct Decoded {
    pub clip: Clip,
    pub warnings: Vec<String>,
}

/// Each reads on from the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("is not WAV, AIFF, FLAC, Ogg Vorbis or MP3")]
    UnknownFormat,
    #[error("is in a form that Spirant cannot read ({0}); save it as PCM WAV or FLAC")]
    Unsupported(String),
    #[error("is damaged ({0})")]
    Damaged(String),
    #[error("holds no audio")]
    Empty,
    #[error("has {0} channels, and more than two cannot be played yet")]
    TooManyChannels(usize),
    #[error("is longer than {0} frames")]
    TooLong(usize),
}

impl From<Error> for DecodeError {
    fn from(error: Error) -> Self {
        match error {
            Error::Unsupported(what) if what.contains("no suitable format") => Self::UnknownFormat,
            Error::Unsupported(what) | Error::LimitError(what) => Self::Unsupported(what.into()),
            Error::ResetRequired => Self::Unsupported("several streams, one after another".into()),
            Error::DecodeError(what) => Self::Damaged(what.into()),
            Error::IoError(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                Self::Damaged("it ends too soon".into())
            }
            other => Self::Damaged(other.to_string()),
        }
    }
}

/// The format is told from the bytes, whatever the file is called.
pub fn decode(mut bytes: Vec<u8>, most_frames: usize) -> Result<Decoded, DecodeError> {
    if bytes.is_empty() {
        return Err(DecodeError::Empty);
    }
    riff::mend_sizes(&mut bytes);
    // A decoder that trips over a damaged file must not take the game down with it.
    std::panic::catch_unwind(|| read_packets(bytes, most_frames))
        .unwrap_or_else(|_| Err(DecodeError::Damaged("the decoder gave up on it".into())))
}

fn read_packets(bytes: Vec<u8>, most_frames: usize) -> Result<Decoded, DecodeError> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut format = symphonia::default::get_probe().probe(
        &Hint::new(),
        stream,
        FormatOptions::default(),
        MetadataOptions::default(),
    )?;
    let track = format.default_track(TrackType::Audio).ok_or(DecodeError::Empty)?;
    let codec = track.codec_params.as_ref().and_then(|params| params.audio());
    let codec = codec.ok_or_else(|| DecodeError::Unsupported("an unknown codec".into()))?;
    let mut decoder =
        symphonia::default::get_codecs().make_audio_decoder(codec, &AudioDecoderOptions::default())?;
    let (track_id, promised) = (track.id, track.num_frames);

    let (mut channels, mut piece) = (Vec::<Vec<f32>>::new(), Vec::<Vec<f32>>::new());
    let (mut rate, mut warnings) = (0, Vec::new());
    loop {
        let frames = channels.first().map_or(0, Vec::len);
        let packet = match format.next_packet() {
            Ok(Some(packet)) if packet.track_id == track_id => packet,
            Ok(Some(_)) => continue,
            Ok(None) => break,
            Err(Error::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                if let Some(promised) = promised.filter(|&promised| promised > frames as u64) {
                    warnings.push(format!(
                        "ends after {frames} of the {promised} frames that its header promises"
                    ));
                }
                break;
            }
            Err(error) => return Err(error.into()),
        };
        let buffer = decoder.decode(&packet)?;
        buffer.copy_to_vecs_planar(&mut piece);
        if channels.is_empty() {
            (rate, channels) = (buffer.spec().rate(), vec![Vec::new(); piece.len()]);
        }
        if (buffer.spec().rate(), piece.len()) != (rate, channels.len()) {
            return Err(DecodeError::Unsupported("its rate or channel count changes on the way".into()));
        }
        if piece.len() > 2 {
            return Err(DecodeError::TooManyChannels(piece.len()));
        }
        if frames + buffer.frames() > most_frames {
            return Err(DecodeError::TooLong(most_frames));
        }
        channels.iter_mut().zip(&piece).for_each(|(channel, piece)| channel.extend_from_slice(piece));
    }
    let replaced = clean(&mut channels);
    if replaced > 0 {
        warnings.push(format!(
            "has {replaced} samples that are not numbers or are far past full scale; they are silenced"
        ));
    }
    Ok(Decoded { clip: Clip::new(rate, channels).ok_or(DecodeError::Empty)?, warnings })
}

/// Silences and counts the samples that would poison a mix. Those far below hearing become 0 as well,
/// since denormal numbers are slow.
fn clean(channels: &mut [Vec<f32>]) -> usize {
    let mut replaced = 0;
    for sample in channels.iter_mut().flatten() {
        let is_sound = sample.abs() <= LOUDEST_SAMPLE;
        replaced += usize::from(!is_sound);
        if !is_sound || sample.abs() < 1e-15 {
            *sample = 0.0;
        }
    }
    replaced
}
