//! Where a file's bytes are, whether on disk, inside a bank or in memory, and how to read them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use symphonia::core::io::MediaSource;

/// A place from which a file can be read, as often as needed.
#[derive(Clone)]
pub enum Origin {
    /// A path that is opened for each read, since a project may have more files than a process can
    /// keep open.
    Disk(PathBuf),
    Open(Bytes),
}

/// A range of an open file or of memory. Clones share the storage and read independently.
#[derive(Clone)]
pub struct Bytes {
    storage: Storage,
    range: Range<u64>,
}

#[derive(Clone)]
enum Storage {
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
                let range = 0..file.metadata()?.len();
                Ok(Bytes { storage: Storage::File(Arc::new(Mutex::new(file))), range })
            }
        }
    }
}

impl Bytes {
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let range = 0..bytes.as_ref().len() as u64;
        Self { storage: Storage::Memory(Arc::new(bytes)), range }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// A range of these bytes. It is cut short where it passes their end.
    pub fn part(&self, range: Range<u64>) -> Self {
        let in_storage = |offset: u64| self.range.start + offset.min(self.size());
        let range = in_storage(range.start)..in_storage(range.end.max(range.start));
        Self { storage: self.storage.clone(), range }
    }

    /// Reads `length` bytes from `offset` on, or fewer if the end comes first.
    pub fn read(&self, offset: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.part(offset..offset.saturating_add(length)).reader().read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn reader(&self) -> impl Read + use<> {
        BytesReader::new(self.clone())
    }

    fn read_into(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = offset..offset.saturating_add(buffer.len() as u64);
        let Range { start, end } = self.part(wanted).range;
        let buffer = &mut buffer[..(end - start) as usize];

        match &self.storage {
            Storage::Memory(bytes) => {
                let mut rest = &(**bytes).as_ref()[start as usize..];
                rest.read(buffer)
            }
            Storage::File(file) => {
                let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
                file.seek(SeekFrom::Start(start))?;
                file.read(buffer)
            }
        }
    }
}

/// A seekable reader of [`Bytes`]. It can put a header in front of them, which is how the decoder
/// is given a repaired version of a file without copying the audio.
pub(crate) struct BytesReader {
    header: Vec<u8>,
    body: Bytes,
    position: u64,
}

impl BytesReader {
    pub fn new(body: Bytes) -> Self {
        Self::with_header(Vec::new(), body)
    }

    pub fn with_header(header: Vec<u8>, body: Bytes) -> Self {
        Self { header, body, position: 0 }
    }

    fn size(&self) -> u64 {
        self.header.len() as u64 + self.body.size()
    }
}

impl Read for BytesReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match self.position.checked_sub(self.header.len() as u64) {
            Some(offset) => self.body.read_into(offset, buffer)?,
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
mod tests {
    use super::*;

    #[test]
    fn a_part_never_reads_outside_itself() {
        let part = Bytes::memory(b"0123456789").part(2..6);
        assert_eq!(part.read(1, u64::MAX).unwrap(), b"345");
        assert_eq!(part.part(3..99).read(0, 99).unwrap(), b"5");
        assert_eq!(part.part(50..99).size(), 0);
    }

    #[test]
    fn a_header_and_its_body_read_as_one_file() {
        let mut reader = BytesReader::with_header(b"ab".into(), Bytes::memory(b"cde"));
        assert_eq!(reader.seek(SeekFrom::End(-4)).unwrap(), 1);
        assert_eq!(io::read_to_string(&mut reader).unwrap(), "bcde");
        assert!(reader.seek(SeekFrom::Current(-6)).is_err());
    }
}
