//! Offline conversion to another rate, judged with tones.

use std::convert::Infallible;
use std::f64::consts::TAU;
use std::ops::Range;

use spirant_audio::Converter;

/// Pairs of rates, from the commonest to the furthest apart.
const RATES: [(u32, u32); 10] = [
    (44_100, 48_000),
    (48_000, 44_100),
    (96_000, 48_000),
    (48_000, 22_050),
    (8_000, 48_000),
    (48_000, 47_999),
    (44_101, 32_003),
    (192_000, 11_025),
    (1_000, 768_000),
    (768_000, 1_000),
];

/// A tone of so many cycles in `period` frames.
fn tone(cycles: f64, period: usize, frames: usize) -> Vec<f32> {
    let sample = |frame| (TAU * cycles * frame as f64 / period as f64 + 1.0).sin() as f32;
    (0..frames).map(sample).collect()
}

fn convert_channels(converter: &Converter, source: &[Vec<f32>]) -> Vec<Vec<f32>> {
    let mut output = vec![Vec::new(); source.len()];
    let read = |range: Range<usize>| {
        Ok::<_, Infallible>(source.iter().map(|samples| samples[range.clone()].into()).collect())
    };
    let Ok(()) = converter.run(read, |piece| {
        for (output, piece) in output.iter_mut().zip(piece) {
            output.extend_from_slice(piece);
        }
        Ok(())
    });
    assert_eq!(output[0].len(), converter.frames());
    output
}

fn convert(converter: &Converter, source: &[f32]) -> Vec<f32> {
    convert_channels(converter, &[source.into()]).remove(0)
}

fn convert_whole((from, to): (u32, u32), source: &[f32]) -> Vec<f32> {
    convert(&Converter::new(from, to, source.len(), 0..source.len()), source)
}

/// The largest difference, in dB of full scale.
fn difference(left: &[f32], right: &[f32]) -> f32 {
    assert_eq!(left.len(), right.len());
    let errors = left.iter().zip(right).map(|(left, right)| (left - right).abs());
    20.0 * errors.max_by(f32::total_cmp).unwrap().log10()
}

/// How many source frames make `frames` at the lower rate.
fn source_length((from, to): (u32, u32), frames: usize) -> usize {
    frames * from as usize / from.min(to) as usize
}

#[test]
fn tones_keep_their_level_and_phase_and_gain_nothing() {
    for rates in RATES {
        let frames = source_length(rates, 400);
        for share_of_nyquist in [0.0, 0.03, 0.41, 0.8, 0.88, 0.91, 0.97] {
            let cycles = 200.0 * share_of_nyquist;
            let output = convert_whole(rates, &tone(cycles, frames, frames));
            let middle = output.len() / 4..output.len() * 3 / 4;
            let ideal = &tone(cycles, output.len(), output.len())[middle.clone()];
            let output = &output[middle];

            let dot = |left: &[f32], right: &[f32]| -> f64 {
                left.iter().zip(right).map(|(&left, &right)| f64::from(left * right)).sum()
            };
            let gain = (dot(output, ideal) / dot(ideal, ideal)) as f32;
            let case = format!("{rates:?} at {share_of_nyquist}");
            if share_of_nyquist <= 0.91 {
                assert!((20.0 * gain.log10()).abs() < 0.05, "a gain of {gain} for {case}");
            }
            let scaled: Vec<f32> = ideal.iter().map(|sample| sample * gain).collect();
            let rest = difference(output, &scaled);
            assert!(rest < -110.0, "{rest} dB for {case}");
        }
    }
}

#[test]
fn tones_above_the_new_nyquist_frequency_vanish() {
    for rates in RATES.into_iter().filter(|(from, to)| from > to) {
        let frames = source_length(rates, 400);
        let highest = frames as f64 / 2.0;
        for cycles in [200.0, 200.3, 200.7, 201.5, 204.0, 100.0 + highest / 2.0, highest] {
            let output = convert_whole(rates, &tone(f64::min(cycles, highest), frames, frames));
            let alias = difference(&output[100..300], &[0.0; 200]);
            assert!(alias < -110.0, "{alias} dB for {rates:?} at {cycles}");
        }
    }
}

#[test]
fn a_long_take_comes_in_small_pieces_that_join() {
    let source = [tone(9_000.3, 300_001, 300_001), tone(70_000.0, 300_001, 300_001)];
    let converter = Converter::new(44_100, 48_000, 300_001, 0..300_001);
    let output = convert_channels(&converter, &source);
    assert_eq!(converter.frames(), 326_532);
    assert!(difference(&output[0], &tone(9_000.3, 326_532, 326_532)) < -80.0);
    assert!(difference(&output[1], &tone(70_000.0, 326_532, 326_532)) < -110.0);

    let read = |range: Range<usize>| {
        assert!(range.len() < 17_000);
        Ok(vec![vec![0.0; range.len()]])
    };
    assert_eq!(converter.run(read, |piece| Err(piece[0].len())), Err(16_384));
}

/// So many partials that prediction cannot continue them.
fn chord(period: usize, frames: usize) -> Vec<f32> {
    let partials: Vec<_> = (1..=30).map(|n| tone(f64::from(n * 13), period, frames)).collect();
    let sample = |frame| partials.iter().map(|partial| partial[frame] / 30.0).sum();
    (0..frames).map(sample).collect()
}

