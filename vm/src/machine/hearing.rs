//! Which takes are mixed, and how. The rest are virtual: they keep their time and send their events.
//!
//! Nothing here changes what a script does.

use super::takes::Take;
use super::{Machine, limits};
use crate::math::{SILENCE_DB, amplitude};
use crate::op::Control;
use crate::output::{Output, TakeMix, TakeStart};
use crate::store::roster::Roster;
use crate::store::{NIL, Paging};

/// How often virtual takes get their chance.
pub(super) const REVIEW_QUANTA: u64 = 16;
/// A review weighs about so many virtual takes anew, and goes by what it last found of the others.
pub(super) const WEIGHED_PER_REVIEW: usize = 1024;
/// Decibels by which a virtual take must be louder to displace one, so that near equals do not flicker.
const MARGIN: f64 = 3.0;
/// The fade into and out of being virtual.
pub(super) const SWAP_SECONDS: f64 = 0.01;

/// The greater is the more important: by favour, then priority, then level. It is one number, so that the
/// least of many is quick to find.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Importance(u64);

impl Importance {
    const PAUSED: Self = Self(0);

    fn new(is_favoured: bool, priority: f64, level: f64) -> Self {
        let rising = |value: f64| {
            let bits = (value as f32 + 0.0).to_bits();
            u64::from(if bits >> 31 == 1 { !bits } else { bits | 1 << 31 })
        };
        Self(u64::from(is_favoured) << 63 | rising(priority) << 31 | rising(level) >> 1 | 1)
    }
}

/// Takes by their ids.
pub(super) struct Hearing {
    pub mixed: Roster,
    /// Mixed too, but on their way out, and so not counted toward the limit.
    pub fading: Roster,
    pub silent: Roster,
    /// No mixed take was less important when they were last compared.
    floor: Option<Importance>,
    /// For each take, as it was last weighed.
    weights: Vec<Importance>,
    ranking: Vec<(Importance, u32)>,
}

impl Hearing {
    pub fn new(takes: usize, paging: Paging) -> Self {
        let [mixed, fading, silent] = [(); 3].map(|()| Roster::new(takes, paging));
        Self {
            mixed,
            fading,
            silent,
            floor: None,
            weights: paging.zeroed(takes + 1),
            ranking: paging.reserve(takes),
        }
    }

    fn weighed<'a>(&'a self, takes: &'a Roster) -> impl Iterator<Item = (Importance, u32)> + 'a {
        takes
            .members()
            .iter()
            .map(|&id| (self.weights[id as usize], id))
            .filter(|&(weight, _)| weight != Importance::PAUSED)
    }

    fn is_heard(&self, id: u32) -> bool {
        self.mixed.holds(id) || self.fading.holds(id)
    }
}

impl Machine {
    fn importance(&self, id: u32) -> Importance {
        let (slot, margin) =
            (self.takes[id].slot, if self.hearing.mixed.holds(id) { MARGIN } else { 0.0 });
        let voice = &self.world.voices[slot];
        let level = self.world.level_of(slot) + self.world.bus_level(voice.traits.bus);
        // What cannot be heard gives way to all that can.
        let priority = if level <= SILENCE_DB { f64::MIN } else { voice.traits.priority };
        Importance::new(
            self.world.emitters[voice.emitter].is_favoured && level > SILENCE_DB,
            priority,
            level + margin,
        )
    }

    fn weigh(&mut self, id: u32) -> Option<Importance> {
        let weight = (!self.world.is_paused(self.takes[id].slot)).then(|| self.importance(id));
        self.hearing.weights[id as usize] = weight.unwrap_or(Importance::PAUSED);
        weight
    }

    fn weigh_mixed(&mut self) {
        for place in 0..self.hearing.mixed.members().len() {
            self.weigh(self.hearing.mixed.members()[place]);
        }
    }

    /// A new take is heard from its first frame if there is room, or if it can displace one.
    pub(super) fn audition(&mut self, id: u32, out: &mut impl Output) {
        let is_full = self.hearing.mixed.members().len() >= self.settings.audible;
        let is_paused = self.world.is_paused(self.takes[id].slot);
        if (is_full || is_paused)
            && let Some(weight) = self.weigh(id)
        {
            self.displace_for(weight, out);
        }
        if !is_paused && self.hearing.mixed.members().len() < self.settings.audible {
            self.voice_take(id, self.takes[id].attack, out);
        } else {
            self.hearing.silent.insert(id);
        }
    }

    fn displace_for(&mut self, newcomer: Importance, out: &mut impl Output) {
        if self.hearing.floor.is_some_and(|floor| newcomer <= floor) || self.is_overloaded() {
            return;
        }
        self.load += self.hearing.mixed.members().len() as u64;
        // With no virtual takes there have been no reviews.
        if self.hearing.silent.members().is_empty() {
            self.weigh_mixed();
        }
        let ranked = self.hearing.weighed(&self.hearing.mixed);
        let Some((least, id)) =
            ranked.reduce(|least, other| if other.0 <= least.0 { other } else { least })
        else {
            return;
        };
        self.hearing.floor = Some(least);
        if newcomer > least {
            self.silence_take(id, out);
        }
    }

