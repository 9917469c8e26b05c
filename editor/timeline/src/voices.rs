//! Follows each voice from event to event.

use spirant::Name;
use spirant::observation::{Cause, SourceSpan, Step, TraceEvent, TraceKind, Waiting};

use crate::trail::Trail;
use crate::{Line, Mark, MarkKind, Spell, Story, Take, keep};

const LONGEST_LINEAGE: usize = 48;

#[derive(Default)]
pub struct Voice {
    emitter: Name,
    parent: u64,
    /// How its starter came to start it.
    lineage: Vec<Line>,
    trail: Trail,
    /// Why it is being cut short.
    loss: Option<String>,
    /// The statement at which it waits for a condition.
    condition: Option<SourceSpan>,
}

impl Story {
    pub(crate) fn follow(&mut self, event: TraceEvent) {
        let (number, frame, sound) = (event.voice.number, event.frame, &event.sound);
        let mut voice = self.voices.remove(&number).unwrap_or_default();
        if !matches!(
            event.kind,
            TraceKind::Step { is_in_condition: true, .. }
                | TraceKind::TakeEnded { .. }
                | TraceKind::Cue { .. }
                | TraceKind::Subtitle(_)
                | TraceKind::Take { .. }
        ) {
            self.close_spell(&mut voice, number, frame);
        }
        let plain = |text: String| Line { span: None, text };
        match &event.kind {
            &TraceKind::Step { ref span, step, values, depth, is_in_condition } => {
                let before = voice.trail.condition.clone();
                voice.trail.add(&self.scripts, span.clone(), step, values, depth, is_in_condition);
                if let Some(statement) = voice.condition.clone().filter(|statement| {
                    step == Step::Condition
                        && statement.contains(span)
                        && values[0] == 0.0
                        && before != voice.trail.condition
                }) {
                    self.wait(&mut voice, &event, Waiting::Condition, &statement);
                }
            }
            TraceKind::Waits(waiting, span) => self.wait(&mut voice, &event, *waiting, span),
            TraceKind::Starts(child, span) => {
                let lineage = self.way(
                    &mut voice,
                    span,
                    format!("`{sound}` came to {}", self.scripts.quote(span)),
                );
                self.voices.insert(*child, Voice { parent: number, lineage, ..Voice::default() });
            }
            TraceKind::Take { take, frames, looped, span } => {
                let why = self.way(
                    &mut voice,
                    span,
                    format!("`{sound}` played it with {}", self.scripts.quote(span)),
                );
                let (frames, memory) = (
                    frame..if *looped { u64::MAX } else { frame.saturating_add(*frames) },
                    self.memory,
                );
                let track = self.track(&event.emitter);
                keep(
                    &mut track.takes,
                    Take { name: take.clone(), sound: sound.clone(), voice: number, frames, why },
                    memory,
                );
                track.counts[0] += 1;
            }
            TraceKind::TakeEnded { take, began } => {
                let mut earlier = self
                    .track(&event.emitter)
                    .takes
                    .iter_mut()
                    .rev()
                    .take_while(|known| known.frames.start >= *began);
                earlier
                    .find(|known| {
                        (known.frames.start, &known.name, known.voice) == (*began, take, number)
                    })
                    .into_iter()
                    .for_each(|known| known.frames.end = frame);
            }
            TraceKind::Command(name, arguments) => self.mark(
                &event,
                MarkKind::Command,
                name,
                plain(format!("`{sound}` sent {name}({arguments})")),
            ),
            TraceKind::Cue { name, due } => self.mark(
                &event,
                MarkKind::Cue,
                name,
                plain(format!("the cue `{name}` is due at {:.3} s", self.seconds(*due))),
            ),
            TraceKind::Subtitle(text) => self.mark(
                &event,
                MarkKind::Cue,
                text,
                plain(format!("the subtitle \"{text}\" begins")),
            ),
            TraceKind::Loses(cause, rival) => {
                voice.loss = Some(explain(cause, rival.as_ref(), &event.emitter))
            }
            TraceKind::Interrupt => {
                self.cut(&voice, &event, "interrupted");
                voice.trail = Trail::default();
            }
            TraceKind::Resume => {
                voice.loss = None;
                self.mark(
                    &event,
                    MarkKind::Resume,
                    &"resumed".into(),
                    plain(format!("`{sound}` got its channel, and began again")),
                );
            }
            TraceKind::Fault(message, span) => {
                voice.loss = Some(message.clone());
                self.mark(
                    &event,
                    MarkKind::Cut,
                    &"fault".into(),
                    Line { span: Some(span.clone()), text: message.clone() },
                );
            }
            TraceKind::End(reason) => self.end(&voice, &event, reason),
            TraceKind::Notice(_) | TraceKind::Lost(_) => {}
        }
        // A take may outlive its starter, whose number it still has.
        if !matches!(event.kind, TraceKind::End(_))
            && (!voice.emitter.is_empty()
                || !matches!(
                    event.kind,
                    TraceKind::TakeEnded { .. } | TraceKind::Cue { .. } | TraceKind::Subtitle(_)
                ))
        {
            voice.emitter = if voice.emitter.is_empty() { event.emitter } else { voice.emitter };
            self.voices.insert(number, voice);
        }
    }

