//! Making voices.

use super::run::Flow;
use super::voice::{Cursor, Stage, Traits, Voice, Wait};
use super::{Machine, limits};
use crate::chance::Dice;
use crate::op::{Reg, SoundId};
use crate::output::{EmitterKey, Event, EventKind, Fault, Output, Reason, VoiceKey};
use crate::program::Role;
use crate::store::NIL;
use crate::store::history::Subject;

const DEFAULT_RELEASE_SECONDS: f64 = 0.01;
/// What a start counts toward the quantum's budget, in instructions.
pub(super) const START_COST: u32 = 50;
/// On a frame, takes end first. Then come scenes, which stand for the game, and then sounds.
const SCENE_RANKS: u64 = 1 << 62;
const SOUND_RANKS: u64 = 1 << 63;

/// The operands that `play` and `start` share.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub dst: Reg,
    pub on: Option<Reg>,
    pub wait: bool,
}

impl Machine {
    pub(super) fn play_sound(
        &mut self,
        starter: u32,
        sound: Option<SoundId>,
        args: Option<Reg>,
        request: Request,
        out: &mut impl Output,
    ) -> Flow {
        // Arguments are laid out for the sound that the code was compiled with.
        let sound = sound
            .map(|sound| if args.is_some() { sound } else { self.world.program.newest(sound) });
        let sound = sound.filter(|sound| sound.index() < self.world.program.sounds.len());
        let (Some(sound), Some((emitter, parent))) = (sound, self.placement(starter, request))
        else {
            self.registers(starter).set(request.dst, 0.0);
            return Flow::GoOn;
        };
        if u32::from(self.world.voices[parent].depth) >= limits::DEPTH {
            return self.fault_here(starter, Fault::TooDeep, out);
        }
        self.charge(starter, START_COST);
        self.last_voice_number += 2;
        let key = VoiceKey { number: self.last_voice_number, slot: NIL };
        let Some(slot) = self.create_voice(sound, emitter, parent, key) else {
            self.refuse(sound, self.world.emitters[emitter].key, key, out);
            self.registers(starter).set(request.dst, 0.0);
            return Flow::GoOn;
        };
        let from = &self.world.voices[starter];
        let (frame, base, carry) = (from.frame, from.cursor.base as usize, from.carry);
        let voice = &mut self.world.voices[slot];
        (voice.key.slot, voice.carry) = (slot, carry);
        match args {
            Some(args) => {
                let width = self.world.program.argument_widths[sound.index()];
                self.frames.pass(frame, base + usize::from(args.0), voice.frame, width);
            }
            None => self.pass_defaults(slot),
        }
        self.world.note(
            starter,
            crate::Note::Starts { at: self.last_instruction(starter), child: key.number },
            &[],
            out,
        );
        self.plan_restart(slot);
        self.inherit_if_ending(starter, slot);
        self.hand_over(starter, slot, request);
        self.push(slot);
        Flow::Yield
    }

    fn pass_defaults(&mut self, slot: u32) {
        let (program, voice) = (&self.world.program, &self.world.voices[slot]);
        let defaults =
            program.sounds[voice.sound.index()].params.iter().map_while(|param| param.default);
        let values = defaults.flat_map(|default| &program.constants[default.index()].value);
        self.frames
            .get_mut(voice.frame)
            .iter_mut()
            .zip(values)
            .for_each(|(slot, value)| *slot = *value);
    }

    /// The emitter and parent of what a voice is about to start, unless that emitter is gone.
    pub(super) fn placement(&mut self, starter: u32, request: Request) -> Option<(u32, u32)> {
        let emitter = self.emitter_in(starter, request.on);
        // A voice in its `on end` is past keeping children, so what it starts belongs to the emitter.
        let detached = (request.on.is_some() && !request.wait)
            || self.world.voices[starter].stage == Stage::OnEnd;
        (emitter != NIL && !self.world.emitters[emitter].removed)
            .then_some((emitter, if detached { NIL } else { starter }))
    }

