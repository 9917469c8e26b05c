//! Reads a trace, which is a table of variables over time.

use std::path::Path;

use spirant::Bank;
use spirant::tooling::table::{Row, Table};
use spirant::tooling::{Unit, decode_text, unreadable};

use super::cells::CellReader;
use super::inputs::Inputs;
use crate::messages::{self, Failure, Outcome, counted, warn, warn_of_many};

const SHOWN_ERRORS: usize = 20;
const TIME_HEADINGS: [&str; 7] =
    ["time", "time(s)", "time[s]", "time_s", "time(sec)", "time(seconds)", "time_seconds"];

struct Problem {
    line: usize,
    /// The cell's index in its row, from 0.
    column: usize,
    cause: String,
}

struct Reader<'a> {
    path: &'a Path,
    rate: u32,
    cells: &'a mut CellReader,
    inputs: &'a mut Inputs,
    time_column: usize,
    /// The target of each column, if it has one.
    targets: Vec<Option<usize>>,
    problems: Vec<Problem>,
    /// A warning for each column that names no variable.
    unused_columns: Vec<String>,
}

/// Adds the trace's writes to `inputs`, or shows what is wrong with it.
pub fn read(
    path: &Path,
    bank: &Bank,
    rate: u32,
    cells: &mut CellReader,
    inputs: &mut Inputs,
) -> Outcome {
    let table = open(path)?;
    let headings = &table.header.cells;
    let has_commas = table.separator == b',';
    cells.commas_are_ambiguous = has_commas;

    let time_column = headings.iter().position(|heading| is_time(heading)).unwrap_or(0);
    let mut reader = Reader {
        path,
        rate,
        cells,
        inputs,
        time_column,
        targets: Vec::new(),
        problems: Vec::new(),
        unused_columns: Vec::new(),
    };
    reader.read_header(&table, bank);

    // In a table with commas, a cell past the last heading most likely comes from a decimal comma.
    if has_commas {
        let last_named = headings.iter().rposition(|heading| !heading.is_empty()).unwrap_or(0);
        reader.targets.truncate(last_named + 1);
    }

    for row in &table.rows {
        if let Err(problem) = reader.read_row(row) {
            reader.problems.push(problem);
        }
    }
    reader.inputs.sort();
    if table.rows.is_empty() {
        warn(format!("`{}` has no rows", path.display()));
    }
    reader.show_problems()
}

fn is_time(heading: &str) -> bool {
    heading.len() < 32 && TIME_HEADINGS.contains(&heading.to_lowercase().replace(' ', "").as_str())
}

fn open(path: &Path) -> Outcome<Table> {
    let shown = path.display();
    let failure = |cause| Failure::BadInput(format!("`{shown}` {cause}"));
    let bytes = std::fs::read(path).map_err(|error| failure(unreadable(&error)))?;
    let decoded = decode_text(&bytes).map_err(failure)?;
    if let Some((line, guess)) = &decoded.guess {
        warn(format!("{shown}:{line}:1: the file {guess}"));
    }

    let table = Table::read(
        &decoded.text,
        &[&|cells| is_time(&cells[0]), &|cells| cells.iter().any(|cell| is_time(cell))],
    );
    match table {
        Some(Ok(table)) => Ok(table),
        Some(Err((line, cause))) => {
            Err(Failure::BadInput(format!("{shown}:{}:1: {cause}", line.unwrap_or(1))))
        }
        None => Err(Failure::BadInput(format!(
            "{shown}:1:1: no row has a cell `time`; a trace's header is such as `time,velocity`, \
             with times in seconds"
        ))),
    }
}

impl Reader<'_> {
    fn place(&self, line: usize, column: usize) -> String {
        format!("{}:{line}:{}", self.path.display(), column + 1)
    }

    fn read_header(&mut self, table: &Table, bank: &Bank) {
        for column in 0..table.header.cells.len() {
            let is_time = column == self.time_column;
            let target = if is_time { None } else { self.read_heading(table, bank, column) };
            self.targets.push(target);
        }
        warn_of_many(&self.unused_columns);
    }

    fn read_heading(&mut self, table: &Table, bank: &Bank, column: usize) -> Option<usize> {
        let line = table.header.line;
        let heading = &table.header.cells[column];
        match self.inputs.target(bank, heading) {
            Ok(target) => {
                if let Some(first) = self.targets.iter().position(|known| *known == Some(target)) {
                    let cause = format!("`{heading}` is column {} too; remove one", first + 1);
                    self.problems.push(Problem { line, column, cause });
                }
                Some(target)
            }
            Err(cause) => {
                let is_filled =
                    |row: &Row| row.cells.get(column).is_some_and(|cell| !cell.is_empty());
                if !heading.is_empty() || table.rows.iter().any(is_filled) {
                    let cause = if heading.is_empty() { "it has no name" } else { &cause };
                    let place = self.place(line, column);
                    let warning = format!("{place}: this column is left out, since {cause}");
                    self.unused_columns.push(warning);
                }
                None
            }
        }
    }

    fn read_row(&mut self, row: &Row) -> Result<(), Problem> {
        let problem = |column, cause| Problem { line: row.line, column, cause };

        let width = self.targets.len();
        if let Some(last) = row.cells.iter().rposition(|cell| !cell.is_empty())
            && last >= width
        {
            let mut cause = format!("this row has {} cells, and the header {width}", last + 1);
            if self.cells.commas_are_ambiguous {
                cause += "; write decimals with a point, or part the cells with `;`";
            }
            return Err(problem(width, cause));
        }

        let frame = self.read_frame(row).map_err(|cause| problem(self.time_column, cause))?;
        for (column, (text, target)) in row.cells.iter().zip(&self.targets).enumerate() {
            if let Some(target) = *target
                && !text.is_empty()
            {
                let added = self.inputs.add_cell(self.cells, frame, target, text);
                added.map_err(|cause| problem(column, cause))?;
            }
        }
        Ok(())
    }

    fn read_frame(&self, row: &Row) -> Result<u64, String> {
        let time = row.cells.get(self.time_column).map_or("", String::as_str);
        if time.is_empty() {
            return Err("this row has no time".into());
        }
        let seconds = self.cells.number(time, Unit::Time)?;
        if !(0.0..=1e9).contains(&seconds) {
            return Err(format!("the time `{time}` is not from 0 to 1000000000 seconds"));
        }
        Ok((seconds * f64::from(self.rate)).round() as u64)
    }

    fn show_problems(&self) -> Outcome {
        for Problem { line, column, cause } in self.problems.iter().take(SHOWN_ERRORS) {
            messages::error(format!("{}: {cause}", self.place(*line, *column)));
        }
        match self.problems.len() {
            0 => Ok(()),
            1..=SHOWN_ERRORS => Err(Failure::Shown),
            count => {
                let more = counted(count - SHOWN_ERRORS, "more row");
                Err(Failure::BadInput(format!("and {more} of `{}`", self.path.display())))
            }
        }
    }
}
