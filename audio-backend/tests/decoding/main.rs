//! Decoding, on files that the tests write themselves and on small ones from real encoders.

mod flac;
mod gapless;
mod loops;
mod ogg;
mod ogg_file;
mod opus;
mod stored;
mod surround;
mod wave;
mod writers;

use std::io::Cursor;

use spirant_audio::{DecodeError, Decoded, Origin};

fn decode(bytes: Vec<u8>, max_frames: usize) -> Result<Decoded, DecodeError> {
    spirant_audio::decode(&Origin::memory(bytes), spirant_audio::Keep::All, max_frames)
}

fn decoded(bytes: Vec<u8>) -> Decoded {
    decode(bytes, 1 << 20).unwrap()
}

/// The samples of a mono file, which must give no warning.
#[track_caller]
fn clean_samples(bytes: Vec<u8>) -> Vec<f32> {
    let Decoded { clip, warnings, .. } = decoded(bytes);
    assert_eq!(warnings, [""; 0]);
    clip.samples().remove(0)
}

/// Checks that there is one warning, and that it has these words in it.
#[track_caller]
fn assert_warns(decoded: &Decoded, words: &str) {
    assert_eq!(decoded.warnings.len(), 1, "{:?}", decoded.warnings);
    assert!(decoded.warnings[0].contains(words), "{:?} lacks {words:?}", decoded.warnings);
}

fn wav<S: hound::Sample + Copy>(
    samples: &[S],
    channels: u16,
    bits_per_sample: u16,
    sample_format: hound::SampleFormat,
) -> Vec<u8> {
    let spec = hound::WavSpec { channels, sample_rate: 22_050, bits_per_sample, sample_format };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for &sample in samples {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

/// A WAV of 3,000 frames at half scale. Its header is 44 bytes long.
fn plain() -> Vec<u8> {
    wav(&[16_384_i16; 3000], 1, 16, hound::SampleFormat::Int)
}

fn channels(bytes: Vec<u8>) -> Vec<Vec<f32>> {
    decode(bytes, 1 << 20).unwrap().clip.samples()
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let cause = |bytes: Vec<u8>, max_frames| decode(bytes, max_frames).unwrap_err();
    assert_eq!(cause(Vec::new(), 9), DecodeError::Empty);
    assert_eq!(cause(wav::<i16>(&[], 1, 16, hound::SampleFormat::Int), 9), DecodeError::Empty);
    assert_eq!(cause(b"Recorded on Tuesday.".to_vec(), 9), DecodeError::UnknownFormat);
    let mut crowded = plain();
    crowded[22..24].copy_from_slice(&[1, 101]);
    assert_eq!(cause(crowded, 3000), DecodeError::Unsupported("25857 channels".into()));
    assert_eq!(cause(plain(), 2999), DecodeError::TooLong(2999));
    assert!(decode(plain(), 3000).is_ok());
}

#[test]
fn forms_that_are_not_read_are_named() {
    let cause = |bytes: &[u8]| decode(bytes.into(), 9).unwrap_err().to_string();
    assert!(cause(b"version https://git-lfs.github.com/spec/v1\n").contains("git lfs pull"));
    assert!(cause(&plain()[..36]).contains("no `data` chunk"));
}
