//! Loop points, wherever and however a file gives them.

use std::ops::Range;

use spirant_audio::Decoded;

use crate::writers::{
    FlacFormat, aiff_chunk, aiff_file, chunk, flac_comments, id3_tag, wave_file, wave_format, words,
};
use crate::{assert_warns, decode, decoded};

/// Every file here is a second long at 8,000 Hz.
const WHOLE: Range<usize> = 0..8000;

fn flac(metadata: (u8, Vec<u8>)) -> Decoded {
    let format = FlacFormat::MONO;
    decoded([format.header(8000, &[metadata]), format.blocks(0..40)].concat())
}

fn wave(other_chunks: &[u8]) -> Decoded {
    decoded(wave_file(&wave_format(1, 1, 1, 8), &[128; 8000], other_chunks))
}

/// A `smpl` chunk of loops that each have a type, a first frame and a last frame.
fn sampler(loops: &[[u32; 3]]) -> Vec<u8> {
    let mut body = words(&[0, 0, 0, 60, 0, 0, 0, loops.len() as u32, 0]);
    for &[kind, first, last] in loops {
        body.extend(words(&[0, kind, first, last, 0, 0]));
    }
    chunk(b"smpl", &body)
}

#[track_caller]
fn assert_loops(file: &Decoded, points: Range<usize>) {
    assert_eq!(file.warnings, [""; 0]);
    assert_eq!(file.clip.loop_points(), points);
}

#[test]
fn comments_give_a_loop_in_any_usual_spelling() {
    let spellings: [&[&str]; 19] = [
        &["LOOPSTART=2000", "LOOPLENGTH=4000"],
        &["LOOPSTART=2000", "LOOPEND=6000"],
        &["LOOPSTART=2000", "LOOPLENGTH=4000", "LOOPEND=5999"],
        &["LOOP_START= 2000 ", "LOOP_END=6000"],
        &["Loop-Start=2000", "Loop-Length=4000"],
        &["loop start=2000", "loop end=6000", "LOOP=true", "LOOPTYPE=Forward"],
        &["LOOP_BEGIN=2000", "LOOP_LEN=4000"],
        &["XIPH_CUE_LOOPSTART=2000", "XIPH_CUE_LOOPEND=6000"],
        &["LOOP_START_SAMPLE=2000", "LOOP_END_SAMPLE=6000"],
        &["LOOP_START=00:00:00.25", "LOOP_END=00:00:00.75"],
        &["LOOP_START=0:00.250", "LOOP_LENGTH=0:00.5"],
        &["LOOP_START=00:00:00,250", "LOOP_END=00:00:00,750"],
        &["LOOPSTART=0.25", "LOOPEND=.75"],
        &["LOOPSTART=0.25s", "LOOPEND=750 ms"],
        &["LOOPSTART=2000 samples", "LOOPEND=0.75"],
        &["LOOP_START_MS=250", "LOOP_END_TIME=0.75"],
        &["COMMENT=LOOPSTART=2000", "COMMENT=LOOPLENGTH=4000"],
        &["COMMENT=For the cave. LOOPSTART=2000, LOOPEND=6000"],
        &["LOOPSTART=2000", "LOOPSTART=2000", "LOOPEND=6000", "TITLE=Rain loop", "LOOPLENGTH="],
    ];
    for comments in spellings {
        let file = flac(flac_comments(comments));
        assert_eq!(file.warnings, [""; 0], "{comments:?}");
        assert_eq!(file.clip.loop_points(), 2000..6000, "{comments:?}");
    }
}

#[test]
fn a_loop_may_leave_either_end_open_or_round_the_last() {
    for start in ["LOOPSTART=2000", "LOOPPOINT=2000", "LOOP=2000", "LOOPMS=250"] {
        assert_loops(&flac(flac_comments(&[start])), 2000..8000);
    }
    for end in ["LOOPEND=6000", "LOOPLENGTH=6000"] {
        assert_loops(&flac(flac_comments(&[end])), 0..6000);
    }
    for end in ["LOOPEND=8001", "LOOPEND=0:01", "LOOPEND=1.004"] {
        assert_loops(&flac(flac_comments(&["LOOPSTART=2000", end])), 2000..8000);
    }
}

#[test]
fn a_comment_that_is_not_followed_is_a_warning() {
    let cases: [(&[&str], _, _); 10] = [
        (&["LOOPSTART=bar 3"], "`LOOPSTART=bar 3`, which is neither a frame", WHOLE),
        (&["LOOPSTART=2,000"], "`LOOPSTART=2,000`", WHOLE),
        (&["LOOPSTART=-5"], "`LOOPSTART=-5`", WHOLE),
        (&["LOOPSTART=2000", "LOOPEND=00:00:00:18"], "`LOOPEND=00:00:00:18`", WHOLE),
        (&["LOOPSTART=6000", "LOOPEND=2000"], "at frame 2000, is not after its start", WHOLE),
        (&["LOOPSTART=1:00:00"], "outside its 8000 frames", WHOLE),
        (&["LOOPEND=8002"], "outside its 8000 frames", WHOLE),
        (&["LOOPPOINTS=2000"], "`LOOPPOINTS=2000`, which is not understood", WHOLE),
        (&["LOOPSTART=2000", "LOOPTYPE=pingpong"], "`LOOPTYPE=pingpong`", 2000..8000),
        (&["LOOPLENGTH=4000", "LOOPEND=5000"], "`LOOPEND=5000`, which disagrees", 0..4000),
    ];
    for (comments, words, points) in cases {
        let file = flac(flac_comments(comments));
        assert_warns(&file, words);
        assert_eq!(file.clip.loop_points(), points, "{comments:?}");
    }
}

