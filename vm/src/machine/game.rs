//! What the game does to the machine, on the frame that is about to run, and what it reads back.
//! Keys that have gone stale on the way are ignored.

use super::Machine;
use super::emitters::Binding;
use crate::op::{SoundId, VariableId};
use crate::output::{EmitterKey, Output, Reason, VoiceKey};
use crate::store::NIL;
use crate::store::glides::Line;

/// Ties the slot of a key that the game made to its voice.
#[derive(Clone, Default)]
pub(super) struct Ticket {
    number: u64,
    /// The voice's handle; 0 if it was stopped before its start took effect.
    voice: f64,
}

/// News of one slot of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    /// `None` for the world's row.
    pub emitter: Option<EmitterKey>,
    pub slot: u32,
    pub line: Line,
}

impl Machine {
    /// Gives a key past those of the first program's emitter names its part in the seed. It may be repeated.
    pub fn declare_emitter(&mut self, key: EmitterKey, seed: u64) {
        let is_new =
            |binding: &&mut Binding| (binding.generation, binding.seed) != (key.generation, seed);
        if let Some(binding) = self.world.bindings.get_mut(key.slot as usize).filter(is_new) {
            *binding = Binding { generation: key.generation, seed, ..Binding::default() };
        }
    }

    /// Cuts the emitter's voices short, and moves the key's slot on to its next generation.
    pub fn remove_emitter(&mut self, key: EmitterKey, out: &mut impl Output) {
        let Some(binding) = self.world.bindings.get_mut(key.slot as usize) else { return };
        (binding.generation, binding.had_emitter) = (key.generation.wrapping_add(1), false);
        let emitter = binding.emitter;
        self.remove(emitter, NIL, out);
    }

    /// For the takes and subtitles that begin from now on.
    pub fn set_language(&mut self, language: crate::LanguageId) {
        self.world.language = language;
    }

    pub fn favour(&mut self, key: EmitterKey, is_favoured: bool) {
        let emitter = self.keyed_emitter(key);
        self.world.emitters[emitter].is_favoured = is_favoured && emitter != NIL;
    }

    pub fn transfer(&mut self, from: EmitterKey, to: EmitterKey, out: &mut impl Output) {
        let [from, to] = [from, to].map(|key| self.keyed_emitter(key));
        self.move_voices(from, to, NIL, out);
    }

    /// Writes slots of a variable from `offset` on. With `report`, the write comes back as a [`Change`].
    pub fn set(
        &mut self,
        emitter: Option<EmitterKey>,
        id: VariableId,
        offset: usize,
        values: &[f64],
        report: bool,
    ) {
        let emitter = emitter.map_or(NIL, |key| self.keyed_emitter(key));
        let mut changed = false;
        for (index, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
            changed |= self.store(id, emitter, offset + index, value, report);
        }
        if changed {
            self.announce(self.world.variable_topic(id, emitter), NIL);
        }
    }

    /// The voice runs after all of this frame's calls, in its turn. Exactly one `End` event follows.
    pub fn start(
        &mut self,
        key: VoiceKey,
        emitter: EmitterKey,
        sound: SoundId,
        args: &[f64],
        out: &mut impl Output,
    ) {
        let Some(ticket) = self.tickets.get(key.slot as usize) else {
            return self.refuse(sound, emitter, key, out);
        };
        if ticket.number == key.number {
            return self.end_unborn(sound, emitter, key, Reason::Stopped, out);
        }
        let slot = match self.keyed_emitter(emitter) {
            found if found != NIL && sound.index() < self.world.program.sounds.len() => {
                self.create_voice(sound, found, NIL, key)
            }
            _ => None,
        };
        let Some(slot) = slot else { return self.refuse(sound, emitter, key, out) };
        self.tickets[key.slot as usize] =
            Ticket { number: key.number, voice: self.world.voices.handle(slot) };
        let frame = self.frames.get_mut(self.world.voices[slot].frame);
        frame.iter_mut().zip(args).for_each(|(slot, value)| *slot = *value);
        self.plan_restart(slot);
        self.wake(slot, 0.0);
    }

    /// `fade`, in seconds, replaces the release.
    pub fn stop(&mut self, key: VoiceKey, fade: Option<f64>, out: &mut impl Output) {
        match self.tickets.get_mut(key.slot as usize) {
            // Its start is for a later frame, and will find this.
            Some(ticket) if key.is_from_game() && ticket.number < key.number => {
                *ticket = Ticket { number: key.number, voice: 0.0 }
            }
            _ => self.stop_voice(
                self.keyed_voice(key),
                fade.map(|seconds| self.frames_in(seconds)),
                NIL,
                out,
            ),
        }
    }

    fn keyed_voice(&self, key: VoiceKey) -> u32 {
        let voices = &self.world.voices;
        match self.tickets.get(key.slot as usize) {
            Some(ticket) if key.is_from_game() && ticket.number == key.number => {
                voices.find(ticket.voice)
            }
            _ if key.number > 0
                && voices.holds(key.slot)
                && voices[key.slot].key == key
                && !voices[key.slot].is_take() =>
            {
                key.slot
            }
            _ => NIL,
        }
    }

    /// Cuts a voice short, and starts it from the top with the same arguments.
    pub fn restart(&mut self, key: VoiceKey, out: &mut impl Output) {
        self.restart_voice(self.keyed_voice(key), false, out);
    }

    pub fn echo(&self, number: u32, out: &mut impl Output) {
        self.send(NIL, crate::EventKind::Echo(number), &[], out);
    }

    pub fn stop_sound(
        &mut self,
        emitter: EmitterKey,
        sound: SoundId,
        fade: Option<f64>,
        out: &mut impl Output,
    ) {
        let emitter = self.keyed_emitter(emitter);
        self.stop_voices_of(
            emitter,
            Some(sound),
            fade.map(|seconds| self.frames_in(seconds)),
            NIL,
            out,
        );
    }

    /// The next slot that has changed since it was last given out, with its present value or glide.
    pub fn next_change(&mut self) -> Option<Change> {
        loop {
            let cell = self.world.variables.next_unreported()?;
            let (emitter, slot) = self.world.variables.locate(cell);
            if emitter.is_none_or(|emitter| self.world.emitters.holds(emitter)) {
                let emitter = emitter.map(|emitter| self.world.emitters[emitter].key);
                return Some(Change { emitter, slot, line: self.world.variables.line(cell) });
            }
        }
    }
}
