//! Says what each piece of a text is, for colouring and completion. The text need not parse.

use std::ops::Range;

use logos::Logos;

use super::token::{Token, is_infix_word, statement_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Comment,
    /// Text in quotes.
    Text,
    Number,
    Keyword,
    Name,
    LineEnd,
    /// Punctuation, and anything else.
    Mark,
}

pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || unicode_normalization::char::is_combining_mark(character)
}

/// Returns the bytes and the class of each piece of the text, leaving out spaces.
pub fn classify(text: &str) -> Vec<(Range<usize>, Class)> {
    let mut pieces = Vec::new();
    let mut previous = Token::LineEnd;
    let mut previous_end = 0;
    let mut depth = 0_usize;

    for (token, range) in Token::lexer(text).spanned() {
        let start = text.floor_char_boundary(range.start).max(previous_end);
        let end = text.ceil_char_boundary(range.end);
        let word = &text[start..end];
        let mut token = token.unwrap_or(Token::Error);

        if token == Token::Name {
            // An unindented line begins a declaration even after a bracket that was left open.
            let is_top_level = depth == 0 || text[..start].ends_with('\n');
            let is_first_word = matches!(
                previous,
                Token::LineEnd | Token::Semicolon | Token::Global | Token::Override
            );
            if is_top_level && is_first_word {
                token = Token::declaration(word).unwrap_or(token);
            } else if is_infix_word(previous, word) {
                token = Token::To;
            } else {
                let next = Token::lexer(&text[end..]).next().and_then(Result::ok);
                token = statement_word(previous, word, next).unwrap_or(token);
            }
        } else if token.is_opener() {
            depth += 1;
        } else if token.is_closer() {
            depth = depth.saturating_sub(1);
        }

        pieces.push((start..end, class_of(token, word)));
        previous = token;
        previous_end = end;
    }
    pieces
}

fn class_of(token: Token, word: &str) -> Class {
    match token {
        Token::Comment => Class::Comment,
        Token::Text | Token::UnclosedText => Class::Text,
        Token::Number => Class::Number,
        Token::Name => Class::Name,
        Token::LineEnd => Class::LineEnd,
        _ if word.starts_with(|first: char| first.is_ascii_alphabetic()) => Class::Keyword,
        _ => Class::Mark,
    }
}
