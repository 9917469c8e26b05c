//! Whether the arms of a `match` leave a gap, and whether each of them can be reached.

use std::collections::HashSet;

use spirant_vm::program::Unit;
use spirant_vm::suggest::listed;

use crate::check::state::Checker;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind};
use crate::source::Span;
use crate::types::Type;

/// Only this many patterns are tested for being unreachable, since each is compared with all the
/// ones before it.
const MAX_COMPARED_PATTERNS: usize = 2000;

pub enum Bound {
    Unbounded,
    At(f64),
    /// An end that is only known at run time. It meets only an end with the same text.
    Symbolic(String),
    /// An end of a single value that is only known at run time, and so covers nothing for sure.
    Unknown,
}

/// The values that a pattern matches: from `low` up to, but not including, `high`.
pub struct Interval {
    pub low: Bound,
    pub high: Bound,
    pub span: Span,
}

/// A run of values that no pattern matches.
struct Gap {
    from: f64,
    to: f64,
}

impl Interval {
    pub fn everything(span: Span) -> Self {
        Self { low: Bound::Unbounded, high: Bound::Unbounded, span }
    }

    /// Both ends as numbers, if both are known at compile time.
    fn known_ends(&self) -> Option<(f64, f64)> {
        let number = |bound: &Bound, infinity| match *bound {
            Bound::Unbounded => Some(infinity),
            Bound::At(number) => Some(number),
            Bound::Symbolic(_) | Bound::Unknown => None,
        };
        number(&self.low, f64::NEG_INFINITY).zip(number(&self.high, f64::INFINITY))
    }

    fn start(&self) -> f64 {
        if let Bound::At(low) = self.low { low } else { f64::NEG_INFINITY }
    }
}

impl Checker<'_> {
    pub fn check_coverage(&mut self, subject: &Expr, intervals: &[Interval], span: Span) {
        self.warn_of_unreachable(intervals);
        let (min, max) = self.domain(subject);
        let is_discrete = !matches!(subject.ty, Type::Measure(_));
        let Some(gap) = first_gap(intervals, min, max, is_discrete) else { return };

        let is_only_max = gap.from == max;
        let missing = match (&subject.ty, subject.ty.unit()) {
            (Type::Enum(id), _) => unmatched_names(
                self.declarations.members(*id).iter().map(String::as_str),
                intervals,
            ),
            (Type::Bool, _) => unmatched_names(["false", "true"].into_iter(), intervals),
            (_, Some(unit)) if is_only_max || (is_discrete && gap.to.ceil() == gap.from + 1.0) => {
                format!("`{}`", unit.show(gap.from))
            }
            (_, Some(unit)) if gap.from > f64::MIN || gap.to < f64::MAX => show_gap(&gap, unit),
            _ => "some values".into(),
        };
        let fix = if is_only_max && subject.ty.unit().is_some() {
            "a range leaves out its high end; write the last one without it, as in `0.5..`"
        } else {
            "add an arm for that, or `_ => …` for the rest"
        };
        self.report_missing(span, format!("this `match` has no arm for {missing}"), fix);
    }

    /// The least and the greatest value that the subject can have.
    fn domain(&self, subject: &Expr) -> (f64, f64) {
        match (&subject.ty, &subject.root().kind) {
            (Type::Bool, _) => (0.0, 1.0),
            (Type::Enum(id), _) => (0.0, self.declarations.members(*id).len() as f64 - 1.0),
            (_, ExprKind::Variable(id, _)) => {
                let variable = self.declarations.variable(*id);
                (variable.low, variable.high)
            }
            _ => (f64::MIN, f64::MAX),
        }
    }

    fn warn_of_unreachable(&mut self, intervals: &[Interval]) {
        for (index, interval) in intervals.iter().enumerate().take(MAX_COMPARED_PATTERNS) {
            let (low, high) = interval.known_ends().unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
            let covers_it = |earlier: &&Interval| {
                earlier.known_ends().is_some_and(|(from, to)| from <= low && high <= to)
            };
            if let Some(earlier) = intervals[..index].iter().find(covers_it) {
                let warning = Diagnostic::warning(interval.span, "this arm is never reached")
                    .fix("move it up, or remove it")
                    .related(earlier.span, "this one matches first");
                self.diagnostics.push(warning);
            }
        }
    }
}

/// Lists the names that no interval matches. The names stand for 0, 1, 2 and so on.
fn unmatched_names<'a>(names: impl Iterator<Item = &'a str>, intervals: &[Interval]) -> String {
    let is_matched = |number: usize| {
        let mut known = intervals.iter().filter_map(Interval::known_ends);
        known.any(|(low, high)| (low..high).contains(&(number as f64)))
    };
    let unmatched = names.enumerate().filter(|&(number, _)| !is_matched(number));
    listed(unmatched.map(|(_, name)| name), "or")
}

/// Writes a gap as a range. One that is too narrow for the usual rounding gets all its digits.
fn show_gap(gap: &Gap, unit: Unit) -> String {
    let from = show_end(gap.from, unit);
    let to = show_end(gap.to, unit);
    if from == to {
        return format!("`{}{suffix}..{}{suffix}`", gap.from, gap.to, suffix = unit.suffix());
    }
    format!("`{from}..{to}`")
}

/// Writes one end of a range, or nothing if the range is open at that end.
fn show_end(end: f64, unit: Unit) -> String {
    if end.abs() >= f64::MAX {
        return String::new();
    }
    // The gap after the pattern `0` begins at the smallest positive number.
    unit.show(if end.abs() < 1e-300 { 0.0 } else { end })
}

/// Extends the covered values from `min` upwards until no interval continues them.
fn first_gap(intervals: &[Interval], min: f64, max: f64, is_discrete: bool) -> Option<Gap> {
    let mut unused: Vec<&Interval> = intervals.iter().collect();
    unused.sort_by(|a, b| a.start().total_cmp(&b.start()));
    let mut covered_to = min;
    let mut covered_symbols = HashSet::new();

    loop {
        let count_before = unused.len();
        for interval in std::mem::take(&mut unused) {
            let continues = match &interval.low {
                Bound::Unbounded => true,
                Bound::At(low) => *low <= covered_to,
                Bound::Symbolic(low) => covered_symbols.contains(low),
                Bound::Unknown => false,
            };
            if !continues {
                unused.push(interval);
                continue;
            }
            match &interval.high {
                Bound::Unbounded => covered_to = f64::INFINITY,
                Bound::At(high) if is_discrete => covered_to = covered_to.max(high.ceil()),
                Bound::At(high) => covered_to = covered_to.max(*high),
                Bound::Symbolic(high) => {
                    covered_symbols.insert(high);
                }
                Bound::Unknown => {}
            }
        }
        if unused.len() == count_before {
            break;
        }
    }

    let next_start = unused.iter().map(|interval| interval.start()).find(|&low| low > covered_to);
    (covered_to <= max).then_some(Gap { from: covered_to, to: next_start.unwrap_or(f64::MAX) })
}
