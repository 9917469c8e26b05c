//! Pairs brackets, so that all later steps can rely on them.
//!
//! A missing bracket is put in where it most likely belongs, and a stray one is taken out.

use std::collections::HashSet;

use super::lexer::MAX_ERRORS;
use super::token::{Lexeme, Token};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

/// The checker and the code generator recurse once for each level of brackets.
const MAX_DEPTH: usize = 64;
/// Indentation is only compared up to this many bytes, so that a huge line costs little.
const MAX_INDENTATION: usize = 1024;

/// Returns the lexemes with balanced brackets and without comments.
pub fn balance(lexemes: &[Lexeme], source: &Source, errors: &mut Vec<Diagnostic>) -> Vec<Lexeme> {
    let lexemes: Vec<Lexeme> =
        lexemes.iter().copied().filter(|lexeme| lexeme.token != Token::Comment).collect();

    // If a brace is missing, each declaration is balanced alone, so that it swallows no others.
    let count = |token| lexemes.iter().filter(|lexeme| lexeme.token == token).count();
    let lacks_brace = count(Token::OpenBrace) != count(Token::CloseBrace);
    let mut balanced = Vec::with_capacity(lexemes.len());
    let mut start = 0;
    for end in 1..=lexemes.len() {
        if end == lexemes.len() || (lacks_brace && begins_declaration(&lexemes, end, source)) {
            append_balanced(&lexemes[start..end], source, &mut balanced, errors);
            start = end;
        }
    }

    if errors.len() >= MAX_ERRORS {
        return Vec::new();
    }
    limit_depth(balanced, errors)
}

/// Whether the lexeme at `at` begins an unindented line that looks like a declaration.
fn begins_declaration(lexemes: &[Lexeme], at: usize, source: &Source) -> bool {
    let [before, word, name, ..] = lexemes[at - 1..] else { return false };
    before.token == Token::LineEnd
        && before.span.end == word.span.start
        && Token::declaration(source.slice(word.span)).is_some()
        && matches!(name.token, Token::Name | Token::Text)
}

fn indentation(source: &Source, span: Span) -> usize {
    let line = source.line(source.line_at(span.start));
    line.bytes().take(MAX_INDENTATION).take_while(u8::is_ascii_whitespace).count()
}

/// The indices of the brackets that have no partner. With `by_indentation`, a `}` that begins its
/// line only closes a `{` whose line is indented as far.
fn unpaired(lexemes: &[Lexeme], source: &Source, by_indentation: bool) -> HashSet<usize> {
    let mut open: Vec<usize> = Vec::new();
    let mut unpaired = HashSet::new();
    for (index, lexeme) in lexemes.iter().enumerate() {
        if lexeme.token.is_opener() {
            open.push(index);
        }
        if !lexeme.token.is_closer() {
            continue;
        }

        let is_brace = lexeme.token == Token::CloseBrace;
        let begins_line = index > 0 && lexemes[index - 1].token == Token::LineEnd;
        let must_align = by_indentation && is_brace && begins_line;
        let is_partner = |opener: &Lexeme| {
            opener.token.closer() == Some(lexeme.token)
                && (!must_align
                    || indentation(source, opener.span) == indentation(source, lexeme.span))
        };
        // A `)` or a `]` never closes anything outside the innermost braces.
        let mut candidates = open
            .iter()
            .rev()
            .take(MAX_DEPTH)
            .map(|&opener| &lexemes[opener])
            .take_while(|opener| is_brace || opener.token != Token::OpenBrace);
        if let Some(skipped) = candidates.position(is_partner) {
            unpaired.extend(open.drain(open.len() - skipped..));
            open.pop();
        } else {
            unpaired.insert(index);
        }
    }
    unpaired.extend(open);
    unpaired
}

struct OpenBracket {
    lexeme: Lexeme,
    is_unpaired: bool,
}

