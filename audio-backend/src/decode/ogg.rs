//! A map of an Ogg file, by which it is played and sought without trusting its pages' positions.
//!
//! The packets themselves say how many frames they hold, so the positions are needed only to trim
//! the ends. A file may be a chain of several streams, its *links*, which play one after another.

mod codec;
mod ends;
mod pages;
mod survey;

use std::ops::Range;

pub(super) use survey::survey;

use super::demuxer::Demuxer;
use super::error::DecodeError;
use super::metadata::Trim;
use crate::origin::{Bytes, BytesReader};

#[derive(Default)]
pub(crate) struct OggMap {
    links: Vec<Link>,
    /// The entries in rising order. Each link has one at its start.
    entries: Vec<Entry>,
}

struct Link {
    bytes: Range<u64>,
    /// The end of the first page of audio. The codec's headers end on that page at the latest.
    opening_end: u64,
    /// How many packets of audio end before `opening_end`.
    opening_packets: usize,
    priming: usize,
    /// How many frames are dropped when decoding begins at a later entry.
    pre_roll: usize,
    /// The frames of the whole recording that this link holds.
    frames: Range<usize>,
}

/// A page from which decoding can begin.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    /// The first frame that comes out.
    pub frame: usize,
    link: usize,
    /// The page's offset in the file, or `None` for the start of the link.
    offset: Option<u64>,
}

impl OggMap {
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The length of the whole recording.
    pub fn frames(&self) -> usize {
        self.links.last().map_or(0, |link| link.frames.end)
    }

    /// How many bytes the map takes.
    pub fn memory(&self) -> usize {
        size_of_val(&*self.links) + size_of_val(&*self.entries)
    }

    /// The start of the link that follows the one which `entry` is in.
    pub(super) fn next_link(&self, entry: Entry) -> Option<Entry> {
        let link = entry.link + 1;
        Some(Entry { frame: self.links.get(link)?.frames.start, link, offset: None })
    }

    /// Opens the rest of a link from `entry` on, and says what to trim from its packets.
    pub(super) fn open(&self, file: &Bytes, entry: Entry) -> Result<(Demuxer, Trim), DecodeError> {
        let link = &self.links[entry.link];
        let frames = Some(link.frames.end - entry.frame);
        let Some(offset) = entry.offset else {
            let demuxer = Demuxer::open(BytesReader::new(file.part(link.bytes.clone())))?;
            return Ok((demuxer, Trim { priming: link.priming, frames }));
        };

        // The demuxer is shown a stream that lacks the pages between its opening and the entry.
        let opening = file.read(link.bytes.start, link.opening_end - link.bytes.start)?;
        let rest = file.part(offset..link.bytes.end);
        let mut demuxer = Demuxer::open(BytesReader::with_header(opening, rest))?;
        for _ in 0..link.opening_packets {
            demuxer.next_packet()?;
        }
        Ok((demuxer, Trim { priming: link.pre_roll, frames }))
    }
}
