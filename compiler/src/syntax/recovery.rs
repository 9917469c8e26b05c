//! Removes as little as it can from a declaration that did not parse.

use std::ops::Range;

use super::token::{Lexeme, Token};

/// The innermost entry between braces that holds the token `at` or ends at it. If there is none,
/// this returns the whole declaration.
pub fn entry_around(lexemes: &[Lexeme], at: usize) -> Range<usize> {
    // For the declaration and for each open brace, the first token of the entry that is being read.
    let mut entry_starts = vec![0];
    let mut open_brackets = Vec::new();
    // Once `at` has been passed, the depth of the entry that is wanted.
    let mut wanted_depth = None;

    for (index, &Lexeme { token, .. }) in lexemes.iter().enumerate() {
        let depth = entry_starts.len();
        if index == at {
            wanted_depth = Some(depth);
        }

        let ends_entry = matches!(token, Token::Semicolon | Token::CloseBrace)
            && open_brackets.last() == Some(&Token::OpenBrace);
        if ends_entry && wanted_depth == Some(depth) {
            let start = entry_starts[depth - 1];
            let end = if token == Token::Semicolon { index + 1 } else { index };
            if start < end {
                return start..end;
            }
            // The entry is empty, so removing it would not help. The one around it has to go.
            wanted_depth = Some(depth - 1);
        }

        match token {
            Token::Semicolon if ends_entry => entry_starts[depth - 1] = index + 1,
            Token::OpenBrace => entry_starts.push(index + 1),
            Token::CloseBrace => {
                entry_starts.pop();
            }
            _ => {}
        }
        if token.is_opener() {
            open_brackets.push(token);
        } else if token.is_closer() {
            open_brackets.pop();
        }
    }
    0..lexemes.len()
}

/// Removes an entry that has an error at the token `at`, and returns the tokens that were removed.
///
/// If the error is in the test of an `if`, a `while` or the like, only the test is replaced with an
/// error token, so that the block is still checked.
pub fn remove_entry(lexemes: &mut Vec<Lexeme>, entry: Range<usize>, at: usize) -> Vec<Lexeme> {
    let Some(test) = test_around(lexemes, &entry, at) else {
        return lexemes.drain(entry).collect();
    };
    let error = Lexeme { token: Token::Error, span: lexemes[test.start - 1].span };
    lexemes.splice(test, [error]).collect()
}

/// The tokens between a keyword such as `if` and its block, if `at` is among them and they have not
/// been replaced already.
fn test_around(lexemes: &[Lexeme], entry: &Range<usize>, at: usize) -> Option<Range<usize>> {
    let has_test = |token| {
        matches!(token, Token::If | Token::While | Token::During | Token::Repeat | Token::Match)
    };
    let is_brace = |index: usize| lexemes[index].token == Token::OpenBrace;
    let keyword =
        (entry.start..at).rfind(|&index| has_test(lexemes[index].token) || is_brace(index))?;
    let block = (at..entry.end).find(|&index| is_brace(index))?;

    let test = &lexemes[keyword + 1..block];
    let is_replaced = matches!(test, [Lexeme { token: Token::Error, .. }]);
    (!is_brace(keyword) && !is_replaced && is_balanced(test)).then_some(keyword + 1..block)
}

fn is_balanced(lexemes: &[Lexeme]) -> bool {
    let mut depth = 0_usize;
    for lexeme in lexemes {
        if lexeme.token.is_opener() {
            depth += 1;
        } else if lexeme.token.is_closer() {
            let Some(outer) = depth.checked_sub(1) else { return false };
            depth = outer;
        }
    }
    depth == 0
}
