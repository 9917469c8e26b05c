//! Finds the chunks of a WAV or AIFF file, even where their sizes are wrong.

use std::ops::Range;

use super::endian::{read_be, read_le};
use super::error::DecodeError;
use super::metadata::Metadata;
use super::tags;
use super::trailer::{self, SampleForm};
use crate::origin::Bytes;

type ChunkId = [u8; 4];

const FILE_HEADER_BYTES: u64 = 12;
/// A chunk's header is its id and its size.
const CHUNK_HEADER_BYTES: u64 = 8;
const MAX_CHUNKS: usize = 65_536;
/// No more than this is read of any chunk but the audio.
const MAX_READ_BYTES: u64 = 16 << 20;
/// How many bytes a size may be off by. The next chunk is looked for this far from where it should
/// be, and a smaller error in the audio's size gets no warning.
const TOLERANCE: u64 = 64;
/// A size from here up, in a file that is shorter, is a placeholder for "unknown".
const PLACEHOLDER_SIZE: u64 = 0x7F00_0000;
/// Only these ids are trusted away from where a chunk should begin, since audio can spell any id by
/// chance.
const WELL_KNOWN_IDS: [&ChunkId; 22] = [
    b"fmt ", b"data", b"fact", b"LIST", b"cue ", b"smpl", b"inst", b"bext", b"iXML", b"axml",
    b"_PMX", b"id3 ", b"ID3 ", b"JUNK", b"junk", b"PAD ", b"acid", b"cart", b"COMM", b"SSND",
    b"MARK", b"INST",
];
/// How the tags begin that some tools append to a file, outside any chunk.
const TRAILING_TAGS: [&[u8]; 3] = [b"TAG", b"ID3", b"APETAGEX"];
/// No format packs more frames into a byte than ADPCM does.
const MAX_FRAMES_PER_BYTE: u64 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Container {
    Wave,
    Aiff,
}

impl Container {
    fn format_id(self) -> ChunkId {
        match self {
            Self::Wave => *b"fmt ",
            Self::Aiff => *b"COMM",
        }
    }

    fn audio_id(self) -> ChunkId {
        match self {
            Self::Wave => *b"data",
            Self::Aiff => *b"SSND",
        }
    }

    /// The id and size of the chunk that `bytes` begin with.
    fn parse_header(self, bytes: &[u8]) -> Option<(ChunkId, u64)> {
        let size = match self {
            Self::Wave => read_le(bytes, 4, 4)?,
            Self::Aiff => read_be(bytes, 4, 4)?,
        };
        Some((*bytes.first_chunk()?, size))
    }
}

struct Chunk {
    id: ChunkId,
    /// Where its contents are in the file.
    body: Range<u64>,
}

/// The chunks of one file.
pub(super) struct Chunks<'a> {
    file: &'a Bytes,
    container: Container,
    chunks: Vec<Chunk>,
    /// What was wrong with the chunks' sizes.
    metadata: Metadata,
}

impl<'a> Chunks<'a> {
    pub fn find(file: &'a Bytes, container: Container) -> Result<Self, DecodeError> {
        let mut found = Self { file, container, chunks: Vec::new(), metadata: Metadata::default() };

        let mut next = Some(FILE_HEADER_BYTES);
        while let Some(offset) = next
            && found.chunks.len() < MAX_CHUNKS
        {
            let header = file.read(offset, CHUNK_HEADER_BYTES)?;
            let Some((id, mut size)) = container.parse_header(&header) else { break };
            let is_audio = id == container.audio_id();
            // An RF64 file has the audio's true size in a chunk of its own.
            if is_audio && size == u32::MAX.into() {
                size = read_le(&found.read(b"ds64")?, 8, 8).unwrap_or(size);
            }

            let start = offset + CHUNK_HEADER_BYTES;
            let mut body = start..start.saturating_add(size);
            next = found.chunk_after(&body)?;
            if is_audio {
                body.end = found.true_end_of_audio(&body, next)?;
            }
            found.chunks.push(Chunk { id, body });
        }
        Ok(found)
    }

