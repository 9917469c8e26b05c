//! Each command's kinds, with their influence, and its history.

use std::collections::BTreeMap;

use serde_json::Value;
use spirant::tooling::suggest;

use super::html::{Cell, Page, number};
use super::{Arguments, Moment, Run, is_called};
use crate::arguments::ReportArguments;
use crate::messages::{Failure, Outcome, counted};
use crate::plot::COLOURS;
use crate::plot::canvas::escape;

const MOST_LISTED: usize = 2000;
const MOST_LANES: usize = 24;

pub struct Commands<'a> {
    wanted: &'a ReportArguments,
    by_name: BTreeMap<String, Command>,
}

struct Command {
    /// The parameters for its kind, intensity and duration.
    params: [Option<String>; 3],
    count: u64,
    kinds: BTreeMap<String, Sums>,
    history: Vec<(Moment, Arguments)>,
}

#[derive(Default)]
struct Sums {
    count: u64,
    intensity: f64,
    duration: f64,
    influence: f64,
    sources: BTreeMap<String, u64>,
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "none".into(),
        other => other.as_f64().filter(|_| other.is_f64()).map_or(other.to_string(), number),
    }
}

impl Command {
    fn new(first: &Arguments, wanted: &ReportArguments) -> Self {
        let named = |given: &Option<String>, usual: &[&str], fits: fn(&Value) -> bool| {
            given
                .as_deref()
                .into_iter()
                .chain(usual.iter().copied())
                .find(|&name| first.get(name).is_some_and(fits))
                .map(String::from)
        };
        let kind = named(&wanted.kind, &["kind"], |_| true).or_else(|| {
            first.iter().find(|(_, value)| !value.is_f64()).map(|(name, _)| name.clone())
        });
        let params = [
            kind,
            named(&wanted.intensity, &["intensity", "strength"], Value::is_number),
            named(&wanted.duration, &["duration", "length"], Value::is_number),
        ];
        Self { params, count: 0, kinds: BTreeMap::new(), history: Vec::new() }
    }

    /// An intensity or duration that it lacks counts as 1 in the influence.
    fn read(&self, arguments: &Arguments) -> (String, Option<f64>, Option<f64>) {
        let [kind, intensity, duration] =
            self.params.each_ref().map(|param| arguments.get(param.as_ref()?));
        (
            kind.map_or("all".into(), shown),
            intensity.and_then(Value::as_f64),
            duration.and_then(Value::as_f64),
        )
    }

    fn write(&self, page: &mut Page, runs: &[Run]) {
        let [kind, intensity, duration] = self.params.each_ref().map(Option::as_deref);
        let mut kinds = Vec::from_iter(&self.kinds);
        kinds.sort_by(|(_, a), (_, b)| b.influence.abs().total_cmp(&a.influence.abs()));
        let most = kinds.first().map_or(1.0, |(_, sums)| sums.influence.abs());
        let row = |&(name, sums): &(&String, &Sums)| {
            let mut sources = Vec::from_iter(&sums.sources);
            sources.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            let sources = Vec::from_iter(
                sources.iter().take(4).map(|(sound, count)| format!("{sound} ({count})")),
            );
            vec![
                Cell::Text(name.clone()),
                Cell::Count(sums.count),
                Cell::Number(intensity.map(|_| sums.intensity / sums.count as f64)),
                Cell::Seconds(duration.map(|_| sums.duration / sums.count as f64)),
                Cell::Number(intensity.or(duration).map(|_| sums.influence)),
                Cell::Bar(sums.influence.abs() / most),
                Cell::Text(sources.join(", ")),
            ]
        };
        let [mean_intensity, mean_duration] =
            [intensity.unwrap_or("intensity"), duration.unwrap_or("duration")]
                .map(|param| format!("mean {param}"));
        page.table(
            &[
                kind.unwrap_or(""),
                "count",
                &mean_intensity,
                &mean_duration,
                "influence",
                "",
                "most often from",
            ],
            kinds.iter().take(MOST_LISTED).map(row),
        );
        self.draw_history(
            page,
            &Vec::from_iter(kinds.iter().take(MOST_LANES).map(|(name, _)| name.as_str())),
            runs,
        );
        let line = |(moment, arguments): &(Moment, Arguments)| {
            let arguments = Vec::from_iter(
                arguments.iter().map(|(name, value)| format!("{name}: {}", shown(value))),
            );
            let texts = [moment.emitter.clone(), moment.sound.clone(), arguments.join(", ")]
                .map(Cell::Text);
            [Cell::Count(moment.run as u64 + 1), Cell::Seconds(Some(moment.seconds))]
                .into_iter()
                .chain(texts)
                .collect()
        };
        let summary = match self.history.len() as u64 {
            listed if listed < self.count => {
                format!("History: the first {listed} of {}", self.count)
            }
            listed => format!("History: {}", counted(listed, "command")),
        };
        page.folded(&summary, |page| {
            page.table(
                &["run", "time", "emitter", "source", "arguments"],
                self.history.iter().map(line),
            )
        });
    }

