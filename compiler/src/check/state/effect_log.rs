//! What one routine does, in the order it is written, and the constraints on parts of it.
//!
//! The constraints are checked after all bodies, because a call has the effects of its callee.

use std::ops::Range;

use spirant_vm::FunctionId;

use crate::source::Span;

/// The name of the one [`Effect::Game`] that has a message of its own.
pub const WRITING_AN_INPUT: &str = "writing an input";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Wait,
    /// Changes something, such as a variable or what is playing.
    Change,
    /// Draws a random number.
    Random,
    /// Does what only the game may do, and so only a scene or a test.
    Game,
    /// Reads the voice's own emitter, which a bus does not have.
    OwnEmitter,
    /// Keeps state between evaluations, which only a condition or a live setting has room for.
    Modulator,
}

impl Effect {
    pub const ALL: [Self; 6] =
        [Self::Wait, Self::Change, Self::Random, Self::Game, Self::OwnEmitter, Self::Modulator];
}

#[derive(Clone, Copy)]
pub enum Action {
    /// Has an effect. The text names its cause in messages.
    Has(Effect, &'static str),
    Calls(FunctionId),
    /// Starts a sound, whose effects are its own voice's and not the starter's.
    Starts(FunctionId),
}

/// A rule for part of a routine. The text names that part in messages.
#[derive(Clone, Copy)]
pub enum Rule {
    ReadOnly(&'static str),
    /// For the values of a `print`, which a bank leaves out.
    Removable,
    NoWait(&'static str),
    MustWait,
}

pub struct Constraint {
    pub rule: Rule,
    /// The positions of the actions that the rule covers.
    pub actions: Range<usize>,
    pub span: Span,
}

#[derive(Default)]
pub struct EffectLog {
    actions: Vec<(Action, Span)>,
    constraints: Vec<Constraint>,
    /// The actions of each handler, which do not happen at the place where they are written.
    handlers: Vec<Range<usize>>,
}

impl EffectLog {
    pub fn add(&mut self, action: Action, span: Span) {
        self.actions.push((action, span));
    }

    /// The position of the next action.
    pub fn position(&self) -> usize {
        self.actions.len()
    }

    /// Applies a rule to the actions that were added since the position `start`.
    pub fn require(&mut self, rule: Rule, start: usize, span: Span) {
        self.constraints.push(Constraint { rule, actions: start..self.position(), span });
    }

    /// Marks the actions that were added since the position `start` as those of a handler.
    pub fn mark_handler(&mut self, start: usize) {
        self.handlers.push(start..self.position());
    }

    pub fn actions(&self) -> &[(Action, Span)] {
        &self.actions
    }

    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// Whether the action at `position` is in a handler that begins after the position `start`.
    pub fn is_in_handler_after(&self, position: usize, start: usize) -> bool {
        self.handlers.iter().any(|handler| handler.contains(&position) && start < handler.start)
    }

    /// The actions that are outside all conditions and live settings.
    pub fn statement_actions(&self) -> Vec<(Action, Span)> {
        let mut actions: Vec<_> = self.actions.iter().copied().map(Some).collect();
        for constraint in &self.constraints {
            if matches!(constraint.rule, Rule::ReadOnly(_)) {
                actions[constraint.actions.clone()].fill(None);
            }
        }
        actions.into_iter().flatten().collect()
    }
}
