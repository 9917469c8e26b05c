//! Gathers the packets of a file into a clip.

use std::sync::Mutex;

use super::error::DecodeError;
use super::reader::PacketReader;
use crate::clip::{Clip, SeekPoint, StreamedFile};
use crate::envelope::EnvelopeBuilder;
use crate::origin::Origin;

/// How much of a streamed file is kept in memory, so that it can start without waiting for a disk.
const HEAD_SECONDS: f64 = 0.5;
const PACKETS_PER_SEEK_POINT: usize = 16;

#[derive(Default)]
pub(super) struct Packets {
    is_streamed: bool,
    /// All the samples, or for a streamed file those of its head.
    channels: Vec<Vec<f32>>,
    count: usize,
    pub frames: usize,
    pub envelope: EnvelopeBuilder,
    pub seek_points: Vec<SeekPoint>,
}

impl Packets {
    pub fn new(is_streamed: bool) -> Self {
        Self { is_streamed, ..Self::default() }
    }

    /// Reads on until there are more than `frames` frames, or to the end of the file.
    pub fn read_past(
        &mut self,
        reader: &mut PacketReader,
        frames: usize,
    ) -> Result<(), DecodeError> {
        while self.frames <= frames
            && let Some(timestamp) = reader.next_packet()?
        {
            self.add(reader, timestamp);
        }
        Ok(())
    }

    /// Reads on until the head of a streamed file is whole.
    pub fn read_head(&mut self, reader: &mut PacketReader) -> Result<(), DecodeError> {
        // The rate is known only once a packet has been read.
        self.read_past(reader, 0)?;
        self.read_past(reader, head_frames(reader.rate()))
    }

    /// Makes a clip that is `frames` long, from a file that holds `frames_in_file`. The file is cut
    /// off if it is longer, and followed by silence if it is shorter.
    pub fn into_clip(
        mut self,
        origin: &Origin,
        reader: &PacketReader,
        frames_in_file: usize,
        frames: usize,
    ) -> Result<Clip, DecodeError> {
        for channel in &mut self.channels {
            channel.truncate(frames_in_file.min(frames));
            if !self.is_streamed {
                channel.resize(frames, 0.0);
            }
        }
        let clip = Clip::new(reader.rate(), self.channels).ok_or(DecodeError::Empty)?;
        if clip.frames() == frames {
            return Ok(clip);
        }

        let file = StreamedFile {
            origin: origin.clone(),
            rate: clip.rate(),
            channels: clip.channels().count(),
            frames: frames_in_file,
            seek_points: self.seek_points.into(),
            ogg_map: reader.ogg_map(),
            successor: Mutex::default(),
        };
        Ok(clip.into_streamed(frames, file))
    }

    fn add(&mut self, reader: &PacketReader, timestamp: i64) {
        let frame = self.frames;
        // A later packet that holds priming is no seek point, because it is shorter when the file
        // is read from the top than after a seek.
        let is_seek_point =
            self.count == 0 || (self.count.is_multiple_of(PACKETS_PER_SEEK_POINT) && frame > 0);
        if self.is_streamed && is_seek_point {
            self.seek_points.push(SeekPoint { timestamp, frame });
        }

        self.envelope.extend(reader.rate(), reader.packet().iter().map(Vec::as_slice));
        if !self.is_streamed || frame <= head_frames(reader.rate()) {
            self.channels.resize(reader.packet().len(), Vec::new());
            for (channel, samples) in self.channels.iter_mut().zip(reader.packet()) {
                channel.extend_from_slice(samples);
            }
        }
        self.count += 1;
        self.frames += reader.packet_frames();
    }
}

fn head_frames(rate: u32) -> usize {
    (HEAD_SECONDS * f64::from(rate)) as usize
}
