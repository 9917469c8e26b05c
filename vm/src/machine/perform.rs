//! The instructions that change the world or suspend their voice.

use super::registers::Registers;
use super::run::Flow;
use super::starts::Request;
use super::voice::Wait;
use super::world::CENSUS_TOPIC;
use super::{Machine, limits};
use crate::math::nearest_frame;
use crate::op::{BucketId, CommandId, ExpectationId, Op, Reg, SoundId, Trait};
use crate::output::{EventKind, Fault, Output};
use crate::program::{Kind, take};
use crate::store::NIL;
use crate::store::history::Subject;

impl Machine {
    /// Those that are common and never end their voice. False for any other.
    #[inline]
    pub(super) fn perform_in_passing(&mut self, slot: u32, at: u32, out: &mut impl Output) -> bool {
        let voice = &mut self.world.voices[slot];
        let mut r = Registers::new(self.frames.get_mut(voice.frame), voice.cursor.base);
        match self.world.program.code[at as usize] {
            Op::Random { dst, low, high } => {
                r.set(dst, voice.dice.between(r.get(low), r.get(high)))
            }
            Op::Chance { dst, odds } => r.set(dst, f64::from(voice.dice.fraction() < r.get(odds))),
            Op::Pick { dst, bucket, on } => {
                let bucket = BucketId::from_value(r.get(bucket));
                let emitter = self.emitter_in(slot, on);
                let picked = self.pick(slot, bucket.filter(|_| emitter != NIL), emitter);
                self.registers(slot).load(dst, take::WIDTH, &picked, 0);
            }
            Op::Emit { command, args } => self.emit(slot, command, args, out),
            _ => return false,
        }
        true
    }

    #[inline]
    pub(super) fn perform(&mut self, slot: u32, at: u32, out: &mut impl Output) -> Flow {
        match self.world.program.code[at as usize] {
            Op::Wait { time } => {
                let seconds = self.registers(slot).get(time);
                self.wait(slot, seconds, out)
            }
            op => self.perform_rare(slot, op, out),
        }
    }