    /// The runs follow each other. Each command is a wedge as high as it is intense and as long as it lasts.
    fn draw_history(&self, page: &mut Page, lanes: &[&str], runs: &[Run]) {
        const LEFT: f64 = 130.0;
        const LANE: f64 = 18.0;
        let starts = Vec::from_iter(
            runs.iter().scan(0.0, |sum, run| Some(std::mem::replace(sum, *sum + run.seconds))),
        );
        let total = runs.iter().map(|run| run.seconds).sum::<f64>().max(1e-3);
        let (x, bottom) = (
            |seconds: f64| LEFT + 830.0 * (seconds / total).clamp(0.0, 1.0),
            LANE * lanes.len() as f64,
        );
        let strongest = self
            .history
            .iter()
            .filter_map(|(_, arguments)| self.read(arguments).1)
            .fold(1e-9, |most, value| value.abs().max(most));
        page.markup(&format!(
            "<svg width=1000 height={0} viewBox=\"0 0 1000 {0}\">",
            bottom + 18.0
        ));
        for (lane, name) in lanes.iter().enumerate() {
            let y = LANE * (lane + 1) as f64;
            page.markup(&format!("<path d=\"M{LEFT} {y}h830\" stroke=\"#ddd\"/>"));
            page.label([LEFT - 8.0, y - 3.0], "end", name);
        }
        starts.iter().for_each(|&start| {
            page.markup(&format!("<path d=\"M{:.1} 0V{bottom}\" stroke=\"#999\"/>", x(start)))
        });
        (0..=5)
            .map(|tick| total * f64::from(tick) / 5.0)
            .for_each(|at| page.label([x(at), bottom + 14.0], "middle", &format!("{at:.1} s")));
        for (moment, arguments) in &self.history {
            let ((kind, intensity, duration), at) =
                (self.read(arguments), starts[moment.run] + moment.seconds);
            let Some(lane) = lanes.iter().position(|name| *name == kind) else { continue };
            let (y, height) = (
                LANE * (lane + 1) as f64,
                ((LANE - 2.0) * intensity.map_or(1.0, |value| value.abs() / strongest)).max(2.0),
            );
            let (end, colour) =
                (x(at + duration.unwrap_or(0.0)).max(x(at) + 4.0), COLOURS[lane % COLOURS.len()]);
            let tip =
                escape(&format!("{:.2} s: {} on {}", moment.seconds, moment.sound, moment.emitter));
            page.markup(&format!("<path d=\"M{:.1} {y}v-{height:.1}L{end:.1} {y}z\" fill=\"{colour}\" opacity=\".7\"><title>{tip}</title></path>", x(at)));
        }
        page.markup("</svg>");
    }
}

impl<'a> Commands<'a> {
    pub fn new(wanted: &'a ReportArguments) -> Self {
        Self { wanted, by_name: BTreeMap::new() }
    }

    pub fn note(&mut self, name: &str, moment: Moment, arguments: &Arguments) {
        let command =
            self.by_name.entry(name.into()).or_insert_with(|| Command::new(arguments, self.wanted));
        let (kind, intensity, duration) = command.read(arguments);
        let sums = command.kinds.entry(kind).or_default();
        (command.count, sums.count) = (command.count + 1, sums.count + 1);
        sums.intensity += intensity.unwrap_or(0.0);
        sums.duration += duration.unwrap_or(0.0);
        sums.influence += intensity.unwrap_or(1.0) * duration.unwrap_or(1.0);
        *sums.sources.entry(moment.sound.clone()).or_default() += 1;
        if command.history.len() < MOST_LISTED {
            command.history.push((moment, arguments.clone()));
        }
    }

    pub fn write(&self, page: &mut Page, runs: &[Run]) -> Outcome {
        let (names, wanted) = (|| self.by_name.keys().map(String::as_str), &self.wanted.command);
        if let Some(missing) =
            wanted.iter().find(|wanted| !names().any(|name| is_called(name, wanted)))
        {
            let hint = suggest::nearest_or_all(missing, names())
                .map_or(String::new(), |hint| format!("; {hint}"));
            return Err(Failure::BadInput(format!("no run has the command `{missing}`{hint}")));
        }
        for (index, param) in [&self.wanted.kind, &self.wanted.intensity, &self.wanted.duration]
            .into_iter()
            .enumerate()
        {
            if let Some(name) = param
                .as_ref()
                .filter(|_| self.by_name.values().all(|command| command.params[index] != *param))
            {
                return Err(Failure::BadInput(format!(
                    "no command has a fitting parameter `{name}`"
                )));
            }
        }
        page.heading(2, "Commands");
        page.paragraph(if self.by_name.is_empty() { "None was sent." } else { "Influence is the sum of intensity times duration. In the pictures, each wedge is as high as its intensity and as long as its duration." });
        for (name, command) in self.by_name.iter().filter(|(name, _)| {
            wanted.is_empty() || wanted.iter().any(|wanted| is_called(name, wanted))
        }) {
            page.heading(3, name);
            command.write(page, runs);
        }
        Ok(())
    }
}
