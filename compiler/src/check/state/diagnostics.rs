//! The errors and warnings of one pass, and the messages that many rules share.

use std::collections::HashMap;

use spirant_vm::suggest::nearest_or_all;

use crate::diagnostic::{Diagnostic, MAX_SHOWN};
use crate::source::Span;
use crate::syntax::ast::Word;

#[derive(Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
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

    /// Forgets everything that was reported since [`Self::count`] returned `count`.
    pub fn roll_back(&mut self, count: usize) {
        self.list.truncate(count);
    }

    /// Whether further diagnostics are unlikely to be shown, so that a search for a suggestion
    /// would be wasted.
    pub fn is_full(&self) -> bool {
        self.list.len() >= MAX_SHOWN
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        self.list
    }

    pub fn declared_twice(&mut self, name: &Word, first: Span) {
        let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
        self.push(error.fix("give one of them another name").related(first, "the first is here"));
    }

    /// Reports a word that is none of the `known` ones. `problem` begins the message, as in "a bus
    /// has no setting". Without a `fix`, the nearest known word is suggested.
    pub fn not_one_of(&mut self, word: &Word, problem: &str, known: &[&str], fix: Option<String>) {
        let fix = fix.or_else(|| nearest_or_all(&word.text, known.iter().copied()));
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