    /// Gives the room to the most important, each from where its playhead is by now.
    pub(super) fn review_hearing(&mut self, most_weighed: usize, out: &mut impl Output) {
        self.hearing.floor = None;
        if self.hearing.silent.members().is_empty() || self.settings.audible == 0 {
            return;
        }
        self.weigh_mixed();
        let turns = self.hearing.silent.members().len().div_ceil(most_weighed) as u32;
        let turn =
            (self.world.now / u64::from(self.settings.quantum) / REVIEW_QUANTA) as u32 % turns;
        for place in 0..self.hearing.silent.members().len() {
            let id = self.hearing.silent.members()[place];
            if id % turns == turn {
                self.weigh(id);
            }
        }
        let (mut ranking, hearing) = (std::mem::take(&mut self.hearing.ranking), &self.hearing);
        ranking.extend(hearing.weighed(&hearing.mixed).chain(hearing.weighed(&hearing.silent)));
        let room = self.settings.audible.min(ranking.len());
        if room < ranking.len() {
            ranking.select_nth_unstable_by(room, |a, b| b.cmp(a));
        }
        for (place, &(_, id)) in ranking.iter().enumerate().rev() {
            match (place < room, self.hearing.mixed.holds(id)) {
                (false, true) => self.silence_take(id, out),
                (true, false) => self.voice_take(id, self.frames_in(SWAP_SECONDS), out),
                _ => {}
            }
        }
        ranking.clear();
        self.hearing.ranking = ranking;
    }

    fn voice_take(&mut self, id: u32, attack: u64, out: &mut impl Output) {
        self.hearing.silent.remove(id);
        self.hearing.mixed.insert(id);
        self.weigh(id);
        self.takes[id].mix = self.mix_of(id);
        let playing @ &Take { slot, audio, looped, mix, .. } = &self.takes[id];
        let position = playing.position_at(self.world.clock_of(slot), self.audio_of(id));
        let bus = self.world.voices[slot].traits.bus;
        out.start_take(
            id,
            TakeStart { audio, bus, frame: self.world.now, position, attack, looped, mix },
        );
    }

    pub(super) fn silence_take(&mut self, id: u32, out: &mut impl Output) {
        let is_new = self.takes[id].began == Some(self.world.now);
        out.fade_take(id, self.world.now, if is_new { 0 } else { self.frames_in(SWAP_SECONDS) });
        out.release_take(id);
        if self.hearing.mixed.remove(id) {
            self.hearing.silent.insert(id);
            self.weigh(id);
        }
        self.hearing.fading.remove(id);
    }

    /// A take that is fading out is never brought back.
    pub(super) fn fade(&mut self, id: u32, frames: u64, out: &mut impl Output) {
        self.hearing.silent.remove(id);
        if self.hearing.is_heard(id) {
            out.fade_take(id, self.world.now, frames);
            self.hearing.mixed.remove(id);
            self.hearing.fading.insert(id);
        }
    }

    /// Fades out what the mixer has of it, and leaves it neither heard nor virtual.
    pub(super) fn withdraw_take(&mut self, id: u32, out: &mut impl Output) {
        if self.hearing.is_heard(id) {
            self.silence_take(id, out);
        }
        self.hearing.silent.remove(id);
    }

    pub(super) fn forget_take(&mut self, id: u32, out: &mut impl Output) {
        if self.hearing.mixed.remove(id) | self.hearing.fading.remove(id) {
            out.release_take(id);
            self.hearing.floor = None;
        }
        self.hearing.silent.remove(id);
        self.dopplers.remove(id);
        self.takes.remove(id);
    }

    pub(super) fn tell_mixer(&mut self, id: u32, out: &mut impl Output) {
        if self.hearing.is_heard(id) {
            let mix = self.mix_of(id);
            if std::mem::replace(&mut self.takes[id].mix, mix) != mix {
                out.adjust_take(id, mix);
            }
        }
    }

    fn mix_of(&self, id: u32) -> TakeMix {
        let Take { slot, step, mix, .. } = self.takes[id];
        let voice = &self.world.voices[slot];
        TakeMix {
            gain: amplitude(self.world.level_of(slot).min(limits::GAIN)) as f32,
            pan: self.world.total_controls(slot)[Control::Pan as usize].clamp(-1.0, 1.0) as f32,
            direction: self.world.direction(voice.emitter),
            // The voices whose filters a tail had may have ended.
            cutoffs: if voice.is_tail { mix.cutoffs } else { self.cutoffs(slot) },
            step,
            end: self.end_of(slot),
        }
    }

    /// The two lowest low-passes above a take, and the two highest high-passes.
    fn cutoffs(&self, mut slot: u32) -> [f32; 4] {
        let mut kept = [0.0; 4];
        while slot != NIL {
            let voice = &self.world.voices[slot];
            for (pair, control) in kept.chunks_mut(2).zip([Control::Lowpass, Control::Highpass]) {
                let mut hertz = self.world.sounding[slot].controls[control as usize] as f32;
                for kept in pair.iter_mut() {
                    if hertz > 0.0
                        && (*kept == 0.0 || (hertz < *kept) == (control == Control::Lowpass))
                    {
                        std::mem::swap(kept, &mut hertz);
                    }
                }
            }
            slot = voice.parent;
        }
        kept
    }
}
