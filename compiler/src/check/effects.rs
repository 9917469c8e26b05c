//! Works out the effects of each routine, with those of everything that it calls, and reports them
//! where they are not allowed. Recursion is found on the way.

use spirant_vm::program::Role;
use spirant_vm::suggest::listed;

use super::state::diagnostics::Diagnostics;
use super::state::effect_log::{Action, Constraint, Effect, EffectLog, Rule, WRITING_AN_INPUT};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A message about recursion names at most this many of the routines that the cycle goes through.
const MAX_NAMED_IN_CYCLE: usize = 8;

pub struct RoutineEffects<'a> {
    pub name: &'a str,
    /// This is `None` for a `fn`.
    pub role: Option<Role>,
    pub log: EffectLog,
}

/// Where an effect comes from, and its name in messages.
#[derive(Clone, Copy)]
struct Cause {
    name: &'static str,
    span: Span,
}

/// The first cause of each effect in a routine, in the order of [`Effect::ALL`].
type Summary = [Option<Cause>; Effect::ALL.len()];

/// `routines` are in the order of their function ids.
pub fn check(routines: &[RoutineEffects], diagnostics: &mut Diagnostics) {
    let summaries = vec![Summary::default(); routines.len()];
    let mut analysis = Analysis { routines, summaries, diagnostics };
    analysis.summarise_all();
    for routine in routines {
        analysis.check_routine(routine);
    }
}

struct Analysis<'a> {
    routines: &'a [RoutineEffects<'a>],
    summaries: Vec<Summary>,
    diagnostics: &'a mut Diagnostics,
}

/// A routine whose actions are being followed.
struct Visit {
    routine: usize,
    next_action: usize,
}

