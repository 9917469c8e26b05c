//! Finds where the sound begins and ends in an MP4 file. An AAC encoder adds frames on both sides.

use super::core_audio;
use super::endian::read_be;
use super::error::DecodeError;
use super::gapless::{self, Counts};
use super::metadata::{Metadata, Trim};
use super::speakers::ChannelLayout;
use super::tags::Tag;
use crate::origin::Bytes;

type BoxName = [u8; 4];

/// No more than this many children of one box are looked at.
const MAX_BOXES: usize = 1024;
/// No more than this is read of a box, which is enough for every header that is read here.
const MAX_READ_BYTES: u64 = 1024;
const AAC_PACKET_FRAMES: u64 = 1024;

pub(super) fn metadata(file: &Bytes) -> Result<Metadata, DecodeError> {
    let Some(movie) = find(file, &[b"moov"]) else {
        let cause = "it has no index, as when a recording was not finished";
        return Err(DecodeError::Damaged(cause.into()));
    };
    let is_sound = |track: &Bytes| {
        read(track, &[b"mdia", b"hdlr"]).is_some_and(|handler| handler.get(8..12) == Some(b"soun"))
    };
    let track = children(&movie, b"trak").find(is_sound);
    let track = track.as_ref();

    let mut warnings = Vec::new();
    let tag = gapless_tag(&movie);
    let total = track.and_then(decoded_frames);
    let trim = tag.as_ref().and_then(|tag| Counts::parse(&tag.value)?.trim(total)).or_else(|| {
        warnings.extend(tag.as_ref().map(gapless::unused_tag_warning));
        trim_from_edit_list(&movie, track?, &mut warnings)
    });
    if trim.is_none() && has_nero_chapters(&movie) {
        warnings.push(
            "gives its encoder's delay only as a Nero chapter, which is not read; the silence at \
             its ends is played, so encode it again"
                .into(),
        );
    }

    let unplayed_frames = trim.map_or(0, |trim| {
        total.unwrap_or(0).saturating_sub(trim.frames.unwrap_or(0)).max(gapless::MAX_PADDING)
    });
    Ok(Metadata {
        trim: trim.unwrap_or_default(),
        unplayed_frames,
        layout: track.and_then(channel_layout).unwrap_or_default(),
        tags: keyed_tags(&movie).unwrap_or_default(),
        warnings,
        ..Metadata::default()
    })
}

/// The box that holds the tags.
fn tag_list(movie: &Bytes) -> Option<Bytes> {
    find_in_meta(movie, b"ilst")
}

fn find_in_meta(movie: &Bytes, name: &BoxName) -> Option<Bytes> {
    let meta = find(movie, &[b"udta", b"meta"]).or_else(|| find(movie, &[b"meta"]))?;
    // Except in QuickTime, the `meta` box has four bytes of version and flags before its children.
    find(&meta.part(4..u64::MAX), &[name]).or_else(|| find(&meta, &[name]))
}

/// QuickTime's tags, which symphonia does not read. Each goes by the number of its name in a list.
fn keyed_tags(movie: &Bytes) -> Option<Vec<Tag>> {
    let names = find_in_meta(movie, b"keys")?.part(8..u64::MAX);
    let values = tag_list(movie)?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let tag = |(name, number): (Bytes, u32)| {
        let name = text(&read(&name, &[])?);
        let value = text(read(&values, &[&number.to_be_bytes(), b"data"])?.get(8..)?);
        Some(Tag { name, value })
    };
    Some(children(&names, b"mdta").zip(1..).filter_map(tag).collect())
}

/// The `iTunSMPB` tag, which Apple's encoders write, and others after them.
fn gapless_tag(movie: &Bytes) -> Option<Tag> {
    let is_gapless_tag = |tag: &Bytes| {
        read(tag, &[b"name"]).is_some_and(|name| name.to_ascii_lowercase().ends_with(b"itunsmpb"))
    };
    let tag = children(&tag_list(movie)?, b"----").find(is_gapless_tag)?;
    let value = String::from_utf8_lossy(read(&tag, &[b"data"])?.get(8..)?).into();
    Some(Tag { name: "iTunSMPB".into(), value })
}

