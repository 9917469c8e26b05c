//! Where a file's bytes are, and a view of them for the decoder.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use symphonia::core::io::MediaSource;

#[derive(Clone)]
pub enum Origin {
    /// Opened for each reading, since a project may have more files than a process can keep open.
    Disk(PathBuf),
    Open(Bytes),
}

/// A stretch of an open file or of memory. Clones share it, and each reads for itself.
#[derive(Clone)]
pub struct Bytes {
    store: Store,
    range: Range<u64>,
}

#[derive(Clone)]
enum Store {
    File(Arc<Mutex<File>>),
    Memory(Arc<dyn AsRef<[u8]> + Send + Sync>),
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
                Ok(Bytes {
                    range: 0..file.metadata()?.len(),
                    store: Store::File(Mutex::new(file).into()),
                })
            }
        }
    }
}

impl Bytes {
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { range: 0..bytes.as_ref().len() as u64, store: Store::Memory(Arc::new(bytes)) }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// As much of `range` as there is.
    pub fn part(&self, range: Range<u64>) -> Self {
        let inside = |offset: u64| self.range.start + offset.min(self.size());
        Self {
            store: self.store.clone(),
            range: inside(range.start)..inside(range.end.max(range.start)),
        }
    }

    /// Fewer than `most` only at the end.
    pub fn read(&self, at: u64, most: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.part(at..at.saturating_add(most)).reader().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn reader(&self) -> impl Read + use<> {
        View::new(Vec::new(), self.clone())
    }

    fn read_into(&self, at: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let Range { start, end } = self.part(at..at.saturating_add(buffer.len() as u64)).range;
        let buffer = &mut buffer[..(end - start) as usize];
        match &self.store {
            Store::Memory(bytes) => (&(**bytes).as_ref()[start as usize..]).read(buffer),
            Store::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(start))?;
                file.read(buffer)
            }
        }
    }
}

/// Bytes with a header of our own before them.
pub(crate) struct View {
    header: Vec<u8>,
    body: Bytes,
    position: u64,
}

impl View {
    pub fn new(header: Vec<u8>, body: Bytes) -> Self {
        Self { header, body, position: 0 }
    }

    fn size(&self) -> u64 {
        self.header.len() as u64 + self.body.size()
    }
}

impl Read for View {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            Some(at) => self.body.read_into(at, buffer)?,
            None => (&self.header[self.position as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for View {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(at) => Some(at),
            SeekFrom::End(by) => self.size().checked_add_signed(by),
            SeekFrom::Current(by) => self.position.checked_add_signed(by),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for View {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size())
    }
}
