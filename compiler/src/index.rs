//! What editors and explanations need to know of the text. It is there even if the project has errors.

use std::collections::HashSet;

use spirant_vm::Step;
use spirant_vm::program::{Curve, Kind};

use crate::source::Span;

#[derive(Clone, Default)]
pub struct Index {
    /// In the order of their places.
    pub definitions: Vec<Definition>,
    /// Each use of a name, in the order of their places, with the name in its definition.
    pub references: Vec<(Span, Span)>,
    /// What each path or `synth` stands for: the takes' names and seconds.
    pub takes: Vec<(Span, Vec<(String, f64)>)>,
    /// By the names in their definitions.
    pub curves: Vec<(Span, Curve)>,
    /// Names in text that could not be parsed, whose uses there are not known.
    pub lost_names: HashSet<String>,
    /// Only if there is no error.
    pub probes: Vec<Probe>,
}

#[derive(Clone, Debug)]
pub struct Definition {
    /// Without its module.
    pub name: String,
    /// Empty for the project's own.
    pub module: String,
    pub sort: Sort,
    /// Of its name.
    pub span: Span,
    /// Of all of it.
    pub extent: Span,
    /// The name of the declaration that it stands in.
    pub owner: Option<Span>,
    /// As a script would write it. Empty if it is no value.
    pub ty: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Input,
    State,
    Constant,
    Enum,
    Member,
    Record,
    Field,
    Command,
    Curve,
    Bucket,
    Channel,
    Bus,
    Function,
    Sound,
    Scene,
    Test,
    Parameter,
    Local,
}

/// What the two values of a traced step are.
#[derive(Clone, Debug)]
pub struct Probe {
    pub step: Step,
    /// That of its instruction.
    pub span: Span,
    /// Whether it is the whole test of an `if`, a `while` or an arm.
    pub is_branch: bool,
    /// `None` for what is written out, and so needs no telling.
    pub values: [Option<(Span, Kind)>; 2],
}

impl Index {
    pub fn definition(&self, name: Span) -> Option<&Definition> {
        self.definitions
            .binary_search_by_key(&name, |definition| definition.span)
            .ok()
            .map(|at| &self.definitions[at])
    }

    /// The name at a place or just before it, and what it names.
    pub fn name_at(&self, file: u32, offset: u32) -> Option<(Span, &Definition)> {
        let own = self.definitions.iter().map(|definition| (definition.span, definition.span));
        let (span, name) = own
            .chain(self.references.iter().copied())
            .find(|(span, _)| span.file == file && (span.start..=span.end).contains(&offset))?;
        Some((span, self.definition(name)?))
    }

    pub fn uses(&self, name: Span) -> impl Iterator<Item = Span> {
        self.references.iter().filter(move |(_, to)| *to == name).map(|&(span, _)| span)
    }

    /// Those that are named within a stretch of text.
    pub fn takes_in(&self, extent: Span) -> impl Iterator<Item = &(String, f64)> {
        self.takes.iter().filter(move |(span, _)| extent.holds(*span)).flat_map(|(_, takes)| takes)
    }
}
