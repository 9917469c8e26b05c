//! Takes as logic sees them: a playhead and an end frame, whether or not anything mixes them.

use super::endings::Cut;
use super::run::Flow;
use super::starts::{Request, START_COST};
use super::voice::{Voice, Wait};
use super::{Machine, space};
use crate::math::{nearest_frame, speed};
use crate::op::{BucketId, Control, RecordingId};
use crate::output::{EventKind, Output, TakeMix};
use crate::program::{Recording, take};
use crate::store::history::Subject;

/// One frame of a recording, in a position or step.
const ONE: f64 = (1_u64 << 32) as f64;

/// Its frames are on the clock of its bus.
#[derive(Clone, Default)]
pub(super) struct Take {
    /// Its voice.
    pub slot: u32,
    pub recording: RecordingId,
    pub looped: bool,
    /// The playhead is at `position` on the frame `anchor`, and moves on by `step`.
    anchor: u64,
    position: u64,
    pub step: u64,
    pub end: u64,
    /// The starter's fraction of a frame, which the take's end passes on.
    carry: f64,
    pub attack: u64,
    /// The world's frame on which it began, once its sound has travelled to the listener.
    pub began: Option<u64>,
    bucket: Option<BucketId>,
    /// The instruction that played it.
    at: u32,
    /// What the mixer was last told.
    pub mix: TakeMix,
}

impl Take {
    pub fn position_at(&self, frame: u64, source: &Recording) -> u64 {
        let reached = u128::from(self.position) + u128::from(frame - self.anchor) * u128::from(self.step);
        let [first, last, length] = [source.loop_points.start, source.loop_points.end, source.frames]
            .map(|frame| u128::from(frame) << 32);
        (if self.looped && reached >= last {
            first + (reached - first) % (last - first)
        } else {
            reached.min(length)
        }) as u64
    }
}

impl Machine {
    pub(super) fn play_take(
        &mut self,
        starter: u32,
        mut slots: [f64; take::WIDTH],
        request: Request,
        out: &mut impl Output,
    ) -> Flow {
        self.registers(starter).set(request.dst, 0.0);
        let recording = RecordingId::from_value(slots[take::RECORDING]);
        let recording = recording.filter(|id| id.index() < self.world.program.recordings.len());
        let (Some(recording), Some((emitter, parent))) = (recording, self.placement(starter, request)) else {
            return Flow::GoOn;
        };
        self.make_finite(starter, &mut slots, out);
        self.charge(starter, START_COST);
        self.refresh_family(parent, out);
        if !self.cut.is_empty() {
            // A live setting has faulted, and the starter is being cut short with it.
            return Flow::Yield;
        }
        let Some(slot) = self.create_take(starter, recording, &slots, emitter, parent) else {
            self.counters.refused_takes += 1;
            return Flow::GoOn;
        };
        let distance =
            if self.world.voices[slot].traits.travels { self.world.distance(emitter) } else { 0.0 };
        match self.frames_in(distance / space::SPEED_OF_SOUND) {
            0 => self.launch(slot, starter, out),
            delay => self.schedule(slot, self.world.clock_of(slot) + delay, 0),
        }
        self.hand_over(starter, slot, request);
        if self.world.voices[starter].wait == Wait::Ready { Flow::GoOn } else { Flow::Yield }
    }

    fn create_take(
        &mut self,
        starter: u32,
        recording: RecordingId,
        slots: &[f64; take::WIDTH],
        emitter: u32,
        parent: u32,
    ) -> Option<u32> {
        let (source, from) = (&self.world.program.recordings[recording.index()], &self.world.voices[starter]);
        let offset = nearest_frame(slots[take::OFFSET] * f64::from(source.rate)).0.min(u32::MAX.into());
        let playing = Take {
            recording,
            looped: slots[take::LOOPED] != 0.0,
            position: offset << 32,
            carry: from.carry,
            attack: self.frames_in(slots[take::ATTACK]),
            bucket: BucketId::from_value(slots[take::BUCKET]),
            at: self.last_instruction(starter),
            ..Take::default()
        };
        let mut voice =
            Voice { take: self.takes.insert(playing)?, sound: from.sound, key: from.key, ..Voice::default() };
        voice.controls[Control::Volume as usize] = slots[take::VOLUME];
        voice.controls[Control::Pitch as usize] = slots[take::PITCH];
        let (id, slot) = (voice.take, self.adopt(voice, emitter, parent)?);
        self.takes[id].slot = slot;
        self.inherit_if_ending(starter, slot);
        Some(slot)
    }

