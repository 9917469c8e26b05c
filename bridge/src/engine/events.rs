//! Reads the audio thread's notices, and gives them their names and words.

use std::sync::PoisonError;

use spirant_vm::program::{Expectation, Kind, Unit};
use spirant_vm::{self as vm, Fault, Reason, limits};

use super::Engine;
use crate::catalogue::Catalogue;
use crate::protocol::Notice;
use crate::{Command, Emitter, EndReason, Event, EventKind, Origin, Value, Voice};

impl Engine {
    /// The events that have come since the last call, in the order of their frames. Those that are not
    /// taken from the iterator stay for the next.
    pub fn events(&mut self) -> impl Iterator<Item = Event> + '_ {
        std::iter::from_fn(|| self.next_event())
    }

    /// One event, for a game that calls the engine while it handles them.
    #[inline]
    pub fn next_event(&mut self) -> Option<Event> {
        match self.ends.notices.peek() {
            Ok(&Notice::Event(event @ vm::Event { kind: vm::EventKind::Command(id), .. }, _))
                if self.reloads.is_settled() =>
            {
                self.drop_notice();
                Some(self.next_command(&event, id))
            }
            _ => self.next_of_any_kind(),
        }
    }

    /// The commonest event, made where it will stay: moving one costs as much as making it.
    #[inline]
    fn next_command(&mut self, event: &vm::Event, id: vm::CommandId) -> Event {
        let mut command = self.empty_command(id);
        for index in 0..command.names.params.len() {
            let slot = self.ends.values.pop().unwrap_or(0.0);
            self.add_argument(
                &mut command,
                &self.catalogue.program.commands[id.index()].params[index].kind,
                slot,
            );
        }
        let (origin, clock) = (self.origin(event, &self.catalogue), self.ends.shared.clock.clone());
        Event { frame: event.frame, origin, kind: EventKind::Command(command), clock }
    }

    fn next_of_any_kind(&mut self) -> Option<Event> {
        let mut values = [0.0; limits::EVENT_VALUES];
        let event = loop {
            match self.notice_in_ring(&mut values).or_else(|| self.spilled_notice(&mut values)) {
                Some(Notice::Lost { frame, count }) => {
                    break Some(self.event_of_no_voice(frame, EventKind::Lost { count }));
                }
                Some(Notice::Event(event, count)) => match self.event(event, &values[..count]) {
                    None => {}
                    event => break event,
                },
                None => break None,
            }
        };
        if event.as_ref().is_none_or(|event| matches!(event.kind, EventKind::End { .. })) {
            self.receive();
        }
        event
    }

    #[inline]
    fn drop_notice(&mut self) {
        // In a large world, waiting for the emitter's name would be most of an event's cost.
        if let Ok(ahead) = self.ends.notices.read_chunk(4) {
            if let Some(Notice::Event(event, _)) = ahead.as_slices().0.last() {
                self.emitters.prefetch(event.emitter);
            }
            ahead.commit(1);
        } else {
            _ = self.ends.notices.pop();
        }
    }

    fn notice_in_ring(&mut self, values: &mut [f64]) -> Option<Notice> {
        let notice = *self.ends.notices.peek().ok()?;
        self.drop_notice();
        if let Notice::Event(_, count) = notice {
            _ = self.ends.values.pop_entire_slice(&mut values[..count]);
        }
        Some(notice)
    }

    fn spilled_notice(&mut self, values: &mut [f64]) -> Option<Notice> {
        let shared = self.settings.offline.then(|| self.ends.shared.clone())?;
        let mut spilled = shared.spilled.lock().unwrap_or_else(PoisonError::into_inner);
        // A renderer on another thread may have filled the ring since it was found empty.
        self.notice_in_ring(values).or_else(|| {
            let (event, held) = spilled.pop_front()?;
            values[..held.len()].copy_from_slice(&held);
            Some(Notice::Event(event, held.len()))
        })
    }

    fn event_of_no_voice(&self, frame: u64, kind: EventKind) -> Event {
        Event { frame, origin: None, kind, clock: self.ends.shared.clock.clone() }
    }

    /// `None` for one that is only the engine's business.
    fn event(&mut self, event: vm::Event, values: &[f64]) -> Option<Event> {
        // A reload may have given its code and its audio to others.
        let past = self.reloads.catalogue_for(event.generation).cloned();
        let names = past.as_ref().unwrap_or(&self.catalogue);
        if let vm::EventKind::Echo(number) = event.kind {
            return self
                .reloads
                .answer(number)
                .map(|kind| self.event_of_no_voice(event.frame, kind));
        }
        Some(Event {
            frame: event.frame,
            origin: self.origin(&event, names),
            kind: self.kind_of(&event, values, names)?,
            clock: self.ends.shared.clock.clone(),
        })
    }

    pub(super) fn kind_of(
        &self,
        event: &vm::Event,
        values: &[f64],
        names: &Catalogue,
    ) -> Option<EventKind> {
        let place = |at| names.place(at);
        let text = |id: vm::TextId| names.texts[id.index()].clone();
        Some(match event.kind {
            vm::EventKind::Play { audio, frames, looped, at } => EventKind::Play {
                take: names.audio[audio.index()].clone(),
                frames,
                looped,
                place: place(at),
            },
            vm::EventKind::Cut { audio, began } => {
                EventKind::Cut { take: names.audio[audio.index()].clone(), began }
            }
            vm::EventKind::Cue { id, name, due, frames } => {
                EventKind::Cue { id, name: text(name), due, frames }
            }
            vm::EventKind::CueCancel { id, name, due } => {
                EventKind::CueCancel { id, name: text(name), due }
            }
            vm::EventKind::Subtitle { id, key, frames, language, is_caption } => {
                let key = text(key);
                EventKind::Subtitle {
                    id,
                    text: names.translate(&key, language).unwrap_or(&key).clone(),
                    key,
                    frames,
                    is_caption,
                }
            }
            vm::EventKind::SubtitleEnd { id, key } => EventKind::SubtitleEnd { id, key: text(key) },
            vm::EventKind::Echo(_) | vm::EventKind::Note(_) => return None,
            vm::EventKind::Interrupt => EventKind::Interrupt,
            vm::EventKind::Resume => EventKind::Resume,
            vm::EventKind::Command(id) => EventKind::Command(self.command(id, values)),
            vm::EventKind::Fault { fault, at } => {
                EventKind::Fault { message: self.explain(fault, values), place: place(at) }
            }
            vm::EventKind::End { reason, silent_at } => {
                let reason = match reason {
                    Reason::Finished => EndReason::Finished,
                    Reason::Stopped => EndReason::Stopped,
                    Reason::Interrupted => EndReason::Interrupted,
                    Reason::Stolen => EndReason::Stolen,
                    Reason::Refused => EndReason::Refused,
                    Reason::Fault => EndReason::Fault,
                };
                EventKind::End { reason, silent_at }
            }
        })
    }

    /// The voices that follow buses have no number, and are none of the game's business.
    #[inline]
    fn origin(&self, event: &vm::Event, names: &Catalogue) -> Option<Origin> {
        (event.voice.number > 0).then(|| Origin {
            emitter: Emitter { engine: self.id, key: event.emitter },
            emitter_name: self.emitters.name(event.emitter),
            sound: names.sounds[event.sound.index()].clone(),
            voice: Voice { engine: self.id, key: event.voice },
        })
    }

    fn command(&self, id: vm::CommandId, slots: &[f64]) -> Command {
        let (mut command, params) =
            (self.empty_command(id), &self.catalogue.program.commands[id.index()].params);
        params
            .iter()
            .zip(slots)
            .for_each(|(param, &slot)| self.add_argument(&mut command, &param.kind, slot));
        command
    }

    #[inline]
    fn empty_command(&self, id: vm::CommandId) -> Command {
        Command {
            names: self.catalogue.commands[id.index()],
            values: Default::default(),
            emitter_names: Vec::new(),
        }
    }

    #[inline(always)]
    fn add_argument(&self, command: &mut Command, kind: &Kind, slot: f64) {
        match kind {
            Kind::Measure(_) => command.values.push(Value::Number(slot + 0.0)),
            Kind::Int => command.values.push(Value::Int(slot as i64)),
            _ => {
                let value = self.decode(&[slot], kind);
                command
                    .emitter_names
                    .extend(value.as_emitter().map(|emitter| self.emitters.name(emitter.key)));
                command.values.push(value);
            }
        }
    }

    fn explain(&self, fault: Fault, values: &[f64]) -> String {
        match fault {
            Fault::Runaway => "this ran on and on without waiting, so its voice was ended; make every pass of the loop wait, also when a `during` is skipped or a `play` is refused".into(),
            Fault::Overload => "all voices together ran too many instructions at once, and this was among the busiest, so it was ended".into(),
            Fault::EndlessWait => "this time is not a finite number, so the voice was ended; look for a division by 0".into(),
            Fault::NotFinite => "this value is not a finite number, and was not used; look for a division by 0, or a root or ratio of 0 or less".into(),
            Fault::TooDeep => format!("sounds have started each other more than {} deep, so this voice was ended", limits::DEPTH),
            Fault::NoRoomForWatch => "too many conditions and live settings are being followed, so this voice was ended; raise the capacity `voices`".into(),
            Fault::Damaged => "the bank's code is damaged here".into(),
            Fault::Expectation(id) => {
                let Expectation { text, parts } = &self.catalogue.program.expectations[id.index()];
                let seen = parts.iter().zip(values).filter(|(_, value)| value.to_bits() != Expectation::SKIPPED.to_bits());
                let seen: Vec<String> = seen.map(|((part, kind), &value)| format!("`{part}` was {}", self.show(value, kind))).collect();
                format!("expected `{text}`{}{}", if seen.is_empty() { "" } else { ", but " }, seen.join(", "))
            }
        }
    }

    fn show(&self, slot: f64, kind: &Kind) -> String {
        match (kind, self.decode(&[slot], kind)) {
            // Plain numbers compare exactly, so their last digit may be the cause.
            (Kind::Measure(Unit::Number), _) => slot.to_string(),
            (Kind::Measure(unit), _) => unit.show(slot),
            (Kind::Voice, _) if slot != 0.0 => "a voice".into(),
            (_, Value::Emitter(emitter)) => self.emitters.name(emitter.key).to_string(),
            (_, value) => value.to_string(),
        }
    }
}
