//! Decoding, on files that the tests write themselves.

use std::io::Cursor;

use spirant_audio::{DecodeError, Decoded, Marker, Origin};

fn decode(bytes: Vec<u8>, max_frames: usize) -> Result<Decoded, DecodeError> {
    spirant_audio::decode(&Origin::memory(bytes), false, max_frames)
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
    assert_eq!(decoded.clip.channels().next().unwrap(), [0.5, 0.0, 0.0, 0.0]);
    assert!(decoded.warnings[0].starts_with("has 2 samples"));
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
fn surround_is_mixed_down_with_its_centre_and_without_its_lfe() {
    // Each of the six frames has a 1 in a different channel.
    let one_by_one: Vec<f32> = (0..36).map(|index| f32::from(index % 7 == 0)).collect();
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let stereo = channels(wav(&one_by_one, 6, 32, hound::SampleFormat::Float));
    assert_eq!(stereo, [[1.0, 0.0, half, 0.0, half, 0.0], [0.0, 1.0, half, 0.0, 0.0, half]]);
}

#[test]
fn an_aiff_files_loop_is_found_through_its_markers() {
    let chunk =
        |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_be_bytes(), body].concat();
    let chunks = [
        chunk(b"COMM", &[0, 1, 0, 0, 0, 100, 0, 16, 0x40, 0x0E, 0xAC, 0x44, 0, 0, 0, 0, 0, 0]),
        chunk(b"MARK", &[0, 2, 0, 7, 0, 0, 0, 90, 2, b'o', b'f', 0, 0, 3, 0, 0, 0, 20, 1, b'o']),
        chunk(b"INST", &[60, 0, 0, 127, 1, 127, 0, 0, 0, 1, 0, 3, 0, 7, 0, 0, 0, 0, 0, 0]),
        chunk(b"SSND", &[0; 208]),
    ];
    let file = chunk(b"FORM", &[b"AIFF", &chunks.concat()[..]].concat());
    assert_eq!(decode(file, 100).unwrap().clip.loop_points(), 20..90);
}

/// A chunk of a WAV file, without a pad byte.
fn chunk(name: &[u8], body: &[u8]) -> Vec<u8> {
    [name, &(body.len() as u32).to_le_bytes(), body].concat()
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
        assert!(clip.channels().eq([[0.5; 3000]]), "form {index}: {clip:?}");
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
    let words =
        |words: &[u32]| -> Vec<u8> { words.iter().flat_map(|word| word.to_le_bytes()).collect() };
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

const MP3: &[u8] = include_bytes!("files/tone.mp3");

#[test]
fn compressed_files_begin_and_end_on_their_frames() {
    let files: [(&[u8], f32); 4] = [
        (include_bytes!("files/alac.m4a"), 1e-4),
        (include_bytes!("files/aac.m4a"), 0.03),
        (include_bytes!("files/looped.ogg"), 0.03),
        (MP3, 0.03),
    ];
    for (index, (file, tolerance)) in files.into_iter().enumerate() {
        let samples = channels(file.into()).remove(0);
        assert_eq!(samples.len(), 9876, "file {index}");

        let squared_error = |(frame, sample): (usize, &f32)| {
            let expected = 0.5 * (frame as f32 * 440.0 / 8000.0 * std::f32::consts::TAU).sin();
            (sample - expected).powi(2)
        };
        let error = (samples.iter().enumerate().map(squared_error).sum::<f32>() / 9876.0).sqrt();
        assert!(error < tolerance, "file {index} is off by {error}");
    }
    assert_eq!(decode(files[2].0.into(), 1 << 20).unwrap().clip.loop_points(), 1000..9000);
}

#[test]
fn an_mp3_loses_nothing_to_a_length_that_is_guessed_or_wrong() {
    // A silent packet of 1,152 frames at 48 kHz. The file has large ones at 320 kbit/s and then
    // small ones at 32, so a length that is guessed from its start is far too short.
    let packet = |bit_rate_index: u8, size: usize| {
        [&[0xFF, 0xFB, bit_rate_index << 4 | 4, 0xC0][..], &vec![0; size - 4]].concat()
    };
    let file = [packet(14, 960).repeat(20), packet(1, 96).repeat(80)].concat();
    assert_eq!(channels(file)[0].len(), 115_200);

    assert!(channels(MP3.repeat(2))[0].len() >= 2 * 9876);
}

#[test]
fn forms_that_are_not_read_are_named() {
    let cause = |bytes: &[u8]| decode(bytes.into(), 9).unwrap_err().to_string();
    assert!(cause(&[b"OggS", &[0; 24][..], b"OpusHead"].concat()).contains("Opus"));
    assert!(cause(b"version https://git-lfs.github.com/spec/v1\n").contains("git lfs pull"));
    assert!(cause(&plain()[..36]).contains("no `data` chunk"));
}
