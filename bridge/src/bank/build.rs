//! Writes a compiled bank as a `.bank` file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use spirant_audio::Bytes;
use spirant_compiler::Purpose;
use spirant_vm::Program;
use spirant_vm::linker::Fingerprint;

use super::audio::Audio;
use super::contents::Bank;
use crate::format::index::{AudioEntry, Blob, Index, Storage};
use crate::stored::{self, unwritable};
use crate::{BankError, format};

impl Bank {
    /// Writes a bank that was compiled from sources as one file, for [`load`](Self::load). The
    /// file leaves out the scenes and tests. It also leaves out any audio that a bank in `needed`
    /// holds, so those banks must be in an engine before this one is
    /// [added](crate::Engine::add_bank).
    ///
    /// The same sources give the same bytes. An existing file is replaced whole or not at all.
    pub fn build(&self, path: impl AsRef<Path>, needed: &[Bank]) -> Result<(), BankError> {
        let path = path.as_ref();
        let (shipped, _) = self.compile_again(Purpose::Shipping);
        let shipped = shipped?;
        let elsewhere =
            needed.iter().flat_map(Bank::own_audio).map(|(fingerprint, _)| fingerprint).collect();

        replace(path, |out| shipped.write(&elsewhere, out)).map_err(|error| {
            // Errors that were made in this file carry a whole message. The system's do not.
            let message = match error.get_ref() {
                Some(cause) => cause.to_string(),
                None => format!("`{}` {}", path.display(), unwritable(&error)),
            };
            BankError::general(message)
        })
    }

    /// Writes the bank's bytes, without the audio whose fingerprints are in `elsewhere`. The bank
    /// must be one that was compiled, since a loaded one no longer has its audio files.
    pub(crate) fn write(
        &self,
        elsewhere: &HashSet<Fingerprint>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut entries = Vec::new();
        let mut blobs = Vec::new();
        let mut to_copy = Vec::new();
        let mut already_stored = elsewhere.clone();
        for (name, (fingerprint, audio)) in self.takes().zip(self.own_audio()) {
            entries.push(AudioEntry {
                fingerprint,
                storage: storage_of(fingerprint, audio, elsewhere),
            });

            let is_new = already_stored.insert(fingerprint);
            if is_new {
                blobs.push(Blob { fingerprint, size: audio.size() });
                to_copy.push((name, fingerprint, audio));
            }
        }

        let index = Index { program: Program::clone(self.program()), audio: entries, blobs };
        format::bank::write_index(&index, out)?;
        for (name, fingerprint, audio) in to_copy {
            write_blob(name, fingerprint, audio, out)?;
        }
        Ok(())
    }
}

fn storage_of(
    fingerprint: Fingerprint,
    audio: &Audio,
    elsewhere: &HashSet<Fingerprint>,
) -> Storage {
    if elsewhere.contains(&fingerprint) {
        Storage::InAnotherBank
    } else if let Some(seek_points) = audio.clip().seek_points() {
        Storage::Streamed(seek_points.into())
    } else if audio.file().is_some() {
        Storage::File
    } else {
        Storage::Samples(audio.clip().channels().len())
    }
}

/// Copies a take's file, or a stand-in's samples. It fails if the file has changed since it was
/// compiled, because the index would then describe other audio.
fn write_blob(
    name: &str,
    expected: Fingerprint,
    audio: &Audio,
    out: &mut impl Write,
) -> io::Result<()> {
    let changed =
        || io::Error::other(format!("`{name}` changed while the bank was built; build it again"));
    let bytes = match audio.file() {
        Some(origin) => origin.open().map_err(|_| changed())?,
        None => Bytes::memory(audio.clip().to_bytes()),
    };

    let fingerprint = stored::fingerprint_through(&bytes, |piece| out.write_all(piece))?;
    if fingerprint != expected {
        return Err(changed());
    }
    Ok(())
}

/// Replaces a file atomically, by writing a temporary file beside it and renaming that. A symbolic
/// link is followed, so that it stays a link.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.into());
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other(format!("`{}` is not a plain file", path.display())));
    }
    // The temporary file's name would mean nothing to the user, so errors keep only their kind.
    let without_path = |error: io::Error| io::Error::from(error.kind());

    let parent = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = parent.unwrap_or(Path::new("."));
    let temporary = tempfile::Builder::new()
        .make_in(folder, |name| File::create_new(name))
        .map_err(without_path)?;
    if let Ok(old) = path.metadata() {
        temporary.as_file().set_permissions(old.permissions())?;
    }

    let mut out = BufWriter::with_capacity(1 << 16, temporary.as_file());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    temporary.persist(path).map_err(|failure| without_path(failure.error))?;
    Ok(())
}
