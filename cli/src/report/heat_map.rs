//! A heat map of two variables, or of two parameters of a command.

use std::collections::{HashMap, HashSet};

use spirant::tooling::unit_of;
use spirant::{Bank, Emitter, Engine, Error, Value, VariableInfo};

use super::html::{Page, number};
use super::runs::{Arguments, is_called};
use crate::markup::escape;
use crate::messages::{Failure, Outcome};

const CELLS_PER_SIDE: usize = 30;
const CELL_SIZE: f64 = 12.0;
const SIDE: f64 = CELL_SIZE * CELLS_PER_SIDE as f64;

/// Arrays of two hold x and then y.
pub struct HeatMap {
    names: [String; 2],
    source: Source,
    /// The samples of each emitter. Those of global variables and of commands are under `None`.
    samples: HashMap<Option<Emitter>, Vec<Sample>>,
}

enum Source {
    /// Two variables, each with its declared range if it has one.
    Variables([Option<Axis>; 2]),
    Parameters,
}

struct Sample {
    point: [f64; 2],
    /// The seconds for which variables stayed at the point, or 1 for a command.
    weight: f64,
}

#[derive(Clone, Copy)]
struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    fn cell_of(self, value: f64) -> usize {
        let share = (value - self.low) / (self.high - self.low);
        ((share * CELLS_PER_SIDE as f64) as usize).min(CELLS_PER_SIDE - 1)
    }

    fn label_at(self, share: f64) -> String {
        number(self.low * (1.0 - share) + self.high * share)
    }

    fn label_of_cell(self, cell: usize) -> String {
        self.label_at((cell as f64 + 0.5) / CELLS_PER_SIDE as f64)
    }
}

/// Returns `None` if the name may be that of a command's parameter instead.
fn find_variable(name: &str, banks: &[Bank]) -> Outcome<Option<VariableInfo>> {
    let mut lookups = banks.iter().map(|bank| bank.variable(name));
    let found = lookups.clone().find(Result::is_ok);
    match found.or(lookups.next()) {
        Some(Ok(info)) if unit_of(&info.kind).is_none() => {
            Err(Failure::BadInput(format!("`{name}` is no number, so it has no heat map")))
        }
        Some(Ok(info)) => Ok(Some(info)),
        Some(Err(error)) if !name.contains('.') => Err(error.into()),
        _ => Ok(None),
    }
}

fn point_of(values: [Result<Value, Error>; 2]) -> Option<[f64; 2]> {
    let [x, y] = values.map(|value| value.ok()?.as_number());
    Some([x?, y?])
}

impl HeatMap {
    pub fn new(names: &[String; 2], banks: &[Bank]) -> Outcome<Self> {
        let declared_axis = |info: VariableInfo| {
            info.range.map(|range| Axis { low: *range.start(), high: *range.end() })
        };
        let source = match (find_variable(&names[0], banks)?, find_variable(&names[1], banks)?) {
            (Some(x), Some(y)) => Source::Variables([x, y].map(declared_axis)),
            _ => Source::Parameters,
        };
        Ok(Self { names: names.clone(), source, samples: HashMap::new() })
    }

    /// Counts the variables' present values for `seconds`. Emitters that are gone are removed from
    /// `emitters`.
    pub fn read_variables(
        &mut self,
        engine: &Engine,
        emitters: &mut HashSet<Emitter>,
        seconds: f64,
    ) {
        let [Ok(x), Ok(y)] = self.names.each_ref().map(|name| engine.variable::<Value>(name))
        else {
            return;
        };
        if let Some(point) = point_of([engine.get_global(x), engine.get_global(y)]) {
            self.add_stay(None, point, seconds);
            return;
        }

        let mut gone = Vec::new();
        for &emitter in emitters.iter() {
            match point_of([engine.get(emitter, x), engine.get(emitter, y)]) {
                Some(point) => self.add_stay(Some(emitter), point, seconds),
                None => gone.push(emitter),
            }
        }
        for emitter in gone {
            emitters.remove(&emitter);
        }
    }

    fn add_stay(&mut self, emitter: Option<Emitter>, point: [f64; 2], seconds: f64) {
        let samples = self.samples.entry(emitter).or_default();
        match samples.last_mut() {
            Some(last) if last.point == point => last.weight += seconds,
            _ => samples.push(Sample { point, weight: seconds }),
        }
    }

