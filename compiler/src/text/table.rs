//! A table as a game or a spreadsheet writes it: any usual separator, and anything before its header.

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub struct Table {
    pub separator: u8,
    pub header: Row,
    pub rows: Vec<Row>,
}

pub struct Row {
    /// From 1.
    pub line: usize,
    pub cells: Vec<String>,
}

/// The line, if there is one, and the cause.
pub type TableError = (Option<usize>, String);

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

/// The reader takes a quote that follows a space for text, and drops one that is out of place. This takes
/// out such spaces, and refuses such quotes.
fn with_sound_quotes(text: &str, first_line: usize, separator: char) -> Result<String, TableError> {
    let (mut tight, mut cell_start, mut is_quoted) = (String::new(), 0, false);
    let problem = |tight: &str, cell_start: usize| {
        let cause = match tight[cell_start..].contains('\n') {
            true => "a quote in this row is never closed, and swallows the rows after it",
            false => {
                "this row's quotes do not enclose a cell; put quotes round all of it, and double those inside"
            }
        };
        (Some(first_line + tight[..cell_start].matches('\n').count()), cause.into())
    };
    for letter in text.chars() {
        let cell = &tight[cell_start..];
        match letter {
            '"' if cell.starts_with('"') => is_quoted = !is_quoted,
            '"' if cell.chars().all(|before| before == ' ' || before == '\t') => {
                tight.truncate(cell_start);
                is_quoted = true;
            }
            _ if is_quoted => {}
            _ if letter == separator || letter == '\n' => cell_start = tight.len() + 1,
            _ if cell.starts_with('"') && !letter.is_whitespace() => {
                return Err(problem(&tight, cell_start));
            }
            _ => {}
        }
        tight.push(letter);
    }
    if is_quoted { Err(problem(tight.trim_end(), cell_start)) } else { Ok(tight) }
}

/// Tells from a row's cells whether it is the header.
pub type HeaderTest<'a> = &'a dyn Fn(&[String]) -> bool;

impl Table {
    /// The header is the first row that passes the first test, or if none does, the next. `None` if no row
    /// passes any.
    pub fn read(text: &str, tests: &[HeaderTest]) -> Option<Result<Self, TableError>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let cells = |line: &str| {
            Vec::from_iter(
                line.split(SEPARATORS.map(char::from))
                    .map(|cell| cell.trim().trim_matches('"').trim().into()),
            )
        };
        let (index, header) = tests
            .iter()
            .find_map(|test| text.split('\n').enumerate().find(|(_, line)| test(&cells(line))))?;
        let start = text.split('\n').take(index).map(|line| line.len() + 1).sum::<usize>();
        // A tab beside another separator is only there to line the columns up.
        let gap = header
            .bytes()
            .skip_while(|byte| !SEPARATORS.contains(byte))
            .take_while(|byte| *byte == b' ' || SEPARATORS.contains(byte));
        let separator =
            gap.filter(|&byte| byte != b' ').min_by_key(|&byte| byte == b'\t').unwrap_or(b';');
        Some(
            with_sound_quotes(&text[start..], index + 1, separator.into())
                .and_then(|text| Self::from_header(&text, index + 1, separator)),
        )
    }

    fn from_header(text: &str, first_line: usize, separator: u8) -> Result<Self, TableError> {
        let (mut rows, mut line, mut counted) = (Vec::new(), first_line, 0);
        for record in reader(text, separator).into_records() {
            let record = record.map_err(|error| (Some(line), error.to_string()))?;
            // The reader's position is before the blank lines that it skipped.
            let position = record.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[position..].trim_start_matches('\n').len();
            (line, counted) = (line + text[counted..start].matches('\n').count(), start);
            rows.push(Row { line, cells: record.iter().map(|cell| cell.trim().into()).collect() });
        }
        let mut rows = rows.into_iter();
        let header = rows.next().ok_or((None, "the table is empty".into()))?;
        Ok(Self {
            separator,
            header,
            rows: rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect(),
        })
    }
}
