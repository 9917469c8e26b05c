//! How voices end.
//!
//! Cutting a voice short runs no code: its takes start to fade, and it and the voices below it are
//! queued. The stack then runs each one's handlers, children first, and ends it.

use super::Machine;
use super::lanes::Standing;
use super::run::Flow;
use super::voice::{Cursor, Stage, Wait};
use crate::op::SoundId;
use crate::output::{EventKind, Fault, Output, Reason};
use crate::store::NIL;

#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub reason: Reason,
    /// Replaces each take's own release.
    pub fade: Option<u64>,
    /// Whether `on stop` runs. Such a cut leaves alone a voice that has been stopped already.
    pub is_gentle: bool,
    /// Whether takes that do not loop sound on to their ends.
    pub spares_takes: bool,
}

impl Cut {
    pub const STOP: Self =
        Self { reason: Reason::Stopped, fade: None, is_gentle: true, spares_takes: false };
    pub const ABRUPT: Self = Self { is_gentle: false, ..Self::STOP };

    pub const fn because(reason: Reason) -> Self {
        Self { reason, ..Self::ABRUPT }
    }
}

impl Machine {
    /// `by` is the voice that asked, or [`NIL`] for the game.
    pub(super) fn stop_voice(
        &mut self,
        slot: u32,
        fade: Option<u64>,
        by: u32,
        out: &mut impl Output,
    ) {
        if slot != NIL {
            self.note_loss(slot, crate::Cause::Stop, by, out);
            self.cut_short(slot, Cut { fade, ..Cut::STOP }, out);
            self.world.voices[by].wrote = true;
        }
    }

    pub(super) fn stop_voices_of(
        &mut self,
        emitter: u32,
        sound: Option<SoundId>,
        fade: Option<u64>,
        by: u32,
        out: &mut impl Output,
    ) {
        let (mut slot, mut visited) = (self.world.emitters[emitter].first_voice, 0);
        let sound = sound.map(|sound| self.world.program.newest(sound));
        while slot != NIL {
            let voice = &self.world.voices[slot];
            match (
                Some(self.world.program.newest(voice.sound)) == sound,
                voice.is_take(),
                voice.is_tail,
            ) {
                (true, false, _) => self.stop_voice(slot, fade, by, out),
                // Only when asked to: a game that repeats a plain stop does not mean to end a long fade.
                (true, _, true) if fade.is_some() => self.shorten_tail(slot, fade, out),
                _ => {}
            }
            (slot, visited) = (self.world.neighbours.next(slot), visited + 1);
        }
        self.charge(by, visited);
    }

    pub(super) fn fault(
        &mut self,
        slot: u32,
        fault: Fault,
        at: u32,
        values: &[f64],
        out: &mut impl Output,
    ) {
        self.send(slot, EventKind::Fault { fault, at }, values, out);
        if self.world.voices[slot].stage == Stage::OnEnd {
            self.world.voices[slot].stage = Stage::Done;
        }
        self.cut_short(slot, Cut::ABRUPT, out);
        // Its `on end` gets a new allowance, or it could never run after a runaway.
        let voice = &mut self.world.voices[slot];
        (voice.reason, voice.spent, voice.load) = (Reason::Fault, 0, 0);
    }

    pub(super) fn fault_here(&mut self, slot: u32, fault: Fault, out: &mut impl Output) -> Flow {
        self.fault(slot, fault, self.last_instruction(slot), &[], out);
        Flow::Yield
    }

    pub(super) fn cut_short(&mut self, root: u32, cut: Cut, out: &mut impl Output) {
        if self.world.voices[root].is_take() {
            return self.end_take(root, Some(cut), out);
        }
        let mut slot = root;
        while slot != NIL {
            let is_take = self.world.voices[slot].is_take();
            let is_live = !is_take && self.halt(slot, cut);
            if is_live && !cut.spares_takes {
                self.for_tails_of(slot, |machine, tail| machine.shorten_tail(tail, cut.fade, out));
            }
            let next = self.next_below(root, slot, is_live);
            if is_take {
                self.end_take(slot, Some(cut), out);
            }
            slot = next;
        }
    }

