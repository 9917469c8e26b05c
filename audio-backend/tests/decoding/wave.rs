//! WAV files, and what AIFF files share with them.

use spirant_audio::{DecodeError, Decoded, Marker};

use crate::writers::{aiff_file, chunk, wave_file, wave_format, words};
use crate::{assert_warns, channels, clean_samples, decode, decoded, plain, wav};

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
    let sizes = [(6032, 6000), (0, 0), (36, 0), (u32::MAX, u32::MAX), (900_000, 6000)];
    for (whole, data) in sizes {
        let mut bytes = plain();
        bytes[4..8].copy_from_slice(&u32::to_le_bytes(whole));
        bytes[40..44].copy_from_slice(&u32::to_le_bytes(data));
        assert_eq!(channels(bytes), [[0.5; 3000]], "with the sizes {whole} and {data}");
    }
}

#[test]
fn a_file_that_is_cut_short_plays_what_it_has_and_says_so() {
    let decoded = decode(plain()[..44 + 4000].to_vec(), 1 << 20).unwrap();
    assert_eq!(decoded.clip.frames(), 2000);
    assert_eq!(decoded.warnings.len(), 1);
}

#[test]
fn samples_that_are_not_numbers_are_silenced_and_counted() {
    let file = wav(&[0.5, f32::NAN, f32::INFINITY, 1e-40], 1, 32, hound::SampleFormat::Float);
    let decoded = decode(file, 100).unwrap();
    assert_eq!(decoded.clip.samples()[0], [0.5, 0.0, 0.0, 0.0]);
    assert!(decoded.warnings[0].starts_with("has 2 samples"));
}

#[test]
fn wavs_from_recorders_and_editors_give_the_same_audio() {
    let plain = plain();
    let format = &plain[12..36];
    let samples = &plain[44..];
    let sized = |size: u32| [&b"data"[..], &size.to_le_bytes(), samples].concat();
    let data = sized(6000);
    let odd = chunk(b"bext", &[7; 603]);
    let list = chunk(b"LIST", b"INFOISFT\x63\0\0\0");
    let large = chunk(b"ds64", [0, 6000, 3000].map(u64::to_le_bytes).as_flattened());

    let forms: [&[&[u8]]; 11] = [
        &[&odd, &[0], format, &data],
        &[&odd, format, &data, &odd],
        &[&odd, &[0; 3], format, &list, &data],
        &[&data, format],
        &[&chunk(b"fmt ", &[&format[8..], &[9, 0, 1]].concat()), &[0], &data],
        &[format, &sized(6006), &list],
        &[format, &sized(5996), &list],
        &[format, &sized(5998)],
        &[format, &data, b"TAG", &[b' '; 125]],
        &[format, &data, &[0; 500]],
        &[&large, format, &sized(u32::MAX), &list, &odd],
    ];
    for (index, form) in forms.into_iter().enumerate() {
        let id = if index == 10 { b"RF64" } else { b"RIFF" };
        let file = chunk(id, &[b"WAVE", &form.concat()[..]].concat());
        let Decoded { clip, warnings, .. } = decode(file, 1 << 20).unwrap();
        assert!(clip.samples() == [[0.5; 3000]], "form {index}: {clip:?}");
        assert!(warnings.is_empty(), "form {index}: {warnings:?}");
    }
}

#[test]
fn audio_past_the_size_that_a_crashed_recorder_left_is_played_and_reported() {
    let mut bytes = plain();
    bytes[40..44].copy_from_slice(&2000_u32.to_le_bytes());
    let decoded = decode(bytes, 1 << 20).unwrap();
    assert_eq!(decoded.clip.frames(), 3000);
    assert!(decoded.warnings[0].starts_with("has 4000 more bytes"));
}

