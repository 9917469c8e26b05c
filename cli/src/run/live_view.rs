//! What `play` shows in a terminal: the level, variables, and the latest takes and commands.

use std::collections::VecDeque;
use std::io::IsTerminal;
use std::ops::Range;
use std::time::{Duration, Instant};

use console::{Term, style, truncate_str};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use spirant::tooling::{self, unit_of};
use spirant::{
    Command, Emitter, Engine, Event, EventKind, Value, ValueKind, Variable, VariableInfo,
};

use crate::arguments::RunArguments;
use crate::interrupt::is_interrupted;
use crate::messages::{Outcome, counted, printable, say};
use crate::protection::is_stdout;

const REDRAW: Duration = Duration::from_millis(60);
const METER_WIDTH: usize = 24;
const SHOWN_TAKES: usize = 4;
const SHOWN_COMMANDS: usize = 3;
const SHOWN_SUBTITLES: usize = 2;
const SHOWN_EMITTERS: usize = 8;

/// The rows of the terminal that are kept free of variables.
const OTHER_ROWS: usize = SHOWN_TAKES + SHOWN_COMMANDS + SHOWN_SUBTITLES + 7;

pub struct LiveView {
    bar: ProgressBar,
    variables: Vec<WatchedVariable>,
    emitters: Vec<(Emitter, String)>,
    takes: VecDeque<Take>,
    commands: VecDeque<String>,
    /// The id and the text of each subtitle that is showing.
    subtitles: VecDeque<(u64, String)>,
    rate: f64,
    peak: f32,
    last_drawn: Instant,
}

struct WatchedVariable {
    info: VariableInfo,
    handle: Variable<Value>,
    default: Value,
    /// The emitters on which the variable has left its default.
    changed_on: Vec<Emitter>,
}

struct VariableRow {
    /// When there is no room for all rows, those that have changed are kept.
    has_changed: bool,
    name: String,
    value: String,
}

struct Take {
    emitter: String,
    path: String,
    frames: Range<u64>,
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

fn keep_latest<T>(latest: &mut VecDeque<T>, item: T, room: usize) {
    latest.push_back(item);
    if latest.len() > room {
        latest.pop_front();
    }
}

/// Formats a command as a call, without its module.
fn format_command(command: &Command) -> String {
    let format_argument = |(name, value): (&str, &Value)| match value {
        Value::Number(number) => format!("{name}: {number:.2}"),
        other => format!("{name}: {other}"),
    };
    let arguments: Vec<String> = command.arguments().map(format_argument).collect();
    let name = command.name().rsplit('.').next().unwrap_or_default();
    format!("{name}({})", arguments.join(", "))
}

impl WatchedVariable {
    /// Returns `None` for tables and records, which have no value to show.
    fn new(engine: &Engine, main: Emitter, info: VariableInfo) -> Option<Self> {
        if matches!(info.kind, ValueKind::Table | ValueKind::Record) {
            return None;
        }
        let handle = engine.variable(&info.name).ok()?;
        let default = engine.get(main, handle).ok()?;
        Some(Self { info, handle, default, changed_on: Vec::new() })
    }

    fn read(&mut self, engine: &Engine, emitter: Emitter, owner: &str) -> Option<VariableRow> {
        let value = engine.get(emitter, self.handle).ok()?;
        if value != self.default && !self.changed_on.contains(&emitter) {
            self.changed_on.push(emitter);
        }

        let mut name = tooling::short_name(engine.bank(), &self.info.name).to_string();
        if !self.info.is_global && owner != tooling::MAIN_EMITTER {
            name = format!("{owner}.{name}");
        }
        let has_changed = self.changed_on.contains(&emitter);
        Some(VariableRow { has_changed, name, value: self.format(engine, &value) })
    }