    /// The take begins. `by` is the voice that pays for it, or [`crate::store::NIL`].
    pub(super) fn launch(&mut self, slot: u32, by: u32, out: &mut impl Output) {
        let Voice { take: id, emitter, traits, .. } = self.world.voices[slot];
        (self.takes[id].began, self.takes[id].anchor) = (Some(self.world.now), self.world.clock_of(slot));
        let (frames, Take { recording, looped, at, bucket, .. }) =
            (self.retime(slot), self.takes[id].clone());
        self.send(slot, EventKind::Play { recording, frames, looped, at }, &[], out);
        self.count_active(traits.bus, 1, by, out);
        if traits.has_doppler {
            self.dopplers.insert(id);
        }
        self.audition(id, out);
        if let Some(bucket) = bucket.filter(|_| self.world.program.counts)
            && let Some(total) = self.world.played.get_mut(bucket.index())
        {
            *total += 1;
            self.count(by, emitter, Subject::Played { bucket: bucket.0 });
        }
    }

    /// If the take is new or its speed has changed, sets its end, and gives the frames until the end of its
    /// recording or loop.
    fn retime(&mut self, slot: u32) -> u64 {
        let (now, voice) = (self.world.clock_of(slot), &self.world.voices[slot]);
        let shift = if voice.traits.has_doppler { self.world.doppler_shift(voice.emitter) } else { 0.0 };
        let playing = &mut self.takes[voice.take];
        let source = &self.world.program.recordings[playing.recording.index()];
        let ratio = speed(self.world.total_controls(slot)[Control::Pitch as usize] + shift)
            * f64::from(source.rate)
            / self.world.rate;
        let step = ((ratio * ONE + 0.5) as u64).max(1);
        if step == playing.step {
            return 0;
        }
        (playing.position, playing.anchor, playing.step) = (playing.position_at(now, source), now, step);
        let last = u64::from(if playing.looped { source.loop_points.end } else { source.frames }) << 32;
        let (frames, carry) = nearest_frame((last - playing.position) as f64 / ONE / ratio + playing.carry);
        playing.end = if playing.looped { u64::MAX } else { now + frames };
        if !playing.looped {
            self.world.voices[slot].carry = carry;
            self.schedule_end(slot);
        }
        frames
    }

    /// The world's frame on which it no longer sounds, if its bus is not paused before.
    pub(super) fn end_of(&self, slot: u32) -> u64 {
        let voice = &self.world.voices[slot];
        let end = self.takes[voice.take].end.saturating_add(self.world.now - self.world.clock_of(slot));
        if voice.is_tail { end.min(voice.silent_at) } else { end }
    }

    /// A tail runs out whether or not its bus is paused.
    pub(super) fn schedule_end(&mut self, slot: u32) {
        let voice = &self.world.voices[slot];
        if voice.is_tail {
            self.timers.set(slot, self.end_of(slot), voice.rank)
        } else {
            self.schedule(slot, self.takes[voice.take].end, 0)
        }
    }

    /// Brings a take in line with the settings above it, and with where it is.
    pub(super) fn remix_take(&mut self, slot: u32, out: &mut impl Output) {
        let id = self.world.voices[slot].take;
        if self.takes[id].began.is_some() && self.end_of(slot) > self.world.now {
            self.retime(slot);
            self.tell_mixer(id, out);
        }
    }

    pub(super) fn end_take(&mut self, slot: u32, cut: Option<Cut>, out: &mut impl Output) {
        let Voice { take: id, is_tail, traits, .. } = self.world.voices[slot];
        if is_tail {
            return self.drop_tail(slot, out);
        }
        let Take { recording, began, .. } = self.takes[id];
        let (now, end, mut fade_end) = (self.world.now, self.end_of(slot), self.world.now);
        if let Some(cut) = cut.filter(|_| began.is_none() || end > now) {
            // What has not been heard yet cannot click, and a release would only make a blip of it.
            let fade = cut.fade.unwrap_or(if began == Some(now) { 0 } else { traits.release });
            fade_end += if began.is_none() || self.world.is_paused(slot) { 0 } else { fade };
            (self.world.voices[slot].reason, self.world.voices[slot].silent_at) =
                (cut.reason, end.min(fade_end));
            self.fade(id, fade_end - now, out);
            if let Some(began) = began.filter(|_| self.settings.reports_cuts) {
                self.send(slot, EventKind::Cut { recording, began }, &[], out);
            }
        }
        if began.is_some() {
            self.count_active(traits.bus, -1, crate::store::NIL, out);
        }
        if !self.leave_tail(slot, fade_end) {
            self.forget_take(id, out);
            self.dismiss(slot);
        }
    }
}
