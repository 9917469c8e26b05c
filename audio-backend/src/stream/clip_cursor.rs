//! Reads any clip from any frame, off the audio thread.

use super::block_reader::BlockReader;
use super::cursor::FileCursor;
use crate::clip::{Clip, StreamedFile};
use crate::codec::{Codec, pcm};
use crate::decode::DecodeError;
use crate::kernels::Simd;

/// The most frames of plain samples that one read returns.
const PIECE_FRAMES: usize = 512;

/// A position in one clip. It must be closed before it reads another.
#[derive(Default)]
pub(crate) struct ClipCursor {
    file: FileCursor,
    blocks: BlockReader,
    /// Each channel of the latest read.
    piece: [Vec<f32>; 2],
}

impl ClipCursor {
    pub fn close(&mut self) {
        self.file.close();
        self.blocks = BlockReader::default();
    }

    /// Passes the first `frames` frames of a clip to `receive`, piece by piece and by channel.
    pub fn for_each_piece<E: From<DecodeError>>(
        &mut self,
        clip: &Clip,
        frames: usize,
        mut receive: impl FnMut(&[&[f32]]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut frame = 0;
        while frame < frames {
            let piece = self.read_from(clip, frame)?;
            let count = piece[0].len().min(frames - frame);
            receive(&piece.map(|samples| &samples[..count])[..clip.channel_count()])?;
            frame += count;
        }
        Ok(())
    }

    /// Returns at least one frame from `frame` on, which must be inside the clip. Mono comes as two
    /// equal channels. The frames may go on past the clip's end.
    pub fn read_from(&mut self, clip: &Clip, frame: usize) -> Result<[&[f32]; 2], DecodeError> {
        // A loop's start is often in the head, which saves a seek each time the loop wraps.
        match clip.streamed_file() {
            Some(file) if frame >= clip.frames_in_memory() => self.read_file(file, frame)?,
            _ => self.read_plain(clip, frame)?,
        }
        Ok([&self.piece[0], &self.piece[clip.channel_count() - 1]])
    }

    fn read_file(&mut self, file: &StreamedFile, frame: usize) -> Result<(), DecodeError> {
        for (piece, samples) in self.piece.iter_mut().zip(self.file.read_from(file, frame)?) {
            piece.clear();
            piece.extend_from_slice(&samples[..samples.len().min(PIECE_FRAMES)]);
            // So a file sounds the same whether it is streamed or not.
            if file.format.codec == Codec::Pcm16 {
                pcm::round(piece, file.format.detail);
            }
        }
        Ok(())
    }

    fn read_plain(&mut self, clip: &Clip, frame: usize) -> Result<(), DecodeError> {
        let bytes = self.blocks.read_from(clip, frame)?;
        let frames = (bytes.len() / clip.format().blocks().bytes).min(PIECE_FRAMES);
        for (channel, piece) in self.piece[..clip.channel_count()].iter_mut().enumerate() {
            piece.resize(frames, 0.0);
            pcm::read(clip.format(), bytes, channel, Simd::SCALAR, piece);
        }
        Ok(())
    }
}