    pub fn add_command(&mut self, command: &str, arguments: &Arguments) {
        let argument = |name: &String| {
            let (_, param) =
                name.rsplit_once('.').filter(|(wanted, _)| is_called(command, wanted))?;
            arguments.get(param)?.as_f64()
        };
        if let Source::Parameters = self.source
            && let [Some(x), Some(y)] = self.names.each_ref().map(argument)
        {
            self.samples.entry(None).or_default().push(Sample { point: [x, y], weight: 1.0 });
        }
    }

    /// Returns the samples of the emitters on which the values change, or all if there are none.
    fn shown_samples(&self) -> Vec<&Sample> {
        let any_changes = self.samples.values().any(|samples| samples.len() > 1);
        let shown = self.samples.values().filter(|samples| samples.len() > 1 || !any_changes);
        shown.flatten().collect()
    }

    /// Returns the declared range of a dimension, or else that of its samples.
    fn axis(&self, dimension: usize, samples: &[&Sample]) -> Axis {
        let values = samples.iter().map(|sample| sample.point[dimension]);
        let seen = Axis {
            low: values.clone().fold(f64::MAX, f64::min),
            high: values.fold(f64::MIN, f64::max),
        };
        let Axis { low, high } = match self.source {
            Source::Variables(declared) => declared[dimension].unwrap_or(seen),
            Source::Parameters => seen,
        };
        if low < high { Axis { low, high } } else { Axis { low: low - 0.5, high: high + 0.5 } }
    }

    pub fn write(&self, page: &mut Page) -> Outcome {
        let [x_name, y_name] = &self.names;
        let samples = self.shown_samples();
        if samples.is_empty() {
            return Err(Failure::BadInput(format!(
                "no run has both `{x_name}` and `{y_name}`; variables need a capture, and \
                 parameters are written as in `felt.intensity`"
            )));
        }

        let x_axis = self.axis(0, &samples);
        let y_axis = self.axis(1, &samples);
        let mut cells = [[0.0; CELLS_PER_SIDE]; CELLS_PER_SIDE];
        for Sample { point: [x, y], weight } in samples {
            cells[y_axis.cell_of(*y)][x_axis.cell_of(*x)] += weight;
        }
        let greatest = cells.as_flattened().iter().copied().fold(0.0, f64::max);
        let unit = if matches!(self.source, Source::Variables(_)) { " s" } else { "" };

        draw_background(page);
        for (row, weights) in cells.iter().enumerate() {
            for (column, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0)
            {
                let x = x_axis.label_of_cell(column);
                let y = y_axis.label_of_cell(row);
                let tooltip = format!("{x_name} {x}, {y_name} {y}: {}{unit}", number(weight));
                draw_cell(page, column, row, weight / greatest, &tooltip);
            }
        }

        for share in [0.0, 0.5, 1.0] {
            page.label([SIDE * share, SIDE + 14.0], "middle", &x_axis.label_at(share));
            page.label([-6.0, SIDE * (1.0 - share) + 4.0], "end", &y_axis.label_at(share));
        }
        page.label([0.0, -10.0], "start", &format!("↑ {y_name}"));
        page.label([SIDE, -10.0], "end", &format!("darkest: {}{unit}", number(greatest)));
        page.label([SIDE / 2.0, SIDE + 32.0], "middle", &format!("{x_name} →"));
        page.markup("</svg>");
        Ok(())
    }
}

fn draw_background(page: &mut Page) {
    let middle = SIDE / 2.0;
    page.markup(&format!(
        "<svg width=470 height=440 viewBox=\"-70 -30 470 440\">\
         <rect width={SIDE} height={SIDE} fill=\"#f6f6f6\"/>"
    ));
    page.markup(&format!("<path d=\"M{middle} 0V{SIDE}M0 {middle}H{SIDE}\" stroke=\"#ccc\"/>"));
}

/// `share` is the cell's weight as a part of the greatest.
fn draw_cell(page: &mut Page, column: usize, row: usize, share: f64, tooltip: &str) {
    // The square root keeps brief visits visible beside the point of rest.
    let heat = share.sqrt();
    let fill = format!("hsl({:.0} 90% {:.0}%)", 48.0 * (1.0 - heat), 78.0 - 50.0 * heat);
    let x = column as f64 * CELL_SIZE;
    let y = SIDE - (row + 1) as f64 * CELL_SIZE;
    page.markup(&format!(
        "<rect x={x} y={y} width={CELL_SIZE} height={CELL_SIZE} fill=\"{fill}\">\
         <title>{}</title></rect>",
        escape(tooltip)
    ));
}
