//! Chooses a file's loop, from its container, its tags or its markers.

mod from_tags;

use std::ops::Range;

use super::endian::read_le;
use super::metadata::{Marker, Metadata};

/// The loop of a recording of `frames` frames, or `None` if it loops as a whole. Whatever the file
/// says of a loop and is not followed adds a warning.
pub(super) fn choose(
    metadata: &Metadata,
    rate: u32,
    frames: usize,
    warnings: &mut Vec<String>,
) -> Option<Range<usize>> {
    let tagged = from_tags::read(&metadata.tags, rate, frames, warnings);
    if let (Some(own), Some(tagged)) = (&metadata.loop_points, &tagged)
        && (own.start != tagged.start || own.end.abs_diff(tagged.end) > 1)
    {
        warnings
            .push("has another loop in its tags than in its sampler loop, which is used".into());
    }
    let stated = metadata.loop_points.clone().or(tagged);
    let Range { start, mut end } = stated.or_else(|| from_markers(&metadata.markers, frames))?;

    // Many editors write a loop's end one frame too far.
    if end == frames + 1 {
        end = frames;
    }
    if start >= frames || end > frames {
        warnings.push(format!("has loop points outside its {frames} frames; it loops as a whole"));
        None
    } else if end <= start {
        warnings.push(format!(
            "has a loop whose end, at frame {end}, is not after its start, at frame {start}; it \
             loops as a whole"
        ));
        None
    } else {
        Some(start..end)
    }
}

/// The first loop of a WAV file's `smpl` chunk.
pub(super) fn from_sampler_chunk(chunk: &[u8], warnings: &mut Vec<String>) -> Option<Range<usize>> {
    let count = read_le(chunk, 28, 4).filter(|&count| count > 0)?;
    let field = |offset| read_le(chunk, offset, 4).map(|number| number as usize);
    let (Some(kind), Some(first_frame), Some(last_frame @ 1..)) = (field(40), field(44), field(48))
    else {
        warnings.push("has a sampler loop without an end; it loops as a whole".into());
        return None;
    };

    match kind {
        0 => {}
        1 => warnings.push(not_forward("a ping-pong loop")),
        2 => warnings.push(not_forward("a backward loop")),
        _ => warnings.push(not_forward(&format!("a loop of the unknown type {kind}"))),
    }
    if count > 1 {
        warnings.push(format!("has {count} sampler loops; only the first is used"));
    }
    Some(first_frame..last_frame.saturating_add(1))
}

/// The warning for a kind of loop that does not simply run forward.
pub(super) fn not_forward(kind: &str) -> String {
    format!(
        "has {kind}, which is played as a forward loop; to hear it as meant, record it that way"
    )
}

/// The loop that an editor without a field for one leaves: a region called "loop", or markers that
/// are named for its ends.
fn from_markers(markers: &[Marker], frames: usize) -> Option<Range<usize>> {
    let named = |names: &[&str]| {
        let is_named = |marker: &&Marker| names.contains(&bare_name(&marker.label).as_str());
        markers.iter().find(is_named)
    };
    if let Some(region) = named(&["loop"]).filter(|marker| marker.length > 0) {
        return Some(region.frame..region.frame.saturating_add(region.length));
    }

    let start = named(&["loopstart", "loopbegin", "startloop", "beginloop", "begloop"]);
    let end = named(&["loopend", "endloop"]);
    start.or(end)?;
    Some(start.map_or(0, |marker| marker.frame)..end.map_or(frames, |marker| marker.frame))
}

/// A name in lower case, without the spaces and signs in which its spellings differ.
fn bare_name(name: &[u8]) -> String {
    let kept = name.iter().filter(|byte| byte.is_ascii_alphanumeric());
    kept.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}
