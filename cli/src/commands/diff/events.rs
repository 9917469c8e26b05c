//! Where two runs' events part, emitter by emitter. Lines and the numbers of voices are no difference.

use std::collections::BTreeMap;
use std::ops::Range;

use spirant::{Event, EventKind, Name, Value};

use super::{SIDES, time};

const SHOWN_EMITTERS: usize = 5;
const SHOWN_COUNTS: usize = 30;

#[derive(Default)]
pub struct EventDifference {
    rate: u32,
    /// By emitter, the frame on which it first differs, and what each side does then.
    partings: BTreeMap<Name, (u64, [Option<Deed>; 2])>,
    counts: BTreeMap<String, [u64; 2]>,
    /// Takes of the new side that may still sound.
    takes: Vec<(Name, Range<u64>)>,
}

#[derive(Clone)]
struct Deed {
    frame: u64,
    what: String,
    place: Option<String>,
}

impl EventDifference {
    pub fn new(rate: u32) -> Self {
        Self { rate, ..Self::default() }
    }

    /// Both sides have run to the same frame. Audio has been compared up to `heard`.
    pub fn compare(&mut self, events: [Vec<Event>; 2], heard: u64) {
        self.takes.retain(|(_, frames)| frames.end > heard);
        events[1].iter().for_each(|event| self.follow_takes(event));
        let mut by_emitter = BTreeMap::<Name, [Vec<Deed>; 2]>::new();
        for (side, event) in events
            .iter()
            .enumerate()
            .flat_map(|(side, events)| events.iter().map(move |event| (side, event)))
        {
            let (Some(origin), Some((counted, what, place))) =
                (&event.origin, self.describe(event))
            else {
                continue;
            };
            self.counts.entry(counted).or_default()[side] += 1;
            let deed =
                Deed { frame: event.frame, what: format!("`{}` {what}", origin.sound), place };
            by_emitter.entry(origin.emitter_name.clone()).or_default()[side].push(deed);
        }
        for (emitter, [old, new]) in by_emitter {
            let alike = old
                .iter()
                .zip(&new)
                .take_while(|(old, new)| (old.frame, &old.what) == (new.frame, &new.what))
                .count();
            let deeds = [old.get(alike), new.get(alike)];
            if let Some(frame) = deeds.iter().flatten().map(|deed| deed.frame).min() {
                self.partings.entry(emitter).or_insert_with(|| {
                    (frame, deeds.map(|deed| deed.filter(|deed| deed.frame == frame).cloned()))
                });
            }
        }
    }

    fn follow_takes(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Play { take, frames, looped, .. } => self.takes.push((
                take.clone(),
                event.frame..if *looped { u64::MAX } else { event.frame + frames },
            )),
            EventKind::Cut { take, began } => {
                let cut = self.takes.iter_mut().find(|(known, frames)| {
                    known == take && frames.start == *began && frames.end > event.frame
                });
                cut.into_iter().for_each(|(_, frames)| frames.end = event.frame);
            }
            _ => {}
        }
    }

    /// What it is counted as, what it is, and its place.
    fn describe(&self, event: &Event) -> Option<(String, String, Option<String>)> {
        let shown = |(name, value): (&str, &Value)| format!("{name}: {value}");
        Some(match &event.kind {
            EventKind::Play { take, frames, place, .. } => (
                format!("take {take}"),
                format!("plays {take} for {}", time(*frames, self.rate)),
                Some(place.to_string()),
            ),
            EventKind::Command(command) => {
                let arguments = Vec::from_iter(command.arguments().map(shown)).join(", ");
                (
                    format!("command {}", command.name()),
                    format!("sends {}({arguments})", command.name()),
                    None,
                )
            }
            EventKind::Cue { name, .. } => {
                (format!("cue {name}"), format!("sends the cue [{name}]"), None)
            }
            EventKind::Subtitle { key, text, .. } => {
                (format!("subtitle {}", key.replace('\n', " ")), format!("shows {text:?}"), None)
            }
            EventKind::Interrupt => ("interruption".into(), "is interrupted".into(), None),
            EventKind::Resume => ("resumption".into(), "resumes".into(), None),
            EventKind::End { reason, .. } => {
                (format!("end, {}", reason.name()), format!("ends ({})", reason.name()), None)
            }
            EventKind::Fault { message, place, .. } => {
                ("fault".into(), format!("has a fault: {message}"), Some(place.to_string()))
            }
            _ => return None,
        })
    }

    pub fn sounding_at(&self, frame: u64) -> Vec<String> {
        let sounding = self.takes.iter().filter(|(_, frames)| frames.contains(&frame));
        std::collections::BTreeSet::from_iter(sounding.map(|(take, _)| take.to_string()))
            .into_iter()
            .collect()
    }

    pub fn first_frame(&self) -> Option<u64> {
        self.partings.values().map(|&(frame, _)| frame).min()
    }

    pub fn report(&self) -> String {
        let (mut partings, mut lines) = (Vec::from_iter(&self.partings), Vec::new());
        partings.sort_by_key(|(_, (frame, _))| *frame);
        for (index, (emitter, (frame, deeds))) in partings.iter().enumerate().take(SHOWN_EMITTERS) {
            let lead = if index == 0 { "The events first differ" } else { "Then" };
            lines.push(format!(
                "{lead} at {} (frame {frame}), on {emitter}:",
                time(*frame, self.rate)
            ));
            lines.extend(SIDES.iter().zip(deeds).map(|(side, deed)| match deed {
                Some(Deed { what, place: Some(place), .. }) => {
                    format!("  {side}  {what}  ({place})")
                }
                Some(Deed { what, .. }) => format!("  {side}  {what}"),
                None => format!("  {side}  nothing on this frame"),
            }));
        }
        lines.extend(
            (partings.len() > SHOWN_EMITTERS)
                .then(|| format!("In all, {} emitters differ.", partings.len())),
        );
        let mut counts = Vec::from_iter(self.counts.iter().filter(|(_, [old, new])| old != new));
        counts.sort_by_key(|(_, [old, new])| std::cmp::Reverse(old.abs_diff(*new)));
        lines.extend(
            (!counts.is_empty()).then(|| format!("\n{:>7}{:>7}  how often", SIDES[0], SIDES[1])),
        );
        lines.extend(
            counts
                .iter()
                .take(SHOWN_COUNTS)
                .map(|(what, [old, new])| format!("{old:7}{new:7}  {what}")),
        );
        lines.extend(
            (counts.len() > SHOWN_COUNTS)
                .then(|| format!("{:16}and {} more", "", counts.len() - SHOWN_COUNTS)),
        );
        if lines.is_empty() { "The events are the same.".into() } else { lines.join("\n") }
    }
}
