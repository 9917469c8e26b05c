#[path = "../../../tests/decoding/ogg_file.rs"]
mod ogg_file;

use ogg_file::{FLAC, OggFile, VORBIS};

use super::*;
use crate::stream::ClipCursor;
use crate::{Clip, Keep, Origin, decode};

/// Checks that reading on, and jumping back and forth, gives the samples that a whole decode gives.
fn assert_streams_as_it_decodes(bytes: Vec<u8>, case: &str) {
    let origin = Origin::memory(bytes);
    let whole = decode(&origin, Keep::All, 1 << 20).unwrap().clip;
    let streamed = decode(&origin, Keep::Head(0.5), 1 << 20).unwrap().clip;
    let file = streamed.streamed_file().unwrap();
    let frames = whole.frames();
    assert_eq!(streamed.frames(), frames, "{case}");

    let samples = whole.samples().remove(0);
    let mut cursor = ClipCursor::default();
    // With no head, every frame comes from the file, whose map is made anew.
    let headless = Clip::streamed_from_file(streamed.stored_file().unwrap(), None, origin).unwrap();
    let mut check = |frame: usize| {
        let [mut left, mut right] = [[0.0; 4096]; 2];
        let count = cursor.read(&headless, frame, [&mut left, &mut right]).unwrap();
        let read = &left[..count];
        assert!(!read.is_empty(), "{case}, at {frame}");
        assert!(samples[frame..].starts_with(read), "{case}, at {frame}");
        read.len()
    };
    let mut frame = 0;
    while frame < frames {
        frame += check(frame);
    }
    for step in 1..24 {
        check(step * 28_657 % frames);
    }
    for entry in file.ogg_map().unwrap().iter().flat_map(|map| map.entries()).rev() {
        check(entry.frame);
    }
}

#[test]
fn an_ogg_file_is_sought_exactly_whatever_its_positions_say() {
    for (codec, bytes) in [("Vorbis", VORBIS), ("FLAC", FLAC)] {
        let pages = OggFile::parse(bytes).audio_pages();
        for wrong in [0, 1, pages / 2, pages - 2, pages - 1] {
            for error in [1024, -1024, -30_000] {
                let file = OggFile::parse(bytes).moved(wrong..wrong + 1, error);
                let case = format!("{codec} with page {wrong} off by {error}");
                assert_streams_as_it_decodes(file.to_bytes(), &case);
            }
        }
    }
}

#[test]
fn an_ogg_file_is_sought_exactly_when_it_is_trimmed_cut_chained_or_damaged() {
    let vorbis = || OggFile::parse(VORBIS);
    let trimmed = vorbis().moved(0..usize::MAX, -700).to_bytes();
    let cases = [
        ("trimmed", trimmed.clone()),
        ("cut", vorbis().without_audio_pages(0..2).to_bytes()),
        ("chained", [VORBIS, &trimmed, VORBIS].concat()),
        ("marked wrongly", vorbis().marked_as_first(0).to_bytes()),
        ("chained FLAC", FLAC.repeat(2)),
        ("split packets", vorbis().with_split_packets().to_bytes()),
        ("damaged", vorbis().with_split_packets().without_audio_pages(4..5).to_bytes()),
    ];
    for (case, bytes) in cases {
        assert_streams_as_it_decodes(bytes, case);
    }
}

#[test]
fn a_seek_in_an_ogg_file_does_not_read_from_the_top() {
    let split = OggFile::parse(VORBIS).with_split_packets().moved(3..4, 448);
    let clip = decode(&Origin::memory(split.to_bytes()), Keep::Head(0.5), 1 << 20).unwrap().clip;
    let file = clip.streamed_file().unwrap();
    let open = approach_in_ogg(file, file.ogg_map().unwrap().unwrap(), None, 60_000).unwrap();
    assert!((45_000..=60_000).contains(&open.packet_start), "{}", open.packet_start);
}

#[test]
fn a_file_that_has_gone_or_shrunk_is_an_error() {
    let clip = decode(&Origin::memory(VORBIS), Keep::Head(0.5), 1 << 20).unwrap().clip;
    let loaded = clip.streamed_file().unwrap();
    let error_from = |origin| {
        let file = StreamedFile { origin, ..loaded.clone() };
        FileCursor::default().read_from(&file, 60_000).unwrap_err()
    };
    assert_eq!(
        error_from(Origin::Disk(std::path::Path::new("no such file.ogg").into())),
        DecodeError::Unreadable(std::io::ErrorKind::NotFound)
    );
    assert_eq!(error_from(Origin::memory(&VORBIS[..12_000])), DecodeError::ends_too_soon());
}

#[test]
fn a_file_that_now_has_another_rate_or_other_channels_is_an_error() {
    let wave = |sample_rate, channels| {
        let sample_format = hound::SampleFormat::Int;
        let spec = hound::WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format };
        let mut file = std::io::Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut file, spec).unwrap();
        for _ in 0..60_000 {
            writer.write_sample(1_i16).unwrap();
        }
        writer.finalize().unwrap();
        Origin::memory(file.into_inner())
    };
    let clip = decode(&wave(8000, 1), Keep::Head(0.5), 1 << 20).unwrap().clip;
    let loaded = clip.streamed_file().unwrap();
    for (rate, channels, is_read) in [(8000, 1, true), (16_000, 1, false), (8000, 2, false)] {
        let file = StreamedFile { origin: wave(rate, channels), ..loaded.clone() };
        assert_eq!(FileCursor::default().read_from(&file, 20_000).is_ok(), is_read);
    }
}
