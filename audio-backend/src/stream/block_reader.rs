//! Fetches the blocks of a packed clip, from memory if they are there and otherwise from its file.

use crate::clip::Clip;
use crate::decode::DecodeError;
use crate::origin::Bytes;

/// One read of a file brings about this many frames. More would save little, and would lose more
/// good audio in front of any damage.
const FRAMES_PER_READ: usize = 8192;

/// It serves one clip, whose file is opened by the first read that needs it.
#[derive(Default)]
pub(super) struct BlockReader {
    file: Option<Bytes>,
    /// The blocks of the latest read, and the index of the first.
    buffer: Vec<u8>,
    first_block: usize,
}

impl BlockReader {
    /// Returns one or more whole blocks, from the one with this index on.
    pub fn read_from<'a>(
        &'a mut self,
        clip: &'a Clip,
        block: usize,
    ) -> Result<&'a [u8], DecodeError> {
        let size = clip.format().blocks().bytes;
        if block < clip.bytes().len() / size {
            return Ok(&clip.bytes()[block * size..]);
        }
        if !(self.first_block..self.first_block + self.buffer.len() / size).contains(&block) {
            self.buffer = self.read_file(clip, block)?;
            self.first_block = block;
        }
        Ok(&self.buffer[(block - self.first_block) * size..])
    }

    fn read_file(&mut self, clip: &Clip, block: usize) -> Result<Vec<u8>, DecodeError> {
        let format = clip.format();
        let file = match &mut self.file {
            Some(file) => file,
            closed => {
                let file = clip.streamed_blocks().ok_or_else(DecodeError::ends_too_soon)?.open()?;
                if file.size() != format.size() {
                    return Err(DecodeError::Damaged("its size has changed".into()));
                }
                closed.insert(file)
            }
        };

        let blocks = format.blocks();
        let length = FRAMES_PER_READ / blocks.frames * blocks.bytes;
        let mut bytes = file.read(block as u64 * blocks.bytes as u64, length as u64)?;
        bytes.truncate(bytes.len() / blocks.bytes * blocks.bytes);
        if bytes.is_empty() {
            return Err(DecodeError::ends_too_soon());
        }
        format.check_blocks(&bytes)?;
        Ok(bytes)
    }
}
