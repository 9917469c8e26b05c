//! What makes one exhale or inhale unlike the next: its onset, its catches, and its mouth's moves.

use std::f64::consts::PI;

use super::dsp::{Noise, lerp, smoothstep, swell};

/// As many formants as this move by themselves. Higher ones repeat their moves.
const MOVING_FORMANTS: usize = 5;

/// The default is a smooth swell through a mouth that stays still.
#[derive(Clone, Default)]
pub(super) struct Manner {
    /// The share of its length in which it bursts out, and the strength that it has by then.
    onset: Option<(f64, f64)>,
    catches: Vec<Catch>,
    /// For each formant, the share by which it slides from start to end, and bows out between.
    moves: [[f64; 2]; MOVING_FORMANTS],
}

/// A moment in which the throat nearly closes. Its place and width are shares of the length.
#[derive(Clone)]
struct Catch {
    middle: f64,
    width: f64,
    depth: f64,
}

/// A random number from `low` to `high`.
fn between(low: f64, high: f64, noise: &mut Noise) -> f64 {
    lerp(low, high, 0.5 + 0.5 * noise.next())
}

impl Manner {
    /// The two odds are from 0 to 1: that it begins abruptly, and that it has each of two catches.
    pub fn new(seconds: f64, abruptness: f64, catching: f64, noise: &mut Noise) -> Self {
        let onset = (between(0.008, 0.03, noise) / seconds, between(0.55, 0.95, noise));
        let onset = (between(0.0, 1.0, noise) < abruptness && onset.0 < 0.2).then_some(onset);

        let mut catches = Vec::new();
        for (earliest, latest) in [(0.35, 0.5), (0.58, 0.75)] {
            let catch = Catch {
                middle: between(earliest, latest, noise),
                width: (between(0.035, 0.07, noise) / seconds).min(0.14),
                depth: between(0.5, 0.8, noise),
            };
            catches.extend((between(0.0, 1.0, noise) < catching).then_some(catch));
        }
        let moves = std::array::from_fn(|_| [0.14 * noise.next(), 0.05 * noise.next()]);
        Self { onset, catches, moves }
    }

    /// `progress` goes from 0 to 1, and the swell is strongest at `peak`.
    pub fn strength(&self, progress: f64, peak: f64) -> f64 {
        let mut strength = swell(progress, peak);
        if let Some((rise, burst)) = self.onset.filter(|_| progress < peak) {
            strength = lerp(burst, 1.0, strength) * smoothstep((progress / rise).min(1.0));
        }
        for Catch { middle, width, depth } in &self.catches {
            let nearness = (1.0 - (progress - middle).abs() / width).max(0.0);
            strength *= 1.0 - depth * smoothstep(nearness);
        }
        strength
    }

    /// What a formant's frequency is multiplied by.
    pub fn formant_scale(&self, formant: usize, progress: f64) -> f64 {
        let [slide, bow] = self.moves[formant % MOVING_FORMANTS];
        1.0 + slide * (progress - 0.5) + bow * (libm::sin(PI * progress) - 0.6)
    }
}
