//! Decoding, on files that the tests write themselves.

use std::io::Cursor;

use spirant_audio::{DecodeError, Decoded, Origin};

fn decode(bytes: Vec<u8>, most_frames: usize) -> Result<Decoded, DecodeError> {
    spirant_audio::decode(&Origin::Memory(bytes.into()), false, most_frames)
}

fn wav<S: hound::Sample + Copy>(
    samples: &[S],
    channels: u16,
    bits_per_sample: u16,
    sample_format: hound::SampleFormat,
) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(
        &mut bytes,
        hound::WavSpec { channels, sample_rate: 22_050, bits_per_sample, sample_format },
    )
    .unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    bytes.into_inner()
}

fn plain() -> Vec<u8> {
    wav(&[16_384_i16; 3000], 1, 16, hound::SampleFormat::Int)
}

fn channels(bytes: Vec<u8>) -> Vec<Vec<f32>> {
    decode(bytes, 1 << 20).unwrap().clip.channels().map(<[f32]>::to_vec).collect()
}

#[test]
fn every_depth_gives_the_same_levels() {
    for bits in [8, 16, 24, 32] {
        let half = 1_i32 << (bits - 2);
        assert_eq!(
            channels(wav(&[half, -half, 0, half / 2], 2, bits, hound::SampleFormat::Int)),
            [[0.5, 0.0], [-0.5, 0.25]]
        );
    }
}

#[test]
fn a_wrong_size_in_the_header_loses_nothing() {
    for (whole, data) in [(6032, 6000), (0, 0), (36, 0), (u32::MAX, u32::MAX), (900_000, 6000)] {
        let mut bytes = plain();
        bytes[4..8].copy_from_slice(&u32::to_le_bytes(whole));
        bytes[40..44].copy_from_slice(&u32::to_le_bytes(data));
        assert_eq!(channels(bytes), [[0.5; 3000]], "with the sizes {whole} and {data}");
    }
}

#[test]
fn a_file_that_is_cut_short_plays_what_it_has_and_says_so() {
    let decoded = decode(plain()[..44 + 4000].to_vec(), 1 << 20).unwrap();
    assert_eq!((decoded.clip.frames(), decoded.warnings.len()), (2000, 1));
}

#[test]
fn samples_that_are_not_numbers_are_silenced_and_counted() {
    let decoded =
        decode(wav(&[0.5, f32::NAN, f32::INFINITY, 1e-40], 1, 32, hound::SampleFormat::Float), 100).unwrap();
    assert_eq!(decoded.clip.channels().next().unwrap(), [0.5, 0.0, 0.0, 0.0]);
    assert!(decoded.warnings[0].starts_with("has 2 samples"));
}

#[test]
fn what_cannot_be_played_is_refused_with_its_cause() {
    let cause = |bytes: Vec<u8>, most| decode(bytes, most).unwrap_err();
    assert_eq!(cause(Vec::new(), 9), DecodeError::Empty);
    assert_eq!(cause(wav::<i16>(&[], 1, 16, hound::SampleFormat::Int), 9), DecodeError::Empty);
    assert_eq!(cause(b"Recorded on Tuesday.".to_vec(), 9), DecodeError::UnknownFormat);
    assert_eq!(cause(plain(), 2999), DecodeError::TooLong(2999));
    assert!(decode(plain(), 3000).is_ok());
}

#[test]
fn surround_folds_down_with_its_centre_and_without_its_effects() {
    let one_by_one: Vec<f32> = (0..36).map(|index| f32::from(index % 7 == 0)).collect();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let folded = channels(wav(&one_by_one, 6, 32, hound::SampleFormat::Float));
    assert_eq!(folded, [[1.0, 0.0, half, 0.0, half, 0.0], [0.0, 1.0, half, 0.0, 0.0, half]]);
}

#[test]
fn an_aiff_files_loop_is_found_through_its_markers() {
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_be_bytes(), body].concat();
    let chunks = [
        chunk(b"COMM", &[0, 1, 0, 0, 0, 100, 0, 16, 0x40, 0x0E, 0xAC, 0x44, 0, 0, 0, 0, 0, 0]),
        chunk(b"MARK", &[0, 2, 0, 7, 0, 0, 0, 90, 2, b'o', b'f', 0, 0, 3, 0, 0, 0, 20, 1, b'o']),
        chunk(b"INST", &[60, 0, 0, 127, 1, 127, 0, 0, 0, 1, 0, 3, 0, 7, 0, 0, 0, 0, 0, 0]),
        chunk(b"SSND", &[0; 208]),
    ];
    assert_eq!(
        decode(chunk(b"FORM", &[b"AIFF", &chunks.concat()[..]].concat()), 100).unwrap().clip.loop_points(),
        20..90
    );
}
