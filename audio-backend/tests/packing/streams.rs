//! Packed takes that are streamed, with a head or with none.

use std::io::{ErrorKind, Write};
use std::sync::Arc;

use spirant_audio::{Bytes, CheckedWriter, Clip, Codec, MixerSettings, Origin, ReadError, Start};

use crate::player::{QUANTUM, live, offline, play, render, settings, start};
use crate::{CODECS, OPUS, assert_same, clip, glides, packed, packed_bytes, peak, streamed};

#[test]
fn a_streamed_take_sounds_exactly_as_it_does_from_memory() {
    for codec in CODECS {
        for (channels, points) in [(1, 0..40_000), (2, 15_000..33_000), (1, 2000..2300)] {
            let mut source = clip(glides(channels, 40_000));
            source.set_loop_points(points.clone());
            let whole = packed(&source, codec);
            for (offset, speed, looped) in
                [(0, 1.0, false), (0, 2.1, true), (2100, 1.0, true), (19_000, 1.07, false)]
            {
                let frames = if looped { 42_000 } else { 19_000 };
                let expected = play(&whole, offset, speed, looped, frames);
                for head in [0, 1, 20_000, 40_000] {
                    let heard = play(&streamed(&whole, head), offset, speed, looped, frames);
                    let case = format!(
                        "{codec:?}, loop {points:?}, head {head}, from {offset} at {speed}"
                    );
                    assert_same(&heard, &expected, &case);
                }
            }
        }
    }
}

#[test]
fn a_head_plays_before_the_streamer_has_run_and_needs_no_decoder() {
    for codec in CODECS {
        let whole = packed(&clip(glides(2, 20_000)), codec);
        let clip = streamed(&whole, 5000);
        assert!(!clip.needs_decoder());
        let (mut mixer, mut streamer) = live(MixerSettings { decoders: 0, ..settings() });
        mixer.start(&clip, start(&clip, 0, 1.0, false), None);
        let head = render(&mut mixer, 32 * QUANTUM);
        while streamer.step() {}
        let rest = render(&mut mixer, 20_000 - 32 * QUANTUM);
        assert_same(&[[&head[1][..], &rest[1]].concat()], &whole.samples()[1..], "joined");
    }
}

#[test]
fn a_prepared_take_with_no_head_starts_at_full_level_on_its_frame() {
    for codec in CODECS {
        let whole = packed(&clip(glides(1, 30_000)), codec);
        let clip = streamed(&whole, 0);
        for (offset, speed) in [(0, 1.0), (0, 0.92), (20_000, 1.07)] {
            let start =
                Start { frame: 5 * QUANTUM as u64 + 37, ..start(&clip, offset, speed, false) };
            let [expected, heard] = [&whole, &clip].map(|clip| {
                let (mut mixer, mut streamer) = live(settings());
                let held = mixer.prepare_stream(clip, offset, false);
                assert_eq!(held.is_some(), clip.is_streamed());
                streamer.step();
                render(&mut mixer, 5 * QUANTUM);
                mixer.start(clip, start, held);
                render(&mut mixer, 2000)
            });
            assert!(peak(&heard[0][37..60]) > 0.05);
            assert_same(&heard, &expected, &format!("{codec:?} from {offset} at {speed}"));
        }
    }
}

#[test]
fn a_slot_can_be_prepared_while_its_queues_are_full_from_earlier_takes() {
    let whole = packed(&clip(glides(1, 60_000)), Codec::Pcm16);
    let clip = streamed(&whole, 0);
    let (mut mixer, mut streamer) = live(settings());
    let mut held = mixer.prepare_stream(&clip, 9000, false);
    while streamer.step() {}
    for offset in [100, 5000, 7000, 0] {
        mixer.release_stream(held);
        held = mixer.prepare_stream(&clip, offset, false);
    }
    assert!(mixer.prepare_stream(&clip, 0, false).is_none(), "there is only one slot");
    streamer.step();
    render(&mut mixer, QUANTUM);
    streamer.step();

    mixer.start(&clip, Start { frame: QUANTUM as u64, ..start(&clip, 0, 1.0, false) }, held);
    assert_eq!(render(&mut mixer, 1000)[0], whole.samples()[0][..1000]);
}

