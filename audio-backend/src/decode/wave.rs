//! Reads the chunks of WAV files, including the broadcast and 64-bit forms.

use std::collections::HashMap;
use std::ops::Range;

use super::chunks::{Chunks, Container};
use super::endian::read_le;
use super::error::DecodeError;
use super::metadata::{Marker, Metadata};
use crate::origin::{Bytes, BytesReader};

/// Given this size, the decoder reads on to the end of the file, so it also serves past 4 GB.
const UNKNOWN_SIZE: [u8; 4] = [0xFF; 4];
/// The decoder's arithmetic overflows with many more channels than this.
const MAX_CHANNELS: u64 = 255;
/// The format tags of integer and float samples.
const PCM_TAGS: [u64; 2] = [0x01, 0x03];
const ADPCM_TAGS: [u64; 2] = [0x02, 0x11];

/// Gives the decoder only the format and the audio, so that nothing else in the file can trip it.
pub(super) fn probe(file: &Bytes) -> Result<(BytesReader, Metadata), DecodeError> {
    let chunks = Chunks::find(file, Container::Wave)?;
    let (mut format, audio) = chunks.format_and_audio()?;

    let field = |offset| read_le(&format, offset, 2).unwrap_or(0);
    let tag = field(0);
    let channels = field(2);
    let block_bytes = field(12).max(1);
    let frames_per_block = field(18).max(1);
    if channels > MAX_CHANNELS {
        return Err(DecodeError::Unsupported(format!("{channels} channels")));
    }

    // ADPCM pads its last block. The `fact` chunk has the true length, and is believed only if that
    // lies in the last block.
    let blocks = audio.size() / block_bytes;
    let frames = read_le(&chunks.read(b"fact")?, 0, 4)
        .filter(|frames| ADPCM_TAGS.contains(&tag) && frames.div_ceil(frames_per_block) == blocks)
        .map(|frames| frames as usize);

    // PCM needs only the first 16 bytes, and the decoder refuses what some tools put after them.
    let format_bytes = if PCM_TAGS.contains(&tag) { 16 } else { format.len().next_multiple_of(2) };
    format.resize(format_bytes, 0);
    let audio = audio.part(0..blocks * block_bytes);
    let header = header(&format, audio.size());

    let loop_points = sampler_loop(&chunks.read(b"smpl")?);
    let markers = markers(&chunks)?;
    let metadata = Metadata { loop_points, markers, frames, ..chunks.into_metadata() };
    Ok((BytesReader::with_header(header, audio), metadata))
}

/// Everything that comes before the samples in a minimal file.
fn header(format: &[u8], audio_bytes: u64) -> Vec<u8> {
    let size = |size: u64| u32::try_from(size).map_or(UNKNOWN_SIZE, u32::to_le_bytes);
    let format_chunk = [b"fmt ", &size(format.len() as u64)[..], format].concat();
    [b"RIFF", &UNKNOWN_SIZE[..], b"WAVE", &format_chunk, b"data", &size(audio_bytes)].concat()
}

/// The first loop of a `smpl` chunk.
fn sampler_loop(chunk: &[u8]) -> Option<Range<usize>> {
    let loop_count = read_le(chunk, 28, 4)?;
    if loop_count == 0 {
        return None;
    }
    let first_frame = read_le(chunk, 44, 4)? as usize;
    let last_frame = read_le(chunk, 48, 4)? as usize;
    Some(first_frame..last_frame.saturating_add(1))
}

/// The points of the `cue ` chunk, with the labels and lengths that `LIST` chunks give them.
fn markers(chunks: &Chunks) -> Result<Vec<Marker>, DecodeError> {
    let mut labels = HashMap::new();
    let mut lengths = HashMap::new();
    for list in chunks.read_all(b"LIST") {
        let list = list?;
        let mut rest = list.strip_prefix(b"adtl").unwrap_or_default();
        while let Some((name, body)) = take_list_entry(&mut rest) {
            let cue_id = read_le(body, 0, 4);
            if name == b"labl" {
                let text = body.get(4..).unwrap_or_default();
                let label = text.split(|&byte| byte == 0).next().unwrap_or_default();
                labels.insert(cue_id, label.to_vec());
            } else if name == b"ltxt" {
                lengths.insert(cue_id, read_le(body, 4, 4).unwrap_or(0) as usize);
            }
        }
    }

    let chunk = chunks.read(b"cue ")?;
    let count = read_le(&chunk, 0, 4).unwrap_or(0) as usize;
    let points = chunk.get(4..).unwrap_or_default().chunks_exact(24).take(count);
    // The frame belongs in the last field, but some editors fill in only the second.
    let uses_last_field = points.clone().any(|point| read_le(point, 20, 4) != Some(0));
    let frame_offset = if uses_last_field { 20 } else { 4 };

    let marker = |point: &[u8]| {
        let cue_id = read_le(point, 0, 4);
        Marker {
            label: labels.get(&cue_id).cloned().unwrap_or_default(),
            frame: read_le(point, frame_offset, 4).unwrap_or(0) as usize,
            length: lengths.get(&cue_id).copied().unwrap_or(0),
        }
    };
    Ok(points.map(marker).collect())
}

/// Takes one chunk off the front of a list, and returns its name and body.
fn take_list_entry<'a>(list: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    // No name begins with a zero, so this skips the padding whether or not the writer added any.
    let start = list.iter().position(|&byte| byte != 0)?;
    let entries = &list[start..];

    let size = (read_le(entries, 4, 4)? as usize).min(entries.len() - 8);
    let (entry, rest) = entries.split_at(8 + size);
    *list = rest;
    Some((&entry[..4], &entry[8..]))
}
