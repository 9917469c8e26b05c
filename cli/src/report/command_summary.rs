//! Sums up one command: its kinds with their influence, and its history.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::Value;

use super::html::{Cell, Page, number};
use super::runs::{Arguments, Occurrence, Run};
use crate::arguments::ReportArguments;
use crate::markup::{colour, escape};
use crate::messages::counted;

/// No table has more rows than this.
const MAX_LISTED: usize = 2000;
const LISTED_SOURCES: usize = 4;

/// The picture of the history has a row for each of the most influential kinds.
const MAX_ROWS: usize = 24;
const ROW_HEIGHT: f64 = 18.0;
const AXIS_LEFT: f64 = 130.0;
const AXIS_WIDTH: f64 = 830.0;

/// The names of the parameters that give a command its kind, its intensity and its duration.
pub struct Roles {
    pub kind: Option<String>,
    pub intensity: Option<String>,
    pub duration: Option<String>,
}

/// The arguments that have those roles, in one sending of the command.
struct Reading {
    kind: String,
    intensity: Option<f64>,
    duration: Option<f64>,
}

pub struct CommandSummary {
    roles: Roles,
    count: u64,
    kinds: BTreeMap<String, Sums>,
    history: Vec<(Occurrence, Arguments)>,
}

#[derive(Default)]
struct Sums {
    count: u64,
    intensity: f64,
    duration: f64,
    influence: f64,
    /// How often each sound sent this kind.
    sources: BTreeMap<String, u64>,
}

fn format_value(value: &Value) -> String {
    match (value, value.as_f64()) {
        (Value::String(text), _) => text.clone(),
        (Value::Null, _) => "none".into(),
        (_, Some(float)) if value.is_f64() => number(float),
        _ => value.to_string(),
    }
}

impl Roles {
    /// Chooses among the parameters of the command's first sending. A flag wins over a usual name.
    pub fn choose(first: &Arguments, flags: &ReportArguments) -> Self {
        let find = |flag: &Option<String>, usual: &[&str], fits: fn(&Value) -> bool| {
            let mut candidates = flag.as_deref().into_iter().chain(usual.iter().copied());
            candidates.find(|&name| first.get(name).is_some_and(fits)).map(String::from)
        };
        let first_discrete = first.iter().find(|(_, value)| !value.is_f64());
        Self {
            kind: find(&flags.kind, &["kind"], |_| true)
                .or(first_discrete.map(|(name, _)| name.clone())),
            intensity: find(&flags.intensity, &["intensity", "strength"], Value::is_number),
            duration: find(&flags.duration, &["duration", "length"], Value::is_number),
        }
    }

    fn read(&self, arguments: &Arguments) -> Reading {
        let argument = |param: &Option<String>| arguments.get(param.as_ref()?);
        Reading {
            kind: argument(&self.kind).map_or("all".into(), format_value),
            intensity: argument(&self.intensity).and_then(Value::as_f64),
            duration: argument(&self.duration).and_then(Value::as_f64),
        }
    }
}

impl Sums {
    fn most_frequent_sources(&self) -> String {
        let mut sources: Vec<_> = self.sources.iter().collect();
        sources.sort_by_key(|&(_, count)| Reverse(count));
        let listed = sources.iter().take(LISTED_SOURCES);
        let listed: Vec<String> =
            listed.map(|(sound, count)| format!("{sound} ({count})")).collect();
        listed.join(", ")
    }
}

impl CommandSummary {
    pub fn new(roles: Roles) -> Self {
        Self { roles, count: 0, kinds: BTreeMap::new(), history: Vec::new() }
    }

    pub fn roles(&self) -> &Roles {
        &self.roles
    }

    pub fn add(&mut self, occurrence: Occurrence, arguments: &Arguments) {
        let Reading { kind, intensity, duration } = self.roles.read(arguments);
        let sums = self.kinds.entry(kind).or_default();
        sums.count += 1;
        sums.intensity += intensity.unwrap_or(0.0);
        sums.duration += duration.unwrap_or(0.0);
        // A missing intensity or duration counts as 1, so that the other still gives an influence.
        sums.influence += intensity.unwrap_or(1.0) * duration.unwrap_or(1.0);
        *sums.sources.entry(occurrence.sound.clone()).or_default() += 1;

        self.count += 1;
        if self.history.len() < MAX_LISTED {
            self.history.push((occurrence, arguments.clone()));
        }
    }

    pub fn write(&self, page: &mut Page, runs: &[Run]) {
        let mut kinds: Vec<(&String, &Sums)> = self.kinds.iter().collect();
        kinds.sort_by(|(_, a), (_, b)| b.influence.abs().total_cmp(&a.influence.abs()));
        let rows: Vec<&str> = kinds.iter().take(MAX_ROWS).map(|(name, _)| name.as_str()).collect();

        self.write_kinds(page, &kinds);
        self.draw_history(page, &rows, runs);
        self.list_history(page);
    }

