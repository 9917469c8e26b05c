//! Takes as little as it can out of a declaration that did not parse.

use std::ops::Range;

use super::token::{Lexeme, Token};

/// The innermost entry between braces that holds or ends at the token `at`, or else the whole declaration.
pub fn entry_around(lexemes: &[Lexeme], at: usize) -> Range<usize> {
    // The first token of the entry that is being read, for each open brace.
    let (mut starts, mut brackets) = (vec![0], Vec::new());
    let mut start = None;
    for (index, lexeme) in lexemes.iter().enumerate() {
        if index == at {
            start = Some(starts.len());
        }
        let ends_entry = matches!(lexeme.token, Token::End | Token::CloseBrace)
            && brackets.last() == Some(&Token::OpenBrace);
        if ends_entry && start == Some(starts.len()) {
            let (first, last) =
                (starts[starts.len() - 1], index + usize::from(lexeme.token == Token::End));
            if first < last {
                return first..last;
            }
            start = Some(starts.len() - 1);
        }
        match lexeme.token {
            Token::End if ends_entry => *starts.last_mut().unwrap_or(&mut 0) = index + 1,
            Token::OpenBrace => starts.push(index + 1),
            Token::CloseBrace => _ = starts.pop(),
            _ => {}
        }
        if lexeme.token.closer().is_some() {
            brackets.push(lexeme.token);
        } else if lexeme.token.is_closer() {
            brackets.pop();
        }
    }
    0..lexemes.len()
}

/// Removes the entry and gives its tokens. If the error is in the head of an `if`, `while` or the like,
/// only the head goes, so that its block is still checked.
pub fn take_out(lexemes: &mut Vec<Lexeme>, entry: Range<usize>, at: usize) -> Vec<Lexeme> {
    use Token::*;
    let head = (entry.start..at).rfind(|&index| {
        matches!(lexemes[index].token, If | While | During | Repeat | Match | OpenBrace)
    });
    let block = (at..entry.end).find(|&index| lexemes[index].token == OpenBrace);
    if let (Some(head), Some(block)) = (head, block)
        && lexemes[head].token != OpenBrace
        && !matches!(lexemes[head + 1..block], [Lexeme { token: Broken, .. }])
        && is_balanced(&lexemes[head + 1..block])
    {
        let broken = Lexeme { token: Broken, span: lexemes[head].span };
        return lexemes.splice(head + 1..block, [broken]).collect();
    }
    lexemes.drain(entry).collect()
}

fn is_balanced(lexemes: &[Lexeme]) -> bool {
    let step = |depth: usize, lexeme: &Lexeme| {
        (depth + usize::from(lexeme.token.closer().is_some()))
            .checked_sub(lexeme.token.is_closer().into())
    };
    lexemes.iter().try_fold(0, step) == Some(0)
}
