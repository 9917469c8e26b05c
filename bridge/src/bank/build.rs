//! Writes a `.bank`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use spirant_audio::Bytes;
use spirant_compiler::Purpose;
use spirant_vm::link::Fingerprint;

use super::file::{FORMAT, Form, Index};
use super::{Audio, Bank};
use crate::BankError;
use crate::stored::{self, unwritable};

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
        let all = || self.own_audio();
        let form = |audio: &Audio| match (audio.clip.seek_points(), &audio.file) {
            _ if elsewhere.contains(&audio.fingerprint) => Form::InAnotherBank,
            (Some(points), _) => Form::Streamed(points.into()),
            (_, Some(_)) => Form::File,
            (_, None) => Form::Samples(audio.clip.channels().len()),
        };
        let mut seen = elsewhere.clone();
        let blobs = Vec::from_iter(
            self.takes().zip(all()).filter(|(_, audio)| seen.insert(audio.fingerprint)),
        );
        let index = stored::encode(&Index {
            program: (***self.program()).clone(),
            audio: all().map(|audio| (audio.fingerprint, form(audio))).collect(),
            blobs: blobs.iter().map(|(_, audio)| (audio.fingerprint, audio.size)).collect(),
        });
        let head = [
            FORMAT.head(),
            (index.len() as u64).to_le_bytes().into(),
            stored::fingerprint(&index).to_le_bytes().into(),
        ];
        out.write_all(&head.concat())?;
        out.write_all(&index)?;
        blobs.iter().try_for_each(|(name, audio)| copy(name, audio, out))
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
