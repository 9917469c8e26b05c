//! Takes as logic sees them: a playhead and an end frame, whether or not anything mixes them.

use super::endings::Cut;
use super::run::Flow;
use super::starts::{Request, START_COST};
use super::voice::{Voice, Wait};
use super::{Machine, space};
use crate::math::{decibels, nearest_frame, speed};
use crate::op::{AudioId, BucketId, Control, RecordingId};
use crate::output::{EventKind, Output, TakeMix};
use crate::program::{Audio, ONE_FRAME, take};
use crate::store::NIL;
use crate::store::history::Subject;

const ONE: f64 = ONE_FRAME as f64;

/// Its frames are on the clock of its bus.
#[derive(Clone, Default)]
pub(super) struct Take {
    /// Its voice.
    pub slot: u32,
    pub recording: RecordingId,
    pub audio: AudioId,
    pub looped: bool,
    /// The playhead is `along` its way on the frame `anchor`, and moves on by `step`. The way is a position
    /// that goes on counting where a loop wraps.
    anchor: u64,
    pub along: u128,
    /// The first place on the way that it does not pass.
    pub way_end: u128,
    pub step: u64,
    /// What `step` was worked out from.
    pitch: f64,
    pub end: u64,
    /// The starter's fraction of a frame, which the take's end passes on.
    carry: f64,
    pub attack: u64,
    /// The world's frame on which it began, once its sound has travelled to the listener.
    pub began: Option<u64>,
    pub bucket: Option<BucketId>,
    /// The instruction that played it.
    at: u32,
    /// What the mixer was last told.
    pub mix: TakeMix,
    pub first_mark: u32,
}

impl Take {
    pub fn along_at(&self, frame: u64) -> u128 {
        self.along + u128::from(frame.saturating_sub(self.anchor)) * u128::from(self.step)
    }

    pub fn position_at(&self, frame: u64, audio: &Audio) -> u64 {
        let (reached, first, last) = (
            self.along_at(frame),
            u128::from(audio.loop_points.start) << 32,
            self.pass_end(audio).into(),
        );
        (if self.looped && reached >= last {
            first + (reached - first) % (last - first)
        } else {
            reached.min(last)
        }) as u64
    }

    /// The position at which it wraps or ends.
    pub fn pass_end(&self, audio: &Audio) -> u64 {
        u64::from(if self.looped { audio.loop_points.end } else { audio.frames }) << 32
    }

    /// The place on its way at which the pass that it is in on a frame ends.
    pub fn end_of_pass(&self, frame: u64, audio: &Audio) -> u128 {
        self.along_at(frame) + u128::from(self.pass_end(audio) - self.position_at(frame, audio))
    }

    /// The frame on which it comes to the end of its way, or of its recording.
    fn last_frame(&self) -> u64 {
        if self.way_end == u128::MAX { self.end } else { self.frame_of(self.way_end) }
    }

    /// The nearest frame to a place on its way, at its present speed.
    pub fn frame_of(&self, along: u128) -> u64 {
        let step = u128::from(self.step.max(1));
        let frames = ((along.saturating_sub(self.along) + step / 2) / step)
            .min(crate::limits::LONGEST_WAIT.into());
        (self.anchor + frames as u64).min(self.end)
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
        let audio = self.world.program.audio_of(&slots, self.world.language);
        let (Some(audio), Some((emitter, parent))) = (audio, self.placement(starter, request))
        else {
            return Flow::GoOn;
        };
        self.make_finite(starter, &mut slots, out);
        self.charge(starter, START_COST);
        self.point_playheads(parent, None, 0.0, slots[take::OFFSET].max(0.0));
        self.refresh_family(parent, out);
        if !self.cut.is_empty() {
            // A live setting has faulted, and the starter is being cut short with it.
            return Flow::Yield;
        }
        let Some(slot) = self.create_take(starter, audio, &slots, emitter, parent) else {
            self.counters.refused_takes += 1;
            return Flow::GoOn;
        };
        let distance =
            if self.world.voices[slot].traits.travels { self.world.distance(emitter) } else { 0.0 };
        match self.frames_in(distance / space::SPEED_OF_SOUND) {
            0 => self.launch(slot, starter, out),
            delay => self.schedule(slot, self.world.clock_of(slot) + delay, false),
        }
        self.hand_over(starter, slot, request);
        if self.world.voices[starter].wait == Wait::Ready { Flow::GoOn } else { Flow::Yield }
    }

