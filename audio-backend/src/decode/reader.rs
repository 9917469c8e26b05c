//! Reads a file one packet at a time, as clean mono or stereo.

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

use super::probe::{Survey, survey};
use super::{DecodeError, Origin, downmix};

/// Some tools write float files at the scale of 16-bit ones. Nothing meant as sound goes past that.
pub(crate) const LOUDEST_SAMPLE: f32 = 65_536.0;

/// The most that an encoder's tag can declare.
const MP3_PADDING: usize = 4096;

pub(crate) struct Reader {
    format: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    /// The latest packet's samples, by channel.
    pub piece: Vec<Vec<f32>>,
    /// The rate and the file's own channel count, once a packet has been read.
    pub form: Option<(u32, usize)>,
    /// Frames that are still to be left out.
    priming: usize,
    /// The frames that the header promises, once the file has ended before its time.
    pub broken_promise: Option<u64>,
    pub promised: Option<u64>,
    is_mp3: bool,
    pub silenced: usize,
}

impl Reader {
    pub fn open(origin: &Origin) -> Result<Self, DecodeError> {
        Self::open_surveyed(origin).map(|(reader, _)| reader)
    }

    pub(super) fn open_surveyed(origin: &Origin) -> Result<(Self, Survey), DecodeError> {
        let (file, mut survey) = survey(origin.open()?)?;
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let mut format = symphonia::default::get_probe().probe(
            &Hint::new(),
            stream,
            FormatOptions::default(),
            MetadataOptions::default(),
        )?;
        survey.loop_points = survey.loop_points.or_else(|| tagged_loop(&mut *format));
        let track = format.default_track(TrackType::Audio).ok_or(DecodeError::Empty)?;
        let codec = track.codec_params.as_ref().and_then(|params| params.audio());
        let codec = codec.ok_or_else(|| DecodeError::Unsupported("an unknown codec".into()))?;
        let decoder = symphonia::default::get_codecs()
            .make_audio_decoder(codec, &AudioDecoderOptions::default())?;
        // Without an encoder's tag, an MP3's length is only a guess from its first frames.
        let is_mp3 = codec.codec == CODEC_ID_MP3;
        let promised = track.num_frames.filter(|_| !is_mp3 || track.delay.is_some());
        let track = track.id;
        let reader = Self {
            format,
            decoder,
            track,
            piece: Vec::new(),
            form: None,
            priming: survey.priming,
            broken_promise: None,
            promised,
            is_mp3,
            silenced: 0,
        };
        Ok((reader, survey))
    }

    /// An MP3 is read to its end, and its padding taken off afterwards: one that was joined to another
    /// holds far more than its tag says.
    pub fn without_padding(&self, frames: usize) -> usize {
        let padded = |promised: &usize| {
            self.is_mp3 && (*promised..=promised + MP3_PADDING).contains(&frames)
        };
        self.promised.map(|promised| promised as usize).filter(padded).unwrap_or(frames)
    }

    pub fn piece_frames(&self) -> usize {
        self.piece.first().map_or(0, Vec::len)
    }

    /// Reads the next packet into `piece`, which may be empty, and gives its timestamp. `None` at the end.
    pub fn next(&mut self) -> Result<Option<i64>, DecodeError> {
        let mut packet = loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => break packet,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(None),
                Err(Error::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                    self.broken_promise = self.promised;
                    return Ok(None);
                }
                Err(error) => return Err(error.into()),
            }
        };
        if self.is_mp3 {
            packet.trim_end = Default::default();
        }
        let buffer = self.decoder.decode(&packet)?;
        buffer.copy_to_vecs_planar(&mut self.piece);
        let form = (buffer.spec().rate(), self.piece.len());
        if *self.form.get_or_insert(form) != form {
            return Err(DecodeError::Unsupported(
                "its rate or channel count changes on the way".into(),
            ));
        }
        let primed = self.priming.min(buffer.frames());
        self.piece.iter_mut().for_each(|piece| _ = piece.drain(..primed));
        self.priming -= primed;
        // Samples far below hearing become 0 as well, since denormal numbers are slow.
        for sample in self.piece.iter_mut().flatten() {
            let is_sound = sample.abs() <= LOUDEST_SAMPLE;
            self.silenced += usize::from(!is_sound);
            *sample = if is_sound && sample.abs() >= 1e-15 { *sample } else { 0.0 };
        }
        if self.piece.len() > 2 {
            downmix::to_stereo(&mut self.piece, &downmix::weights(buffer.spec().channels()));
        }
        Ok(Some(packet.pts.get()))
    }

    /// Reads on from the packet at `from` until `piece` is that of the packet at `to`. A lossy codec needs
    /// the packets before it to get that one right.
    pub fn seek(&mut self, from: i64, to: i64) -> Option<()> {
        self.format
            .seek(
                SeekMode::Accurate,
                SeekTo::Timestamp { ts: Timestamp::new(from), track_id: self.track },
            )
            .ok()?;
        self.decoder.reset();
        self.priming = 0;
        loop {
            match self.next().ok()?? {
                reached if reached < to => {}
                reached => return (reached == to).then_some(()),
            }
        }
    }
}

/// The comments by which Ogg and FLAC files carry a loop, in frames.
fn tagged_loop(format: &mut dyn FormatReader) -> Option<Range<usize>> {
    let mut metadata = format.metadata();
    let revision = metadata.skip_to_latest()?;
    let tags = || {
        revision
            .media
            .tags
            .iter()
            .chain(revision.per_track.iter().flat_map(|track| &track.metadata.tags))
    };
    let frames = |key: &str| {
        tags()
            .find(|tag| tag.raw.key.replace('_', "").eq_ignore_ascii_case(key))?
            .raw
            .value
            .to_string()
            .trim()
            .parse::<usize>()
            .ok()
    };
    let start = frames("LOOPSTART")?;
    Some(
        start
            ..frames("LOOPLENGTH")
                .map(|length| start.saturating_add(length))
                .or(frames("LOOPEND"))
                .unwrap_or(usize::MAX),
    )
}
