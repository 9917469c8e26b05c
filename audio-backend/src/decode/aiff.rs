//! Reads the chunks of AIFF and AIFF-C files.

use std::ops::Range;

use super::chunks::{Chunks, Container};
use super::endian::read_be;
use super::error::DecodeError;
use super::metadata::{Marker, Metadata};
use super::tags::Tag;
use super::{core_audio, loops};
use crate::origin::{Bytes, BytesReader};

/// Gives the decoder only the format and the audio, under a new header whose sizes agree.
pub(super) fn probe(file: &Bytes) -> Result<(BytesReader, Metadata), DecodeError> {
    let chunks = Chunks::find(file, Container::Aiff)?;
    let (mut format, sound_chunk) = chunks.format_and_audio()?;
    format.resize(format.len().next_multiple_of(2), 0);

    // The chunk begins with two fields, of which the first is the samples' offset after them.
    let offset = read_be(&sound_chunk.read(0, 4)?, 0, 4).unwrap_or(0);
    let audio = sound_chunk.part(8 + offset..u64::MAX);
    let header = header(&file.read(8, 4)?, &format, audio.size());

    let mut markers = markers(&chunks.read(b"MARK")?);
    let instrument = chunks.read(b"INST")?;
    let layout = core_audio::channel_layout(&chunks.read(b"CHAN")?);
    let annotations = chunks.read_all(b"ANNO").collect::<Result<Vec<_>, _>>()?;

    let mut metadata = Metadata { layout, ..chunks.into_metadata()? };
    metadata.tags.extend(annotations.iter().map(|text| Tag::comment(text)));
    metadata.loop_points = take_sustain_loop(&instrument, &mut markers, &mut metadata.warnings);
    metadata.markers = markers.into_iter().map(|(_, marker)| marker).collect();
    Ok((BytesReader::with_header(header, audio), metadata))
}

/// Everything that comes before the samples in a minimal file. `form_type` is `AIFF` or `AIFC`.
fn header(form_type: &[u8], format: &[u8], audio_bytes: u64) -> Vec<u8> {
    let size = |size: u64| u32::try_from(size).unwrap_or(u32::MAX).to_be_bytes();
    let format_chunk = [b"COMM", &size(format.len() as u64)[..], format].concat();
    let sound_header = [b"SSND", &size(audio_bytes + 8)[..], &[0; 8]].concat();

    let contents = [form_type, &format_chunk, &sound_header].concat();
    [b"FORM", &size(contents.len() as u64 + audio_bytes)[..], &contents].concat()
}

/// Parses a `MARK` chunk. Each marker comes with its id.
fn markers(chunk: &[u8]) -> Vec<(u64, Marker)> {
    let count = read_be(chunk, 0, 2).unwrap_or(0);
    let mut rest = chunk.get(2..).unwrap_or_default();
    let mut markers = Vec::new();
    for _ in 0..count {
        let Some(marker) = take_marker(&mut rest) else { break };
        markers.push(marker);
    }
    markers
}

/// Takes one marker off the front: its id, its frame, and a label that is padded to an even length.
fn take_marker(rest: &mut &[u8]) -> Option<(u64, Marker)> {
    let id = read_be(rest, 0, 2)?;
    let frame = read_be(rest, 2, 4)? as usize;
    let end = 7 + read_be(rest, 6, 1)? as usize;
    let label = rest.get(7..end)?.split(|&byte| byte == 0).next()?.into();

    *rest = rest.get(end.next_multiple_of(2)..).unwrap_or_default();
    Some((id, Marker { label, frame, length: 0 }))
}

/// Reads the sustain loop from an `INST` chunk. Its ends are markers, which are removed from
/// `markers` because they are not meant as cues.
fn take_sustain_loop(
    instrument: &[u8],
    markers: &mut Vec<(u64, Marker)>,
    warnings: &mut Vec<String>,
) -> Option<Range<usize>> {
    if read_be(instrument, 14, 2).is_some_and(|release_mode| release_mode != 0) {
        warnings.push("has a release loop, which is not played; only a sustain loop is".into());
    }
    match read_be(instrument, 8, 2)? {
        0 => return None,
        1 => {}
        2 => warnings.push(loops::not_forward("a ping-pong loop")),
        mode => warnings.push(loops::not_forward(&format!("a loop of the unknown type {mode}"))),
    }

    let mut take_frame = |id_offset| {
        let id = read_be(instrument, id_offset, 2)?;
        let index = markers.iter().position(|(known, _)| *known == id)?;
        let (_, marker) = markers.remove(index);
        Some(marker.frame)
    };
    let start = take_frame(10);
    let end = take_frame(12);
    if start.is_none() || end.is_none() {
        warnings.push("has a sustain loop whose markers are missing; it loops as a whole".into());
    }
    Some(start?..end?)
}
