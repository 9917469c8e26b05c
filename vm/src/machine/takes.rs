//! Takes as logic sees them: a playhead and an end frame, whether or not anything mixes them.

use super::endings::Cut;
use super::run::Flow;
use super::starts::{Request, START_COST};
use super::voice::{Voice, Wait};
use super::{Machine, limits};
use crate::math::{SILENCE_DB, amplitude, nearest_frame, speed};
use crate::op::{BucketId, Control, RecordingId};
use crate::output::{EventKind, Output, TakeMix, TakeStart};
use crate::program::take;
use crate::store::history::Subject;

/// One frame of a recording, in a position or step.
const ONE: f64 = (1_u64 << 32) as f64;

#[derive(Clone, Default)]
pub(super) struct Take {
    recording: RecordingId,
    looped: bool,
    /// The playhead is at `position` on the frame `anchor`, and moves on by `mix.step`.
    anchor: u64,
    position: u64,
    /// The starter's fraction of a frame, which the take's end passes on.
    carry: f64,
    pub mix: TakeMix,
    started: u64,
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

        let (now, id) = (self.world.now, self.world.voices[slot].take);
        let frames = self.plan(slot, true);
        let Take { position, looped, mix, .. } = self.takes[id];
        let at = self.last_instruction(starter);
        self.send(slot, EventKind::Play { recording, frames, looped, at }, &[], out);
        let attack = self.frames_in(slots[take::ATTACK]);
        out.start_take(id, TakeStart { recording, frame: now, position, attack, looped, mix });
        if let Some(bucket) = BucketId::from_value(slots[take::BUCKET]).filter(|_| self.world.program.counts)
            && let Some(total) = self.world.played.get_mut(bucket.index())
        {
            *total += 1;
            self.count(starter, emitter, Subject::Played { bucket: bucket.0 });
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
        let source = &self.world.program.recordings[recording.index()];
        let (looped, length) = (slots[take::LOOPED] != 0.0, u64::from(source.frames));
        let offset = nearest_frame(slots[take::OFFSET] * f64::from(source.rate)).0;
        let position = if looped { offset % length } else { offset.min(length) } << 32;
        let from = &self.world.voices[starter];
        let playing = Take {
            recording,
            looped,
            anchor: self.world.now,
            started: self.world.now,
            position,
            carry: from.carry,
            ..Take::default()
        };
        let mut voice =
            Voice { take: self.takes.insert(playing)?, sound: from.sound, key: from.key, ..Voice::default() };
        voice.controls[Control::Volume as usize] = slots[take::VOLUME];
        voice.controls[Control::Pitch as usize] = slots[take::PITCH];
        self.adopt(voice, emitter, parent)
    }

    /// Sets a take's mix from its family's settings. If it is new or its speed has changed, this also
    /// sets its end, and gives the frames until the end of its recording.
    fn plan(&mut self, slot: u32, is_new: bool) -> u64 {
        let [volume, pitch, pan] = self.world.total_controls(slot);
        let (now, voice) = (self.world.now, &mut self.world.voices[slot]);
        let playing = &mut self.takes[voice.take];
        let source = &self.world.program.recordings[playing.recording.index()];
        playing.mix.gain = amplitude(volume.clamp(SILENCE_DB, limits::GAIN)) as f32;
        playing.mix.pan = pan.clamp(-1.0, 1.0) as f32;

        let ratio = speed(pitch) * f64::from(source.rate) / self.world.rate;
        let step = ((ratio * ONE + 0.5) as u64).max(1);
        if step == playing.mix.step && !is_new {
            return 0;
        }
        let length = u128::from(source.frames) << 32;
        let reached =
            u128::from(playing.position) + u128::from(now - playing.anchor) * u128::from(playing.mix.step);
        playing.position = if playing.looped { reached % length } else { reached.min(length) } as u64;
        (playing.anchor, playing.mix.step) = (now, step);

        let left = (length as u64 - playing.position) as f64 / ONE;
        let (frames, carry) = nearest_frame(left / ratio + playing.carry);
        if playing.looped {
            playing.mix.end = u64::MAX;
        } else {
            (playing.mix.end, voice.carry) = (now + frames, carry);
        }
        playing.mix.end = if voice.is_tail { playing.mix.end.min(voice.silent_at) } else { playing.mix.end };
        if playing.mix.end != u64::MAX {
            self.timers.set(slot, playing.mix.end, voice.rank);
        }
        frames
    }

    pub(super) fn remix_take(&mut self, slot: u32, out: &mut impl Output) {
        let id = self.world.voices[slot].take;
        let before = self.takes[id].mix;
        if before.end > self.world.now {
            self.plan(slot, false);
            if self.takes[id].mix != before {
                out.adjust_take(id, self.takes[id].mix);
            }
        }
    }

    pub(super) fn end_take(&mut self, slot: u32, cut: Option<Cut>, out: &mut impl Output) {
        let (now, voice) = (self.world.now, &mut self.world.voices[slot]);
        if voice.is_tail {
            return self.drop_tail(slot, out);
        }
        let (id, playing) = (voice.take, &self.takes[voice.take]);
        let mut fade_end = now;
        if let Some(cut) = cut.filter(|_| playing.mix.end > now) {
            // What has not been heard yet cannot click, and a release would only make a blip of it.
            let fade = cut.fade.unwrap_or(if playing.started == now { 0 } else { voice.release });
            fade_end += fade;
            (voice.reason, voice.silent_at) = (cut.reason, playing.mix.end.min(fade_end));
            out.fade_take(id, now, fade);
            if self.settings.reports_cuts {
                self.send(
                    slot,
                    EventKind::Cut { recording: playing.recording, began: playing.started },
                    &[],
                    out,
                );
            }
        }
        if !self.leave_tail(slot, fade_end) {
            out.release_take(id);
            self.takes.remove(id);
            self.dismiss(slot);
        }
    }
}
