//! Rewrites one point of a curve, and nothing else of its text.

use std::ops::Range;

use spirant_compiler::{Source, curve_points};
use spirant_vm::program::Unit;

/// A script, and where in it one point's two values are.
pub struct PointText {
    text: String,
    values: [Range<usize>; 2],
}

impl PointText {
    /// `None` unless the curve is there, with `count` points.
    pub fn find(text: &str, curve: &str, point: usize, count: usize) -> Option<Self> {
        let source = Source::new(String::new(), String::new(), text);
        let points = curve_points(&source, curve)
            .filter(|points| points.len() == count && source.text == text)?;
        Some(Self { values: points.get(point)?.clone(), text: source.text })
    }

    /// Its unit as it is spelt, and what 1 of that is. `None` for a constant or a sum, which a drag leaves alone.
    fn suffix(&self, axis: usize) -> Option<(&str, f64)> {
        let written = &self.text[self.values[axis].clone()];
        let (digits, suffix) =
            written.split_at(written.trim_end_matches(char::is_alphabetic).len());
        Unit::read(&digits.replace('_', ""), suffix)
            .and(Unit::read("1", suffix))
            .map(|(one, _)| (suffix, one))
    }

    pub fn is_movable(&self, axis: usize) -> bool {
        self.suffix(axis).is_some()
    }

    /// The whole script. Each value comes with the step to which it was rounded.
    pub fn moved(&self, to: [Option<(f64, f64)>; 2]) -> String {
        let mut text = self.text.clone();
        for axis in [1, 0] {
            if let Some(((value, step), (suffix, one))) = to[axis].zip(self.suffix(axis)) {
                let digits = format!(
                    "{:.*}",
                    (-(step / one).log10()).round().max(0.0) as usize,
                    value / one
                );
                let short = if digits.contains('.') {
                    digits.trim_end_matches('0').trim_end_matches('.')
                } else {
                    &digits
                };
                text.replace_range(
                    self.values[axis].clone(),
                    &format!("{}{suffix}", if short == "-0" { "0" } else { short }),
                );
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_keeps_its_unit_and_its_surroundings() {
        let text = "// å\ncurve gap { 0 :  900MS ease_in; top: -1.5s } // end\n";
        let moved = |point, to| PointText::find(text, "breathing.gap", point, 2).unwrap().moved(to);
        assert_eq!(moved(0, [None, Some((0.41, 0.01))]), text.replace("900", "410"));
        assert_eq!(
            moved(0, [Some((-0.0, 0.01)), Some((0.0005, 0.0001))]),
            text.replace("900", "0.5")
        );
        assert_eq!(
            moved(1, [Some((7.0, 1.0)), Some((0.30000000000000004, 0.01))]),
            text.replace("-1.5", "0.3")
        );
        assert!(PointText::find(text, "gap", 0, 3).is_none());
    }
}
