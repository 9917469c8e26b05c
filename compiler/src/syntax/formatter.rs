//! Sets indentation, spaces and blank lines. Where a line ends is the writer's choice, and stays.

use std::collections::HashSet;

use super::token::{Lexeme, Token, lex};
use crate::diagnostic::{Diagnostic, tidy};
use crate::source::Source;

const INDENT: &str = "    ";

/// Text with a syntax error is refused, since its layout may be all that shows what was meant.
pub fn format(source: &Source) -> Result<String, Vec<Diagnostic>> {
    let mut errors = Vec::new();
    super::parse(0, source, &mut errors, &mut HashSet::new());
    if !errors.is_empty() {
        tidy(&mut errors);
        return Err(errors);
    }
    let lexemes = lex(0, source, &mut errors);
    let mut page = Page {
        source,
        text: String::new(),
        open: Vec::new(),
        level: Level::default(),
        last: Token::End,
        is_parted: false,
    };
    lexemes.split(|lexeme| lexeme.token == Token::LineEnd).for_each(|line| page.add_line(line));
    Ok(page.text)
}

struct Page<'a> {
    source: &'a Source,
    text: String,
    /// The levels around this one.
    open: Vec<Level>,
    level: Level,
    /// Comments aside.
    last: Token,
    /// Whether a blank line is waiting to be written.
    is_parted: bool,
}

#[derive(Clone, Copy, Default)]
struct Level {
    indent: usize,
    /// Whether the entry that is being written has a `with`, whose commas do not end it.
    has_with: bool,
}

impl Page<'_> {
    fn add_line(&mut self, line: &[Lexeme]) {
        let Some(first) = line.first().map(|first| first.token) else {
            self.is_parted = !self.text.is_empty()
                && (self.last.closer().is_none()
                    || self.text.lines().next_back().is_some_and(|line| line.contains("//")));
            return;
        };
        if std::mem::take(&mut self.is_parted) && !first.is_closer() {
            self.text.push('\n');
        }
        let is_unfinished =
            self.last.needs_more() && (self.last != Token::Comma || self.level.has_with);
        let goes_on = !first.is_closer()
            && first != Token::OpenBrace
            && (is_unfinished
                || matches!(first, Token::And | Token::Or | Token::With | Token::Gives));
        self.level.has_with &= goes_on || first == Token::Comment;
        let indent =
            (self.level.indent + usize::from(goes_on)).saturating_sub(first.is_closer().into());
        let start = self.text.len();
        self.text += &INDENT.repeat(indent);
        // The block of an `if` whose test has several lines is indented from the `if`.
        let (mut anchor, mut head) = (indent, indent - usize::from(goes_on));
        let mut before = [Token::LineEnd; 2];
        for (index, lexeme) in line.iter().enumerate() {
            let (text, mut token) = (self.source.slice(lexeme.span), lexeme.token);
            if token == Token::Name
                && before[1].ends_value()
                && ["to", "over", "of", "facing"].contains(&text)
            {
                token = Token::To;
            }
            if token == Token::Comment && index > 0 {
                self.pad_comment(start, line[index - 1], *lexeme);
            } else if index > 0 && is_spaced(before, token) {
                self.text.push(' ');
            }
            self.text += if token == Token::Comment { text.trim_end() } else { text };
            match token {
                Token::Comment => continue,
                Token::If | Token::Match | Token::Name
                    if token != Token::Name || text == "bucket" =>
                {
                    head = anchor
                }
                Token::With | Token::End => self.level.has_with = token == Token::With,
                _ if token.closer().is_some() => {
                    let indent = 1 + if token == Token::OpenBrace { head } else { anchor };
                    self.open.push(std::mem::replace(
                        &mut self.level,
                        Level { indent, has_with: false },
                    ));
                }
                _ if token.is_closer() => {
                    anchor = anchor.min(
                        self.level
                            .indent
                            .saturating_sub(1)
                            .max(self.open.last().map_or(0, |outer| outer.indent)),
                    );
                    head = head.min(anchor);
                    self.level = self.open.pop().unwrap_or_default();
                }
                _ => {}
            }
            (before, self.last) = ([before[1], token], token);
        }
        self.text.push('\n');
    }

    /// One that was set apart keeps its column, so that those which line up still do.
    fn pad_comment(&mut self, line_start: usize, before: Lexeme, comment: Lexeme) {
        let is_apart =
            self.source.text[before.span.end as usize..comment.span.start as usize].chars().count()
                > 1;
        let column = if is_apart { self.source.place(comment.span).column as usize - 1 } else { 0 };
        self.text +=
            &" ".repeat(column.saturating_sub(self.text[line_start..].chars().count()).max(1));
    }
}

fn is_spaced([earlier, before]: [Token; 2], next: Token) -> bool {
    use Token::*;
    match (before, next) {
        (Number, Dot) | (Dot, Number | Dot | Range) => true,
        (_, Comma | Colon | End | CloseParen | CloseBracket | Dot)
        | (OpenParen | OpenBracket | Dot, _) => false,
        (Name | Own | Text | CloseParen | CloseBracket, OpenParen | OpenBracket) => false,
        (Plus | Minus, _) if !earlier.ends_value() => false,
        (Range, _) => matches!(next, Then | Or | CloseBrace),
        (_, Range) => !before.ends_value(),
        _ => true,
    }
}
