//! Infers the units of the type annotation `curve`, which names none.
//!
//! Each annotation learns its units from the curves that reach it, and the project is checked again
//! until all are known.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use spirant_vm::program::Unit;

use crate::source::Span;
use crate::types::Type;

/// After this many passes, an annotation that is still open maps plain numbers to plain numbers.
const MAX_PASSES: usize = 8;

/// The units of a curve's input and output.
type Units = (Unit, Unit);

#[derive(Default)]
pub struct CurveUnits {
    /// The units found so far, by the place of the annotation.
    known: HashMap<Span, Units>,
    passes: usize,
    current: Pass,
}

#[derive(Default)]
struct Pass {
    has_open_annotation: bool,
    /// The units of the curves that reached an annotation.
    observed: Vec<(Span, Units)>,
    /// Units guessed from how a curve is called. They count only in a pass that observed none, as
    /// when it is the game that passes the curve.
    guessed: Vec<(Span, Units)>,
    /// For each annotation, the others that must have the same units.
    neighbours: HashMap<Span, Vec<Span>>,
}

impl CurveUnits {
    pub fn type_at(&mut self, annotation: Span) -> Type {
        match self.known.get(&annotation) {
            Some(&(x, y)) => Type::Curve(x, y),
            None if self.passes >= MAX_PASSES => Type::Curve(Unit::Number, Unit::Number),
            None => {
                self.current.has_open_annotation = true;
                Type::OpenCurve(annotation)
            }
        }
    }

    /// Records that a value of one type is used as the other.
    pub fn unify(&mut self, a: &Type, b: &Type) {
        match (a.innermost(), b.innermost()) {
            (&Type::OpenCurve(a), &Type::OpenCurve(b)) => {
                self.current.neighbours.entry(a).or_default().push(b);
                self.current.neighbours.entry(b).or_default().push(a);
            }
            (&Type::OpenCurve(open), &Type::Curve(x, y))
            | (&Type::Curve(x, y), &Type::OpenCurve(open)) => {
                self.current.observed.push((open, (x, y)));
            }
            _ => {}
        }
    }

    pub fn guess(&mut self, annotation: Span, x: Unit, y: Unit) {
        self.current.guessed.push((annotation, (x, y)));
    }

    /// Takes in what a pass has learned. Returns true if that pass already knew the units of every
    /// annotation, so that its result stands.
    pub fn finish_pass(&mut self) -> bool {
        let pass = std::mem::take(&mut self.current);
        let mut worklist = if pass.observed.is_empty() { pass.guessed } else { pass.observed };
        self.passes = if worklist.is_empty() { MAX_PASSES } else { self.passes + 1 };

        worklist.reverse();
        while let Some((annotation, units)) = worklist.pop() {
            if let Entry::Vacant(entry) = self.known.entry(annotation) {
                entry.insert(units);
                for &neighbour in pass.neighbours.get(&annotation).into_iter().flatten() {
                    worklist.push((neighbour, units));
                }
            }
        }
        !pass.has_open_annotation
    }
}
