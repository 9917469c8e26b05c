//! Decodes a file one packet at a time, as mono or stereo that is safe to mix.

use std::io::ErrorKind;
use std::ops::Range;

use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;
use symphonia::core::codecs::audio::{AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::meta::MetadataOptions;
use symphonia::core::units::Timestamp;

use super::downmix;
use super::error::DecodeError;
use super::metadata::Metadata;
use super::probe::probe;
use crate::clip::LOUDEST_SAMPLE;
use crate::origin::Origin;

/// The most padding, in frames, that an MP3 encoder's tag can declare.
const MAX_MP3_PADDING: usize = 4096;
/// Samples below this are far below hearing, and become 0 because denormal numbers are slow.
const QUIETEST_SAMPLE: f32 = 1e-15;

/// The rate of a file and its own channel count, before any downmix.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spec {
    rate: u32,
    channels: usize,
}

pub(crate) struct PacketReader {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    is_mp3: bool,
    declared_frames: Option<u64>,
    /// The latest packet's samples, by channel.
    packet: Vec<Vec<f32>>,
    /// The spec of the first packet, which all others must have too.
    spec: Option<Spec>,
    /// How many frames of the encoder's priming are still to be dropped.
    priming_left: usize,
    ended_early: bool,
    silenced_samples: usize,
}

impl PacketReader {
    pub fn open(origin: &Origin) -> Result<Self, DecodeError> {
        Self::open_with_metadata(origin).map(|(reader, _)| reader)
    }

    pub(super) fn open_with_metadata(origin: &Origin) -> Result<(Self, Metadata), DecodeError> {
        let (file, mut metadata) = probe(origin.open()?)?;
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let mut format = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            FormatOptions::default(),
            MetadataOptions::default(),
        )?;
        if metadata.loop_points.is_none() {
            metadata.loop_points = loop_from_tags(&mut *format);
        }