    #[inline(never)]
    fn perform_rare(&mut self, slot: u32, op: Op, out: &mut impl Output) -> Flow {
        let voice = &mut self.world.voices[slot];
        let mut r = Registers::new(self.frames.get_mut(voice.frame), voice.cursor.base);
        match op {
            Op::Write { variable, of, offset, src, count } => {
                let offset = r.offset(offset);
                self.write(slot, (variable, of, offset), src, count, out);
            }
            Op::Glide { variable, of, offset, line } => {
                let (offset, to, seconds) = (r.offset(offset), r.get(line), r.get(Reg(line.0 + 1)));
                self.glide(slot, (variable, of, offset), to, seconds, out);
            }
            Op::WaitUntil { test } => return self.wait_until(slot, test, out),
            Op::WaitCue { cue, voice } => {
                let of = r.get(voice);
                return self.wait_for_cue(slot, cue, of, out);
            }
            Op::During { test, exit } => return self.enter_during(slot, test, exit.0, out),
            Op::EndDuring {} => return self.leave_during(slot),
            Op::PlayTake { dst, take, on, wait } => {
                let slots = r.take(take);
                return self.play_take(slot, slots, Request { dst, on, wait }, out);
            }
            Op::PlaySound { dst, sound, args, on, wait } => {
                let sound = SoundId::from_value(r.get(sound));
                return self.play_sound(slot, sound, args, Request { dst, on, wait }, out);
            }
            Op::StopVoice { voice, over } => {
                let handle = r.get(voice);
                let fade = self.fade_in(slot, over, out);
                self.stop_voice(self.world.voices.find(handle), fade, slot, out);
                return Flow::Yield;
            }
            Op::StopSound { sound, on, over } => {
                let sound = SoundId::from_value(r.get(sound));
                let (emitter, fade) = (self.emitter_in(slot, on), self.fade_in(slot, over, out));
                self.stop_voices_of(emitter, sound, fade, slot, out);
                return Flow::Yield;
            }
            Op::Claim { channel, terms } => {
                let (priority, resumes) = (r.get(terms), r.get(Reg(terms.0 + 1)) != 0.0);
                self.claim(slot, channel, priority, resumes, out);
                return Flow::Yield;
            }
            Op::Transfer { from, to } => {
                let [from, to] = [from, to].map(|emitter| self.emitter_in(slot, Some(emitter)));
                self.move_voices(from, to, slot, out);
                return Flow::Yield;
            }
            Op::CheckLimits { terms } | Op::JoinCrowd { terms } => {
                let [limit, steal, cooldown] = self.finite_terms(slot, terms, out);
                let terms = super::crowds::Terms { limit, steal, cooldown };
                if matches!(op, Op::CheckLimits { .. }) {
                    self.check_limits(slot, terms, out)
                } else {
                    self.join_crowd(slot, terms, out)
                }
                return Flow::Yield;
            }
            Op::SetBus { bus } => {
                voice.traits.bus = bus;
                if self.world.is_paused(slot) {
                    self.world.voices[slot].wait = Wait::Time;
                    self.schedule(slot, self.world.clock_of(slot), false);
                    return Flow::Yield;
                }
            }
            Op::SetTrait { which, src } => self.set_trait(slot, which, src, out),
            Op::Place { emitter, terms } => {
                let (emitter, terms) = (
                    emitter.map(|_| self.emitter_in(slot, emitter)),
                    self.finite_terms(slot, terms, out),
                );
                self.glide_to(emitter, terms, slot);
            }
            Op::SetCaption { text } => voice.traits.caption = Some(text),
            Op::FollowSettings {} => return self.follow_settings(slot, out),
            Op::NamedEmitter { dst, name } => {
                let emitter = self.bound_emitter(self.world.named_slots[name.index()]);
                self.give_emitter(slot, dst, emitter);
            }
            Op::NewEmitter { dst } => {
                let emitter = self.unnamed_emitter();
                self.give_emitter(slot, dst, emitter);
            }
            Op::Remove { emitter } => {
                let emitter = self.emitter_in(slot, Some(emitter));
                self.remove(emitter, slot, out);
                return Flow::Yield;
            }
            Op::Fail { expectation, seen } => return self.fail(slot, expectation, seen, out),
            _ => return self.fault_here(slot, Fault::Damaged, out),
        }
        Flow::GoOn
    }

    fn finite_terms<const COUNT: usize>(
        &mut self,
        slot: u32,
        first: Reg,
        out: &mut impl Output,
    ) -> [f64; COUNT] {
        let mut terms = [0.0; COUNT];
        self.copy_out(slot, first, &mut terms);
        self.make_finite(slot, &mut terms, out);
        terms
    }

    fn set_trait(&mut self, slot: u32, which: Trait, src: Reg, out: &mut impl Output) {
        let value = self.registers(slot).get(src);
        if self.check_finite(slot, self.last_instruction(slot), &[value], out) {
            let (frames, traits) = (self.frames_in(value), &mut self.world.voices[slot].traits);
            match which {
                Trait::Release => traits.release = frames,
                Trait::Priority => traits.priority = value,
                Trait::Falloff => traits.falloff = crate::CurveId::from_value(value),
                Trait::Travel => traits.travels = value != 0.0,
                Trait::Doppler => traits.has_doppler = value != 0.0,
            }
        }
    }

