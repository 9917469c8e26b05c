//! Pairs brackets, so that all that follows can rely on them. A missing one is put in where it most
//! likely belongs, and a stray one is taken out.

use std::collections::HashSet;

use super::token::{Lexeme, Token};
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

/// The checker and the code generator recurse this deep.
const DEEPEST: usize = 64;

pub fn balance(
    lexemes: &[Lexeme],
    source: &Source,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Lexeme> {
    let lexemes: Vec<Lexeme> =
        lexemes.iter().copied().filter(|lexeme| lexeme.token != Token::Comment).collect();
    let count = |token| lexemes.iter().filter(|lexeme| lexeme.token == token).count();
    let is_uneven = count(Token::OpenBrace) != count(Token::CloseBrace);
    let mut balanced = Vec::with_capacity(lexemes.len());
    let mut start = 0;
    for end in 1..=lexemes.len() {
        if end == lexemes.len() || (is_uneven && begins_declaration(&lexemes, end, source)) {
            mend(&lexemes[start..end], source, &mut balanced, diagnostics);
            start = end;
        }
    }
    if diagnostics.len() < super::HOPELESS {
        flatten_what_is_too_deep(balanced, diagnostics)
    } else {
        Vec::new()
    }
}

fn begins_declaration(lexemes: &[Lexeme], at: usize, source: &Source) -> bool {
    let [before, word, name, ..] = lexemes[at - 1..] else { return false };
    (before.token, before.span.end) == (Token::LineEnd, word.span.start)
        && Token::declaration(source.slice(word.span)).is_some()
        && matches!(name.token, Token::Name | Token::Text)
}

fn indentation(source: &Source, span: Span) -> usize {
    source
        .line(source.line_at(span.start))
        .bytes()
        .take(1024)
        .take_while(u8::is_ascii_whitespace)
        .count()
}

/// The indices of the brackets that have no partner. With `by_indentation`, a `}` that begins its line
/// only closes a `{` whose line is indented as far.
fn unpaired(lexemes: &[Lexeme], source: &Source, by_indentation: bool) -> HashSet<usize> {
    let (mut open, mut lone) = (Vec::<usize>::new(), HashSet::new());
    for (index, lexeme) in lexemes.iter().enumerate() {
        if lexeme.token.closer().is_some() {
            open.push(index);
        } else if lexeme.token.is_closer() {
            let is_brace = lexeme.token == Token::CloseBrace;
            let begins_line = is_brace && index > 0 && lexemes[index - 1].token == Token::LineEnd;
            let closes = |opener: Lexeme| {
                opener.token.closer() == Some(lexeme.token)
                    && !(by_indentation
                        && begins_line
                        && indentation(source, opener.span) != indentation(source, lexeme.span))
            };
            let reach = open
                .iter()
                .rev()
                .take(DEEPEST)
                .take_while(|&&opener| is_brace || lexemes[opener].token != Token::OpenBrace);
            match reach.copied().position(|opener| closes(lexemes[opener])) {
                Some(skipped) => lone.extend(open.drain(open.len() - 1 - skipped..).skip(1)),
                None => lone.extend([index]),
            }
        }
    }
    lone.extend(open);
    lone
}

fn mend(
    lexemes: &[Lexeme],
    source: &Source,
    mended: &mut Vec<Lexeme>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let mut lone = unpaired(lexemes, source, false);
    if !lone.is_empty() {
        lone = std::cmp::min_by_key(unpaired(lexemes, source, true), lone, HashSet::len);
    }
    // Each open bracket, and whether it has no partner.
    let mut open: Vec<(Lexeme, bool)> = Vec::new();
    let close = |opener: Lexeme, mended: &mut Vec<Lexeme>| {
        let span = mended.last().map_or(opener.span, |last| last.span);
        if opener.token != Token::OpenBrace {
            mended.push(Lexeme { token: Token::Broken, span });
        }
        mended.extend(opener.token.closer().map(|token| Lexeme { token, span }));
    };
    for (index, &lexeme) in lexemes.iter().enumerate() {
        if diagnostics.len() >= super::HOPELESS {
            return;
        }
        let (is_lone, text) = (lone.contains(&index), source.slice(lexeme.span));
        if is_lone && lexeme.token.is_closer() {
            diagnostics.push(
                Diagnostic::error(lexeme.span, format!("this `{text}` closes nothing"))
                    .fix("remove it, or open it"),
            );
            if lexeme.token != Token::CloseBrace {
                mended.push(Lexeme { token: Token::Broken, ..lexeme });
            }
            continue;
        }
        let ends_here = |opener: Lexeme| match lexeme.token {
            Token::LineEnd => opener.token != Token::OpenBrace,
            token => token.is_closer(),
        };
        while let Some((opener, _)) =
            open.pop_if(|&mut (opener, is_lone)| is_lone && ends_here(opener))
        {
            close(opener, mended);
        }
        if lexeme.token.is_closer() {
            open.pop();
        } else if lexeme.token.closer().is_some() {
            open.push((lexeme, is_lone));
            if is_lone {
                let closer = if text == "{" {
                    '}'
                } else if text == "(" {
                    ')'
                } else {
                    ']'
                };
                diagnostics.push(
                    Diagnostic::error(lexeme.span, format!("this `{text}` is never closed"))
                        .fix(format!("add its `{closer}`")),
                );
            }
        }
        mended.push(lexeme);
    }
    if let Some(last) = mended.last().copied().filter(|_| !open.is_empty()) {
        open.iter().rev().for_each(|&(opener, _)| close(opener, mended));
        mended.push(Lexeme { token: Token::LineEnd, ..last });
    }
}

fn flatten_what_is_too_deep(
    mut lexemes: Vec<Lexeme>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Lexeme> {
    let mut depth = 0;
    lexemes.retain_mut(|lexeme| {
        let opens = lexeme.token.closer().is_some();
        depth += usize::from(opens);
        let is_kept = depth <= DEEPEST;
        depth -= usize::from(lexeme.token.is_closer());
        if opens && depth == DEEPEST + 1 {
            let error = Diagnostic::error(
                lexeme.span,
                format!("brackets are nested more than {DEEPEST} deep"),
            );
            diagnostics.push(error.fix("move part of this into a `fn` or a `let`"));
            lexeme.token = Token::Broken;
            return true;
        }
        is_kept
    });
    lexemes
}
