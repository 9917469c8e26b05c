//! How decoded files are held, and what clips cost.

use std::io::Cursor;
use std::sync::Arc;

use hound::SampleFormat::{self, Float, Int};
use spirant_audio::{Bytes, Clip, Codec, Decoded, Format, Keep, Origin, decode};

use crate::player::play;
use crate::{CODECS, assert_same, clip, glides, packed, packed_bytes, peak, streamed, tone};

fn wav(
    samples: &[i32],
    channels: u16,
    bits_per_sample: u16,
    sample_format: SampleFormat,
) -> Origin {
    let spec = hound::WavSpec { channels, sample_rate: 48_000, bits_per_sample, sample_format };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for &sample in samples {
        match sample_format {
            Int => writer.write_sample(sample).unwrap(),
            Float => writer.write_sample(sample as f32).unwrap(),
        }
    }
    writer.finalize().unwrap();
    Origin::memory(bytes.into_inner())
}

fn file(name: &str) -> Origin {
    Origin::memory(
        std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap(),
    )
}

fn decoded(origin: &Origin, keep: Keep) -> Decoded {
    decode(origin, keep, 1 << 20).unwrap()
}

/// Five channels that are all alike, and whose downmix passes full scale only in its second half.
fn swelling_surround() -> (Origin, Vec<f32>) {
    let swell = [tone(100.0, 0.1, 30_000), tone(100.0, 0.9, 30_000)].concat();
    let samples: Vec<i32> =
        swell.iter().flat_map(|sample| [(sample * 32_768.0) as i32; 5]).collect();
    (wav(&samples, 5, 16, Int), swell)
}

#[test]
fn only_a_lossless_file_that_is_finer_than_sixteen_bits_is_held_as_floats() {
    let codec = |origin| decoded(&origin, Keep::All).codec;
    for name in ["tone.mp3", "aac.m4a", "pages.ogg", "pages.oga", "channels_3.m4a", "music.opus"] {
        assert_eq!(codec(file(name)), Codec::Pcm16, "{name}");
    }
    assert_eq!(codec(wav(&[1], 1, 8, Int)), Codec::Pcm16);
    assert_eq!(codec(wav(&[1], 1, 24, Int)), Codec::Float);
    assert_eq!(codec(wav(&[1], 1, 32, Float)), Codec::Float);
    // FFmpeg makes ALAC of 24 bits from floats.
    assert_eq!(codec(file("alac.m4a")), Codec::Float);
}

#[test]
fn every_sixteen_bit_value_plays_exactly_and_costs_its_size() {
    let values: Vec<i32> = (-32_768..32_768).collect();
    let origin = wav(&values, 2, 16, Int);
    let clip = Arc::new(decoded(&origin, Keep::All).clip);
    assert!(clip.memory() as f64 <= 1.01 * origin.open().unwrap().size() as f64);

    let side =
        |first| values[first..].iter().step_by(2).map(|&value| value as f32 / 32_768.0).collect();
    assert_same(&play(&clip, 0, 1.0, false, 32_768), &[side(0), side(1)], "16 bits");
}

#[test]
fn a_downmix_over_full_scale_is_not_clipped() {
    let (origin, swell) = swelling_surround();
    let heard = decoded(&origin, Keep::All).clip.samples().remove(0);
    let gain = peak(&heard) / peak(&swell);
    assert!(peak(&heard) > 1.5, "{}", peak(&heard));
    let errors: Vec<f32> = heard.iter().zip(swell).map(|(heard, own)| heard - gain * own).collect();
    assert!(peak(&errors) < 3e-4, "{}", peak(&errors));
}

#[test]
fn a_file_sounds_the_same_whole_streamed_or_streamed_from_what_is_stored() {
    let files = ["pages.ogg", "pages.oga", "tone.mp3", "alac.m4a", "music.opus"].map(file);
    for (index, origin) in files.into_iter().chain([swelling_surround().0]).enumerate() {
        let whole = Arc::new(decoded(&origin, Keep::All).clip);
        let expected = play(&whole, 0, 1.0, false, whole.frames());
        for seconds in [0.0, 0.1] {
            let clip = decoded(&origin, Keep::Head(seconds)).clip;
            assert!(clip.is_streamed());
            let head = clip.in_memory().map(|(format, bytes)| Clip::packed(format, bytes).unwrap());
            assert_eq!(head.is_some(), seconds > 0.0);
            let stored = clip.stored_file().unwrap();
            let reopened = Clip::streamed_from_file(stored, head, origin.clone()).unwrap();
            for clip in [clip, reopened] {
                let heard = play(&Arc::new(clip), 0, 1.0, false, whole.frames());
                assert_same(&heard, &expected, &format!("file {index} with a head of {seconds} s"));
            }
        }
    }
}

#[test]
fn the_part_in_memory_makes_a_clip_of_the_same_samples() {
    for codec in CODECS {
        let whole = packed(&clip(glides(2, 9000)), codec);
        let streamed = streamed(&whole, 2500);
        let (format, bytes) = streamed.in_memory().unwrap();
        let head = Clip::packed(format, bytes).unwrap().samples();
        assert!((2500..3600).contains(&head[0].len()), "{codec:?}: {}", head[0].len());
        assert_same(&head, &streamed.samples(), "the head");
        assert!(whole.samples()[1].starts_with(&head[1]), "{codec:?}");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn a_clip_with_no_head_costs_under_a_hundred_bytes() {
    assert_eq!(streamed(&packed(&clip(glides(1, 9000)), crate::OPUS), 0).memory(), 96);
}

#[test]
fn bytes_that_do_not_fit_their_format_are_refused() {
    for codec in CODECS {
        let (format, bytes) = packed_bytes(&clip(glides(1, 3000)), codec);
        let bytes = Bytes::memory(bytes);
        let cause = |format, bytes| Clip::packed(format, bytes).unwrap_err().to_string();
        assert!(cause(format.clone(), bytes.part(1..u64::MAX)).contains("where it should have"));
        let wrong = [
            (Format { frames: 0, ..format.clone() }, "no audio"),
            (Format { rate: 0, ..format.clone() }, "rate is 0"),
            (Format { channels: 3, ..format.clone() }, "3 channels"),
            (Format { loop_points: 5..3001, ..format.clone() }, "loop 5..3001"),
            (Format { detail: 18, ..format.clone() }, "18 bits of headroom"),
        ];
        for (format, words) in wrong {
            assert!(cause(format.clone(), bytes.clone()).contains(words), "{words}");
            assert!(Clip::streamed(format, None, Origin::Open(bytes.clone())).is_err(), "{words}");
        }
    }
}

#[test]
fn a_stored_file_that_does_not_add_up_is_refused() {
    let origin = file("tone.mp3");
    let stored = decoded(&origin, Keep::Head(0.0)).clip.stored_file().unwrap();
    let cause = |stored, head| {
        Clip::streamed_from_file(stored, head, origin.clone()).unwrap_err().to_string()
    };
    assert!(cause(stored.clone(), Some(clip(glides(1, 9)))).contains("head does not belong"));
    let unordered = spirant_audio::StoredFile { seek_points: Vec::new(), ..stored };
    assert!(cause(unordered, None).contains("out of order"));
}
