//! `limit`, `steal` and `cooldown`.

use super::Machine;
use super::endings::Cut;
use super::lanes::Standing;
use crate::note::Cause;
use crate::output::{Output, Reason};
use crate::program::Steal;
use crate::store::NIL;
use crate::store::history::Subject;

#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub limit: f64,
    pub steal: f64,
    pub cooldown: f64,
}

/// The voices of one sound that count toward its limit.
#[derive(Clone, Copy, Default)]
pub(super) struct Crowd {
    newest: u32,
    size: u32,
}

impl Machine {
    /// Refuses a voice that is too soon, or one too many with none to give way. It comes before the voice
    /// contests its channel, and [`Self::join_crowd`] after, so that nothing is cut for a voice that then fails.
    pub(super) fn check_limits(&mut self, slot: u32, terms: Terms, out: &mut impl Output) {
        let voice = &self.world.voices[slot];
        let last = self.world.history.get(voice.emitter, Subject::Cooldown { sound: voice.sound.0 })
            as u64;
        let is_too_soon = last > 0
            && self.world.clock_of(slot) + 1 < last + self.frames_in(terms.cooldown)
            && self.world.sounding[slot].claim.standing != Standing::Holds
            && !voice.is_restarting;
        if is_too_soon || (self.is_full(slot, terms) && self.victim(slot, terms).is_none()) {
            self.note_loss(
                slot,
                if is_too_soon { Cause::Cooldown } else { Cause::Limit },
                NIL,
                out,
            );
            self.cut_short(slot, Cut::because(Reason::Refused), out);
        }
    }

    pub(super) fn join_crowd(&mut self, slot: u32, terms: Terms, out: &mut impl Output) {
        while self.is_full(slot, terms)
            && let Some(victim) = self.victim(slot, terms)
        {
            self.note_loss(victim, Cause::Limit, slot, out);
            self.cut_short(victim, Cut::because(Reason::Stolen), out);
            self.leave_crowd(victim);
        }
        let (now, voice) = (self.world.clock_of(slot), &mut self.world.voices[slot]);
        if terms.cooldown > 0.0 {
            *self.world.history.entry(voice.emitter, Subject::Cooldown { sound: voice.sound.0 }) =
                u128::from(now) + 1;
        }
        if voice.reason == Reason::Finished && !std::mem::replace(&mut voice.is_in_crowd, true) {
            let crowd = &mut self.crowds[voice.sound.index()];
            self.kin.push(&mut crowd.newest, slot);
            crowd.size += 1;
        }
    }

    pub(super) fn leave_crowd(&mut self, slot: u32) {
        let voice = &mut self.world.voices[slot];
        if std::mem::take(&mut voice.is_in_crowd) {
            let crowd = &mut self.crowds[voice.sound.index()];
            self.kin.remove(&mut crowd.newest, slot);
            crowd.size -= 1;
        }
    }

    fn is_full(&self, slot: u32, terms: Terms) -> bool {
        f64::from(self.crowds[self.world.voices[slot].sound.index()].size) >= terms.limit
    }

    /// Among those that are no more important than the newcomer, the least important gives way.
    fn victim(&mut self, slot: u32, terms: Terms) -> Option<u32> {
        let crowd = self.crowds[self.world.voices[slot].sound.index()];
        self.charge(slot, crowd.size);
        let (voices, steal) =
            (&self.world.voices, Steal::ALL.get(terms.steal as usize).map(|&(_, steal)| steal)?);
        let standing = |slot: u32| {
            (self.world.emitters[voices[slot].emitter].is_favoured, voices[slot].traits.priority)
        };
        let order = |other: u32| {
            (
                standing(other),
                if steal == Steal::Quietest { self.loudest_below(other) } else { 0.0 },
                voices[other].rank,
            )
        };
        let all = std::iter::successors(Some(crowd.newest), |&other| Some(self.kin.next(other)))
            .take_while(|&other| other != NIL);
        let candidates = all
            .filter(|&other| {
                steal != Steal::None && terms.limit >= 1.0 && standing(other) <= standing(slot)
            })
            .map(|other| (order(other), other));
        candidates
            .reduce(|least, other| if other.0 < least.0 { other } else { least })
            .map(|(_, victim)| victim)
    }

    fn loudest_below(&self, root: u32) -> f64 {
        let below = std::iter::successors(Some(root), |&slot| {
            Some(self.next_below(root, slot, true)).filter(|&next| next != NIL)
        });
        below
            .filter(|&slot| self.world.voices[slot].is_take())
            .map(|slot| self.world.level_of(slot) + self.envelope_gain(slot))
            .fold(f64::MIN, f64::max)
    }
}
