//! What each piece of any text is, for colours and completion.

use std::ops::Range;

use logos::Logos;

use super::token::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Comment,
    Text,
    Number,
    Keyword,
    Name,
    LineEnd,
    Mark,
}

pub fn is_in_name(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || unicode_normalization::char::is_combining_mark(character)
}

/// Spaces are left out.
pub fn classify(text: &str) -> Vec<(Range<usize>, Class)> {
    let (mut pieces, mut depth, mut before) = (Vec::new(), 0_usize, Token::LineEnd);
    for (token, range) in Token::lexer(text).spanned() {
        let done = pieces.last().map_or(0, |(last, _): &(Range<usize>, _)| last.end);
        let range =
            text.floor_char_boundary(range.start).max(done)..text.ceil_char_boundary(range.end);
        let (mut token, word) = (token.unwrap_or(Token::Broken), &text[range.clone()]);
        let may_declare = (depth == 0 || text[..range.start].ends_with('\n'))
            && matches!(before, Token::LineEnd | Token::End | Token::Global | Token::Override);
        if token == Token::Name && may_declare {
            token = Token::declaration(word).unwrap_or(token);
        } else if token == Token::Name
            && before.ends_value()
            && ["to", "over", "of", "facing"].contains(&word)
        {
            token = Token::To;
        }
        depth = (depth + usize::from(token.closer().is_some()))
            .saturating_sub(token.is_closer().into());
        let class = match token {
            Token::Comment => Class::Comment,
            Token::Text | Token::OpenText => Class::Text,
            Token::Number => Class::Number,
            Token::Name => Class::Name,
            Token::LineEnd => Class::LineEnd,
            _ if word.starts_with(|first: char| first.is_ascii_alphabetic()) => Class::Keyword,
            _ => Class::Mark,
        };
        pieces.push((range, class));
        before = token;
    }
    pieces
}
