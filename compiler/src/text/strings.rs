//! The strings table: a column of keys, and a column for each language.

use std::cell::Cell;

use spirant_vm::program::folded_language;

use super::table::{Row, Table, TableError};

const KEY_HEADINGS: [&str; 9] =
    ["key", "keys", "id", "ids", "name", "line", "string", "string id", "identifier"];
/// Columns for the translators' eyes.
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
    /// Each has its key, and then a text for each language, which may be empty.
    pub rows: Vec<Row>,
}

fn is_note(heading: &str) -> bool {
    heading.starts_with(['#', '_']) || NOTE_HEADINGS.contains(&heading.to_lowercase().as_str())
}

fn is_code(heading: &str) -> bool {
    let language = heading.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2
        && language.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !heading.contains(' ')
}

fn key_column(cells: &[String]) -> Option<usize> {
    cells.iter().position(|cell| cell.eq_ignore_ascii_case("key"))
}

fn filled(cells: &[String]) -> usize {
    cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// A row with a problem is left out, so that all can be reported.
pub fn read(text: &str, problems: &mut Vec<TableError>) -> Option<Strings> {
    // A row that looks like a header is no header below one that is as wide.
    let widest = Cell::new(0);
    let is_header = |cells: &[String]| {
        let has_codes = filled(&cells[1..]) > 0
            && cells[1..].iter().all(|cell| cell.is_empty() || is_code(cell) || is_note(cell));
        let is_wider = filled(cells) > widest.replace(widest.get().max(filled(cells)));
        (key_column(cells).is_some() && filled(cells) > 1)
            || (cells[0].is_empty() && has_codes)
            || (is_wider
                && filled(cells) > 1
                && (has_codes || KEY_HEADINGS.contains(&cells[0].to_lowercase().as_str())))
    };
    let no_header = (None, "no row names the languages; the header is such as `key,en,da`".into());
    let table =
        Table::read(text, &[&is_header, &|cells| filled(cells) > 1]).unwrap_or(Err(no_header));
    let Table { mut header, mut rows, separator } =
        table.map_err(|error| problems.push(error)).ok()?;
    let keys = key_column(&header.cells).unwrap_or(0);
    for Row { cells, .. } in rows.iter_mut().chain([&mut header]) {
        cells.resize(cells.len().max(keys + 1), String::new());
        cells[..=keys].rotate_right(1);
    }
    let headings = || header.cells.iter().enumerate().skip(1);
    let (columns, languages): (Vec<usize>, Vec<String>) = headings()
        .filter(|(_, heading)| !heading.is_empty() && !is_note(heading))
        .map(|(column, heading)| (column, heading.clone()))
        .unzip();
    let repeated = languages.iter().enumerate().find(|&(index, language)| {
        languages[..index]
            .iter()
            .any(|earlier| folded_language(earlier) == folded_language(language))
    });
    problems.extend(repeated.map(|(_, language)| {
        (Some(header.line), format!("`{language}` has two columns; remove one"))
    }));
    problems.extend(
        languages.is_empty().then(|| (Some(header.line), "no column is a language".into())),
    );

    let mut read_row = |Row { line, cells }: Row| {
        let stray = (1..cells.len()).find(|&column| {
            !cells[column].is_empty() && header.cells.get(column).is_none_or(String::is_empty)
        });
        let cause = match stray {
            Some(column) => format!(
                "`{}` stands in no language's column; put quotes round a text that holds `{}`",
                cells[column],
                separator.escape_ascii()
            ),
            None if cells[0].is_empty() => "this row has no key".into(),
            None => {
                let cells = [0]
                    .iter()
                    .chain(&columns)
                    .map(|&column| cells.get(column).cloned().unwrap_or_default());
                return Some(Row { line, cells: cells.collect() });
            }
        };
        problems.push((Some(line), cause));
        None
    };
    let rows =
        rows.into_iter().filter(|row| !row.cells[0].starts_with('#') || filled(&row.cells) > 1);
    Some(Strings {
        header_line: header.line,
        rows: rows.filter_map(&mut read_row).collect(),
        languages,
    })
}