#[test]
fn markers_and_regions_are_found_after_the_audio() {
    let points = chunk(b"cue ", &words(&[2, 7, 0, 0, 0, 0, 100, 9, 0, 0, 0, 0, 2000]));
    let labels = [
        &b"adtl"[..],
        &chunk(b"labl", b"\x09\0\0\0Solo\0"),
        &[0],
        &chunk(b"ltxt", &words(&[9, 500, 0, 0, 0])),
    ];
    let file = [plain(), points, chunk(b"LIST", &labels.concat())].concat();

    let markers = decode(file, 1 << 20).unwrap().markers;
    assert_eq!(
        markers,
        [
            Marker { label: Vec::new(), frame: 100, length: 0 },
            Marker { label: b"Solo".into(), frame: 2000, length: 500 }
        ]
    );
}

#[test]
fn samples_that_do_not_fill_their_bytes_have_their_level() {
    let half = |bytes: usize| [&vec![0; bytes - 1][..], &[0x40]].concat();
    for (bits, bytes) in [(12, 2), (14, 2), (18, 3), (20, 3), (20, 4)] {
        let file = wave_file(&wave_format(1, 1, bytes, bits), &half(bytes.into()).repeat(4), &[]);
        assert_eq!(clean_samples(file), [0.5; 4], "{bits} bits in {bytes} bytes");
    }
    assert_eq!(clean_samples(wave_file(&wave_format(1, 1, 1, 5), &[0xC0; 4], &[])), [0.5; 4]);

    let error = decode(wave_file(&wave_format(1, 1, 5, 36), &[0; 10], &[]), 9).unwrap_err();
    assert_eq!(error, DecodeError::Unsupported("whole numbers of 36 bits".into()));
}

/// A tone that dies away to `end_level` over 3,000 frames.
fn tone(end_level: f32) -> Vec<i16> {
    let sample = |frame: i16| {
        let level = 0.5 + (end_level - 0.5) * (f32::from(frame) / 1500.0).min(1.0);
        ((f32::from(frame) * 0.2).sin() * level * 32_767.0) as i16
    };
    (0..3000).map(sample).collect()
}

fn wave_and_aiff(samples: &[i16]) -> [Vec<u8>; 2] {
    [wav(samples, 1, 16, hound::SampleFormat::Int), aiff_file(1, samples, &[])]
}

#[test]
fn padding_behind_a_whole_file_is_not_played() {
    let random = (0..5000_u32).map(|index| (index.pow(2).wrapping_mul(2_654_435_761) >> 24) as u8);
    let paddings = [
        (vec![0; 200_000], false),
        (vec![0xFF; 3000], false),
        (vec![0x1A; 77], false),
        (b"\r\n".into(), false),
        ([vec![0; 3800], b"\x01\0\0\x34".repeat(25)].concat(), true),
        (b"Downloaded from a library of sounds. ".repeat(40), true),
        (random.collect(), true),
    ];
    for whole in [0.5, 0.0].into_iter().flat_map(|level| wave_and_aiff(&tone(level))) {
        for (index, (padding, is_reported)) in paddings.iter().enumerate() {
            let padded = decoded([&whole[..], padding].concat());
            assert_eq!(padded.clip.frames(), 3000, "padding {index}");
            if *is_reported {
                assert_warns(&padded, &format!("has {} bytes after its end", padding.len()));
            } else {
                assert_eq!(padded.warnings, [""; 0], "padding {index}");
            }
        }
    }
}

#[test]
fn a_recording_goes_on_past_sizes_that_were_both_last_written_midway() {
    let samples = tone(0.25);
    for (whole, early) in wave_and_aiff(&samples).into_iter().zip(wave_and_aiff(&samples[..1200])) {
        let crashed = decoded([&early[..], &whole[early.len()..]].concat());
        assert!(crashed.clip.samples() == [&clean_samples(whole)[..]]);
        assert_warns(&crashed, "has 3600 more bytes than its header says");
    }
}

#[test]
fn a_second_file_behind_the_first_is_reported() {
    for file in wave_and_aiff(&tone(0.5)) {
        let joined = decoded(file.repeat(2));
        assert_eq!(joined.clip.frames(), 3000);
        assert_warns(&joined, "a second file joined to its end");
    }
}
