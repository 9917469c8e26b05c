//! Decides which line ends end an entry, and which names are keywords where they stand. With that
//! done, the grammar is LALR(1).

use super::token::{Lexeme, Token, statement_word};
use crate::source::Source;

/// The inside of one pair of brackets, or the top level.
struct Level {
    /// Line ends only count between braces and at the top level.
    line_ends_count: bool,
    /// Whether the entry that is being read has a `with`.
    has_with: bool,
}

/// Returns the tokens of each declaration. The brackets must be balanced.
pub fn split_declarations(lexemes: &[Lexeme], source: &Source) -> Vec<Vec<Lexeme>> {
    let mut declarations = Vec::new();
    let mut current: Vec<Lexeme> = Vec::new();
    let mut levels = vec![Level { line_ends_count: true, has_with: false }];

    let mut rest = lexemes;
    while let Some((&lexeme, after)) = rest.split_first() {
        rest = after;
        // Blank lines count as part of the line end before them.
        if lexeme.token == Token::LineEnd {
            rest = &rest[rest.iter().take_while(|next| next.token == Token::LineEnd).count()..];
        }
        let previous = current.last().map(|last| last.token);
        let is_top_level = levels.len() == 1;
        let Some(level) = levels.last_mut() else { break };

        let token = match lexeme.token {
            Token::LineEnd if !level.line_ends_count => continue,
            Token::LineEnd if entry_continues(previous, rest, is_top_level, source) => continue,
            Token::LineEnd => Token::Semicolon,
            Token::Comma if level.has_with && peek(rest) == [Token::Name, Token::Colon] => {
                Token::WithComma
            }
            Token::Name => contextual_keyword(source.slice(lexeme.span), previous, rest, source)
                .unwrap_or(Token::Name),
            token => token,
        };
        match token {
            Token::With => level.has_with = true,
            Token::Semicolon | Token::Comma => level.has_with = false,
            _ => {}
        }

        if token == Token::Semicolon && is_top_level {
            declarations.push(std::mem::take(&mut current));
            continue;
        }
        // No empty entries are left directly inside braces.
        if token == Token::Semicolon && previous == Some(Token::OpenBrace) {
            continue;
        }
        if token.is_opener() {
            levels.push(Level { line_ends_count: token == Token::OpenBrace, has_with: false });
        } else if token.is_closer() {
            levels.pop();
            while current.last().is_some_and(|last| last.token == Token::Semicolon) {
                current.pop();
            }
        }
        current.push(Lexeme { token, ..lexeme });
    }
    declarations.push(current);

    declarations.retain(|declaration| !declaration.is_empty());
    for declaration in &mut declarations {
        join_overridden_name(declaration);
    }
    declarations
}

/// Makes one name of the `breathing.forever` in `override const breathing.forever`.
fn join_overridden_name(lexemes: &mut Vec<Lexeme>) {
    if lexemes[0].token != Token::Override {
        return;
    }
    // At most three keywords stand before the name, as in `override global state`.
    let Some(at) = lexemes.iter().take(4).position(|lexeme| lexeme.token == Token::Name) else {
        return;
    };
    if lexemes[1].token != Token::Use && peek(&lexemes[at + 1..]) == [Token::Dot, Token::Name] {
        lexemes[at].span = lexemes[at].span.to(lexemes[at + 2].span);
        lexemes.drain(at + 1..at + 3);
    }
}

/// The next tokens, whichever lines they are on. Past the end of the text they are semicolons.
fn peek<const N: usize>(rest: &[Lexeme]) -> [Token; N] {
    let mut tokens =
        rest.iter().map(|lexeme| lexeme.token).filter(|&token| token != Token::LineEnd);
    std::array::from_fn(|_| tokens.next().unwrap_or(Token::Semicolon))
}

/// Whether the entry goes on past a line end that has `previous` before it and `rest` after it.
fn entry_continues(
    previous: Option<Token>,
    rest: &[Lexeme],
    is_top_level: bool,
    source: &Source,
) -> bool {
    let [next, second] = peek(rest);
    let next_word = rest.first().map_or("", |lexeme| source.slice(lexeme.span));

    // A line that clearly begins a new entry is not dragged into the error of an unfinished one.
    let begins_entry = match next {
        Token::If | Token::Match => false,
        Token::Play | Token::Start => !matches!(previous, Some(Token::Assign | Token::FatArrow)),
        Token::Name => {
            is_top_level
                && matches!(second, Token::Name | Token::Text)
                && Token::declaration(next_word).is_some()
        }
        _ => next.begins_statement() && previous != Some(Token::FatArrow),
    };
    let is_unfinished = previous.is_some_and(Token::needs_more) && !begins_entry;

    let next_line_continues = match next {
        Token::Arrow | Token::Else | Token::And | Token::Or | Token::With | Token::OpenBrace => {
            true
        }
        Token::If => previous == Some(Token::Else),
        Token::Name => second == Token::Number && matches!(next_word, "to" | "over"),
        _ => false,
    };
    is_unfinished || next_line_continues
}

/// The keyword that a name is at this place, if it is one.
fn contextual_keyword(
    word: &str,
    previous: Option<Token>,
    rest: &[Lexeme],
    source: &Source,
) -> Option<Token> {
    let previous = match previous {
        None | Some(Token::Global | Token::Override) => return Token::declaration(word),
        Some(previous) => previous,
    };
    let next = rest.first().map(|next| next.token);
    let follows_value = previous.ends_value() && next != Some(Token::Colon);
    match word {
        "to" if follows_value => Some(Token::To),
        "over" if follows_value => Some(Token::Over),
        "facing" if follows_value && next == Some(Token::OpenParen) => Some(Token::Facing),
        "at" if follows_value && next == Some(Token::OpenParen) => Some(Token::At),
        "of" if follows_value => Some(Token::Of),
        "cue" if previous == Token::Wait && matches!(next, Some(Token::Name | Token::Text)) => {
            Some(Token::Cue)
        }
        "bucket" if begins_inline_bucket(previous, rest, source) => Some(Token::InlineBucket),
        _ => statement_word(previous, word, next),
    }
}

/// Whether the word `bucket` is followed by a bucket's entries. It may instead be a type or a name,
/// and be followed by a block.
fn begins_inline_bucket(previous: Token, rest: &[Lexeme], source: &Source) -> bool {
    if matches!(
        previous,
        Token::Arrow | Token::Sound | Token::Bucket | Token::Record | Token::Bus | Token::Preset
    ) {
        return false;
    }
    let begins_value = matches!(
        previous,
        Token::Assign
            | Token::Colon
            | Token::Comma
            | Token::OpenParen
            | Token::OpenBracket
            | Token::FatArrow
            | Token::Play
            | Token::Start
            | Token::Return
    );
    match peek(rest) {
        // No block follows a whole value, so these braces can begin with the name of a sound.
        [Token::OpenBrace, Token::Name, _] if begins_value => true,
        [Token::OpenBrace, Token::Text, _] | [Token::OpenBrace, Token::Name, Token::Colon] => true,
        [Token::OpenBrace, Token::Name, Token::OpenParen] => {
            let callee = rest.iter().find(|next| next.token == Token::Name);
            callee.is_some_and(|callee| source.slice(callee.span) == "synth")
        }
        _ => false,
    }
}
