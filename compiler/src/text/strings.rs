//! The strings table, which has a column of keys and a column for each language.

use std::cell::Cell;
use std::collections::HashSet;

use spirant_vm::program::folded_language;

use super::columns::{self, Column, Role, is_certain_note, names_a_language, words};
use super::table::{Row, Table, TableError};

/// The usual headings of the column of keys.
const KEY_HEADINGS: [&str; 9] =
    ["key", "keys", "id", "ids", "name", "line", "string", "string id", "identifier"];

/// The headings of columns by which a spreadsheet is sorted, and which may stand before the keys.
const GROUP_HEADINGS: [&str; 6] = ["no", "act", "chapter", "level", "scene", "direction"];

const SPEAKER_HEADINGS: [&str; 3] = ["speaker", "character", "actor"];

/// Godot's columns and rows for plurals and for homonyms.
const GODOT_CONTEXT: &str = "?context";
const GODOT_PLURAL: &str = "?plural";
const GODOT_PLURAL_RULE: &str = "?pluralrule";

pub struct Strings {
    pub header_line: usize,
    pub languages: Vec<LanguageColumn>,
    pub rows: Vec<StringRow>,
}

pub struct LanguageColumn {
    pub heading: String,
    /// Whether the column is known to be a language. If not, it may hold notes.
    pub is_known: bool,
    /// Whether the column has a cell that is more than a number or a file's name.
    pub has_prose: bool,
}

