//! Finds the chunks of a WAV or AIFF file, also where their sizes are wrong.

use std::ops::Range;

use super::DecodeError;
use super::probe::{big, little};
use crate::origin::Bytes;

const MOST_CHUNKS: usize = 65_536;
/// No chunk but the audio is read past this.
const LARGEST_READ: u64 = 16 << 20;
/// How far from where it should be the next chunk is looked for.
const SLACK: u64 = 64;
/// A size from here up, in a shorter file, was written for "unknown".
const UNFILLED: u64 = 0x7F00_0000;
/// Only these are trusted away from their place, since audio can spell any name by chance.
const WELL_KNOWN: &[u8] =
    b"fmt datafactLISTcue smplinstbextiXMLaxml_PMXid3 ID3 JUNKjunkPAD acidcartCOMMSSNDMARKINST";

pub(super) struct Chunks<'a> {
    file: &'a Bytes,
    is_aiff: bool,
    found: Vec<([u8; 4], Range<u64>)>,
    pub warnings: Vec<String>,
    pub is_cut_short: bool,
}

impl<'a> Chunks<'a> {
    pub fn find(file: &'a Bytes, is_aiff: bool) -> Result<Self, DecodeError> {
        let mut chunks =
            Self { file, is_aiff, found: Vec::new(), warnings: Vec::new(), is_cut_short: false };
        let mut next = Some(12);
        while let Some(at) = next.filter(|_| chunks.found.len() < MOST_CHUNKS) {
            let Some((id, mut size)) = chunks.head(&file.read(at, 8)?) else { break };
            if id == chunks.audio_id() && size == u32::MAX.into() {
                size = little(&chunks.read(b"ds64")?, 8, 8).unwrap_or(size);
            }
            let mut body = at + 8..(at + 8).saturating_add(size);
            next = chunks.chunk_near(&body)?;
            if id == chunks.audio_id() {
                body.end = chunks.end_of_audio(&body, next)?;
            }
            chunks.found.push((id, body));
        }
        Ok(chunks)
    }

    /// The first chunk of this name, or nothing.
    pub fn read(&self, id: &[u8; 4]) -> Result<Vec<u8>, DecodeError> {
        self.read_all(id).next().unwrap_or(Ok(Vec::new()))
    }

    pub fn read_all(&self, id: &[u8; 4]) -> impl Iterator<Item = Result<Vec<u8>, DecodeError>> {
        let bodies = self.found.iter().filter(move |(found, _)| found == id);
        bodies.map(|(_, body)| {
            Ok(self.file.read(body.start, (body.end - body.start).min(LARGEST_READ))?)
        })
    }

    /// The chunk that tells the format, and the audio.
    pub fn essentials(&self, format_id: &[u8; 4]) -> Result<(Vec<u8>, Bytes), DecodeError> {
        let missing = |id: &[u8; 4]| {
            DecodeError::Damaged(format!("it has no `{}` chunk", id.trim_ascii().escape_ascii()))
        };
        let format = Some(self.read(format_id)?)
            .filter(|format| format.len() >= 16)
            .ok_or_else(|| missing(format_id))?;
        let mut audio = self.found.iter().filter(|(id, _)| *id == self.audio_id());
        match (audio.next(), audio.find(|(_, body)| !body.is_empty())) {
            (Some((_, body)), None) => Ok((format, self.file.part(body.clone()))),
            (None, _) => Err(missing(&self.audio_id())),
            _ => Err(DecodeError::Unsupported("its audio is in several chunks".into())),
        }
    }

    fn audio_id(&self) -> [u8; 4] {
        if self.is_aiff { *b"SSND" } else { *b"data" }
    }

    fn head(&self, bytes: &[u8]) -> Option<([u8; 4], u64)> {
        Some((
            *bytes.first_chunk()?,
            if self.is_aiff { big(bytes, 4, 4)? } else { little(bytes, 4, 4)? },
        ))
    }

    /// Where the chunk after this one begins. Writers forget the pad byte, pad to four, or miscount.
    fn chunk_near(&self, body: &Range<u64>) -> Result<Option<u64>, DecodeError> {
        let first = body.end.saturating_sub(SLACK).max(body.start);
        let window = self.file.read(first, 2 * SLACK + 8)?;
        let is_chunk = |at: u64, is_in_place: bool| {
            window.get((at - first) as usize..).and_then(|rest| self.head(rest)).is_some_and(
                |(id, size)| {
                    let (is_known, fits) =
                        (WELL_KNOWN.as_chunks().0.contains(&id), at + size <= self.file.size());
                    let is_name = id.iter().all(|&byte| byte.is_ascii_graphic() || byte == b' ');
                    id == self.audio_id()
                        || (is_known && (fits || is_in_place))
                        || (is_name && fits && is_in_place)
                },
            )
        };
        let padded = body.end.saturating_add((body.end - body.start) % 2);
        let nearby = (first..first.saturating_add(2 * SLACK)).filter(|&at| is_chunk(at, false));
        Ok([padded, body.end]
            .into_iter()
            .find(|&at| is_chunk(at, true))
            .or(nearby.min_by_key(|at| at.abs_diff(body.end))))
    }

    fn end_of_audio(&mut self, body: &Range<u64>, next: Option<u64>) -> Result<u64, DecodeError> {
        let (size, end) = (body.end - body.start, next.unwrap_or(self.file.size()));
        let is_unfilled = size == 0 || size >= UNFILLED || (self.is_aiff && size == 8);
        if end <= body.end {
            self.is_cut_short = body.end - end > SLACK && !is_unfilled;
            if self.is_cut_short {
                self.warnings.push(format!(
                    "is cut short: {} bytes of its audio are missing",
                    body.end - end
                ));
            }
            return Ok(end);
        }
        let rest = self.file.read(body.end, (end - body.end).min(1 << 16))?;
        let is_padding = rest.len() == 1
            || (!is_unfilled && rest.len() < 1 << 16 && rest.iter().all(|&byte| byte == 0));
        if is_padding
            || [&b"TAG"[..], b"ID3", b"APETAGEX"]
                .iter()
                .any(|tag| rest.starts_with(tag) || rest[1..].starts_with(tag))
        {
            return Ok(body.end);
        }
        // A recorder that stops without warning leaves the size that it last wrote.
        if end - body.end > SLACK && !is_unfilled {
            self.warnings.push(format!(
                "has {} more bytes than its header says; they are played as audio",
                end - body.end
            ));
        }
        Ok(end)
    }
}
