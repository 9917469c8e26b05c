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

/// Quotes that follow a space are not the reader's, and are taken off here.
fn tidy(cell: &str) -> String {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).trim().into()
}

impl Table {
    /// The header is the first row that begins with a cell that `is_key` accepts, or else the first that
    /// holds one. `None` if there is neither.
    pub fn read(text: &str, is_key: impl Fn(&str) -> bool) -> Option<Result<Self, TableError>> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let find = |cells: usize| {
            let holds_key = |line: &str| {
                line.split(SEPARATORS.map(char::from)).take(cells).any(|cell| is_key(&tidy(cell)))
            };
            text.split('\n').enumerate().find(|(_, line)| holds_key(line))
        };
        let (index, header) = find(1).or_else(|| find(usize::MAX))?;
        let start = text.split('\n').take(index).map(|line| line.len() + 1).sum::<usize>();
        // A tab beside another separator is only there to line the columns up.
        let gap = header
            .bytes()
            .skip_while(|byte| !SEPARATORS.contains(byte))
            .take_while(|byte| *byte == b' ' || SEPARATORS.contains(byte));
        let separator = gap.filter(|&byte| byte != b' ').min_by_key(|&byte| byte == b'\t').unwrap_or(b';');
        Some(Self::from_header(&text[start..], index + 1, separator))
    }

    fn from_header(text: &str, first_line: usize, separator: u8) -> Result<Self, TableError> {
        let (mut rows, mut line, mut counted) = (Vec::new(), first_line, 0);
        for record in reader(text, separator).into_records() {
            let record = record.map_err(|error| (Some(line), error.to_string()))?;
            // The reader's position is before the blank lines that it skipped.
            let position = record.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[position..].trim_start_matches('\n').len();
            (line, counted) = (line + text[counted..start].matches('\n').count(), start);
            rows.push(Row { line, cells: record.iter().map(tidy).collect() });
        }
        let last = text[counted..].trim_end();
        if last.contains('\n') && last.matches('"').count() % 2 == 1 {
            return Err((
                Some(line),
                "a quote in this row is never closed, and swallows the rows after it".into(),
            ));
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