#[test]
fn id3_tags_give_a_loop_in_mp3_wav_and_aiff() {
    let tag = id3_tag(&[("TXXX", "LOOPSTART", "2000"), ("TXXX", "LOOPLENGTH", "4000")]);
    let padded = [&tag[..], &[0][..tag.len() % 2]].concat();
    assert_loops(&decoded([&tag[..], include_bytes!("../files/lame.mp3")].concat()), 2000..6000);
    assert_loops(&wave(&chunk(b"id3 ", &padded)), 2000..6000);
    assert_loops(&decoded(aiff_file(1, &[0; 8000], &aiff_chunk(b"ID3 ", &padded))), 2000..6000);

    let both = wave(&[chunk(b"id3 ", &padded), sampler(&[[0, 100, 199]])].concat());
    assert_warns(&both, "another loop in its tags");
    assert_eq!(both.clip.loop_points(), 100..200);
}

#[test]
fn the_own_comments_of_wav_and_aiff_and_the_keys_of_mp4_give_a_loop() {
    let text = b"LOOPSTART=2000 LOOPLENGTH=4000\0\0";
    let info = [b"INFO", &chunk(b"ICMT", text)[..]].concat();
    assert_loops(&wave(&chunk(b"LIST", &info)), 2000..6000);
    assert_loops(&wave(&chunk(b"bext", text)), 2000..6000);
    assert_loops(&decoded(aiff_file(1, &[0; 8000], &aiff_chunk(b"ANNO", text))), 2000..6000);
    assert_loops(&decoded(include_bytes!("../files/keys.m4a").into()), 2000..6000);
}

#[test]
fn a_sampler_loop_is_used_in_a_wav_and_in_the_flac_made_from_it() {
    let chunk = sampler(&[[0, 2000, 5999]]);
    assert_loops(&wave(&chunk), 2000..6000);
    assert_loops(&flac((2, [b"riff", &chunk[..]].concat())), 2000..6000);
    assert_loops(&wave(&sampler(&[])), WHOLE);
}

#[test]
fn a_sampler_loop_that_is_not_played_as_written_is_a_warning() {
    let cases: [(&[[u32; 3]], _, _); 6] = [
        (&[[1, 2000, 5999]], "a ping-pong loop", 2000..6000),
        (&[[2, 2000, 5999]], "a backward loop", 2000..6000),
        (&[[32, 2000, 5999]], "unknown type 32", 2000..6000),
        (&[[0, 2000, 5999], [0, 10, 20]], "has 2 sampler loops", 2000..6000),
        (&[[0, 5999, 2000]], "is not after its start", WHOLE),
        (&[[0, 0, 0]], "without an end", WHOLE),
    ];
    for (loops, words, points) in cases {
        let file = wave(&sampler(loops));
        assert_warns(&file, words);
        assert_eq!(file.clip.loop_points(), points, "{words}");
    }
}

#[test]
fn markers_that_are_named_for_a_loop_give_one() {
    let marked = |first: &str, second: &str, length| {
        let points = chunk(b"cue ", &words(&[2, 1, 0, 0, 0, 0, 2000, 2, 0, 0, 0, 0, 6000]));
        let label = |id, text: &str| chunk(b"labl", &[&words(&[id]), text.as_bytes()].concat());
        let region = chunk(b"ltxt", &words(&[1, length, 0, 0, 0]));
        let list = [b"adtl".into(), label(1, first), label(2, second), region].concat();
        wave(&[points, chunk(b"LIST", &list)].concat())
    };
    assert_loops(&marked("Loop Start", "loop_end", 0), 2000..6000);
    assert_loops(&marked("Loop", "Drop", 1000), 2000..3000);
    assert_loops(&marked("Loop", "Drop", 0), WHOLE);
}

#[test]
fn an_aiff_files_loop_is_found_through_its_markers() {
    let chunks = [
        aiff_chunk(b"COMM", &[0, 1, 0, 0, 0, 100, 0, 16, 0x40, 0x0E, 0xAC, 0x44, 0, 0, 0, 0, 0, 0]),
        aiff_chunk(
            b"MARK",
            &[0, 2, 0, 7, 0, 0, 0, 90, 2, b'o', b'f', 0, 0, 3, 0, 0, 0, 20, 1, b'o'],
        ),
        aiff_chunk(b"INST", &[60, 0, 0, 127, 1, 127, 0, 0, 0, 1, 0, 3, 0, 7, 0, 0, 0, 0, 0, 0]),
        aiff_chunk(b"SSND", &[0; 208]),
    ];
    let file = aiff_chunk(b"FORM", &[b"AIFF", &chunks.concat()[..]].concat());
    assert_eq!(decode(file, 100).unwrap().clip.loop_points(), 20..90);
}

#[test]
fn an_aiff_loop_that_is_not_played_as_written_is_a_warning() {
    let markers = aiff_chunk(b"MARK", &[0, 2, 0, 1, 0, 0, 0, 20, 0, 0, 0, 2, 0, 0, 0, 90, 0, 0]);
    let cases = [
        ([2, 1, 2, 0, 0, 0], "a ping-pong loop", 20..90),
        ([1, 1, 7, 0, 0, 0], "markers are missing", WHOLE),
        ([0, 0, 0, 1, 1, 2], "a release loop", WHOLE),
    ];
    for (loops, words, points) in cases {
        let instrument = [&[0; 8][..], &loops.map(u16::to_be_bytes).concat()].concat();
        let chunks = [&markers[..], &aiff_chunk(b"INST", &instrument)].concat();
        let file = decoded(aiff_file(1, &[0; 8000], &chunks));
        assert_warns(&file, words);
        assert_eq!(file.clip.loop_points(), points, "{words}");
    }
}
