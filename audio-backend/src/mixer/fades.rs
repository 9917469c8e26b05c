//! A take's fade in and fade out: straight lines, worked out from absolute frames.

use crate::MAX_QUANTUM;

#[derive(Clone, Default)]
pub(super) struct Fades {
    pub start: u64,
    pub attack: u64,
    /// The fade out, and the one that it has replaced, which still holds up to its start.
    outs: [Option<Fall>; 2],
}

/// From `level` down to nothing.
#[derive(Clone, Copy)]
struct Fall {
    start: u64,
    end: u64,
    level: f64,
}

impl Fall {
    fn slope(self) -> f64 {
        -self.level / (self.end - self.start).max(1) as f64
    }

    /// Before its start, the line goes on upward.
    fn at(self, frame: u64) -> f64 {
        -self.slope() * (self.end.max(self.start + 1) as f64 - frame as f64)
    }
}

impl Fades {
    pub fn new(start: u64, attack: u64) -> Self {
        Self { start, attack, outs: [None; 2] }
    }

    pub fn fade_out(&mut self, frame: u64, frames: u64) {
        let level = self.outs[0].map_or(1.0, |earlier| earlier.at(frame).clamp(0.0, 1.0));
        self.outs =
            [Some(Fall { start: frame, end: frame.saturating_add(frames), level }), self.outs[0]];
    }

    pub fn end(&self) -> u64 {
        self.outs.iter().flatten().map(|fall| fall.end).min().unwrap_or(u64::MAX)
    }

    /// Whether they change anything from this frame on.
    pub fn touch(&self, first: u64) -> bool {
        first - self.start < self.attack || self.outs[0].is_some()
    }

    /// Of two fades out, the lower holds.
    pub fn apply(&self, samples: &[f32], first: u64) -> [f32; MAX_QUANTUM] {
        let attack = self.attack as f64;
        let rise = if self.attack == 0 {
            (1.0, 0.0)
        } else {
            (((first - self.start) as f64 / attack) as f32, attack.recip() as f32)
        };
        let falls = self.outs.map(|fall| {
            fall.map_or((1.0, 0.0), |fall| (fall.at(first) as f32, fall.slope() as f32))
        });
        let mut faded = [0.0; MAX_QUANTUM];
        for ((faded, sample), index) in faded.iter_mut().zip(samples).zip(0_i32..) {
            let level = |(from, slope): (f32, f32)| (from + slope * index as f32).min(1.0);
            *faded = sample * level(rise) * level(falls[0]).min(level(falls[1]));
        }
        faded
    }
}