    /// The body of the first chunk with this id. It is empty if there is no such chunk.
    pub fn read(&self, id: &ChunkId) -> Result<Vec<u8>, DecodeError> {
        self.read_all(id).next().unwrap_or(Ok(Vec::new()))
    }

    /// The body of each chunk with this id.
    pub fn read_all(&self, id: &ChunkId) -> impl Iterator<Item = Result<Vec<u8>, DecodeError>> {
        self.bodies(*id).map(|body| {
            let length = (body.end - body.start).min(MAX_READ_BYTES);
            Ok(self.file.read(body.start, length)?)
        })
    }

    /// The bodies of the two chunks that every file must have.
    pub fn format_and_audio(&self) -> Result<(Vec<u8>, Bytes), DecodeError> {
        let missing = |id: ChunkId| {
            DecodeError::Damaged(format!("it has no `{}` chunk", id.trim_ascii().escape_ascii()))
        };
        let format = self.read(&self.container.format_id())?;
        if format.len() < 16 {
            return Err(missing(self.container.format_id()));
        }

        let mut audio_bodies = self.bodies(self.container.audio_id());
        let audio = audio_bodies.next().ok_or_else(|| missing(self.container.audio_id()))?;
        if audio_bodies.any(|other| !other.is_empty()) {
            return Err(DecodeError::Unsupported("its audio is in several chunks".into()));
        }
        Ok((format, self.file.part(audio.clone())))
    }

    /// Metadata that holds only the file's ID3 tags, and what was wrong with its chunks.
    pub fn into_metadata(mut self) -> Result<Metadata, DecodeError> {
        if self.bodies(*b"RIFF").chain(self.bodies(*b"FORM")).next().is_some() {
            let warning = "has a second file joined to its end, which is not played";
            self.metadata.warnings.push(warning.into());
        }
        for id in [b"id3 ", b"ID3 "] {
            let found = tags::of_id3_chunk(self.read(id)?);
            self.metadata.tags.extend(found.unwrap_or_default());
        }
        Ok(self.metadata)
    }

    fn bodies(&self, id: ChunkId) -> impl Iterator<Item = &Range<u64>> {
        self.chunks.iter().filter(move |chunk| chunk.id == id).map(|chunk| &chunk.body)
    }

    /// Finds where the chunk after `body` begins. Writers forget the pad byte, pad to four bytes,
    /// or miscount.
    fn chunk_after(&self, body: &Range<u64>) -> Result<Option<u64>, DecodeError> {
        let first = body.end.saturating_sub(TOLERANCE).max(body.start);
        let window = self.file.read(first, 2 * TOLERANCE + CHUNK_HEADER_BYTES)?;
        let is_chunk = |offset: u64, is_expected: bool| {
            let bytes = window.get((offset - first) as usize..).unwrap_or_default();
            self.looks_like_chunk(bytes, offset, is_expected)
        };

        let padded_end = body.end.saturating_add((body.end - body.start) % 2);
        let expected = [padded_end, body.end].into_iter().find(|&offset| is_chunk(offset, true));
        let nearest = (first..first.saturating_add(2 * TOLERANCE))
            .filter(|&offset| is_chunk(offset, false))
            .min_by_key(|offset| offset.abs_diff(body.end));
        Ok(expected.or(nearest))
    }

    /// Whether `bytes`, which are at `offset` in the file, begin a chunk. Less evidence is needed
    /// where one `is_expected`.
    fn looks_like_chunk(&self, bytes: &[u8], offset: u64, is_expected: bool) -> bool {
        let Some((id, size)) = self.container.parse_header(bytes) else { return false };
        let fits = offset + size <= self.file.size();

        if id == self.container.audio_id() {
            true
        } else if WELL_KNOWN_IDS.contains(&&id) {
            fits || is_expected
        } else {
            let is_text = id.iter().all(|&byte| byte.is_ascii_graphic() || byte == b' ');
            is_text && fits && is_expected
        }
    }

