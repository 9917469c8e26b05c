//! Decodes an audio file into a [`Clip`].
//!
//! `probe` first looks at the container itself, for the markers and loops that symphonia does not
//! read and the faulty headers that it does not forgive. `reader` then decodes packet by packet.

mod aiff;
mod chunks;
mod downmix;
mod endian;
mod error;
mod metadata;
mod mp4;
mod probe;
mod reader;
mod wave;

use std::ops::Range;
use std::panic::AssertUnwindSafe;

pub use error::DecodeError;
pub use metadata::Marker;
pub(crate) use reader::PacketReader;

use crate::clip::{Clip, SeekPoint, StreamedFile};
use crate::envelope::{Envelope, EnvelopeBuilder};
use crate::origin::Origin;

/// The extensions by which audio files are told from other files in a folder.
pub const EXTENSIONS: &[&str] = &[
    "wav", "wave", "bwf", "aif", "aiff", "aifc", "flac", "ogg", "oga", "mp3", "opus", "m4a", "aac",
    "rf64", "w64", "caf", "wma",
];

/// How much of a streamed file is kept in memory, so that it can start without waiting for a disk.
const HEAD_SECONDS: f64 = 0.5;
const PACKETS_PER_SEEK_POINT: usize = 16;

/// A clip, with all else that decoding found out about it.
#[derive(Debug)]
pub struct Decoded {
    pub clip: Clip,
    pub envelope: Envelope,
    pub markers: Vec<Marker>,
    /// Whether the file ends before its header says, as one does that is still being written.
    pub is_cut_short: bool,
    /// Each warning is the end of a sentence that begins with the file's name.
    pub warnings: Vec<String>,
}

impl From<Clip> for Decoded {
    fn from(clip: Clip) -> Self {
        let mut envelope = EnvelopeBuilder::default();
        envelope.extend(clip.rate(), clip.channels());
        let envelope = envelope.finish();
        Self { clip, envelope, markers: Vec::new(), is_cut_short: false, warnings: Vec::new() }
    }
}

/// Decodes a whole file. Its format is told from its bytes, whatever it is called.
///
/// A streamed file is decoded to its end too, so that its length is exact and any damage is found
/// now, but only its head is kept.
pub fn decode(
    origin: &Origin,
    is_streamed: bool,
    max_frames: usize,
) -> Result<Decoded, DecodeError> {
    catch_panic(|| decode_whole(origin, is_streamed, max_frames)).ok_or_else(decoder_panicked)?
}

/// Decodes only the head of a streamed file. `frames` and `seek_points` are what [`decode`] found
/// in it earlier.
pub fn decode_head(
    origin: &Origin,
    frames: usize,
    seek_points: &[SeekPoint],
) -> Result<Clip, DecodeError> {
    let begins_at_start = seek_points.first().is_some_and(|first| first.frame == 0);
    if !begins_at_start || !seek_points.is_sorted_by_key(|point| point.frame) {
        return Err(DecodeError::Damaged("its seek points are out of order".into()));
    }

    let head = catch_panic(|| read_head(origin, frames)).ok_or_else(decoder_panicked)??;
    let file = StreamedFile { origin: origin.clone(), seek_points: seek_points.into() };
    Ok(head.into_streamed(frames, file))
}

/// Returns `None` if `work` panics. A decoder that trips over a damaged file must not take the game
/// down with it.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn decoder_panicked() -> DecodeError {
    DecodeError::Damaged("the decoder gave up on it".into())
}

fn read_head(origin: &Origin, frames: usize) -> Result<Clip, DecodeError> {
    let mut reader = PacketReader::open(origin)?;
    let mut channels = Vec::new();
    let mut frames_read = 0;
    while is_in_head(frames_read, reader.rate()) {
        if reader.next_packet()?.is_none() {
            break;
        }
        append(&mut channels, reader.packet());
        frames_read += reader.packet_frames();
    }
    clip_of(reader.rate(), channels, frames)
}

