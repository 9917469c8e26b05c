//! The errors and warnings of one pass, and the messages that many rules share.

use std::collections::HashMap;

use spirant_vm::suggest::{did_you_mean, nearest_or_all};

use crate::diagnostic::{Diagnostic, MAX_SHOWN, Severity};
use crate::source::Span;
use crate::syntax::ast::Word;

/// A fix lists up to this many words that would fit. Only a project's own lists are longer.
const MAX_LISTED_CHOICES: usize = 64;

#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    error_count: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.error_count += usize::from(diagnostic.severity == Severity::Error);
        self.list.push(diagnostic);
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        self.push(Diagnostic::error(span, message).fix(fix));
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) {
        self.push(Diagnostic::warning(span, message).fix(fix));
    }

    pub fn count(&self) -> usize {
        self.list.len()
    }

    pub fn error_count(&self) -> usize {
        self.error_count
    }

    /// All that was reported since [`Self::count`] returned `count`.
    pub fn since(&self, count: usize) -> &[Diagnostic] {
        &self.list[count..]
    }

    /// Forgets everything that was reported since [`Self::count`] returned `count`.
    pub fn roll_back(&mut self, count: usize) {
        let forgotten = self.list.drain(count..);
        self.error_count -= forgotten.filter(|it| it.severity == Severity::Error).count();
    }

    /// Forgets the `unwanted` among all that was reported since [`Self::count`] returned `count`.
    pub fn forget(&mut self, count: usize, unwanted: impl Fn(&Diagnostic) -> bool) {
        let kept: Vec<_> = self.since(count).iter().filter(|it| !unwanted(it)).cloned().collect();
        self.roll_back(count);
        for diagnostic in kept {
            self.push(diagnostic);
        }
    }

    /// Whether further errors are unlikely to be shown, so that a search for a suggestion
    /// would be wasted.
    pub fn is_full(&self) -> bool {
        self.error_count >= MAX_SHOWN
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }

    pub fn declared_twice(&mut self, name: &Word, first: Span) {
        let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
        self.push(error.fix("give one of them another name").related(first, "the first is here"));
    }

    /// Reports a word that is none of the `known` ones. `problem` begins the message, as in "a bus
    /// has no setting". Without a `fix`, the known words that could be meant are suggested.
    pub fn not_one_of(&mut self, word: &Word, problem: &str, known: &[&str], fix: Option<String>) {
        let fix = fix.or_else(|| choices(&word.text, known));
        let message = format!("{problem} `{}`", word.text);
        self.push(Diagnostic::error(word.span, message).maybe_fix(fix));
    }

    pub fn forbid_repeats<'w>(&mut self, names: impl IntoIterator<Item = &'w Word>) {
        let mut seen = HashMap::new();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let error = Diagnostic::error(name.span, format!("`{}` is given twice", name.text));
                self.push(error.fix("remove one").related(first, "it is also given here"));
            }
        }
    }
}

/// Suggests every known word that `written` is a part of, or else the nearest, or else all of them.
fn choices(written: &str, known: &[&str]) -> Option<String> {
    if !(2..=MAX_LISTED_CHOICES).contains(&known.len()) {
        return nearest_or_all(written, known.iter().copied());
    }
    let Some(suggestion) = did_you_mean(written, known.iter().copied()) else {
        return Some(format!("there are {}", listed_in_full(known, "and")));
    };
    let written = written.to_lowercase();
    let longer: Vec<&str> =
        known.iter().copied().filter(|word| word.to_lowercase().contains(&written)).collect();
    if longer.len() > 1 {
        return Some(format!("did you mean {}?", listed_in_full(&longer, "or")));
    }
    Some(suggestion)
}

/// Writes two or more words as "`a`, `b` and `c`".
fn listed_in_full(words: &[&str], conjunction: &str) -> String {
    let (others, last) = words.split_at(words.len() - 1);
    format!("`{}` {conjunction} `{}`", others.join("`, `"), last[0])
}
