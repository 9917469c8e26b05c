//! Makes the map of an Ogg file, by reading its pages and packets without decoding them.

use super::codec::Codec;
use super::ends::Ends;
use super::pages::{self, Page};
use super::{Entry, Link, OggMap};
use crate::decode::demuxer::Demuxer;
use crate::decode::error::DecodeError;
use crate::decode::metadata::Metadata;
use crate::decode::{flac, opus};
use crate::origin::{Bytes, BytesReader};

/// Entries are at least this many frames apart, so that small pages do not make the map large.
const FRAMES_PER_ENTRY: usize = 8192;

/// A page on which a packet of audio ends.
struct AudioPage<'a> {
    page: &'a Page,
    /// The index of the first packet that is wholly on this page or a later one.
    first_whole_packet: usize,
    /// How many packets of the link end on this page or before it.
    packets: usize,
    /// Whether the numbers of the pages skip between the previous page of audio and this one.
    follows_gap: bool,
}

pub(in crate::decode) fn survey(file: &Bytes) -> Result<(OggMap, Metadata), DecodeError> {
    let pages = pages::read(file)?;
    let mut survey = Survey { file, map: OggMap::default(), metadata: Metadata::default() };
    // A link begins with the first pages of all its streams, of which only one is the audio.
    for link in pages.chunk_by(|before, page| before.is_first || !page.is_first) {
        match survey.add_link(link) {
            // The demuxer has found no audio that it knows. Some tools leave a link that has only
            // headers, and then nothing is lost.
            Err(error) if error == DecodeError::ends_too_soon() => {
                if link.iter().any(|page| page.position > 0) {
                    let frame = survey.map.frames();
                    let warning = format!("has a stream at frame {frame} that cannot be read");
                    survey.metadata.warnings.push(warning);
                }
            }
            outcome => outcome?,
        }
    }

    if survey.map.links.is_empty() {
        return Err(DecodeError::ends_too_soon());
    }
    Ok((survey.map, survey.metadata))
}

struct Survey<'a> {
    file: &'a Bytes,
    map: OggMap,
    metadata: Metadata,
}

