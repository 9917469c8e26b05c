//! Where the sound begins and ends in an MP4 file. An AAC encoder adds frames on both sides.

use super::DecodeError;
use super::probe::{Survey, big};
use crate::origin::Bytes;

const MOST_BOXES: usize = 1024;

pub(super) fn survey(file: &Bytes) -> Result<Survey, DecodeError> {
    let Some(movie) = find(file, &[b"moov"]) else {
        return Err(DecodeError::Damaged(
            "it has no index, as when a recording was not finished".into(),
        ));
    };
    let (priming, frames) = by_tag(&movie).or_else(|| by_edit_list(&movie)).unwrap_or_default();
    Ok(Survey {
        priming: priming as usize,
        frames: (frames > 0).then_some(frames as usize),
        ..Survey::default()
    })
}

/// The bodies of the boxes of one name.
fn children<'a>(parent: &'a Bytes, name: &'a [u8; 4]) -> impl Iterator<Item = Bytes> + 'a {
    let mut at = 0_u64;
    let next = move || {
        let head = parent.read(at, 16).ok()?;
        let (header, size) = match big(&head, 0, 4)? {
            0 => (8, parent.size() - at),
            1 => (16, big(&head, 8, 8)?),
            size => (8, size),
        };
        let body = parent.part(at + header..at.saturating_add(size));
        at = at.checked_add(size.max(header))?;
        Some((head.get(4..8)? == name).then_some(body))
    };
    std::iter::from_fn(next).take(MOST_BOXES).flatten()
}

fn find(parent: &Bytes, path: &[&[u8; 4]]) -> Option<Bytes> {
    path.iter().try_fold(parent.clone(), |parent, name| children(&parent, name).next())
}

fn read(parent: &Bytes, path: &[&[u8; 4]]) -> Option<Vec<u8>> {
    find(parent, path)?.read(0, 256).ok()
}

/// Apple's encoders write the counts as hexadecimal text.
fn by_tag(movie: &Bytes) -> Option<(u64, u64)> {
    let list = find(&find(movie, &[b"udta", b"meta"])?.part(4..u64::MAX), &[b"ilst"])?;
    let is_gapless =
        |tag: &Bytes| read(tag, &[b"name"]).is_some_and(|name| name.ends_with(b"iTunSMPB"));
    let text = read(&children(&list, b"----").find(is_gapless)?, &[b"data"])?;
    let field = |index| {
        u64::from_str_radix(str::from_utf8(text.get(8..)?).ok()?.split_whitespace().nth(index)?, 16)
            .ok()
    };
    field(1).zip(field(3))
}

fn by_edit_list(movie: &Bytes) -> Option<(u64, u64)> {
    let is_sound = |track: &Bytes| {
        read(track, &[b"mdia", b"hdlr"]).is_some_and(|handler| handler.get(8..12) == Some(b"soun"))
    };
    let track = children(movie, b"trak").find(is_sound)?;
    // Version 1 of each box has times of 64 bits.
    let width = |body: &[u8]| if body.first() == Some(&1) { 8 } else { 4 };
    let clock = |header: Vec<u8>| {
        let at = 4 + 2 * width(&header);
        big(&header, at, 4).filter(|&ticks| ticks > 0).zip(big(&header, at + 4, width(&header)))
    };
    let ((movie_rate, _), (media_rate, media_length)) =
        (clock(read(movie, &[b"mvhd"])?)?, clock(read(&track, &[b"mdia", b"mdhd"])?)?);
    let (edits, rate) = (
        read(&track, &[b"edts", b"elst"])?,
        big(&read(&track, &[b"mdia", b"minf", b"stbl", b"stsd"])?, 40, 2)?,
    );
    let edit =
        |entry: &[u8]| big(entry, 0, width(&edits)).zip(big(entry, width(&edits), width(&edits)));
    // An edit that starts at -1 is a delay, with no sound of its own.
    let (length, start) = edits
        .get(8..)?
        .chunks(2 * width(&edits) + 4)
        .filter_map(edit)
        .find(|&(_, start)| start < 1 << 31)?;
    // The edit is in the movie's coarse ticks, so the media's own length is closer where they agree.
    let (length, rest) =
        (length.checked_mul(media_rate)? / movie_rate, media_length.saturating_sub(start));
    let is_whole = |whole: u64| whole.abs_diff(length) <= media_rate / movie_rate + 1;
    let length = [rest, media_length].into_iter().find(|&whole| is_whole(whole)).unwrap_or(length);
    // The sample entry cannot hold a rate above 16 bits, and such files count in frames.
    let rate = if rate == 0 || media_rate > 65_535 { media_rate } else { rate };
    Some((start * rate / media_rate, length.checked_mul(rate)? / media_rate))
}
