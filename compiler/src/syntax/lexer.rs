//! Cuts text into tokens. Bad text gets its message here, and becomes a token too.

use logos::Logos;

use super::token::{Lexeme, Token};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

/// After this many syntax errors the rest of a file is not read, since it is most likely no script.
pub const MAX_ERRORS: usize = 1000;
const MAX_NAME_CHARS: usize = 128;
const MAX_TEXT_CHARS: usize = 1024;

pub fn lex(file: u32, source: &Source, errors: &mut Vec<Diagnostic>) -> Vec<Lexeme> {
    let mut lexemes: Vec<Lexeme> = Vec::new();
    for (token, range) in Token::lexer(&source.text).spanned() {
        if errors.len() >= MAX_ERRORS {
            break;
        }
        // A run of stray characters gets one message.
        if token.is_err() && lexemes.last().is_some_and(|last| last.token == Token::Error) {
            continue;
        }

        let start = source.text.floor_char_boundary(range.start) as u32;
        let end = source.text.ceil_char_boundary(range.end) as u32;
        let span = Span { file, start, end };
        let mut token = token.unwrap_or(Token::Error);
        if let Some((error, replacement)) = bad_token(token, source.slice(span), span) {
            errors.push(error);
            token = replacement;
        }
        lexemes.push(Lexeme { token, span });
    }
    lexemes
}

/// If a token is not allowed, this returns its error and the token to go on with.
fn bad_token(token: Token, text: &str, span: Span) -> Option<(Diagnostic, Token)> {
    let error = |message: &str, fix: &str| Diagnostic::error(span, message).fix(fix);
    let error = match token {
        Token::ForeignOperator => {
            let (word, replacement) = match text {
                "&" | "&&" => ("and", Token::And),
                "|" | "||" => ("or", Token::Or),
                "!" => ("not", Token::Not),
                "===" => ("==", Token::Equal),
                _ => ("-", Token::Minus),
            };
            let message = format!("`{text}` is not part of the language");
            return Some((error(&message, &format!("write `{word}`")), replacement));
        }
        Token::ForeignComment => {
            return Some((error("this is not how a comment begins", "write `//`"), Token::Comment));
        }
        Token::ForeignText => error("these are not plain double quotes", "write `\"`"),
        Token::UnclosedText => error("these quotes are never closed", "end them with `\"`"),
        Token::Name if text.chars().count() > MAX_NAME_CHARS => {
            error(&format!("a name has at most {MAX_NAME_CHARS} letters"), "shorten it")
        }
        // The two quotes do not count.
        Token::Text if text.chars().count() > MAX_TEXT_CHARS + 2 => {
            error(&format!("text in quotes has at most {MAX_TEXT_CHARS} letters"), "shorten it")
        }
        Token::Error => {
            let stray = text.chars().next().unwrap_or_default().escape_debug();
            error(&format!("`{stray}` has no meaning here"), "remove it")
        }
        _ => return None,
    };
    Some((error, Token::Error))
}
