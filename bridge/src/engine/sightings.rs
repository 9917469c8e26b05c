//! Gives an observer's copies of events, and the notes of traced voices, their names and places.

use std::collections::HashMap;

use spirant_vm::{self as vm, Note};

use super::Engine;
use super::banks::keep_latest;
use super::observing::Observer;
use crate::catalogue::Catalogue;
use crate::observation::{Cause, CurveInput, Report, SourceSpan, TraceEvent, TraceKind};
use crate::protocol::Tapped;
use crate::{EventKind, Name};

fn span(names: &Catalogue, at: u32) -> SourceSpan {
    let span = |place: &vm::program::Place| SourceSpan {
        file: names.files[place.file as usize].clone(),
        line: place.line,
        start: place.start,
        end: place.end,
    };
    names.program.places.get(at as usize).map(span).unwrap_or_default()
}

impl Engine {
    pub(super) fn show_observer(&mut self, event: Option<&EventKind>) {
        let frame = self.frame();
        let (Some(observer), Some(event)) = (&mut self.observer, event) else { return };
        let news = match event {
            EventKind::Reload { ok: true, .. } => "reloaded".into(),
            EventKind::Reload { message, .. } => format!("not reloaded: {message}"),
            EventKind::Device { name: Some(name), message } if message.is_empty() => {
                format!("playing on {name}")
            }
            EventKind::Device { message, .. } => message.clone(),
            _ => return,
        };
        keep_latest(
            &mut observer.news,
            TraceEvent::without_voice(frame, TraceKind::Notice(news)),
            64,
        );
    }

    pub(super) fn add_sightings(&self, observer: &mut Observer, most: usize, report: &mut Report) {
        let mut curves = HashMap::new();
        for _ in 0..observer.ring.slots().min(most) {
            let Ok(Tapped { event, values, lost }) = observer.ring.pop() else { break };
            report.events.extend(
                (lost > 0).then(|| TraceEvent::without_voice(event.frame, TraceKind::Lost(lost))),
            );
            while observer
                .catalogues
                .get(1)
                .is_some_and(|&(next, _)| event.generation.wrapping_sub(next) < 1 << 31)
            {
                observer.catalogues.pop_front();
            }
            let Some((_, names)) = observer
                .catalogues
                .front()
                .filter(|(generation, _)| *generation == event.generation)
            else {
                continue;
            };
            let (emitter, is_voice) = (self.emitters.name(event.emitter), event.voice.number > 0);
            if let vm::EventKind::Note(Note::Curve(curve)) = event.kind {
                curves.insert(
                    (
                        if is_voice { emitter } else { Name::default() },
                        names.curves[curve.index()].clone(),
                    ),
                    values[0],
                );
            } else if let Some(sight) = self.sight(&event, &values, names) {
                let sound = names.sounds.get(event.sound.index()).cloned().unwrap_or_default();
                match sight {
                    _ if is_voice => report.events.push(TraceEvent {
                        frame: event.frame,
                        emitter,
                        sound,
                        voice: event.voice.into(),
                        kind: sight,
                    }),
                    TraceKind::Fault(..) => {
                        report.events.push(TraceEvent::without_voice(event.frame, sight))
                    }
                    _ => {}
                }
            }
        }
        report.events.extend(observer.news.drain(..));
        report.curves = curves
            .into_iter()
            .map(|((emitter, curve), input)| CurveInput { emitter, curve, input })
            .collect();
    }

    fn sight(&self, event: &vm::Event, values: &[f64], names: &Catalogue) -> Option<TraceKind> {
        if let vm::EventKind::Note(note) = event.kind {
            return self.sight_of_note(note, [values[0], values[1]], names);
        }
        Some(match (self.kind_of(event, values, names)?, event.kind) {
            (EventKind::Play { take, frames, looped, .. }, vm::EventKind::Play { at, .. }) => {
                TraceKind::Take { take, frames, looped, span: span(names, at) }
            }
            (EventKind::Fault { message, .. }, vm::EventKind::Fault { at, .. }) => {
                TraceKind::Fault(message, span(names, at))
            }
            (EventKind::Command(command), _) => {
                let shown = |(name, value): (&str, &crate::Value)| match value {
                    crate::Value::Number(number) => {
                        format!("{name}: {}", (number * 1e3).round() / 1e3)
                    }
                    crate::Value::Emitter(emitter) => {
                        format!("{name}: {}", self.emitters.name(emitter.key))
                    }
                    _ => format!("{name}: {value}"),
                };
                TraceKind::Command(
                    command.name().into(),
                    Vec::from_iter(command.arguments().map(shown)).join(", "),
                )
            }
            (EventKind::Cue { name, due, .. }, _) => TraceKind::Cue { name, due },
            (EventKind::Subtitle { text, .. }, _) => TraceKind::Subtitle(text),
            (EventKind::Interrupt, _) => TraceKind::Interrupt,
            (EventKind::Resume, _) => TraceKind::Resume,
            (EventKind::End { reason, .. }, _) => TraceKind::End(reason.name().into()),
            _ => return None,
        })
    }

    fn sight_of_note(&self, note: Note, values: [f64; 2], names: &Catalogue) -> Option<TraceKind> {
        Some(match note {
            Note::Curve(_) => return None,
            Note::Step { at, step, depth, is_in_condition } => TraceKind::Step {
                span: span(names, at),
                step: step.into(),
                values,
                depth,
                is_in_condition,
            },
            Note::Waits { at, waiting } => TraceKind::Waits(waiting.into(), span(names, at)),
            Note::Starts { at, child } => TraceKind::Starts(child, span(names, at)),
            Note::TakeOver { audio, began } => {
                TraceKind::TakeEnded { take: names.audio.get(audio.index())?.clone(), began }
            }
            Note::Loses { cause, rival } => {
                let cause = match cause {
                    vm::Cause::Channel(channel) => {
                        Cause::Channel(names.program.channels.get(channel.index())?.as_str().into())
                    }
                    vm::Cause::Limit => Cause::Limit,
                    vm::Cause::Cooldown => Cause::Cooldown,
                    vm::Cause::Stop => Cause::Stop,
                    vm::Cause::During => Cause::During,
                };
                TraceKind::Loses(
                    cause,
                    rival.map(|(emitter, sound)| {
                        (self.emitters.name(emitter), names.sounds[sound.index()].clone())
                    }),
                )
            }
        })
    }
}
