//! Reads a streamed file from any frame, and seeks only when reading on would not get there soon.

use std::sync::Arc;

use crate::clip::StreamedFile;
use crate::decode::{DecodeError, OggMap, PacketReader};

/// What is read past the end of the file's audio.
static SILENCE: [f32; 1024] = [0.0; 1024];

/// A position in a streamed file. The file is opened by the first read.
#[derive(Default)]
pub(super) struct FileCursor {
    open: Option<OpenFile>,
}

struct OpenFile {
    reader: PacketReader,
    /// The first frame of the reader's current packet.
    packet_start: usize,
}

impl FileCursor {
    /// Returns each channel's samples from `frame` to the end of the packet that holds it.
    pub fn read_from(
        &mut self,
        file: &StreamedFile,
        frame: usize,
    ) -> Result<Vec<&[f32]>, DecodeError> {
        if frame >= file.frames {
            return Ok(vec![&SILENCE; 2]);
        }
        let open = match file.ogg_map()? {
            Some(map) => approach_in_ogg(file, map, self.open.take(), frame)?,
            None => approach(file, self.open.take(), frame)?,
        };

        let OpenFile { reader, packet_start } = self.open.insert(open);
        while frame >= *packet_start + reader.packet_frames() {
            *packet_start += reader.packet_frames();
            reader.next_packet()?.ok_or_else(DecodeError::ends_too_soon)?;
        }
        if reader.rate() != file.format.rate || reader.packet().len() != file.format.channels.into()
        {
            return Err(DecodeError::Damaged("its format has changed".into()));
        }
        let end = reader.packet_frames().min(file.frames - *packet_start);
        let offset = frame - *packet_start;
        Ok(reader.packet().iter().map(|samples| &samples[offset..end]).collect())
    }
}

/// Returns the file at a packet shortly before `frame`. `open` is kept if it is there already.
fn approach(
    file: &StreamedFile,
    open: Option<OpenFile>,
    frame: usize,
) -> Result<OpenFile, DecodeError> {
    let target = file.seek_points.partition_point(|point| point.frame <= frame).saturating_sub(1);
    // A seek would land on the seek point before the target, so it gains nothing from there on.
    let near = file.seek_points[target.saturating_sub(1)].frame..=frame;
    match open {
        Some(open) if near.contains(&open.packet_start) => Ok(open),
        // Reading from the top is slow, but it is right wherever seeking fails.
        other => match seek(file, other.map(|open| open.reader), target) {
            Some(open) => Ok(open),
            None => open_at_start(file),
        },
    }
}

/// Does for an Ogg file what [`approach`] does for others.
fn approach_in_ogg(
    file: &StreamedFile,
    map: &Arc<OggMap>,
    open: Option<OpenFile>,
    frame: usize,
) -> Result<OpenFile, DecodeError> {
    let entries = map.entries();
    let target = entries.partition_point(|entry| entry.frame <= frame).saturating_sub(1);
    let near = entries[target.saturating_sub(1)].frame..=frame;
    if let Some(open) = open.filter(|open| near.contains(&open.packet_start)) {
        return Ok(open);
    }
    let reader = PacketReader::open_ogg(&file.origin, map, entries[target])?;
    Ok(OpenFile { reader, packet_start: entries[target].frame })
}

fn open_at_start(file: &StreamedFile) -> Result<OpenFile, DecodeError> {
    let reader = PacketReader::open(&file.origin)?;
    Ok(OpenFile { reader, packet_start: 0 })
}

/// Moves to the seek point with the index `target`, by decoding from the one before it. The first
/// two cannot be reached that way, because the first packet holds the encoder's priming.
fn seek(file: &StreamedFile, reader: Option<PacketReader>, target: usize) -> Option<OpenFile> {
    if target < 2 {
        return None;
    }
    let mut reader = match reader {
        Some(reader) => reader,
        None => PacketReader::open(&file.origin).ok()?,
    };

    let from = file.seek_points[target - 1];
    let to = file.seek_points[target];
    reader.seek(from.timestamp, to.timestamp)?;
    Some(OpenFile { reader, packet_start: to.frame })
}

#[cfg(test)]
mod tests;
