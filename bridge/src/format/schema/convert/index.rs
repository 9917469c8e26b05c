//! Pairs the index of a stored bank with the running one.

use crate::format::frozen::{Frozen, convert_enums, convert_structs};
use crate::format::index;
use crate::format::schema::index::{AudioEntry, Blob, Form, Index, SeekPoint};

convert_structs! {
    Index <=> index::Index { program, audio, blobs, has_sections };
}

convert_enums! {
    Form <=> index::Storage {
        File <=> File,
        Streamed <=> Streamed(seek_points),
        Samples <=> Samples(channels),
        InAnotherBank <=> InAnotherBank,
    }
}

impl Frozen for AudioEntry {
    type Running = index::AudioEntry;

    fn freeze(running: &index::AudioEntry) -> Self {
        let index::AudioEntry { fingerprint, storage } = running;
        Self(*fingerprint, Form::freeze(storage))
    }

    fn thaw(self) -> index::AudioEntry {
        let Self(fingerprint, form) = self;
        index::AudioEntry { fingerprint, storage: form.thaw() }
    }
}

impl Frozen for Blob {
    type Running = index::Blob;

    fn freeze(running: &index::Blob) -> Self {
        let index::Blob { fingerprint, size } = *running;
        Self(fingerprint, size)
    }

    fn thaw(self) -> index::Blob {
        let Self(fingerprint, size) = self;
        index::Blob { fingerprint, size }
    }
}

impl Frozen for SeekPoint {
    type Running = spirant_audio::SeekPoint;

    fn freeze(running: &spirant_audio::SeekPoint) -> Self {
        let spirant_audio::SeekPoint { timestamp, frame } = *running;
        Self(timestamp, frame)
    }

    fn thaw(self) -> spirant_audio::SeekPoint {
        let Self(timestamp, frame) = self;
        spirant_audio::SeekPoint { timestamp, frame }
    }
}