fn has_nero_chapters(movie: &Bytes) -> bool {
    let encoder = tag_list(movie).and_then(|tags| read(&tags, &[b"\xA9too", b"data"]));
    let is_nero = encoder.is_some_and(|data| data.get(8..12) == Some(b"Nero"));
    is_nero && find(movie, &[b"udta", b"chpl"]).is_some()
}

/// The description of the track's codec, whose name is at the offset 12.
fn sample_entry(track: &Bytes) -> Option<Vec<u8>> {
    read(track, &[b"mdia", b"minf", b"stbl", b"stsd"])
}

/// How many frames the track's packets decode to. A file that is written in fragments does not say.
fn decoded_frames(track: &Bytes) -> Option<usize> {
    let entry = sample_entry(track)?;
    let clock = Clock::parse(&read(track, &[b"mdia", b"mdhd"])?)?;
    let frames = if entry.get(12..16)? == b"mp4a" {
        // The track's duration may leave out the priming or the padding. It is the larger number
        // only where the packets are longer than plain AAC's.
        let packets = read_be(&read(track, &[b"mdia", b"minf", b"stbl", b"stsz"])?, 8, 4)?;
        (packets > 0)
            .then_some(packets * AAC_PACKET_FRAMES)?
            .max(clock.frames(clock.duration, &entry)?)
    } else {
        clock.frames(clock.duration, &entry)?
    };
    (frames > 0).then_some(frames as usize)
}

/// The layout that boxes in the sample entry give. Their offset differs from version to version.
fn channel_layout(track: &Bytes) -> Option<ChannelLayout> {
    let entry = sample_entry(track)?;
    let offset_of = |name: &BoxName| entry.windows(4).position(|bytes| bytes == name);
    if offset_of(b"SA3D").is_some() {
        return Some(ChannelLayout::Ambisonic);
    }
    // The decoders of these codecs put the channels in order themselves.
    if matches!(entry.get(12..16)?, b"mp4a" | b"alac" | b"fLaC") {
        return None;
    }
    let layout = offset_of(b"chan").and_then(|offset| entry.get(offset + 8..));
    Some(layout.map_or(ChannelLayout::Unstated, core_audio::channel_layout))
}

/// Reads the edit list of the sound track, which encoders without Apple's tag use.
fn trim_from_edit_list(movie: &Bytes, track: &Bytes, warnings: &mut Vec<String>) -> Option<Trim> {
    let movie_clock = Clock::parse(&read(movie, &[b"mvhd"])?)?;
    let media_clock = Clock::parse(&read(track, &[b"mdia", b"mdhd"])?)?;
    let edits = Edit::all_with_sound(&read(track, &[b"edts", b"elst"])?);
    let edit = edits.first()?;
    if edits.len() > 1 {
        warnings.push(
            "has an edit list of several parts, and only the first is played; export it again"
                .into(),
        );
    } else if !edit.has_normal_speed {
        warnings.push("has an edit list that changes its speed, which is not followed".into());
    }

    // The edit's length is in the movie's coarse ticks. Where the media's own length agrees with it
    // to within one of those, that is the more exact.
    let media_rate = media_clock.ticks_per_second;
    let edit_length = edit.length.checked_mul(media_rate)? / movie_clock.ticks_per_second;
    let tolerance = media_rate / movie_clock.ticks_per_second + 1;
    let length = [media_clock.duration.saturating_sub(edit.start), media_clock.duration]
        .into_iter()
        .find(|length| length.abs_diff(edit_length) <= tolerance)
        .unwrap_or(edit_length);

    let entry = sample_entry(track)?;
    let frames = media_clock.frames(length, &entry)? as usize;
    Some(Trim {
        priming: media_clock.frames(edit.start, &entry)? as usize,
        frames: (frames > 0).then_some(frames),
    })
}

/// The time scale of a movie or of a track's media.
struct Clock {
    ticks_per_second: u64,
    duration: u64,
}

impl Clock {
    /// Parses an `mvhd` or `mdhd` box.
    fn parse(header: &[u8]) -> Option<Self> {
        let width = time_width(header);
        let offset = 4 + 2 * width;
        let ticks_per_second = read_be(header, offset, 4).filter(|&ticks| ticks > 0)?;
        Some(Self { ticks_per_second, duration: read_be(header, offset + 4, width)? })
    }

