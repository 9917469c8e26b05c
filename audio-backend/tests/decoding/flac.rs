//! FLAC files that are not the same from start to end.

use crate::writers::{FLAC_BLOCK_FRAMES, FlacFormat};
use crate::{assert_warns, clean_samples, decode, decoded};

const MONO: FlacFormat = FlacFormat::MONO;

fn refusal(parts: &[Vec<u8>]) -> String {
    decode(parts.concat(), 1 << 20).unwrap_err().to_string()
}

#[test]
fn a_change_of_format_is_refused_with_its_place() {
    let changes = [
        (FlacFormat { rate: 16_000, ..MONO }, "sample rate changes from 8000 to 16000"),
        (FlacFormat { channels: 2, ..MONO }, "number of channels changes from 1 to 2"),
        (FlacFormat { depth: 24, ..MONO }, "bit depth changes from 16 to 24"),
    ];
    for (other, words) in changes {
        for stated_frames in [0, 1000, 2000] {
            for changes_back in [0, 3] {
                let error = refusal(&[
                    MONO.header(stated_frames, &[]),
                    MONO.blocks(0..5),
                    other.blocks(5..10 - changes_back),
                    MONO.blocks(10 - changes_back..10),
                ]);
                assert!(error.contains(&format!("{words} at frame 1000")), "{error}");
            }
        }
    }
}

#[test]
fn blocks_before_those_that_fit_the_header_are_not_skipped_in_silence() {
    let stereo = FlacFormat { channels: 2, ..MONO };
    let error = refusal(&[MONO.header(0, &[]), stereo.blocks(0..5), MONO.blocks(5..10)]);
    assert!(error.contains("number of channels changes from 1 to 2 at frame 0"), "{error}");
}

#[test]
fn files_that_were_joined_are_refused_with_the_place() {
    let file = |format: FlacFormat| [format.header(1000, &[]), format.blocks(0..5)].concat();
    for second in [MONO, FlacFormat { channels: 2, ..MONO }] {
        let error = refusal(&[file(MONO), file(second)]);
        assert!(error.contains("a second FLAC file is joined to it at frame 1000"), "{error}");
    }
    let error = refusal(&[file(MONO), MONO.blocks(1..3)]);
    assert!(error.contains("do not follow on after frame 1000"), "{error}");
}

#[test]
fn a_damaged_block_is_reported_with_its_place() {
    let mut damaged = MONO.blocks(5..6);
    damaged[10] ^= 1;
    let file = [MONO.header(2000, &[]), MONO.blocks(0..5), damaged, MONO.blocks(6..10)].concat();
    assert_warns(&decoded(file), "is damaged at frame 1000");

    let mut first = MONO.blocks(0..1);
    first[10] ^= 1;
    let file = [MONO.header(2000, &[]), first, MONO.blocks(1..10)].concat();
    assert_warns(&decoded(file), "is damaged at frame 0");
}

#[test]
fn a_file_is_whole_with_a_tag_at_its_end_or_without_its_first_blocks() {
    let levels = |blocks: std::ops::Range<u8>| -> Vec<f32> {
        blocks.flat_map(|number| [f32::from(number) / 128.0; FLAC_BLOCK_FRAMES]).collect()
    };
    let tagged = [MONO.header(1000, &[]), MONO.blocks(0..5), b"TAG".into(), vec![b' '; 125]];
    assert_eq!(clean_samples(tagged.concat()), levels(0..5));
    assert_eq!(clean_samples([MONO.header(0, &[]), MONO.blocks(3..9)].concat()), levels(3..9));
}
