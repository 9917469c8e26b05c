//! How often each take is really picked, when recent picks are avoided.

/// Beyond this many steps the sum is skipped. A bucket that large is little bent by what it avoids.
const MOST_WORK: usize = 20_000_000;

/// The real shares in words, if avoiding at least doubles one of them.
pub(super) fn distortion<'a>(
    weights: &[f64],
    avoid: usize,
    name: impl Fn(usize) -> &'a str,
) -> Option<String> {
    let mut distinct = weights.to_vec();
    distinct.sort_by(f64::total_cmp);
    distinct.dedup();
    if avoid == 0 || distinct.len() < 2 || distinct.len() * weights.len() * avoid > MOST_WORK {
        return None;
    }
    let (real, total) = (real_shares(weights, &distinct, avoid), weights.iter().sum::<f64>());
    if real[0] < 2.0 * distinct[0] / total - 1e-9 {
        return None;
    }
    let describe = |(&weight, share): (&f64, f64)| {
        let mut alike = (0..weights.len()).filter(|&index| weights[index] == weight);
        let (first, others) = (name(alike.next().unwrap_or(0)), alike.count());
        let who = if others == 0 {
            format!("`{first}` gets")
        } else {
            format!("`{first}` and {others} more each get")
        };
        format!("{who} {}, not {}", percent(share), percent(weight / total))
    };
    Some(distinct.iter().zip(real).take(4).map(describe).collect::<Vec<_>>().join("; "))
}

fn percent(share: f64) -> String {
    format!("{:.*}%", if share < 0.01 { 2 } else { 0 }, share * 100.0)
}

/// In the long run, a run of `avoid + 1` picks comes up in proportion to the product of its weights. So a
/// take's share follows its weight times the sum of all products of `avoid` other weights.
fn real_shares(weights: &[f64], distinct: &[f64], avoid: usize) -> Vec<f64> {
    // In logarithms, since the products overflow.
    let add = |a: f64, b: f64| {
        if a.min(b) == f64::NEG_INFINITY {
            a.max(b)
        } else {
            a.max(b) + libm::log1p(libm::exp(-(a - b).abs()))
        }
    };
    let score = |&own: &f64| {
        let mut sums = vec![f64::NEG_INFINITY; avoid + 1];
        sums[0] = 0.0;
        let skipped = weights.iter().position(|&weight| weight == own);
        for (_, &weight) in weights.iter().enumerate().filter(|&(index, _)| Some(index) != skipped)
        {
            let weight = libm::log(weight);
            (1..=avoid)
                .rev()
                .for_each(|size| sums[size] = add(sums[size], sums[size - 1] + weight));
        }
        libm::log(own) + sums[avoid]
    };
    let scores: Vec<f64> = distinct.iter().map(score).collect();
    let total = weights
        .iter()
        .map(|weight| scores[distinct.partition_point(|known| known < weight)])
        .fold(f64::NEG_INFINITY, add);
    scores.iter().map(|score| libm::exp(score - total)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_match_the_chain_worked_by_hand() {
        // With weights 1, 4, 4 and no repeats, the pairs weigh 4, 4 and 16, so the light take has 8 of 48.
        let shares = real_shares(&[1.0, 4.0, 4.0], &[1.0, 4.0], 1);
        assert!((shares[0] - 1.0 / 6.0).abs() < 1e-12 && (shares[1] - 5.0 / 12.0).abs() < 1e-12);
    }

    #[test]
    fn only_a_doubled_share_is_reported() {
        assert_eq!(distortion(&[1.0, 4.0, 4.0], 1, |_| "a"), None);
        assert_eq!(
            distortion(&[1.0, 3.0], 1, |index| ["a", "b"][index]).unwrap(),
            "`a` gets 50%, not 25%; `b` gets 50%, not 75%"
        );
    }
}
