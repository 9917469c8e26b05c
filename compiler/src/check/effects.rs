//! What each routine may do, with all that it calls, held against the places where that is not allowed.

use std::ops::Range;

use spirant_vm::FunctionId;
use spirant_vm::program::Role;

use super::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub(super) const WRITING_AN_INPUT: &str = "writing an input";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    Wait,
    Change,
    Dice,
    /// Only the game, and so only a scene or test, may do it.
    Game,
    /// It reads the voice's own emitter, which a bus does not have.
    Own,
    /// It remembers, and so needs a condition or live setting to live in.
    Live,
}

const EFFECTS: [Effect; 6] =
    [Effect::Wait, Effect::Change, Effect::Dice, Effect::Game, Effect::Own, Effect::Live];

#[derive(Clone, Copy)]
pub(super) enum Deed {
    /// With its name in messages.
    Has(Effect, &'static str),
    Calls(FunctionId),
    Starts(FunctionId),
}

/// Those with a name are named so in messages.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    OnlyReads(&'static str),
    NoWait(&'static str),
    MustWait,
}

#[derive(Default)]
pub(super) struct Facts {
    pub name: String,
    pub role: Option<Role>,
    pub deeds: Vec<(Deed, Span)>,
    pub rules: Vec<(Rule, Range<usize>, Span)>,
    /// The deeds of each handler, which do not happen where they stand.
    pub handlers: Vec<Range<usize>>,
}

impl Facts {
    pub fn mark(&self) -> usize {
        self.deeds.len()
    }

    /// The deeds outside conditions and live settings.
    fn unwatched(&self) -> Vec<(Deed, Span)> {
        let mut deeds: Vec<_> = self.deeds.iter().copied().map(Some).collect();
        self.rules
            .iter()
            .filter(|(rule, ..)| matches!(rule, Rule::OnlyReads(_)))
            .for_each(|(_, range, _)| deeds[range.clone()].fill(None));
        deeds.into_iter().flatten().collect()
    }

    /// The rule holds for the deeds since the mark `first`.
    pub fn require(&mut self, rule: Rule, first: usize, span: Span) {
        self.rules.push((rule, first..self.deeds.len(), span));
    }
}

impl Checker<'_> {
    pub(super) fn note(&mut self, deed: Deed, span: Span) {
        self.body.facts.deeds.push((deed, span));
    }

    pub(super) fn note_game_change(&mut self, what: &'static str, span: Span) {
        [Effect::Game, Effect::Change]
            .into_iter()
            .for_each(|effect| self.note(Deed::Has(effect, what), span));
    }
}

