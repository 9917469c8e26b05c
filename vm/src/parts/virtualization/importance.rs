//! Weighs takes against each other: by favour, then by priority, and then by loudness.

use super::source::{Audibility, TakeSource};
use crate::collections::{Paging, Row};
use crate::math::SILENCE_DB;
use crate::parts::ids::TakeId;

/// How much louder a virtual take must be to displace a mixed one, so that equals do not flicker.
const MARGIN_DB: f64 = 3.0;

/// An [`Audibility`] packed into one number, so that the least of many is quick to find.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Importance(u64);

impl Importance {
    /// The importance of a take that gets no place, even if one is free.
    pub const NONE: Self = Self(0);

    pub fn of(Audibility { is_favoured, priority, level_db }: Audibility, is_mixed: bool) -> Self {
        // A take that cannot be heard gives way to all that can.
        let is_favoured = is_favoured && level_db > SILENCE_DB;
        let priority = ordered_bits(if level_db <= SILENCE_DB { f64::MIN } else { priority });
        let level = ordered_bits(level_db + if is_mixed { MARGIN_DB } else { 0.0 });
        Self(u64::from(is_favoured) << 63 | priority << 31 | level >> 1 | 1)
    }

    /// The importance of a new take on a bus that is at its limit. There the newer of two equals is
    /// the one to hear, so it has the margin over those that are mixed.
    pub fn of_newcomer(audibility: Audibility) -> Self {
        let is_silent = audibility.level_db <= SILENCE_DB;
        let level_db = audibility.level_db + if is_silent { 0.0 } else { MARGIN_DB };
        Self::of(Audibility { level_db, ..audibility }, true)
    }
}

/// Maps a number to 32 bits that sort as the numbers do.
fn ordered_bits(value: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (value as f32 + 0.0).to_bits();
    u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 })
}

/// Each take's importance, as it was last weighed.
pub struct Weights {
    importance: Vec<Importance>,
    /// Working memory for [`Self::rank`].
    ranking: Vec<(Importance, TakeId)>,
}

impl Weights {
    pub fn new(takes: usize, paging: Paging) -> Self {
        Self { importance: paging.zeroed(takes + 1), ranking: paging.reserve(takes) }
    }

    pub fn of(&self, take: TakeId) -> Importance {
        self.importance[take.row()]
    }

    pub fn weigh(&mut self, take: TakeId, is_mixed: bool, source: &impl TakeSource) -> Importance {
        let importance = if source.is_paused(take) {
            Importance::NONE
        } else {
            Importance::of(source.audibility(take), is_mixed)
        };
        self.importance[take.row()] = importance;
        importance
    }

    /// Leaves a take out of every ranking until it is weighed again.
    pub fn exclude(&mut self, take: TakeId) {
        self.importance[take.row()] = Importance::NONE;
    }

    /// Returns the least important of some takes, and among equals the last.
    pub fn least(&self, takes: impl Iterator<Item = TakeId>) -> Option<(Importance, TakeId)> {
        let weighed = takes.map(|take| (self.importance[take.row()], take));
        weighed.reduce(|least, other| if other.0 <= least.0 { other } else { least })
    }

    /// Ranks some takes for `room` places. [`Self::ranked`] then has the winners first. Returns how
    /// many takes are ranked.
    pub fn rank(&mut self, takes: impl Iterator<Item = TakeId>, room: usize) -> usize {
        let weighed = takes.map(|take| (self.importance[take.row()], take));
        self.ranking.clear();
        self.ranking.extend(weighed.filter(|&(importance, _)| importance != Importance::NONE));
        if room < self.ranking.len() {
            self.ranking.select_nth_unstable_by(room, |a, b| b.cmp(a));
        }
        self.ranking.len()
    }

    pub fn ranked(&self, position: usize) -> TakeId {
        self.ranking[position].1
    }
}
