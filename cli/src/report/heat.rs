//! A heat map of two variables, or of two parameters of a command.

use std::collections::{HashMap, HashSet};

use spirant::{Bank, Emitter, Engine, Error, Value, ValueKind};

use super::html::{Page, number};
use super::{Arguments, is_called};
use crate::messages::{Failure, Outcome};
use crate::plot::canvas::escape;

const CELLS: usize = 30;
const CELL: f64 = 12.0;

pub struct Heat {
    names: [String; 2],
    /// `None` for parameters. Each variable's range, if it declares one.
    ranges: Option<[Option<(f64, f64)>; 2]>,
    /// Each stay at a point, with its seconds; or each command, with 1.
    stays: HashMap<Option<Emitter>, Vec<([f64; 2], f64)>>,
}

impl Heat {
    pub fn new(names: &[String; 2], banks: &[Bank]) -> Outcome<Self> {
        let mut found = Vec::new();
        for name in names {
            let mut lookups = banks.iter().map(|bank| bank.variable(name));
            match lookups.clone().find(Result::is_ok).or(lookups.next()) {
                Some(Ok(info))
                    if crate::run::unit_of(&info.kind).is_none() && info.kind != ValueKind::Int =>
                {
                    return Err(Failure::BadInput(format!(
                        "`{name}` is no number, so it has no heat map"
                    )));
                }
                Some(Ok(info)) => found.push(info.range.map(|range| range.into_inner())),
                Some(Err(error)) if !name.contains('.') => return Err(error.into()),
                _ => {}
            }
        }
        Ok(Self { names: names.clone(), ranges: found.try_into().ok(), stays: HashMap::new() })
    }

    /// Emitters that are gone are taken out of `emitters`.
    pub fn note_variables(
        &mut self,
        engine: &Engine,
        emitters: &mut HashSet<Emitter>,
        seconds: f64,
    ) {
        let [Ok(x), Ok(y)] = self.names.each_ref().map(|name| engine.variable::<Value>(name))
        else {
            return;
        };
        let mut note = |emitter, values: [Result<Value, Error>; 2]| {
            let [Some(x), Some(y)] = values.map(|value| value.ok()?.as_number()) else {
                return false;
            };
            let stays = self.stays.entry(emitter).or_default();
            match stays.last_mut() {
                Some((point, held)) if *point == [x, y] => *held += seconds,
                _ => stays.push(([x, y], seconds)),
            }
            true
        };
        if !note(None, [x, y].map(|variable| engine.get_global(variable))) {
            emitters.retain(|&emitter| {
                note(Some(emitter), [x, y].map(|variable| engine.get(emitter, variable)))
            });
        }
    }

    pub fn note_command(&mut self, command: &str, arguments: &Arguments) {
        let read = |name: &String| {
            let (_, param) =
                name.rsplit_once('.').filter(|(wanted, _)| is_called(command, wanted))?;
            arguments.get(param)?.as_f64()
        };
        if let (None, [Some(x), Some(y)]) = (self.ranges, self.names.each_ref().map(read)) {
            self.stays.entry(None).or_default().push(([x, y], 1.0));
        }
    }

    pub fn write(&self, page: &mut Page) -> Outcome {
        let ([x, y], has_moves) = (&self.names, self.stays.values().any(|stays| stays.len() > 1));
        let stays = || self.stays.values().filter(|stays| stays.len() > 1 || !has_moves).flatten();
        if stays().next().is_none() {
            return Err(Failure::BadInput(format!(
                "no run has both `{x}` and `{y}`; variables need a capture, and parameters are written as in `felt.intensity`"
            )));
        }
        let ranges = [0, 1].map(|axis| {
            let seen = stays().fold((f64::MAX, f64::MIN), |(low, high), (point, _)| {
                (low.min(point[axis]), high.max(point[axis]))
            });
            let (low, high) = self.ranges.and_then(|ranges| ranges[axis]).unwrap_or(seen);
            if low < high { (low, high) } else { (low - 0.5, high + 0.5) }
        });
        let mut cells = [[0.0; CELLS]; CELLS];
        for (point, weight) in stays() {
            let [column, row] = [0, 1].map(|axis| {
                (((point[axis] - ranges[axis].0) / (ranges[axis].1 - ranges[axis].0) * CELLS as f64)
                    as usize)
                    .min(CELLS - 1)
            });
            cells[row][column] += weight;
        }
        let (most, unit) = (
            cells.as_flattened().iter().copied().fold(0.0, f64::max),
            if self.ranges.is_some() { " s" } else { "" },
        );
        let (side, along) = (CELL * CELLS as f64, |axis: usize, share: f64| {
            number(ranges[axis].0 * (1.0 - share) + ranges[axis].1 * share)
        });
        page.markup(&format!("<svg width=470 height=440 viewBox=\"-70 -30 470 440\"><rect width={side} height={side} fill=\"#f6f6f6\"/>"));
        page.markup(&format!(
            "<path d=\"M{0} 0V{side}M0 {0}H{side}\" stroke=\"#ccc\"/>",
            side / 2.0
        ));
        for (index, &weight) in
            cells.as_flattened().iter().enumerate().filter(|(_, weight)| **weight > 0.0)
        {
            let ([column, row], middle) =
                ([index % CELLS, index / CELLS].map(|cell| cell as f64), |cell: f64| {
                    (cell + 0.5) / CELLS as f64
                });
            let tip = format!(
                "{x} {}, {y} {}: {}{unit}",
                along(0, middle(column)),
                along(1, middle(row)),
                number(weight)
            );
            // The root keeps short visits in sight beside the place of rest.
            let heat = (weight / most).sqrt();
            page.markup(&format!(
                "<rect x={} y={} width={CELL} height={CELL} fill=\"hsl({:.0} 90% {:.0}%)\"><title>{}</title></rect>",
                column * CELL, side - (row + 1.0) * CELL, 48.0 * (1.0 - heat), 78.0 - 50.0 * heat, escape(&tip)
            ));
        }
        for share in [0.0, 0.5, 1.0] {
            page.label([side * share, side + 14.0], "middle", &along(0, share));
            page.label([-6.0, side * (1.0 - share) + 4.0], "end", &along(1, share));
        }
        page.label([0.0, -10.0], "start", &format!("↑ {y}"));
        page.label([side, -10.0], "end", &format!("darkest: {}{unit}", number(most)));
        page.label([side / 2.0, side + 32.0], "middle", &format!("{x} →"));
        page.markup("</svg>");
        Ok(())
    }
}
