//! How often each take of a bucket is really picked, when recent picks are avoided.

use crate::figures::told_apart;

/// The shares are not worked out if that takes more steps than this. In a bucket that large,
/// avoiding a few takes changes them little.
const MAX_STEPS: usize = 20_000_000;

/// The message tells of at most this many different weights, the lightest first.
const MAX_DESCRIBED_WEIGHTS: usize = 4;

/// Describes the real shares, if avoiding recent picks at least doubles the smallest of them.
/// `name` gives the name of the take with an index in `weights`.
pub fn describe_distortion<'a>(
    weights: &[f64],
    avoid: usize,
    name: impl Fn(usize) -> &'a str,
) -> Option<String> {
    let mut distinct = weights.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    if avoid == 0 || distinct.len() < 2 || distinct.len() * weights.len() * avoid > MAX_STEPS {
        return None;
    }

    let shares = real_shares(weights, &distinct, avoid);
    let total: f64 = weights.iter().sum();
    if shares[0] < 2.0 * distinct[0] / total - 1e-9 {
        return None;
    }

    let mut descriptions = Vec::new();
    for (&weight, share) in distinct.iter().zip(shares).take(MAX_DESCRIBED_WEIGHTS) {
        let mut takes = (0..weights.len()).filter(|&index| weights[index] == weight);
        let first = name(takes.next().unwrap_or(0));
        let subject = match takes.count() {
            0 => format!("`{first}` gets"),
            others => format!("`{first}` and {others} more each get"),
        };
        descriptions.push(format!("{subject} {}", compare(share, weight / total)));
    }
    Some(descriptions.join("; "))
}

/// Writes a real share beside the one that its weight asks for.
fn compare(real: f64, asked: f64) -> String {
    let decimals = |share: f64| if share < 0.01 { 2 } else { 0 };
    let percents = [real, asked].map(|share| share * 100.0);
    let [real_text, asked_text] = told_apart(percents, decimals(real.min(asked)));
    if (real - asked).abs() <= asked * 1e-9 {
        return format!("{:.*}%, as asked", decimals(asked), percents[1]);
    }
    format!("{real_text}%, not {asked_text}%")
}

/// The long-run share of a take of each of the `distinct` weights, which are sorted.
///
/// A run of `avoid + 1` different picks comes up in proportion to the product of their weights. So
/// a take's share follows its weight times the sum of all products of `avoid` other weights. The
/// sums are kept as logarithms, because the products would overflow.
fn real_shares(weights: &[f64], distinct: &[f64], avoid: usize) -> Vec<f64> {
    let scores: Vec<f64> = distinct.iter().map(|&own| log_score(weights, own, avoid)).collect();
    let mut total = f64::NEG_INFINITY;
    for weight in weights {
        total = log_add(total, scores[distinct.partition_point(|known| known < weight)]);
    }
    scores.iter().map(|score| libm::exp(score - total)).collect()
}

/// The logarithm of `own` times the sum of all products of `avoid` of the other weights.
fn log_score(weights: &[f64], own: f64, avoid: usize) -> f64 {
    let own_index = weights.iter().position(|&weight| weight == own);
    // `sums[size]` covers all products of `size` of the weights that have been visited.
    let mut sums = vec![f64::NEG_INFINITY; avoid + 1];
    sums[0] = 0.0;
    for (index, &weight) in weights.iter().enumerate() {
        if Some(index) == own_index {
            continue;
        }
        let log_weight = libm::log(weight);
        for size in (1..=avoid).rev() {
            sums[size] = log_add(sums[size], sums[size - 1] + log_weight);
        }
    }
    libm::log(own) + sums[avoid]
}

/// Adds two numbers that are given, like the result, as logarithms.
fn log_add(a: f64, b: f64) -> f64 {
    if a.min(b) == f64::NEG_INFINITY {
        return a.max(b);
    }
    a.max(b) + libm::log1p(libm::exp(-(a - b).abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_match_a_worked_example() {
        // With weights 1, 4 and 4 and no repeats, the pairs weigh 4, 4 and 16. Each pair holds two
        // takes, so the light take has 8 of 48.
        let shares = real_shares(&[1.0, 4.0, 4.0], &[1.0, 4.0], 1);
        assert!((shares[0] - 1.0 / 6.0).abs() < 1e-12);
        assert!((shares[1] - 5.0 / 12.0).abs() < 1e-12);
    }

    #[test]
    fn shares_that_differ_look_different() {
        assert_eq!(compare(0.332, 0.334), "33.2%, not 33.4%");
        assert_eq!(compare(0.000_02, 0.000_01), "0.002%, not 0.001%");
        assert_eq!(compare(0.25, 0.25), "25%, as asked");
    }

    #[test]
    fn only_a_doubled_share_is_reported() {
        assert_eq!(describe_distortion(&[1.0, 4.0, 4.0], 1, |_| "a"), None);
        assert_eq!(
            describe_distortion(&[1.0, 3.0], 1, |index| ["a", "b"][index]).unwrap(),
            "`a` gets 50%, not 25%; `b` gets 50%, not 75%"
        );
    }
}
