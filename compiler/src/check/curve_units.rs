//! The annotation `curve` names no units. Each one learns them from the curves that reach it, and the
//! project is checked again until all are known.

use std::collections::HashMap;

use spirant_vm::program::Unit;

use crate::source::Span;
use crate::types::Type;

const MOST_PASSES: usize = 8;

#[derive(Default)]
pub(super) struct CurveUnits {
    known: HashMap<Span, (Unit, Unit)>,
    passes: usize,
    this_pass: Pass,
}

#[derive(Default)]
struct Pass {
    has_open: bool,
    reached: Vec<(Span, (Unit, Unit))>,
    /// From how a curve is called. They count only where no curve reaches it, as when the game passes it.
    guessed: Vec<(Span, (Unit, Unit))>,
    links: HashMap<Span, Vec<Span>>,
}

impl CurveUnits {
    pub fn type_at(&mut self, annotation: Span) -> Type {
        match self.known.get(&annotation) {
            Some(&(x, y)) => Type::Curve(x, y),
            None if self.passes >= MOST_PASSES => Type::Curve(Unit::Number, Unit::Number),
            None => {
                self.this_pass.has_open = true;
                Type::OpenCurve(annotation)
            }
        }
    }

    /// Notes that a value of one type is used as the other.
    pub fn meet(&mut self, a: &Type, b: &Type) {
        match (a.innermost(), b.innermost()) {
            (&Type::OpenCurve(a), &Type::OpenCurve(b)) => {
                self.this_pass.links.entry(a).or_default().push(b);
                self.this_pass.links.entry(b).or_default().push(a);
            }
            (&Type::OpenCurve(open), &Type::Curve(x, y))
            | (&Type::Curve(x, y), &Type::OpenCurve(open)) => {
                self.this_pass.reached.push((open, (x, y)));
            }
            _ => {}
        }
    }

    pub fn guess(&mut self, annotation: Span, x: Unit, y: Unit) {
        self.this_pass.guessed.push((annotation, (x, y)));
    }

    /// Takes in what a pass has learned. True if that pass knew every annotation, and so stands.
    pub fn settle(&mut self) -> bool {
        let Pass { has_open, reached, guessed, links } = std::mem::take(&mut self.this_pass);
        let mut news = if reached.is_empty() { guessed } else { reached };
        self.passes = if news.is_empty() { MOST_PASSES } else { self.passes + 1 };
        news.reverse();
        while let Some((annotation, units)) = news.pop() {
            if let std::collections::hash_map::Entry::Vacant(entry) = self.known.entry(annotation) {
                entry.insert(units);
                news.extend(
                    links.get(&annotation).into_iter().flatten().map(|&linked| (linked, units)),
                );
            }
        }
        !has_open
    }
}
