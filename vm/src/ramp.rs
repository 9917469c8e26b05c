/// A value that moves in a straight line from one frame to another, and then stays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ramp {
    pub from: f64,
    pub to: f64,
    pub start: u64,
    pub end: u64,
}

impl Ramp {
    pub fn flat(value: f64) -> Self {
        Self { from: value, to: value, start: 0, end: 0 }
    }

    #[inline]
    pub fn at(&self, frame: u64) -> f64 {
        if frame >= self.end {
            return self.to;
        }
        // Signed integers convert to floats in one instruction, and unsigned ones do not.
        let elapsed = frame.saturating_sub(self.start) as i64 as f64;
        let length = self.end.saturating_sub(self.start).clamp(1, i64::MAX as u64) as i64 as f64;
        // The way is taken in halves, because the distance between finite values can be infinite.
        let half = (self.to * 0.5 - self.from * 0.5) * (elapsed / length);
        (self.from + half + half).clamp(self.from.min(self.to), self.from.max(self.to))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_stays_finite_between_the_largest_values() {
        let ramp = Ramp { from: f64::MIN, to: f64::MAX, start: 10, end: 20 };
        assert_eq!([0, 15, 30].map(|frame| ramp.at(frame)), [f64::MIN, 0.0, f64::MAX]);
    }
}
