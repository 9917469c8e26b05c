//! Channels: who holds each emitter's lanes, and who waits for them.
//!
//! No voice waits with a higher priority than the holder's.

use super::Machine;
use super::endings::Cut;
use super::voice::{Cursor, Stage, Wait};
use crate::note::Cause;
use crate::op::ChannelId;
use crate::output::{EventKind, Output, Reason};
use crate::store::NIL;

#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    pub standing: Standing,
    pub channel: ChannelId,
    pub priority: f64,
    pub resumes: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Standing {
    /// It has no channel, shares an ancestor's, or is on its way out.
    #[default]
    Outside,
    Holds,
    Waits,
}

#[derive(Default)]
struct Lane {
    holder: u32,
    first_in_line: u32,
}

impl Machine {
    pub(super) fn claim(
        &mut self,
        slot: u32,
        channel: ChannelId,
        priority: f64,
        resumes: bool,
        out: &mut impl Output,
    ) {
        let mut priority = [priority];
        self.make_finite(slot, &mut priority, out);
        // A voice that has just resumed runs its settings again.
        if self.world.sounding[slot].claim.standing == Standing::Outside {
            self.world.sounding[slot].claim =
                Claim { standing: Standing::Outside, channel, priority: priority[0], resumes };
            self.contest(slot, Reason::Refused, out);
        }
    }

    /// For a running voice that is outside its lane. `if_beaten` is why it ends if it cannot wait.
    pub(super) fn contest(&mut self, slot: u32, if_beaten: Reason, out: &mut impl Output) {
        if self.is_below(slot, self.lane_of(slot).holder) {
            return;
        }
        self.replace_twin(slot, out);
        let Lane { holder, first_in_line } = self.lane_of(slot);
        let rival = if holder == NIL { first_in_line } else { holder };
        if rival == NIL || self.priority(slot) >= self.priority(rival) {
            self.turn_out(holder, slot, Reason::Interrupted, out);
            self.enter_lane(slot, Standing::Holds);
        } else {
            self.turn_out(slot, rival, if_beaten, out);
        }
    }

    /// For a voice that was waiting on another emitter.
    pub(super) fn join_line(&mut self, slot: u32, out: &mut impl Output) {
        self.replace_twin(slot, out);
        let holder = self.lane_of(slot).holder;
        self.enter_lane(slot, Standing::Waits);
        if holder != NIL && self.priority(slot) > self.priority(holder) {
            self.turn_out(holder, slot, Reason::Interrupted, out);
        }
        self.offer_lane(slot);
    }

    /// Cuts a voice short, and keeps it waiting if it resumes and has not been stopped.
    fn turn_out(&mut self, slot: u32, rival: u32, reason: Reason, out: &mut impl Output) {
        self.note_loss(slot, Cause::Channel(self.world.sounding[slot].claim.channel), rival, out);
        let voice = &self.world.voices[slot];
        let waits = self.world.sounding[slot].claim.resumes && voice.reason == Reason::Finished;
        if slot != NIL {
            self.cut_short(slot, Cut::because(reason), out);
            if waits {
                self.enter_lane(slot, Standing::Waits);
            }
        }
    }

    /// A sound that resumes is in a lane only once.
    fn replace_twin(&mut self, slot: u32, out: &mut impl Output) {
        let voices = &self.world.voices;
        let is_twin = |&other: &u32| {
            voices[other].sound == voices[slot].sound && self.world.sounding[other].claim.resumes
        };
        let twin = self
            .contenders_with(slot)
            .find(is_twin)
            .filter(|_| self.world.sounding[slot].claim.resumes);
        if let Some(twin) = twin {
            self.note_loss(
                twin,
                Cause::Channel(self.world.sounding[slot].claim.channel),
                slot,
                out,
            );
            self.cut_short(twin, Cut::because(Reason::Interrupted), out);
        }
    }

