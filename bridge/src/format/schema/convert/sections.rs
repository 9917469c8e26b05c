//! Pairs the rows of a bank's sections with the running types. A row borrows its text, so these
//! are methods, and not implementations of `Frozen`.

use spirant_audio::{Format, SeekPoint, StoredFile};
use spirant_vm::{AudioId, LanguageId, TextId, program};

use crate::format::frozen::{Frozen, convert_enums};
use crate::format::schema::sections::{
    Audio, Codec, Cue, Envelope, Form, Packing, Recording, StreamedFile,
};

convert_enums! {
    Codec <=> spirant_audio::Codec {
        Float <=> Float,
        Pcm16 <=> Pcm16,
        Adpcm <=> Adpcm,
        Opus <=> Opus { bitrate },
    }
}

impl Recording<'_> {
    pub fn thaw(self) -> program::Recording {
        let Self { name, audio, dubs } = self;
        let dubs = dubs.into_iter().map(|(language, dub)| (LanguageId(language), AudioId(dub)));
        program::Recording {
            name: name.into(),
            audio: AudioId(audio),
            dubs: dubs.collect(),
            is_gone: false,
        }
    }
}

impl Audio<'_> {
    /// Converts the rows of one section.
    pub fn thaw_all(rows: Vec<Self>) -> impl Iterator<Item = (program::Audio, Form)> {
        let stored: Vec<_> = rows.iter().map(|row| row.envelope.parts()).collect();
        let envelopes = program::Envelope::from_stored_together(&stored);
        rows.into_iter().zip(envelopes).map(|(row, envelope)| row.thaw(envelope))
    }

    fn thaw(self, envelope: program::Envelope) -> (program::Audio, Form) {
        let Self {
            name,
            fingerprint,
            frames,
            rate,
            loop_points,
            envelope: _,
            cues,
            starts_late,
            loudness,
            form,
        } = self;
        let cue = |Cue { start, end, text, is_subtitle }| program::Cue {
            start,
            end,
            text: TextId(text),
            is_subtitle,
        };
        let audio = program::Audio {
            name: name.into(),
            fingerprint,
            frames,
            rate,
            loop_points: loop_points.0..loop_points.1,
            envelope,
            cues: cues.into_iter().map(cue).collect(),
            starts_late,
            loudness,
        };
        (audio, form)
    }
}

impl<'a> Envelope<'a> {
    #[cfg(feature = "compiler")]
    pub fn thaw(self) -> program::Envelope {
        program::Envelope::from_stored(self.parts())
    }

    fn parts(&self) -> (u32, bool, &'a [u8]) {
        (self.window, self.is_coarse, self.peaks)
    }
}

impl Packing {
    /// The format of some audio that is packed in this way.
    pub fn format_of(self, audio: &program::Audio) -> Format {
        let Self { codec, channels, headroom } = self;
        Format {
            codec: codec.thaw(),
            rate: audio.rate,
            channels,
            frames: audio.frames,
            loop_points: audio.loop_points.clone(),
            detail: headroom,
        }
    }
}

impl StreamedFile {
    pub fn thaw(self, audio: &program::Audio) -> StoredFile {
        let Self { packing, frames_in_file, is_ogg, seek_points } = self;
        let point = |(timestamp, frame): (i64, u32)| SeekPoint { timestamp, frame: frame as usize };
        let seek_points = seek_points.into_iter().map(point).collect();
        StoredFile { format: packing.format_of(audio), frames_in_file, is_ogg, seek_points }
    }
}

impl<'a> From<&'a program::Recording> for Recording<'a> {
    fn from(running: &'a program::Recording) -> Self {
        let program::Recording { name, audio, dubs, is_gone: _ } = running;
        let dubs = dubs.iter().map(|(language, dub)| (language.0, dub.0)).collect();
        Self { name, audio: audio.0, dubs }
    }
}

impl<'a> From<(&'a program::Audio, Form)> for Audio<'a> {
    fn from((running, form): (&'a program::Audio, Form)) -> Self {
        let program::Audio {
            name,
            fingerprint,
            frames,
            rate,
            loop_points,
            envelope,
            cues,
            starts_late,
            loudness,
        } = running;
        let cue = |&program::Cue { start, end, text, is_subtitle }: &program::Cue| Cue {
            start,
            end,
            text: text.0,
            is_subtitle,
        };
        Self {
            name,
            fingerprint: *fingerprint,
            frames: *frames,
            rate: *rate,
            loop_points: (loop_points.start, loop_points.end),
            envelope: envelope.into(),
            cues: cues.iter().map(cue).collect(),
            starts_late: *starts_late,
            loudness: *loudness,
            form,
        }
    }
}

impl<'a> From<&'a program::Envelope> for Envelope<'a> {
    fn from(running: &'a program::Envelope) -> Self {
        let (window, is_coarse, peaks) = running.as_stored();
        Self { window, is_coarse, peaks }
    }
}

impl From<&Format> for Packing {
    fn from(format: &Format) -> Self {
        // The rate, the length and the loop are those of the program's audio.
        let Format { codec, channels, detail, rate: _, frames: _, loop_points: _ } = format;
        Self { codec: Codec::freeze(codec), channels: *channels, headroom: *detail }
    }
}

impl From<StoredFile> for StreamedFile {
    fn from(file: StoredFile) -> Self {
        let StoredFile { format, frames_in_file, is_ogg, seek_points } = file;
        let point = |point: &SeekPoint| (point.timestamp, point.frame as u32);
        let seek_points = seek_points.iter().map(point).collect();
        Self { packing: (&format).into(), frames_in_file, is_ogg, seek_points }
    }
}
