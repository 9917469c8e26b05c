//! Reads the chunks of WAV files, including the broadcast and 64-bit forms.

use std::collections::HashMap;

use super::chunks::{Chunks, Container};
use super::endian::read_le;
use super::error::DecodeError;
use super::loops;
use super::metadata::{Marker, Metadata, Trim};
use super::speakers::{self, ChannelLayout};
use super::tags::Tag;
use crate::origin::{Bytes, BytesReader};

/// Given this size, the decoder reads on to the end of the file, so it also serves past 4 GB.
const UNKNOWN_SIZE: [u8; 4] = [0xFF; 4];
/// The decoder takes no more channels than this.
const MAX_CHANNELS: u64 = 26;
/// A `bext` chunk begins with a description of this length.
const DESCRIPTION_BYTES: usize = 256;

const INTEGER_TAG: u64 = 0x01;
const FLOAT_TAG: u64 = 0x03;
/// The format tags of A-law and mu-law.
const COMPANDED_TAGS: [u64; 2] = [0x06, 0x07];
const ADPCM_TAGS: [u64; 2] = [0x02, 0x11];
/// With this tag, the format goes on with a channel mask and a GUID that begins with the true tag.
const EXTENSIBLE_TAG: u64 = 0xFFFE;
/// What follows the tag in the GUID of an ordinary format, and in that of an ambisonic one.
const ORDINARY_GUID: &[u8] = b"\0\0\0\0\x10\0\x80\0\0\xAA\0\x38\x9B\x71";
const AMBISONIC_GUID: &[u8] = b"\0\0\x21\x07\xD3\x11\x86\x44\xC8\xC1\xCA\0\0\0";

/// Gives the decoder only the format and the audio, so that nothing else in the file can trip it.
pub(super) fn probe(file: &Bytes) -> Result<(BytesReader, Metadata), DecodeError> {
    let chunks = Chunks::find(file, Container::Wave)?;
    let (format, audio) = chunks.format_and_audio()?;
    let layout = channel_layout(&format, &chunks)?;
    let format = plain_format(format)?;

    let field = |offset| read_le(&format, offset, 2).unwrap_or(0);
    let tag = field(0);
    let block_bytes = field(12).max(1);
    let frames_per_block = field(18).max(1);

    // ADPCM pads its last block. The `fact` chunk has the true length, and is believed only if that
    // lies in the last block.
    let blocks = audio.size() / block_bytes;
    let frames = read_le(&chunks.read(b"fact")?, 0, 4)
        .filter(|frames| ADPCM_TAGS.contains(&tag) && frames.div_ceil(frames_per_block) == blocks)
        .map(|frames| frames as usize);

    let audio = audio.part(0..blocks * block_bytes);
    let header = header(&format, audio.size());

    let sampler = chunks.read(b"smpl")?;
    let markers = markers(&chunks)?;
    let comments = comments(&chunks)?;
    let trim = Trim { priming: 0, frames };
    let mut metadata = Metadata { markers, layout, trim, ..chunks.into_metadata()? };
    metadata.tags.extend(comments);
    if frames.is_some() {
        metadata.unplayed_frames += 2 * frames_per_block as usize;
    }
    metadata.loop_points = loops::from_sampler_chunk(&sampler, &mut metadata.warnings);
    Ok((BytesReader::with_header(header, audio), metadata))
}

/// Rewrites a `fmt ` chunk in the simplest form that means the same, since the decoder refuses much
/// that tools write.
fn plain_format(mut format: Vec<u8>) -> Result<Vec<u8>, DecodeError> {
    let field = |offset| read_le(&format, offset, 2).unwrap_or(0);
    let is_known_guid = matches!(format.get(26..40), Some(ORDINARY_GUID | AMBISONIC_GUID));
    let tag = if field(0) == EXTENSIBLE_TAG && is_known_guid { field(24) } else { field(0) };
    let channels = field(2);
    let mut bits = field(14);
    if channels > MAX_CHANNELS {
        return Err(DecodeError::Unsupported(format!("{channels} channels")));
    }
    if tag == INTEGER_TAG && bits > 32 {
        return Err(DecodeError::Unsupported(format!("whole numbers of {bits} bits")));
    }

    // Samples of 12 or 20 bits fill the top of whole bytes, and are read as the wider samples.
    if tag == INTEGER_TAG && !bits.is_multiple_of(8) {
        let stored_bits = field(12) / channels.max(1) * 8;
        bits =
            if (bits..=32).contains(&stored_bits) { stored_bits } else { bits.next_multiple_of(8) };
    }

    if [INTEGER_TAG, FLOAT_TAG].contains(&tag) || COMPANDED_TAGS.contains(&tag) {
        format.truncate(16);
        format[..2].copy_from_slice(&(tag as u16).to_le_bytes());
        format[14..].copy_from_slice(&(bits as u16).to_le_bytes());
    }
    // The decoder wants these to end with the size of an extension, though that is empty.
    let size = if COMPANDED_TAGS.contains(&tag) { 18 } else { format.len().next_multiple_of(2) };
    format.resize(size, 0);
    Ok(format)
}

fn channel_layout(format: &[u8], chunks: &Chunks) -> Result<ChannelLayout, DecodeError> {
    if read_le(format, 0, 2) == Some(EXTENSIBLE_TAG) {
        if format.get(26..40) == Some(AMBISONIC_GUID) {
            return Ok(ChannelLayout::Ambisonic);
        }
        let layout = ChannelLayout::of_mask(read_le(format, 20, 4).unwrap_or(0));
        if layout != ChannelLayout::Unstated {
            return Ok(layout);
        }
    }

    let channels = read_le(format, 2, 2).unwrap_or(0) as usize;
    if channels > 2 {
        for description in [b"bext", b"iXML", b"LIST"].iter().flat_map(|id| chunks.read_all(id)) {
            if speakers::describes_ambisonics(&description?, channels) {
                return Ok(ChannelLayout::Ambisonic);
            }
        }
    }
    Ok(ChannelLayout::Unstated)
}

/// Everything that comes before the samples in a minimal file.
fn header(format: &[u8], audio_bytes: u64) -> Vec<u8> {
    let size = |size: u64| u32::try_from(size).map_or(UNKNOWN_SIZE, u32::to_le_bytes);
    let format_chunk = [b"fmt ", &size(format.len() as u64)[..], format].concat();
    [b"RIFF", &UNKNOWN_SIZE[..], b"WAVE", &format_chunk, b"data", &size(audio_bytes)].concat()
}

/// The broadcast description and the texts of `INFO` lists, in which people may write a loop.
fn comments(chunks: &Chunks) -> Result<Vec<Tag>, DecodeError> {
    let mut description = chunks.read(b"bext")?;
    description.truncate(DESCRIPTION_BYTES);
    let mut comments = vec![Tag::comment(&description)];
    for list in chunks.read_all(b"LIST") {
        let list = list?;
        let mut rest = list.strip_prefix(b"INFO").unwrap_or_default();
        while let Some((_, text)) = take_list_entry(&mut rest) {
            comments.push(Tag::comment(text));
        }
    }
    Ok(comments)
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
