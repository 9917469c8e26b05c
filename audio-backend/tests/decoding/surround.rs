//! Files of more than two channels, in each container.

use std::f32::consts::FRAC_1_SQRT_2 as HALF_POWER;

use spirant_audio::Decoded;

use crate::writers::{
    FLAC_BLOCK_FRAMES, FlacFormat, aiff_chunk, aiff_file, chunk, flac_comments, wave_file,
    wave_format, words,
};
use crate::{assert_warns, channels, decode, decoded, wav};

/// The usual speakers for three to eight channels, in the letters of [`speakers_heard`].
const USUAL: [&str; 6] = ["LRC", "LRlr", "LRClr", "LRC-lr", "LRC-blr", "LRC-lrlr"];

/// Says where each channel is heard, in a file whose channels sound at half scale one after
/// another, for `frames` each. Capitals are the front, `l` and `r` the other speakers of a side,
/// `b` the back, and `-` nowhere.
fn speakers_heard(file: &Decoded, frames: usize) -> String {
    let gains = [
        ('L', [1.0, 0.0]),
        ('R', [0.0, 1.0]),
        ('C', [HALF_POWER, HALF_POWER]),
        ('l', [HALF_POWER, 0.0]),
        ('r', [0.0, HALF_POWER]),
        ('b', [0.5, 0.5]),
        ('-', [0.0, 0.0]),
    ];
    let letter = |channel: usize| {
        let middle = channel * frames + frames / 4..(channel + 1) * frames - frames / 4;
        let peak = |side: &[f32]| side[middle.clone()].iter().copied().fold(0.0, f32::max);
        let heard: Vec<f32> = file.clip.samples().iter().map(|side| 2.0 * peak(side)).collect();
        let fits = |gains: &[f32; 2]| (0..2).all(|side| (gains[side] - heard[side]).abs() < 0.08);
        gains.iter().find(|(_, gains)| fits(gains)).map_or('?', |(letter, _)| *letter)
    };
    (0..file.clip.frames() / frames).map(letter).collect()
}

/// Frames that each have a sample at half scale in the next channel.
fn one_by_one(count: u16) -> Vec<i16> {
    (0..count * count).map(|index| if index % (count + 1) == 0 { 16_384 } else { 0 }).collect()
}

fn wave(count: u16, format: &[u8], other_chunks: &[u8]) -> Decoded {
    let audio: Vec<u8> = one_by_one(count).into_iter().flat_map(i16::to_le_bytes).collect();
    decoded(wave_file(format, &audio, other_chunks))
}

fn extensible_wave(count: u16, mask: u32, guid: [u32; 4]) -> Decoded {
    let extension = [words(&[16 << 16 | 22, mask]), words(&guid)].concat();
    wave(count, &[wave_format(0xFFFE, count, 2, 16), extension].concat(), &[])
}

const PCM_GUID: [u32; 4] = [1, 0x0010_0000, 0xAA00_0080, 0x719B_3800];
const AMBISONIC_GUID: [u32; 4] = [1, 0x11D3_0721, 0xC1C8_4486, 0xCA];

fn aiff(count: u16, layout: &[u32]) -> Decoded {
    let layout: Vec<u8> = layout.iter().flat_map(|word| word.to_be_bytes()).collect();
    decoded(aiff_file(count, &one_by_one(count), &aiff_chunk(b"CHAN", &layout)))
}

