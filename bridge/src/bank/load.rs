//! Loads a `.bank` file: verifies its program, and checks and decodes its audio.

use std::path::Path;
use std::sync::Arc;

use spirant_audio::{Bytes, Clip, Origin, decode_stored};
use spirant_vm::{program, verify};

use super::audio::Audio;
use super::contents::Bank;
use super::parallel;
use crate::BankError;
use crate::format::bank::{BankFile, damaged};
use crate::format::index::{AudioEntry, Storage};
use crate::stored::{self, unreadable};

impl Bank {
    /// Opens a file that `spirant build` or `Bank::build` wrote, checks all of it, and decodes its
    /// takes. Streamed takes stay in the file, which is kept open.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, BankError> {
        let name = path.as_ref().display().to_string();
        let file = stored::open(path.as_ref()).map_err(|cause| load_error(&name, &cause))?;
        read_bank(&name, &file).map_err(|cause| load_error(&name, &cause))
    }

    /// Like [`load`](Self::load), but from bytes, which are kept for as long as streams need them.
    /// Messages call the bank `name`.
    pub fn load_from_memory(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, BankError> {
        read_bank(name, &Bytes::memory(bytes)).map_err(|cause| load_error(name, &cause))
    }
}

fn load_error(name: &str, cause: &str) -> BankError {
    BankError::general(format!("`{name}` {cause}"))
}

fn read_bank(name: &str, file: &Bytes) -> Result<Bank, String> {
    let BankFile { index, blobs } = crate::format::bank::read(file)?;
    let mut program = index.program;
    if index.audio.len() != program.audio.len() {
        return Err(damaged("its takes and its audio do not agree"));
    }
    for (take, entry) in program.audio.iter_mut().zip(&index.audio) {
        Arc::make_mut(take).fingerprint = entry.fingerprint;
    }
    let program = verify(program).map_err(damaged)?;

    let takes: Vec<_> = program.audio.iter().zip(&index.audio).collect();
    let loaded = parallel::map(&takes, |(take, entry)| {
        read_audio(take, entry, blobs.get(&entry.fingerprint))
            .map_err(|cause| damaged(format!("its take `{}` {cause}", take.name)))
    });
    let audio = loaded.into_iter().collect::<Result<_, _>>()?;

    Ok(Bank::new(name.into(), program, audio))
}

/// Checks and decodes one take. Returns `None` if another bank holds its audio.
fn read_audio(
    take: &program::Audio,
    entry: &AudioEntry,
    blob: Option<&Bytes>,
) -> Result<Option<Arc<Audio>>, String> {
    if matches!(entry.storage, Storage::InAnotherBank) {
        return Ok(None);
    }
    let blob = blob.ok_or("is missing")?;

    // A streamed take is read here only for its checksum, so its bytes are not kept.
    let is_streamed = matches!(entry.storage, Storage::Streamed(_));
    let mut bytes = Vec::new();
    let keep = |piece: &[u8]| {
        if !is_streamed {
            bytes.extend_from_slice(piece);
        }
        Ok(())
    };
    let fingerprint =
        stored::fingerprint_through(blob, keep).map_err(|error| unreadable(&error))?;
    if fingerprint != entry.fingerprint {
        return Err("does not match its checksum".into());
    }

    let frames = take.frames as usize;
    let mut clip = match &entry.storage {
        Storage::Streamed(seek_points) => {
            decode_stored(&Origin::Open(blob.clone()), frames, Some(seek_points))
                .map_err(|error| error.to_string())?
        }
        Storage::Samples(channels) => {
            Clip::from_bytes(take.rate, *channels, &bytes).ok_or("is no sound")?
        }
        Storage::File | Storage::InAnotherBank => {
            decode_stored(&Origin::memory(bytes), frames, None)
                .map_err(|error| error.to_string())?
        }
    };

    let loop_points = take.loop_points.start as usize..take.loop_points.end as usize;
    let loop_fits = clip.set_loop_points(loop_points);
    if clip.frames() != frames || clip.rate() != take.rate || !loop_fits {
        return Err("is not as long as its index says".into());
    }
    Ok(Some(Audio::new(clip, None, blob.size())))
}