    /// Ends a voice's statements, unless it is past that. Tells whether its children are to be cut too.
    fn halt(&mut self, slot: u32, cut: Cut) -> bool {
        let voice = &self.world.voices[slot];
        let (stage, was_waiting) =
            (voice.stage, self.world.sounding[slot].claim.standing == Standing::Waits);
        let is_first = voice.reason == Reason::Finished;
        let runs_on_stop = self.world.program.functions[voice.body.index()]
            .on_stop
            .filter(|_| cut.is_gentle && is_first);
        if was_waiting || !cut.is_gentle {
            self.leave_lane(slot);
        }
        self.leave_crowd(slot);
        let voice = &mut self.world.voices[slot];
        if std::mem::take(&mut voice.is_restarting) || was_waiting {
            voice.reason = cut.reason;
        }
        voice.stage = match (stage, runs_on_stop) {
            (Stage::Parked, _) => Stage::Done,
            (Stage::OnEnd | Stage::Done, _) => return false,
            _ if cut.is_gentle && !is_first => return false,
            (_, Some(handler)) => {
                voice.cursor = Cursor { pc: handler.0, base: 0 };
                Stage::OnStop
            }
            (_, None) => Stage::Closing,
        };
        (voice.wait, voice.carry) = (Wait::Ready, 0.0);
        voice.reason = if is_first { cut.reason } else { voice.reason };
        if !std::mem::replace(&mut voice.is_queued, true) {
            self.cut.push(slot);
        }
        self.unschedule(slot);
        self.drop_conditions(slot, 0);
        true
    }

    /// Walks the tree under `root`, parents first, leaving out the children of `slot` unless `descend`.
    pub(super) fn next_below(&self, root: u32, mut slot: u32, descend: bool) -> u32 {
        if descend && self.world.voices[slot].first_child != NIL {
            return self.world.voices[slot].first_child;
        }
        while slot != root {
            if self.siblings.next(slot) != NIL {
                return self.siblings.next(slot);
            }
            slot = self.world.voices[slot].parent;
        }
        NIL
    }

    pub(super) fn finish_statements(&mut self, slot: u32) {
        self.drop_conditions(slot, 0);
        let voice = &mut self.world.voices[slot];
        voice.stage = if voice.stage == Stage::OnEnd { Stage::Done } else { Stage::Closing };
        // A scene ends with its last statement. What it started goes on, as what a game starts does.
        while self.world.voices[slot].is_scene && self.world.voices[slot].first_child != NIL {
            let child = self.world.voices[slot].first_child;
            self.siblings.remove(&mut self.world.voices[slot].first_child, child);
            self.world.voices[child].parent = NIL;
        }
    }

    pub(super) fn end_voice(&mut self, slot: u32, out: &mut impl Output) {
        let voice = &self.world.voices[slot];
        let (reason, silent_at, wrote) =
            (voice.reason, self.world.sounding[slot].silent_at.max(self.world.now), voice.wrote);
        self.frames.give_back(voice.frame);
        self.send(slot, EventKind::End { reason, silent_at }, &[], out);
        self.drop_watches(slot);
        self.pass_tails_up(slot);
        if self.dismiss(slot) || wrote {
            self.test_conditions(slot, out);
        }
    }

    /// Takes a voice or take out of the world. Tells whether a condition was watching it.
    pub(super) fn dismiss(&mut self, slot: u32) -> bool {
        let voice = &self.world.voices[slot];
        let (parent, emitter, silent_at) =
            (voice.parent, voice.emitter, self.world.sounding[slot].silent_at);
        let finished = voice.reason == Reason::Finished;
        let carry = if finished { voice.carry } else { 0.0 };
        self.unschedule(slot);
        self.restarts.remove(slot);
        self.world.voices.remove(slot);
        self.world.neighbours.remove(&mut self.world.emitters[emitter].first_voice, slot);
        self.free_if_removed(emitter);
        if parent != NIL {
            let waiter = &mut self.world.voices[parent];
            self.siblings.remove(&mut waiter.first_child, slot);
            if silent_at > self.world.sounding[parent].silent_at {
                self.world.sounding[parent].silent_at = silent_at;
            }
            let (wait, frame) = (waiter.wait, waiter.frame);
            match wait {
                Wait::Child { child, result } if child == slot => {
                    if let Some(result) = self.frames.get_mut(frame).get_mut(result as usize) {
                        *result = f64::from(finished);
                    }
                    self.wake(parent, carry);
                }
                Wait::Children { scope } if !self.has_children_in(parent, scope) => {
                    self.wake(parent, carry)
                }
                _ => {}
            }
        }
        self.watches.notify(self.world.voice_topic(slot)) > 0
    }

    /// The newest child is in the deepest scope, so it alone tells.
    pub(super) fn has_children_in(&self, slot: u32, scope: u32) -> bool {
        let child = self.world.voices[slot].first_child;
        child != NIL && self.world.voices[child].scope >= scope
    }
}