        let track = format.default_track(TrackType::Audio).ok_or(DecodeError::Empty)?;
        let codec = track.codec_params.as_ref().and_then(|params| params.audio());
        let codec = codec.ok_or_else(|| DecodeError::Unsupported("an unknown codec".into()))?;
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())?;

        // Without an encoder's tag, an MP3's length is only a guess from its first packets.
        let is_mp3 = codec.codec == CODEC_ID_MP3;
        let is_length_guessed = is_mp3 && track.delay.is_none();
        let declared_frames = if is_length_guessed { None } else { track.num_frames };

        let reader = Self {
            track_id: track.id,
            format,
            decoder,
            is_mp3,
            declared_frames,
            packet: Vec::new(),
            spec: None,
            priming_left: metadata.priming,
            ended_early: false,
            silenced_samples: 0,
        };
        Ok((reader, metadata))
    }

    /// The latest packet's samples, by channel. A packet may have no frames.
    pub fn packet(&self) -> &[Vec<f32>] {
        &self.packet
    }

    pub fn packet_frames(&self) -> usize {
        self.packet.first().map_or(0, Vec::len)
    }

    /// Drops all but the first `frames` of the latest packet.
    pub(super) fn truncate_packet(&mut self, frames: usize) {
        for samples in &mut self.packet {
            samples.truncate(frames);
        }
    }

    /// The sample rate, or 0 before the first packet has been read.
    pub(super) fn rate(&self) -> u32 {
        self.spec.map_or(0, |spec| spec.rate)
    }

    /// The length that the file's header states, if it states one that can be believed.
    pub(super) fn declared_frames(&self) -> Option<u64> {
        self.declared_frames
    }

    /// Whether the file ended while its container expected more.
    pub(super) fn ended_early(&self) -> bool {
        self.ended_early
    }

    /// How many samples were replaced by 0 because they were not numbers or were far too loud.
    pub(super) fn silenced_samples(&self) -> usize {
        self.silenced_samples
    }

    /// The sound's length, given that `frames` were read in all.
    ///
    /// An MP3 is read to its end, and its padding is taken off afterwards. One that was joined to
    /// another holds far more than its tag says, and must not be cut to the tag's length.
    pub(super) fn without_padding(&self, frames: usize) -> usize {
        let Some(declared) = self.declared_frames.map(|frames| frames as usize) else {
            return frames;
        };
        let is_padded = self.is_mp3 && (declared..=declared + MAX_MP3_PADDING).contains(&frames);
        if is_padded { declared } else { frames }
    }

    /// Decodes the next packet and returns its timestamp, or `None` at the end of the file.
    pub fn next_packet(&mut self) -> Result<Option<i64>, DecodeError> {
        let mut encoded = loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track_id => break packet,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(None),
                Err(Error::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                    self.ended_early = true;
                    return Ok(None);
                }
                Err(error) => return Err(error.into()),
            }
        };
        // `without_padding` trims an MP3's end instead.
        if self.is_mp3 {
            encoded.trim_end = Default::default();
        }
        let buffer = self.decoder.decode(&encoded)?;
        buffer.copy_to_vecs_planar(&mut self.packet);

        let spec = Spec { rate: buffer.spec().rate(), channels: self.packet.len() };
        if self.spec.is_some_and(|first| first != spec) {
            let cause = "its rate or channel count changes on the way";
            return Err(DecodeError::Unsupported(cause.into()));
        }
        self.spec = Some(spec);

        let priming = self.priming_left.min(buffer.frames());
        self.priming_left -= priming;
        for samples in &mut self.packet {
            samples.drain(..priming);
            self.silenced_samples += sanitise(samples);
        }
        if self.packet.len() > 2 {
            self.packet = downmix::to_stereo(&self.packet, buffer.spec().channels());
        }
        Ok(Some(encoded.pts.get()))
    }

    /// Makes the packet with the timestamp `to` the latest one, by decoding from the packet at
    /// `from`. A lossy codec needs the packets before it to get that one right.
    pub fn seek(&mut self, from: i64, to: i64) -> Option<()> {
        let target = SeekTo::Timestamp { ts: Timestamp::new(from), track_id: self.track_id };
        self.format.seek(SeekMode::Accurate, target).ok()?;
        self.decoder.reset();
        self.priming_left = 0;

        loop {
            let reached = self.next_packet().ok()??;
            if reached >= to {
                return (reached == to).then_some(());
            }
        }
    }
}

/// Replaces samples that would harm the mix with 0. Returns how many of them were not sound at all.
fn sanitise(samples: &mut [f32]) -> usize {
    let mut silenced = 0;
    for sample in samples {
        let is_sound = sample.abs() <= LOUDEST_SAMPLE;
        if !is_sound {
            silenced += 1;
        }
        *sample = if is_sound && sample.abs() >= QUIETEST_SAMPLE { *sample } else { 0.0 };
    }
    silenced
}

/// Reads the comments by which Ogg and FLAC files carry a loop. A loop without an end runs to
/// `usize::MAX`.
fn loop_from_tags(format: &mut dyn FormatReader) -> Option<Range<usize>> {
    let mut metadata = format.metadata();
    let revision = metadata.skip_to_latest()?;
    let frames_of = |key: &str| -> Option<usize> {
        let track_tags = revision.per_track.iter().flat_map(|track| &track.metadata.tags);
        let mut tags = revision.media.tags.iter().chain(track_tags);
        let tag = tags.find(|tag| tag.raw.key.replace('_', "").eq_ignore_ascii_case(key))?;
        tag.raw.value.to_string().trim().parse().ok()
    };

    let start = frames_of("LOOPSTART")?;
    let end = match frames_of("LOOPLENGTH") {
        Some(length) => start.saturating_add(length),
        None => frames_of("LOOPEND").unwrap_or(usize::MAX),
    };
    Some(start..end)
}
