//! The text of a script, and places in it.

use std::ops::Range;

use spirant_vm::program::Place;

/// Characters are counted ahead for blocks of this many bytes.
const BLOCK_BYTES: usize = 256;

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span from the start of this one to the end of `last`.
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn holds(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// The empty span just after this one.
    pub(crate) fn just_after(self) -> Self {
        Self { start: self.end, ..self }
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// The path from the project's root, with `/` between its parts.
    pub path: String,
    /// The path by which the user can open the file.
    pub shown_path: String,
    /// The text, with `\n` for every kind of line end and without a byte-order mark.
    pub text: String,
    /// Whether this is a module of the embedded library, and no file of the user's.
    pub is_embedded: bool,
    /// Whether this is a script, and not a table or a cue track.
    pub is_script: bool,
    line_starts: Vec<u32>,
    /// The number of characters before each block, which makes a column in a long line cheap.
    chars_before_block: Vec<u32>,
}

/// Counts the bytes that begin a character in UTF-8.
fn count_chars(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

impl Source {
    pub fn new(path: String, shown_path: String, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");

        let mut line_starts = vec![0];
        line_starts.extend(text.match_indices('\n').map(|(offset, _)| offset as u32 + 1));

        let mut chars_before_block = vec![0];
        let mut count = 0;
        for block in text.as_bytes().chunks(BLOCK_BYTES) {
            count += count_chars(block);
            chars_before_block.push(count);
        }
        Self {
            path,
            shown_path,
            text,
            is_embedded: false,
            is_script: true,
            line_starts,
            chars_before_block,
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// The number of the line that has the byte at `offset`. Lines count from 1.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, without its line end. A line that does not exist is empty.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start_of = |index: usize| self.line_starts.get(index).map(|&start| start as usize);
        let end = start_of(line as usize).map_or(self.text.len(), |next| next.saturating_sub(1));
        let start = (line as usize).checked_sub(1).and_then(start_of).unwrap_or(end);
        start..end
    }

    pub fn line_span(&self, file: u32, line: u32) -> Span {
        let Range { start, end } = self.line_range(line);
        Span { file, start: start as u32, end: end as u32 }
    }

    pub fn line(&self, line: u32) -> &str {
        &self.text[self.line_range(line)]
    }

    /// The line and the column at which a span starts. Columns count characters, from 1.
    pub fn place(&self, span: Span) -> Place {
        let line = self.line_at(span.start);
        let start = span.range().start.min(self.text.len());
        let column = self.chars_before(start) - self.chars_before(self.line_range(line).start) + 1;
        Place { file: span.file, line, column, start: span.start, end: span.end }
    }

    fn chars_before(&self, offset: usize) -> u32 {
        let block = offset / BLOCK_BYTES;
        let within_block = &self.text.as_bytes()[block * BLOCK_BYTES..offset];
        self.chars_before_block[block] + count_chars(within_block)
    }
}
