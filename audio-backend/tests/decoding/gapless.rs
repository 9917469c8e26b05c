//! What lossy encoders add to the ends of a recording, and how they say so.

use crate::writers::id3_tag;
use crate::{assert_warns, channels, clean_samples, decode, decoded};

const MP3: &[u8] = include_bytes!("../files/tone.mp3");
const LAME_MP3: &[u8] = include_bytes!("../files/lame.mp3");
/// 20 packets of 576 frames, of which LAME's priming takes 576.
const UNTAGGED_MP3: &[u8] = include_bytes!("../files/untagged.mp3");
const AAC: &[u8] = include_bytes!("../files/aac.m4a");
const ALAC: &[u8] = include_bytes!("../files/alac.m4a");
/// The boxes that hold the tags of an MP4 file.
const TAG_LIST: [&[u8; 4]; 4] = [b"moov", b"udta", b"meta", b"ilst"];

/// Checks that these are the samples that were encoded. One frame early or late is off by 0.12.
#[track_caller]
fn assert_is_the_tone(samples: &[f32], tolerance: f32) {
    assert_eq!(samples.len(), 9876);
    let squared_error = |(frame, sample): (usize, &f32)| {
        let expected = 0.5 * (frame as f32 * 440.0 / 8000.0 * std::f32::consts::TAU).sin();
        (sample - expected).powi(2)
    };
    let error = (samples.iter().enumerate().map(squared_error).sum::<f32>() / 9876.0).sqrt();
    assert!(error < tolerance, "it is off by {error}");
}

fn offset_of(file: &[u8], text: &[u8]) -> usize {
    file.windows(text.len()).position(|bytes| bytes == text).unwrap()
}

/// Overwrites the bytes at `offset` from where `text` is.
fn patched(file: &[u8], text: &[u8], offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    let start = offset_of(&file, text) + offset;
    file[start..][..bytes.len()].copy_from_slice(bytes);
    file
}

fn itunsmpb(priming: usize, padding: usize, frames: usize) -> String {
    format!(" 00000000 {priming:08X} {padding:08X} {frames:016X} 00000000 00000000")
}

/// Inserts bytes at the end of the last of some boxes, each of which is inside the one before it.
/// The file's index must come after its audio.
fn grown(file: &[u8], boxes: &[&[u8; 4]], bytes: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    let mut end = 0;
    for name in boxes {
        let start = offset_of(&file, *name) - 4;
        let size = u32::from_be_bytes(file[start..][..4].try_into().unwrap());
        file[start..][..4].copy_from_slice(&(size + bytes.len() as u32).to_be_bytes());
        end = start + size as usize;
    }
    [&file[..end], bytes, &file[end..]].concat()
}

fn boxed(name: &[u8], body: &[u8]) -> Vec<u8> {
    [&(8 + body.len() as u32).to_be_bytes(), name, body].concat()
}

fn with_mp4_tag(file: &[u8], name: &str, value: &str) -> Vec<u8> {
    let parts = [
        boxed(b"mean", b"\0\0\0\0com.apple.iTunes"),
        boxed(b"name", format!("\0\0\0\0{name}").as_bytes()),
        boxed(b"data", format!("\0\0\0\x01\0\0\0\0{value}").as_bytes()),
    ];
    grown(file, &TAG_LIST, &boxed(b"----", &parts.concat()))
}

