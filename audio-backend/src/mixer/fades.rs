//! A take's fade in and fade out. Both are straight lines, worked out from absolute frame numbers.

use crate::units::MAX_QUANTUM;

#[derive(Clone, Default)]
pub(super) struct Fades {
    /// The take's first frame.
    start: u64,
    /// The length of the fade in.
    attack: u64,
    /// The latest fade out, and then the one before it, which applies until the latest begins.
    fade_outs: [Option<FadeOut>; 2],
}

/// A line from `level` on the frame `start` down to 0 on the frame `end`.
#[derive(Clone, Copy)]
struct FadeOut {
    start: u64,
    end: u64,
    level: f64,
}

impl FadeOut {
    fn slope(self) -> f64 {
        -self.level / (self.end - self.start).max(1) as f64
    }

    /// The level on a frame. Before `start`, the line continues upward.
    fn level_at(self, frame: u64) -> f64 {
        -self.slope() * (self.end.max(self.start + 1) as f64 - frame as f64)
    }
}

/// A fade within one quantum.
#[derive(Clone, Copy)]
struct Line {
    first: f32,
    slope: f32,
}

impl Line {
    const FULL: Self = Self { first: 1.0, slope: 0.0 };

    fn level_at(self, index: i32) -> f32 {
        (self.first + self.slope * index as f32).min(1.0)
    }
}

impl Fades {
    pub fn new(start: u64, attack: u64) -> Self {
        Self { start, attack, fade_outs: [None; 2] }
    }

    /// Adds a fade out, which begins at the level that an earlier one has reached by `frame`.
    pub fn fade_out(&mut self, frame: u64, length: u64) {
        let earlier = self.fade_outs[0];
        let level = earlier.map_or(1.0, |earlier| earlier.level_at(frame).clamp(0.0, 1.0));
        let latest = FadeOut { start: frame, end: frame.saturating_add(length), level };
        self.fade_outs = [Some(latest), earlier];
    }

    /// The take's first frame.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The first frame on which a fade out has reached silence, or `u64::MAX` if there is none.
    pub fn end(&self) -> u64 {
        self.fade_outs.iter().flatten().map(|fade| fade.end).min().unwrap_or(u64::MAX)
    }

    /// Whether any fade changes the take from this frame on.
    pub fn are_active_from(&self, frame: u64) -> bool {
        frame - self.start < self.attack || self.fade_outs[0].is_some()
    }

    /// Fades samples that begin on `first_frame`. Where two fades out overlap, the lower applies.
    pub fn apply(&self, samples: &[f32], first_frame: u64) -> [f32; MAX_QUANTUM] {
        let fade_in = self.fade_in_from(first_frame);
        let [latest, earlier] = self.fade_outs.map(|fade| match fade {
            Some(fade) => {
                Line { first: fade.level_at(first_frame) as f32, slope: fade.slope() as f32 }
            }
            None => Line::FULL,
        });

        let mut faded = [0.0; MAX_QUANTUM];
        for ((faded, sample), index) in faded.iter_mut().zip(samples).zip(0_i32..) {
            let fade_out = latest.level_at(index).min(earlier.level_at(index));
            *faded = sample * fade_in.level_at(index) * fade_out;
        }
        faded
    }

    fn fade_in_from(&self, frame: u64) -> Line {
        if self.attack == 0 {
            return Line::FULL;
        }
        let attack = self.attack as f64;
        Line { first: ((frame - self.start) as f64 / attack) as f32, slope: attack.recip() as f32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fade_in_rises_to_full_level_and_is_then_inactive() {
        let fades = Fades::new(10, 4);
        assert_eq!(fades.apply(&[1.0; 6], 10)[..6], [0.0, 0.25, 0.5, 0.75, 1.0, 1.0]);
        assert!(fades.are_active_from(13));
        assert!(!fades.are_active_from(14));
    }

    #[test]
    fn a_quicker_fade_out_takes_over_at_the_level_of_the_first() {
        let mut fades = Fades::new(0, 0);
        fades.fade_out(1, 8);
        fades.fade_out(5, 2);

        assert_eq!(fades.apply(&[1.0; 7], 0)[..7], [1.0, 1.0, 0.875, 0.75, 0.625, 0.5, 0.25]);
        assert_eq!(fades.end(), 7);
    }
}
