//! The settings of a bucket that say how its takes are loaded, stored and held in memory.

use crate::check::state::Checker;
use crate::files::{Codec, Storage};
use crate::syntax::ast::Setting;
use crate::types::Type;

pub const SETTINGS: [&str; 5] = ["stream", "prefetch", "codec", "bitrate", "subtitles"];
const CODECS: [(&str, Codec); 3] = [
    ("pcm", Codec::Pcm),
    ("adpcm", Codec::Adpcm),
    ("opus", Codec::Opus { bitrate: Codec::DEFAULT_BITRATE }),
];
const MAX_PREFETCH_SECONDS: f64 = 60.0;

impl Checker<'_> {
    /// A setting that has an error keeps its default.
    pub fn storage_settings(&mut self, settings: &[&Setting]) -> Storage {
        let [stream, prefetch, codec, bitrate, subtitles] =
            SETTINGS.map(|name| settings.iter().copied().find(|it| it.name.text == name));
        Storage {
            codec: self.codec_settings(codec, bitrate),
            prefetch: self.stream_settings(stream, prefetch),
            needs_loudness: settings.iter().any(|it| it.name.text == "normalize"),
            is_subtitled: subtitles.and_then(|setting| self.flag(setting)).unwrap_or(false),
            ..Storage::default()
        }
    }

    fn codec_settings(
        &mut self,
        codec: Option<&Setting>,
        bitrate: Option<&Setting>,
    ) -> Option<Codec> {
        let named = codec.and_then(|setting| self.codec(setting));
        let Some(setting) = bitrate else { return named };
        let Some(bitrate) = self.bitrate(setting) else { return named };

        let fix = match named {
            Some(Codec::Opus { .. }) => return Some(Codec::Opus { bitrate }),
            Some(_) => "remove it, or change the codec",
            None if codec.is_some() => return None,
            None => "add `codec: opus`, or remove it",
        };
        let message = "`bitrate` only counts with `codec: opus`";
        self.diagnostics.warning(setting.name.span, message, fix);
        named
    }

    fn codec(&mut self, setting: &Setting) -> Option<Codec> {
        let value = self.plain_value(setting)?;
        let position = self.one_of(value, "there is no codec", &CODECS.map(|(name, _)| name))?;
        Some(CODECS[position].1)
    }

    fn bitrate(&mut self, setting: &Setting) -> Option<u16> {
        let value = self.plain_value(setting)?;
        let bitrate = self.constant(value, &Type::Int, "`bitrate`")?;
        let [lowest, highest] = [*Codec::BITRATES.start(), *Codec::BITRATES.end()];
        if !(f64::from(lowest)..=f64::from(highest)).contains(&bitrate) {
            let fix = format!("choose from {lowest} to {highest}, in kbit/s for each channel");
            self.diagnostics.error(value.span, "`bitrate` is out of range", fix);
            return None;
        }
        Some(bitrate as u16)
    }

    /// Returns the prefetch in milliseconds, or `None` if the takes are not streamed.
    fn stream_settings(
        &mut self,
        stream: Option<&Setting>,
        prefetch: Option<&Setting>,
    ) -> Option<u32> {
        let is_streamed = stream.map_or(Some(false), |setting| self.flag(setting));
        let milliseconds = prefetch.and_then(|setting| self.prefetch(setting));
        if is_streamed? {
            return Some(milliseconds.unwrap_or(Storage::DEFAULT_PREFETCH));
        }
        if let (Some(setting), Some(_)) = (prefetch, milliseconds) {
            let message = "`prefetch` only counts with `stream: true`";
            let fix = "stream the bucket, or remove this";
            self.diagnostics.warning(setting.name.span, message, fix);
        }
        None
    }

    fn flag(&mut self, setting: &Setting) -> Option<bool> {
        let value = self.plain_value(setting)?;
        Some(self.constant(value, &Type::Bool, &setting.name.quoted())? == 1.0)
    }

    fn prefetch(&mut self, setting: &Setting) -> Option<u32> {
        let value = self.plain_value(setting)?;
        if self.project.text(value.span) == "none" {
            return Some(0);
        }
        let seconds = self.constant(value, &Type::TIME, "`prefetch`")?;
        if !(0.0..=MAX_PREFETCH_SECONDS).contains(&seconds) {
            let fix = format!("choose from 0s to {MAX_PREFETCH_SECONDS}s, or `none`");
            self.diagnostics.error(value.span, "`prefetch` is out of range", fix);
            return None;
        }
        // Only no time at all makes the takes start late, so a very short one is not rounded away.
        let least = u32::from(seconds > 0.0);
        Some(((seconds * 1000.0).round() as u32).max(least))
    }
}