/// For each effect, the first thing that has it.
type Summary = [Option<(&'static str, Span)>; EFFECTS.len()];

pub(super) fn check(routines: &[Facts]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let summaries = summarise(routines, &mut errors);
    for routine in routines {
        let mut forbid = |deeds: &[(Deed, Span)], effect: Effect, place: &str| {
            for &(deed, span) in deeds {
                let Some((what, origin)) = cause(&summaries, deed, span, effect) else { continue };
                let error = refusal(effect, what, place, span);
                errors.push(if origin == span {
                    error
                } else {
                    error.related(origin, "the call leads to this")
                });
            }
        };
        match routine.role {
            Some(Role::Sound) => forbid(&routine.deeds, Effect::Game, "a sound"),
            Some(Role::Bus) => [Effect::Game, Effect::Own]
                .into_iter()
                .for_each(|effect| forbid(&routine.deeds, effect, "a bus")),
            _ => {}
        }
        if routine.role.is_some() {
            forbid(&routine.unwatched(), Effect::Live, "a statement");
        }
        let mut idle_loops = Vec::new();
        for (rule, range, span) in &routine.rules {
            let deeds = &routine.deeds[range.clone()];
            let is_handler = |index| {
                routine
                    .handlers
                    .iter()
                    .any(|inner| inner.contains(&index) && range.start < inner.start)
            };
            let waits = |(index, &(deed, span)): (usize, &(Deed, Span))| {
                cause(&summaries, deed, span, Effect::Wait).is_some() && !is_handler(index)
            };
            match *rule {
                Rule::OnlyReads(place) => {
                    EFFECTS[..3].iter().for_each(|&effect| forbid(deeds, effect, place))
                }
                Rule::NoWait(place) => forbid(deeds, Effect::Wait, place),
                Rule::MustWait if range.clone().zip(deeds).any(waits) => {}
                Rule::MustWait => idle_loops.push(*span),
            }
        }
        let idle = |span| {
            Diagnostic::error(span, "this loop can neither wait nor leave")
                .fix("put a `wait`, `play` or `break` in it")
        };
        errors.extend(idle_loops.into_iter().map(idle));
    }
    errors
}

fn cause(
    summaries: &[Summary],
    deed: Deed,
    span: Span,
    effect: Effect,
) -> Option<(&'static str, Span)> {
    match deed {
        Deed::Has(own, what) if own == effect => Some((what, span)),
        Deed::Calls(callee) => summaries[callee.index()][effect as usize],
        _ => None,
    }
}

fn refusal(effect: Effect, what: &str, place: &str, span: Span) -> Diagnostic {
    let (message, fix) = match effect {
        Effect::Game if what == WRITING_AN_INPUT => {
            ("only the game writes an input".into(), "declare it as a `state`, so that scripts can")
        }
        Effect::Game => (
            format!("{what} only stands in a scene or test"),
            "it is the game's part, which a sound cannot play",
        ),
        Effect::Own => (
            format!("{place} has no emitter, so it cannot read {what}"),
            "use a `global input` or `global state`",
        ),
        Effect::Live => (
            format!("{what} only stands in a live setting or a condition"),
            "in a statement, use `glide`",
        ),
        Effect::Wait if what == "`play`" => {
            (format!("{place} cannot wait, and `play` does"), "`start` does not wait")
        }
        Effect::Wait => (format!("{place} cannot wait, and {what} does"), "move it elsewhere"),
        Effect::Change => {
            (format!("{place} only reads, and {what} changes something"), "do that in a statement")
        }
        Effect::Dice => (
            format!("{place} is worked out again and again, so {what} cannot stand in it"),
            "roll once in a statement and keep the result, or give a bucket a range",
        ),
    };
    Diagnostic::error(span, message).fix(fix)
}

/// Callees before their callers, on a stack of our own. A routine that is met while it is open is recursive.
fn summarise(routines: &[Facts], errors: &mut Vec<Diagnostic>) -> Vec<Summary> {
    let mut summaries = vec![Summary::default(); routines.len()];
    let (mut is_met, mut depth_of) = (vec![false; routines.len()], vec![None; routines.len()]);
    for root in 0..routines.len() {
        let mut stack = Vec::new();
        let mut next = Some(root);
        loop {
            if let Some(routine) =
                next.take().filter(|&routine| !std::mem::replace(&mut is_met[routine], true))
            {
                depth_of[routine] = Some(stack.len());
                stack.push((routine, routines[routine].deeds.iter()));
            }
            let Some((routine, deeds)) = stack.last_mut() else { break };
            match (deeds.next(), *routine) {
                (Some(&(Deed::Calls(callee) | Deed::Starts(callee), span)), _) => {
                    match depth_of[callee.index()] {
                        Some(depth) => errors.push(recursion(
                            stack[depth..]
                                .iter()
                                .map(|(routine, _)| routines[*routine].name.as_str()),
                            span,
                        )),
                        None => next = Some(callee.index()),
                    }
                }
                (Some(_), _) => {}
                (None, routine) => {
                    let (all, unwatched) =
                        (&routines[routine].deeds, &routines[routine].unwatched());
                    let first = |effect| {
                        let deeds = if effect == Effect::Live { unwatched } else { all };
                        deeds.iter().find_map(|&(deed, span)| cause(&summaries, deed, span, effect))
                    };
                    (summaries[routine], depth_of[routine]) = (EFFECTS.map(first), None);
                    stack.pop();
                }
            }
        }
    }
    summaries
}

fn recursion<'a>(mut circle: impl Iterator<Item = &'a str>, span: Span) -> Diagnostic {
    let first = circle.next().unwrap_or_default();
    let others: Vec<&str> = circle.take(8).collect();
    let way = if others.is_empty() {
        String::new()
    } else {
        format!(", through {}", spirant_vm::suggest::listed(others, "and"))
    };
    Diagnostic::error(span, format!("`{first}` leads back to itself{way}"))
        .fix("recursion is not allowed; write a `loop`")
}
