//! Decides which takes get a place in the mixer, and tells the mixer about them.
//!
//! The others are *virtual*: they keep their time and send their events, but are not mixed.

use crate::collections::{LazyTable, Row, SparseSet};
use crate::math::{SILENCE_DB, nearest_frame};
use crate::output::{Output, TakeMix, TakeStart};
use crate::parts::ids::TakeId;
use crate::parts::scheduler::Budget;
use crate::settings::MachineSettings;

/// Virtual takes get their chance once in this many quanta.
const REVIEW_QUANTA: u64 = 16;
/// Each review weighs about this many virtual takes. If there are more, they take turns.
const WEIGHED_PER_REVIEW: usize = 1024;
/// How much louder a virtual take must be to displace a mixed one, so that equals do not flicker.
const MARGIN_DB: f64 = 3.0;
/// The fade into and out of being virtual.
const FADE_SECONDS: f64 = 0.01;

/// What virtualization needs to know of the takes.
pub trait TakeSource {
    /// The world's frame.
    fn now(&self) -> u64;
    fn is_paused(&self, take: TakeId) -> bool;
    /// Whether the take began on this very frame, so that nothing of it has been heard yet.
    fn is_new(&self, take: TakeId) -> bool;
    fn audibility(&self, take: TakeId) -> Audibility;
    /// Returns how the mixer is to start the take, from where its playhead is.
    fn start(&self, take: TakeId) -> TakeStart;
    /// Returns how the take is to be mixed now. `previous` is what the mixer was last told.
    fn mix(&self, take: TakeId, previous: &TakeMix) -> TakeMix;
}

/// A take's claim to be heard, in order of weight.
pub struct Audibility {
    pub is_favoured: bool,
    pub priority: f64,
    pub level_db: f64,
}

/// An [`Audibility`] packed into one number, so that the least of many is quick to find.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Importance(u64);

impl Importance {
    const PAUSED: Self = Self(0);

    fn of(Audibility { is_favoured, priority, level_db }: Audibility, margin_db: f64) -> Self {
        // A take that cannot be heard gives way to all that can.
        let is_favoured = is_favoured && level_db > SILENCE_DB;
        let priority = if level_db <= SILENCE_DB { f64::MIN } else { priority };
        let (priority, level) = (ordered_bits(priority), ordered_bits(level_db + margin_db));
        Self(u64::from(is_favoured) << 63 | priority << 31 | level >> 1 | 1)
    }
}

/// Maps a number to 32 bits that sort as the numbers do.
fn ordered_bits(value: f64) -> u64 {
    // Adding zero turns -0 into 0.
    let bits = (value as f32 + 0.0).to_bits();
    u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 })
}

pub struct Virtualization {
    audible_limit: usize,
    fade_frames: u64,
    review_frames: u64,
    mixed: SparseSet<TakeId>,
    /// These are in the mixer too, but on their way out, so they do not count toward the limit.
    fading: SparseSet<TakeId>,
    virtual_takes: SparseSet<TakeId>,
    /// Each take's importance, as it was last weighed.
    importance: Vec<Importance>,
    /// The least importance among the mixed takes, when they were last compared.
    least_mixed: Option<Importance>,
    /// What the mixer was last told of each take.
    mixes: LazyTable<TakeId, TakeMix>,
    /// Working memory for a review.
    ranking: Vec<(Importance, TakeId)>,
}

impl Virtualization {
    pub fn new(settings: &MachineSettings) -> Self {
        let (takes, paging) = (settings.takes, settings.paging());
        Self {
            audible_limit: settings.audible,
            fade_frames: nearest_frame(FADE_SECONDS * f64::from(settings.rate)).0,
            review_frames: REVIEW_QUANTA * u64::from(settings.quantum),
            mixed: SparseSet::new(takes, paging),
            fading: SparseSet::new(takes, paging),
            virtual_takes: SparseSet::new(takes, paging),
            importance: paging.zeroed(takes + 1),
            least_mixed: None,
            mixes: LazyTable::new(takes, paging),
            ranking: paging.reserve(takes),
        }
    }

    pub fn virtual_count(&self) -> usize {
        self.virtual_takes.len()
    }

    /// How long a take fades when it enters or leaves the mixer in mid-play.
    pub fn fade_frames(&self) -> u64 {
        self.fade_frames
    }

    fn is_full(&self) -> bool {
        self.mixed.len() >= self.audible_limit
    }