    fn format(&self, engine: &Engine, value: &Value) -> String {
        match (value, unit_of(&self.info.kind), &self.info.range) {
            (Value::Number(number), Some(unit), Some(range)) => {
                let share = (number - range.start()) / (range.end() - range.start());
                format!("{number:7.2}{:2}  {}", unit.suffix(), meter(share))
            }
            (Value::Number(number), Some(unit), None) => format!("{number:7.2}{}", unit.suffix()),
            (Value::Emitter(other), ..) => {
                engine.emitter_name(*other).map(printable).unwrap_or_default()
            }
            _ => format!("{:>7}", printable(value)),
        }
    }
}

impl LiveView {
    pub fn new(engine: &mut Engine, arguments: &RunArguments) -> Outcome<Self> {
        let log_is_on_screen = arguments.files.events.as_deref().is_some_and(is_stdout)
            && std::io::stdout().is_terminal();
        let bar = if log_is_on_screen { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(
            ProgressStyle::with_template("{msg}").unwrap_or_else(|_| ProgressStyle::default_bar()),
        );

        let main = engine.emitter(tooling::MAIN_EMITTER)?;
        let watch = |info| WatchedVariable::new(engine, main, info);
        let variables = engine.bank().variables().filter_map(watch).collect();
        let mut emitters = Vec::new();
        if arguments.sound.is_some() {
            emitters.push((main, tooling::MAIN_EMITTER.into()));
        }

        Ok(Self {
            bar,
            variables,
            emitters,
            takes: VecDeque::new(),
            commands: VecDeque::new(),
            subtitles: VecDeque::new(),
            rate: arguments.rate.into(),
            peak: 0.0,
            last_drawn: Instant::now(),
        })
    }

    pub fn bar(&self) -> ProgressBar {
        self.bar.clone()
    }

    fn time(&self, frame: u64) -> String {
        format!("{:7.2} s", frame as f64 / self.rate)
    }

    pub fn add_event(&mut self, event: &Event) {
        let Some(origin) = event.origin.as_ref().filter(|_| !self.bar.is_hidden()) else { return };
        let emitter = printable(&origin.emitter_name);
        match &event.kind {
            EventKind::Play { take, frames, looped, .. } => {
                let take = Take {
                    emitter: emitter.clone(),
                    path: printable(take),
                    frames: event.frame..event.frame + frames,
                    looped: *looped,
                };
                keep_latest(&mut self.takes, take, SHOWN_TAKES);
            }
            EventKind::Command(command) => {
                self.add_command(event.frame, &emitter, &format_command(command));
            }
            EventKind::Cue { name, due, .. } => {
                self.add_command(*due, &emitter, &format!("[{name}]"));
            }
            EventKind::Subtitle { id, text, .. } => {
                let text = printable(text.replace('\n', " "));
                keep_latest(&mut self.subtitles, (*id, text), SHOWN_SUBTITLES);
            }
            EventKind::SubtitleEnd { id, .. } => self.subtitles.retain(|(shown, _)| shown != id),
            EventKind::Cut { take: path, began } => {
                for take in &mut self.takes {
                    if take.frames.start == *began && take.path == printable(path) {
                        take.frames.end = event.frame;
                        take.looped = false;
                    }
                }
            }
            _ => return,
        }

        let is_new = self.emitters.iter().all(|(known, _)| *known != origin.emitter);
        if is_new && self.emitters.len() < SHOWN_EMITTERS {
            self.emitters.push((origin.emitter, emitter));
        }
    }

    fn add_command(&mut self, frame: u64, emitter: &str, text: &str) {
        let line = printable(format!("{}  {emitter}  {text}", self.time(frame)));
        keep_latest(&mut self.commands, line, SHOWN_COMMANDS);
    }

    /// `played` holds the samples since the last call.
    pub fn draw(&mut self, engine: &Engine, played: &[f32]) {
        self.peak = played.iter().fold(self.peak, |peak, sample| peak.max(sample.abs()));
        if self.bar.is_hidden() || self.last_drawn.elapsed() < REDRAW {
            return;
        }

        let now = engine.frame();
        let (height, width) = Term::stderr().size();
        let decibels = 20.0 * f64::from(self.peak).log10();
        let voices = counted(engine.status().voices, "voice");

        let mut lines =
            vec![format!("{}  {}  {voices}", self.time(now), meter(1.0 + decibels / 60.0))];
        lines.push(String::new());
        lines.extend(self.variable_lines(engine, usize::from(height).saturating_sub(OTHER_ROWS)));
        lines.push(String::new());
        lines.extend(self.takes.iter().map(|take| self.take_line(take, now)));
        lines.push(String::new());
        lines.extend(self.commands.iter().cloned());
        for (_, text) in &self.subtitles {
            lines.push(format!("           {}", style(text).for_stderr().bold()));
        }

        let width = usize::from(width).saturating_sub(1);
        let lines: Vec<_> = lines.iter().map(|line| truncate_str(line, width, "…")).collect();
        self.bar.set_message(lines.join("\n"));
        self.peak *= 0.6;
        self.last_drawn = Instant::now();
    }

    fn take_line(&self, take: &Take, now: u64) -> String {
        let elapsed = now.saturating_sub(take.frames.start);
        let length = (take.frames.end - take.frames.start).max(1);
        let playhead = if take.looped || elapsed < length {
            meter((elapsed % length) as f64 / length as f64)
        } else {
            " ".repeat(METER_WIDTH)
        };
        format!("{}  {playhead}  {}  {}", self.time(take.frames.start), take.emitter, take.path)
    }

    fn variable_lines(&mut self, engine: &Engine, room: usize) -> Vec<String> {
        let mut rows = Vec::new();
        for (index, (emitter, owner)) in self.emitters.iter().enumerate() {
            // Global variables are shown once, with the first emitter.
            for variable in
                self.variables.iter_mut().filter(|one| index == 0 || !one.info.is_global)
            {
                if let Some(row) = variable.read(engine, *emitter, owner) {
                    rows.push(row);
                }
            }
        }

        while rows.len() > room {
            let last_unchanged = rows.iter().rposition(|row| !row.has_changed);
            rows.remove(last_unchanged.unwrap_or(rows.len() - 1));
        }
        let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
        rows.iter().map(|row| format!("  {:width$}  {}", row.name, row.value)).collect()
    }
}

impl Drop for LiveView {
    fn drop(&mut self) {
        // The terminal's echo of Ctrl-C has moved the cursor, so clearing would miss a line.
        if is_interrupted() && !self.bar.is_hidden() {
            self.bar.set_draw_target(ProgressDrawTarget::hidden());
            say("");
        }
        self.bar.finish_and_clear();
    }
}
