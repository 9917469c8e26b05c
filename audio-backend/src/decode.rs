//! From a file to a [`Clip`].

mod aiff;
mod chunks;
mod downmix;
mod mp4;
mod probe;
mod reader;
mod wave;

use std::io::{self, ErrorKind};
use std::panic::AssertUnwindSafe;

use symphonia::core::errors::Error;

pub use crate::origin::{Bytes, Origin};
use crate::stream::{HEAD_SECONDS, PACKETS_PER_MARK, SeekPoint, StreamedFile};
use crate::{Clip, Envelope};
pub use probe::Marker;
pub(crate) use reader::{LOUDEST_SAMPLE, Reader};

/// The endings by which audio files are told from their neighbours in a folder.
pub const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "aif", "aiff", "aifc", "flac", "ogg", "oga", "mp3", "opus", "m4a", "aac",
    "rf64", "w64", "caf", "wma",
];

#[derive(Debug)]
pub struct Decoded {
    pub clip: Clip,
    pub envelope: Envelope,
    pub markers: Vec<Marker>,
    /// Whether it ends before its header says, as one does that is still being written.
    pub is_cut_short: bool,
    pub warnings: Vec<String>,
}

impl From<Clip> for Decoded {
    fn from(clip: Clip) -> Self {
        let mut envelope = Envelope::default();
        envelope.extend(clip.rate(), clip.channels());
        Self { clip, envelope, markers: Vec::new(), is_cut_short: false, warnings: Vec::new() }
    }
}

/// Each reads on from the file's name.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("is not WAV, AIFF, FLAC, Ogg Vorbis, MP3, AAC or ALAC")]
    UnknownFormat,
    #[error("is only a Git LFS pointer to its audio; run `git lfs pull`")]
    NotFetched,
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

impl From<io::Error> for DecodeError {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.kind())
    }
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
pub fn decode(
    origin: &Origin,
    is_streamed: bool,
    most_frames: usize,
) -> Result<Decoded, DecodeError> {
    contained(|| read_through(origin, is_streamed, most_frames)).unwrap_or_else(|| Err(gave_up()))
}

/// For a streamed file that [`decode`] has read through before, and found these frames and seek points in.
pub fn decode_head(
    origin: &Origin,
    frames: usize,
    marks: &[SeekPoint],
) -> Result<Clip, DecodeError> {
    if marks.first().is_none_or(|first| first.1 > 0) || !marks.is_sorted_by_key(|mark| mark.1) {
        return Err(DecodeError::Damaged("its seek points are out of order".into()));
    }
    let head = contained(|| read_head(origin, frames)).unwrap_or_else(|| Err(gave_up()))?;
    Ok(head.streamed(frames, StreamedFile { origin: origin.clone(), marks: marks.into() }))
}

fn read_head(origin: &Origin, frames: usize) -> Result<Clip, DecodeError> {
    let (mut reader, mut channels, mut rate) = (Reader::open(origin)?, Vec::<Vec<f32>>::new(), 0);
    while is_in_head(channels.first().map_or(0, Vec::len), rate) && reader.next()?.is_some() {
        rate = reader.form.map_or(0, |(rate, _)| rate);
        append(&mut channels, &reader.piece);
    }
    channels.iter_mut().for_each(|channel| channel.truncate(frames));
    Clip::new(rate, channels).ok_or(DecodeError::Empty)
}

fn is_in_head(frame: usize, rate: u32) -> bool {
    frame as f64 <= HEAD_SECONDS * f64::from(rate)
}

fn append(channels: &mut Vec<Vec<f32>>, piece: &[Vec<f32>]) {
    channels.resize(piece.len(), Vec::new());
    channels.iter_mut().zip(piece).for_each(|(channel, piece)| channel.extend_from_slice(piece));
}

fn gave_up() -> DecodeError {
    DecodeError::Damaged("the decoder gave up on it".into())
}

/// A decoder that trips over a damaged file must not take the game down with it.
pub(crate) fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn read_through(
    origin: &Origin,
    is_streamed: bool,
    most_frames: usize,
) -> Result<Decoded, DecodeError> {
    let (mut reader, survey) = Reader::open_surveyed(origin)?;
    // A header may be wrong, so the frames are counted, but none is kept for a file that will be refused.
    if !is_streamed && reader.promised.unwrap_or(origin.open()?.size()) > most_frames as u64 {
        read_through(origin, true, most_frames)?;
    }
    let (mut channels, mut marks, mut envelope) =
        (Vec::<Vec<f32>>::new(), Vec::new(), Envelope::default());
    let (mut frames, mut packets, mut rate) = (0, 0_usize, 0);
    while let Some(timestamp) = reader.next()? {
        rate = reader.form.map_or(0, |(rate, _)| rate);
        reader
            .piece
            .iter_mut()
            .for_each(|piece| piece.truncate(survey.frames.map_or(usize::MAX, |all| all - frames)));
        // A packet that holds priming cannot be sought, since it is shorter when read from the top.
        let is_mark = packets == 0 || (packets.is_multiple_of(PACKETS_PER_MARK) && frames > 0);
        marks.extend((is_streamed && is_mark).then_some((timestamp, frames)));
        envelope.extend(rate, reader.piece.iter().map(Vec::as_slice));
        if !is_streamed || is_in_head(frames, rate) {
            append(&mut channels, &reader.piece);
        }
        (frames, packets) = (frames + reader.piece_frames(), packets + 1);
        if frames > most_frames {
            return Err(DecodeError::TooLong(most_frames));
        }
    }
    let frames = reader.without_padding(frames);
    channels.iter_mut().for_each(|channel| channel.truncate(frames));
    let mut clip = Clip::new(rate, channels).ok_or(DecodeError::Empty)?;
    if clip.frames() < frames {
        clip = clip.streamed(frames, StreamedFile { origin: origin.clone(), marks: marks.into() });
    }
    let mut warnings = survey.warnings;
    let broken_promise = reader.broken_promise.filter(|&promised| promised > frames as u64);
    if let Some(promised) = broken_promise {
        warnings
            .push(format!("ends after {frames} of the {promised} frames that its header promises"));
    }
    if reader.silenced > 0 {
        warnings.push(format!(
            "has {} samples that are not numbers or are far past full scale; they are silenced",
            reader.silenced
        ));
    }
    // Many editors write a loop's end one frame too far, and a tag may leave it open.
    let is_at_end = |end| end == frames + 1 || end == usize::MAX;
    if let Some(points) = survey.loop_points
        && !clip
            .set_loop_points(points.start..if is_at_end(points.end) { frames } else { points.end })
    {
        warnings.push(format!("has loop points outside its {frames} frames; it loops as a whole"));
    }
    let is_cut_short = survey.is_cut_short || broken_promise.is_some();
    Ok(Decoded { clip, envelope, markers: survey.markers, is_cut_short, warnings })
}
