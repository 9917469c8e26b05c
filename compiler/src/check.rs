//! Names, types and units: from the syntax tree to the checked one, and the program's tables.
//!
//! All names are declared first. Then each declaration's header is resolved, after those that it needs;
//! then the bodies; and last what depends on who calls whom.

mod arguments;
mod assignments;
mod body;
mod buckets;
mod builtins;
mod buses;
mod calls;
mod choices;
mod composites;
mod constants;
mod conversions;
mod coverage;
mod cues;
mod curve_units;
mod curves;
mod effects;
mod expectations;
mod headers;
mod indexing;
mod items;
mod keyed;
mod live;
mod loops;
mod names;
mod namespaces;
mod observations;
mod operators;
mod overrides;
mod plays;
mod recordings;
mod routines;
mod settings;
mod shares;
mod statements;
mod tables;
mod type_names;
mod values;

use std::collections::HashMap;

use spirant_vm::program::MAIN_EMITTER;
use spirant_vm::{AudioId, EnumId, NameId, Program, RecordingId};

use crate::cue_tracks::Gathered;
use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::hir::{Checked, Expr};
use crate::index::Index;
use crate::paths::Finder;
use crate::project::{ModuleId, Project};
use crate::source::Span;
use crate::syntax::ast::Word;
use crate::types::Type;
use arguments::Parameter;
use curve_units::CurveUnits;
use items::{Item, ItemId};

pub fn check(
    project: &Project,
    files: &mut dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Checked, Gathered, Index) {
    let (mut finder, mut curve_units) = (Finder::new(files), CurveUnits::default());
    loop {
        let mut checker = Checker::new(project, finder, curve_units);
        checker.match_overrides();
        checker.declare_all();
        checker.note_short_names();
        checker.resolve_headers();
        let routines = checker.check_routines();
        if checker.curve_units.settle() {
            checker.blame_overrides();
            let index = checker.finish_index();
            diagnostics.extend(checker.diagnostics);
            return (Checked { program: checker.program, routines }, checker.gathered, index);
        }
        (finder, curve_units) = (checker.finder, checker.curve_units);
    }
}

struct Checker<'a> {
    project: &'a Project,
    finder: Finder<'a>,
    curve_units: CurveUnits,
    diagnostics: Vec<Diagnostic>,
    program: Program,

    items: Vec<Item<'a>>,
    /// For each module.
    names: Vec<HashMap<&'a str, ItemId>>,
    overrides: overrides::Overrides,
    enum_homes: Vec<ModuleId>,
    enum_members: Vec<&'a [Word]>,
    index: Index,
    /// The enums that have a member of each name, with its number there.
    members: HashMap<&'a str, Vec<(EnumId, usize)>>,
    /// The headers that the one being resolved has to wait for.
    awaited: Vec<ItemId>,

    // Beside the program's tables of the same names.
    records: Vec<Record>,
    constants: Vec<Constant>,
    variables: Vec<Type>,
    commands: Vec<Vec<Parameter>>,
    signatures: Vec<Signature>,
    gathered: Gathered,
    stand_in_seconds: f64,
    audio: HashMap<String, AudioId>,
    recordings: HashMap<String, RecordingId>,
    emitter_names: HashMap<String, NameId>,

    body: body::Body,
}

#[derive(Clone, Default)]
struct Record {
    fields: Vec<Parameter>,
    width: usize,
    depth: usize,
}

#[derive(Clone)]
struct Constant {
    ty: Type,
    /// False if working it out gave an error.
    has_value: bool,
}

#[derive(Clone)]
struct Signature {
    parameters: Vec<Parameter>,
    result: Type,
}

impl<'a> Checker<'a> {
    fn new(project: &'a Project, finder: Finder<'a>, curve_units: CurveUnits) -> Self {
        let files = project.sources.iter().map(|source| source.path.clone()).collect();
        Self {
            project,
            finder,
            curve_units,
            diagnostics: Vec::new(),
            program: Program {
                files,
                languages: project.localisation.languages.clone(),
                buses: vec![spirant_vm::program::Bus {
                    name: "master".into(),
                    ..Default::default()
                }],
                emitter_names: vec![MAIN_EMITTER.into()],
                ..Program::default()
            },
            items: Vec::new(),
            names: vec![HashMap::new(); project.modules.len()],
            overrides: overrides::Overrides::default(),
            enum_homes: Vec::new(),
            enum_members: Vec::new(),
            index: Index::default(),
            members: HashMap::new(),
            awaited: Vec::new(),
            records: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
            commands: Vec::new(),
            signatures: Vec::new(),
            gathered: Gathered::default(),
            stand_in_seconds: 0.0,
            audio: HashMap::new(),
            recordings: HashMap::new(),
            emitter_names: HashMap::from([(MAIN_EMITTER.into(), NameId(0))]),
            body: body::Body::default(),
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Expr {
        let broken = Expr::broken(diagnostic.span.unwrap_or_default());
        self.diagnostics.push(diagnostic);
        broken
    }

    fn error(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Expr {
        self.report(Diagnostic::error(span, message).fix(fix))
    }

    /// An error about something that is missing, unless a syntax error may have taken it.
    fn absence(&mut self, span: Span, message: impl Into<String>, fix: impl Into<String>) -> Expr {
        if self.body.is_damaged { Expr::broken(span) } else { self.error(span, message, fix) }
    }

    /// What was written, on one line and cut short if it is long.
    fn written(&self, span: Span) -> String {
        let text = self.project.sources[span.file as usize].slice(span);
        let head = &text[..text.floor_char_boundary(200)];
        head.split_whitespace().collect::<Vec<_>>().join(" ")
            + if head.len() < text.len() { " …" } else { "" }
    }
}

/// The words that mean something without being declared, for completion.
pub struct Vocabulary {
    pub declarations: Vec<&'static str>,
    pub types: Vec<&'static str>,
    /// Each with its parameters.
    pub functions: Vec<(&'static str, &'static [&'static str])>,
    pub sound_settings: Vec<&'static str>,
    pub bucket_settings: Vec<&'static str>,
    pub bus_settings: Vec<&'static str>,
    pub shapes: Vec<&'static str>,
}

pub fn vocabulary() -> Vocabulary {
    Vocabulary {
        declarations: crate::syntax::declaration_words().collect(),
        types: type_names::BUILT_IN.map(|(name, _)| name).into(),
        functions: builtins::FUNCTIONS.map(|(name, parameters, _)| (name, parameters)).into(),
        sound_settings: settings::all_names(),
        bucket_settings: buckets::SETTINGS.into(),
        bus_settings: buses::all_names(),
        shapes: curves::SHAPES.map(|(name, _)| name).into(),
    }
}
