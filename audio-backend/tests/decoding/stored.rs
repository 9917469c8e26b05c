//! Files in a bank, whose length is the one that the bank states.

use spirant_audio::{Origin, SeekPoint, decode_stored};

use crate::plain;

#[test]
fn a_file_is_filled_up_only_as_far_as_another_reading_of_it_could_go() {
    let frames_of =
        |bytes, frames| decode_stored(&Origin::memory(bytes), frames, None).unwrap().frames();
    let padded = [plain(), vec![0xFF; 1000]].concat();
    assert_eq!(frames_of(padded.clone(), 3500), 3500);
    assert_eq!(frames_of(padded, 4_000_000_000), 3000);
    assert_eq!(frames_of(plain(), 3001), 3000);
}

#[test]
fn seek_points_that_are_out_of_order_are_refused() {
    let points = [0, 2000, 1000].map(|frame| SeekPoint { timestamp: frame as i64, frame });
    let error = decode_stored(&Origin::memory(plain()), 3000, Some(&points)).unwrap_err();
    assert!(error.to_string().contains("out of order"), "{error}");
}
