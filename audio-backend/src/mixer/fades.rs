//! A take's fades. All are straight lines, worked out from absolute frame numbers.

use super::settings::{FadeOut, Start};
use crate::units::MAX_QUANTUM;

#[derive(Clone, Default)]
pub(super) struct Fades {
    /// The take's first frame in the mixer.
    start: u64,
    /// The first frame from which the fades in change nothing.
    risen_at: u64,
    /// The latest fade out, and then the one before it, which applies until the latest begins.
    fade_outs: [Option<FadeOut>; 2],
    /// The length of the take's own attack, and how much of it was over by `start`.
    attack: u64,
    attack_elapsed: u64,
    /// The length of the fade with which a take enters the mixer in mid-play.
    fade_in: u64,
}

/// A fade within one quantum. Where it would be above 1, it is 1.
#[derive(Clone, Copy)]
struct Line {
    first: f32,
    slope: f32,
}

impl Line {
    const FULL: Self = Self { first: 1.0, slope: 0.0 };

    /// A fade in of `length` frames, of which `elapsed` are over.
    fn rising(elapsed: u64, length: u64) -> Self {
        if length == 0 {
            return Self::FULL;
        }
        let length = length as f64;
        Self { first: (elapsed as f64 / length) as f32, slope: length.recip() as f32 }
    }

    /// A fade out as it is from `frame` on. Before its start, the line continues upward.
    fn falling(fade: Option<FadeOut>, frame: u64) -> Self {
        let Some(FadeOut { start, frames, level }) = fade else { return Self::FULL };
        let frames = frames.max(1);
        let slope = -level / frames as f64;
        let frames_left = start.saturating_add(frames) as f64 - frame as f64;
        Self { first: (-slope * frames_left) as f32, slope: slope as f32 }
    }

    fn level_at(self, index: i32) -> f32 {
        (self.first + self.slope * index as f32).min(1.0)
    }
}

impl Fades {
    pub fn new(start: &Start) -> Self {
        let Start { frame, attack, attack_elapsed, fade_in, .. } = *start;
        Self {
            start: frame,
            risen_at: frame.saturating_add(fade_in.max(attack.saturating_sub(attack_elapsed))),
            fade_outs: [None; 2],
            attack,
            attack_elapsed,
            fade_in,
        }
    }

    pub fn add_fade_out(&mut self, fade: FadeOut) {
        self.fade_outs = [Some(fade), self.fade_outs[0]];
    }

    /// The take's first frame.
    pub fn start(&self) -> u64 {
        self.start
    }

    /// The first frame on which a fade out has reached silence, or `u64::MAX` if there is none.
    pub fn end(&self) -> u64 {
        let ends = self.fade_outs.iter().flatten();
        ends.map(|fade| fade.start.saturating_add(fade.frames)).min().unwrap_or(u64::MAX)
    }

    /// Whether any fade changes the take from this frame on.
    pub fn are_active_from(&self, frame: u64) -> bool {
        frame < self.risen_at || self.fade_outs[0].is_some()
    }

    /// The level that the attack and the fades out give on a frame.
    pub fn level_at(&self, frame: u64) -> f32 {
        lowest(self.envelope_from(frame.max(self.start)), 0)
    }

    /// Fades samples that begin on `first_frame`.
    pub fn apply(&self, samples: &[f32], first_frame: u64) -> [f32; MAX_QUANTUM] {
        let fade_in = Line::rising(first_frame - self.start, self.fade_in);
        let envelope = self.envelope_from(first_frame);

        let mut faded = [0.0; MAX_QUANTUM];
        for ((faded, sample), index) in faded.iter_mut().zip(samples).zip(0_i32..) {
            *faded = sample * fade_in.level_at(index) * lowest(envelope, index);
        }
        faded
    }

    fn envelope_from(&self, frame: u64) -> [Line; 3] {
        let attack = Line::rising(frame - self.start + self.attack_elapsed, self.attack);
        let [latest, earlier] = self.fade_outs.map(|fade| Line::falling(fade, frame));
        [attack, latest, earlier]
    }
}

/// A fade out begins at the level that the take has then, so the lowest line is the one in force.
fn lowest([attack, latest, earlier]: [Line; 3], index: i32) -> f32 {
    attack.level_at(index).min(latest.level_at(index)).min(earlier.level_at(index)).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attack_rises_to_full_level_and_is_then_inactive() {
        let fades = Fades::new(&Start { frame: 10, attack: 4, ..Start::default() });
        assert_eq!(fades.apply(&[1.0; 6], 10)[..6], [0.0, 0.25, 0.5, 0.75, 1.0, 1.0]);
        assert!(fades.are_active_from(13));
        assert!(!fades.are_active_from(14));
    }

    #[test]
    fn a_take_that_returns_in_its_attack_fades_in_to_where_that_has_come() {
        let start = Start { attack: 8, attack_elapsed: 2, fade_in: 2, ..Start::default() };
        assert_eq!(Fades::new(&start).apply(&[1.0; 4], 0)[..4], [0.0, 0.1875, 0.5, 0.625]);
    }

    #[test]
    fn a_fade_out_ends_an_attack() {
        let mut fades = Fades::new(&Start { attack: 8, ..Start::default() });
        fades.add_fade_out(FadeOut { start: 2, frames: 4, level: 0.25 });
        assert_eq!(fades.apply(&[1.0; 6], 0)[..6], [0.0, 0.125, 0.25, 0.1875, 0.125, 0.0625]);
    }

    #[test]
    fn a_quicker_fade_out_takes_over_from_the_first() {
        let mut fades = Fades::new(&Start::default());
        fades.add_fade_out(FadeOut { start: 1, frames: 8, level: 1.0 });
        fades.add_fade_out(FadeOut { start: 5, frames: 2, level: 0.5 });

        assert_eq!(fades.apply(&[1.0; 7], 0)[..7], [1.0, 1.0, 0.875, 0.75, 0.625, 0.5, 0.25]);
        assert_eq!(fades.end(), 7);
    }
}
