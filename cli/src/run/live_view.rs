//! What `play` shows in a terminal: variables, the latest takes and commands, and the level.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::path::Path;
use std::time::{Duration, Instant};

use console::{Term, style, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use spirant::{
    Emitter, Engine, Event, EventKind, Origin, Value, ValueKind, Variable, VariableInfo, tooling,
};

use super::unit_of;
use crate::arguments::RunArguments;
use crate::messages::{Outcome, plain};

const REDRAW: Duration = Duration::from_millis(60);
const METER_WIDTH: usize = 24;
const SHOWN_TAKES: usize = 4;
const SHOWN_COMMANDS: usize = 3;
const SHOWN_SUBTITLES: usize = 2;
const SHOWN_EMITTERS: usize = 8;

pub struct LiveView {
    bar: ProgressBar,
    variables: Vec<Watched>,
    emitters: Vec<(Emitter, String)>,
    takes: VecDeque<Take>,
    commands: VecDeque<String>,
    subtitles: VecDeque<(u64, String)>,
    rate: f64,
    peak: f32,
    drawn: Instant,
}

struct Watched {
    info: VariableInfo,
    handle: Variable<Value>,
    default: Value,
    /// The emitters on which it has left its default, which are shown first when there is not room for all.
    moved_on: Vec<Emitter>,
}

struct Take {
    origin: Origin,
    path: String,
    frames: std::ops::Range<u64>,
    looped: bool,
}

fn meter(share: f64) -> String {
    let filled = (share.clamp(0.0, 1.0) * METER_WIDTH as f64).round() as usize;
    format!(
        "{}{}",
        style("━".repeat(filled)).for_stderr().cyan(),
        style("─".repeat(METER_WIDTH - filled)).for_stderr().dim()
    )
}

fn keep_latest<T>(latest: &mut VecDeque<T>, item: T, most: usize) {
    latest.push_back(item);
    latest.drain(..latest.len().saturating_sub(most));
}

impl LiveView {
    pub fn new(engine: &mut Engine, arguments: &RunArguments) -> Outcome<Self> {
        let log_is_on_screen = arguments.files.events.as_deref() == Some(Path::new("-"))
            && std::io::stdout().is_terminal();
        let bar = if log_is_on_screen { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(
            ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        let main = engine.emitter(tooling::MAIN_EMITTER)?;
        let watch = |info: VariableInfo| {
            let handle = engine
                .variable(&info.name)
                .ok()
                .filter(|_| !matches!(info.kind, ValueKind::Table | ValueKind::Record))?;
            Some(Watched {
                default: engine.get(main, handle).ok()?,
                handle,
                info,
                moved_on: Vec::new(),
            })
        };
        Ok(Self {
            bar,
            variables: engine.bank().variables().filter_map(watch).collect(),
            emitters: if arguments.sound.is_some() {
                vec![(main, tooling::MAIN_EMITTER.into())]
            } else {
                Vec::new()
            },
            takes: VecDeque::new(),
            commands: VecDeque::new(),
            subtitles: VecDeque::new(),
            rate: arguments.rate.into(),
            peak: 0.0,
            drawn: Instant::now(),
        })
    }

    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    pub fn note(&mut self, event: &Event) {
        let Some(origin) = event.origin.as_ref().filter(|_| !self.bar.is_hidden()) else { return };
        match &event.kind {
            EventKind::Play { take, frames, looped, .. } => {
                let take = Take {
                    origin: origin.clone(),
                    path: plain(take),
                    frames: event.frame..event.frame + frames,
                    looped: *looped,
                };
                keep_latest(&mut self.takes, take, SHOWN_TAKES);
            }
            EventKind::Command(command) => {
                let argument = |(name, value): (&str, &Value)| {
                    if let Value::Number(number) = value {
                        format!("{name}: {number:.2}")
                    } else {
                        format!("{name}: {value}")
                    }
                };
                let arguments: Vec<String> = command.arguments().map(argument).collect();
                let line = format!(
                    "{:7.2} s  {}  {}({})",
                    event.frame as f64 / self.rate,
                    origin.emitter_name,
                    command.name().rsplit('.').next().unwrap_or_default(),
                    arguments.join(", ")
                );
                keep_latest(&mut self.commands, plain(line), SHOWN_COMMANDS);
            }
            EventKind::Cue { name, due, .. } => {
                let line =
                    format!("{:7.2} s  {}  [{name}]", *due as f64 / self.rate, origin.emitter_name);
                keep_latest(&mut self.commands, plain(line), SHOWN_COMMANDS);
            }
            EventKind::Subtitle { id, text, .. } => keep_latest(
                &mut self.subtitles,
                (*id, plain(text.replace('\n', " "))),
                SHOWN_SUBTITLES,
            ),
            EventKind::SubtitleEnd { id, .. } => self.subtitles.retain(|(shown, _)| shown != id),
            EventKind::Cut { take: path, began } => {
                for take in self
                    .takes
                    .iter_mut()
                    .filter(|take| take.frames.start == *began && take.path == plain(path))
                {
                    (take.frames.end, take.looped) = (event.frame, false);
                }
            }
            _ => return,
        }
        if self.emitters.len() < SHOWN_EMITTERS
            && self.emitters.iter().all(|(known, _)| *known != origin.emitter)
        {
            self.emitters.push((origin.emitter, plain(&origin.emitter_name)));
        }
    }

    pub fn draw(&mut self, engine: &Engine, played: &[f32]) {
        self.peak = played.iter().fold(self.peak, |peak, sample| peak.max(sample.abs()));
        if self.bar.is_hidden() || self.drawn.elapsed() < REDRAW {
            return;
        }
        let (now, (height, width)) = (engine.frame(), Term::stderr().size());
        let (level, voices) = (20.0 * f64::from(self.peak).log10(), engine.status().voices);
        let mut lines = vec![
            format!(
                "{:7.2} s  {}  {}",
                now as f64 / self.rate,
                meter(1.0 + level / 60.0),
                crate::messages::counted(voices, "voice")
            ),
            String::new(),
        ];
        lines.extend(self.variable_lines(
            engine,
            usize::from(height).saturating_sub(SHOWN_TAKES + SHOWN_COMMANDS + SHOWN_SUBTITLES + 7),
        ));
        lines.push(String::new());
        lines.extend(self.takes.iter().map(|take| {
            let (into, length) = (
                now.saturating_sub(take.frames.start),
                (take.frames.end - take.frames.start).max(1),
            );
            let state = if take.looped || into < length {
                meter((into % length) as f64 / length as f64)
            } else {
                " ".repeat(METER_WIDTH)
            };
            format!(
                "{:7.2} s  {state}  {}  {}",
                take.frames.start as f64 / self.rate,
                plain(&take.origin.emitter_name),
                take.path
            )
        }));
        lines.push(String::new());
        lines.extend(self.commands.iter().cloned());
        lines.extend(
            self.subtitles
                .iter()
                .map(|(_, text)| format!("           {}", style(text).for_stderr().bold())),
        );
        let lines: Vec<_> = lines
            .iter()
            .map(|line| truncate_str(line, usize::from(width).saturating_sub(1), "…"))
            .collect();
        self.bar.set_message(lines.join("\n"));
        (self.peak, self.drawn) = (self.peak * 0.6, Instant::now());
    }

    fn variable_lines(&mut self, engine: &Engine, room: usize) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, (emitter, owner)) in self.emitters.iter().enumerate() {
            for Watched { info, handle, default, moved_on } in
                self.variables.iter_mut().filter(|watched| index == 0 || !watched.info.is_global)
            {
                let Ok(value) = engine.get(*emitter, *handle) else { continue };
                if value != *default && !moved_on.contains(emitter) {
                    moved_on.push(*emitter);
                }
                let name = tooling::short_name(engine.bank(), &info.name);
                let name = if info.is_global || owner == tooling::MAIN_EMITTER {
                    name.into()
                } else {
                    format!("{owner}.{name}")
                };
                let text = match (&value, unit_of(&info.kind), &info.range) {
                    (Value::Number(number), Some(unit), Some(range)) => {
                        format!(
                            "{number:7.2}{:2}  {}",
                            unit.suffix(),
                            meter((number - range.start()) / (range.end() - range.start()))
                        )
                    }
                    (Value::Number(number), Some(unit), None) => {
                        format!("{number:7.2}{}", unit.suffix())
                    }
                    (Value::Emitter(other), ..) => {
                        engine.emitter_name(*other).map(plain).unwrap_or_default()
                    }
                    _ => format!("{:>7}", plain(&value)),
                };
                lines.push((moved_on.contains(emitter), name, text));
            }
        }
        while lines.len() > room {
            lines.remove(
                lines.iter().rposition(|(has_moved, ..)| !has_moved).unwrap_or(lines.len() - 1),
            );
        }
        let width = lines.iter().map(|(_, name, _)| name.chars().count()).max().unwrap_or(0);
        lines.into_iter().map(|(_, name, text)| format!("  {name:width$}  {text}")).collect()
    }
}

impl Drop for LiveView {
    fn drop(&mut self) {
        // The terminal's echo of Ctrl-C has moved the cursor, so clearing would miss a line.
        if super::is_interrupted() && !self.bar.is_hidden() {
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::hidden());
            crate::messages::say("");
        }
        self.bar.finish_and_clear();
    }
}
