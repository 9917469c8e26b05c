//! Whether the arms of a `match` leave a gap, and whether each can be reached.

use std::collections::HashSet;

use spirant_vm::suggest::listed;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::Type;

/// Unreachable arms are looked for among this many, since each is held against all before it.
const MOST_COMPARED: usize = 2000;

#[derive(Clone, PartialEq)]
pub(super) enum Bound {
    Open,
    At(f64),
    /// Not known until it runs. It joins only a bound that is written the same way.
    Written(String),
    /// Of a single value that is not known until it runs, and so covers nothing for sure.
    Nowhere,
}

/// From `low` up to, but without, `high`.
pub(super) struct Stretch {
    pub low: Bound,
    pub high: Bound,
    pub span: Span,
}

impl Stretch {
    fn known(&self) -> Option<(f64, f64)> {
        let at = |bound: &Bound, open| match *bound {
            Bound::Open => Some(open),
            Bound::At(number) => Some(number),
            _ => None,
        };
        at(&self.low, f64::NEG_INFINITY).zip(at(&self.high, f64::INFINITY))
    }
}

impl Checker<'_> {
    pub(super) fn check_coverage(&mut self, subject: &Expr, stretches: &[Stretch], span: Span) {
        self.warn_of_unreachable(stretches);
        let (least, most) = self.domain(subject);
        let is_whole = !matches!(subject.ty, Type::Measure(_));
        let Some((from, to)) = first_gap(stretches, least, most, is_whole) else { return };
        let is_covered = |number: usize| {
            stretches
                .iter()
                .filter_map(Stretch::known)
                .any(|(low, high)| (low..high).contains(&(number as f64)))
        };
        let gap = match (&subject.ty, subject.ty.unit()) {
            (Type::Enum(id), _) => {
                let members = self.program.enums[id.index()].members.iter().enumerate();
                listed(
                    members
                        .filter(|&(number, _)| !is_covered(number))
                        .map(|(_, name)| name.as_str()),
                    "or",
                )
            }
            (Type::Bool, _) => listed(
                ["false", "true"]
                    .into_iter()
                    .enumerate()
                    .filter(|&(number, _)| !is_covered(number))
                    .map(|(_, name)| name),
                "or",
            ),
            (_, Some(unit)) if from == most || (is_whole && to.ceil() == from + 1.0) => {
                format!("`{}`", unit.show(from))
            }
            (_, Some(unit)) if from > f64::MIN || to < f64::MAX => {
                let [from, to] = [from, to].map(|end| {
                    if end.abs() < f64::MAX {
                        unit.show(if end.abs() < 1e-300 { 0.0 } else { end })
                    } else {
                        String::new()
                    }
                });
                format!("`{from}..{to}`")
            }
            _ => "some values".into(),
        };
        let fix = match from == most && subject.ty.unit().is_some() {
            true => "a range leaves out its high end; write the last one without it, as in `0.5..`",
            false => "add an arm for that, or `_ => …` for the rest",
        };
        self.absence(span, format!("this `match` has no arm for {gap}"), fix);
    }

    /// The least and the greatest value that the subject can have.
    fn domain(&self, subject: &Expr) -> (f64, f64) {
        match (&subject.ty, &subject.root().kind) {
            (Type::Bool, _) => (0.0, 1.0),
            (Type::Enum(id), _) => (0.0, self.member_count(*id) as f64 - 1.0),
            (_, ExprKind::Variable(id, _)) => {
                (self.program.variables[id.index()].low, self.program.variables[id.index()].high)
            }
            _ => (f64::MIN, f64::MAX),
        }
    }

    fn warn_of_unreachable(&mut self, stretches: &[Stretch]) {
        for (index, stretch) in stretches.iter().enumerate().take(MOST_COMPARED) {
            let (low, high) = stretch.known().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
            if let Some(earlier) = stretches[..index]
                .iter()
                .find(|earlier| earlier.known().is_some_and(|(from, to)| from <= low && high <= to))
            {
                let warning = Diagnostic::warning(stretch.span, "this arm is never reached")
                    .fix("move it up, or remove it");
                self.report(warning.related(earlier.span, "this one matches first"));
            }
        }
    }
}

fn first_gap(stretches: &[Stretch], least: f64, most: f64, is_whole: bool) -> Option<(f64, f64)> {
    let start =
        |stretch: &Stretch| if let Bound::At(low) = stretch.low { low } else { f64::NEG_INFINITY };
    let mut waiting: Vec<&Stretch> = stretches.iter().collect();
    waiting.sort_by(|a, b| start(a).total_cmp(&start(b)));
    let (mut reach, mut reached) = (least, HashSet::new());
    loop {
        let before = waiting.len();
        waiting.retain(|stretch| {
            let joins = match &stretch.low {
                Bound::Open => true,
                Bound::At(low) => *low <= reach,
                Bound::Written(low) => reached.contains(low),
                Bound::Nowhere => false,
            };
            match &stretch.high {
                Bound::Open if joins => reach = f64::INFINITY,
                Bound::At(high) if joins => {
                    reach = reach.max(if is_whole { high.ceil() } else { *high })
                }
                Bound::Written(high) if joins => _ = reached.insert(high),
                _ => {}
            }
            !joins
        });
        if waiting.len() == before {
            let next = waiting.iter().map(|stretch| start(stretch)).find(|&low| low > reach);
            return (reach <= most).then_some((reach, next.unwrap_or(f64::MAX)));
        }
    }
}
