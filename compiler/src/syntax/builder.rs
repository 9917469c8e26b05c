//! What the grammar's actions share. Their positions count tokens, not bytes.

use spirant_vm::program::Unit;
use spirant_vm::suggest::listed;
use unicode_normalization::UnicodeNormalization;

use super::ast::{Expr, ExprKind, Operator, Word};
use super::token::Lexeme;
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

const TALLEST: u32 = 128;

/// Editors store accents in two ways, and both are the same name.
pub fn name_text(written: &str) -> String {
    if written.is_ascii() { written.into() } else { written.nfc().collect() }
}

pub struct Builder<'a> {
    source: &'a Source,
    lexemes: &'a [Lexeme],
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source, lexemes: &'a [Lexeme]) -> Self {
        Self { source, lexemes, diagnostics: Vec::new() }
    }

    pub fn span(&self, first: usize, end: usize) -> Span {
        self.lexemes[first].span.to(self.lexemes[end - 1].span)
    }

    pub fn name(&self, at: usize) -> Word {
        let span = self.lexemes[at].span;
        Word { text: name_text(self.source.slice(span)), span }
    }

    pub fn text(&self, at: usize) -> Word {
        let span = self.lexemes[at].span;
        Word { text: self.source.slice(span).trim_matches('"').into(), span }
    }

    pub fn expr(&mut self, first: usize, kind: ExprKind, end: usize) -> Expr {
        let span = self.span(first, end);
        let height = 1 + kind.children().iter().map(|child| child.height).max().unwrap_or(0);
        if height == TALLEST + 1 {
            let error = Diagnostic::error(
                span,
                format!("this value is worked out in more than {TALLEST} steps"),
            );
            self.diagnostics.push(error.fix("split it up with `let`"));
        }
        Expr { kind: if height > TALLEST { ExprKind::Broken } else { kind }, span, height }
    }

    pub fn binary(
        &mut self,
        first: usize,
        a: Expr,
        operator: Operator,
        b: Expr,
        end: usize,
    ) -> Expr {
        self.expr(first, ExprKind::Binary(operator, a.into(), b.into()), end)
    }

    pub fn number(&mut self, at: usize) -> ExprKind {
        let span = self.lexemes[at].span;
        let text = self.source.slice(span).replace('_', "");
        let (digits, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        let error = match Unit::read(digits, suffix) {
            Some((value, _)) if value.is_finite() && text.bytes().all(|byte| byte.is_ascii_digit()) => {
                return ExprKind::Int(value);
            }
            Some((value, unit)) if value.is_finite() => return ExprKind::Measure(value, unit),
            _ if Unit::read("1", suffix).is_some() => Diagnostic::error(span, "this number is too large"),
            _ => Diagnostic::error(span, format!("`{suffix}` is not a unit")).fix(
                match suffix.to_lowercase().as_str() {
                    "sec" | "secs" | "seconds" => format!("write `{digits}s`"),
                    "m" | "min" | "mins" => {
                        format!("distances are plain numbers of metres, and minutes are `{digits} * 60s`")
                    }
                    "f" => format!("write `{digits}`"),
                    _ => format!("the units are {}", listed(Unit::SUFFIXES.map(|known| known.0), "and")),
                },
            ),
        };
        self.diagnostics.push(error);
        ExprKind::Broken
    }
}
