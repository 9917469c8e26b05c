//! The places that a bank can be opened from.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use spirant_audio::{Bytes, Source};

use super::contents::Bank;
use super::load::{OpenOptions, load_error, read_bank};
use crate::{BankError, stored};

/// A bank file that the game reads on Spirant's behalf, such as one in a pak or an Android asset.
///
/// Several threads may call it at once. The audio thread does so only in an offline engine. It is
/// dropped once nothing uses the bank any more.
pub trait BankReader: Send + Sync + 'static {
    /// Returns the file's size in bytes.
    fn size(&self) -> u64;

    /// Reads from `offset` on, and returns how many bytes it read. That may be fewer than `buffer`
    /// holds, but is 0 only at the end of the file.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;
}

/// Where a bank is, for [`Bank::open`] and [`Engine::load_level`](crate::Engine::load_level).
/// Making one reads nothing.
pub struct BankSource {
    name: String,
    place: Place,
}

enum Place {
    Path(PathBuf),
    Memory(Bytes),
    Reader(Box<dyn BankReader>),
    Opened(Bank),
}

struct GameFile(Box<dyn BankReader>);

impl Source for GameFile {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read_at(offset, buffer)
    }
}

impl BankSource {
    /// A file that `spirant build` wrote. With the feature `compiler` it may also be a `.scr` file
    /// or a project folder, which is compiled with all its languages.
    pub fn path(path: impl AsRef<Path>) -> Self {
        let path = path.as_ref();
        Self { name: path.display().to_string(), place: Place::Path(path.into()) }
    }

    /// A bank's bytes. Takes and streams are played from them without a copy, so they are kept for
    /// as long as the bank is in use. Messages call the bank `name`.
    pub fn memory(name: &str, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { name: name.into(), place: Place::Memory(Bytes::memory(bytes)) }
    }

    /// A file that the game reads. Messages call the bank `name`.
    pub fn reader(name: &str, reader: impl BankReader) -> Self {
        Self { name: name.into(), place: Place::Reader(Box::new(reader)) }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn open(self, options: &OpenOptions) -> Result<Bank, BankError> {
        let Self { name, place } = self;
        let file = match place {
            #[cfg(feature = "compiler")]
            Place::Path(path) if is_project(&path) => return Bank::compile(path)?.with(options),
            Place::Path(path) => stored::open(&path).map_err(|cause| load_error(&name, &cause))?,
            Place::Memory(bytes) => bytes,
            Place::Reader(reader) => Bytes::from_source(GameFile(reader)),
            Place::Opened(bank) => return bank.with(options),
        };
        read_bank(&name, &file, options)
    }
}

#[cfg(feature = "compiler")]
fn is_project(path: &Path) -> bool {
    path.is_dir() || path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("scr"))
}

/// A bank that has been opened or compiled already.
impl From<Bank> for BankSource {
    fn from(bank: Bank) -> Self {
        Self { name: bank.name().into(), place: Place::Opened(bank) }
    }
}

impl fmt::Debug for BankSource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("BankSource").field(&self.name).finish()
    }
}
