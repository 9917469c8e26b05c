//! Finds where the sound begins and ends in an MP4 file. An AAC encoder adds frames on both sides.

use super::endian::read_be;
use super::error::DecodeError;
use super::metadata::Metadata;
use crate::origin::Bytes;

type BoxName = [u8; 4];

/// No more than this many children of one box are looked at.
const MAX_BOXES: usize = 1024;

/// The part of the decoded audio that is the sound itself, in frames.
#[derive(Default)]
struct Trim {
    priming: u64,
    /// This is 0 if the length is not known.
    frames: u64,
}

pub(super) fn metadata(file: &Bytes) -> Result<Metadata, DecodeError> {
    let Some(movie) = find(file, &[b"moov"]) else {
        let cause = "it has no index, as when a recording was not finished";
        return Err(DecodeError::Damaged(cause.into()));
    };
    let trim = trim_from_tag(&movie).or_else(|| trim_from_edit_list(&movie)).unwrap_or_default();

    Ok(Metadata {
        priming: trim.priming as usize,
        frames: (trim.frames > 0).then_some(trim.frames as usize),
        ..Metadata::default()
    })
}

/// Reads the `iTunSMPB` tag, in which Apple's encoders write the counts as hexadecimal text.
fn trim_from_tag(movie: &Bytes) -> Option<Trim> {
    // The `meta` box has four bytes of version and flags before its children.
    let meta = find(movie, &[b"udta", b"meta"])?.part(4..u64::MAX);
    let tags = find(&meta, &[b"ilst"])?;
    let is_gapless_tag =
        |tag: &Bytes| read(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB"));
    let tag = children(&tags, b"----").find(is_gapless_tag)?;

    let data = read(&tag, &[b"data"])?;
    let text = str::from_utf8(data.get(8..)?).ok()?;
    let field = |index| u64::from_str_radix(text.split_whitespace().nth(index)?, 16).ok();
    Some(Trim { priming: field(1)?, frames: field(3)? })
}

/// Reads the edit list of the sound track, which other encoders use.
fn trim_from_edit_list(movie: &Bytes) -> Option<Trim> {
    let is_sound = |track: &Bytes| {
        read(track, &[b"mdia", b"hdlr"]).is_some_and(|handler| handler.get(8..12) == Some(b"soun"))
    };
    let track = children(movie, b"trak").find(is_sound)?;
    let movie_clock = Clock::parse(&read(movie, &[b"mvhd"])?)?;
    let media_clock = Clock::parse(&read(&track, &[b"mdia", b"mdhd"])?)?;
    let edit = Edit::first_with_sound(&read(&track, &[b"edts", b"elst"])?)?;
    let sample_entry = read(&track, &[b"mdia", b"minf", b"stbl", b"stsd"])?;
    let stated_rate = read_be(&sample_entry, 40, 2)?;

    // The edit's length is in the movie's coarse ticks. Where the media's own length agrees with it
    // to within one of those, that is the more exact.
    let media_rate = media_clock.ticks_per_second;
    let edit_length = edit.length.checked_mul(media_rate)? / movie_clock.ticks_per_second;
    let tolerance = media_rate / movie_clock.ticks_per_second + 1;
    let length = [media_clock.duration.saturating_sub(edit.start), media_clock.duration]
        .into_iter()
        .find(|length| length.abs_diff(edit_length) <= tolerance)
        .unwrap_or(edit_length);

    // The sample entry cannot hold a rate above 16 bits, and such files count their time in frames.
    let rate = if stated_rate == 0 || media_rate > 65_535 { media_rate } else { stated_rate };
    Some(Trim {
        priming: edit.start * rate / media_rate,
        frames: length.checked_mul(rate)? / media_rate,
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
}

/// A stretch of the media that the movie plays.
struct Edit {
    /// The length, in the movie's ticks.
    length: u64,
    /// The start, in the media's ticks.
    start: u64,
}

impl Edit {
    /// Parses an `elst` box. An edit that starts at -1 is only a delay, and is skipped.
    fn first_with_sound(list: &[u8]) -> Option<Self> {
        let width = time_width(list);
        let parse = |entry: &[u8]| {
            Some(Self { length: read_be(entry, 0, width)?, start: read_be(entry, width, width)? })
        };
        list.get(8..)?.chunks(2 * width + 4).filter_map(parse).find(|edit| edit.start < 1 << 31)
    }
}

/// The bytes in each of a box's times, which have 64 bits in its version 1.
fn time_width(body: &[u8]) -> usize {
    if body.first() == Some(&1) { 8 } else { 4 }
}

/// The first bytes of the box at a path, which are enough for every header that is read here.
fn read(parent: &Bytes, path: &[&BoxName]) -> Option<Vec<u8>> {
    find(parent, path)?.read(0, 256).ok()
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
        assert_eq!(metadata.priming, 0x840);
        assert_eq!(metadata.frames, Some(0x3F76));
    }
}
