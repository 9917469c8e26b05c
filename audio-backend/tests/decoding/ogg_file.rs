//! Rewrites the pages of an Ogg file, as faulty encoders and editors leave them.

use std::ops::Range;

/// 66,150 frames.
pub const VORBIS: &[u8] = include_bytes!("../files/pages.ogg");
/// 61,740 frames.
pub const FLAC: &[u8] = include_bytes!("../files/pages.oga");

pub struct OggFile {
    pages: Vec<Page>,
    /// How many of the first pages hold the codec's headers.
    header_pages: usize,
}

struct Page {
    /// The page's header, up to the count of its segments.
    header: Vec<u8>,
    position: i64,
    segments: Vec<u8>,
    body: Vec<u8>,
}

impl OggFile {
    pub fn parse(mut bytes: &[u8]) -> Self {
        let mut pages = Vec::new();
        while !bytes.is_empty() {
            let (segments, rest) = bytes[27..].split_at(bytes[26].into());
            let (body, rest) = rest.split_at(segments.iter().copied().map(usize::from).sum());
            pages.push(Page {
                header: bytes[..26].into(),
                position: i64::from_le_bytes(bytes[6..14].try_into().unwrap()),
                segments: segments.into(),
                body: body.into(),
            });
            bytes = rest;
        }
        Self { header_pages: pages.iter().take_while(|page| page.position == 0).count(), pages }
    }

    pub fn audio_pages(&self) -> usize {
        self.pages.len() - self.header_pages
    }

    /// Adds to the positions of some pages of audio.
    pub fn moved(mut self, pages: Range<usize>, frames: i64) -> Self {
        for page in self.pages[self.header_pages..].iter_mut().take(pages.end).skip(pages.start) {
            page.position += frames;
        }
        self
    }

    pub fn without_audio_pages(mut self, pages: Range<usize>) -> Self {
        self.pages.drain(self.header_pages + pages.start..self.header_pages + pages.end);
        self
    }

    /// Marks a page of audio as the first of a stream.
    pub fn marked_as_first(mut self, page: usize) -> Self {
        self.pages[self.header_pages + page].header[5] |= 2;
        self
    }

    /// Lets the first packet of a page begin on the page before it, wherever it is long enough.
    pub fn with_split_packets(mut self) -> Self {
        let mut splits = 0;
        for index in self.header_pages + 1..self.pages.len() {
            let [before, page] = self.pages.get_disjoint_mut([index - 1, index]).unwrap();
            if page.segments[0] == 255 {
                before.segments.push(page.segments.remove(0));
                before.body.extend(page.body.drain(..255));
                page.header[5] |= 1;
                splits += 1;
            }
        }
        assert!(splits > self.audio_pages() / 2);
        self
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Vec::new();
        for Page { header, position, segments, body } in &self.pages {
            let mut page = [header, &[segments.len() as u8][..], segments, body].concat();
            page[6..14].copy_from_slice(&position.to_le_bytes());
            page[22..26].fill(0);
            let checksum = checksum(&page);
            page[22..26].copy_from_slice(&checksum.to_le_bytes());
            file.extend(page);
        }
        file
    }
}

fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = 0_u32;
    for &byte in bytes {
        sum ^= u32::from(byte) << 24;
        for _ in 0..8 {
            sum = sum << 1 ^ if sum >> 31 == 1 { 0x04C1_1DB7 } else { 0 };
        }
    }
    sum
}
