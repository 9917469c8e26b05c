//! Reads a table as a game or a spreadsheet writes it, with any of the usual separators and with
//! anything before its header.

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Table {
    pub separator: u8,
    pub header: Row,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// The line on which the row begins. Lines count from 1.
    pub line: usize,
    pub cells: Vec<String>,
}

/// The line of a problem, if it has one, and what is wrong.
pub type TableError = (Option<usize>, String);

/// Tells from a row's cells whether it is the header.
pub type HeaderTest<'a> = &'a dyn Fn(&[String]) -> bool;

impl Table {
    /// The header is the first row that passes the first of the tests. If no row does, the next
    /// test is tried. Returns `None` if no row passes any.
    pub fn read(text: &str, tests: &[HeaderTest]) -> Option<Result<Self, TableError>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<&str> = text.split('\n').collect();
        let header =
            tests.iter().find_map(|test| lines.iter().position(|line| test(&rough_cells(line))))?;

        let start: usize = lines[..header].iter().map(|line| line.len() + 1).sum();
        Some(Self::from_header(&text[start..], header + 1, separator_of(lines[header])))
    }

    /// `text` begins with the header, which is line `first_line` of its file.
    fn from_header(text: &str, first_line: usize, separator: u8) -> Result<Self, TableError> {
        let text = normalise_quotes(text, first_line, separator.into())?;
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(text.as_bytes());

        let mut rows = Vec::new();
        let mut line = first_line;
        let mut previous_start = 0;
        for record in reader.into_records() {
            let record = record.map_err(|error| (Some(line), error.to_string()))?;
            // The reader gives the position before the blank lines that it skipped.
            let position = record.position().map_or(previous_start, |at| at.byte() as usize);
            let start = text.len() - text[position..].trim_start_matches('\n').len();
            line += text[previous_start..start].matches('\n').count();
            previous_start = start;
            rows.push(Row { line, cells: record.iter().map(|cell| cell.trim().into()).collect() });
        }

        let mut rows = rows.into_iter();
        let header = rows.next().ok_or((None, "the table is empty".into()))?;
        let rows = rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect();
        Ok(Self { separator, header, rows })
    }
}

/// Splits a line at every kind of separator. That is good enough to recognise a header by.
fn rough_cells(line: &str) -> Vec<String> {
    let cells = line.split(SEPARATORS.map(char::from));
    cells.map(|cell| cell.trim().trim_matches('"').trim().into()).collect()
}

/// The separator that follows the header's first cell. A tab beside another separator is only there
/// to line the columns up.
fn separator_of(header: &str) -> u8 {
    let gap = header
        .bytes()
        .skip_while(|byte| !SEPARATORS.contains(byte))
        .take_while(|byte| *byte == b' ' || SEPARATORS.contains(byte));
    gap.filter(|&byte| byte != b' ').min_by_key(|&byte| byte == b'\t').unwrap_or(b';')
}

/// Removes spaces before an opening quote, and refuses a quote that is out of place. The `csv`
/// crate would take the first kind of quote for text, and silently drop the second.
fn normalise_quotes(text: &str, first_line: usize, separator: char) -> Result<String, TableError> {
    let mut output = String::new();
    let mut cell_start = 0;
    let mut is_quoted = false;
    for character in text.chars() {
        let cell = &output[cell_start..];
        match character {
            '"' if cell.starts_with('"') => is_quoted = !is_quoted,
            '"' if cell.chars().all(|before| before == ' ' || before == '\t') => {
                output.truncate(cell_start);
                is_quoted = true;
            }
            _ if is_quoted => {}
            _ if character == separator || character == '\n' => cell_start = output.len() + 1,
            _ if cell.starts_with('"') && !character.is_whitespace() => {
                return Err(quote_error(&output, cell_start, first_line));
            }
            _ => {}
        }
        output.push(character);
    }
    if is_quoted {
        return Err(quote_error(output.trim_end(), cell_start, first_line));
    }
    Ok(output)
}

/// The error for the badly quoted cell that runs from `cell_start` to the end of `text`.
fn quote_error(text: &str, cell_start: usize, first_line: usize) -> TableError {
    let (before, cell) = text.split_at(cell_start);
    let message = if cell.contains('\n') {
        "a quote in this row is never closed, and swallows the rows after it"
    } else {
        "this row's quotes do not enclose a cell; put quotes round all of it, and double those \
         inside"
    };
    (Some(first_line + before.matches('\n').count()), message.into())
}
