//! One HTML page that sums up any number of runs.

mod command_summary;
mod commands;
mod heat_map;
mod html;
mod runs;
mod takes;

use std::collections::HashSet;

use serde_json::Value;
use spirant::{Bank, Emitter, Engine};

use crate::arguments::ReportArguments;
use crate::messages::{Outcome, counted};
use commands::Commands;
use heat_map::HeatMap;
use html::{Cell, Page};
use runs::{Occurrence, Run};
use takes::Takes;

pub struct Report<'a> {
    runs: Vec<Run>,
    commands: Commands<'a>,
    takes: Takes,
    heat_maps: Vec<HeatMap>,
}

fn text_field<'a>(event: &'a Value, field: &str) -> Result<&'a str, String> {
    event[field].as_str().ok_or_else(|| format!("this event has no `{field}`"))
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a ReportArguments, banks: &[Bank]) -> Outcome<Self> {
        let (pairs, _) = arguments.heat.as_chunks();
        let heat_maps = pairs.iter().map(|names| HeatMap::new(names, banks));
        Ok(Self {
            runs: Vec::new(),
            commands: Commands::new(arguments),
            takes: Takes::new(banks),
            heat_maps: heat_maps.collect::<Outcome<_>>()?,
        })
    }

    pub fn begin_run(&mut self, name: String) {
        self.runs.push(Run { name, seconds: 0.0, events: 0, lost_events: 0 });
    }

    /// Makes the present run at least this long.
    pub fn extend_run_to(&mut self, seconds: f64) {
        if let Some(run) = self.runs.last_mut() {
            run.seconds = run.seconds.max(seconds);
        }
    }

    /// Adds one line of an event log to the present run.
    pub fn add_event(&mut self, line: &str, rate: u32) -> Result<(), String> {
        let event: Value = serde_json::from_str(line).map_err(|error| {
            format!("this is no line of an event log (at column {})", error.column())
        })?;
        let frame =
            event["frame"].as_u64().ok_or("this event has no `frame` that is a whole number")?;
        let seconds = frame as f64 / f64::from(rate);
        let run = self.runs.len() - 1;
        let occurrence = || -> Result<Occurrence, String> {
            let emitter = text_field(&event, "emitter")?.into();
            let sound = text_field(&event, "sound")?.into();
            Ok(Occurrence { run, seconds, emitter, sound })
        };

        match text_field(&event, "event")? {
            "play" => self.takes.add(text_field(&event, "take")?, occurrence()?),
            "command" => {
                let name = text_field(&event, "name")?;
                let arguments = event["args"].as_object().ok_or("this command has no `args`")?;
                for heat_map in &mut self.heat_maps {
                    heat_map.add_command(name, arguments);
                }
                self.commands.add(name, occurrence()?, arguments);
            }
            "lost" => {
                let count = event["count"].as_u64().unwrap_or(0);
                self.runs[run].lost_events += count.min(u32::MAX.into());
            }
            _ => {}
        }
        self.runs[run].events += 1;
        self.extend_run_to(seconds);
        Ok(())
    }

    /// Counts the variables' present values for `seconds` in the heat maps. Emitters that are gone
    /// are removed from `emitters`.
    pub fn read_variables(
        &mut self,
        engine: &Engine,
        emitters: &mut HashSet<Emitter>,
        seconds: f64,
    ) {
        for heat_map in &mut self.heat_maps {
            heat_map.read_variables(engine, emitters, seconds);
        }
    }

    pub fn page(self) -> Outcome<String> {
        let mut page = Page::new("Spirant report");
        let rows = self.runs.iter().zip(1..).map(|(run, number)| run_row(run, number));
        page.table(&["run", "file", "length", "events"], rows);

        if !self.heat_maps.is_empty() {
            page.heading(2, "Heat maps");
        }
        for heat_map in &self.heat_maps {
            heat_map.write(&mut page)?;
        }
        self.commands.write(&mut page, &self.runs)?;
        self.takes.write(&mut page);
        Ok(page.finish())
    }
}

fn run_row(run: &Run, number: u64) -> Vec<Cell> {
    let mut name = run.name.clone();
    if run.lost_events > 0 {
        name += &format!("  ({} lost, so figures are too low)", counted(run.lost_events, "event"));
    }
    vec![
        Cell::Count(number),
        Cell::Text(name),
        Cell::Seconds(Some(run.seconds)),
        Cell::Count(run.events),
    ]
}