    fn way(&self, voice: &mut Voice, span: &SourceSpan, last: String) -> Vec<Line> {
        let older =
            voice.lineage.iter().skip(voice.lineage.len().saturating_sub(LONGEST_LINEAGE)).cloned();
        older
            .chain(voice.trail.lines())
            .chain([Line { span: Some(span.clone()), text: last }])
            .collect()
    }

    fn close_spell(&mut self, voice: &mut Voice, number: u64, frame: u64) {
        voice.condition = None;
        if let Some(track) = self.tracks.get_mut(&voice.emitter)
            && let Some(spell) = track
                .open
                .remove(&number)
                .filter(|spell| spell.frames.start < frame && !spell.is_playing)
        {
            keep(
                &mut track.spells,
                Spell { frames: spell.frames.start..frame, ..spell },
                self.memory,
            );
        }
    }

    fn wait(&mut self, voice: &mut Voice, event: &TraceEvent, waiting: Waiting, span: &SourceSpan) {
        self.close_spell(voice, event.voice.number, event.frame);
        let (sound, quote) = (&event.sound, self.scripts.quote(span));
        let text = match waiting {
            Waiting::Frames(frames) => {
                format!("`{sound}` waits {:.3} s at {quote}", self.seconds(frames))
            }
            Waiting::Condition => format!("`{sound}` waits at {quote}{}", voice.trail.condition),
            Waiting::Take | Waiting::Sound => format!("`{sound}` is at {quote}"),
            Waiting::Children => format!("`{sound}` waits for what it has started"),
            Waiting::Channel => format!(
                "`{sound}` waits to resume{}",
                voice.loss.as_ref().map_or(String::new(), |loss| format!(": {loss}"))
            ),
        };
        (voice.emitter, voice.condition) =
            (event.emitter.clone(), (waiting == Waiting::Condition).then(|| span.clone()));
        let (line, is_playing) = (
            Line { span: Some(span.clone()), text },
            matches!(waiting, Waiting::Take | Waiting::Sound | Waiting::Children),
        );
        let spell = Spell {
            voice: event.voice,
            sound: sound.clone(),
            frames: event.frame..u64::MAX,
            line,
            is_playing,
        };
        self.track(&event.emitter).open.insert(event.voice.number, spell);
    }

    fn end(&mut self, voice: &Voice, event: &TraceEvent, reason: &str) {
        let (frame, memory) = (event.frame, self.memory);
        let line = match reason {
            "finished" => Line { span: None, text: format!("`{}` finished", event.sound) },
            "fault" => Line {
                span: None,
                text: format!(
                    "`{}` had a fault: {}",
                    event.sound,
                    voice.loss.as_deref().unwrap_or_default()
                ),
            },
            _ => self.cut(voice, event, reason),
        };
        let track = self.track(&event.emitter);
        // Those of a voice that is not traced have not been told to be over.
        for take in track
            .takes
            .iter_mut()
            .rev()
            .take(16)
            .filter(|take| take.voice == event.voice.number && reason != "finished")
        {
            take.frames.end = take.frames.end.min(frame);
        }
        keep(
            &mut track.spells,
            Spell {
                voice: event.voice,
                sound: event.sound.clone(),
                frames: frame..frame,
                line,
                is_playing: false,
            },
            memory,
        );
    }

    fn cut(&mut self, voice: &Voice, event: &TraceEvent, reason: &str) -> Line {
        let mut family = std::iter::successors(Some(voice), |child| {
            self.voices.get(&child.parent).filter(|_| child.parent > 0)
        })
        .take(LONGEST_LINEAGE);
        let room = (reason == "refused" && self.now.is_all_traced)
            .then_some("there was no room for another voice");
        let cause = family
            .find_map(|member| member.loss.as_deref())
            .or(room)
            .map_or(String::new(), |loss| format!(": {loss}"));
        let line = Line { span: None, text: format!("`{}` was {reason}{cause}", event.sound) };
        self.mark(event, MarkKind::Cut, &reason.into(), line.clone());
        line
    }

    fn mark(&mut self, event: &TraceEvent, kind: MarkKind, name: &Name, line: Line) {
        let memory = self.memory;
        let track = self.track(&event.emitter);
        keep(&mut track.marks, Mark { frame: event.frame, kind, name: name.clone(), line }, memory);
        track.counts[1] += 1;
    }
}

fn explain(cause: &Cause, rival: Option<&(Name, Name)>, here: &Name) -> String {
    let who = |(emitter, sound): &(Name, Name)| {
        if emitter == here { format!("`{sound}`") } else { format!("`{sound}` on {emitter}") }
    };
    match (cause, rival.map(who)) {
        (Cause::Channel(channel), rival) => {
            format!("{} has the channel `{channel}`", rival.unwrap_or_else(|| "another".into()))
        }
        (Cause::Limit, Some(rival)) => {
            format!("its `limit` was reached, and a newer {rival} took its place")
        }
        (Cause::Limit, None) => "its `limit` was reached, and no voice could give way".into(),
        (Cause::Cooldown, _) => "its `cooldown` had not passed".into(),
        (Cause::Stop, rival) => {
            format!("{} stopped it", rival.unwrap_or_else(|| "the game".into()))
        }
        (Cause::During, rival) => {
            format!("a `during` of {} no longer held", rival.unwrap_or_default())
        }
    }
}
