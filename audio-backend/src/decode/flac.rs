//! Looks at a FLAC file for what its demuxer passes over in silence: blocks that are damaged, or
//! that are not in the format of its header.

use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::io::Monitor;
use symphonia::core::packet::Packet;

use super::endian::read_be;
use super::error::DecodeError;
use super::loops;
use super::metadata::Metadata;
use super::tags;
use crate::origin::Bytes;

const ID3V1_BYTES: u64 = 128;
/// The type of the metadata block in which `flac --keep-foreign-metadata` keeps a WAV's chunk.
const APPLICATION_BLOCK: u64 = 2;
/// How much is searched after the last good block. It is more than the two largest blocks.
const SEARCHED_BYTES: u64 = 5 << 20;
/// The sample rates and depths that a block's header has codes for. 0 means the file's own.
const RATES: [u64; 12] =
    [0, 88_200, 176_400, 192_000, 8000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000];
const DEPTHS: [u64; 8] = [0, 8, 12, 0, 16, 20, 24, 32];

/// Returns the file as the decoder should see it, the part of it that holds the blocks of audio,
/// and its metadata.
pub(super) fn probe(file: &Bytes) -> Result<(Bytes, Bytes, Metadata), DecodeError> {
    // The demuxer would take a tag at the end for damage to the last block, and drop that block.
    let tag_start = file.size().saturating_sub(ID3V1_BYTES);
    let file =
        if file.read(tag_start, 3)? == b"TAG" { file.part(0..tag_start) } else { file.clone() };

    let mut metadata = Metadata::default();
    let mut rest = tags::after_id3(&file)?.part(4..u64::MAX);
    loop {
        let header = rest.read(0, 12)?;
        let (Some(kind), Some(size)) = (read_be(&header, 0, 1), read_be(&header, 1, 3)) else {
            break;
        };
        if kind & 0x7F == APPLICATION_BLOCK && header.ends_with(b"riffsmpl") {
            let chunk = rest.read(16, size.saturating_sub(12))?;
            metadata.loop_points = loops::from_sampler_chunk(&chunk, &mut metadata.warnings);
        }
        rest = rest.part(4 + size..u64::MAX);

        let is_last = kind & 0x80 != 0;
        if is_last {
            break;
        }
    }
    Ok((file, rest, metadata))
}

/// Follows the packets of a file from its start, up to the first place where some are missing.
pub(super) struct Tally {
    blocks: Bytes,
    format: Format,
    /// The latest packet's offset in `blocks`, and its size.
    offset: u64,
    size: usize,
    /// The latest packet's first frame, and its length.
    frame: u64,
    frames: u64,
    next_timestamp: Option<i64>,
    has_gap: bool,
}

impl Tally {
    pub fn new(blocks: Bytes, codec: &AudioCodecParameters) -> Self {
        Self {
            blocks,
            format: Format::of_codec(codec),
            offset: 0,
            size: 0,
            frame: 0,
            frames: 0,
            next_timestamp: None,
            has_gap: false,
        }
    }

    pub fn count(&mut self, packet: &Packet) {
        self.has_gap |= match self.next_timestamp {
            Some(expected) => expected != packet.pts.get(),
            // A file that was cut from a longer one begins late too, but nothing of it is skipped.
            None => packet.pts.get() > 0 && !self.begins_with(packet),
        };
        if !self.has_gap {
            self.offset += self.size as u64;
            self.size = packet.data.len();
            self.frame += self.frames;
            self.frames = packet.dur.get();
            self.next_timestamp = Some(packet.pts.get() + packet.dur.get() as i64);
        }
    }

    fn begins_with(&self, packet: &Packet) -> bool {
        self.blocks.read(0, packet.data.len() as u64).is_ok_and(|bytes| *bytes == *packet.data)
    }

