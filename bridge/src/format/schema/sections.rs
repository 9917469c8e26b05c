//! The sections of a stored bank, which hold the tables that grow with a game's dialogue.
//!
//! They are encoded with postcard, which stores no names. So the order of fields and variants is
//! the format, and a struct here can never gain a field: add a variant or a section instead.

use serde::{Deserialize, Serialize};

/// Says where the sections are. It stands at the end of the file.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Directory {
    /// The digest of the whole bank, which cannot be worked out from one language's part of it.
    pub digest: u128,
    pub first_language: u32,
    /// The checked blocks that hold all streamed audio.
    pub streams: Extent,
    /// Each is a list of [`Recording`].
    pub recordings: Vec<Blob>,
    /// Each is a list of [`Translation`].
    pub translations: Vec<Blob>,
    /// Each is a list of [`Audio`], with its length. The lists follow each other in the program.
    pub audio: Vec<(u32, Blob)>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Extent {
    pub offset: u64,
    pub size: u64,
}

/// A part of the file that is read and checked as a whole.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Blob {
    pub extent: Extent,
    #[serde(with = "postcard::fixint::le")]
    pub checksum: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Recording<'a> {
    pub name: &'a str,
    pub audio: u32,
    /// Each language with its audio.
    pub dubs: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Translation<'a> {
    pub key: &'a str,
    /// Each language with its text.
    #[serde(borrow)]
    pub texts: Vec<(u32, &'a str)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Audio<'a> {
    pub name: &'a str,
    #[serde(with = "postcard::fixint::le")]
    pub fingerprint: u128,
    pub frames: u32,
    pub rate: u32,
    pub loop_points: (u32, u32),
    #[serde(borrow)]
    pub envelope: Envelope<'a>,
    pub cues: Vec<Cue>,
    pub starts_late: bool,
    pub loudness: Option<i16>,
    pub form: Form,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope<'a> {
    pub window: u32,
    pub is_coarse: bool,
    #[serde(with = "serde_bytes")]
    pub peaks: &'a [u8],
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Cue {
    pub start: u64,
    pub end: u64,
    pub text: u32,
    pub is_subtitle: bool,
}

/// How a take's audio is stored. A `body` lies within the contents of [`Directory::streams`].
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Form {
    /// Another bank must supply the audio.
    InAnotherBank,
    /// An audio file, which is decoded at load.
    File(Blob),
    /// Audio that is played as it is stored.
    Packed(Packing, Blob),
    /// The head repeats the beginning of the body.
    PackedStream { packing: Packing, head: Option<Blob>, body: Extent },
    /// An audio file that is decoded while it plays. Its head is packed, and has so many frames.
    FileStream { file: Box<StreamedFile>, head: Option<(u32, Blob)>, body: Extent },
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Packing {
    pub codec: Codec,
    pub channels: u8,
    /// How many times the samples were halved, so that they fit the codec's full scale.
    pub headroom: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Codec {
    Float,
    Pcm16,
    Adpcm,
    Opus { bitrate: u16 },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StreamedFile {
    /// How the head is packed, and how the rest is rounded.
    pub packing: Packing,
    pub frames_in_file: u32,
    pub is_ogg: bool,
    /// Each is a packet's timestamp, and the first frame that it decodes to.
    pub seek_points: Vec<(i64, u32)>,
}
