//! Sets indentation, spaces and blank lines. Where a line ends is the writer's choice, and stays.

use super::lexer::lex;
use super::parser::parse;
use super::token::{Lexeme, Token, is_infix_word};
use crate::diagnostic::{Diagnostic, sort_and_limit};
use crate::source::Source;

const INDENT: &str = "    ";

/// Text with a syntax error is refused, since its layout may be all that shows what was meant.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let mut errors = parse(0, source).errors;
    if !errors.is_empty() {
        sort_and_limit(&mut errors);
        return Err(errors);
    }

    let mut formatter = Formatter {
        source,
        output: String::new(),
        level: Level::default(),
        outer_levels: Vec::new(),
        last_token: Token::Semicolon,
        has_pending_blank_line: false,
    };
    for line in lex(0, source, &mut errors).split(|lexeme| lexeme.token == Token::LineEnd) {
        formatter.add_line(line);
    }
    Ok(formatter.output)
}

struct Formatter<'a> {
    source: &'a Source,
    output: String,
    level: Level,
    outer_levels: Vec<Level>,
    /// The last token that was written, other than a comment.
    last_token: Token,
    has_pending_blank_line: bool,
}

/// The inside of one pair of brackets, or the top level.
#[derive(Clone, Copy, Default)]
struct Level {
    indent: usize,
    /// Whether the entry that is being written has a `with`, whose commas do not end it.
    has_with: bool,
}

/// The indents from which the contents of a bracket that opens on the current line are indented.
struct Anchors {
    /// The indent for `(` and `[`.
    brackets: usize,
    /// The indent for `{`. On a continued line it is that of the first line, so that the block of
    /// an `if` whose test has several lines is indented from the `if`.
    braces: usize,
}

impl Formatter<'_> {
    fn add_line(&mut self, line: &[Lexeme]) {
        let Some(first) = line.first().map(|first| first.token) else {
            // No blank line is kept at the top of a file, or directly after an opening bracket.
            let follows_comment = self.output.lines().next_back().is_some_and(|l| l.contains("//"));
            self.has_pending_blank_line =
                !self.output.is_empty() && (!self.last_token.is_opener() || follows_comment);
            return;
        };
        if self.has_pending_blank_line && !first.is_closer() {
            self.output.push('\n');
        }
        self.has_pending_blank_line = false;

        let is_continuation = self.continues_entry(first);
        if !is_continuation && first != Token::Comment {
            self.level.has_with = false;
        }
        let indent = self.level.indent;
        let anchors = if is_continuation {
            Anchors { brackets: indent + 1, braces: indent }
        } else if first.is_closer() {
            Anchors { brackets: indent.saturating_sub(1), braces: indent.saturating_sub(1) }
        } else {
            Anchors { brackets: indent, braces: indent }
        };
        self.write_line(line, anchors);
    }

    /// Whether a line that begins with `first` continues the entry on the line before it.
    fn continues_entry(&self, first: Token) -> bool {
        if first.is_closer() || first == Token::OpenBrace {
            return false;
        }
        let is_unfinished = self.last_token.needs_more()
            && (self.last_token != Token::Comma || self.level.has_with);
        is_unfinished || matches!(first, Token::And | Token::Or | Token::With | Token::Arrow)
    }

    fn write_line(&mut self, line: &[Lexeme], mut anchors: Anchors) {
        let line_start = self.output.len();
        self.output += &INDENT.repeat(anchors.brackets);

        let mut previous = Token::LineEnd;
        let mut before_previous = Token::LineEnd;
        for (index, lexeme) in line.iter().enumerate() {
            let text = self.source.slice(lexeme.span);
            if lexeme.token == Token::Comment {
                if index > 0 {
                    self.pad_comment(line_start, line[index - 1], *lexeme);
                }
                self.output += text.trim_end();
                continue;
            }

            let is_infix = lexeme.token == Token::Name && is_infix_word(previous, text);
            let token = if is_infix { Token::To } else { lexeme.token };
            if index > 0 && needs_space(before_previous, previous, token) {
                self.output.push(' ');
            }
            self.output += text;
            self.track_level(token, text, &mut anchors);

            before_previous = previous;
            previous = token;
            self.last_token = token;
        }
        self.output.push('\n');
    }

    /// Updates the levels of brackets after a token has been written.
    fn track_level(&mut self, token: Token, text: &str, anchors: &mut Anchors) {
        match token {
            // The braces that follow belong to a value that begins on this very line.
            Token::If | Token::Match => anchors.braces = anchors.brackets,
            Token::Name if text == "bucket" => anchors.braces = anchors.brackets,
            Token::With => self.level.has_with = true,
            Token::Semicolon => self.level.has_with = false,
            _ if token.is_opener() => {
                let anchor =
                    if token == Token::OpenBrace { anchors.braces } else { anchors.brackets };
                self.outer_levels.push(self.level);
                self.level = Level { indent: anchor + 1, has_with: false };
            }
            _ if token.is_closer() => {
                let outer = self.outer_levels.pop().unwrap_or_default();
                let opener_indent = self.level.indent.saturating_sub(1).max(outer.indent);
                anchors.brackets = anchors.brackets.min(opener_indent);
                anchors.braces = anchors.braces.min(anchors.brackets);
                self.level = outer;
            }
            _ => {}
        }
    }

    /// Writes the spaces before a comment that ends a line. A comment that was set apart by several
    /// spaces keeps its column, so that comments which line up still do.
    fn pad_comment(&mut self, line_start: usize, previous: Lexeme, comment: Lexeme) {
        let gap = &self.source.text[previous.span.end as usize..comment.span.start as usize];
        let mut spaces = 1;
        if gap.chars().count() > 1 {
            let column = self.source.place(comment.span).column as usize - 1;
            let written = self.output[line_start..].chars().count();
            spaces = column.saturating_sub(written).max(1);
        }
        self.output += &" ".repeat(spaces);
    }
}

/// Whether a space goes between `left` and `right`. `earlier` is the token before `left`.
fn needs_space(earlier: Token, left: Token, right: Token) -> bool {
    let is_callable = matches!(
        left,
        Token::Name | Token::SelfValue | Token::Text | Token::CloseParen | Token::CloseBracket
    );
    match (left, right) {
        // Without a space, these would be read as other tokens.
        (Token::Number, Token::Dot) | (Token::Dot, Token::Number | Token::Dot | Token::DotDot) => {
            true
        }
        (_, Token::Comma | Token::Colon | Token::Semicolon | Token::Dot)
        | (_, Token::CloseParen | Token::CloseBracket)
        | (Token::OpenParen | Token::OpenBracket | Token::Dot, _) => false,
        (_, Token::OpenParen | Token::OpenBracket) if is_callable => false,
        // A sign is not followed by a space, but an operator is.
        (Token::Plus | Token::Minus, _) if !earlier.ends_value() => false,
        (Token::DotDot, _) => matches!(right, Token::FatArrow | Token::Or | Token::CloseBrace),
        (_, Token::DotDot) => !left.ends_value(),
        _ => true,
    }
}