    fn enter_lane(&mut self, slot: u32, standing: Standing) {
        let voice = &mut self.world.voices[slot];
        self.world.sounding[slot].claim.standing = standing;
        self.contenders.push(&mut self.world.emitters[voice.emitter].first_contender, slot);
    }

    pub(super) fn leave_lane(&mut self, slot: u32) {
        let voice = &mut self.world.voices[slot];
        if self.world.sounding[slot].claim.standing != Standing::Outside {
            self.world.sounding[slot].claim.standing = Standing::Outside;
            self.contenders.remove(&mut self.world.emitters[voice.emitter].first_contender, slot);
            self.offer_lane(slot);
        }
    }

    /// Makes a voice that has lost its lane and run its handlers as good as new, but for its arguments and dice.
    pub(super) fn park(&mut self, slot: u32, out: &mut impl Output) {
        if self.world.voices[slot].reason != Reason::Refused {
            self.send(slot, EventKind::Interrupt, &[], out);
        }
        self.drop_watches(slot);
        let (program, voice) = (&self.world.program, &mut self.world.voices[slot]);
        let start = program.functions[voice.body.index()].start;
        (voice.stage, voice.wait, voice.reason) = (Stage::Parked, Wait::Lane, Reason::Finished);
        voice.cursor = Cursor { pc: start, base: 0 };
        let arguments = program.argument_widths[voice.sound.index()];
        self.frames.get_mut(voice.frame).get_mut(arguments..).unwrap_or_default().fill(0.0);
        voice.is_following = false;
        self.note_wait(slot, out);
        self.plan_restart(slot);
        self.offer_lane(slot);
    }

    /// If the lane of this voice is free, makes the first in line due when its own fade is over. It comes after
    /// all else on its frame, so that it does not slip a sound in between two that follow each other.
    fn offer_lane(&mut self, slot: u32) {
        let Lane { holder, first_in_line } = self.lane_of(slot);
        let voice = &self.world.voices[first_in_line];
        if holder == NIL && first_in_line != NIL && voice.stage == Stage::Parked {
            self.schedule(
                first_in_line,
                self.world.clock_of(first_in_line)
                    + self.world.sounding[first_in_line].silent_at.saturating_sub(self.world.now),
                true,
            );
        }
    }

    /// Another may have taken the lane, or got ahead in line, since it was offered.
    pub(super) fn resume(&mut self, slot: u32, out: &mut impl Output) {
        let Lane { holder, first_in_line } = self.lane_of(slot);
        if holder == NIL && first_in_line == slot {
            let voice = &mut self.world.voices[slot];
            (self.world.sounding[slot].claim.standing, voice.stage, voice.wait) =
                (Standing::Holds, Stage::Body, Wait::Ready);
            self.send(slot, EventKind::Resume, &[], out);
            self.push(slot);
        }
    }

    fn contenders_with(&self, slot: u32) -> impl Iterator<Item = u32> {
        let voice = &self.world.voices[slot];
        let first = self.world.emitters[voice.emitter].first_contender;
        let all = std::iter::successors(Some(first), |&other| Some(self.contenders.next(other)))
            .take_while(|&other| other != NIL);
        all.filter(move |&other| {
            self.world.sounding[other].claim.channel == self.world.sounding[slot].claim.channel
        })
    }

    fn lane_of(&self, slot: u32) -> Lane {
        let order = |other: u32| (self.priority(other), self.world.voices[other].rank);
        self.contenders_with(slot).fold(Lane::default(), |lane, other| {
            match self.world.sounding[other].claim.standing {
                Standing::Holds => Lane { holder: other, ..lane },
                _ if lane.first_in_line == NIL || order(other) > order(lane.first_in_line) => {
                    Lane { first_in_line: other, ..lane }
                }
                _ => lane,
            }
        })
    }

    fn priority(&self, slot: u32) -> f64 {
        self.world.sounding[slot].claim.priority
    }

    fn is_below(&self, mut slot: u32, ancestor: u32) -> bool {
        while slot != NIL && slot != ancestor {
            slot = self.world.voices[slot].parent;
        }
        slot != NIL
    }
}