    /// The frames in so many of a track's ticks.
    fn frames(&self, ticks: u64, sample_entry: &[u8]) -> Option<u64> {
        // The sample entry cannot hold a rate above 16 bits, and such files count in frames.
        let stated_rate = read_be(sample_entry, 40, 2)?;
        if stated_rate == 0 || self.ticks_per_second > 65_535 {
            return Some(ticks);
        }
        Some(ticks.checked_mul(stated_rate)? / self.ticks_per_second)
    }
}

/// A stretch of the media that the movie plays.
struct Edit {
    /// The length, in the movie's ticks.
    length: u64,
    /// The start, in the media's ticks.
    start: u64,
    has_normal_speed: bool,
}

impl Edit {
    /// Parses an `elst` box. An edit that starts at -1 is only a delay, and is skipped.
    fn all_with_sound(list: &[u8]) -> Vec<Self> {
        let width = time_width(list);
        let parse = |entry: &[u8]| {
            Some(Self {
                length: read_be(entry, 0, width)?,
                start: read_be(entry, width, width)?,
                // The speed has 16 bits of fraction.
                has_normal_speed: read_be(entry, 2 * width, 4)? == 1 << 16,
            })
        };
        let entries = list.get(8..).unwrap_or_default().chunks(2 * width + 4);
        entries.filter_map(parse).filter(|edit| edit.start < 1 << 31).collect()
    }
}

/// The bytes in each of a box's times, which have 64 bits in its version 1.
fn time_width(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The first bytes of the box at a path.
fn read(parent: &Bytes, path: &[&BoxName]) -> Option<Vec<u8>> {
    find(parent, path)?.read(0, MAX_READ_BYTES).ok()
}

/// The body of the first box at a path of names.
fn find(parent: &Bytes, path: &[&BoxName]) -> Option<Bytes> {
    path.iter().try_fold(parent.clone(), |parent, name| children(&parent, name).next())
}

/// The bodies of the boxes of one name that are directly inside `parent`.
fn children<'a>(parent: &'a Bytes, name: &'a BoxName) -> impl Iterator<Item = Bytes> + 'a {
    std::iter::successors(Mp4Box::at(parent, 0), |previous| Mp4Box::at(parent, previous.end))
        .take(MAX_BOXES)
        .filter(move |child| child.name == *name)
        .map(|child| child.body)
}

struct Mp4Box {
    name: BoxName,
    body: Bytes,
    /// The offset in the parent at which the next box begins.
    end: u64,
}

impl Mp4Box {
    fn at(parent: &Bytes, offset: u64) -> Option<Self> {
        let header = parent.read(offset, 16).ok()?;
        // A size of 0 means "to the end", and 1 means that a 64-bit size follows the name.
        let (header_bytes, size) = match read_be(&header, 0, 4)? {
            0 => (8, parent.size() - offset),
            1 => (16, read_be(&header, 8, 8)?),
            size => (8, size),
        };
        Some(Self {
            name: *header.get(4..)?.first_chunk()?,
            body: parent.part(offset + header_bytes..offset.saturating_add(size)),
            end: offset.checked_add(size.max(header_bytes))?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxed(name: &BoxName, body: &[u8]) -> Vec<u8> {
        [&(8 + body.len() as u32).to_be_bytes(), name, body].concat()
    }

    #[test]
    fn apples_tag_gives_the_priming_and_the_length() {
        let name = boxed(b"name", b"\0\0\0\0iTunSMPB");
        let data =
            boxed(b"data", b"\0\0\0\x01\0\0\0\0 00000000 00000840 000001CA 0000000000003F76");
        let tags = boxed(b"ilst", &boxed(b"----", &[name, data].concat()));
        let meta = boxed(b"meta", &[&[0; 4], &tags[..]].concat());
        let file = [boxed(b"ftyp", b"M4A "), boxed(b"moov", &boxed(b"udta", &meta))].concat();

        let metadata = metadata(&Bytes::memory(file)).unwrap();
        assert_eq!(metadata.trim.priming, 0x840);
        assert_eq!(metadata.trim.frames, Some(0x3F76));
    }
}