    #[inline]
    fn is_in_mixer(&self, take: TakeId) -> bool {
        self.mixed.contains(take) || self.fading.contains(take)
    }

    /// A new take is mixed from its first frame if there is room, or if it can displace another.
    pub fn admit(
        &mut self,
        take: TakeId,
        source: &impl TakeSource,
        budget: &mut Budget,
        out: &mut impl Output,
    ) {
        let is_paused = source.is_paused(take);
        if is_paused || self.is_full() {
            let importance = self.weigh(take, source);
            if !is_paused {
                self.make_room_for(importance, source, budget, out);
            }
        }
        if is_paused || self.is_full() {
            self.virtual_takes.insert(take);
        } else {
            self.start_mixing(take, None, source, out);
        }
    }

    fn make_room_for(
        &mut self,
        newcomer: Importance,
        source: &impl TakeSource,
        budget: &mut Budget,
        out: &mut impl Output,
    ) {
        if self.least_mixed.is_some_and(|least| newcomer <= least) || budget.is_overloaded() {
            return;
        }
        budget.charge_shared(self.mixed.len() as u64);
        // Without virtual takes there have been no reviews, so the weights are out of date.
        if self.virtual_takes.is_empty() {
            self.weigh_mixed(source);
        }

        let weights = weighed(&self.importance, &self.mixed);
        let least = weights.reduce(|least, other| if other.0 <= least.0 { other } else { least });
        if let Some((least, take)) = least {
            self.least_mixed = Some(least);
            if newcomer > least {
                self.stop_mixing(take, source, out);
            }
        }
    }

    /// Called at the start of every quantum. Now and then it gives the virtual takes their chance.
    #[inline]
    pub fn review_if_due(&mut self, source: &impl TakeSource, out: &mut impl Output) {
        if source.now().is_multiple_of(self.review_frames) {
            self.review(WEIGHED_PER_REVIEW, source, out);
        }
    }

    /// Takes what is paused out of the mixer.
    pub fn silence_paused(&mut self, source: &impl TakeSource, out: &mut impl Output) {
        for is_fading in [false, true] {
            let mut position = 0;
            while let Some(take) = if is_fading { &self.fading } else { &self.mixed }.get(position)
            {
                if source.is_paused(take) {
                    self.stop_mixing(take, source, out);
                } else {
                    position += 1;
                }
            }
        }
    }

    /// Weighs every take anew, and gives the room to the most important.
    pub fn review_all(&mut self, source: &impl TakeSource, out: &mut impl Output) {
        self.review(usize::MAX, source, out);
    }

    fn review(&mut self, most_weighed: usize, source: &impl TakeSource, out: &mut impl Output) {
        self.least_mixed = None;
        if self.virtual_takes.is_empty() || self.audible_limit == 0 {
            return;
        }

        self.weigh_mixed(source);
        let turns = self.virtual_takes.len().div_ceil(most_weighed) as u32;
        let turn = (source.now() / self.review_frames) as u32 % turns;
        for take in self.virtual_takes.iter().filter(|take| take.row() as u32 % turns == turn) {
            self.importance[take.row()] = importance_of(take, 0.0, source);
        }

        self.ranking.clear();
        self.ranking.extend(weighed(&self.importance, &self.mixed));
        self.ranking.extend(weighed(&self.importance, &self.virtual_takes));
        let room = self.audible_limit.min(self.ranking.len());
        if room < self.ranking.len() {
            self.ranking.select_nth_unstable_by(room, |a, b| b.cmp(a));
        }

        // The losers go first, so that the mixer has their places free for the winners.
        for position in (0..self.ranking.len()).rev() {
            let (_, take) = self.ranking[position];
            match (position < room, self.mixed.contains(take)) {
                (false, true) => self.stop_mixing(take, source, out),
                (true, false) => self.start_mixing(take, Some(self.fade_frames), source, out),
                _ => {}
            }
        }
    }

    fn weigh(&mut self, take: TakeId, source: &impl TakeSource) -> Importance {
        let margin_db = if self.mixed.contains(take) { MARGIN_DB } else { 0.0 };
        let importance = importance_of(take, margin_db, source);
        self.importance[take.row()] = importance;
        importance
    }

    fn weigh_mixed(&mut self, source: &impl TakeSource) {
        for take in self.mixed.iter() {
            self.importance[take.row()] = importance_of(take, MARGIN_DB, source);
        }
    }

