//! Finds the pages of an Ogg file. The demuxer shows only their packets.

use std::io;
use std::ops::Range;

use symphonia::core::checksum::Crc32;
use symphonia::core::io::Monitor;

use crate::decode::endian::read_le;
use crate::origin::Bytes;

const HEADER_BYTES: usize = 27;
/// A page has at most 255 segments, each of at most 255 bytes and one for its size.
const MAX_PAGE_BYTES: usize = HEADER_BYTES + 255 * 256;
const WINDOW_BYTES: u64 = 1 << 20;

pub(super) struct Page {
    pub bytes: Range<u64>,
    /// The number of the stream that the page belongs to.
    pub serial: u32,
    pub sequence: u32,
    /// Where the encoder says that the last packet which ends on this page ends, in frames.
    pub position: i64,
    /// Whether the first piece belongs to a packet that began on an earlier page.
    pub is_continued: bool,
    pub is_first: bool,
    pub is_last: bool,
    pub pieces: Vec<Piece>,
}

/// A packet, or as much of one as is on a page.
pub(super) struct Piece {
    /// This tells a header from audio. An empty piece has none.
    pub first_byte: Option<u8>,
    pub ends_packet: bool,
}

/// All the pages whose checksums are right. Any other bytes are skipped, as the demuxer skips them.
pub(super) fn read(file: &Bytes) -> io::Result<Vec<Page>> {
    let mut pages = Vec::new();
    let mut window_start = 0;
    loop {
        let window = file.read(window_start, WINDOW_BYTES)?;
        let is_last_window = (window.len() as u64) < WINDOW_BYTES;
        // A page that begins later than this may end outside the window.
        let limit = if is_last_window { window.len() } else { window.len() - MAX_PAGE_BYTES };

        let mut offset = 0;
        while offset < limit {
            match Page::parse(&window[offset..], window_start + offset as u64) {
                Some(page) => {
                    offset = (page.bytes.end - window_start) as usize;
                    pages.push(page);
                }
                None => offset += 1,
            }
        }
        if is_last_window {
            return Ok(pages);
        }
        window_start += offset as u64;
    }
}

impl Page {
    /// Reads what the page holds after its header.
    pub fn read_body(&self, file: &Bytes) -> io::Result<Vec<u8>> {
        let page = file.part(self.bytes.clone());
        let segments = page.read(HEADER_BYTES as u64 - 1, 1)?.first().copied().unwrap_or(0);
        page.read(HEADER_BYTES as u64 + u64::from(segments), u64::MAX)
    }

    /// Parses the page that `bytes` begin with, which are at `offset` in the file.
    fn parse(bytes: &[u8], offset: u64) -> Option<Self> {
        let &[b'O', b'g', b'g', b'S', 0, flags @ 0..8, ..] = bytes else { return None };
        let body_start = HEADER_BYTES + usize::from(*bytes.get(HEADER_BYTES - 1)?);
        let segments = bytes.get(HEADER_BYTES..body_start)?;
        let size_of = |segments: &[u8]| segments.iter().copied().map(usize::from).sum::<usize>();
        let bytes = bytes.get(..body_start + size_of(segments))?;

        // The checksum is worked out with zeros in its own place.
        let mut checksum = Crc32::new(0);
        for part in [&bytes[..22], &[0; 4], &bytes[26..]] {
            checksum.process_buf_bytes(part);
        }
        if u64::from(checksum.crc()) != read_le(bytes, 22, 4)? {
            return None;
        }

        // A packet ends with its first segment that is not full.
        let mut pieces = Vec::new();
        let mut body = &bytes[body_start..];
        for segments in segments.split_inclusive(|&size| size < 255) {
            let (piece, rest) = body.split_at(size_of(segments));
            let ends_packet = segments.last() != Some(&255);
            pieces.push(Piece { first_byte: piece.first().copied(), ends_packet });
            body = rest;
        }

        let sequence = read_le(bytes, 18, 4)? as u32;
        let position = read_le(bytes, 6, 8)? as i64;
        Some(Self {
            bytes: offset..offset + bytes.len() as u64,
            serial: read_le(bytes, 14, 4)? as u32,
            sequence,
            position,
            is_continued: flags & 1 != 0,
            // A later page that holds audio begins no stream, whatever its flag says.
            is_first: flags & 2 != 0 && (sequence == 0 || position <= 0),
            is_last: flags & 4 != 0,
            pieces,
        })
    }
}