    pub(super) fn registers(&mut self, slot: u32) -> Registers<'_> {
        let voice = &self.world.voices[slot];
        Registers::new(self.frames.get_mut(voice.frame), voice.cursor.base)
    }

    /// The emitter in `reg`, or the voice's own.
    pub(super) fn emitter_in(&mut self, slot: u32, reg: Option<Reg>) -> u32 {
        match reg.map(|reg| self.registers(slot).get(reg)) {
            Some(handle) => self.world.emitter(handle),
            None => self.world.voices[slot].emitter,
        }
    }

    fn give_emitter(&mut self, slot: u32, dst: Reg, emitter: u32) {
        let handle = self.world.emitters.handle(emitter);
        self.registers(slot).set(dst, handle);
    }

    /// The time in `reg` as frames, if there is one and it is finite.
    fn fade_in(&mut self, slot: u32, reg: Option<Reg>, out: &mut impl Output) -> Option<u64> {
        let seconds = self.registers(slot).get(reg?);
        self.check_finite(slot, self.last_instruction(slot), &[seconds], out)
            .then(|| self.frames_in(seconds))
    }

    pub(super) fn frames_in(&self, seconds: f64) -> u64 {
        nearest_frame(seconds * self.world.rate).0
    }

    fn wait(&mut self, slot: u32, seconds: f64, out: &mut impl Output) -> Flow {
        if !seconds.is_finite() {
            return self.fault_here(slot, Fault::EndlessWait, out);
        }
        if seconds <= 0.0 {
            return Flow::GoOn;
        }
        let voice = &mut self.world.voices[slot];
        let (frames, carry) = nearest_frame(voice.carry + seconds * self.world.rate);
        voice.carry = carry;
        if frames == 0 {
            return Flow::GoOn;
        }
        voice.wait = Wait::Time;
        self.schedule(slot, self.world.clock_of(slot) + frames, false);
        Flow::Yield
    }

    fn emit(&mut self, slot: u32, command: CommandId, args: Reg, out: &mut impl Output) {
        let mut values = [0.0; limits::EVENT_VALUES];
        let values = &mut values[..self.world.program.commands[command.index()].params.len()];
        self.copy_out(slot, args, values);
        self.make_finite(slot, values, out);
        for emitter in
            [NIL, self.world.voices[slot].emitter].into_iter().filter(|_| self.world.program.counts)
        {
            for (value, param) in values.iter().zip(0..) {
                *self
                    .world
                    .history
                    .entry(emitter, Subject::Argument { command: command.0, param }) =
                    value.to_bits().into();
            }
        }
        for (value, param) in
            values.iter_mut().zip(&self.world.program.commands[command.index()].params)
        {
            if matches!(param.kind, Kind::Emitter) {
                *value = self.export_emitter(*value);
            }
        }
        self.send(slot, EventKind::Command(command), values, out);
        if self.world.program.counts {
            self.world.emitted[command.index()] += 1;
            self.count(
                slot,
                self.world.voices[slot].emitter,
                Subject::Emitted { command: command.0 },
            );
        }
    }

    /// Adds one to what `played` or `emitted` gives for an emitter.
    pub(super) fn count(&mut self, slot: u32, emitter: u32, subject: Subject) {
        *self.world.history.entry(emitter, subject) += 1;
        self.announce(CENSUS_TOPIC, slot);
    }

    fn fail(
        &mut self,
        slot: u32,
        expectation: ExpectationId,
        seen: Reg,
        out: &mut impl Output,
    ) -> Flow {
        let mut values = [0.0; limits::EVENT_VALUES];
        let values =
            &mut values[..self.world.program.expectations[expectation.index()].parts.len()];
        self.copy_out(slot, seen, values);
        for (value, (_, kind)) in
            values.iter_mut().zip(&self.world.program.expectations[expectation.index()].parts)
        {
            if *kind == Kind::Emitter && !value.is_nan() {
                *value = self.export_emitter(*value);
            }
        }
        self.fault(slot, Fault::Expectation(expectation), self.last_instruction(slot), values, out);
        Flow::Yield
    }

    fn copy_out(&mut self, slot: u32, first: Reg, values: &mut [f64]) {
        let mut registers = self.registers(slot);
        let held = registers.run(first, values.len());
        values.iter_mut().zip(held).for_each(|(value, held)| *value = *held);
    }

    /// Tells what watches a topic that it has changed. `by` is the voice that changed it, or [`NIL`].
    pub(super) fn announce(&mut self, topic: u32, by: u32) {
        let watching = self.watches.notify(topic);
        if by != NIL {
            self.world.voices[by].wrote = true;
            self.charge(by, watching);
        }
    }
}
