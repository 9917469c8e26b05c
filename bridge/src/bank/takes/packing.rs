//! Encodes a take's file in a codec or at another rate, unless the cache has the result.

use spirant_audio::{Bytes, Clip, Codec, Format, Keep, Origin, PACKER_VERSION, pack};
use spirant_compiler::Storage;
use spirant_vm::limits;
use spirant_vm::program::Fingerprint;

use super::measure::{self, Measures};
use super::{TakeFile, TakeOptions};
use crate::stored::{self, unreadable};

/// What is to be done to a file. At least one of the two is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Packing {
    codec: Option<Codec>,
    rate: Option<u32>,
}

pub(crate) struct PackedTake {
    pub measures: Measures,
    pub format: Format,
    /// Begins with the packed bytes. A file of the cache goes on after them.
    pub bytes: Origin,
}

pub(super) enum Outcome {
    Packed(PackedTake),
    /// The take has not been encoded, because its samples are not wanted yet.
    Measured(Measures),
    /// No codec is asked for, and the file has the right rate.
    NeedsNone,
}

impl Packing {
    pub(super) fn of(storage: Storage, options: &TakeOptions) -> Option<Self> {
        let codec = storage.codec.or(options.codec).map(|codec| match codec {
            spirant_compiler::Codec::Pcm => Codec::Pcm16,
            spirant_compiler::Codec::Adpcm => Codec::Adpcm,
            spirant_compiler::Codec::Opus { bitrate } => Codec::Opus { bitrate },
        });
        (codec.is_some() || options.rate.is_some()).then_some(Self { codec, rate: options.rate })
    }

    pub(super) fn is_lossy(self) -> bool {
        matches!(self.codec, Some(Codec::Adpcm | Codec::Opus { .. }))
    }

    /// Identifies what this makes of the file with a checksum.
    fn fingerprint(self, checksum: Fingerprint) -> Fingerprint {
        let (codec, bitrate) = match self.codec {
            None => ("", 0),
            Some(Codec::Float) => ("float", 0),
            Some(Codec::Pcm16) => ("pcm", 0),
            Some(Codec::Adpcm) => ("adpcm", 0),
            Some(Codec::Opus { bitrate }) => ("opus", bitrate),
        };
        let parts = (checksum, codec, bitrate, self.rate, PACKER_VERSION);
        stored::fingerprint(&stored::encode(&parts))
    }
}

impl PackedTake {
    /// Returns the size of the part that stays in memory, which may be the whole.
    pub fn resident_size(format: &Format, prefetch: Option<u32>) -> u64 {
        let Some(milliseconds) = prefetch else { return format.size() };
        let frames = (u64::from(milliseconds) * u64::from(format.rate)).div_ceil(1000);
        format.head_size(frames.try_into().unwrap_or(u32::MAX))
    }

    pub(super) fn clip(&self, prefetch: Option<u32>) -> Result<Clip, String> {
        let format = self.format.clone();
        let size = Self::resident_size(&format, prefetch);
        let open = || self.bytes.open().map_err(|error| unreadable(&error));
        let resident = (size > 0).then(open).transpose()?.map(|bytes| bytes.part(0..size));
        let clip = match resident {
            Some(whole) if size == format.size() => Clip::packed(format, whole),
            head => Clip::streamed(format, head, self.bytes.clone()),
        };
        clip.map_err(|error| error.to_string())
    }

    /// Returns the packed form of a file that was compiled with a [`Packing`].
    pub fn of(file: &TakeFile, options: &TakeOptions) -> Result<Self, String> {
        let options = TakeOptions { measures_only: false, ..options.clone() };
        if let Some(take) = cached(file, &options) {
            return Ok(take);
        }
        match load(file, file.open_unchanged()?, &options)? {
            Outcome::Packed(take) => Ok(take),
            Outcome::Measured(_) | Outcome::NeedsNone => Err(super::CHANGED.into()),
        }
    }
}

fn cached(file: &TakeFile, options: &TakeOptions) -> Option<PackedTake> {
    options.cache.as_ref()?.get(file.packing?.fingerprint(file.checksum))
}

/// `bytes` are the file's.
pub(super) fn load(
    file: &TakeFile,
    bytes: Bytes,
    options: &TakeOptions,
) -> Result<Outcome, String> {
    let Some(asked) = file.packing else { return Ok(Outcome::NeedsNone) };
    if let Some(take) = cached(file, options) {
        return Ok(Outcome::Packed(take));
    }

    // The source is streamed, so that a long one needs little memory.
    let decoded = file.decode_keeping(&Origin::Open(bytes), Keep::Head(0.0))?;
    let rate = asked.rate.filter(|&rate| rate != decoded.clip.rate());
    if asked.codec.is_none() && rate.is_none() {
        return Ok(Outcome::NeedsNone);
    }
    let codec = asked.codec.unwrap_or(decoded.codec);
    let fingerprint = Packing { rate, ..asked }.fingerprint(file.checksum);
    let (source, mut measures) = measure::split(decoded, fingerprint);
    if let Some(rate) = rate {
        check_conversion(&source, rate)?;
        measure::convert(&mut measures.info, rate);
    }
    if options.measures_only {
        return Ok(Outcome::Measured(measures));
    }

    let encode = |out: &mut dyn std::io::Write| match pack(&source, codec, rate, out) {
        Ok(packed) => Ok(packed.format),
        Err(error) => Err(error.to_string()),
    };
    let key = asked.fingerprint(file.checksum);
    if let Some(take) = options.cache.as_ref().and_then(|cache| cache.put(key, &measures, encode)) {
        return Ok(Outcome::Packed(take));
    }
    let mut packed = Vec::new();
    let format = encode(&mut packed)?;
    packed.shrink_to_fit();
    Ok(Outcome::Packed(PackedTake { measures, format, bytes: Origin::memory(packed) }))
}

fn check_conversion(source: &Clip, rate: u32) -> Result<(), String> {
    let frames = source.frames() as u64 * u64::from(rate) / u64::from(source.rate());
    if frames >= limits::RECORDING_FRAMES.into() {
        return Err(format!(
            "would be longer than {} frames at {rate} Hz",
            limits::RECORDING_FRAMES
        ));
    }
    Ok(())
}