#[test]
fn a_take_whose_data_is_late_keeps_its_place_and_fades_in() {
    let whole = packed(&clip(glides(1, 9000)), OPUS);
    let clip = streamed(&whole, 0);
    let (mut mixer, mut streamer) = live(settings());
    let held = mixer.prepare_stream(&clip, 0, false);
    mixer.start(&clip, start(&clip, 0, 1.0, false), held);
    assert_eq!(peak(&render(&mut mixer, QUANTUM)[0]), 0.0);
    streamer.step();
    let heard = render(&mut mixer, 8 * QUANTUM).remove(0);
    assert!(peak(&heard[..16]) < 0.03);
    assert_eq!(heard[4 * QUANTUM..], whole.samples()[0][5 * QUANTUM..9 * QUANTUM]);
}

/// Plays a clip to its end, and returns the left channel and the errors.
fn play_damaged(clip: Clip) -> (Vec<f32>, Vec<ReadError>) {
    let clip = Arc::new(clip);
    let mut mixer = offline(settings());
    mixer.start(&clip, start(&clip, 0, 1.0, false), None);
    let mut heard = Vec::new();
    let mut errors = Vec::new();
    while heard.len() < clip.frames() {
        heard.extend(render(&mut mixer, QUANTUM).remove(0));
        errors.extend(mixer.next_read_error().map(|(_, error)| error));
    }
    (heard, errors)
}

#[test]
fn a_block_that_fails_its_checksum_is_one_error_and_the_rest_plays_on() {
    let source = clip(glides(1, 400_000));
    let (format, bytes) = packed_bytes(&source, Codec::Pcm16);
    let mut file = Vec::new();
    let mut writer = CheckedWriter::new(&mut file);
    writer.write_all(&bytes).unwrap();
    writer.finish().unwrap();
    file[300_000] ^= 1;

    let whole = Origin::Open(Bytes::memory(file).checked());
    let (heard, errors) = play_damaged(Clip::streamed(format, None, whole).unwrap());
    assert_eq!(errors, [ReadError::Unreadable(ErrorKind::InvalidData)]);
    assert!(peak(&heard[90_000..100_000]) > 0.5);
    assert_eq!(peak(&heard[150_000..151_000]), 0.0);
    assert!(peak(&heard[390_000..]) > 0.5);
}

#[test]
fn blocks_that_would_harm_the_mix_are_refused_in_memory_and_in_a_stream() {
    for codec in [Codec::Float, OPUS] {
        let (format, mut bytes) = packed_bytes(&clip(glides(1, 30_000)), codec);
        bytes[format.head_size(20_000) as usize..].fill(0xFF);
        let bytes = Bytes::memory(bytes);
        assert!(Clip::packed(format.clone(), bytes.clone()).is_err());
        let (heard, errors) =
            play_damaged(Clip::streamed(format, None, Origin::Open(bytes)).unwrap());
        assert_eq!(errors, [ReadError::Changed]);
        assert!(heard.iter().all(|sample| sample.abs() < 1.0));
    }
}

#[test]
fn a_stream_whose_file_has_gone_goes_on_in_its_successor() {
    let successor = packed(&clip(glides(1, 20_000)), OPUS);
    let (format, bytes) = successor.in_memory().unwrap();
    let head = bytes.part(0..format.head_size(5000));
    let gone = Origin::Disk(std::path::Path::new("no such file").into());
    let clip = Clip::streamed(format, Some(head), gone).unwrap();
    assert_eq!(play_damaged(clip.clone()).1, [ReadError::Unreadable(ErrorKind::NotFound)]);

    clip.set_successor(&successor);
    let (heard, errors) = play_damaged(clip);
    assert_eq!(errors, []);
    assert_eq!(heard[..20_000], successor.samples()[0]);
}
