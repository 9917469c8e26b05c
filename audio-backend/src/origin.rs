//! Where a file's bytes are, whether on disk, inside a bank or in memory, and how to read them.

mod checked;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use symphonia::core::io::MediaSource;

pub use checked::CheckedWriter;
use checked::{Block, CheckedBlocks};

/// A place from which a file can be read, as often as needed.
#[derive(Clone)]
pub enum Origin {
    /// A path that is opened for each read, since a project may have more files than a process can
    /// keep open.
    Disk(Arc<Path>),
    Open(Bytes),
}

/// A range of an open file or of memory. Clones share the storage and read independently.
#[derive(Clone)]
pub struct Bytes {
    storage: Arc<Storage>,
    range: Range<u64>,
}

// A game holds one of these for each streamed take in each language.
const _: () = assert!(size_of::<Origin>() <= 24);

enum Storage {
    Memory(Box<dyn AsRef<[u8]> + Send + Sync>),
    Source(Box<dyn Source>),
    Checked(CheckedBlocks),
}

/// A file that the game reads on Spirant's behalf, such as one in a pak or an Android asset.
///
/// Several threads may call it at once. The audio thread does so only in an offline engine.
pub trait Source: Send + Sync {
    /// The length in bytes, which is asked for once.
    fn size(&self) -> u64;

    /// Copies bytes from `offset` on into `buffer`, and returns how many. It may copy fewer than
    /// fit, but 0 means that the file has ended.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

struct OpenFile {
    file: Mutex<File>,
    size: u64,
}

impl Source for OpenFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read(buffer)
    }
}

impl Origin {
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::Open(Bytes::memory(bytes))
    }

    pub fn open(&self) -> io::Result<Bytes> {
        match self {
            Self::Open(bytes) => Ok(bytes.clone()),
            Self::Disk(path) => {
                let file = File::open(path)?;
                let size = file.metadata()?.len();
                Ok(Bytes::from_source(OpenFile { file: Mutex::new(file), size }))
            }
        }
    }
}

impl Bytes {
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let range = 0..bytes.as_ref().len() as u64;
        Self { storage: Arc::new(Storage::Memory(Box::new(bytes))), range }
    }

    pub fn from_source(source: impl Source + 'static) -> Self {
        let range = 0..source.size();
        Self { storage: Arc::new(Storage::Source(Box::new(source))), range }
    }

    /// Views what a [`CheckedWriter`] wrote as its plain contents. Nothing is read yet: a later
    /// read that touches a damaged block fails with [`io::ErrorKind::InvalidData`].
    pub fn checked(self) -> Self {
        let blocks = CheckedBlocks::new(self);
        let range = 0..blocks.plain_size();
        Self { storage: Arc::new(Storage::Checked(blocks)), range }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// A range of these bytes. It is cut short where it passes their end.
    pub fn part(&self, range: Range<u64>) -> Self {
        Self { storage: self.storage.clone(), range: self.in_storage(range) }
    }

    /// The bytes themselves, if they are in memory and need no check. The audio thread may call
    /// this. Memory that has become shorter than it was gives `None`.
    #[inline]
    pub fn as_slice(&self) -> Option<&[u8]> {
        let Storage::Memory(memory) = &*self.storage else { return None };
        // The range lies within the length of a slice, so it fits a `usize`.
        (**memory).as_ref().get(self.range.start as usize..self.range.end as usize)
    }

    /// Reads `length` bytes from `offset` on, or fewer if the end comes first.
    pub fn read(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let wanted = self.part(offset..offset.saturating_add(length));
        let size = usize::try_from(wanted.size()).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(size)?;
        bytes.resize(size, 0);

        let mut filled = 0;
        while filled < size {
            match wanted.read_into(filled as u64, &mut bytes[filled..], &mut None) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        bytes.truncate(filled);
        Ok(bytes)
    }

    pub fn reader(&self) -> impl Read + Seek + Send + Sync + use<> {
        BytesReader::new(self.clone())
    }

    fn in_storage(&self, range: Range<u64>) -> Range<u64> {
        let position = |offset: u64| self.range.start + offset.min(self.size());
        position(range.start)..position(range.end.max(range.start))
    }

    /// Reads once, which may leave part of `buffer` unfilled. In `last_block` a reader of checked
    /// bytes keeps the block that it is in.
    fn read_into(
        &self,
        offset: u64,
        buffer: &mut [u8],
        last_block: &mut Option<Block>,
    ) -> io::Result<usize> {
        let wanted = offset..offset.saturating_add(buffer.len() as u64);
        let Range { start, end } = self.in_storage(wanted);
        let buffer = &mut buffer[..(end - start) as usize];
        if buffer.is_empty() {
            return Ok(0);
        }

        match &*self.storage {
            Storage::Memory(memory) => {
                (**memory).as_ref().get(start as usize..).unwrap_or_default().read(buffer)
            }
            Storage::Source(source) => {
                let count = source.read_at(start, buffer)?;
                if count > buffer.len() {
                    let wanted = buffer.len();
                    let message = format!("a read of {wanted} bytes claims to have read {count}");
                    return Err(io::Error::other(message));
                }
                Ok(count)
            }
            Storage::Checked(blocks) => blocks.read_at(start, buffer, last_block),
        }
    }
}

/// A seekable reader of [`Bytes`]. It can put a header in front of them, which is how the decoder
/// is given a repaired version of a file without copying the audio.
pub(crate) struct BytesReader {
    header: Vec<u8>,
    body: Bytes,
    position: u64,
    last_block: Option<Block>,
}

impl BytesReader {
    pub fn new(body: Bytes) -> Self {
        Self::with_header(Vec::new(), body)
    }

    pub fn with_header(header: Vec<u8>, body: Bytes) -> Self {
        Self { header, body, position: 0, last_block: None }
    }

    fn size(&self) -> u64 {
        self.body.size().saturating_add(self.header.len() as u64)
    }
}

impl Read for BytesReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            Some(offset) => self.body.read_into(offset, buffer, &mut self.last_block)?,
            None => (&self.header[self.position as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BytesReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for BytesReader {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size())
    }
}

#[cfg(test)]
mod tests;
