//! Writes a `.bank`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use spirant_audio::Bytes;
use spirant_compiler::Purpose;
use spirant_vm::Program;
use spirant_vm::link::Fingerprint;

use super::audio::Audio;
use super::contents::Bank;
use crate::format::index::{AudioEntry, Blob, Index, Storage};
use crate::stored::{self, unwritable};
use crate::{BankError, format};

impl Bank {
    /// Writes a bank that was compiled from sources as one file, for [`load`](Self::load). It leaves out
    /// the scenes and tests, and any audio that one of `needed` holds: those must then be in an engine before
    /// this one is [added](crate::Engine::add_bank).
    ///
    /// The same sources give the same bytes. A file that is there already is replaced whole, or not at all.
    pub fn build(&self, path: impl AsRef<Path>, needed: &[Bank]) -> Result<(), BankError> {
        let (path, shipped) = (path.as_ref(), self.compile_again(Purpose::Shipping).0?);
        let elsewhere =
            needed.iter().flat_map(Bank::own_audio).map(|audio| audio.fingerprint).collect();
        replace(path, |out| shipped.write(&elsewhere, out)).map_err(|error| match error.get_ref() {
            Some(cause) => BankError::general(cause.to_string()),
            None => BankError::general(format!("`{}` {}", path.display(), unwritable(&error))),
        })
    }

    /// For one that was compiled.
    pub(crate) fn write(
        &self,
        elsewhere: &HashSet<Fingerprint>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut entries = Vec::new();
        let mut blobs = Vec::new();
        let mut to_copy = Vec::new();
        let mut stored_already = elsewhere.clone();
        for (name, audio) in self.takes().zip(self.own_audio()) {
            let fingerprint = audio.fingerprint;
            entries.push(AudioEntry { fingerprint, storage: storage_of(audio, elsewhere) });
            if stored_already.insert(fingerprint) {
                blobs.push(Blob { fingerprint, size: audio.size });
                to_copy.push((name, audio));
            }
        }

        let index = Index { program: Program::clone(self.program()), audio: entries, blobs };
        format::bank::write_index(&index, out)?;
        for (name, audio) in to_copy {
            copy(name, audio, out)?;
        }
        Ok(())
    }
}

fn storage_of(audio: &Audio, elsewhere: &HashSet<Fingerprint>) -> Storage {
    if elsewhere.contains(&audio.fingerprint) {
        Storage::InAnotherBank
    } else if let Some(seek_points) = audio.clip.seek_points() {
        Storage::Streamed(seek_points.into())
    } else if audio.file.is_some() {
        Storage::File
    } else {
        Storage::Samples(audio.clip.channels().len())
    }
}

fn copy(name: &str, audio: &Audio, out: &mut impl Write) -> io::Result<()> {
    let changed =
        || io::Error::other(format!("`{name}` changed while the bank was built; build it again"));
    let bytes = match &audio.file {
        Some(origin) => origin.open().map_err(|_| changed())?,
        None => Bytes::memory(audio.clip.to_bytes()),
    };
    let fingerprint = stored::fingerprint_through(&bytes, |piece| out.write_all(piece))?;
    if fingerprint == audio.fingerprint { Ok(()) } else { Err(changed()) }
}

/// Writes beside the file, and renames. A link is followed, so that it stays one.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or(path.into());
    if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return Err(io::Error::other(format!("`{}` is not a plain file", path.display())));
    }
    let folder =
        path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let without_path = |error: io::Error| io::Error::from(error.kind());
    let draft = tempfile::Builder::new()
        .make_in(folder, |draft| File::create_new(draft))
        .map_err(without_path)?;
    path.metadata()
        .into_iter()
        .try_for_each(|old| draft.as_file().set_permissions(old.permissions()))?;
    let mut out = BufWriter::with_capacity(1 << 16, draft.as_file());
    write(&mut out)?;
    out.into_inner()?.sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| without_path(failure.error))
}
