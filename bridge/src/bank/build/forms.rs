//! Decides how a bank stores a take, and makes its bytes ready to be copied.

use spirant_audio::{Bytes, Clip, Format, Origin, StoredFile, pack};
use spirant_vm::program::Fingerprint;

use crate::bank::Audio;
use crate::bank::takes::{CHANGED, PackedTake, TakeFile, TakeOptions};

/// A streamed file up to this size is packed as plain samples if that makes it no larger. It then
/// needs no seek points in memory, which counts for short lines.
const MAX_REPACKED_STREAM: u64 = 16 << 20;

/// An error is the end of a sentence that begins with the take's name.
type Outcome<T> = Result<T, String>;

pub(super) enum Ready {
    /// A compressed file, which takes `resident` bytes once it is decoded.
    File {
        body: Body,
        resident: u64,
    },
    Packed {
        format: Format,
        body: Body,
    },
    PackedStream {
        format: Format,
        head_size: u64,
        body: Body,
    },
    FileStream {
        file: StoredFile,
        head: Option<(Format, Bytes)>,
        body: Body,
    },
}

/// The first `size` bytes of `origin`. It is not open yet, since many takes wait at once.
pub(super) struct Body {
    pub origin: Origin,
    pub size: u64,
    /// For a project's own file, the checksum that it must still have.
    pub checksum: Option<Fingerprint>,
}

impl Body {
    fn in_memory(bytes: Bytes) -> Self {
        Self { size: bytes.size(), origin: Origin::Open(bytes), checksum: None }
    }

    fn of_file(file: &TakeFile, size: u64) -> Self {
        Self { origin: file.origin.clone(), size, checksum: Some(file.checksum) }
    }
}

pub(super) fn make_ready(audio: &Audio, options: &TakeOptions) -> Outcome<Ready> {
    let Some(file) = audio.file() else { return in_memory(audio.clip()) };
    let is_at_hand = !options.measures_only && !audio.clip().is_streamed();
    match file.packing {
        Some(_) if is_at_hand => in_memory(audio.clip()),
        Some(_) => {
            let PackedTake { format, bytes, .. } = PackedTake::of(file, options)?;
            let body = Body { origin: bytes, size: format.size(), checksum: None };
            Ok(packed(format, body, file.prefetch))
        }
        None if options.measures_only => {
            let decoded = file.decode(&Origin::Open(file.open_unchanged()?))?;
            unpacked(&decoded.clip, file, audio.size())
        }
        None => unpacked(audio.clip(), file, audio.size()),
    }
}

fn in_memory(clip: &Clip) -> Outcome<Ready> {
    let (format, bytes) = clip.in_memory().ok_or(CHANGED)?;
    Ok(Ready::Packed { format, body: Body::in_memory(bytes) })
}

fn packed(format: Format, body: Body, prefetch: Option<u32>) -> Ready {
    let head_size = PackedTake::resident_size(&format, prefetch);
    if head_size == body.size {
        return Ready::Packed { format, body };
    }
    Ready::PackedStream { format, head_size, body }
}

/// A file that is smaller than its samples is stored as it is. Of any other the samples are stored,
/// which load faster, and can be played from a game's memory without a copy.
fn unpacked(clip: &Clip, file: &TakeFile, file_size: u64) -> Outcome<Ready> {
    let Some(stored_file) = clip.stored_file() else {
        let resident = clip.in_memory().map_or(0, |(_, bytes)| bytes.size());
        if resident <= file_size {
            return in_memory(clip);
        }
        return Ok(Ready::File { body: Body::of_file(file, file_size), resident });
    };

    if stored_file.format.size() <= file_size && file_size <= MAX_REPACKED_STREAM {
        let source = file.decode(&Origin::Open(file.open_unchanged()?))?.clip;
        let mut bytes = Vec::new();
        let result = pack(&source, source.codec(), None, &mut bytes);
        let format = result.map_err(|error| error.to_string())?.format;
        return Ok(packed(format, Body::in_memory(Bytes::memory(bytes)), file.prefetch));
    }
    let body = Body::of_file(file, file_size);
    Ok(Ready::FileStream { file: stored_file, head: clip.in_memory(), body })
}
