//! Writes files and parts of files, in forms that no encoder at hand would write.

/// A chunk of a WAV file, without a pad byte.
pub fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body].concat()
}

pub fn aiff_chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_be_bytes(), body].concat()
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// The body of a `fmt ` chunk at 8,000 Hz, with `bytes` for each sample.
pub fn wave_format(tag: u16, channels: u16, bytes: u16, bits: u16) -> Vec<u8> {
    let block = channels * bytes;
    let rates = words(&[8000, 8000 * u32::from(block)]);
    let halves = |halves: [u16; 2]| halves.map(u16::to_le_bytes).concat();
    [halves([tag, channels]), rates, halves([block, bits])].concat()
}

pub fn wave_file(format: &[u8], audio: &[u8], other_chunks: &[u8]) -> Vec<u8> {
    let chunks = [&chunk(b"fmt ", format), other_chunks, &chunk(b"data", audio)].concat();
    chunk(b"RIFF", &[b"WAVE", &chunks[..]].concat())
}

/// A file of 16 bits at 8,000 Hz.
pub fn aiff_file(channels: u16, samples: &[i16], other_chunks: &[u8]) -> Vec<u8> {
    let frames = samples.len() as u32 / u32::from(channels);
    let depth_and_rate = [0, 16, 0x40, 0x0B, 0xFA, 0, 0, 0, 0, 0, 0, 0];
    let format = [&channels.to_be_bytes()[..], &frames.to_be_bytes(), &depth_and_rate].concat();
    let audio = [0; 8].into_iter().chain(samples.iter().flat_map(|sample| sample.to_be_bytes()));
    let sound = aiff_chunk(b"SSND", &audio.collect::<Vec<u8>>());
    aiff_chunk(
        b"FORM",
        &[b"AIFF", &aiff_chunk(b"COMM", &format)[..], other_chunks, &sound].concat(),
    )
}

/// An ID3v2.4 tag of frames that each have an id (`TXXX` or `COMM`), a name and a value.
pub fn id3_tag(frames: &[(&str, &str, &str)]) -> Vec<u8> {
    let size = |size: usize| [21, 14, 7, 0].map(|shift| (size >> shift & 0x7F) as u8);
    let mut body = Vec::new();
    for &(id, name, value) in frames {
        let language = if id == "COMM" { "eng" } else { "" };
        let text = format!("\0{language}{name}\0{value}");
        body.extend([id.as_bytes(), &size(text.len()), &[0; 2], text.as_bytes()].concat());
    }
    [b"ID3\x04\0\0", &size(body.len())[..], &body].concat()
}

/// A checksum of `width` bits that begins at 0 and takes each byte from its top, as Xiph's do.
fn checksum(bytes: &[u8], width: u32, polynomial: u32) -> u32 {
    let mut sum = 0;
    for &byte in bytes {
        sum ^= u32::from(byte) << (width - 8);
        for _ in 0..8 {
            sum <<= 1;
            if sum >> width == 1 {
                sum ^= 1 << width | polynomial;
            }
        }
    }
    sum
}

pub const FLAC_BLOCK_FRAMES: usize = 200;

#[derive(Clone, Copy)]
pub struct FlacFormat {
    pub rate: u16,
    pub channels: u8,
    /// This is 16 or 24.
    pub depth: u8,
}

impl FlacFormat {
    pub const MONO: Self = Self { rate: 8000, channels: 1, depth: 16 };

    /// Everything before the audio. `frames` is 0 for an unknown length, and each of `metadata` is
    /// a block's type and its body.
    pub fn header(self, frames: u64, metadata: &[(u8, Vec<u8>)]) -> Vec<u8> {
        let packed = u64::from(self.rate) << 44
            | u64::from(self.channels - 1) << 41
            | u64::from(self.depth - 1) << 36
            | frames;
        let block_frames = (FLAC_BLOCK_FRAMES as u16).to_be_bytes().repeat(2);
        let info = [&block_frames[..], &[0; 6], &packed.to_be_bytes(), &[0; 16]].concat();

        let mut header = b"fLaC".to_vec();
        for (index, (kind, body)) in [(0, info)].iter().chain(metadata).enumerate() {
            header.push(if index == metadata.len() { kind | 0x80 } else { *kind });
            header.extend(&(body.len() as u32).to_be_bytes()[1..]);
            header.extend(body);
        }
        header
    }

    /// A block in which each channel has one level throughout, given in 128ths of full scale.
    pub fn block(self, number: u8, level_of: impl Fn(u8) -> u8) -> Vec<u8> {
        let depth_code = if self.depth == 16 { 4 } else { 6 };
        let layout = (self.channels - 1) << 4 | depth_code << 1;
        let mut block = vec![0xFF, 0xF8, 0x6D, layout, number, FLAC_BLOCK_FRAMES as u8 - 1];
        block.extend(self.rate.to_be_bytes());
        block.push(checksum(&block, 8, 0x07) as u8);

        for channel in 0..self.channels {
            block.extend([0, level_of(channel)]);
            block.extend(vec![0; usize::from(self.depth / 8 - 1)]);
        }
        block.extend((checksum(&block, 16, 0x8005) as u16).to_be_bytes());
        block
    }

    /// Blocks that each have their number as their level.
    pub fn blocks(self, numbers: std::ops::Range<u8>) -> Vec<u8> {
        numbers.flat_map(|number| self.block(number, |_| number)).collect()
    }
}

/// A FLAC file's block of comments.
pub fn flac_comments(comments: &[&str]) -> (u8, Vec<u8>) {
    let mut body = words(&[0, comments.len() as u32]);
    for comment in comments {
        body.extend(chunk(b"", comment.as_bytes()));
    }
    (4, body)
}