    fn create_take(
        &mut self,
        starter: u32,
        audio: AudioId,
        slots: &[f64; take::WIDTH],
        emitter: u32,
        parent: u32,
    ) -> Option<u32> {
        let (source, from) =
            (&self.world.program.audio[audio.index()], &self.world.voices[starter]);
        let offset =
            nearest_frame(slots[take::OFFSET] * f64::from(source.rate)).0.min(u32::MAX.into());
        let mut playing = Take {
            recording: RecordingId::from_value(slots[take::RECORDING])?,
            audio,
            looped: slots[take::LOOPED] != 0.0,
            along: u128::from(offset) << 32,
            way_end: u128::MAX,
            carry: from.carry,
            attack: self.frames_in(slots[take::ATTACK]),
            bucket: BucketId::from_value(slots[take::BUCKET]),
            at: self.last_instruction(starter),
            ..Take::default()
        };
        playing.along = playing.position_at(0, source).into();
        let voice = Voice {
            take: self.takes.insert(playing)?,
            sound: from.sound,
            key: from.key,
            ..Voice::default()
        };
        let (id, slot) = (voice.take, self.adopt(voice, emitter, parent)?);
        let controls = &mut self.world.sounding[slot].controls;
        (controls[Control::Volume as usize], controls[Control::Pitch as usize]) =
            (slots[take::VOLUME], slots[take::PITCH]);
        self.takes[id].slot = slot;
        self.inherit_if_ending(starter, slot);
        Some(slot)
    }