#[test]
fn compressed_files_begin_and_end_on_their_frames() {
    let ogg = include_bytes!("../files/looped.ogg");
    assert_is_the_tone(&clean_samples(ALAC.into()), 1e-4);
    for file in [AAC, ogg, MP3, LAME_MP3] {
        assert_is_the_tone(&clean_samples(file.into()), 0.03);
    }
    assert_eq!(decode(ogg.into(), 1 << 20).unwrap().clip.loop_points(), 1000..9000);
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
fn lames_counts_are_used_under_any_name_and_with_a_stale_checksum() {
    let whole = clean_samples(LAME_MP3.into());
    for name in [b"L3.99r", b"GOGO  ", b"Lavf58", b"Lavc61", b"LAME9."] {
        assert!(clean_samples(patched(LAME_MP3, b"LAME", 0, name)) == whole);
    }
}

#[test]
fn itunsmpb_trims_an_mp3_and_a_bare_aac_file() {
    let tags = [
        ("COMM", itunsmpb(576, 1068, 9876)),
        ("TXXX", itunsmpb(576, 1068, 9876)),
        ("COMM", itunsmpb(576, 1068, 0)),
        ("COMM", itunsmpb(1105, 539, 9876)),
    ];
    for (id, value) in tags {
        let file = [&id3_tag(&[(id, "iTunSMPB", &value)]), UNTAGGED_MP3].concat();
        assert_is_the_tone(&clean_samples(file), 0.03);
    }

    let tag = id3_tag(&[("COMM", "iTunSMPB", &itunsmpb(1024, 364, 9876))]);
    let file = [&tag[..], include_bytes!("../files/tone.aac")].concat();
    assert_is_the_tone(&clean_samples(file), 0.05);
}

#[test]
fn itunsmpb_trims_an_mp4_without_an_edit_list() {
    let unedited = patched(AAC, b"edts", 0, b"free");
    assert_eq!(clean_samples(unedited.clone()).len(), 11_264);
    for frames in [9876, 0] {
        let file = with_mp4_tag(&unedited, "iTunSMPB", &itunsmpb(1024, 364, frames));
        assert_is_the_tone(&clean_samples(file), 0.03);
    }
}

#[test]
fn a_tag_that_is_unreadable_or_of_another_file_is_a_warning_and_trims_nothing() {
    for value in [itunsmpb(2112, 300, 9876), itunsmpb(576, 1068, 500), "none".into()] {
        let tag = id3_tag(&[("TXXX", "iTunSMPB", &value)]);
        let files = [
            ([&tag, UNTAGGED_MP3].concat(), 11_520),
            (with_mp4_tag(AAC, "iTunSMPB", &value), 9876),
            (with_mp4_tag(ALAC, "iTunSMPB", &value), 9876),
        ];
        for (file, frames) in files {
            let file = decoded(file);
            assert_warns(&file, "has the gapless tag `iTunSMPB=");
            assert_eq!(file.clip.frames(), frames, "{value}");
        }
        // An MP3's own header is newer than a tag that its encoder has only copied.
        assert_is_the_tone(&clean_samples([&tag, LAME_MP3].concat()), 0.03);
    }
}

#[test]
fn headers_and_edit_lists_that_are_not_followed_are_warnings() {
    let second_edit = [100, 5000, 1 << 16].map(u32::to_be_bytes).concat();
    let spliced = grown(AAC, &[b"moov", b"trak", b"edts", b"elst"], &second_edit);
    assert_warns(&decoded(patched(&spliced, b"elst", 11, &[2])), "several parts");
    assert_warns(&decoded(patched(AAC, b"elst", 20, &[0, 2])), "changes its speed");

    let encoder = boxed(b"\xA9too", &boxed(b"data", b"\0\0\0\x01\0\0\0\0Nero AAC codec"));
    let from_nero = grown(&patched(AAC, b"edts", 0, b"free"), &TAG_LIST, &encoder);
    let chapters = &boxed(b"chpl", b"\x01\0\0\0\0\0\0\0\0");
    assert_warns(&decoded(grown(&from_nero, &[b"moov", b"udta"], chapters)), "Nero chapter");

    let without_xing = patched(LAME_MP3, b"Info", 0, &[0; 200]);
    let vbri = [&without_xing[..36], b"VBRI\0\x01", &without_xing[42..]].concat();
    assert_warns(&decoded(vbri), "VBRI");
}

#[test]
fn an_mp4s_tags_give_a_loop_in_the_trimmed_audio() {
    let file = with_mp4_tag(&with_mp4_tag(AAC, "LOOPSTART", "1000"), "LOOPLENGTH", "8876");
    assert_eq!(decoded(file).clip.loop_points(), 1000..9876);
}

#[test]
fn an_mp3_that_is_much_shorter_than_its_header_says_is_a_warning() {
    assert_warns(&decoded(LAME_MP3[..2000].into()), "of the 9876 frames");
}
