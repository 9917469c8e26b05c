//! Decodes a file that a bank holds, at the length that the bank's program was compiled with.
//!
//! The release that built the bank may have found another length in the same file, by playing
//! padding or by losing audio. The audio is always what this release reads, and it is cut off or
//! followed by silence to fit.

use super::error::DecodeError;
use super::metadata::Metadata;
use super::packets::Packets;
use super::reader::PacketReader;
use super::{Keep, catch_panic, decoder_panicked};
use crate::clip::{Clip, SeekPoint, check_order};
use crate::origin::Origin;

/// How much of a streamed file is kept in memory, so that it can start without waiting for a disk.
const HEAD_SECONDS: f64 = 0.5;

/// `frames` and `seek_points` are what [`decode`](super::decode) found in the file when the bank
/// was built. With seek points, the file is streamed, and only its head is kept.
///
/// The clip is shorter than `frames` only if no reading of the file could be that long.
pub fn decode_stored(
    origin: &Origin,
    frames: usize,
    seek_points: Option<&[SeekPoint]>,
) -> Result<Clip, DecodeError> {
    catch_panic(|| read(origin, frames, seek_points)).ok_or_else(decoder_panicked)?
}

fn read(
    origin: &Origin,
    frames: usize,
    seek_points: Option<&[SeekPoint]>,
) -> Result<Clip, DecodeError> {
    let (mut reader, metadata) = PacketReader::open_with_metadata(origin)?;
    let keep = if seek_points.is_some() { Keep::Head(HEAD_SECONDS) } else { Keep::All };
    let mut packets = Packets::new(&reader, keep, frames);
    if let Some(seek_points) = seek_points {
        check_order(seek_points)?;
        packets.read_head(&mut reader)?;
    }

    let frames_in_file = match (seek_points, reader.ogg_map()) {
        (Some(_), Some(map)) => map.frames(),
        (Some(stored), None)
            if is_as_stored(&mut reader, &mut packets, &metadata, frames, stored)? =>
        {
            packets.seek_points = stored.into();
            frames
        }
        _ => {
            packets.read_past(&mut reader, frames)?;
            packets.frames
        }
    };

    let is_explained = frames <= frames_in_file.saturating_add(metadata.unplayed_frames);
    let frames = if is_explained { frames } else { frames_in_file };
    packets.into_clip(origin, &reader, frames_in_file, frames)
}

/// Whether a streamed file still has the length and the seek points that are stored, so that it
/// need not be read through. Another priming would move all the seek points but the first.
fn is_as_stored(
    reader: &mut PacketReader,
    packets: &mut Packets,
    metadata: &Metadata,
    frames: usize,
    stored: &[SeekPoint],
) -> Result<bool, DecodeError> {
    let stated = metadata.trim.frames.or(reader.declared_frames().map(|frames| frames as usize));
    if metadata.unplayed_frames > 0 && stated.is_some_and(|stated| stated < frames) {
        return Ok(false);
    }
    let Some(second) = stored.get(1) else { return Ok(true) };
    packets.read_past(reader, second.frame)?;
    Ok(packets.seek_points.get(1) == Some(second))
}
