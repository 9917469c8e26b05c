//! Follows each voice from sighting to sighting.

use spirant::Name;
use spirant::observation::{Cause, Sight, Sighting, Spot, Step, Waiting};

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
    condition: Option<Spot>,
}

impl Story {
    pub(crate) fn follow(&mut self, sighting: Sighting) {
        let (number, frame, sound) = (sighting.voice.0, sighting.frame, &sighting.sound);
        let mut voice = self.voices.remove(&number).unwrap_or_default();
        if !matches!(
            sighting.sight,
            Sight::Step { is_in_condition: true, .. }
                | Sight::TakeOver { .. }
                | Sight::Cue { .. }
                | Sight::Subtitle(_)
                | Sight::Take { .. }
        ) {
            self.close_spell(&mut voice, number, frame);
        }
        let plain = |text: String| Line { spot: None, text };
        match &sighting.sight {
            &Sight::Step { ref spot, step, values, depth, is_in_condition } => {
                let before = voice.trail.condition.clone();
                voice.trail.add(&self.scripts, spot.clone(), step, values, depth, is_in_condition);
                if let Some(statement) = voice.condition.clone().filter(|statement| {
                    step == Step::Condition
                        && statement.holds(spot)
                        && values[0] == 0.0
                        && before != voice.trail.condition
                }) {
                    self.wait(&mut voice, &sighting, Waiting::Condition, &statement);
                }
            }
            Sight::Waits(waiting, spot) => self.wait(&mut voice, &sighting, *waiting, spot),
            Sight::Starts(child, spot) => {
                let lineage = self.way(
                    &mut voice,
                    spot,
                    format!("`{sound}` came to {}", self.scripts.quote(spot)),
                );
                self.voices.insert(*child, Voice { parent: number, lineage, ..Voice::default() });
            }
            Sight::Take { take, frames, looped, spot } => {
                let why = self.way(
                    &mut voice,
                    spot,
                    format!("`{sound}` played it with {}", self.scripts.quote(spot)),
                );
                let (frames, memory) = (
                    frame..if *looped { u64::MAX } else { frame.saturating_add(*frames) },
                    self.memory,
                );
                let track = self.track(&sighting.emitter);
                keep(
                    &mut track.takes,
                    Take { name: take.clone(), sound: sound.clone(), voice: number, frames, why },
                    memory,
                );
                track.counts[0] += 1;
            }
            Sight::TakeOver { take, began } => {
                let mut earlier = self
                    .track(&sighting.emitter)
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
            Sight::Command(name, arguments) => self.mark(
                &sighting,
                MarkKind::Command,
                name,
                plain(format!("`{sound}` sent {name}({arguments})")),
            ),
            Sight::Cue { name, due } => self.mark(
                &sighting,
                MarkKind::Cue,
                name,
                plain(format!("the cue `{name}` is due at {:.3} s", self.seconds(*due))),
            ),
            Sight::Subtitle(text) => self.mark(
                &sighting,
                MarkKind::Cue,
                text,
                plain(format!("the subtitle \"{text}\" begins")),
            ),
            Sight::Loses(cause, rival) => {
                voice.loss = Some(explain(cause, rival.as_ref(), &sighting.emitter))
            }
            Sight::Interrupt => {
                self.cut(&voice, &sighting, "interrupted");
                voice.trail = Trail::default();
            }
            Sight::Resume => {
                voice.loss = None;
                self.mark(
                    &sighting,
                    MarkKind::Resume,
                    &"resumed".into(),
                    plain(format!("`{sound}` got its channel, and began again")),
                );
            }
            Sight::Fault(message, spot) => {
                voice.loss = Some(message.clone());
                self.mark(
                    &sighting,
                    MarkKind::Cut,
                    &"fault".into(),
                    Line { spot: Some(spot.clone()), text: message.clone() },
                );
            }
            Sight::End(reason) => self.end(&voice, &sighting, reason),
            Sight::News(_) | Sight::Gap(_) => {}
        }
        // A take may outlive its starter, whose number it still has.
        if !matches!(sighting.sight, Sight::End(_))
            && (!voice.emitter.is_empty()
                || !matches!(
                    sighting.sight,
                    Sight::TakeOver { .. } | Sight::Cue { .. } | Sight::Subtitle(_)
                ))
        {
            voice.emitter = if voice.emitter.is_empty() { sighting.emitter } else { voice.emitter };
            self.voices.insert(number, voice);
        }
    }

    fn way(&self, voice: &mut Voice, spot: &Spot, last: String) -> Vec<Line> {
        let older =
            voice.lineage.iter().skip(voice.lineage.len().saturating_sub(LONGEST_LINEAGE)).cloned();
        older
            .chain(voice.trail.lines())
            .chain([Line { spot: Some(spot.clone()), text: last }])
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

    fn wait(&mut self, voice: &mut Voice, sighting: &Sighting, waiting: Waiting, spot: &Spot) {
        self.close_spell(voice, sighting.voice.0, sighting.frame);
        let (sound, quote) = (&sighting.sound, self.scripts.quote(spot));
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
            (sighting.emitter.clone(), (waiting == Waiting::Condition).then(|| spot.clone()));
        let (line, is_playing) = (
            Line { spot: Some(spot.clone()), text },
            matches!(waiting, Waiting::Take | Waiting::Sound | Waiting::Children),
        );
        let spell = Spell {
            voice: sighting.voice,
            sound: sound.clone(),
            frames: sighting.frame..u64::MAX,
            line,
            is_playing,
        };
        self.track(&sighting.emitter).open.insert(sighting.voice.0, spell);
    }

    fn end(&mut self, voice: &Voice, sighting: &Sighting, reason: &str) {
        let (frame, memory) = (sighting.frame, self.memory);
        let line = match reason {
            "finished" => Line { spot: None, text: format!("`{}` finished", sighting.sound) },
            "fault" => Line {
                spot: None,
                text: format!(
                    "`{}` had a fault: {}",
                    sighting.sound,
                    voice.loss.as_deref().unwrap_or_default()
                ),
            },
            _ => self.cut(voice, sighting, reason),
        };
        let track = self.track(&sighting.emitter);
        // Those of a voice that is not traced have not been told to be over.
        for take in track
            .takes
            .iter_mut()
            .rev()
            .take(16)
            .filter(|take| take.voice == sighting.voice.0 && reason != "finished")
        {
            take.frames.end = take.frames.end.min(frame);
        }
        keep(
            &mut track.spells,
            Spell {
                voice: sighting.voice,
                sound: sighting.sound.clone(),
                frames: frame..frame,
                line,
                is_playing: false,
            },
            memory,
        );
    }

    fn cut(&mut self, voice: &Voice, sighting: &Sighting, reason: &str) -> Line {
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
        let line = Line { spot: None, text: format!("`{}` was {reason}{cause}", sighting.sound) };
        self.mark(sighting, MarkKind::Cut, &reason.into(), line.clone());
        line
    }

    fn mark(&mut self, sighting: &Sighting, kind: MarkKind, name: &Name, line: Line) {
        let memory = self.memory;
        let track = self.track(&sighting.emitter);
        keep(
            &mut track.marks,
            Mark { frame: sighting.frame, kind, name: name.clone(), line },
            memory,
        );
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