impl Analysis<'_> {
    /// Summarises callees before their callers. The search keeps its own stack, because a long
    /// chain of calls would overflow the thread's.
    fn summarise_all(&mut self) {
        let mut is_visited = vec![false; self.routines.len()];
        // A routine that is reached while it is on the stack is recursive.
        let mut place_on_stack = vec![None; self.routines.len()];

        for root in 0..self.routines.len() {
            if is_visited[root] {
                continue;
            }
            is_visited[root] = true;
            place_on_stack[root] = Some(0);
            let mut stack = vec![Visit { routine: root, next_action: 0 }];

            while let Some(visit) = stack.last_mut() {
                let actions = self.routines[visit.routine].log.actions();
                let Some(&(action, span)) = actions.get(visit.next_action) else {
                    self.summaries[visit.routine] = self.summarise(visit.routine);
                    place_on_stack[visit.routine] = None;
                    stack.pop();
                    continue;
                };
                visit.next_action += 1;

                let (Action::Calls(callee) | Action::Starts(callee)) = action else { continue };
                let callee = callee.index();
                if let Some(place) = place_on_stack[callee] {
                    self.report_recursion(&stack[place..], span);
                } else if !is_visited[callee] {
                    is_visited[callee] = true;
                    place_on_stack[callee] = Some(stack.len());
                    stack.push(Visit { routine: callee, next_action: 0 });
                }
            }
        }
    }

    fn summarise(&self, routine: usize) -> Summary {
        let log = &self.routines[routine].log;
        let in_statements = log.statement_actions();
        Effect::ALL.map(|effect| {
            // A modulator that stands in a condition has its room, and asks nothing of the caller.
            let actions = if effect == Effect::Modulator { &in_statements } else { log.actions() };
            actions.iter().find_map(|&(action, span)| self.cause(action, span, effect))
        })
    }

    /// What gives the action at `span` this effect, if anything does.
    fn cause(&self, action: Action, span: Span, effect: Effect) -> Option<Cause> {
        match action {
            Action::Has(own, name) if own == effect => Some(Cause { name, span }),
            Action::Calls(callee) => self.summaries[callee.index()][effect as usize],
            _ => None,
        }
    }

    fn report_recursion(&mut self, cycle: &[Visit], span: Span) {
        let mut names = cycle.iter().map(|visit| self.routines[visit.routine].name);
        let first = names.next().unwrap_or_default();
        let mut message = format!("`{first}` leads back to itself");
        if cycle.len() > 1 {
            message += ", through ";
            message += &listed(names.take(MAX_NAMED_IN_CYCLE), "and");
        }
        self.diagnostics.error(span, message, "recursion is not allowed; write a `loop`");
    }

    fn check_routine(&mut self, routine: &RoutineEffects) {
        let log = &routine.log;
        match routine.role {
            Some(Role::Sound) => self.forbid(log.actions(), Effect::Game, "a sound"),
            Some(Role::Bus) => {
                self.forbid(log.actions(), Effect::Game, "a bus");
                self.forbid(log.actions(), Effect::OwnEmitter, "a bus");
            }
            _ => {}
        }
        if routine.role.is_some() {
            self.forbid(&log.statement_actions(), Effect::Modulator, "a statement");
        }

        // Loops come last, because an override is blamed for only the first error that it causes.
        let mut constraints: Vec<&Constraint> = log.constraints().iter().collect();
        constraints.sort_by_key(|constraint| matches!(constraint.rule, Rule::MustWait));
        for constraint in constraints {
            self.check_constraint(constraint, log);
        }
    }

    fn check_constraint(&mut self, constraint: &Constraint, log: &EffectLog) {
        let actions = &log.actions()[constraint.actions.clone()];
        match constraint.rule {
            Rule::ReadOnly(place) => {
                for effect in [Effect::Wait, Effect::Change, Effect::Random] {
                    self.forbid(actions, effect, place);
                }
            }
            Rule::Removable => {
                let effects = [Effect::Wait, Effect::Change, Effect::Random];
                for &(action, span) in actions {
                    let Some(cause) = effects.iter().find_map(|&it| self.cause(action, span, it))
                    else {
                        continue;
                    };
                    let message =
                        format!("a bank leaves `print` out, so {} cannot stand in it", cause.name);
                    self.diagnostics.error(
                        span,
                        message,
                        "keep the value with `let`, and print that",
                    );
                }
            }
            Rule::NoWait(place) => self.forbid(actions, Effect::Wait, place),
            Rule::MustWait => {
                let waits = |position: usize| {
                    let (action, span) = log.actions()[position];
                    self.cause(action, span, Effect::Wait).is_some()
                        && !log.is_in_handler_after(position, constraint.actions.start)
                };
                if !constraint.actions.clone().any(waits) {
                    self.diagnostics.error(
                        constraint.span,
                        "this loop can neither wait nor leave",
                        "put a `wait`, `play` or `break` in it",
                    );
                }
            }
        }
    }

    /// Reports each of the actions that has the effect. `place` says where they stand.
    fn forbid(&mut self, actions: &[(Action, Span)], effect: Effect, place: &str) {
        for &(action, span) in actions {
            let Some(cause) = self.cause(action, span, effect) else { continue };
            let mut error = forbidden_effect(effect, cause.name, place, span);
            if cause.span != span {
                error = error.related(cause.span, "the call leads to this");
            }
            self.diagnostics.push(error);
        }
    }
}

fn forbidden_effect(effect: Effect, cause: &str, place: &str, span: Span) -> Diagnostic {
    let (message, fix) = match effect {
        Effect::Game if cause == WRITING_AN_INPUT => {
            ("only the game writes an input".into(), "declare it as a `state`, so that scripts can")
        }
        Effect::Game => (
            format!("{cause} only stands in a scene or test"),
            "it is the game's part, which a sound cannot play",
        ),
        Effect::OwnEmitter => (
            format!("{place} has no emitter, so it cannot read {cause}"),
            "use a `global input` or `global state`",
        ),
        Effect::Modulator => (
            format!("{cause} only stands in a live setting or a condition"),
            "in a statement, use `glide`",
        ),
        Effect::Wait if cause == "`play`" => {
            (format!("{place} cannot wait, and `play` does"), "`start` does not wait")
        }
        Effect::Wait => (format!("{place} cannot wait, and {cause} does"), "move it elsewhere"),
        Effect::Change => {
            (format!("{place} only reads, and {cause} changes something"), "do that in a statement")
        }
        Effect::Random => (
            format!("{place} is worked out again and again, so {cause} cannot stand in it"),
            "roll once in a statement and keep the result, or give a bucket a range",
        ),
    };
    Diagnostic::error(span, message).fix(fix)
}
