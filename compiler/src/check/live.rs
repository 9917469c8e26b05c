//! `smooth` and `lfo`.

use spirant_vm::program::{Unit, Wave};

use super::Checker;
use super::builtins::primitive;
use super::effects::{Deed, Effect};
use crate::hir::{Expr, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn smooth(&mut self, given: &[&ast::Expr], span: Span) -> Expr {
        self.note(Deed::Has(Effect::Live, "`smooth`"), span);
        let (mut terms, ty) = self.quantities(&given[..1], "`smooth`");
        terms.extend(given[1..].iter().map(|time| self.value_as(time, &Type::TIME, "`smooth`")));
        let in_octaves = ty.unit() == Some(Unit::Freq);
        primitive(
            Primitive::Smooth { in_octaves },
            vec![Expr::row(terms, span)],
            ty.unit().map_or(Type::Unknown, Type::Measure),
            span,
        )
    }

    pub(super) fn lfo(&mut self, given: &[&ast::Expr], span: Span) -> Expr {
        self.note(Deed::Has(Effect::Live, "`lfo`"), span);
        let terms = vec![
            self.word_among(given[0], "there is no shape", &Wave::ALL.map(|(name, _)| name)),
            self.value_as(given[1], &Type::Measure(Unit::Freq), "`lfo`"),
        ];
        primitive(Primitive::Lfo, vec![Expr::row(terms, span)], Type::NUMBER, span)
    }

    /// One of a few fixed words, as its place among them.
    pub(super) fn word_among(
        &mut self,
        written: &ast::Expr,
        problem: &str,
        words: &[&str],
    ) -> Expr {
        let word = Word { text: self.written(written.span), span: written.span };
        let place = words.iter().position(|known| *known == word.text);
        if place.is_none() {
            self.not_one_of(&word, problem, words, None);
        }
        Expr::number(place.unwrap_or(0) as f64, Type::Int, word.span)
    }
}
