//! One page that sums up runs.

mod commands;
mod heat;
mod html;
mod takes;

use serde_json::{Map, Value};
use spirant::Bank;

use crate::arguments::ReportArguments;
use crate::messages::{Failure, Outcome, counted};
use commands::Commands;
use heat::Heat;
use html::{Cell, Page};
use takes::Takes;

pub struct Report<'a> {
    runs: Vec<Run>,
    commands: Commands<'a>,
    takes: Takes,
    pub heats: Vec<Heat>,
}

struct Run {
    name: String,
    seconds: f64,
    events: u64,
    lost: u64,
}

/// Where and when an event was.
#[derive(Clone)]
struct Moment {
    run: usize,
    seconds: f64,
    emitter: String,
    sound: String,
}

type Arguments = Map<String, Value>;

/// A library's name also answers without its module.
fn is_called(name: &str, wanted: &str) -> bool {
    name == wanted || name.split_once('.').is_some_and(|(_, short)| short == wanted)
}

impl<'a> Report<'a> {
    pub fn new(arguments: &'a ReportArguments, banks: &[Bank]) -> Outcome<Self> {
        let heats = arguments
            .heat
            .as_chunks()
            .0
            .iter()
            .map(|names| Heat::new(names, banks))
            .collect::<Outcome<_>>()?;
        Ok(Self {
            runs: Vec::new(),
            commands: Commands::new(arguments),
            takes: Takes::new(banks),
            heats,
        })
    }

    pub fn begin_run(&mut self, name: String) {
        self.runs.push(Run { name, seconds: 0.0, events: 0, lost: 0 });
    }

    pub fn reach(&mut self, seconds: f64) {
        self.runs.last_mut().into_iter().for_each(|run| run.seconds = run.seconds.max(seconds));
    }

    /// One line of an event log.
    pub fn note_event(&mut self, line: &str, rate: u32) -> Result<(), String> {
        let event: Value = serde_json::from_str(line).map_err(|error| {
            format!("this is no line of an event log (at column {})", error.column())
        })?;
        let text =
            |field: &str| event[field].as_str().ok_or(format!("this event has no `{field}`"));
        let frame =
            event["frame"].as_u64().ok_or("this event has no `frame` that is a whole number")?;
        let (run, seconds) = (self.runs.len() - 1, frame as f64 / f64::from(rate));
        let moment = || {
            Ok::<_, String>(Moment {
                run,
                seconds,
                emitter: text("emitter")?.into(),
                sound: text("sound")?.into(),
            })
        };
        match text("event")? {
            "play" => self.takes.note(text("take")?, moment()?),
            "command" => {
                let (name, arguments) =
                    (text("name")?, event["args"].as_object().ok_or("this command has no `args`")?);
                self.heats.iter_mut().for_each(|heat| heat.note_command(name, arguments));
                self.commands.note(name, moment()?, arguments);
            }
            "lost" => {
                self.runs[run].lost += event["count"].as_u64().unwrap_or(0).min(u32::MAX.into())
            }
            _ => {}
        }
        self.runs[run].events += 1;
        self.reach(seconds);
        Ok(())
    }

    pub fn page(self) -> Result<String, Failure> {
        let mut page = Page::new("Spirant report");
        let row = |(run, number): (&Run, u32)| {
            let lost = if run.lost > 0 {
                format!("  ({} lost, so figures are too low)", counted(run.lost, "event"))
            } else {
                String::new()
            };
            vec![
                Cell::Count(number.into()),
                Cell::Text(format!("{}{lost}", run.name)),
                Cell::Seconds(Some(run.seconds)),
                Cell::Count(run.events),
            ]
        };
        page.table(&["run", "file", "length", "events"], self.runs.iter().zip(1..).map(row));
        if !self.heats.is_empty() {
            page.heading(2, "Heat maps");
        }
        self.heats.iter().try_for_each(|heat| heat.write(&mut page))?;
        self.commands.write(&mut page, &self.runs)?;
        self.takes.write(&mut page);
        Ok(page.finish())
    }
}
