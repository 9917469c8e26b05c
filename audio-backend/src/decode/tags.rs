//! A file's tags as plain names and values, whichever kind of tag its format has.

use std::io::{self, Cursor};

use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::{MetadataOptions, MetadataReader, MetadataRevision, RawTag, RawValue};
use symphonia::default::meta::Id3v2Reader;

use crate::origin::Bytes;

/// No more than this many characters of a tag are quoted in a warning.
const MAX_QUOTED_CHARACTERS: usize = 100;

#[derive(Clone, Debug)]
pub(super) struct Tag {
    pub name: String,
    pub value: String,
}

impl Tag {
    /// A comment from a field of bytes, which may be padded with zeros.
    pub fn comment(text: &[u8]) -> Self {
        Self { name: "COMMENT".into(), value: String::from_utf8_lossy(text).replace('\0', " ") }
    }

    /// The tag as a warning shows it.
    pub fn quoted(&self) -> String {
        let whole = format!("{}={}", self.name, self.value.trim()).replace(char::is_control, " ");
        format!("`{}`", whole.chars().take(MAX_QUOTED_CHARACTERS).collect::<String>())
    }
}

/// The first tag with this name, in any case.
pub(super) fn find<'a>(tags: &'a [Tag], name: &str) -> Option<&'a Tag> {
    tags.iter().find(|tag| tag.name.eq_ignore_ascii_case(name))
}

pub(super) fn of_revision(revision: &MetadataRevision) -> Vec<Tag> {
    let track_tags = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
    let all = revision.media.tags.iter().chain(track_tags);
    all.filter(|tag| !matches!(tag.raw.value, RawValue::Binary(_)))
        .map(|tag| Tag { name: name_of(&tag.raw), value: tag.raw.value.to_string() })
        .collect()
}

/// Parses the ID3 tag in a chunk of a WAV or AIFF file. Returns `None` if it is damaged.
pub(super) fn of_id3_chunk(chunk: Vec<u8>) -> Option<Vec<Tag>> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(chunk)), Default::default());
    let mut reader = Id3v2Reader::try_new(stream, MetadataOptions::default()).ok()?;
    Some(of_revision(&reader.read_all().ok()?.revision))
}

/// What follows the ID3 tags at the start of a file. Some tools add them to files of any format.
pub(super) fn after_id3(file: &Bytes) -> io::Result<Bytes> {
    let mut rest = file.clone();
    while let [b'I', b'D', b'3', _, _, flags, size @ ..] = &rest.read(0, 10)?[..] {
        // Each byte of the size holds seven bits.
        let body_bytes = size.iter().fold(0, |size, &byte| size << 7 | u64::from(byte & 0x7F));
        let footer_bytes = if flags & 0x10 == 0 { 0 } else { 10 };
        rest = rest.part(10 + body_bytes + footer_bytes..u64::MAX);
    }
    Ok(rest)
}

/// ID3 keeps the name that a user chose in a description, and MP4 puts a domain in front of it.
fn name_of(tag: &RawTag) -> String {
    let mut fields = tag.sub_fields.iter().flatten();
    match fields.find(|field| field.field.ends_with("DESCRIPTION")) {
        Some(description) => description.value.to_string(),
        None => tag.key.rsplit(':').next().unwrap_or_default().into(),
    }
}