    /// Finds out why the packets stopped following each other, once all have been counted. Sound
    /// blocks that were left out are an error, and damaged ones give a warning.
    pub fn finish(&self) -> Result<Option<String>, DecodeError> {
        let bytes = self.blocks.read(self.offset, SEARCHED_BYTES)?;
        if let Some(latest) = Block::parse(&bytes, self.format) {
            self.format.check(latest.format, self.frame)?;
        }

        let mut next_frame = self.frame + self.frames;
        let mut checksum = Crc16Ansi::new(0);
        for offset in 1..bytes.len() {
            let rest = &bytes[offset..];
            if matches!(rest, [b'f', b'L', b'a', b'C', 0 | 0x80, 0, 0, 34, ..]) {
                let cause = format!("a second FLAC file is joined to it at frame {next_frame}");
                return Err(DecodeError::Unsupported(cause));
            }

            // A block ends with its checksum, which brings the running checksum back to 0.
            checksum.process_byte(bytes[offset - 1]);
            if checksum.crc() == 0
                && let Some(block) = Block::parse(rest, self.format)
            {
                self.format.check(block.format, next_frame)?;
                if offset < self.size {
                    let cause = format!("its blocks do not follow on after frame {next_frame}");
                    return Err(DecodeError::Damaged(cause));
                }
                next_frame += block.frames;
            }
        }

        let frame = self.frame + self.frames;
        Ok(self.has_gap.then(|| format!("is damaged at frame {frame}, and some audio is missing")))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Format {
    rate: u64,
    channels: u64,
    depth: u64,
}

impl Format {
    pub fn of_codec(codec: &AudioCodecParameters) -> Self {
        Self {
            rate: codec.sample_rate.unwrap_or(0).into(),
            channels: codec.channels.as_ref().map_or(0, |channels| channels.count() as u64),
            depth: codec.bits_per_sample.unwrap_or(0).into(),
        }
    }

    /// Checks that the block which begins at `frame` has this rate and number of channels. The
    /// decoder copes with another depth, where the container hands it the block.
    pub fn check_block(self, block: &[u8], frame: u64) -> Result<(), DecodeError> {
        match Block::parse(block, self) {
            Some(block) => self.check(Self { depth: self.depth, ..block.format }, frame),
            None => Ok(()),
        }
    }

    fn check(self, later: Self, frame: u64) -> Result<(), DecodeError> {
        let properties = [
            ("sample rate", self.rate, later.rate),
            ("number of channels", self.channels, later.channels),
            ("bit depth", self.depth, later.depth),
        ];
        match properties.into_iter().find(|(_, before, after)| before != after) {
            Some((name, before, after)) => Err(DecodeError::changes(name, before, after, frame)),
            None => Ok(()),
        }
    }
}

/// What the header of a block of audio says.
struct Block {
    format: Format,
    frames: u64,
}

impl Block {
    /// Returns `None` unless `bytes` begin with a header. What that leaves out is as in `of_file`.
    fn parse(bytes: &[u8], of_file: Format) -> Option<Self> {
        let &[0xFF, 0xF8 | 0xF9, length_and_rate, channels_and_depth, number, ..] = bytes else {
            return None;
        };
        // The block's number is coded like UTF-8. A length or rate without a code follows it.
        let mut end = 4 + number.leading_ones().max(1) as usize;
        let mut take = |width: usize| {
            end += width;
            read_be(bytes, end - width, width)
        };
        let frames = match length_and_rate >> 4 {
            0 => return None,
            1 => 192,
            code @ 2..=5 => 144 << code,
            6 => take(1)? + 1,
            7 => take(2)? + 1,
            code => 1 << code,
        };
        let rate = match length_and_rate & 0xF {
            12 => take(1)? * 1000,
            13 => take(2)?,
            14 => take(2)? * 10,
            code => *RATES.get(usize::from(code))?,
        };
        let channels = match channels_and_depth >> 4 {
            code @ 0..=7 => u64::from(code) + 1,
            _ => 2,
        };
        let depth = DEPTHS[usize::from(channels_and_depth >> 1 & 7)];

        let mut checksum = Crc8Ccitt::new(0);
        checksum.process_buf_bytes(bytes.get(..=end)?);
        let format = Format {
            rate: if rate == 0 { of_file.rate } else { rate },
            channels,
            depth: if depth == 0 { of_file.depth } else { depth },
        };
        (checksum.crc() == 0).then_some(Self { format, frames })
    }
}
