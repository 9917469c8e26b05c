//! Takes that are fading out.
//!
//! To scripts such a take has ended. But a fade can be long, so its tail still follows the settings of the
//! voices above it, and can be cut shorter.

use super::Machine;
use super::voice::{Sounding, Voice};
use crate::output::Output;
use crate::store::NIL;

impl Machine {
    /// Puts a tail in the place of a take that has been cut short. False if there is no need or no room.
    pub(super) fn leave_tail(&mut self, slot: u32, fade_end: u64) -> bool {
        let take = &self.world.voices[slot];
        if fade_end == self.world.now
            || self.tails >= self.takes.capacity() / 4
            || self.world.emitters[take.emitter].removed
        {
            return false;
        }
        let tail = Voice { is_tail: true, ..take.clone() };
        let Voice { emitter, parent, take: id, .. } = *take;
        // Put in anew, so that the take's handle goes stale. Dismissing it makes the room.
        let sounding = self.world.sounding[slot];
        self.dismiss(slot);
        let slot = self.world.voices.insert(tail).unwrap_or(NIL);
        self.world.sounding[slot] = Sounding { silent_at: fade_end, ..sounding };
        self.world.neighbours.push(&mut self.world.emitters[emitter].first_voice, slot);
        if parent != NIL {
            self.siblings.push(&mut self.world.sounding[parent].first_tail, slot);
        }
        self.takes[id].slot = slot;
        self.schedule_end(slot);
        self.tails += 1;
        true
    }

    pub(super) fn drop_tail(&mut self, slot: u32, out: &mut impl Output) {
        let Voice { emitter, parent, take, .. } = self.world.voices[slot];
        self.forget_take(take, out);
        self.timers.cancel(slot);
        self.world.voices.remove(slot);
        self.world.neighbours.remove(&mut self.world.emitters[emitter].first_voice, slot);
        if parent != NIL {
            self.siblings.remove(&mut self.world.sounding[parent].first_tail, slot);
        }
        self.tails -= 1;
    }

    /// It gets `fade`, or else its release, if that is over sooner.
    pub(super) fn shorten_tail(&mut self, slot: u32, fade: Option<u64>, out: &mut impl Output) {
        let (now, tail) = (self.world.now, &self.world.voices[slot]);
        let (id, fade) = (tail.take, fade.unwrap_or(tail.traits.release));
        if now + fade < self.world.sounding[slot].silent_at {
            self.world.sounding[slot].silent_at = now + fade;
            self.fade(id, fade, out);
            self.schedule_end(slot);
        }
    }

    pub(super) fn for_tails_of(&mut self, slot: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let mut tail = self.world.sounding[slot].first_tail;
        while tail != NIL {
            let next = self.siblings.next(tail);
            visit(self, tail);
            tail = next;
        }
    }

    /// The tails of a voice that ends keep its settings as they are, and go to its parent.
    pub(super) fn pass_tails_up(&mut self, slot: u32) {
        let (parent, controls) =
            (self.world.voices[slot].parent, self.world.sounding[slot].controls);
        self.for_tails_of(slot, |machine, tail| {
            machine.world.voices[tail].parent = parent;
            machine.world.sounding[tail].controls[..crate::Control::ADDED]
                .iter_mut()
                .zip(controls)
                .for_each(|(own, above)| *own += above);
            if parent != NIL {
                machine.siblings.push(&mut machine.world.sounding[parent].first_tail, tail);
            }
        });
    }
}
