//! Reads a trace: variables over time.

use std::path::Path;

use spirant::Bank;
use spirant::tooling::table::{Row, Table};
use spirant::tooling::{Unit, decode_text};

use super::cells::CellReader;
use super::inputs::{Inputs, Write};
use crate::messages::{self, Failure, Outcome, counted, warn};

const MOST_ERRORS: usize = 20;
const TIME_HEADINGS: [&str; 7] =
    ["time", "time(s)", "time[s]", "time_s", "time(sec)", "time(seconds)", "time_seconds"];

/// With its line and column, both from 1.
type Problem = (usize, usize, String);

pub fn read(
    path: &Path,
    bank: &Bank,
    rate: u32,
    cells: &mut CellReader,
    inputs: &mut Inputs,
) -> Outcome {
    let table = open(path)?;
    let place = |line, column| format!("{}:{line}:{column}", path.display());
    cells.doubts_commas = table.separator == b',';
    let (mut problems, mut columns) = (Vec::<Problem>::new(), Vec::new());
    let time = table.header.cells.iter().position(|heading| is_time(heading)).unwrap_or(0);
    for (heading, column) in table.header.cells.iter().zip(1..) {
        if column == time + 1 {
            columns.push(None);
            continue;
        }
        let target = inputs.target(bank, heading).inspect_err(|cause| {
            if !heading.is_empty()
                || table
                    .rows
                    .iter()
                    .any(|row| row.cells.get(column - 1).is_some_and(|cell| !cell.is_empty()))
            {
                warn(format!(
                    "{}: this column is left out, since {}",
                    place(table.header.line, column),
                    if heading.is_empty() { "it has no name" } else { cause }
                ));
            }
        });
        if let Some(first) =
            columns.iter().position(|known| known.is_some() && *known == target.clone().ok())
        {
            problems.push((
                table.header.line,
                column,
                format!("`{heading}` is column {} too; remove one", first + 1),
            ));
        }
        columns.push(target.ok());
    }
    let named = table.header.cells.iter().rposition(|heading| !heading.is_empty()).unwrap_or(0) + 1;
    for row in &table.rows {
        // With commas, a cell past the last heading most likely comes from a decimal comma.
        let width = if table.separator == b',' { named } else { columns.len() };
        problems.extend(read_row(row, time, &columns[..width], rate, cells, inputs).err());
    }
    inputs.writes.sort_by_key(|write| write.frame);
    if table.rows.is_empty() {
        warn(format!("`{}` has no rows", path.display()));
    }
    for (line, column, cause) in problems.iter().take(MOST_ERRORS) {
        messages::error(format!("{}: {cause}", place(*line, *column)));
    }
    match problems.len() {
        0 => Ok(()),
        1..=MOST_ERRORS => Err(Failure::Shown),
        count => Err(Failure::BadInput(format!(
            "and {} of `{}`",
            counted(count - MOST_ERRORS, "more row"),
            path.display()
        ))),
    }
}

fn is_time(heading: &str) -> bool {
    heading.len() < 32 && TIME_HEADINGS.contains(&heading.to_lowercase().replace(' ', "").as_str())
}

fn open(path: &Path) -> Outcome<Table> {
    let shown = path.display();
    let bytes = std::fs::read(path).map_err(|error| {
        Failure::BadInput(format!("`{shown}` {}", spirant::tooling::unreadable(&error)))
    })?;
    let text =
        decode_text(&bytes).map_err(|cause| Failure::BadInput(format!("`{shown}` {cause}")))?;
    text.guess.iter().for_each(|(line, guess)| warn(format!("{shown}:{line}:1: the file {guess}")));
    let no_header = (
        None,
        "no row has a cell `time`; a trace's header is such as `time,velocity`, with times in seconds".into(),
    );
    Table::read(
        &text.text,
        &[&|cells| is_time(&cells[0]), &|cells| cells.iter().any(|cell| is_time(cell))],
    )
    .unwrap_or(Err(no_header))
    .map_err(|(line, cause)| Failure::BadInput(format!("{shown}:{}:1: {cause}", line.unwrap_or(1))))
}

fn read_row(
    row: &Row,
    time: usize,
    columns: &[Option<usize>],
    rate: u32,
    cells: &mut CellReader,
    inputs: &mut Inputs,
) -> Result<(), Problem> {
    let problem = |index: usize| move |cause: String| (row.line, index + 1, cause);
    if let Some(last) =
        row.cells.iter().rposition(|cell| !cell.is_empty()).filter(|&last| last >= columns.len())
    {
        let cause = format!("this row has {} cells, and the header {}", last + 1, columns.len());
        return Err(problem(columns.len())(
            cause
                + if cells.doubts_commas {
                    "; write decimals with a point, or part the cells with `;`"
                } else {
                    ""
                },
        ));
    }
    let seconds = match row.cells.get(time).map_or("", String::as_str) {
        "" => Err("this row has no time".into()),
        time => cells.number(time, Unit::Time).and_then(|seconds| {
            if (0.0..=1e9).contains(&seconds) {
                Ok(seconds)
            } else {
                Err(format!("the time `{time}` is not from 0 to 1000000000 seconds"))
            }
        }),
    };
    let frame = (seconds.map_err(problem(time))? * f64::from(rate)).round() as u64;
    for (index, (text, &target)) in row.cells.iter().zip(columns).enumerate() {
        if let Some(target) = target.filter(|_| !text.is_empty()) {
            let value = inputs.value(cells, target, text).map_err(problem(index))?;
            inputs.writes.push(Write { frame, target, value });
        }
    }
    Ok(())
}
