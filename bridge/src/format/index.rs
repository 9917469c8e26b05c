//! A bank's index as the engine uses it, whichever version of the format it was read from.

use spirant_audio::SeekPoint;
use spirant_vm::Program;
use spirant_vm::linker::Fingerprint;

/// What follows a bank file's header.
pub(crate) struct Index {
    /// The program, which has not been verified yet if it was read from a file.
    pub program: Program,
    /// One entry for each of `program.audio`.
    pub audio: Vec<AudioEntry>,
    /// The blobs that follow the index, in the file's order.
    pub blobs: Vec<Blob>,
    /// If this is set, the two lists above are empty. So are the program's audio, recordings and
    /// translations, which are in the file's sections.
    pub has_sections: bool,
}

/// Says where one take's audio is and how to read it.
pub(crate) struct AudioEntry {
    /// The fingerprint of the blob that holds the audio.
    pub fingerprint: Fingerprint,
    pub storage: Storage,
}

/// How a take's audio is stored.
pub(crate) enum Storage {
    /// The blob is an audio file, which is decoded at load.
    File,
    /// The blob is an audio file, which is decoded while it plays, from one of these seek points.
    Streamed(Vec<SeekPoint>),
    /// The blob is raw samples with this many channels.
    Samples(usize),
    /// The bank has no blob for it, and another bank must supply the audio.
    InAnotherBank,
}

/// A run of bytes after the index.
pub(crate) struct Blob {
    pub fingerprint: Fingerprint,
    pub size: u64,
}