/// Appends `lexemes` to `output`, with stray brackets taken out and missing ones put in.
fn append_balanced(
    lexemes: &[Lexeme],
    source: &Source,
    output: &mut Vec<Lexeme>,
    errors: &mut Vec<Diagnostic>,
) {
    // Indentation tells better which brace is the odd one, unless it finds more that are odd.
    let mut odd = unpaired(lexemes, source, false);
    if !odd.is_empty() {
        odd = std::cmp::min_by_key(unpaired(lexemes, source, true), odd, HashSet::len);
    }

    let mut open: Vec<OpenBracket> = Vec::new();
    for (index, &lexeme) in lexemes.iter().enumerate() {
        if errors.len() >= MAX_ERRORS {
            return;
        }
        let is_unpaired = odd.contains(&index);
        if is_unpaired {
            errors.push(unpaired_error(lexeme, source));
        }
        if is_unpaired && lexeme.token.is_closer() {
            if lexeme.token != Token::CloseBrace {
                output.push(Lexeme { token: Token::Error, ..lexeme });
            }
            continue;
        }

        // A bracket that is never closed ends with the one around it, or a `(` or `[` with its
        // line.
        let ends_here = |bracket: &mut OpenBracket| {
            let ends_with_line = bracket.lexeme.token != Token::OpenBrace;
            bracket.is_unpaired
                && (lexeme.token.is_closer() || (lexeme.token == Token::LineEnd && ends_with_line))
        };
        while let Some(bracket) = open.pop_if(ends_here) {
            insert_closer(bracket.lexeme, output);
        }

        if lexeme.token.is_closer() {
            open.pop();
        } else if lexeme.token.is_opener() {
            open.push(OpenBracket { lexeme, is_unpaired });
        }
        output.push(lexeme);
    }

    if !open.is_empty()
        && let Some(&last) = output.last()
    {
        for bracket in open.iter().rev() {
            insert_closer(bracket.lexeme, output);
        }
        output.push(Lexeme { token: Token::LineEnd, ..last });
    }
}

fn unpaired_error(bracket: Lexeme, source: &Source) -> Diagnostic {
    let text = source.slice(bracket.span);
    let closer = match bracket.token {
        Token::OpenBrace => '}',
        Token::OpenParen => ')',
        Token::OpenBracket => ']',
        _ => {
            let error = Diagnostic::error(bracket.span, format!("this `{text}` closes nothing"));
            return error.fix("remove it, or open it");
        }
    };
    Diagnostic::error(bracket.span, format!("this `{text}` is never closed"))
        .fix(format!("add its `{closer}`"))
}

/// Closes a bracket that the script left open. An error token before a `)` or a `]` keeps the
/// parser from reporting the same mistake again.
fn insert_closer(opener: Lexeme, output: &mut Vec<Lexeme>) {
    let span = output.last().map_or(opener.span, |last| last.span);
    if opener.token != Token::OpenBrace {
        output.push(Lexeme { token: Token::Error, span });
    }
    if let Some(token) = opener.token.closer() {
        output.push(Lexeme { token, span });
    }
}

/// Replaces each pair of brackets that is nested too deeply, and its contents, with an error token.
fn limit_depth(lexemes: Vec<Lexeme>, errors: &mut Vec<Diagnostic>) -> Vec<Lexeme> {
    let mut kept = Vec::with_capacity(lexemes.len());
    let mut depth = 0;
    for lexeme in lexemes {
        if lexeme.token.is_opener() {
            depth += 1;
        }
        if depth <= MAX_DEPTH {
            kept.push(lexeme);
        } else if depth == MAX_DEPTH + 1 && lexeme.token.is_opener() {
            let message = format!("brackets are nested more than {MAX_DEPTH} deep");
            let fix = "move part of this into a `fn` or a `let`";
            errors.push(Diagnostic::error(lexeme.span, message).fix(fix));
            kept.push(Lexeme { token: Token::Error, ..lexeme });
        }
        if lexeme.token.is_closer() {
            depth -= 1;
        }
    }
    kept
}