    /// What `on end` starts has no parent, but stays on its starter's bus and in its space.
    pub(super) fn inherit_if_ending(&mut self, starter: u32, slot: u32) {
        if self.world.voices[starter].stage == Stage::OnEnd {
            self.world.voices[slot].traits = self.world.voices[starter].traits;
        }
    }

    /// Gives the starter its new voice, or makes it wait for that voice's end.
    pub(super) fn hand_over(&mut self, starter: u32, slot: u32, request: Request) {
        if request.wait && self.world.voices[slot].parent == starter {
            let voice = &mut self.world.voices[starter];
            voice.wait = Wait::Child {
                child: slot,
                result: voice.cursor.base.saturating_add(request.dst.0.into()),
            };
        } else {
            let handle = self.world.voices.handle(slot);
            self.registers(starter).set(request.dst, handle);
        }
    }

    pub(super) fn create_voice(
        &mut self,
        sound: SoundId,
        emitter: u32,
        parent: u32,
        key: VoiceKey,
    ) -> Option<u32> {
        if self.world.voices.len() - self.takes.len() >= self.settings.voices
            || self.is_overloaded()
        {
            return None;
        }
        let program = &self.world.program;
        let definition = &program.sounds[sound.index()];
        let frame = Some(definition)
            .filter(|sound| !sound.is_gone)
            .and_then(|sound| self.frames.take(program.frames[sound.body.index()]))?;
        let starts = self.world.history.entry(emitter, Subject::Starts { sound: sound.0 });
        *starts += 1;
        let emitter_seed = self.world.emitters[emitter].seed;
        let mut voice = Voice {
            body: definition.body,
            cursor: Cursor { pc: program.functions[definition.body.index()].start, base: 0 },
            dice: Dice::new(&[
                self.settings.seed,
                emitter_seed,
                program.sound_seeds[sound.index()],
                *starts as u64,
            ]),
            rank: if definition.role == Role::Sound { SOUND_RANKS } else { SCENE_RANKS },
            is_scene: matches!(definition.role, Role::Scene | Role::Test),
            frame,
            sound,
            key,
            ..Voice::default()
        };
        voice.seed = voice.dice.clone().word();
        self.adopt(voice, emitter, parent)
    }

    pub(super) fn first_traits(&self, parent: u32) -> Traits {
        match parent {
            NIL => Traits { release: self.frames_in(DEFAULT_RELEASE_SECONDS), ..Traits::default() },
            parent => self.world.voices[parent].traits,
        }
    }

    /// Puts a voice or take into the world, under its emitter and parent.
    pub(super) fn adopt(&mut self, mut voice: Voice, emitter: u32, parent: u32) -> Option<u32> {
        self.started += 1;
        (voice.emitter, voice.parent, voice.rank) = (emitter, parent, voice.rank + self.started);
        voice.traits = self.first_traits(parent);
        if parent != NIL {
            let parent = &self.world.voices[parent];
            (voice.depth, voice.scope) = (parent.depth + 1, parent.open_scopes);
        }
        let slot = self.world.voices.insert(voice)?;
        self.world.sounding.if_written(slot, |left| *left = Default::default());
        self.world.neighbours.push(&mut self.world.emitters[emitter].first_voice, slot);
        if parent != NIL {
            self.siblings.push(&mut self.world.voices[parent].first_child, slot);
        }
        Some(slot)
    }

    pub(super) fn refuse(
        &mut self,
        sound: SoundId,
        emitter: EmitterKey,
        voice: VoiceKey,
        out: &mut impl Output,
    ) {
        self.counters.refused_voices += 1;
        self.end_unborn(sound, emitter, voice, Reason::Refused, out);
    }

    pub(super) fn end_unborn(
        &self,
        sound: SoundId,
        emitter: EmitterKey,
        voice: VoiceKey,
        reason: Reason,
        out: &mut impl Output,
    ) {
        let frame = self.world.now;
        out.event(
            Event {
                frame,
                generation: self.world.generation,
                emitter,
                sound,
                voice,
                kind: EventKind::End { reason, silent_at: frame },
            },
            &[],
        );
    }
}
