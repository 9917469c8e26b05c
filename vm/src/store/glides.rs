use super::Paging;
use super::pool::Pool;
use crate::op::BusId;

/// A value that moves straight from one frame to another and then stays.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line {
    pub from: f64,
    pub to: f64,
    pub start: u64,
    pub end: u64,
}

impl Line {
    pub fn flat(value: f64) -> Self {
        Self { from: value, to: value, start: 0, end: 0 }
    }

    #[inline]
    pub fn at(&self, frame: u64) -> f64 {
        if frame >= self.end {
            return self.to;
        }
        let along = frame.saturating_sub(self.start) as i64 as f64
            / self.end.saturating_sub(self.start).clamp(1, i64::MAX as u64) as i64 as f64;
        // Halves, because the distance between two finite values may not be finite.
        let half = (self.to * 0.5 - self.from * 0.5) * along;
        (self.from + half + half).clamp(self.from.min(self.to), self.from.max(self.to))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Glide {
    pub line: Line,
    pub cell: usize,
    /// That of the voice that began it.
    pub bus: BusId,
    /// While that is paused, its target and the frames that it has left.
    pub held: Option<(f64, u64)>,
}

/// Nothing visits a glide when it arrives. Arrived ones are swept up when their room is needed.
pub(super) struct Glides {
    pub pool: Pool<Glide>,
    /// No glide arrives before this, so an earlier sweep would find nothing.
    earliest_end: u64,
}

impl Glides {
    pub fn new(capacity: usize, paging: Paging) -> Self {
        Self { pool: Pool::new(capacity, paging), earliest_end: u64::MAX }
    }

    /// Stops or restarts a glide as its bus is paused or not. Gives its cell if that changed it.
    pub fn hold(
        &mut self,
        slot: u32,
        now: u64,
        is_paused: impl Fn(BusId) -> bool,
    ) -> Option<usize> {
        let Glide { line, cell, bus, held } =
            Some(slot).filter(|&slot| self.pool.holds(slot)).map(|slot| self.pool[slot])?;
        let from = line.at(now);
        (self.pool[slot].line, self.pool[slot].held) = match (held, is_paused(bus)) {
            (None, true) if line.end > now => (
                Line { from, to: from, start: now, end: u64::MAX },
                Some((line.to, line.end - now)),
            ),
            (Some((to, left)), false) => (Line { from, to, start: now, end: now + left }, None),
            _ => return None,
        };
        self.earliest_end = self.earliest_end.min(self.pool[slot].line.end);
        Some(cell)
    }

    /// `settle` is told of each glide that has arrived and gives up its slot.
    pub fn insert(&mut self, glide: Glide, now: u64, mut settle: impl FnMut(Glide)) -> Option<u32> {
        if self.pool.len() == self.pool.capacity() && self.earliest_end <= now {
            self.earliest_end = u64::MAX;
            for slot in 1..=self.pool.capacity() as u32 {
                let held = self.pool[slot];
                if held.line.end <= now {
                    settle(held);
                    self.pool.remove(slot);
                } else {
                    self.earliest_end = self.earliest_end.min(held.line.end);
                }
            }
        }
        self.earliest_end = self.earliest_end.min(glide.line.end);
        self.pool.insert(glide)
    }
}
