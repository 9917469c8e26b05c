//! Loads a bank of version 1, whose index has all its tables. It is always read and checked whole.

use std::collections::HashMap;
use std::sync::Arc;

use spirant_audio::{Bytes, Clip, Origin, decode_stored};
use spirant_vm::program::{self, Fingerprint};
use spirant_vm::verify;

use super::fit_to_index;
use crate::bank::contents::Contents;
use crate::bank::{Audio, parallel};
use crate::format::bank::damaged;
use crate::format::index::{AudioEntry, Index, Storage};
use crate::stored::{self, unreadable};

pub(super) fn read(
    name: &str,
    index: Index,
    blobs: &HashMap<Fingerprint, Bytes>,
) -> Result<Contents, String> {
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

    Ok(Contents::new(name.into(), program, audio))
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
    let clip = match &entry.storage {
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

    Ok(Some(Audio::new(fit_to_index(clip, take)?, blob.size())))
}
