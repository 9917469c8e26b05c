//! Predicts the samples that lie beyond a take's first and last frame.
//!
//! The resampler's filter reaches past both ends. If it found silence or a mirror image there, two
//! takes that were cut from one recording would tick where they join. So each end is continued by
//! linear prediction, with a model that Burg's method fits to the samples next to it.

/// How many samples next to an edge the model is fitted to, and how many each prediction reads.
/// With these, a chord is continued about 80 dB below its own level, where a mirror gives 22 dB.
pub(crate) const FITTED: usize = 64;
const ORDER: usize = 12;
/// More than half the longest filter. Further out, a take is silent.
const LONGEST_PREDICTION: usize = 160;
/// A residual with less energy than this is rounding error, and a model gains nothing from it.
const NEGLIGIBLE_ENERGY: f64 = 1e-20;

/// Fills `out` with the samples from the index `first` on, of a take that is `frames` long. `copy`
/// fills a slice from an index on, and is asked only for samples inside the take.
pub(crate) fn copy_with_edges(
    first: i64,
    frames: i64,
    mut copy: impl FnMut(i64, &mut [f32]),
    out: &mut [f32],
) {
    let end = first + out.len() as i64;
    if first >= 0 && end <= frames {
        return copy(first, out);
    }
    out.fill(0.0);
    let inside = first.max(0)..end.min(frames);
    if !inside.is_empty() {
        let part = (inside.start - first) as usize..(inside.end - first) as usize;
        copy(inside.start, &mut out[part]);
    }

    let known = &mut [0.0; FITTED][..frames.min(FITTED as i64) as usize];
    if first < 0 {
        copy(0, known);
        let predicted = predict(known.iter().rev().copied()).take(LONGEST_PREDICTION);
        let predicted = predicted.zip((first..0).rev());
        for (sample, index) in predicted.filter(|&(_, index)| index < end) {
            out[(index - first) as usize] = sample;
        }
    }
    if end > frames {
        copy(frames - known.len() as i64, known);
        let predicted = predict(known.iter().copied()).take(LONGEST_PREDICTION).zip(frames..end);
        for (sample, index) in predicted.filter(|&(_, index)| index >= first) {
            out[(index - first) as usize] = sample;
        }
    }
}

/// Returns the endless samples that follow `known`, which has at most [`FITTED`].
pub(crate) fn predict(known: impl Iterator<Item = f32>) -> impl Iterator<Item = f32> {
    predict_with::<FITTED, ORDER>(known)
}

/// Does what [`predict`] does, with a model of another size.
pub(crate) fn predict_with<const FITTED: usize, const ORDER: usize>(
    known: impl Iterator<Item = f32>,
) -> impl Iterator<Item = f32> {
    let mut samples = [0.0; FITTED];
    let mut count = 0;
    for (sample, value) in samples.iter_mut().zip(known) {
        *sample = f64::from(value);
        count += 1;
    }
    let weights: [f64; ORDER] = fit(samples, count);

    // The newest sample comes first.
    let mut recent = [0.0; ORDER];
    for (recent, &sample) in recent.iter_mut().zip(samples[..count].iter().rev()) {
        *recent = sample;
    }
    std::iter::repeat_with(move || {
        let next: f64 = weights.iter().zip(&recent).map(|(weight, sample)| weight * sample).sum();
        recent.copy_within(..ORDER - 1, 1);
        recent[0] = next;
        // A prediction that dies away must not end in denormal numbers, which are slow.
        if next.abs() < 1e-15 { 0.0 } else { next as f32 }
    })
}

/// Returns the weights by which earlier samples, the newest first, add up to the next. Burg's
/// method keeps every reflection coefficient within 1, so the prediction cannot run away.
fn fit<const FITTED: usize, const ORDER: usize>(
    samples: [f64; FITTED],
    count: usize,
) -> [f64; ORDER] {
    let mut weights = [0.0; ORDER];
    if count < 2 {
        weights[0] = 1.0;
        return weights;
    }

    // What the model so far gets wrong when it predicts forward, and backward.
    let mut forward_errors = samples;
    let mut backward_errors = samples;
    for order in 1..=ORDER.min(count - 1) {
        let forward = &mut forward_errors[order..count];
        let backward = &mut backward_errors[..count - order];
        let mut correlation = 0.0;
        let mut energy = 0.0;
        for (ahead, behind) in forward.iter().zip(backward.iter()) {
            correlation += ahead * behind;
            energy += ahead * ahead + behind * behind;
        }
        if energy < NEGLIGIBLE_ENERGY {
            break;
        }

        let reflection = 2.0 * correlation / energy;
        for (ahead, behind) in forward.iter_mut().zip(backward) {
            let error_ahead = *ahead;
            *ahead -= reflection * *behind;
            *behind -= reflection * error_ahead;
        }
        let earlier = weights;
        for index in 0..order - 1 {
            weights[index] -= reflection * earlier[order - 2 - index];
        }
        weights[order - 1] = reflection;
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    fn window<const LENGTH: usize>(first: i64, take: &[f32]) -> [f32; LENGTH] {
        let mut out = [f32::NAN; LENGTH];
        let copy = |index: i64, out: &mut [f32]| {
            out.copy_from_slice(&take[index as usize..][..out.len()]);
        };
        copy_with_edges(first, take.len() as i64, copy, &mut out);
        out
    }

    #[test]
    fn a_steady_level_goes_on_exactly_however_short_the_take() {
        for frames in [1, 2, 5, 100] {
            assert_eq!(window(-4, &vec![0.5; frames]), [0.5; 110]);
        }
    }

    #[test]
    fn a_chord_goes_on_past_both_ends() {
        let chord = |index: i64| {
            let time = index as f64;
            (0.3 * (0.04 * time).sin() + 0.2 * (0.31 * time + 1.0).sin()) as f32
        };
        let take: Vec<f32> = (0..200).map(chord).collect();
        for (sample, index) in window::<216>(-8, &take).into_iter().zip(-8..) {
            assert!((sample - chord(index)).abs() < 2e-3, "{sample} at {index}");
        }
    }

    #[test]
    fn far_from_a_take_there_is_silence() {
        assert_eq!(window(-400, &[0.5; 9]), [0.0; 3]);
        assert_eq!(window(400, &[0.5; 9]), [0.0; 3]);
    }
}
