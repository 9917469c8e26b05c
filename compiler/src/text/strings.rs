//! The strings table, which has a column of keys and a column for each language.

use std::cell::Cell;

use spirant_vm::program::folded_language;

use super::table::{Row, Table, TableError};

/// The usual headings of the column of keys.
const KEY_HEADINGS: [&str; 9] =
    ["key", "keys", "id", "ids", "name", "line", "string", "string id", "identifier"];

/// The headings of columns that are only notes for the translators.
const NOTE_HEADINGS: [&str; 11] = [
    "comment",
    "comments",
    "note",
    "notes",
    "context",
    "description",
    "speaker",
    "character",
    "status",
    "max length",
    "shared comments",
];

pub struct Strings {
    pub header_line: usize,
    pub languages: Vec<String>,
    pub rows: Vec<StringRow>,
}

pub struct StringRow {
    pub line: usize,
    pub key: String,
    /// A text for each language, which may be empty.
    pub texts: Vec<String>,
}

fn is_note(heading: &str) -> bool {
    heading.starts_with(['#', '_']) || NOTE_HEADINGS.contains(&heading.to_lowercase().as_str())
}

/// Whether a heading looks like a language's code, such as `en` or `pt-BR`.
fn is_language_code(heading: &str) -> bool {
    let language = heading.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !heading.contains(' ')
}

fn key_column(cells: &[String]) -> Option<usize> {
    cells.iter().position(|cell| cell.eq_ignore_ascii_case("key"))
}

fn count_filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// `widest_above` is the most filled cells of any earlier row. A row that only looks like a header
/// is not one if it stands below a row that is as wide.
fn is_header(cells: &[String], widest_above: usize) -> bool {
    let filled = count_filled(cells);
    let others = &cells[1..];
    let has_codes = count_filled(others) > 0
        && others.iter().all(|cell| cell.is_empty() || is_language_code(cell) || is_note(cell));

    let is_certain =
        (key_column(cells).is_some() && filled > 1) || (cells[0].is_empty() && has_codes);
    let is_likely =
        filled > 1 && (has_codes || KEY_HEADINGS.contains(&cells[0].to_lowercase().as_str()));
    is_certain || (is_likely && filled > widest_above)
}

/// Reads the table, with the column of keys moved to the front of every row.
fn read_table(text: &str) -> Result<Table, TableError> {
    let widest = Cell::new(0);
    let by_headings = |cells: &[String]| {
        let widest_above = widest.get();
        widest.set(widest_above.max(count_filled(cells)));
        is_header(cells, widest_above)
    };
    let by_width = |cells: &[String]| count_filled(cells) > 1;
    let Some(table) = Table::read(text, &[&by_headings, &by_width]) else {
        return Err((None, "no row names the languages; the header is such as `key,en,da`".into()));
    };

    let mut table = table?;
    let keys = key_column(&table.header.cells).unwrap_or(0);
    for Row { cells, .. } in table.rows.iter_mut().chain([&mut table.header]) {
        cells.resize(cells.len().max(keys + 1), String::new());
        cells[..=keys].rotate_right(1);
    }
    Ok(table)
}

/// A row with a problem is left out and reading goes on, so that all problems can be reported.
pub fn read(text: &str, problems: &mut Vec<TableError>) -> Option<Strings> {
    let table = match read_table(text) {
        Ok(table) => table,
        Err(error) => {
            problems.push(error);
            return None;
        }
    };
    let header = &table.header;

    let is_language = |heading: &String| !heading.is_empty() && !is_note(heading);
    let columns: Vec<usize> =
        (1..header.cells.len()).filter(|&column| is_language(&header.cells[column])).collect();
    let languages: Vec<String> =
        columns.iter().map(|&column| header.cells[column].clone()).collect();
    if let Some(language) = first_repeated(&languages) {
        problems.push((Some(header.line), format!("`{language}` has two columns; remove one")));
    }
    if languages.is_empty() {
        problems.push((Some(header.line), "no column is a language".into()));
    }

    let mut rows = Vec::new();
    for Row { line, cells } in &table.rows {
        let is_comment = cells[0].starts_with('#') && count_filled(cells) <= 1;
        if is_comment {
            continue;
        }
        if let Some(problem) = row_problem(cells, &table) {
            problems.push((Some(*line), problem));
            continue;
        }
        let texts = columns.iter().map(|&column| cells.get(column).cloned().unwrap_or_default());
        rows.push(StringRow { line: *line, key: cells[0].clone(), texts: texts.collect() });
    }
    Some(Strings { header_line: header.line, languages, rows })
}

fn first_repeated(languages: &[String]) -> Option<&String> {
    let folded: Vec<_> = languages.iter().map(|language| folded_language(language)).collect();
    let index = (0..folded.len()).find(|&index| folded[..index].contains(&folded[index]))?;
    Some(&languages[index])
}

fn row_problem(cells: &[String], table: &Table) -> Option<String> {
    let has_no_heading =
        |column: usize| table.header.cells.get(column).is_none_or(String::is_empty);
    let stray =
        (1..cells.len()).find(|&column| !cells[column].is_empty() && has_no_heading(column));
    if let Some(column) = stray {
        return Some(format!(
            "`{}` stands in no language's column; put quotes round a text that holds `{}`",
            cells[column],
            table.separator.escape_ascii()
        ));
    }
    cells[0].is_empty().then(|| "this row has no key".into())
}
