//! Gathers the packets of a file into a clip.

use super::Keep;
use super::depth::default_codec;
use super::error::DecodeError;
use super::reader::PacketReader;
use crate::clip::{Clip, SeekPoint, StreamedFile};
use crate::codec::Format;
use crate::codec::pcm::PcmBuffer;
use crate::envelope::EnvelopeBuilder;
use crate::origin::Origin;

const PACKETS_PER_SEEK_POINT: usize = 16;
/// A file may decode to this many frames more than it declares, as an MP3 does with its padding.
const SPARE_FRAMES: usize = 4096;

pub(super) struct Packets {
    keep: Keep,
    /// All the samples, or for a streamed file those of its head.
    samples: PcmBuffer,
    channels: usize,
    kept_frames: usize,
    /// How many frames to make room for at once, so that the samples are not copied as they grow.
    expected_frames: usize,
    count: usize,
    pub frames: usize,
    pub envelope: EnvelopeBuilder,
    pub seek_points: Vec<SeekPoint>,
}

impl Packets {
    /// The file's header is not believed if it declares more than `max_frames`.
    pub fn new(reader: &PacketReader, keep: Keep, max_frames: usize) -> Self {
        let declared = reader.declared_frames().filter(|_| keep == Keep::All).unwrap_or(0);
        Self {
            keep,
            samples: PcmBuffer::new(default_codec(reader.codec_params())),
            channels: 0,
            kept_frames: 0,
            expected_frames: declared.min(max_frames as u64) as usize,
            count: 0,
            frames: 0,
            envelope: EnvelopeBuilder::default(),
            seek_points: Vec::new(),
        }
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
        self.read_past(reader, self.last_kept_frame(reader.rate()).unwrap_or(0))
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
        let rate = reader.rate();
        if rate == 0 || self.channels == 0 || frames == 0 {
            return Err(DecodeError::Empty);
        }
        let kept_frames = self.kept_frames.min(frames_in_file).min(frames);
        self.samples.resize(kept_frames * self.channels);
        if self.keep == Keep::All || kept_frames == frames {
            self.samples.resize(frames * self.channels);
            return Clip::from_buffer(rate, self.channels, frames, self.samples);
        }

        let format = Format::plain(&self.samples, rate, self.channels, frames)?;
        let head = match kept_frames {
            0 => None,
            _ => Some(Clip::from_buffer(rate, self.channels, kept_frames, self.samples)?),
        };
        let mut file = StreamedFile::new(origin.clone(), format, frames_in_file, self.seek_points);
        if let Some(map) = reader.ogg_map() {
            file.set_ogg_map(map);
        }
        file.into_clip(head)
    }

    fn add(&mut self, reader: &PacketReader, timestamp: i64) {
        let frame = self.frames;
        // A later packet that holds priming is no seek point, because it is shorter when the file
        // is read from the top than after a seek.
        let is_seek_point =
            self.count == 0 || (self.count.is_multiple_of(PACKETS_PER_SEEK_POINT) && frame > 0);
        if self.keep != Keep::All && is_seek_point {
            self.seek_points.push(SeekPoint { timestamp, frame });
        }
        if self.count == 0 && self.expected_frames > 0 {
            let frames = self.expected_frames.saturating_add(SPARE_FRAMES);
            self.samples.reserve(frames.saturating_mul(reader.packet().len()));
        }

        self.channels = reader.packet().len();
        self.envelope.extend(reader.rate(), reader.packet().iter().map(Vec::as_slice));
        if self.last_kept_frame(reader.rate()).is_some_and(|last| frame <= last) {
            self.samples.extend(reader.packet());
            self.kept_frames += reader.packet_frames();
        } else {
            // A head has the headroom of its whole file, so that streaming changes no sample.
            self.samples.fit(reader.packet());
        }
        self.count += 1;
        self.frames += reader.packet_frames();
    }

    /// The packet that holds this frame is the last to be kept.
    fn last_kept_frame(&self, rate: u32) -> Option<usize> {
        match self.keep {
            Keep::All => Some(usize::MAX),
            Keep::Head(seconds) => (seconds > 0.0).then_some((seconds * f64::from(rate)) as usize),
        }
    }
}