pub struct StringRow {
    pub line: usize,
    pub key: String,
    /// What tells this row from others with its key, in a table for Godot.
    pub context: String,
    /// This is empty if the table does not say.
    pub speaker: String,
    /// A text for each language, which may be empty.
    pub texts: Vec<String>,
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

/// Whether a heading is such as `Keys` or `Line ID`.
fn may_head_keys(heading: &str) -> bool {
    let words = words(heading);
    words.last().is_some_and(|last| matches!(last.as_str(), "key" | "keys" | "id" | "identifier"))
}

/// The keys are in the column `key`, or else in the first. But a spreadsheet may begin with the
/// scene, the speaker or a note, and have its keys in a column such as `Line ID`.
fn column_of_keys(table: &Table) -> usize {
    let headings = &table.header.cells;
    if let Some(column) = key_column(headings) {
        return column;
    }
    let first = headings[0].trim_end_matches('.').to_lowercase();
    if may_head_keys(&headings[0]) {
        return 0;
    }
    if let Some(column) = headings.iter().position(|it| it.eq_ignore_ascii_case("keys")) {
        return column;
    }

    let mut seen = HashSet::new();
    let mut rows = table.rows.iter().filter(|row| !is_remark(&row.cells));
    let has_repeats = !rows.all(|row| seen.insert(&row.cells[0]));
    if !(has_repeats || is_certain_note(&first) || GROUP_HEADINGS.contains(&first.as_str())) {
        return 0;
    }
    // Among the languages, `id` is Indonesian, and `Audio ID` is something else's key.
    let mut before_languages = headings.iter().take_while(|heading| !names_a_language(heading));
    let heads_lines = |heading: &String| {
        matches!(words(heading).concat().as_str(), "lineid" | "stringid" | "textid")
    };
    headings
        .iter()
        .position(heads_lines)
        .or_else(|| before_languages.position(|heading| may_head_keys(heading)))
        .unwrap_or(0)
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
        && others
            .iter()
            .all(|cell| cell.is_empty() || is_language_code(cell) || is_certain_note(cell));

    let is_certain =
        (key_column(cells).is_some() && filled > 1) || (cells[0].is_empty() && has_codes);
    let is_likely = || {
        let has_keys = cells.iter().any(|cell| may_head_keys(cell));
        has_codes
            || KEY_HEADINGS.contains(&cells[0].to_lowercase().as_str())
            || (has_keys && cells.iter().any(|cell| names_a_language(cell)))
    };
    is_certain || (filled > widest_above.max(1) && is_likely())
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
    let keys = column_of_keys(&table);
    for Row { cells, .. } in table.rows.iter_mut().chain([&mut table.header]) {
        cells.resize(cells.len().max(keys + 1), String::new());
        cells[..=keys].rotate_right(1);
    }
    Ok(table)
}

/// A row with a problem is left out and reading goes on, so that all problems can be reported.
/// `is_recorded` tells whether the project has takes in the language of a heading.
pub fn read(
    text: &str,
    is_recorded: &mut dyn FnMut(&str) -> bool,
    problems: &mut Vec<TableError>,
) -> Option<Strings> {
    let table = match read_table(text) {
        Ok(table) => table,
        Err(error) => {
            problems.push(error);
            return None;
        }
    };
    let header = &table.header;

    let (columns, languages): (Vec<usize>, Vec<LanguageColumn>) =
        language_columns(&table, is_recorded).into_iter().unzip();
    if let Some(language) = first_repeated(&languages) {
        problems.push((Some(header.line), format!("`{language}` has two columns; remove one")));
    }
    if languages.is_empty() {
        let message = "no column is a language; head one with a code or a name, such as `en`";
        problems.push((Some(header.line), message.into()));
    }

    let context_column = header.cells.iter().position(|heading| heading == GODOT_CONTEXT);
    let speaker_column =
        header.cells.iter().position(|it| SPEAKER_HEADINGS.contains(&words(it).join(" ").as_str()));
    let has_plurals = header.cells.iter().any(|heading| heading == GODOT_PLURAL);
    let mut rows = Vec::new();
    for Row { line, cells } in &table.rows {
        let cell = |column: usize| cells.get(column).cloned().unwrap_or_default();
        let texts: Vec<String> = columns.iter().map(|&column| cell(column)).collect();
        let key = cell(0);
        if is_remark(cells) || key == GODOT_PLURAL_RULE {
            continue;
        }
        if let Some(problem) = stray_cell(cells, &table) {
            problems.push((Some(*line), problem));
        } else if !key.is_empty() {
            let context = context_column.map(cell).unwrap_or_default();
            let speaker = speaker_column.map(cell).unwrap_or_default();
            rows.push(StringRow { line: *line, key, context, speaker, texts });
        } else if count_filled(&texts) > 0 && !has_plurals {
            // Other rows without a key hold a stage direction, or a further form of a plural.
            problems.push((Some(*line), "this row has no key".into()));
        }
    }
    Some(Strings { header_line: header.line, languages, rows })
}

fn is_remark(cells: &[String]) -> bool {
    cells[0].starts_with('#') && count_filled(cells) <= 1
}

/// The columns that are languages or may be, each with its index.
fn language_columns(
    table: &Table,
    is_recorded: &mut dyn FnMut(&str) -> bool,
) -> Vec<(usize, LanguageColumn)> {
    let mut columns: Vec<Column> = Vec::new();
    for (index, heading) in table.header.cells.iter().enumerate().skip(1) {
        let mut cells = Vec::new();
        // A spreadsheet may add thousands of columns without a heading, which are never read.
        if !heading.is_empty() {
            cells.extend(table.rows.iter().map(|row| row.cells.get(index).map_or("", |it| it)));
        }
        columns.push(Column { heading, cells });
    }

    let mut languages = Vec::new();
    for (index, role) in columns::roles(&columns, is_recorded).into_iter().enumerate() {
        if role != Role::Note {
            let language = LanguageColumn {
                heading: columns[index].heading.into(),
                is_known: role == Role::Language,
                has_prose: columns[index].has_prose(),
            };
            languages.push((index + 1, language));
        }
    }
    languages
}

fn first_repeated(languages: &[LanguageColumn]) -> Option<&String> {
    let mut seen = HashSet::new();
    let mut headings = languages.iter().map(|language| &language.heading);
    headings.find(|heading| !seen.insert(folded_language(heading)))
}

/// Describes the first cell of a row that stands under no heading.
fn stray_cell(cells: &[String], table: &Table) -> Option<String> {
    let has_no_heading =
        |column: usize| table.header.cells.get(column).is_none_or(String::is_empty);
    let column =
        (1..cells.len()).find(|&column| !cells[column].is_empty() && has_no_heading(column))?;
    Some(format!(
        "`{}` stands in no language's column; put quotes round a text that holds `{}`",
        cells[column],
        table.separator.escape_ascii()
    ))
}
