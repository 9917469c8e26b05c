//! Ogg Opus files, from `opusenc`, from FFmpeg, and with their headers and pages changed.

use std::f64::consts::TAU;

use opus_pure::{OggOpusWriter, OpusHead};

use crate::ogg_file::OggFile;
use crate::{assert_warns, channels, clean_samples, decode, decoded};

const MUSIC: &[u8] = include_bytes!("../files/music.opus");
const SPEECH: &[u8] = include_bytes!("../files/speech.opus");
/// The length of both.
const FRAMES: usize = 86_460;
/// Where the header begins in the first page.
const HEAD: usize = 28;

/// By how many dB the samples' difference from a sweep lies below the sweep.
fn likeness(samples: &[f32], level: f64, frequency: f64, rise: f64) -> f64 {
    let mut error = 0.0;
    for (frame, &sample) in samples.iter().enumerate() {
        let time = frame as f64 / 48_000.0;
        let wanted = level * (TAU * (frequency + rise * time) * time).sin();
        error += (f64::from(sample) - wanted).powi(2);
    }
    10.0 * (level * level / 2.0 * samples.len() as f64 / error).log10()
}

fn with_header_bytes(file: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    file[HEAD + offset..][..bytes.len()].copy_from_slice(bytes);
    OggFile::parse(&file).to_bytes()
}

#[test]
fn music_has_the_length_the_timing_and_the_loop_that_were_encoded() {
    let file = decoded(MUSIC.into());
    assert_eq!(file.warnings, [""; 0]);
    assert_eq!(file.clip.frames(), FRAMES);
    assert_eq!(file.clip.loop_points(), 1000..72_000);

    // One frame early or late, the right channel would be off by more than this.
    let sides = channels(MUSIC.into());
    assert!(likeness(&sides[0], 0.4, 200.0, 90.0) > 25.0);
    assert!(likeness(&sides[1], 0.3, 900.0, -70.0) > 25.0);
}

#[test]
fn speech_that_was_recorded_at_a_lower_rate_plays_at_48_khz() {
    assert_eq!(decoded(SPEECH.into()).clip.rate(), 48_000);
    let samples = clean_samples(SPEECH.into());
    assert_eq!(samples.len(), FRAMES);
    assert!(likeness(&samples, 0.4, 200.0, 90.0) > 10.0);
}

#[test]
fn the_gain_and_the_pre_skip_of_the_header_are_applied() {
    let quieter = with_header_bytes(MUSIC, 16, &(-20_i16 * 256).to_le_bytes());
    assert!(likeness(&clean_samples(quieter), 0.04, 200.0, 90.0) > 25.0);

    let later = with_header_bytes(MUSIC, 10, &(312_u16 + 20_000).to_le_bytes());
    assert_eq!(decoded(later).clip.frames(), FRAMES - 20_000);
}

#[test]
fn headers_that_cannot_be_followed_are_refused_with_their_cause() {
    let surround = include_bytes!("../files/channels_6.opus");
    let cases: [(usize, &[u8], &str); 9] = [
        (18, &[2], "ambisonic Opus, of mapping family 2"),
        (18, &[255], "Opus whose channels name no speakers, of mapping family 255"),
        (8, &[16], "Ogg Opus of major version 1"),
        (18, &[0], "its Opus header is invalid"),
        (9, &[0], "its Opus header is invalid"),
        (19, &[0, 0], "its Opus header is invalid"),
        (19, &[2, 4], "its Opus header is invalid"),
        (21, &[6], "its Opus header is invalid"),
        (19, &[9], "opus: invalid packet"),
    ];
    for (offset, bytes, cause) in cases {
        let error = decode(with_header_bytes(surround, offset, bytes), 1 << 20).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }

    let error = decode(include_bytes!("../files/opus.m4a").into(), 1 << 20).unwrap_err();
    assert!(error.to_string().contains("Opus that is not in an Ogg file"), "{error}");
}

#[test]
fn chained_streams_play_one_after_another_without_their_padding() {
    let once = clean_samples(SPEECH.into());
    assert!(clean_samples(SPEECH.repeat(3)) == once.repeat(3));
    let error = decode([SPEECH, MUSIC].concat(), 1 << 20).unwrap_err().to_string();
    assert!(error.contains("number of channels changes from 1 to 2 at frame 86460"), "{error}");
}

#[test]
fn a_wrong_position_or_a_later_start_changes_nothing() {
    let whole = clean_samples(SPEECH.into());
    for pages in [0..1, 4..5, 0..usize::MAX] {
        assert!(clean_samples(OggFile::parse(SPEECH).moved(pages, 96_000).to_bytes()) == whole);
    }
}

#[test]
fn damage_is_reported_and_the_rest_plays() {
    let mut damaged = SPEECH.to_vec();
    damaged[2000] ^= 1;
    let damaged = decoded(damaged);
    assert_warns(&damaged, "is damaged at frame");
    assert_eq!(damaged.clip.frames(), FRAMES - 5760);

    let cut = decoded(SPEECH[..2100].into());
    assert_warns(&cut, "is cut short");
    assert!(cut.is_cut_short);
}

/// A mono file of these packets, which has a pre-skip of 312 frames.
fn file_of(packets: &[&[u8]]) -> Vec<u8> {
    let mut head = OpusHead::new(1, 48_000).unwrap();
    head.pre_skip = 312;
    let mut writer = OggOpusWriter::new(Vec::new(), head).unwrap();
    for packet in packets {
        writer.write_packet(packet).unwrap();
    }
    writer.finish().unwrap()
}

#[test]
fn a_packet_may_hold_48_frames_of_the_shortest_kind() {
    let silence = [&[0x83, 48][..], &[0xFF, 0xFE].repeat(48)].concat();
    assert_eq!(clean_samples(file_of(&[&silence, &silence])).len(), 2 * 5760 - 312);
}

#[test]
fn a_file_that_holds_only_its_pre_skip_is_empty() {
    let error = decode(file_of(&[&[0x80, 0xFF, 0xFE]]), 1 << 20).unwrap_err();
    assert_eq!(error.to_string(), "holds no audio");
}
