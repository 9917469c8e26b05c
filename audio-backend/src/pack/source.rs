//! The audio that goes into an encoder: a clip, as it is or at another rate.

use std::ops::Range;

use super::PackError;
use crate::clip::{Clip, LOUDEST_SAMPLE};
use crate::codec::pcm::PcmBuffer;
use crate::codec::{Codec, Format};
use crate::convert::Converter;
use crate::decode::DecodeError;
use crate::stream::ClipCursor;

/// A result of up to this many frames is converted once and kept. A longer one is converted for
/// each reading, so that it need not fit in memory.
const MOST_KEPT_FRAMES: u32 = 1 << 20;

/// Takes the next frames of a recording, by channel.
pub(super) type Receiver<'a> = dyn FnMut(&[&[f32]]) -> Result<(), PackError> + 'a;

pub(super) struct Source {
    clip: Clip,
    converter: Option<Converter>,
    /// The format of what is read, as floats.
    format: Format,
}

impl Source {
    pub fn new(clip: &Clip, rate: u32) -> Result<Self, PackError> {
        let format = Format { codec: Codec::Float, detail: 0, rate, ..clip.format().clone() };
        let mut source = Self { clip: clip.clone(), converter: None, format };
        if rate == clip.rate() {
            return Ok(source);
        }

        let converter = Converter::new(clip.rate(), rate, clip.frames(), clip.loop_points());
        let too_long = |_| DecodeError::TooLong(u32::MAX as usize);
        let loop_points = converter.loop_points();
        source.format.frames = u32::try_from(converter.frames()).map_err(too_long)?;
        source.format.loop_points = loop_points.start as u32..loop_points.end as u32;
        source.converter = Some(converter);

        if source.format.frames <= MOST_KEPT_FRAMES {
            let mut buffer = PcmBuffer::new(Codec::Float);
            source.read(&mut |piece| {
                buffer.extend(piece);
                Ok(())
            })?;
            let frames = source.format.frames as usize;
            source.clip = Clip::from_buffer(rate, clip.channel_count(), frames, buffer)?;
            source.converter = None;
        }
        Ok(source)
    }

    pub fn format(&self) -> &Format {
        &self.format
    }

    /// Passes all the audio to `receive`, piece by piece.
    pub fn read(&self, receive: &mut Receiver) -> Result<(), PackError> {
        let Some(converter) = &self.converter else {
            return ClipCursor::default().for_each_piece(
                &self.clip,
                0..self.clip.frames(),
                receive,
            );
        };
        let mut reader = RangeReader::new(&self.clip);
        converter.run(
            |frames| Ok(reader.read(frames)?),
            |channels| {
                let mut channels = channels.to_vec();
                for sample in channels.iter_mut().flatten() {
                    *sample = sample.clamp(-LOUDEST_SAMPLE, LOUDEST_SAMPLE);
                }
                receive(&channels.iter().map(Vec::as_slice).collect::<Vec<_>>())
            },
        )
    }
}

/// Reads ranges that overlap. It keeps the latest, because going back in a file costs a seek.
struct RangeReader<'a> {
    clip: &'a Clip,
    cursor: ClipCursor,
    first_frame: usize,
    channels: Vec<Vec<f32>>,
}

impl<'a> RangeReader<'a> {
    fn new(clip: &'a Clip) -> Self {
        let channels = vec![Vec::new(); clip.channel_count()];
        Self { clip, cursor: ClipCursor::default(), first_frame: 0, channels }
    }

    fn read(&mut self, frames: Range<usize>) -> Result<Vec<Vec<f32>>, DecodeError> {
        let outdated = frames.start.checked_sub(self.first_frame).unwrap_or(usize::MAX);
        for samples in &mut self.channels {
            samples.drain(..outdated.min(samples.len()));
            samples.truncate(frames.len());
        }
        self.first_frame = frames.start;

        let missing = frames.start + self.channels[0].len()..frames.end;
        self.cursor.append(self.clip, missing, &mut self.channels)?;
        Ok(self.channels.clone())
    }
}
