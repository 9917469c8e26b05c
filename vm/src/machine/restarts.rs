//! Starting a voice again from the top, in its sound's newest code, and a loop in its newest audio.

use super::Machine;
use super::endings::Cut;
use super::voice::{Cursor, Stage, Voice, Wait};
use crate::op::{Op, SoundId};
use crate::output::{Output, Reason};
use crate::program::Sound;
use crate::store::NIL;

impl Machine {
    /// The sound in which a voice would start again, if its arguments fit.
    fn successor(&self, slot: u32) -> Option<(SoundId, &Sound)> {
        let (sounds, own) = (&self.world.program.sounds, self.world.voices[slot].sound);
        let id = sounds[own.index()]
            .heir
            .as_ref()
            .map_or(Some(own), |heir| heir.fits.then_some(heir.sound))?;
        Some((id, &sounds[id.index()]))
    }

    /// After a reload. A voice whose statements have changed, and that would never end, gives way once the
    /// last of its takes is over.
    pub(super) fn plan_restart(&mut self, slot: u32) {
        let voice = &self.world.voices[slot];
        if self
            .successor(slot)
            .is_none_or(|(id, sound)| (id, sound.body) == (voice.sound, voice.body))
        {
            return self.world.sounding.if_written(slot, |own| own.restart_after = 0.0);
        }
        // One that waits at the top has nothing to finish.
        if voice.cursor.pc == self.world.program.functions[voice.body.index()].start
            && !voice.is_following
        {
            self.take_newest_code(slot);
        } else if !voice.drives_bus
            && self.is_endless(slot)
            && self.world.voices.find(self.world.sounding[slot].restart_after) == NIL
        {
            let Some(last) = self.last_take_below(slot) else { return self.restarts.insert(slot) };
            self.end_pass(self.world.voices[last].take);
            self.world.sounding[slot].restart_after = self.world.voices.handle(last);
        }
    }

    fn is_endless(&self, slot: u32) -> bool {
        let (program, voice) = (&self.world.program, &self.world.voices[slot]);
        if voice.is_take() {
            return self.takes[voice.take].looped;
        }
        let caller = |&Cursor { base, .. }: &Cursor| {
            let pc = *self.frames.get(voice.frame).get((base as usize).checked_sub(1)?)? as u32;
            let Op::Call { link, .. } = program.code.get((pc as usize).checked_sub(1)?)? else {
                return None;
            };
            Some(Cursor { pc, base: base.saturating_sub(u32::from(link.0) + 1) })
        };
        let mut calls = std::iter::successors(Some(voice.cursor), caller);
        let mut children = std::iter::successors(Some(voice.first_child), |&child| {
            Some(self.siblings.next(child))
        })
        .take_while(|&child| child != NIL);
        match (voice.stage, voice.wait) {
            _ if voice.reason != Reason::Finished => false,
            (Stage::Body, _)
                if calls
                    .any(|cursor| program.can_return.get(cursor.pc as usize) == Some(&false)) =>
            {
                true
            }
            (_, Wait::Child { child, .. }) => self.is_endless(child),
            (_, Wait::Children { scope }) => children
                .any(|child| self.world.voices[child].scope >= scope && self.is_endless(child)),
            _ => false,
        }
    }

    /// A loop only counts where nothing else sounds, and then to the end of its pass.
    fn last_take_below(&self, root: u32) -> Option<u32> {
        let below = std::iter::successors(Some(root), |&slot| {
            Some(self.next_below(root, slot, true)).filter(|&next| next != NIL)
        });
        let takes = below.filter(|&slot| self.world.voices[slot].is_take());
        takes.max_by_key(|&slot| {
            let (id, clock) = (self.world.voices[slot].take, self.world.clock_of(slot));
            let take = &self.takes[id];
            (
                !take.looped,
                take.frame_of(take.end_of_pass(clock, self.audio_of(id))).saturating_sub(clock),
            )
        })
    }

    /// Gives a loop something to do at the end of this pass: see [`Self::turn`].
    fn end_pass(&mut self, id: u32) {
        let take = &self.takes[id];
        if take.looped {
            self.takes[id].way_end =
                take.end_of_pass(self.world.clock_of(take.slot), self.audio_of(id));
        }
        if self.takes[id].began.is_some() {
            self.schedule_end(self.takes[id].slot);
        }
    }

    pub(super) fn refit_take(&mut self, id: u32, is_recued: bool, out: &mut impl Output) {
        let take = &self.takes[id];
        let (slot, is_replaced) =
            (take.slot, !self.world.program.recordings[take.recording.index()].has(take.audio));
        if take.began.is_some() && !self.world.voices[slot].is_tail {
            if is_recued {
                self.recue(slot, out);
            }
            if is_replaced {
                self.end_pass(id);
            }
        }
        // Its falloff may have been edited.
        self.tell_mixer(id, out);
    }

