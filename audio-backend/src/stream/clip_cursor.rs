//! Reads any clip from any frame, off the audio thread.

use std::ops::Range;

use super::block_reader::BlockReader;
use super::cursor::FileCursor;
use crate::clip::{Clip, StreamedFile};
use crate::codec::opus::OpusDecoder;
use crate::codec::{Codec, adpcm, pcm};
use crate::decode::DecodeError;
use crate::kernels::Simd;

/// The most frames that [`ClipCursor::for_each_piece`] passes on at a time.
const PIECE_FRAMES: usize = 1024;

/// A position in one clip.
#[derive(Default)]
pub(crate) struct ClipCursor {
    file: FileCursor,
    blocks: BlockReader,
    opus: Option<OpusDecoder>,
}

impl ClipCursor {
    /// Adds some frames of a clip to each of its channels.
    pub fn append(
        &mut self,
        clip: &Clip,
        frames: Range<usize>,
        channels: &mut [Vec<f32>],
    ) -> Result<(), DecodeError> {
        self.for_each_piece(clip, frames, |piece| {
            for (channel, samples) in channels.iter_mut().zip(piece) {
                channel.extend_from_slice(samples);
            }
            Ok(())
        })
    }

    /// Passes some frames of a clip to `receive`, piece by piece and by channel. How the clip is
    /// stored does not affect where the pieces are cut.
    pub fn for_each_piece<E: From<DecodeError>>(
        &mut self,
        clip: &Clip,
        frames: Range<usize>,
        mut receive: impl FnMut(&[&[f32]]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut piece = [[0.0; PIECE_FRAMES]; 2];
        for first in frames.clone().step_by(PIECE_FRAMES) {
            let count = PIECE_FRAMES.min(frames.end - first);
            let mut filled = 0;
            while filled < count {
                let rest = piece.each_mut().map(|samples| &mut samples[filled..count]);
                filled += self.read(clip, first + filled, rest)?;
            }
            receive(&piece.each_ref().map(|samples| &samples[..count])[..clip.channel_count()])?;
        }
        Ok(())
    }

    /// Fills the start of `out` from `frame` on, and returns with how many frames: at least one.
    /// Mono comes as two equal channels.
    pub fn read(
        &mut self,
        clip: &Clip,
        frame: usize,
        [left, right]: [&mut [f32]; 2],
    ) -> Result<usize, DecodeError> {
        let out = &mut [&mut *left, &mut *right][..clip.channel_count()];
        // A loop's start is often in the head, which saves a seek each time the loop wraps.
        let count = match clip.streamed_file() {
            Some(file) if frame >= clip.frames_in_memory() => self.read_file(file, frame, out)?,
            Some(_) => self.read_blocks(clip, frame, out)?.min(clip.frames_in_memory() - frame),
            None => self.read_blocks(clip, frame, out)?,
        };
        if clip.channel_count() == 1 {
            right[..count].copy_from_slice(&left[..count]);
        }
        Ok(count)
    }

    fn read_file(
        &mut self,
        file: &StreamedFile,
        frame: usize,
        out: &mut [&mut [f32]],
    ) -> Result<usize, DecodeError> {
        let mut count = 0;
        for (out, samples) in out.iter_mut().zip(self.file.read_from(file, frame)?) {
            count = copy_start(samples, out);
            // Rounding makes a file sound the same whether it is streamed or not.
            if file.format.codec == Codec::Pcm16 {
                pcm::round(&mut out[..count], file.format.detail);
            }
        }
        Ok(count)
    }

    fn read_blocks(
        &mut self,
        clip: &Clip,
        frame: usize,
        out: &mut [&mut [f32]],
    ) -> Result<usize, DecodeError> {
        let format = clip.format();
        let mut count = 0;
        for (channel, out) in out.iter_mut().enumerate() {
            count = match format.codec {
                Codec::Float | Codec::Pcm16 => {
                    let bytes = self.blocks.read_from(clip, frame)?;
                    pcm::read(format, bytes, channel, Simd::SCALAR, out);
                    out.len().min(bytes.len() / format.blocks().bytes)
                }
                Codec::Adpcm => {
                    let bytes = self.blocks.read_from(clip, frame / adpcm::BLOCK_FRAMES)?;
                    let mut block = [0.0; adpcm::BLOCK_FRAMES];
                    adpcm::decode(format, bytes, channel, Simd::SCALAR, &mut block);
                    copy_start(&block[frame % adpcm::BLOCK_FRAMES..], out)
                }
                Codec::Opus { .. } => {
                    let decoder = self.opus.get_or_insert_default();
                    while let Some(packet) = decoder.packet_needed(format, frame) {
                        decoder.decode(format, self.blocks.read_from(clip, packet)?);
                    }
                    decoder.copy(format, frame, channel, out)
                }
            };
        }
        Ok(count)
    }
}

/// Copies as many samples as both slices hold, and returns their number.
fn copy_start(samples: &[f32], out: &mut [f32]) -> usize {
    let count = samples.len().min(out.len());
    out[..count].copy_from_slice(&samples[..count]);
    count
}
