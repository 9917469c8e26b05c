use super::kind::Unit;
use crate::math::{amplitude, decibels};

#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    pub name: String,
    pub x: Unit,
    pub y: Unit,
    /// The points are in rising order of `x`.
    pub points: Vec<Point>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
    /// The shape of the curve from here to the next point.
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Straight,
    Step,
    EaseIn,
    EaseOut,
    SCurve,
    EqualPower,
}

impl Curve {
    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        if x.is_nan() {
            return x;
        }
        let is_passed = |point: &Point| point.x <= x;
        let next = match &self.points[..] {
            few if few.len() <= 8 => few.iter().filter(|point| is_passed(point)).count(),
            many => many.partition_point(is_passed),
        };
        match (self.points.get(next.wrapping_sub(1)), self.points.get(next)) {
            (Some(from), Some(to)) if x > from.x => self.between(from, to, x),
            (Some(only), _) | (None, Some(only)) => only.y,
            (None, None) => 0.0,
        }
    }

    #[inline]
    fn between(&self, from: &Point, to: &Point, x: f64) -> f64 {
        if from.shape == Shape::Straight && self.x != Unit::Freq && self.y != Unit::Freq {
            return from.y + (to.y - from.y) * ((x - from.x) / (to.x - from.x));
        }
        self.shaped_between(from, to, x)
    }

    fn shaped_between(&self, from: &Point, to: &Point, x: f64) -> f64 {
        let along = match self.x {
            Unit::Freq => libm::log2(x / from.x) / libm::log2(to.x / from.x),
            _ => (x - from.x) / (to.x - from.x),
        };
        let share = match from.shape {
            Shape::Straight => along,
            Shape::Step => return from.y,
            Shape::EaseIn => along * along,
            Shape::EaseOut => along * (2.0 - along),
            Shape::SCurve => along * along * (3.0 - 2.0 * along),
            Shape::EqualPower => {
                let [low, high] = [from.y, to.y].map(amplitude).map(|level| level * level);
                return decibels(libm::sqrt(low + (high - low) * along));
            }
        };
        match self.y {
            Unit::Freq => from.y * libm::pow(to.y / from.y, share),
            _ => from.y + (to.y - from.y) * share,
        }
    }
}
