//! A part of a recording, offered as a WAV file of its own.
//!
//! It can then be loaded, packed and streamed like any other file. Its bytes are decoded from the
//! recording whenever they are read, so it takes no memory itself.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::clip::Clip;
use crate::codec::Codec;
use crate::origin::{Bytes, Origin, Source};

const HEADER_SIZE: usize = 44;
const INTEGER_SAMPLES: u16 = 1;
const FLOAT_SAMPLES: u16 = 3;

struct Excerpt {
    recording: Arc<Clip>,
    frames: Range<usize>,
    /// Floats are written unless 16 bits hold the recording's samples exactly.
    is_16_bit: bool,
    header: Vec<u8>,
}

/// Returns `None` unless the frames lie within the recording, and a WAV file can hold them.
pub fn excerpt(recording: Arc<Clip>, frames: Range<usize>) -> Option<Origin> {
    if frames.is_empty() || frames.end > recording.frames() {
        return None;
    }
    let is_16_bit = recording.codec() == Codec::Pcm16 && recording.format().detail == 0;
    let mut excerpt = Excerpt { recording, frames, is_16_bit, header: Vec::new() };
    excerpt.header = excerpt.header()?;
    Some(Origin::Open(Bytes::from_source(excerpt)))
}

impl Excerpt {
    fn sample_size(&self) -> usize {
        if self.is_16_bit { size_of::<i16>() } else { size_of::<f32>() }
    }

    fn frame_size(&self) -> usize {
        self.sample_size() * self.recording.channel_count()
    }

    fn header(&self) -> Option<Vec<u8>> {
        let file_size = u32::try_from(self.size()).ok()?;
        let (rate, frame_size) = (self.recording.rate(), self.frame_size() as u16);
        let encoding = if self.is_16_bit { INTEGER_SAMPLES } else { FLOAT_SAMPLES };
        let fields: [&[u8]; 12] = [
            b"RIFF",
            &(file_size - 8).to_le_bytes(),
            b"WAVEfmt ",
            &16_u32.to_le_bytes(),
            &encoding.to_le_bytes(),
            &(self.recording.channel_count() as u16).to_le_bytes(),
            &rate.to_le_bytes(),
            &rate.checked_mul(frame_size.into())?.to_le_bytes(),
            &frame_size.to_le_bytes(),
            &(8 * self.sample_size() as u16).to_le_bytes(),
            b"data",
            &(file_size - HEADER_SIZE as u32).to_le_bytes(),
        ];
        Some(fields.concat())
    }

    fn append_samples(&self, channels: &[&[f32]], bytes: &mut Vec<u8>) {
        for frame in 0..channels[0].len() {
            for sample in channels.iter().map(|samples| samples[frame]) {
                if self.is_16_bit {
                    bytes.extend(((sample * 32_768.0) as i16).to_le_bytes());
                } else {
                    bytes.extend(sample.to_le_bytes());
                }
            }
        }
    }
}

impl Source for Excerpt {
    fn size(&self) -> u64 {
        HEADER_SIZE as u64 + self.frames.len() as u64 * self.frame_size() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let offset = offset.min(self.size()) as usize;
        let Some(offset) = offset.checked_sub(HEADER_SIZE) else {
            return io::Read::read(&mut &self.header[offset..], buffer);
        };
        let first = self.frames.start + offset / self.frame_size();
        let end = self.frames.start + (offset + buffer.len()).div_ceil(self.frame_size());

        let mut bytes = Vec::new();
        let frames = first..end.min(self.frames.end);
        let read = self.recording.read(frames, |piece| self.append_samples(piece, &mut bytes));
        read.map_err(io::Error::other)?;
        io::Read::read(&mut bytes.get(offset % self.frame_size()..).unwrap_or_default(), buffer)
    }
}
