//! Rewrites one point of a curve in a script, and leaves the rest of the text as it is.

use std::ops::Range;

use spirant::tooling::Unit;
use spirant_compiler::{Source, curve_points};

/// A value that has been rounded to a multiple of `step`, which is a power of ten.
#[derive(Clone, Copy)]
pub struct Rounded {
    pub value: f64,
    pub step: f64,
}

/// A script's text, and the place of one point in it. Axis 0 is the point's input, and axis 1 its
/// output.
pub struct PointText {
    text: String,
    /// The bytes of the point's value on each axis.
    values: [Range<usize>; 2],
}

/// The unit of a literal, such as the `MS` of `900MS`.
struct Suffix<'a> {
    spelling: &'a str,
    /// The value of 1 with this suffix, such as 0.001 for milliseconds.
    scale: f64,
}

impl PointText {
    /// Returns `None` unless the text has that curve, with exactly `point_count` points.
    pub fn find(text: &str, curve: &str, point: usize, point_count: usize) -> Option<Self> {
        let source = Source::new(String::new(), String::new(), text);
        let points = curve_points(&source, curve)?;
        // If `Source` has changed the text, its byte offsets do not fit the editor's text.
        if points.len() != point_count || source.text != text {
            return None;
        }
        Some(Self { values: points.get(point)?.clone(), text: source.text })
    }

    /// Only a literal can be moved. A drag leaves a constant or a calculation alone.
    pub fn is_movable(&self, axis: usize) -> bool {
        self.suffix(axis).is_some()
    }

    fn suffix(&self, axis: usize) -> Option<Suffix<'_>> {
        let (digits, spelling) = split_unit(&self.text[self.values[axis].clone()]);
        Unit::read(&digits.replace('_', ""), spelling)?;
        let (scale, _) = Unit::read("1", spelling)?;
        Some(Suffix { spelling, scale })
    }

    /// Returns the whole script with the point moved. An axis with `None` keeps its text.
    pub fn with_values(&self, values: [Option<Rounded>; 2]) -> String {
        let mut text = self.text.clone();
        // The later value is replaced first, so that the bytes of the earlier one stay in place.
        for axis in [1, 0] {
            if let (Some(rounded), Some(suffix)) = (values[axis], self.suffix(axis)) {
                text.replace_range(self.values[axis].clone(), &literal(rounded, &suffix));
            }
        }
        text
    }
}

/// Splits a literal such as `900ms` into its number and its unit.
pub fn split_unit(literal: &str) -> (&str, &str) {
    literal.split_at(literal.trim_end_matches(char::is_alphabetic).len())
}

/// Writes a value with no more decimals than its rounding needs.
fn literal(Rounded { value, step }: Rounded, suffix: &Suffix) -> String {
    let decimals = (-(step / suffix.scale).log10()).round().max(0.0) as usize;
    let padded = format!("{:.decimals$}", value / suffix.scale);

    let mut digits = padded.as_str();
    if digits.contains('.') {
        digits = digits.trim_end_matches('0').trim_end_matches('.');
    }
    if digits == "-0" {
        digits = "0";
    }
    format!("{digits}{}", suffix.spelling)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "// å\ncurve gap { 0 :  900MS ease_in; top: -1.5s } // end\n";

    fn rounded(value: f64, step: f64) -> Option<Rounded> {
        Some(Rounded { value, step })
    }

    fn moved(point: usize, values: [Option<Rounded>; 2]) -> String {
        PointText::find(TEXT, "breathing.gap", point, 2).unwrap().with_values(values)
    }

    #[test]
    fn a_point_keeps_its_unit_and_its_surroundings() {
        assert_eq!(moved(0, [None, rounded(0.41, 0.01)]), TEXT.replace("900", "410"));
        assert_eq!(
            moved(0, [rounded(-0.0, 0.01), rounded(0.0005, 0.0001)]),
            TEXT.replace("900", "0.5")
        );
        assert_eq!(
            moved(1, [rounded(7.0, 1.0), rounded(0.30000000000000004, 0.01)]),
            TEXT.replace("-1.5", "0.3")
        );
    }

    #[test]
    fn a_curve_with_another_number_of_points_is_not_found() {
        assert!(PointText::find(TEXT, "gap", 0, 3).is_none());
    }
}
