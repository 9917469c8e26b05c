//! What the bank and capture formats share. `docs/formats.md` states them.

use std::io::{self, ErrorKind, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;
use spirant_audio::Bytes;
use spirant_vm::link::Fingerprint;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

/// How a file begins: eight bytes that say what it is, and then its version.
pub struct Format {
    pub name: &'static str,
    pub magic: [u8; 8],
    pub version: u32,
}

impl Format {
    pub const HEAD: usize = 12;

    pub fn head(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    /// The error reads on from the file's name.
    pub fn check(&self, head: &[u8]) -> Result<(), String> {
        let version = head
            .strip_prefix(&self.magic)
            .map(|rest| rest.first_chunk().copied().map(u32::from_le_bytes));
        match version {
            _ if head.is_empty() => Err("is empty".into()),
            None if head.starts_with(b"version http") => {
                Err("is only a Git LFS pointer; run `git lfs pull`".into())
            }
            None => Err(format!("is not a Spirant {}", self.name)),
            Some(None | Some(0)) => Err("is damaged: its header is not whole".into()),
            Some(Some(version)) if version > self.version => Err(format!(
                "is a {} of format {version}, and this Spirant reads up to format {}; use a newer Spirant",
                self.name, self.version
            )),
            Some(_) => Ok(()),
        }
    }
}

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Only the writer can fail, and a vector does not.
    _ = ciborium::into_writer(value, &mut bytes);
    bytes
}

/// Takes one value off the front.
pub fn decode<T: DeserializeOwned>(bytes: &mut &[u8]) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, cause) => cause.chars().take(200).collect(),
        _ => "it is not well-formed".into(),
    })
}

pub fn fingerprint(bytes: &[u8]) -> Fingerprint {
    xxh3_128(bytes)
}

/// As [`fingerprint`], a piece at a time. `copy` gets each.
pub fn fingerprint_through(
    bytes: &Bytes,
    mut copy: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<Fingerprint> {
    let (mut reader, mut hasher, mut piece) = (bytes.reader(), Xxh3::new(), vec![0; 1 << 16]);
    loop {
        match reader.read(&mut piece) {
            Ok(0) => return Ok(hasher.digest128()),
            Ok(count) => (hasher.update(&piece[..count]), copy(&piece[..count])?).0,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

/// Refuses a folder, and a pipe or device, which might never end. The error reads on from the file's name.
pub fn open(path: &std::path::Path) -> Result<Bytes, String> {
    match path.metadata() {
        Ok(metadata) if !metadata.is_file() => Err("is not a plain file".into()),
        _ => spirant_audio::Origin::Disk(path.into()).open().map_err(|error| unreadable(&error)),
    }
}

/// It reads on from the file's name.
pub fn unreadable(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "does not exist".into(),
        kind => format!("cannot be read: {kind}"),
    }
}

/// It reads on from the file's name.
pub fn unwritable(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "cannot be written: its folder does not exist".into(),
        kind => format!("cannot be written: {kind}"),
    }
}
