//! The seams of packed loops.

use std::ops::Range;
use std::sync::Arc;

use spirant_audio::{Clip, Codec};

use crate::player::play;
use crate::{CODECS, OPUS, assert_same, clip, glides, packed, peak, signal_to_noise, tone};

fn looped(mut source: Clip, points: Range<usize>) -> Arc<Clip> {
    assert!(source.set_loop_points(points));
    Arc::new(source)
}

/// The largest error within `frames`, and the largest step in the error, which is heard as a tick.
fn worst(error: &[f32], frames: Range<usize>) -> [f32; 2] {
    let error = &error[frames];
    let steps: Vec<f32> = error.windows(2).map(|pair| pair[1] - pair[0]).collect();
    [peak(error), peak(&steps)]
}

#[test]
fn a_seam_has_no_more_noise_than_the_rest_of_its_loop() {
    for codec in [Codec::Adpcm, Codec::Opus { bitrate: 24 }, OPUS, Codec::Opus { bitrate: 128 }] {
        for period in [25.0, 100.0, 500.0] {
            // The first is the whole clip, and the last is short enough to be copied.
            for points in [0..50_000, 20_123..40_123, 30_000..35_000] {
                let source = looped(clip(vec![tone(period, 0.5, 50_000)]), points.clone());
                let frames = points.end + 2 * points.len() + 1000;
                let heard = play(&packed(&source, codec), 0, 1.0, true, frames).remove(0);
                let expected = tone(period, 0.5, frames);
                let error: Vec<f32> =
                    heard.iter().zip(expected).map(|(one, other)| one - other).collect();

                let usual = worst(&error, 2000..points.end - 1000);
                for pass in 0..3 {
                    let seam = points.end + pass * points.len();
                    let found = worst(&error, seam - 1000..seam + 1000);
                    let case = format!("{codec:?}, period {period}, loop {points:?}, pass {pass}");
                    assert!(found[0] <= 2.0 * usual[0], "{case}: {found:?} against {usual:?}");
                    assert!(found[1] <= 2.0 * usual[1], "{case}: {found:?} against {usual:?}");
                }
            }
        }
    }
}

#[test]
fn loops_of_any_length_play_as_their_decoded_samples_do() {
    for codec in CODECS {
        for points in [0..9000, 1023..1025, 700..701, 744..1044, 5000..8191] {
            let packed = packed(&looped(clip(glides(2, 9000)), points.clone()), codec);
            let plain = looped(clip(packed.samples()), points.clone());
            for speed in [1.0, 1.07, 30.0] {
                let frames = (30_000.0 / speed) as usize;
                let [heard, expected] =
                    [&packed, &plain].map(|clip| play(clip, 0, speed, true, frames));
                let case = format!("{codec:?}, loop {points:?}, at {speed}");
                if codec == OPUS {
                    // These loops jump at their seams, which Opus smooths.
                    let ratio = signal_to_noise(&expected[0], &heard[0]);
                    assert!(ratio > 10.0, "{case}: {ratio} dB");
                } else {
                    assert_same(&heard, &expected, &case);
                }
            }
        }
    }
}
