//! Pausing. Each bus has a clock that stands still while it is paused, and its voices wait by that.
//!
//! So a pause visits no sleeper. One whose timer comes while its clock is behind is put off, or held until
//! its bus runs again.

use super::Machine;
use super::buses::chain;
use super::voice::Voice;
use super::world::World;
use crate::op::BusId;
use crate::output::Output;
use crate::store::watches::Queue;

/// Added to the rank of a voice that comes after all others.
const LAST: u64 = 1 << 62;

impl World {
    pub fn clock_of(&self, slot: u32) -> u64 {
        let bus = &self.buses[self.voices[slot].traits.bus.index()];
        bus.paused_at.unwrap_or(self.now) - bus.lost
    }

    pub fn is_paused(&self, slot: u32) -> bool {
        self.buses[self.voices[slot].traits.bus.index()].paused_at.is_some()
    }
}

impl Machine {
    /// `frame` is on the voice's own clock.
    #[inline]
    pub(super) fn schedule(&mut self, slot: u32, frame: u64, is_last: bool) {
        let behind = self.world.now - self.world.clock_of(slot);
        let voice = &mut self.world.voices[slot];
        (voice.due, voice.is_last) = (frame, is_last);
        self.held.remove(slot);
        self.timers.set(slot, frame + behind, voice.rank + if is_last { LAST } else { 0 });
    }

    pub(super) fn unschedule(&mut self, slot: u32) {
        self.timers.cancel(slot);
        self.held.remove(slot);
    }

    /// For a voice whose timer has come: whether its own clock has got there too.
    #[inline]
    pub(super) fn is_due(&mut self, slot: u32) -> bool {
        let voice @ &Voice { due: frame, is_last, .. } = &self.world.voices[slot];
        match (voice.is_tail || voice.drives_bus, self.world.is_paused(slot)) {
            (true, _) => return true,
            (_, true) => self.held.insert(slot),
            _ if frame > self.world.clock_of(slot) => self.schedule(slot, frame, is_last),
            _ => return true,
        }
        false
    }

    /// A bus runs only when neither it nor one above it is paused.
    pub fn pause(&mut self, bus: BusId, is_held: bool, out: &mut impl Output) {
        let Some(state) =
            self.world.buses.get_mut(bus.index()).filter(|state| state.is_held != is_held)
        else {
            return;
        };
        state.is_held = is_held;
        self.follow_pauses(out);
    }

    pub(super) fn follow_pauses(&mut self, out: &mut impl Output) {
        let (now, program) = (self.world.now, self.world.program.clone());
        for bus in (0..program.buses.len() as u32).map(BusId) {
            let is_paused =
                chain(&program, bus).any(|above| self.world.buses[above.index()].is_held);
            let state = &mut self.world.buses[bus.index()];
            match state.paused_at {
                None if is_paused => state.paused_at = Some(now),
                Some(since) if !is_paused => {
                    (state.paused_at, state.lost) = (None, state.lost + now - since)
                }
                _ => {}
            }
        }
        let buses = &self.world.buses;
        self.world.variables.hold_glides(now, |bus| buses[bus.index()].paused_at.is_some());
        self.silence_paused(out);
        self.wake_resumed();
        self.review_hearing(usize::MAX, out);
    }

    fn silence_paused(&mut self, out: &mut impl Output) {
        for is_fading in [false, true] {
            let heard = |machine: &Self, place: usize| {
                if is_fading { &machine.hearing.fading } else { &machine.hearing.mixed }
                    .members()
                    .get(place)
                    .copied()
            };
            let mut place = 0;
            while let Some(id) = heard(self, place) {
                if self.world.is_paused(self.takes[id].slot) {
                    self.silence_take(id, out)
                } else {
                    place += 1
                }
            }
        }
    }

    fn wake_resumed(&mut self) {
        for place in (0..self.held.members().len()).rev() {
            let slot = self.held.members()[place];
            if !self.world.is_paused(slot) {
                let Voice { due: frame, is_last, .. } = self.world.voices[slot];
                self.schedule(slot, frame.max(self.world.clock_of(slot)), is_last);
            }
        }
        while let Some(watch) = self.watches.pop(Queue::Held) {
            self.watches.enqueue(watch, Queue::Now);
        }
    }
}
