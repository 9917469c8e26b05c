//! What the grammar's actions share. Their positions count tokens, not bytes.

use spirant_vm::program::Unit;
use spirant_vm::suggest::listed;
use unicode_normalization::UnicodeNormalization;

use super::ast::{BucketEntry, Expr, ExprKind, Operator, PatternKind, Word};
use super::token::Lexeme;
use crate::diagnostic::Diagnostic;
use crate::source::{Source, Span};

/// The checker and the code generator recurse once for each level of an expression.
const MAX_HEIGHT: u32 = 128;

/// Editors store accents in two ways, and both must give the same name.
pub fn normalise_name(name: &str) -> String {
    if name.is_ascii() { name.into() } else { name.nfc().collect() }
}

pub struct Builder<'a> {
    source: &'a Source,
    lexemes: &'a [Lexeme],
    errors: Vec<Diagnostic>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source, lexemes: &'a [Lexeme]) -> Self {
        Self { source, lexemes, errors: Vec::new() }
    }

    pub fn into_errors(self) -> Vec<Diagnostic> {
        self.errors
    }

    /// The span of the tokens from `first` up to, but not including, `end`.
    pub fn span(&self, first: usize, end: usize) -> Span {
        self.lexemes[first].span.to(self.lexemes[end - 1].span)
    }

    pub fn name(&self, at: usize) -> Word {
        let span = self.lexemes[at].span;
        Word { text: normalise_name(self.source.slice(span)), span }
    }

    pub fn quoted_text(&self, at: usize) -> Word {
        let span = self.lexemes[at].span;
        Word { text: self.source.slice(span).trim_matches('"').into(), span }
    }

    pub fn expr(&mut self, first: usize, kind: ExprKind, end: usize) -> Expr {
        let span = self.span(first, end);
        let height = 1 + children(&kind).iter().map(|child| child.height).max().unwrap_or(0);
        if height <= MAX_HEIGHT {
            return Expr { kind, span, height };
        }
        // Only the lowest expression that is too tall is reported, and not all those around it.
        if height == MAX_HEIGHT + 1 {
            let message = format!("this value is worked out in more than {MAX_HEIGHT} steps");
            self.errors.push(Diagnostic::error(span, message).fix("split it up with `let`"));
        }
        Expr { kind: ExprKind::Error, span, height }
    }

    pub fn binary(
        &mut self,
        first: usize,
        left: Expr,
        operator: Operator,
        right: Expr,
        end: usize,
    ) -> Expr {
        self.expr(first, ExprKind::Binary(operator, left.into(), right.into()), end)
    }

    pub fn number(&mut self, at: usize) -> ExprKind {
        let span = self.lexemes[at].span;
        let text = self.source.slice(span).replace('_', "");
        let (digits, suffix) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
        if let Some((value, unit)) = Unit::read(digits, suffix)
            && value.is_finite()
        {
            let is_int = text.bytes().all(|byte| byte.is_ascii_digit());
            return if is_int { ExprKind::Int(value) } else { ExprKind::Measure(value, unit) };
        }

        let error = if Unit::read("1", suffix).is_some() {
            Diagnostic::error(span, "this number is too large")
        } else {
            Diagnostic::error(span, format!("`{suffix}` is not a unit"))
                .fix(unknown_unit_fix(digits, suffix))
        };
        self.errors.push(error);
        ExprKind::Error
    }
}

fn unknown_unit_fix(digits: &str, suffix: &str) -> String {
    match suffix.to_lowercase().as_str() {
        "sec" | "secs" | "seconds" => format!("write `{digits}s`"),
        "m" | "min" | "mins" => {
            format!("distances are plain numbers of metres, and minutes are `{digits} * 60s`")
        }
        "f" => format!("write `{digits}`"),
        _ => format!("the units are {}", listed(Unit::SUFFIXES.map(|known| known.0), "and")),
    }
}

/// The expressions that are directly inside an expression, in no particular order.
fn children(kind: &ExprKind) -> Vec<&Expr> {
    let mut children: Vec<&Expr> = Vec::new();
    match kind {
        ExprKind::Field(inner, _) | ExprKind::Negate(inner) | ExprKind::Not(inner) => {
            children.push(inner);
        }
        ExprKind::Binary(_, left, right) => children.extend([&**left, &**right]),
        ExprKind::Index(table, keys) => {
            children.push(table);
            children.extend(keys);
        }
        ExprKind::Call(callee, arguments) => {
            children.push(callee);
            children.extend(arguments.iter().map(|argument| &argument.value));
        }
        ExprKind::With(base, changes) => {
            children.push(base);
            children.extend(changes.iter().map(|change| &change.value));
        }
        ExprKind::If(branches) => {
            children.extend(branches.tested.iter().flat_map(|(test, value)| [test, value]));
            children.extend(&branches.otherwise);
        }
        ExprKind::Match(matched) => {
            children.push(&matched.subject);
            for (patterns, value) in &matched.arms {
                children.push(value);
                for pattern in patterns {
                    match &pattern.kind {
                        PatternKind::Wildcard => {}
                        PatternKind::Value(value) => children.push(value),
                        PatternKind::Range(low, high) => children.extend(low.iter().chain(high)),
                    }
                }
            }
        }
        ExprKind::List(entries) => children.extend(entries),
        ExprKind::Table(entries) => {
            for entry in entries {
                children.extend(&entry.key);
                children.push(&entry.value);
            }
        }
        ExprKind::Bucket(entries) => {
            for entry in entries {
                match entry {
                    BucketEntry::Takes(takes) => children.push(takes),
                    BucketEntry::Setting(setting) => {
                        children.extend(&setting.subject);
                        children.push(&setting.value);
                        children.extend(&setting.high);
                    }
                }
            }
        }
        ExprKind::Play(play) => {
            children.push(&play.what);
            children.extend(play.changes.iter().map(|change| &change.value));
            children.extend(&play.site.on);
            children.extend(play.site.at.iter().flatten());
        }
        _ => {}
    }
    children
}
