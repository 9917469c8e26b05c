//! One state-variable filter for sixteen channels. It is plain code, which each instruction set compiles for itself.

use std::f32::consts::SQRT_2;

pub(crate) const FILTER_LANES: usize = 16;
/// State below this is flushed by hand. It takes more frames than these to fall from there to a denormal.
const INAUDIBLE: f32 = 1e-9;
const FRAMES_PER_FLUSH: usize = 32;

pub(crate) type Lanes = [f32; FILTER_LANES];

/// A lane whose cutoff is 0 and that is no low-pass lets all through.
#[derive(Default)]
pub(crate) struct Section {
    /// As tangents, at the first frame and after the last.
    pub cutoffs: [Lanes; 2],
    pub is_lowpass: [bool; FILTER_LANES],
    pub state: [Lanes; 2],
}

#[inline(always)]
fn lanes(value: impl Fn(usize) -> f32) -> Lanes {
    let mut lanes = [0.0; FILTER_LANES];
    lanes.iter_mut().enumerate().for_each(|(index, lane)| *lane = value(index));
    lanes
}

/// What the first state loses of itself, what each passes to the other, and what the second gains of the input.
#[inline(always)]
fn coefficients(cutoff: &Lanes) -> [Lanes; 3] {
    let passed = lanes(|lane| 2.0 * cutoff[lane] / (1.0 + cutoff[lane] * (cutoff[lane] + SQRT_2)));
    [
        lanes(|lane| passed[lane] * (cutoff[lane] + SQRT_2)),
        passed,
        lanes(|lane| passed[lane] * cutoff[lane]),
    ]
}

impl Section {
    #[inline(always)]
    pub(super) fn run(&mut self, frames: &mut [Lanes]) {
        if self.cutoffs[0] == self.cutoffs[1] && self.is_lowpass == [true; FILTER_LANES] {
            self.run_as::<true>(frames);
        } else {
            self.run_as::<false>(frames);
        }
    }

    /// The coefficients move in a straight line. No set of them lets the state grow, so none between two does.
    #[inline(always)]
    fn run_as<const STEADY_LOWPASS: bool>(&mut self, frames: &mut [Lanes]) {
        let ([mut lost, mut passed, mut gained], ends) =
            (coefficients(&self.cutoffs[0]), coefficients(&self.cutoffs[1]));
        let share = 1.0 / frames.len() as f32;
        let slope = |from: &Lanes, to: &Lanes| lanes(|lane| (to[lane] - from[lane]) * share);
        let slopes = [slope(&lost, &ends[0]), slope(&passed, &ends[1]), slope(&gained, &ends[2])];
        let ([mut first, mut second], highs) =
            (self.state, lanes(|lane| f32::from(!self.is_lowpass[lane])));
        for frames in frames.chunks_mut(FRAMES_PER_FLUSH) {
            for frame in frames {
                for lane in 0..FILTER_LANES {
                    let (input, before) = (frame[lane], [first[lane], second[lane]]);
                    let gap = input - before[1];
                    first[lane] = (before[0] - lost[lane] * before[0]) + passed[lane] * gap;
                    second[lane] = (before[1] + passed[lane] * before[0]) + gained[lane] * gap;
                    let low = 0.5 * (before[1] + second[lane]);
                    if STEADY_LOWPASS {
                        frame[lane] = low;
                        continue;
                    }
                    let high = input - 0.5 * SQRT_2 * (before[0] + first[lane]) - low;
                    frame[lane] = low * (1.0 - highs[lane]) + high * highs[lane];
                    lost[lane] += slopes[0][lane];
                    passed[lane] += slopes[1][lane];
                    gained[lane] += slopes[2][lane];
                }
            }
            let flushed = |state: &Lanes| {
                lanes(|lane| if state[lane].abs() < INAUDIBLE { 0.0 } else { state[lane] })
            };
            (first, second) = (flushed(&first), flushed(&second));
        }
        self.state = [first, second];
    }
}
