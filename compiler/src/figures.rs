//! Writes figures that a message compares.

/// A `f64` has no more digits than this that tell two ordinary figures apart.
const MAX_DECIMALS: usize = 17;

/// Rounds two figures to `decimals` places, or to as many more as it takes to show that they
/// differ.
pub fn told_apart(figures: [f64; 2], decimals: usize) -> [String; 2] {
    let rounded = |decimals: usize| figures.map(|figure| format!("{figure:.decimals$}"));
    // The texts are compared as numbers, because `-0.0` and `0.0` are alike to a reader.
    let differ = |[first, second]: &[String; 2]| first.parse::<f64>() != second.parse::<f64>();
    (decimals..=MAX_DECIMALS).map(rounded).find(differ).unwrap_or_else(|| rounded(decimals))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_get_more_decimals_only_if_they_need_them() {
        assert_eq!(told_apart([1.8, 1.5], 2), ["1.80", "1.50"]);
        assert_eq!(told_apart([1.8, 1.799], 2), ["1.800", "1.799"]);
        assert_eq!(told_apart([-0.001, 0.001], 1), ["-0.001", "0.001"]);
        assert_eq!(told_apart([1.8, 1.8], 2), ["1.80", "1.80"]);
    }
}