    /// `fade_in` replaces the take's own attack.
    fn start_mixing(
        &mut self,
        take: TakeId,
        fade_in: Option<u64>,
        source: &impl TakeSource,
        out: &mut impl Output,
    ) {
        self.virtual_takes.remove(take);
        self.mixed.insert(take);
        self.weigh(take, source);

        let mut start = source.start(take);
        start.attack = fade_in.unwrap_or(start.attack);
        self.mixes[take] = start.mix;
        out.start_take(take.row() as u32, start);
    }

    /// Makes a mixed take virtual. A fading one is gone for good.
    fn stop_mixing(&mut self, take: TakeId, source: &impl TakeSource, out: &mut impl Output) {
        let fade = if source.is_new(take) { 0 } else { self.fade_frames };
        out.fade_take(take.row() as u32, source.now(), fade);
        out.release_take(take.row() as u32);
        if self.mixed.remove(take) {
            self.virtual_takes.insert(take);
            self.weigh(take, source);
        }
        self.fading.remove(take);
    }

    /// Fades out a take that has been cut short. It never comes back into the mixer.
    pub fn fade_out(&mut self, take: TakeId, now: u64, frames: u64, out: &mut impl Output) {
        self.virtual_takes.remove(take);
        if self.is_in_mixer(take) {
            out.fade_take(take.row() as u32, now, frames);
            self.mixed.remove(take);
            self.fading.insert(take);
        }
    }

    /// Fades out what the mixer has of a take that is about to be admitted again.
    pub fn withdraw(&mut self, take: TakeId, source: &impl TakeSource, out: &mut impl Output) {
        if self.is_in_mixer(take) {
            self.stop_mixing(take, source, out);
        }
        self.virtual_takes.remove(take);
    }

    /// Lets go of a take that has ended. The mixer finishes any fade by itself.
    pub fn forget(&mut self, take: TakeId, out: &mut impl Output) {
        if self.is_in_mixer(take) {
            self.mixed.remove(take);
            self.fading.remove(take);
            out.release_take(take.row() as u32);
            self.least_mixed = None;
        }
        self.virtual_takes.remove(take);
    }

    /// Tells the mixer of any change in how a take is to be mixed.
    #[inline]
    pub fn update_mix(&mut self, take: TakeId, source: &impl TakeSource, out: &mut impl Output) {
        if self.is_in_mixer(take) {
            update_mix(&mut self.mixes[take], take, source, out);
        }
    }

    /// As [`Self::update_mix`], for every take in the mixer that `is_wanted`.
    pub fn update_mixes(
        &mut self,
        is_wanted: impl Fn(TakeId) -> bool,
        source: &impl TakeSource,
        out: &mut impl Output,
    ) {
        for take in self.mixed.iter().chain(self.fading.iter()) {
            if is_wanted(take) {
                update_mix(&mut self.mixes[take], take, source, out);
            }
        }
    }

    /// Panics unless each playing take is mixed or virtual, and each fading one is a tail.
    pub fn check(
        &self,
        takes: impl Iterator<Item = TakeId>,
        is_playing: impl Fn(TakeId) -> bool,
        is_tail: impl Fn(TakeId) -> bool,
    ) {
        assert!(self.mixed.len() <= self.audible_limit, "too many takes are mixed");
        self.mixed.check(&is_playing);
        self.virtual_takes.check(|take| is_playing(take) && !self.mixed.contains(take));
        self.fading.check(is_tail);
        let playing = takes.filter(|&take| is_playing(take)).count();
        assert_eq!(
            self.mixed.len() + self.virtual_takes.len(),
            playing,
            "a take is unaccounted for"
        );
    }
}

fn importance_of(take: TakeId, margin_db: f64, source: &impl TakeSource) -> Importance {
    if source.is_paused(take) {
        Importance::PAUSED
    } else {
        Importance::of(source.audibility(take), margin_db)
    }
}

/// Returns the takes of a set that are not paused, each with its importance.
fn weighed(
    importance: &[Importance],
    takes: &SparseSet<TakeId>,
) -> impl Iterator<Item = (Importance, TakeId)> {
    let all = takes.iter().map(|take| (importance[take.row()], take));
    all.filter(|&(importance, _)| importance != Importance::PAUSED)
}

#[inline]
fn update_mix(told: &mut TakeMix, take: TakeId, source: &impl TakeSource, out: &mut impl Output) {
    let mix = source.mix(take, told);
    if std::mem::replace(told, mix) != mix {
        out.adjust_take(take.row() as u32, mix);
    }
}

#[cfg(test)]
mod tests;