    /// The take begins. `by` is the voice that pays for it, or [`NIL`].
    pub(super) fn launch(&mut self, slot: u32, by: u32, out: &mut impl Output) {
        let Voice { take: id, emitter, traits, .. } = self.world.voices[slot];
        (self.takes[id].began, self.takes[id].anchor) =
            (Some(self.world.now), self.world.clock_of(slot));
        let (frames, Take { audio, looped, at, bucket, .. }) =
            (self.retime(slot), self.takes[id].clone());
        self.send(slot, EventKind::Play { audio, frames, looped, at }, &[], out);
        self.point_playheads(
            self.world.voices[slot].parent,
            None,
            self.world.voices.handle(slot),
            0.0,
        );
        self.open_marks(slot, frames, out);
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

    /// A loop fades over to the start of the loop in other audio.
    pub(super) fn relaunch(&mut self, slot: u32, audio: AudioId, out: &mut impl Output) {
        let Voice { take: id, traits, .. } = self.world.voices[slot];
        self.close_marks(slot, true, out);
        self.withdraw_take(id, out);
        self.count_active(traits.bus, -1, NIL, out);
        let (along, attack) = (
            u128::from(self.world.program.audio[audio.index()].loop_points.start) << 32,
            self.frames_in(super::hearing::SWAP_SECONDS),
        );
        self.takes[id] =
            Take { audio, along, attack, step: 0, way_end: u128::MAX, ..self.takes[id].clone() };
        self.launch(slot, NIL, out);
    }

    /// If the take is new or its speed has changed, sets its end, and gives the frames until the end of its
    /// recording or loop.
    fn retime(&mut self, slot: u32) -> u64 {
        let (now, voice) = (self.world.clock_of(slot), &self.world.voices[slot]);
        let shift =
            if voice.traits.has_doppler { self.world.doppler_shift(voice.emitter) } else { 0.0 };
        let playing = &mut self.takes[voice.take];
        let source = &self.world.program.audio[playing.audio.index()];
        let pitch = self.world.total_controls(slot)[Control::Pitch as usize] + shift;
        if std::mem::replace(&mut playing.pitch, pitch) == pitch && playing.step > 0 {
            return 0;
        }
        let ratio = speed(pitch) * f64::from(source.rate) / self.world.rate;
        let step = ((ratio * ONE + 0.5) as u64).max(1);
        if step == playing.step {
            return 0;
        }
        let rest = playing.pass_end(source) - playing.position_at(now, source);
        (playing.along, playing.anchor, playing.step) = (playing.along_at(now), now, step);
        let (frames, carry) = nearest_frame(rest as f64 / ONE / ratio + playing.carry);
        playing.end = if playing.looped { u64::MAX } else { now + frames };
        if !playing.looped {
            self.world.voices[slot].carry = carry;
        }
        self.schedule_end(slot);
        frames
    }

    pub(super) fn audio_of(&self, id: u32) -> &Audio {
        &self.world.program.audio[self.takes[id].audio.index()]
    }

    /// A take's own level where its playhead is.
    pub(super) fn envelope_gain(&self, slot: u32) -> f64 {
        let (id, clock) = (self.world.voices[slot].take, self.world.clock_of(slot));
        decibels(
            self.audio_of(id).envelope.at(self.takes[id].position_at(clock, self.audio_of(id))),
        )
    }

    /// The world's frame on which it no longer sounds, if its bus is not paused before.
    pub(super) fn end_of(&self, slot: u32) -> u64 {
        let voice = &self.world.voices[slot];
        let end =
            self.takes[voice.take].end.saturating_add(self.world.now - self.world.clock_of(slot));
        if voice.is_tail { end.min(self.world.sounding[slot].silent_at) } else { end }
    }

    /// Or its first mark, if that comes sooner. A tail runs out whether or not its bus is paused.
    pub(super) fn schedule_end(&mut self, slot: u32) {
        let voice = &self.world.voices[slot];
        if voice.is_tail {
            return self.timers.set(slot, self.end_of(slot), voice.rank);
        }
        match self
            .first_mark(voice.take)
            .map_or(self.takes[voice.take].last_frame(), |(frame, _)| frame)
        {
            u64::MAX => self.unschedule(slot),
            frame => self.schedule(slot, frame.max(self.world.clock_of(slot)), false),
        }
    }

    /// For a take that has begun, and whose timer has come.
    pub(super) fn attend_take(&mut self, slot: u32, out: &mut impl Output) {
        self.pass_marks(slot, out);
        if self.world.voices[slot].is_tail || self.end_of(slot) <= self.world.now {
            self.end_take(slot, None, out);
        } else if self.takes[self.world.voices[slot].take].last_frame() <= self.world.clock_of(slot)
        {
            self.turn(slot, out);
        } else {
            self.schedule_end(slot);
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
        let Take { audio, began, .. } = self.takes[id];
        let rest = self.takes[id].position_at(self.world.clock_of(slot), self.audio_of(id));
        let (parent, handle) = (self.world.voices[slot].parent, self.world.voices.handle(slot));
        self.point_playheads(parent, Some(handle), 0.0, self.audio_of(id).seconds_at(rest));
        self.close_marks(slot, cut.is_some(), out);
        self.restart_after(slot);
        let (now, end, mut fade_end) = (self.world.now, self.end_of(slot), self.world.now);
        if let Some(cut) = cut.filter(|_| began.is_none() || end > now) {
            // What has not been heard yet cannot click, and a release would only make a blip of it.
            let endless_fade =
                (cut.spares_takes && !self.takes[id].looped).then_some(crate::limits::LONGEST_WAIT);
            let fade = cut.fade.or(endless_fade).unwrap_or(if began == Some(now) {
                0
            } else {
                traits.release
            });
            fade_end += if began.is_none() || self.world.is_paused(slot) { 0 } else { fade };
            (self.world.voices[slot].reason, self.world.sounding[slot].silent_at) =
                (cut.reason, end.min(fade_end));
            self.fade(id, fade_end - now, out);
            if let Some(began) = began.filter(|_| self.settings.reports_cuts) {
                self.send(slot, EventKind::Cut { audio, began }, &[], out);
            }
        }
        if let Some(began) = began {
            self.world.note(slot, crate::Note::TakeOver { audio, began }, &[], out);
            self.count_active(traits.bus, -1, NIL, out);
        }
        if !self.leave_tail(slot, fade_end) {
            self.forget_take(id, out);
            self.dismiss(slot);
        }
    }
}
