//! Scripts' text, and places in it.

use std::ops::Range;

use spirant_vm::program::Place;

/// Bytes of one source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn holds(self, inner: Self) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    /// From the project's root, with `/`.
    pub path: String,
    /// The path by which the user can open it.
    pub shown_path: String,
    pub text: String,
    /// Whether it is the library's, and no file of the user's.
    pub is_embedded: bool,
    /// Or else a table or a cue track.
    pub is_script: bool,
    line_starts: Vec<u32>,
    /// How many characters stand before each block of bytes, so that a column in a long line is cheap.
    characters: Vec<u32>,
}

const BLOCK: usize = 256;

fn count_characters(bytes: &[u8]) -> u32 {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count() as u32
}

impl Source {
    pub fn new(path: String, shown_path: String, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        let mut characters = vec![0];
        for block in text.as_bytes().chunks(BLOCK) {
            characters.push(characters[characters.len() - 1] + count_characters(block));
        }
        Self {
            path,
            shown_path,
            text,
            is_embedded: false,
            is_script: true,
            line_starts,
            characters,
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Lines count from 1.
    pub fn line_at(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a line, without its end.
    pub fn line_range(&self, line: u32) -> Range<usize> {
        let start = |index: usize| self.line_starts.get(index).map(|&start| start as usize);
        let end = start(line as usize).map_or(self.text.len(), |next| next.saturating_sub(1));
        start((line as usize).wrapping_sub(1)).unwrap_or(end)..end
    }

    pub fn line_span(&self, file: u32, line: u32) -> Span {
        let Range { start, end } = self.line_range(line);
        Span { file, start: start as u32, end: end as u32 }
    }

    pub fn line(&self, line: u32) -> &str {
        &self.text[self.line_range(line)]
    }

    /// Columns count characters, from 1.
    pub fn place(&self, span: Span) -> Place {
        let before = |offset: usize| {
            self.characters[offset / BLOCK]
                + count_characters(&self.text.as_bytes()[offset / BLOCK * BLOCK..offset])
        };
        let line = self.line_at(span.start);
        let column = before(span.range().start.min(self.text.len()))
            - before(self.line_range(line).start)
            + 1;
        Place { file: span.file, line, column, start: span.start, end: span.end }
    }
}