#[test]
fn a_take_that_loops_whole_stays_seamless() {
    for rates in RATES.into_iter().take(8) {
        let frames = source_length(rates, 1_003);
        let output = convert_whole(rates, &chord(frames, frames));
        let error = difference(&output, &chord(output.len(), output.len()));
        assert!(error < -110.0, "{error} dB for {rates:?}");
    }
}

#[test]
fn an_inner_loop_stays_seamless_whatever_lies_around_it() {
    for rates @ (from, to) in RATES.into_iter().take(8) {
        for tail in [0, 777] {
            let period = source_length(rates, 1_003);
            let source = [vec![0.9; 501], chord(period, period), vec![-0.9; tail]].concat();
            let converter = Converter::new(from, to, source.len(), 501..501 + period);
            let looped = &convert(&converter, &source)[converter.loop_points()];
            let error = difference(looped, &chord(looped.len(), looped.len()));
            assert!(error < -110.0, "{error} dB for {rates:?}");
        }
    }
}

#[test]
fn a_loop_of_one_cycle_is_seamless_and_is_entered_and_left_smoothly() {
    let converter = Converter::new(44_100, 48_000, 4_410, 1_000..1_050);
    let output = convert(&converter, &tone(1.0, 50, 4_410));
    assert_eq!(converter.loop_points(), 1_088..1_142);
    assert!(difference(&output[..1_088], &tone(20.0, 1_088, 1_088)) < -80.0);
    assert!(difference(&output[1_088..1_142], &tone(1.0, 54, 54)) < -110.0);
    assert!(difference(&output[1_142..], &tone(67.2, 3_658, 3_658)) < -80.0);
}

#[test]
fn a_tone_that_is_cut_off_does_not_ring_at_either_end() {
    for rates in RATES.into_iter().take(8) {
        for cycles in [7.4, 45.3, 210.6] {
            let frames = source_length(rates, 1_000);
            let output = convert_whole(rates, &tone(cycles, frames, frames));
            let error = difference(&output, &tone(cycles, output.len(), output.len()));
            assert!(error < -70.0, "{error} dB for {rates:?} at {cycles}");
        }
    }
}

#[test]
fn an_attack_does_not_ring_in_the_silence_at_the_end() {
    for (silence, loop_points) in [(0, 0..4_410), (9, 0..4_410), (0, 0..4_409)] {
        let mut source = vec![0.0; 4_410];
        source[silence..][..100].fill(1.0);
        let output = convert(&Converter::new(44_100, 48_000, 4_410, loop_points), &source);
        assert_eq!(output[4_000..], [0.0; 800]);
    }
}

#[test]
fn the_shortest_takes_and_loops_keep_their_length_order_and_level() {
    for (from, to) in [(44_100, 48_000), (48_000, 44_100), (48_000, 8_000), (8_000, 44_100)] {
        for frames in 1..8 {
            for (start, end) in (1..=frames).flat_map(|end| (0..end).map(move |start| (start, end)))
            {
                let converter = Converter::new(from, to, frames, start..end);
                let exact = frames as f64 * f64::from(to) / f64::from(from);
                assert_eq!(converter.frames(), (exact.round() as usize).max(1));
                assert!(!converter.loop_points().is_empty());
                assert_eq!(converter.map_frame(0), 0);
                assert_eq!(converter.map_frame(start), converter.loop_points().start);
                assert_eq!(converter.map_frame(end), converter.loop_points().end);
                assert_eq!(converter.map_frame(frames), converter.frames());
                assert!((0..frames + 3).map(|frame| converter.map_frame(frame)).is_sorted());

                let output = convert(&converter, &vec![0.5; frames]);
                assert!(difference(&output, &vec![0.5; output.len()]) < -110.0);
            }
        }
    }
}

#[test]
fn a_marker_stays_on_its_click() {
    let mut source = vec![0.0; 30_011];
    source[20_000] = 1.0;
    for (from, to) in RATES.into_iter().take(8) {
        let converter = Converter::new(from, to, source.len(), 1_234..25_001);
        let output = convert(&converter, &source);
        let peak = (0..output.len()).max_by(|&a, &b| output[a].total_cmp(&output[b]));
        assert_eq!(peak, Some(converter.map_frame(20_000)));
    }
}

#[test]
fn the_same_rate_changes_nothing() {
    let source = tone(19_999.0, 40_000, 40_000);
    let converter = Converter::new(48_000, 48_000, 40_000, 7..39_000);
    assert_eq!(convert(&converter, &source), source);
    assert_eq!(converter.loop_points(), 7..39_000);
}

#[test]
fn every_platform_gives_the_same_bits() {
    let source: Vec<f32> = (0..2_000).map(|frame| (frame * frame % 257) as f32 / 256.0).collect();
    let output = convert_whole((44_100, 48_000), &source);
    let bytes: Vec<u8> = output.iter().flat_map(|sample| sample.to_le_bytes()).collect();
    assert_eq!(xxhash_rust::xxh3::xxh3_64(&bytes), 148_011_589_097_341_310);
}