    /// Decides where the audio ends, given where its header says and where the next chunk begins.
    /// It adds a warning if the two are far apart.
    fn true_end_of_audio(
        &mut self,
        body: &Range<u64>,
        next_chunk: Option<u64>,
    ) -> Result<u64, DecodeError> {
        let size = body.end - body.start;
        let is_empty = size == 0 || (self.container == Container::Aiff && size == 8);
        let is_placeholder = is_empty || size >= PLACEHOLDER_SIZE;
        let end = next_chunk.unwrap_or(self.file.size());

        if end <= body.end {
            let missing = body.end - end;
            self.metadata.is_cut_short = missing > TOLERANCE && !is_placeholder;
            if self.metadata.is_cut_short {
                let warning = format!("is cut short: {missing} bytes of its audio are missing");
                self.metadata.warnings.push(warning);
            }
            return Ok(end);
        }

        let extra = end - body.end;
        let trailer = self.file.part(body.end..end);
        if extra == 1 || is_tag(&trailer.read(0, 16)?) {
            return Ok(body.end);
        }
        if !is_placeholder && self.is_padding(body, &trailer, next_chunk.is_none())? {
            self.metadata.unplayed_frames = extra.saturating_mul(MAX_FRAMES_PER_BYTE) as usize;
            return Ok(body.end);
        }

        // A recorder that stops without warning leaves the size that it last wrote.
        if extra > TOLERANCE && !is_placeholder {
            self.metadata.warnings.push(format!(
                "has {extra} more bytes than its header says; they are played as audio"
            ));
        }
        Ok(end)
    }

    /// Whether `trailer`, which follows the size that the header gives the audio, is no audio.
    fn is_padding(
        &mut self,
        audio: &Range<u64>,
        trailer: &Bytes,
        is_last_chunk: bool,
    ) -> Result<bool, DecodeError> {
        let filler = trailer::only_byte(trailer)?;
        if filler == Some(0) {
            return Ok(true);
        }
        let stated_end = self.stated_end()?;
        let ends_with_audio = stated_end.abs_diff(audio.end) <= CHUNK_HEADER_BYTES;
        if !is_last_chunk || !ends_with_audio || stated_end >= self.file.size() {
            return Ok(false);
        }

        // Both sizes say that the file is whole. But so they do when a recorder updates both as it
        // goes, and only the bytes themselves can tell the two apart.
        let format = self.read(&self.container.format_id())?;
        let form = match self.container {
            Container::Wave => SampleForm::of_wave(&format),
            Container::Aiff => SampleForm::of_aiff(&format),
        };
        if trailer::continues(&self.file.part(audio.clone()), trailer, form)? {
            return Ok(false);
        }
        if filler.is_none() && trailer.size() > TOLERANCE {
            self.metadata.warnings.push(format!(
                "has {} bytes after its end that do not look like its audio; they are not played",
                trailer.size()
            ));
        }
        Ok(true)
    }

    /// Where the file's own header says that it ends.
    fn stated_end(&self) -> Result<u64, DecodeError> {
        let header = self.file.read(0, CHUNK_HEADER_BYTES)?;
        let size = self.container.parse_header(&header).map_or(0, |(_, size)| size);
        let size = read_le(&self.read(b"ds64")?, 0, 8).unwrap_or(size);
        Ok(size.saturating_add(CHUNK_HEADER_BYTES))
    }
}

/// Whether the bytes after the audio are a tag, with or without a pad byte before it.
fn is_tag(trailer: &[u8]) -> bool {
    TRAILING_TAGS.iter().any(|tag| {
        trailer.starts_with(tag) || trailer.get(1..).is_some_and(|rest| rest.starts_with(tag))
    })
}
