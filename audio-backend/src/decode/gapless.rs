//! Finds how much a lossy encoder added to the ends of an MP3 or a bare AAC file, and reads the tag
//! by which Apple's encoders say so in any format.

use symphonia::core::formats::well_known::{FORMAT_ID_ADTS, FORMAT_ID_MP3};

use super::demuxer::Demuxer;
use super::endian::read_be;
use super::error::DecodeError;
use super::metadata::{Metadata, Trim};
use super::tags::{self, Tag};
use crate::origin::{Bytes, BytesReader};

/// No encoder adds more frames than this to the end of a recording.
pub(super) const MAX_PADDING: usize = 8192;
/// Every MP3 decoder delays the sound by this many frames, which encoders leave out of their count.
const MP3_DECODER_DELAY: usize = 529;
/// LAME's own priming, as a tool states it that has already added the decoder's delay.
const LAME_PRIMING_WITH_DELAY: usize = 576 + MP3_DECODER_DELAY;
/// An encoder's header is in the first packet, and ends within this many bytes of its start.
const MP3_HEADER_BYTES: u64 = 256;

/// The counts of frames that an encoder states.
#[derive(Clone, Copy)]
pub(super) struct Counts {
    priming: usize,
    padding: usize,
    /// This is 0 if the encoder did not know the length.
    frames: usize,
}

impl Counts {
    /// Parses an `iTunSMPB` tag. Its counts are hexadecimal, and follow a field that is not used.
    pub fn parse(text: &str) -> Option<Self> {
        let field = |index| {
            let digits = text.split_whitespace().nth(index)?.trim_end_matches('\0');
            u32::from_str_radix(digits, 16).ok().map(|count| count as usize)
        };
        Some(Self { priming: field(1)?, padding: field(2)?, frames: field(3)? })
    }

    /// The trim of a file whose packets decode to `total` frames, if that is known. Returns `None`
    /// if the counts do not fit, as when a converter has copied the tag from another file.
    pub fn trim(self, total: Option<usize>) -> Option<Trim> {
        let Some(total) = total else {
            let frames = (self.frames > 0).then_some(self.frames);
            return Some(Trim { priming: self.priming, frames });
        };
        let after_priming = total.checked_sub(self.priming)?;
        let frames =
            if self.frames > 0 { self.frames } else { after_priming.checked_sub(self.padding)? };
        let padding = after_priming.checked_sub(frames)?;

        let fits = frames > 0 && padding <= MAX_PADDING.max(self.padding);
        fits.then_some(Trim { priming: self.priming, frames: Some(frames) })
    }

    /// Whether the counts in an MP3's tag already allow for the decoder's delay. Apple's do not.
    fn include_decoder_delay(self, total: usize) -> bool {
        let sum = self.priming.saturating_add(self.frames).saturating_add(self.padding);
        // With less padding than the delay, adding the delay would put the end outside the file.
        let has_no_room = sum == total && self.padding < MP3_DECODER_DELAY;
        self.priming == LAME_PRIMING_WITH_DELAY || has_no_room
    }

    fn with_decoder_delay(self) -> Self {
        Self {
            priming: self.priming.saturating_add(MP3_DECODER_DELAY),
            padding: self.padding.saturating_sub(MP3_DECODER_DELAY),
            frames: self.frames,
        }
    }
}

/// The warning for an `iTunSMPB` tag that is not followed.
pub(super) fn unused_tag_warning(tag: &Tag) -> String {
    format!(
        "has the gapless tag {}, which does not fit its audio and is not used; encode it again",
        tag.quoted()
    )
}

/// Sets the trim of an MP3 or bare AAC file, unless the demuxer has found one that it applies
/// itself. It does so for an intact header from LAME or FFmpeg.
pub(super) fn find_trim(
    file: &Bytes,
    demuxer: &Demuxer,
    metadata: &mut Metadata,
) -> Result<(), DecodeError> {
    let is_mp3 = demuxer.container() == FORMAT_ID_MP3;
    let is_trimmed = demuxer.track.delay.is_some_and(|delay| delay > 0);
    if is_trimmed || !(is_mp3 || demuxer.container() == FORMAT_ID_ADTS) {
        return Ok(());
    }

    let head = tags::after_id3(file)?.read(0, MP3_HEADER_BYTES)?;
    let mut trim = None;
    let mut warning = None;
    if is_mp3 && let Some(counts) = counts_in_xing_header(&head) {
        trim = counts.with_decoder_delay().trim(Some(count_frames(file)?));
        warning = Some(unused_header_warning("does not fit its audio"));
    } else if is_mp3 && head.get(36..40) == Some(b"VBRI") {
        warning = Some(unused_header_warning("is of the kind VBRI, which gives no exact length"));
    }

    if trim.is_none()
        && let Some(tag) = tags::find(&metadata.tags, "iTunSMPB")
    {
        let total = count_frames(file)?;
        trim = Counts::parse(&tag.value).and_then(|counts| {
            let lacks_delay = is_mp3 && !counts.include_decoder_delay(total);
            let counts = if lacks_delay { counts.with_decoder_delay() } else { counts };
            counts.trim(Some(total))
        });
        warning = Some(unused_tag_warning(tag));
    }

    match trim {
        Some(trim) => {
            metadata.trim = trim;
            metadata.unplayed_frames = trim.priming + MAX_PADDING;
        }
        None => metadata.warnings.extend(warning),
    }
    Ok(())
}

fn unused_header_warning(problem: &str) -> String {
    format!(
        "has an encoder's header that {problem}; the silence at its ends is played, so encode it \
         again with LAME"
    )
}

/// Reads the counts that LAME added to the Xing header. Other encoders write them under their own
/// names, and tools that change a file's gain leave their checksum wrong.
fn counts_in_xing_header(head: &[u8]) -> Option<Counts> {
    let start = head.windows(4).take(40).position(|id| id == b"Xing" || id == b"Info")?;
    let flags = read_be(head, start + 4, 4)?;
    // Each flag stands for an optional field: the packets, the bytes, a table and the quality.
    let mut encoder = start + 8;
    for (bit, field_bytes) in [4, 4, 100, 4].into_iter().enumerate() {
        if flags >> bit & 1 == 1 {
            encoder += field_bytes;
        }
    }

    let is_named = head.get(encoder..encoder + 4)?.iter().all(u8::is_ascii_graphic);
    let both = read_be(head, encoder + 21, 3).filter(|&both| is_named && both > 0)? as usize;
    Some(Counts { priming: both >> 12, padding: both & 0xFFF, frames: 0 })
}

/// How many frames the file's packets decode to, found without decoding them.
fn count_frames(file: &Bytes) -> Result<usize, DecodeError> {
    let mut demuxer = Demuxer::open(BytesReader::new(file.clone()))?;
    let mut frames = 0;
    while let Some(packet) = demuxer.next_packet()? {
        frames += packet.dur.get() as usize;
    }
    Ok(frames)
}
