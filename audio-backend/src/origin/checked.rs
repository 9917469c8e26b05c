//! Bytes that are stored with checksums, so that any part can be checked when it is first needed.
//!
//! They are stored in blocks of 16 KiB, of which the last may be shorter. Each block is followed by
//! its XXH3-64 in little-endian order. The hash is seeded with the block's index, so that a block
//! in the wrong place counts as damaged too.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Bytes;

pub(super) const BLOCK: usize = 16 * 1024;
const HASH: usize = 8;
const STORED_BLOCK: u64 = (BLOCK + HASH) as u64;
/// How many blocks are kept for reads that follow each other without a reader to hold their block.
const RECENT_BLOCKS: usize = 16;

fn hash(plain: &[u8], index: u64) -> [u8; HASH] {
    // A fuzzer cannot make a checksum match, and would never get past it.
    if cfg!(fuzzing) { [0; HASH] } else { xxh3_64_with_seed(plain, index).to_le_bytes() }
}

/// Reads stored blocks as their plain contents.
pub(super) struct CheckedBlocks {
    stored: Bytes,
    /// The block that was used last comes first.
    recent: Mutex<VecDeque<Block>>,
}

/// A block that has passed its check.
#[derive(Clone)]
pub(super) struct Block {
    index: u64,
    plain: Arc<Vec<u8>>,
}

impl CheckedBlocks {
    pub fn new(stored: Bytes) -> Self {
        Self { stored, recent: Mutex::default() }
    }

    pub fn plain_size(&self) -> u64 {
        let whole_blocks = self.stored.size() / STORED_BLOCK;
        let last_block = (self.stored.size() % STORED_BLOCK).saturating_sub(HASH as u64);
        whole_blocks * BLOCK as u64 + last_block
    }

    /// Reads from `offset` to the end of its block at most, and leaves that block in `last_block`.
    pub fn read_at(
        &self,
        offset: u64,
        buffer: &mut [u8],
        last_block: &mut Option<Block>,
    ) -> io::Result<usize> {
        let index = offset / BLOCK as u64;
        let block = match last_block {
            Some(block) if block.index == index => block,
            _ => last_block.insert(self.block(index)?),
        };
        block.plain.get((offset % BLOCK as u64) as usize..).unwrap_or_default().read(buffer)
    }

    fn block(&self, index: u64) -> io::Result<Block> {
        // The lock is not held during a read, so that one slow read holds up no other thread.
        let known = self.recent().iter().find(|block| block.index == index).cloned();
        let block = match known {
            Some(block) => block,
            None => self.fetch(index)?,
        };

        let mut recent = self.recent();
        recent.retain(|other| other.index != index);
        recent.truncate(RECENT_BLOCKS - 1);
        recent.push_front(block.clone());
        Ok(block)
    }

    fn fetch(&self, index: u64) -> io::Result<Block> {
        let mut bytes = self.stored.read(index * STORED_BLOCK, STORED_BLOCK)?;
        match bytes.split_last_chunk() {
            Some((plain, stored_hash)) if hash(plain, index) == *stored_hash => {
                bytes.truncate(plain.len());
                Ok(Block { index, plain: Arc::new(bytes) })
            }
            _ => {
                let position = self.stored.range.start + index * STORED_BLOCK;
                let message = format!("the block at byte {position} does not match its checksum");
                Err(io::Error::new(io::ErrorKind::InvalidData, message))
            }
        }
    }

    fn recent(&self) -> MutexGuard<'_, VecDeque<Block>> {
        self.recent.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Writes the blocks that [`Bytes::checked`] reads. The last is written by [`Self::finish`].
pub struct CheckedWriter<W: Write> {
    out: W,
    blocks_written: u64,
    open_block: Vec<u8>,
}

impl<W: Write> CheckedWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, blocks_written: 0, open_block: Vec::with_capacity(BLOCK) }
    }

    /// How many plain bytes have been written, which is where a reader will find the next.
    pub fn position(&self) -> u64 {
        self.blocks_written * BLOCK as u64 + self.open_block.len() as u64
    }

    /// Pads with zeros to the start of a block, so that damage to what came before cannot cost what
    /// comes next.
    pub fn end_block(&mut self) -> io::Result<()> {
        if !self.open_block.is_empty() {
            self.open_block.resize(BLOCK, 0);
            self.write_open_block()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<W> {
        if !self.open_block.is_empty() {
            self.write_open_block()?;
        }
        self.out.flush()?;
        Ok(self.out)
    }

    fn write_open_block(&mut self) -> io::Result<()> {
        self.out.write_all(&self.open_block)?;
        self.out.write_all(&hash(&self.open_block, self.blocks_written))?;
        self.blocks_written += 1;
        self.open_block.clear();
        Ok(())
    }
}

impl<W: Write> Write for CheckedWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.open_block.len() == BLOCK {
            self.write_open_block()?;
        }
        let count = bytes.len().min(BLOCK - self.open_block.len());
        self.open_block.extend_from_slice(&bytes[..count]);
        Ok(count)
    }

    /// Leaves the open block unwritten, since only the last block may be short.
    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
