//! From a file to a [`Clip`].

mod fold;
mod reader;
mod riff;

use std::io::{self, Cursor, ErrorKind};
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;
use std::sync::Arc;

use symphonia::core::errors::Error;
use symphonia::core::io::MediaSource;

use crate::Clip;
use crate::stream::{HEAD_SECONDS, PACKETS_PER_MARK, StreamedFile};
pub(crate) use reader::Reader;

/// Where a file's bytes are.
#[derive(Clone)]
pub enum Origin {
    Disk(PathBuf),
    Memory(Arc<[u8]>),
}

impl Origin {
    fn open(&self) -> io::Result<Box<dyn MediaSource>> {
        Ok(match self {
            Self::Disk(path) => Box::new(std::fs::File::open(path)?),
            Self::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }
}

/// The endings by which audio files are told from their neighbours in a folder.
pub const EXTENSIONS: &[&str] =
    &["wav", "wave", "bwf", "aif", "aiff", "aifc", "flac", "ogg", "oga", "mp3", "opus", "m4a"];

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
    #[error("cannot be read: {0}")]
    Unreadable(ErrorKind),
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

/// The format is told from the bytes, whatever the file is called. A streamed file is read through too,
/// so that its length is exact and any damage is found now, but only its head is kept.
pub fn decode(origin: &Origin, is_streamed: bool, most_frames: usize) -> Result<Decoded, DecodeError> {
    if origin.open().is_ok_and(|file| file.byte_len() == Some(0)) {
        return Err(DecodeError::Empty);
    }
    contained(|| read_through(origin, is_streamed, most_frames))
        .unwrap_or_else(|| Err(DecodeError::Damaged("the decoder gave up on it".into())))
}

/// A decoder that trips over a damaged file must not take the game down with it.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn read_through(origin: &Origin, is_streamed: bool, most_frames: usize) -> Result<Decoded, DecodeError> {
    let mut reader = Reader::open(origin)?;
    let (mut channels, mut marks) = (Vec::<Vec<f32>>::new(), Vec::new());
    let (mut frames, mut packets, mut rate) = (0, 0_usize, 0);
    while let Some(timestamp) = reader.next()? {
        rate = reader.form.map_or(0, |(rate, _)| rate);
        marks
            .extend((is_streamed && packets.is_multiple_of(PACKETS_PER_MARK)).then_some((timestamp, frames)));
        if !is_streamed || frames as f64 <= HEAD_SECONDS * f64::from(rate) {
            channels.resize(reader.piece.len(), Vec::new());
            channels
                .iter_mut()
                .zip(&reader.piece)
                .for_each(|(channel, piece)| channel.extend_from_slice(piece));
        }
        (frames, packets) = (frames + reader.piece_frames(), packets + 1);
        if frames > most_frames {
            return Err(DecodeError::TooLong(most_frames));
        }
    }
    let mut clip = Clip::new(rate, channels).ok_or(DecodeError::Empty)?;
    if clip.frames() < frames {
        clip = clip.streamed(frames, StreamedFile { origin: origin.clone(), marks: marks.into() });
    }
    let mut warnings = Vec::new();
    if let Some(promised) = reader.broken_promise.filter(|&promised| promised > frames as u64) {
        warnings.push(format!("ends after {frames} of the {promised} frames that its header promises"));
    }
    if reader.silenced > 0 {
        warnings.push(format!(
            "has {} samples that are not numbers or are far past full scale; they are silenced",
            reader.silenced
        ));
    }
    // Many editors write a loop's end one frame too far, and a tag may leave it open.
    let is_at_end = |end| end == frames + 1 || end == usize::MAX;
    if let Some(points) = reader.loop_points
        && !clip.set_loop_points(points.start..if is_at_end(points.end) { frames } else { points.end })
    {
        warnings.push(format!("has loop points outside its {frames} frames; it loops as a whole"));
    }
    Ok(Decoded { clip, warnings })
}