    /// The most influential kind must come first.
    fn write_kinds(&self, page: &mut Page, kinds: &[(&String, &Sums)]) {
        let intensity = self.roles.intensity.as_deref();
        let duration = self.roles.duration.as_deref();
        let headings = [
            self.roles.kind.as_deref().unwrap_or(""),
            "count",
            &format!("mean {}", intensity.unwrap_or("intensity")),
            &format!("mean {}", duration.unwrap_or("duration")),
            "influence",
            "",
            "most often from",
        ];

        let greatest = kinds.first().map_or(1.0, |(_, sums)| sums.influence.abs());
        let row = |&(name, sums): &(&String, &Sums)| {
            vec![
                Cell::Text(name.clone()),
                Cell::Count(sums.count),
                Cell::Number(intensity.map(|_| sums.intensity / sums.count as f64)),
                Cell::Seconds(duration.map(|_| sums.duration / sums.count as f64)),
                Cell::Number(intensity.or(duration).map(|_| sums.influence)),
                Cell::Bar(sums.influence.abs() / greatest),
                Cell::Text(sums.most_frequent_sources()),
            ]
        };
        page.table(&headings, kinds.iter().take(MAX_LISTED).map(row));
    }

    fn list_history(&self, page: &mut Page) {
        let listed = self.history.len() as u64;
        let summary = if listed < self.count {
            format!("History: the first {listed} of {}", self.count)
        } else {
            format!("History: {}", counted(listed, "command"))
        };

        let row = |(occurrence, arguments): &(Occurrence, Arguments)| {
            let format_argument = |(name, value)| format!("{name}: {}", format_value(value));
            let arguments: Vec<String> = arguments.iter().map(format_argument).collect();
            vec![
                Cell::Count(occurrence.run as u64 + 1),
                Cell::Seconds(Some(occurrence.seconds)),
                Cell::Text(occurrence.emitter.clone()),
                Cell::Text(occurrence.sound.clone()),
                Cell::Text(arguments.join(", ")),
            ]
        };
        let headings = ["run", "time", "emitter", "source", "arguments"];
        page.folded(&summary, |page| page.table(&headings, self.history.iter().map(row)));
    }

    /// Draws each sending as a wedge, as high as its intensity and as long as its duration, in the
    /// row of its kind.
    fn draw_history(&self, page: &mut Page, rows: &[&str], runs: &[Run]) {
        let height = ROW_HEIGHT * rows.len() as f64 + 18.0;
        page.markup(&format!("<svg width=1000 height={height} viewBox=\"0 0 1000 {height}\">"));
        let axis = TimeAxis::new(runs);
        axis.draw(page, rows);

        let intensities =
            self.history.iter().filter_map(|(_, arguments)| self.roles.read(arguments).intensity);
        let strongest = intensities.map(f64::abs).fold(1e-9, f64::max);
        for (Occurrence { run, seconds, emitter, sound }, arguments) in &self.history {
            let Reading { kind, intensity, duration } = self.roles.read(arguments);
            let Some(row) = rows.iter().position(|name| *name == kind) else { continue };

            let time = axis.run_starts[*run] + seconds;
            let left = axis.x(time);
            let right = axis.x(time + duration.unwrap_or(0.0)).max(left + 4.0);
            let base = ROW_HEIGHT * (row + 1) as f64;
            let share = intensity.map_or(1.0, |intensity| intensity.abs() / strongest);
            let rise = ((ROW_HEIGHT - 2.0) * share).max(2.0);

            let outline = format!("M{left:.1} {base}v-{rise:.1}L{right:.1} {base}z");
            let tooltip = escape(&format!("{seconds:.2} s: {sound} on {emitter}"));
            page.markup(&format!(
                "<path d=\"{outline}\" fill=\"{}\" opacity=\".7\"><title>{tooltip}</title></path>",
                colour(row)
            ));
        }
        page.markup("</svg>");
    }
}

/// An axis on which the runs follow each other.
struct TimeAxis {
    run_starts: Vec<f64>,
    total_seconds: f64,
}

impl TimeAxis {
    fn new(runs: &[Run]) -> Self {
        let mut run_starts = Vec::new();
        let mut total_seconds = 0.0;
        for run in runs {
            run_starts.push(total_seconds);
            total_seconds += run.seconds;
        }
        Self { run_starts, total_seconds: total_seconds.max(1e-3) }
    }

    fn x(&self, seconds: f64) -> f64 {
        AXIS_LEFT + AXIS_WIDTH * (seconds / self.total_seconds).clamp(0.0, 1.0)
    }

    /// Draws a labelled line for each row, a line at the start of each run, and the times.
    fn draw(&self, page: &mut Page, rows: &[&str]) {
        for (row, name) in rows.iter().enumerate() {
            let y = ROW_HEIGHT * (row + 1) as f64;
            page.markup(&format!("<path d=\"M{AXIS_LEFT} {y}h{AXIS_WIDTH}\" stroke=\"#ddd\"/>"));
            page.label([AXIS_LEFT - 8.0, y - 3.0], "end", name);
        }

        let bottom = ROW_HEIGHT * rows.len() as f64;
        for &start in &self.run_starts {
            page.markup(&format!("<path d=\"M{:.1} 0V{bottom}\" stroke=\"#999\"/>", self.x(start)));
        }
        for tick in 0..=5 {
            let seconds = self.total_seconds * f64::from(tick) / 5.0;
            page.label([self.x(seconds), bottom + 14.0], "middle", &format!("{seconds:.1} s"));
        }
    }
}