fn flac(channels: u8, comments: &[&str]) -> Decoded {
    let format = FlacFormat { channels, ..FlacFormat::MONO };
    let block = |number| format.block(number, |channel| if channel == number { 64 } else { 0 });
    let blocks = (0..channels).flat_map(block).collect();
    decoded([format.header(0, &[flac_comments(comments)]), blocks].concat())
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
fn a_file_that_names_no_speakers_has_the_usual_ones_and_is_warned_of_a_dropped_channel() {
    for usual in USUAL.into_iter().chain(["LRC-lrlrlr", "LRC-lrlrlrlr"]) {
        let count = usual.len() as u16;
        let files = [
            wave(count, &wave_format(1, count, 2, 16), &[]),
            extensible_wave(count, 0, PCM_GUID),
            decoded(aiff_file(count, &one_by_one(count), &[])),
        ];
        for file in files {
            assert_eq!(speakers_heard(&file, 1), usual);
            if usual.contains('-') {
                assert_warns(&file, "the fourth is not played");
            } else {
                assert_eq!(file.warnings, [""; 0]);
            }
        }
    }
}

#[test]
fn many_channels_without_speakers_are_all_heard() {
    let file = wave(16, &wave_format(1, 16, 2, 16), &[]);
    for (side, samples) in file.clip.samples().iter().enumerate() {
        let heard: Vec<usize> = (0..16).filter(|&channel| samples[channel] > 0.1).collect();
        assert_eq!(heard, (side..16).step_by(2).collect::<Vec<_>>());
    }
    assert_warns(&file, "mixed as stereo pairs");
}

#[test]
fn a_mask_names_the_speakers_in_wav_aiff_and_flac() {
    let masks = [
        (0x7, "LRC"),
        (0xB, "LR-"),
        (0x103, "LRb"),
        (0xF, "LRC-"),
        (0x107, "LRCb"),
        (0x603, "LRlr"),
        (0x3B, "LR-lr"),
        (0x60F, "LRC-lr"),
        (0x707, "LRCblr"),
        (0x637, "LRClrlr"),
        (0xFF, "LRC-lrlr"),
        // These masks have too few bits, and too many.
        (0x3, "LRbb"),
        (0x3F, "LRC"),
    ];
    for (mask, speakers) in masks {
        let count = speakers.len() as u16;
        let comment = format!("WAVEFORMATEXTENSIBLE_CHANNEL_MASK=0x{mask:04X}");
        let files = [
            (extensible_wave(count, mask, PCM_GUID), 1),
            (aiff(count, &[1 << 16, mask, 0]), 1),
            (flac(count as u8, &[&comment]), FLAC_BLOCK_FRAMES),
        ];
        for (file, frames) in files {
            assert_eq!(speakers_heard(&file, frames), speakers);
            assert_eq!(file.warnings, [""; 0]);
        }
    }
}

#[test]
fn an_aiff_file_names_a_layout_or_lists_its_speakers() {
    for (layout, speakers) in [(133, "LR-"), (116, "CLRb"), (121, "LRC-lr"), (123, "LCRlr-")] {
        let count = speakers.len() as u16;
        let file = aiff(count, &[layout << 16 | u32::from(count), 0, 0]);
        assert_eq!(speakers_heard(&file, 1), speakers);
    }
    let descriptions = [3, 4, 34, 1].map(|label| [label, 0, 0, 0, 0]);
    let listed = aiff(4, &[&[0, 0, 4], descriptions.as_flattened()].concat());
    assert_eq!(speakers_heard(&listed, 1), "C-rL");
}

#[test]
fn flac_vorbis_and_alac_have_their_own_orders() {
    let encoded = |name: String| {
        let path = format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"));
        decoded(std::fs::read(path).unwrap())
    };
    let of_alac = ["LRC", "LRCb", "LRClr", "LRC-lr", "LRC-lrb", "LRC-lrlr"];
    for (usual, of_alac) in USUAL.into_iter().zip(of_alac) {
        let count = usual.len();
        assert_eq!(speakers_heard(&flac(count as u8, &[]), FLAC_BLOCK_FRAMES), usual);
        assert_eq!(speakers_heard(&encoded(format!("channels_{count}.ogg")), 800), usual);
        assert_eq!(&speakers_heard(&encoded(format!("channels_{count}.m4a")), 1)[..count], of_alac);
    }
}

#[test]
fn surround_aac_is_refused_by_name() {
    let error = decode(include_bytes!("../files/aac_5.1.m4a").into(), 1 << 20).unwrap_err();
    assert!(error.to_string().contains("AAC of 6 channels"), "{error}");
}

#[test]
fn an_ambisonic_file_plays_its_w_channel_and_says_so() {
    let described = |name, text: &[u8]| wave(4, &wave_format(1, 4, 2, 16), &chunk(name, text));
    let files = [
        (extensible_wave(4, 0, AMBISONIC_GUID), 1),
        (extensible_wave(9, 0, AMBISONIC_GUID), 1),
        (described(b"bext", b"zTRK1=W\r\nzTRK2=Y\r\n"), 1),
        (described(b"iXML", b"<NOTE>Rec Mode=AmbiX</NOTE> "), 1),
        (aiff(4, &[107 << 16 | 4, 0, 0]), 1),
        (flac(4, &["DESCRIPTION=Rain, first-order Ambisonics"]), FLAC_BLOCK_FRAMES),
    ];
    for (file, frames) in files {
        assert_warns(&file, "is ambisonic");
        let mut only_w = vec![0.5; frames];
        only_w.resize(file.clip.frames(), 0.0);
        assert!(file.clip.samples() == [&only_w[..]]);
    }
    assert_eq!(flac(2, &["DESCRIPTION=Decoded from ambisonics"]).warnings, [""; 0]);
}

#[test]
fn vorbis_channels_that_are_coupled_in_several_pairs_stay_apart() {
    let quad = decoded(include_bytes!("../files/coupled_4.ogg").into());
    assert_eq!(speakers_heard(&quad, 4800), "LRlr");
    let five_one = decoded(include_bytes!("../files/coupled_6.ogg").into());
    assert_eq!(speakers_heard(&five_one, 4800), "LRC-lr");
    assert_eq!(five_one.clip.frames(), 28_800);
}

#[test]
fn opus_has_its_speakers_however_its_encoder_pairs_them() {
    let from_opusenc = decoded(include_bytes!("../files/channels_6.opus").into());
    assert_eq!(speakers_heard(&from_opusenc, 1920), USUAL[3]);
    // FFmpeg 5.1 also puts these channels in the wrong places, and `opusdec` finds them there too.
    let from_ffmpeg = decoded(include_bytes!("../files/channels_7.opus").into());
    assert_eq!(speakers_heard(&from_ffmpeg, 1920), "LRb-lCr");
}
