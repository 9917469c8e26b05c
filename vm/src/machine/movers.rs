//! `smooth` and `lfo`: the parts of a live expression that remember something.

use super::Machine;
use super::registers::Registers;
use super::voice::Cursor;
use crate::chance::scramble;
use crate::op::{Op, Reg};
use crate::program::Wave;
use crate::store::NIL;
use crate::store::glides::Line;

/// A smoother's way to its latest value, or an oscillator's phase at `start` and its frequency.
#[derive(Clone, Default)]
pub(super) struct Mover {
    site: u64,
    line: Line,
    next: u32,
}

impl Machine {
    /// Gives whether the value is still moving, or `None` if the instruction is neither.
    pub(super) fn run_mover(&mut self, watch: u32, op: Op, cursor: Cursor) -> Option<bool> {
        let (Op::Smooth { dst, terms, .. } | Op::Lfo { dst, terms }) = op else { return None };
        let (slot, site) = (self.watches.pool[watch].voice, self.site_of(cursor));
        let [first, second, third] = [0, 1, 2].map(|index| {
            Registers::new(&mut self.scratch, cursor.base).get(Reg(terms.0.saturating_add(index)))
        });
        let (now, rate) = (
            if self.world.voices[slot].drives_bus {
                self.world.now
            } else {
                self.world.clock_of(slot)
            },
            self.world.rate,
        );
        let (value, is_moving) = match op {
            Op::Smooth { in_octaves, .. } => {
                let target = if in_octaves { libm::log2(first.max(1e-3)) } else { first };
                let [rise, fall] = [second, third].map(|seconds| self.frames_in(seconds));
                match self.mover(watch, site, Line::flat(target)).filter(|_| first.is_finite()) {
                    Some(line) if line.to != target || now < line.end => {
                        let from = line.at(now);
                        if line.to != target {
                            *line = Line {
                                from,
                                to: target,
                                start: now,
                                end: now + if target > from { rise } else { fall },
                            };
                        }
                        (if in_octaves { libm::exp2(line.at(now)) } else { line.at(now) }, true)
                    }
                    _ => (first, false),
                }
            }
            _ => {
                let seed = u64::from(self.world.voices[slot].seed) ^ site;
                let phase = self.mover(watch, site, Line { start: now, ..Line::default() }).map_or(
                    0.0,
                    |line| {
                        let phase =
                            line.from + line.to * now.saturating_sub(line.start) as f64 / rate;
                        if line.to != second && second.abs() < rate {
                            *line = Line { from: phase, to: second, start: now, end: now };
                        }
                        phase
                    },
                );
                (
                    Wave::ALL
                        .get(first as usize)
                        .map_or(0.0, |&(_, wave)| oscillate(wave, phase, seed)),
                    true,
                )
            }
        };
        Registers::new(&mut self.scratch, cursor.base).set(dst, value);
        Some(is_moving)
    }

    /// The instruction and the calls that led to it, so that each use of a function has its own memory.
    fn site_of(&self, Cursor { pc, mut base }: Cursor) -> u64 {
        let mut site = scramble(pc.into());
        while let Some(&back) = self.scratch.get((base as usize).wrapping_sub(1))
            && let Some(Op::Call { link, .. }) =
                self.world.program.code.get((back as usize).wrapping_sub(1))
        {
            (site, base) =
                (scramble(site ^ back as u64), base.saturating_sub(u32::from(link.0) + 1));
        }
        site
    }

    /// `None` if there is no room, or if what it would begin with is not finite.
    fn mover(&mut self, watch: u32, site: u64, line: Line) -> Option<&mut Line> {
        let first = self.watches.pool[watch].first_mover;
        let mut all = std::iter::successors(Some(first), |&mover| Some(self.movers[mover].next))
            .take_while(|&mover| mover != NIL);
        let found = all.find(|&mover| self.movers[mover].site == site).or_else(|| {
            let mover = line
                .to
                .is_finite()
                .then(|| self.movers.insert(Mover { site, line, next: first }))??;
            self.watches.pool[watch].first_mover = mover;
            Some(mover)
        });
        Some(&mut self.movers[found?].line)
    }

    pub(super) fn drop_movers(&mut self, watch: u32) {
        let mut mover = self.watches.pool[watch].first_mover;
        while mover != NIL {
            self.movers.remove(mover);
            mover = self.movers[mover].next;
        }
    }
}

/// Sine, triangle and saw start at 0 and rise. Noise glides to a new random value in each cycle.
fn oscillate(wave: Wave, phase: f64, seed: u64) -> f64 {
    let (cycle, along) = (libm::floor(phase), phase - libm::floor(phase));
    let point = |cycle: f64| scramble(seed ^ cycle as i64 as u64) as i64 as f64 / i64::MAX as f64;
    match wave {
        Wave::Sine => libm::sin(along * std::f64::consts::TAU),
        Wave::Triangle => 1.0 - 4.0 * ((along + 0.25).fract() - 0.5).abs(),
        Wave::Square if along < 0.5 => 1.0,
        Wave::Square => -1.0,
        Wave::Saw => 2.0 * (along + 0.5).fract() - 1.0,
        Wave::Noise => {
            point(cycle) + (point(cycle + 1.0) - point(cycle)) * along * along * (3.0 - 2.0 * along)
        }
    }
}
