//! Ogg files whose pages are wrong, missing or chained.

use crate::ogg_file::{FLAC, OggFile, VORBIS};
use crate::writers::id3_tag;
use crate::{assert_warns, clean_samples, decode, decoded};

fn vorbis() -> OggFile {
    OggFile::parse(VORBIS)
}

#[test]
fn files_have_the_length_that_was_encoded() {
    assert_eq!(clean_samples(VORBIS.into()).len(), 66_150);
    let ramp: Vec<f32> = (0..61_740).map(|frame| (frame - 32_768) as f32 / 32_768.0).collect();
    assert!(clean_samples(FLAC.into()) == ramp);
}

#[test]
fn a_wrong_position_on_any_page_but_the_last_changes_nothing() {
    for bytes in [VORBIS, FLAC] {
        let whole = clean_samples(bytes.into());
        for page in 0..OggFile::parse(bytes).audio_pages() - 1 {
            for error in [448, -448, 1, -64, 1_000_000, -30_000] {
                let file = OggFile::parse(bytes).moved(page..page + 1, error);
                assert!(clean_samples(file.to_bytes()) == whole, "page {page} off by {error}");
            }
        }
    }
}

#[test]
fn positions_that_jump_for_good_change_nothing() {
    let whole = clean_samples(VORBIS.into());
    for jump in [100, 448, -448, 1_000_000] {
        let file = vorbis().moved(5..usize::MAX, jump);
        assert!(clean_samples(file.to_bytes()) == whole, "by {jump}");
    }
}

#[test]
fn a_last_page_that_cannot_be_right_loses_no_audio() {
    let whole = clean_samples(VORBIS.into());
    let last = vorbis().audio_pages() - 1;
    let too_high = clean_samples(vorbis().moved(last..last + 1, 5000).to_bytes());
    assert!(too_high.starts_with(&whole));
    assert!(too_high.len() <= whole.len() + 1024);

    for error in [-2000, -66_150, -66_151] {
        let too_low = decoded(vorbis().moved(last..last + 1, error).to_bytes());
        assert!(too_low.clip.samples() == [&too_high[..]], "by {error}");
        assert_warns(&too_low, "a last page whose position is too low");
    }

    let flac = OggFile::parse(FLAC);
    let last = flac.audio_pages() - 1;
    assert_eq!(clean_samples(flac.moved(last..last + 1, -100).to_bytes()).len(), 61_740);
}

#[test]
fn a_start_that_the_first_page_trims_is_not_played() {
    let whole = clean_samples(VORBIS.into());
    for trim in [1, 448, 3000] {
        let trimmed = || vorbis().moved(0..usize::MAX, -(trim as i64));
        assert!(clean_samples(trimmed().to_bytes()) == whole[trim..], "by {trim}");
        assert!(clean_samples(trimmed().moved(1..2, 448).to_bytes()) == whole[trim..], "by {trim}");
    }
}

#[test]
fn a_file_that_was_cut_from_a_longer_stream_plays_all_that_it_holds() {
    let whole = clean_samples(VORBIS.into());
    assert!(clean_samples(vorbis().moved(0..usize::MAX, 9_000_000).to_bytes()) == whole);

    for file in [vorbis(), vorbis().with_split_packets()] {
        let rest = clean_samples(file.without_audio_pages(0..3).to_bytes());
        assert!(whole.ends_with(&rest));
        assert!((48_000..53_000).contains(&rest.len()), "{}", rest.len());
    }
}

#[test]
fn chained_streams_play_one_after_another_without_their_padding() {
    let whole = clean_samples(VORBIS.into());
    let trimmed = vorbis().moved(0..usize::MAX, -448).to_bytes();
    let only_headers = vorbis().without_audio_pages(0..vorbis().audio_pages()).to_bytes();
    let chain = [VORBIS, &trimmed, &only_headers, FLAC].concat();
    assert!(clean_samples(chain) == [&whole, &whole[448..], &clean_samples(FLAC.into())].concat());
}

#[test]
fn a_chain_whose_rate_changes_is_refused_with_the_place() {
    let chain = [VORBIS, include_bytes!("../files/looped.ogg")].concat();
    let error = decode(chain, 1 << 20).unwrap_err().to_string();
    assert!(error.contains("sample rate changes from 44100 to 8000 at frame 66150"), "{error}");
}

#[test]
fn tags_and_padding_round_the_file_change_nothing() {
    let wrong = vorbis().moved(4..5, 448).to_bytes();
    let file = [id3_tag(&[("TXXX", "mood", "calm")]), wrong, vec![0; 100_000]].concat();
    assert!(clean_samples(file) == clean_samples(VORBIS.into()));
}

#[test]
fn a_page_that_is_damaged_or_missing_is_reported() {
    let mut damaged = VORBIS.to_vec();
    damaged[15_000] ^= 1;
    assert_warns(&decoded(damaged), "is damaged at frame");
    assert_warns(&decoded(vorbis().without_audio_pages(4..5).to_bytes()), "some audio is missing");

    let cut = decoded(VORBIS[..15_000].into());
    assert_warns(&cut, "is cut short");
    assert!(cut.is_cut_short);

    // The first page of a Vorbis stream is always 58 bytes long.
    let error = decode(VORBIS[58..].into(), 1 << 20).unwrap_err().to_string();
    assert!(error.contains("its first page"), "{error}");
}

#[test]
fn pages_that_the_demuxer_cannot_follow_are_reported() {
    assert!(clean_samples(vorbis().marked_as_first(0).to_bytes()) == clean_samples(VORBIS.into()));
    assert_warns(&decoded(vorbis().marked_as_first(5).to_bytes()), "some audio is missing");

    let mut unknown = VORBIS.to_vec();
    unknown[29..35].copy_from_slice(b"absurd");
    let chain = [VORBIS, &OggFile::parse(&unknown).to_bytes()].concat();
    assert_warns(&decoded(chain), "has a stream at frame 66150 that cannot be read");
}
