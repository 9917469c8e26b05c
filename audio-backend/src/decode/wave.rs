//! WAV, with its broadcast and 64-bit forms.

use std::collections::HashMap;
use std::ops::Range;

use super::DecodeError;
use super::chunks::Chunks;
use super::probe::{Marker, Survey, little};
use crate::origin::{Bytes, View};

/// The decoder reads on to the end after this size, so it also serves past 4 GB.
const UNKNOWN: [u8; 4] = [0xFF; 4];
/// The decoder's sums overflow with many more.
const MOST_CHANNELS: u64 = 255;
const ADPCM: [u64; 2] = [0x02, 0x11];

/// The decoder gets only the format and the audio, so nothing else in the file can trip it.
pub(super) fn survey(file: &Bytes) -> Result<(View, Survey), DecodeError> {
    let chunks = Chunks::find(file, false)?;
    let (mut format, audio) = chunks.essentials(b"fmt ")?;
    let field = |at| little(&format, at, 2).unwrap_or(0);
    let (tag, block, frames_per_block) = (field(0), field(12).max(1), field(18));
    if field(2) > MOST_CHANNELS {
        return Err(DecodeError::Unsupported(format!("{} channels", field(2))));
    }
    let blocks = audio.size() / block;
    let in_last_block =
        |frames: &u64| ADPCM.contains(&tag) && frames.div_ceil(frames_per_block.max(1)) == blocks;
    let frames =
        little(&chunks.read(b"fact")?, 0, 4).filter(in_last_block).map(|frames| frames as usize);
    // Plain samples need nothing past the first 16 bytes, and the decoder refuses what some tools put there.
    format.resize(if matches!(tag, 1 | 3) { 16 } else { format.len().next_multiple_of(2) }, 0);
    let size = |size: u64| u32::try_from(size).map_or(UNKNOWN, u32::to_le_bytes);
    let header = [
        b"RIFF",
        &UNKNOWN[..],
        b"WAVEfmt ",
        &size(format.len() as u64),
        &format,
        b"data",
        &size(blocks * block),
    ];
    let (loop_points, markers) = (sampler_loop(&chunks.read(b"smpl")?), markers(&chunks)?);
    let survey = Survey {
        loop_points,
        markers,
        frames,
        priming: 0,
        is_cut_short: chunks.is_cut_short,
        warnings: chunks.warnings,
    };
    Ok((View::new(header.concat(), audio.part(0..blocks * block)), survey))
}

/// The first loop. Its end is the last frame that plays.
fn sampler_loop(chunk: &[u8]) -> Option<Range<usize>> {
    little(chunk, 28, 4).filter(|&loops| loops > 0)?;
    Some(little(chunk, 44, 4)? as usize..(little(chunk, 48, 4)? as usize).saturating_add(1))
}

fn markers(chunks: &Chunks) -> Result<Vec<Marker>, DecodeError> {
    let (mut labels, mut lengths) = (HashMap::new(), HashMap::new());
    for list in chunks.read_all(b"LIST") {
        for (id, body) in entries(list?.strip_prefix(b"adtl").unwrap_or_default()) {
            match id {
                b"labl" => {
                    _ = labels
                        .insert(little(body, 0, 4), body.get(4..).unwrap_or_default().to_vec())
                }
                b"ltxt" => {
                    _ = lengths.insert(little(body, 0, 4), little(body, 4, 4).unwrap_or(0) as usize)
                }
                _ => {}
            }
        }
    }
    let chunk = chunks.read(b"cue ")?;
    let points = || {
        chunk
            .get(4..)
            .unwrap_or_default()
            .chunks_exact(24)
            .take(little(&chunk, 0, 4).unwrap_or(0) as usize)
    };
    // The frame belongs in the last field, but some editors fill in only the second.
    let frame_at = if points().any(|point| little(point, 20, 4) != Some(0)) { 20 } else { 4 };
    let marker = |point: &[u8]| {
        let id = little(point, 0, 4);
        let label = labels.get(&id).and_then(|label| label.split(|&byte| byte == 0).next());
        Marker {
            label: label.unwrap_or_default().into(),
            frame: little(point, frame_at, 4).unwrap_or(0) as usize,
            length: lengths.get(&id).copied().unwrap_or(0),
        }
    };
    Ok(points().map(marker).collect())
}

/// The chunks inside a list. No name begins with a zero, so padding is skipped whether or not it is there.
fn entries(mut list: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        list = &list[list.iter().position(|&byte| byte != 0)?..];
        let size = (little(list, 4, 4)? as usize).min(list.len() - 8);
        let (entry, rest) = list.split_at(8 + size);
        list = rest;
        Some((&entry[..4], &entry[8..]))
    })
}