fn decode_whole(
    origin: &Origin,
    is_streamed: bool,
    max_frames: usize,
) -> Result<Decoded, DecodeError> {
    let (mut reader, metadata) = PacketReader::open_with_metadata(origin)?;
    // A header may be wrong, so a file that looks too long is first counted without keeping its
    // samples. That refuses it without filling memory.
    if !is_streamed {
        let estimate = reader.declared_frames().unwrap_or(origin.open()?.size());
        if estimate > max_frames as u64 {
            decode_whole(origin, true, max_frames)?;
        }
    }

    let packets = read_packets(&mut reader, metadata.frames, is_streamed, max_frames)?;
    let frames = reader.without_padding(packets.frames);
    let mut clip = clip_of(reader.rate(), packets.channels, frames)?;
    if clip.frames() < frames {
        let file = StreamedFile { origin: origin.clone(), seek_points: packets.seek_points.into() };
        clip = clip.into_streamed(frames, file);
    }

    let mut warnings = metadata.warnings;
    let mut is_cut_short = metadata.is_cut_short;
    if reader.ended_early()
        && let Some(declared) = reader.declared_frames()
        && declared > frames as u64
    {
        is_cut_short = true;
        warnings
            .push(format!("ends after {frames} of the {declared} frames that its header promises"));
    }
    if reader.silenced_samples() > 0 {
        warnings.push(format!(
            "has {} samples that are not numbers or are far past full scale; they are silenced",
            reader.silenced_samples()
        ));
    }
    if let Some(points) = metadata.loop_points {
        let fits = clip.set_loop_points(with_end_mended(points, frames));
        if !fits {
            warnings
                .push(format!("has loop points outside its {frames} frames; it loops as a whole"));
        }
    }

    let envelope = packets.envelope.finish();
    Ok(Decoded { clip, envelope, markers: metadata.markers, is_cut_short, warnings })
}

/// What is gathered from a file's packets.
#[derive(Default)]
struct Packets {
    /// All the samples, or for a streamed file those of its head.
    channels: Vec<Vec<f32>>,
    frames: usize,
    envelope: EnvelopeBuilder,
    seek_points: Vec<SeekPoint>,
}

/// Reads to the end of the file. Frames after `exact_frames` are the encoder's padding.
fn read_packets(
    reader: &mut PacketReader,
    exact_frames: Option<usize>,
    is_streamed: bool,
    max_frames: usize,
) -> Result<Packets, DecodeError> {
    let mut packets = Packets::default();
    let mut index = 0_usize;
    while let Some(timestamp) = reader.next_packet()? {
        let frame = packets.frames;
        if let Some(exact_frames) = exact_frames {
            reader.truncate_packet(exact_frames - frame);
        }

        // A later packet that holds priming is no seek point, because it is shorter when the file
        // is read from the top than after a seek.
        let is_seek_point =
            index == 0 || (index.is_multiple_of(PACKETS_PER_SEEK_POINT) && frame > 0);
        if is_streamed && is_seek_point {
            packets.seek_points.push(SeekPoint { timestamp, frame });
        }
        packets.envelope.extend(reader.rate(), reader.packet().iter().map(Vec::as_slice));
        if !is_streamed || is_in_head(frame, reader.rate()) {
            append(&mut packets.channels, reader.packet());
        }

        index += 1;
        packets.frames += reader.packet_frames();
        if packets.frames > max_frames {
            return Err(DecodeError::TooLong(max_frames));
        }
    }
    Ok(packets)
}

fn is_in_head(frame: usize, rate: u32) -> bool {
    frame as f64 <= HEAD_SECONDS * f64::from(rate)
}

fn append(channels: &mut Vec<Vec<f32>>, packet: &[Vec<f32>]) {
    channels.resize(packet.len(), Vec::new());
    for (channel, samples) in channels.iter_mut().zip(packet) {
        channel.extend_from_slice(samples);
    }
}

/// Makes a clip of at most `frames` frames.
fn clip_of(rate: u32, mut channels: Vec<Vec<f32>>, frames: usize) -> Result<Clip, DecodeError> {
    for channel in &mut channels {
        channel.truncate(frames);
    }
    Clip::new(rate, channels).ok_or(DecodeError::Empty)
}

/// Many editors write a loop's end one frame too far, and a tag may leave it open.
fn with_end_mended(points: Range<usize>, frames: usize) -> Range<usize> {
    let means_the_end = points.end == frames + 1 || points.end == usize::MAX;
    if means_the_end { points.start..frames } else { points }
}
