//! Decides which line ends end an entry, and which names are keywords where they stand. With that, the
//! grammar is LALR(1).

use super::token::{Lexeme, Token};
use crate::source::Source;

struct Level {
    in_braces: bool,
    /// Whether the entry that is being read has a `with`.
    has_with: bool,
}

/// The tokens of each declaration. Brackets must be balanced.
pub fn declarations(lexemes: &[Lexeme], source: &Source) -> Vec<Vec<Lexeme>> {
    let (mut all, mut current) = (Vec::new(), Vec::<Lexeme>::new());
    let mut levels = vec![Level { in_braces: true, has_with: false }];
    let mut at = 0;
    while let Some(&lexeme) = lexemes.get(at) {
        at += 1;
        if lexeme.token == Token::LineEnd {
            at += lexemes[at..].iter().take_while(|next| next.token == Token::LineEnd).count();
        }
        let (before, rest) = (current.last().map(|last| last.token), &lexemes[at..]);
        let (is_outermost, Some(level)) = (levels.len() == 1, levels.last_mut()) else { break };
        let token = match lexeme.token {
            Token::LineEnd if !level.in_braces || goes_on(before, rest, is_outermost, source) => {
                continue;
            }
            Token::LineEnd => Token::End,
            Token::Comma
                if level.has_with && matches!(ahead(rest), [Token::Name, Token::Colon]) =>
            {
                Token::WithComma
            }
            Token::Name => {
                keyword(source.slice(lexeme.span), before, rest, source).unwrap_or(Token::Name)
            }
            token => token,
        };
        level.has_with =
            token == Token::With || (level.has_with && !matches!(token, Token::End | Token::Comma));
        if token == Token::End && is_outermost {
            all.push(std::mem::take(&mut current));
            continue;
        }
        if token.closer().is_some() {
            levels.push(Level { in_braces: token == Token::OpenBrace, has_with: false });
        } else if token.is_closer() {
            levels.pop();
            while current.pop_if(|last| last.token == Token::End).is_some() {}
        } else if token == Token::End && before == Some(Token::OpenBrace) {
            continue;
        }
        current.push(Lexeme { token, ..lexeme });
    }
    all.push(current);
    all.retain(|declaration| !declaration.is_empty());
    all.iter_mut().for_each(join_overridden_name);
    all
}

/// `override const breathing.forever` declares one name.
fn join_overridden_name(lexemes: &mut Vec<Lexeme>) {
    let name = lexemes
        .iter()
        .position(|lexeme| lexeme.token == Token::Name)
        .filter(|_| lexemes[0].token == Token::Override);
    if let Some(at) = name.filter(|&at| {
        at <= 3
            && lexemes[1].token != Token::Use
            && ahead(&lexemes[at + 1..]) == [Token::Dot, Token::Name]
    }) {
        lexemes[at].span = lexemes[at].span.to(lexemes[at + 2].span);
        lexemes.drain(at + 1..at + 3);
    }
}

/// The next tokens, whatever lines they are on.
fn ahead<const N: usize>(rest: &[Lexeme]) -> [Token; N] {
    let mut tokens =
        rest.iter().map(|lexeme| lexeme.token).filter(|&token| token != Token::LineEnd);
    std::array::from_fn(|_| tokens.next().unwrap_or(Token::End))
}

fn goes_on(before: Option<Token>, rest: &[Lexeme], is_outermost: bool, source: &Source) -> bool {
    let [next, second] = ahead(rest);
    // What follows a line that was left unfinished is not dragged into its error.
    let begins_anew = match next {
        Token::If | Token::Match | Token::Play | Token::Start => {
            !matches!(before, Some(Token::Assign | Token::Then))
                && !matches!(next, Token::If | Token::Match)
        }
        Token::Name => {
            is_outermost
                && matches!(second, Token::Name | Token::Text)
                && Token::declaration(source.slice(rest[0].span)).is_some()
        }
        _ => next.begins_statement() && before != Some(Token::Then),
    };
    (before.is_some_and(Token::needs_more) && !begins_anew)
        || (before == Some(Token::Else) && next == Token::If)
        || (next == Token::Name
            && second == Token::Number
            && matches!(source.slice(rest[0].span), "to" | "over"))
        || matches!(
            next,
            Token::Gives | Token::Else | Token::And | Token::Or | Token::With | Token::OpenBrace
        )
}

fn keyword(word: &str, before: Option<Token>, rest: &[Lexeme], source: &Source) -> Option<Token> {
    let Some(before) = before.filter(|before| !matches!(before, Token::Global | Token::Override))
    else {
        return Token::declaration(word);
    };
    let next = rest.first().map(|next| next.token);
    let follows_value = before.ends_value() && next != Some(Token::Colon);
    match word {
        "to" if follows_value => Some(Token::To),
        "over" if follows_value => Some(Token::Over),
        "facing" if follows_value && next == Some(Token::OpenParen) => Some(Token::Facing),
        "of" if follows_value => Some(Token::Of),
        "cue" if before == Token::Wait && matches!(next, Some(Token::Name | Token::Text)) => {
            Some(Token::Cue)
        }
        "bucket"
            if !matches!(
                before,
                Token::Gives | Token::Sound | Token::Bucket | Token::Record | Token::Bus
            ) =>
        {
            let is_synth = || {
                rest.iter()
                    .find(|next| next.token == Token::Name)
                    .is_some_and(|name| source.slice(name.span) == "synth")
            };
            match ahead(rest) {
                [Token::OpenBrace, Token::Text, _]
                | [Token::OpenBrace, Token::Name, Token::Colon] => Some(Token::BucketInPlace),
                [Token::OpenBrace, Token::Name, Token::OpenParen] if is_synth() => {
                    Some(Token::BucketInPlace)
                }
                _ => None,
            }
        }
        _ => None,
    }
}