impl Survey<'_> {
    fn add_link(&mut self, pages: &[Page]) -> Result<(), DecodeError> {
        if !pages[0].is_first {
            return Err(DecodeError::Damaged("its first page, with its format, is missing".into()));
        }
        self.check_opus_heads(pages)?;
        let bytes = pages[0].bytes.start..pages[pages.len() - 1].bytes.end;
        let mut demuxer = Demuxer::open(BytesReader::new(self.file.part(bytes.clone())))?;
        let codec = Codec::of(&demuxer.codec)?;
        let boundaries = self.packet_boundaries(&mut demuxer, codec)?;
        let decoded_frames = boundaries[boundaries.len() - 1];

        let own_pages: Vec<&Page> =
            pages.iter().filter(|page| page.serial == demuxer.track.id).collect();
        let mut audio_pages = audio_pages(&own_pages, codec);
        // Where the demuxer has found other packets than are counted here, the pages cannot be tied
        // to frames. The link is then not trimmed, and has an entry only at its start.
        let counted = audio_pages.last().map_or(0, |last| last.packets);
        let found = boundaries.len() - 1;
        if counted != found {
            audio_pages.clear();
        }

        let drift = |audio: &AudioPage| {
            audio.page.position.saturating_sub(boundaries[audio.packets] as i64)
        };
        let drifts: Vec<i64> = audio_pages.iter().map(drift).collect();
        let ends = codec.ends(&drifts, &boundaries);

        let start = self.map.frames();
        let link = Link {
            bytes,
            opening_end: audio_pages.first().map_or(0, |first| first.page.bytes.end),
            opening_packets: audio_pages.first().map_or(0, |first| first.packets),
            priming: ends.priming,
            pre_roll: codec.pre_roll(),
            frames: start..start + decoded_frames - ends.priming - ends.padding,
        };
        self.metadata.unplayed_frames += ends.priming + ends.padding;
        let unread = (found < counted).then_some(found);
        if let Some(packets) = packets_before_loss(&audio_pages, &drifts).or(unread) {
            let frame = start + boundaries[packets].saturating_sub(link.priming);
            let warning = format!("is damaged at frame {frame}, and some audio is missing");
            self.metadata.warnings.push(warning);
        }
        self.warn_of_end(&link, own_pages.iter().any(|page| page.is_last), &ends)?;
        self.add_entries(&link, &audio_pages, &boundaries, codec);
        self.map.links.push(link);
        Ok(())
    }

    /// Names what is wrong with a form of Opus that the demuxer would pass over in silence.
    fn check_opus_heads(&self, pages: &[Page]) -> Result<(), DecodeError> {
        for page in pages.iter().take_while(|page| page.is_first) {
            let body = page.read_body(self.file)?;
            if body.starts_with(opus::Head::SIGNATURE) {
                opus::Head::parse(&body)?;
            }
        }
        Ok(())
    }

    /// The frame on which each packet begins, before any trim, and then the end of the last one.
    fn packet_boundaries(
        &mut self,
        demuxer: &mut Demuxer,
        codec: Codec,
    ) -> Result<Vec<usize>, DecodeError> {
        let format = flac::Format::of_codec(&demuxer.codec);
        let mut boundaries = vec![0];
        let mut frame = 0;
        while let Some(packet) = demuxer.next_packet()? {
            if codec == Codec::Flac && self.metadata.refusal.is_none() {
                let in_recording = (self.map.frames() + frame) as u64;
                self.metadata.refusal = format.check_block(&packet.data, in_recording).err();
            }
            frame += codec.frames_in(&packet);
            boundaries.push(frame);
        }
        Ok(boundaries)
    }

    fn add_entries(
        &mut self,
        link: &Link,
        pages: &[AudioPage],
        boundaries: &[usize],
        codec: Codec,
    ) {
        let index = self.map.links.len();
        let mut latest = link.frames.start;
        self.map.entries.push(Entry { frame: latest, link: index, offset: None });

        for audio in pages {
            // The demuxer must notice that pages are left out, or it would join the halves of two
            // packets.
            let is_apart = audio.page.sequence > pages[0].page.sequence.saturating_add(1);
            if !is_apart || audio.first_whole_packet == audio.packets {
                continue;
            }
            let first_decoded = boundaries[audio.first_whole_packet + codec.silent_packets()];
            let first_kept = first_decoded + link.pre_roll;
            let frame = link.frames.start + first_kept.saturating_sub(link.priming);
            if frame >= latest + FRAMES_PER_ENTRY && frame < link.frames.end {
                let offset = Some(audio.page.bytes.start);
                self.map.entries.push(Entry { frame, link: index, offset });
                latest = frame;
            }
        }
    }

    fn warn_of_end(
        &mut self,
        link: &Link,
        has_last_page: bool,
        ends: &Ends,
    ) -> Result<(), DecodeError> {
        let frame = link.frames.end;
        if ends.is_end_too_low {
            self.metadata.warnings.push(format!(
                "has a last page whose position is too low; it is played to frame {frame}, with \
                 any silence that its encoder added"
            ));
        } else if !has_last_page && ends.padding == 0 {
            // Some encoders never mark the last page, so only the start of a further page of this
            // stream proves that the file is not whole.
            let after = self.file.read(link.bytes.end, 6)?;
            self.metadata.is_cut_short |=
                matches!(after[..], [b'O', b'g', b'g', b'S', 0, 0 | 1 | 4 | 5]);
            self.metadata.warnings.push(format!("is cut short: it breaks off at frame {frame}"));
        }
        Ok(())
    }
}

/// How many packets come before the first place where pages of audio are missing or damaged. A gap
/// before all audio is no loss, but how a recording of a broadcast begins.
fn packets_before_loss(audio: &[AudioPage], drifts: &[i64]) -> Option<usize> {
    let has_lost_audio =
        |&index: &usize| audio[index].follows_gap && drifts[index] > drifts[index - 1];
    (1..audio.len()).find(has_lost_audio).map(|index| audio[index - 1].packets)
}

/// Counts the packets of audio on the pages of one stream, as the demuxer puts them together.
fn audio_pages<'a>(pages: &[&'a Page], codec: Codec) -> Vec<AudioPage<'a>> {
    let mut found = Vec::new();
    let mut packets = 0;
    let mut packets_of_any_kind = 0;
    let mut is_inside_audio = false;
    let mut follows_gap = false;

    for (index, &page) in pages.iter().enumerate() {
        if index > 0 && page.sequence.wrapping_sub(pages[index - 1].sequence) > 1 {
            follows_gap = true;
            is_inside_audio = false;
        }
        let packets_before = packets;
        let first_whole_packet = packets + usize::from(page.is_continued && is_inside_audio);

        for (index, piece) in page.pieces.iter().enumerate() {
            if index > 0 || !page.is_continued {
                is_inside_audio = codec.is_audio(piece.first_byte, packets_of_any_kind);
            }
            if piece.ends_packet {
                packets += usize::from(is_inside_audio);
                packets_of_any_kind += 1;
                is_inside_audio = false;
            }
        }
        if packets > packets_before {
            found.push(AudioPage { page, first_whole_packet, packets, follows_gap });
            follows_gap = false;
        }
    }
    found
}