    /// At the end of such a pass, the loop ends for the voice that waits to start again, or else goes on in
    /// the audio that its recording has now.
    pub(super) fn turn(&mut self, slot: u32, out: &mut impl Output) {
        let id = self.world.voices[slot].take;
        let (audio, recording) =
            (self.audio_of(id), &self.world.program.recordings[self.takes[id].recording.index()]);
        if self.awaiting(slot).is_some() {
            // A whole file ends where a take may end. A loop inside one needs its fade.
            let fade = (audio.loop_points == (0..audio.frames)).then_some(0);
            self.end_take(slot, Some(Cut { fade, ..Cut::ABRUPT }), out);
        } else if recording.has(self.takes[id].audio) || recording.is_gone {
            self.takes[id].way_end = u128::MAX;
            self.schedule_end(slot);
        } else {
            self.relaunch(slot, recording.audio_in(self.world.language), out);
        }
    }

    /// The highest voice that starts again when this take ends.
    fn awaiting(&self, take: u32) -> Option<u32> {
        let (voices, handle) = (&self.world.voices, self.world.voices.handle(take));
        let above =
            std::iter::successors(Some(voices[take].parent), |&slot| Some(voices[slot].parent))
                .take_while(|&slot| slot != NIL);
        above.filter(|&slot| self.world.sounding[slot].restart_after == handle).last()
    }

    /// For a take that is ending. The restart waits for the stack, since a cut may be under way.
    pub(super) fn restart_after(&mut self, take: u32) {
        if let Some(slot) = self.awaiting(take) {
            self.world.sounding[slot].restart_carry = self.world.voices[take].carry;
            self.restarts.insert(slot);
        }
    }

    pub(super) fn run_restarts(&mut self, out: &mut impl Output) {
        while let Some(&slot) = self.restarts.members().last() {
            self.restarts.remove(slot);
            self.restart_voice(slot, true, out);
        }
    }

    /// It is cut short as by an interruption, and then renewed instead of ended. With `spares_takes`, those
    /// that would end by themselves ring out.
    pub(super) fn restart_voice(&mut self, slot: u32, spares_takes: bool, out: &mut impl Output) {
        let Voice { stage, reason, .. } = self.world.voices[slot];
        if slot != NIL
            && matches!(stage, Stage::Body | Stage::Closing)
            && reason == Reason::Finished
            && self.successor(slot).is_some()
        {
            self.cut_short(slot, Cut { spares_takes, ..Cut::because(Reason::Interrupted) }, out);
            self.world.voices[slot].is_restarting = true;
        }
    }

    /// For a voice that has run its handlers.
    pub(super) fn renew(&mut self, slot: u32, out: &mut impl Output) {
        self.drop_watches(slot);
        if !self.take_newest_code(slot) {
            self.counters.refused_voices += 1;
            return self.end_voice(slot, out);
        }
        let traits = self.first_traits(self.world.voices[slot].parent);
        let voice = &mut self.world.voices[slot];
        (voice.stage, voice.reason, voice.traits) = (Stage::Body, Reason::Finished, traits);
        (voice.carry, voice.is_following) =
            (std::mem::take(&mut self.world.sounding[slot].restart_carry), false);
    }

    /// Gives a voice that stands at the top a frame for its successor, with its arguments. False if there is no room.
    pub(super) fn take_newest_code(&mut self, slot: u32) -> bool {
        let Some((sound, body)) = self.successor(slot).map(|(id, sound)| (id, sound.body)) else {
            return false;
        };
        let (program, voice) = (&self.world.program, &mut self.world.voices[slot]);
        let Some(frame) = self.frames.take(program.frames[body.index()]) else { return false };
        match &program.sounds[voice.sound.index()].heir {
            None => self.frames.pass(voice.frame, 0, frame, program.argument_widths[sound.index()]),
            Some(heir) => {
                self.frames
                    .get_mut(frame)
                    .iter_mut()
                    .zip(&heir.defaults)
                    .for_each(|(slot, default)| *slot = *default);
                for step in &heir.moves {
                    let value = self
                        .frames
                        .get(voice.frame)
                        .get(usize::from(step.from))
                        .and_then(|&value| step.convert(value));
                    self.frames
                        .get_mut(frame)
                        .get_mut(usize::from(step.to))
                        .into_iter()
                        .zip(value)
                        .for_each(|(slot, value)| *slot = value);
                }
            }
        }
        self.frames.give_back(std::mem::replace(&mut voice.frame, frame));
        (voice.sound, voice.body, self.world.sounding[slot].restart_after) = (sound, body, 0.0);
        voice.cursor = Cursor { pc: program.functions[body.index()].start, base: 0 };
        true
    }
}
