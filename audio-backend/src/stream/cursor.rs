//! Reads a streamed file from any frame, and seeks only when reading on would not get there soon.

use crate::clip::StreamedFile;
use crate::decode::{DecodeError, PacketReader};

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
    pub fn close(&mut self) {
        self.open = None;
    }

    /// Returns each channel's samples from `frame` to the end of the packet that holds it.
    pub fn read_from(
        &mut self,
        file: &StreamedFile,
        frame: usize,
    ) -> Result<Vec<&[f32]>, DecodeError> {
        let target = file.seek_points.partition_point(|point| point.frame <= frame);
        let target = target.saturating_sub(1);

        // A seek would land on the seek point before the target, so it gains nothing from there on.
        let near = file.seek_points[target.saturating_sub(1)].frame..=frame;
        let open = match self.open.take() {
            Some(open) if near.contains(&open.packet_start) => open,
            other => match seek(file, other.map(|open| open.reader), target) {
                Some(open) => open,
                // Reading from the top is slow, but it is right wherever seeking fails.
                None => open_at_start(file)?,
            },
        };

        let OpenFile { reader, packet_start } = self.open.insert(open);
        while frame >= *packet_start + reader.packet_frames() {
            *packet_start += reader.packet_frames();
            if reader.next_packet()?.is_none() {
                return Err(DecodeError::Damaged("it ends too soon".into()));
            }
        }
        let offset = frame - *packet_start;
        Ok(reader.packet().iter().map(|samples| &samples[offset..]).collect())
    }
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
