//! Gives every declaration its name and id, and resolves headers in the order that they need each other.

use spirant_vm::program::{self, Kind, Order, Role, Unit};
use spirant_vm::*;

use super::body::Body;
use super::{Checker, Constant, Record, Signature};
use crate::diagnostic::Diagnostic;
use crate::project::{ModuleId, OWN};
use crate::source::Span;
use crate::syntax::ast::{self, Declaration, DeclarationKind, Word};
use crate::types::Type;

pub(super) type ItemId = usize;

pub(super) struct Item<'a> {
    pub declaration: &'a Declaration,
    pub name: &'a Word,
    /// With its module, if it is the library's.
    pub full_name: String,
    pub meaning: Meaning,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Enum(EnumId),
    Record(RecordId),
    Constant(ConstantId),
    Variable(VariableId),
    Command(CommandId),
    Curve(CurveId),
    Bucket(BucketId),
    Channel(ChannelId),
    /// With what follows its settings.
    Bus(BusId, SoundId, FunctionId),
    Function(FunctionId),
    /// A scene or test too.
    Sound(SoundId, FunctionId),
    /// It has had its error.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Untried,
    Waiting,
    Resolved,
}

fn push<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

impl<'a> Item<'a> {
    pub fn short_name(&self) -> &'a str {
        self.name.text.rsplit('.').next().unwrap_or_default()
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_all(&mut self) {
        let mut tests = std::collections::HashMap::new();
        for declaration in &self.project.declarations {
            let Some(name) =
                declaration.name().filter(|name| !self.overrides.replaced.contains_key(&name.span))
            else {
                continue;
            };
            let home = self
                .overrides
                .replacing
                .get(&name.span)
                .map_or(self.project.home(name.span), |&(module, _)| module);
            let is_test = matches!(&declaration.kind, DeclarationKind::Routine(routine) if routine.role == Some(Role::Test));
            let (id, mut item) = (
                self.items.len(),
                Item {
                    declaration,
                    name,
                    full_name: name.text.clone(),
                    meaning: Meaning::Broken,
                    progress: Progress::Untried,
                },
            );
            if home != OWN && !is_test {
                item.full_name =
                    format!("{}.{}", self.project.modules[home].name, item.short_name());
            }
            item.meaning = self.declare(declaration, item.full_name.clone(), home);
            let first = match is_test {
                true => *tests.entry((name.span.file, &name.text)).or_insert(id),
                false => *self.names[home].entry(item.short_name()).or_insert(id),
            };
            self.items.push(item);
            if first != id {
                self.declared_twice(name, self.items[first].name.span);
            }
        }
    }

    pub(super) fn declared_twice(&mut self, name: &Word, first: Span) {
        let error = Diagnostic::error(name.span, format!("`{}` is declared twice", name.text));
        self.report(error.fix("give one of them another name").related(first, "the first is here"));
    }

    /// Reserves the declaration's place in its table.
    fn declare(&mut self, declaration: &'a Declaration, name: String, home: ModuleId) -> Meaning {
        let program = &mut self.program;
        match &declaration.kind {
            DeclarationKind::Module(_)
            | DeclarationKind::Use(_)
            | DeclarationKind::UseLibrary(_)
            | DeclarationKind::Strings(_) => Meaning::Broken,
            DeclarationKind::Enum { name, members } if members.is_empty() => {
                self.error(
                    name.span,
                    format!("`{}` has no members", name.text),
                    "list them: `{ calm, alert }`",
                );
                Meaning::Broken
            }
            DeclarationKind::Enum { members, .. } => self.declare_enum(name, members, home),
            DeclarationKind::Channel { .. } => {
                Meaning::Channel(ChannelId(push(&mut program.channels, name)))
            }
            DeclarationKind::Record { .. } => {
                self.records.push(Record::default());
                Meaning::Record(RecordId(push(
                    &mut program.records,
                    program::Record { name, fields: Vec::new() },
                )))
            }
            DeclarationKind::Const { .. } => Meaning::Constant(self.new_constant(name)),
            &DeclarationKind::Variable(ast::Variable { global, input, .. }) => {
                self.variables.push(Type::Unknown);
                let (kind, default, low, high) = (Kind::Bool, Vec::new(), f64::MIN, f64::MAX);
                let variable = program::Variable {
                    name,
                    kind,
                    global,
                    input,
                    slot: 0,
                    default,
                    low,
                    high,
                    mirrors: Vec::new(),
                };
                Meaning::Variable(VariableId(push(&mut program.variables, variable)))
            }
            DeclarationKind::Command { .. } => {
                self.commands.push(Vec::new());
                Meaning::Command(CommandId(push(
                    &mut program.commands,
                    program::Command { name, params: Vec::new() },
                )))
            }
            DeclarationKind::Curve { .. } => {
                let curve =
                    program::Curve { name, x: Unit::Number, y: Unit::Number, points: Vec::new() };
                Meaning::Curve(CurveId(push(&mut program.curves, curve)))
            }
            DeclarationKind::Bucket { .. } => Meaning::Bucket(self.new_bucket(name)),
            DeclarationKind::Routine(routine)
                if routine.role == Some(Role::Bus)
                    && program.buses.len() >= limits::BUSES
                    && routine.name.text != program.buses[0].name =>
            {
                self.error(
                    routine.name.span,
                    format!("a project has at most {} buses", limits::BUSES),
                    "let sounds share them",
                );
                Meaning::Broken
            }
            DeclarationKind::Routine(routine) => {
                let signature = Signature { parameters: Vec::new(), result: Type::Nothing };
                let body = FunctionId(push(&mut self.signatures, signature));
                let Some(role) = routine.role else { return Meaning::Function(body) };
                let sound = program::Sound {
                    name,
                    role,
                    params: Vec::new(),
                    body,
                    live: Vec::new(),
                    heir: None,
                    is_gone: false,
                };
                let (name, sound) = (sound.name.clone(), SoundId(push(&mut program.sounds, sound)));
                if role != Role::Bus {
                    return Meaning::Sound(sound, body);
                }
                let is_master = routine.name.text == program.buses[0].name;
                let bus = if is_master {
                    BusId::MASTER
                } else {
                    BusId(push(&mut program.buses, program::Bus { name, ..Default::default() }))
                };
                program.buses[bus.index()].settings.push(sound);
                Meaning::Bus(bus, sound, body)
            }
        }
    }

    fn declare_enum(&mut self, name: String, members: &'a [Word], home: ModuleId) -> Meaning {
        let names = members.iter().map(|member| member.text.clone()).collect();
        let id = EnumId(push(&mut self.program.enums, program::Enum { name, members: names }));
        self.enum_homes.push(home);
        self.enum_members.push(members);
        for (number, member) in members.iter().enumerate() {
            let owners = self.members.entry(&member.text).or_default();
            match owners.last() {
                Some(&(owner, first)) if owner == id => {
                    self.declared_twice(member, members[first].span)
                }
                _ => owners.push((id, number)),
            }
        }
        Meaning::Enum(id)
    }

    pub(super) fn new_constant(&mut self, name: String) -> ConstantId {
        self.constants.push(Constant { ty: Type::Unknown, has_value: false });
        ConstantId(push(
            &mut self.program.constants,
            program::Constant { name, kind: Kind::Bool, value: Vec::new() },
        ))
    }

    pub(super) fn new_bucket(&mut self, name: String) -> BucketId {
        let bucket = program::Bucket {
            name,
            entries: Vec::new(),
            order: Order::Cycle,
            volume: [0.0; 2],
            pitch: [0.0; 2],
            lead: 0.0,
            leads: Vec::new(),
        };
        BucketId(push(&mut self.program.buckets, bucket))
    }

    /// A header that finds that it needs others is undone, and tried again after them. Recursing instead
    /// would let a long chain of constants overflow the stack.
    pub(super) fn resolve_headers(&mut self) {
        let mut stack: Vec<ItemId> = (0..self.items.len()).rev().collect();
        while let Some(&id) = stack.last() {
            if self.items[id].progress == Progress::Resolved {
                stack.pop();
                continue;
            }
            self.items[id].progress = Progress::Waiting;
            let (diagnostics, constants, buckets) =
                (self.diagnostics.len(), self.constants.len(), self.program.buckets.len());
            self.enter(id);
            self.resolve_header(id);
            if self.awaited.is_empty() {
                self.items[id].progress = Progress::Resolved;
            } else {
                self.diagnostics.truncate(diagnostics);
                self.constants.truncate(constants);
                self.program.constants.truncate(constants);
                self.program.buckets.truncate(buckets);
                stack.append(&mut self.awaited);
            }
        }
        self.lay_out_variables();
    }

    pub(super) fn enter(&mut self, id: ItemId) {
        let Item { declaration, name, full_name, .. } = &self.items[id];
        self.body = Body::new(
            full_name.clone(),
            name.span,
            self.project.home(name.span),
            declaration.is_damaged,
        );
    }

    /// What an item is, as used at `span`: `Broken` while its header is not resolved.
    pub(super) fn meaning(&mut self, id: ItemId, span: Span) -> Meaning {
        self.refer_to_item(span, id);
        let Item { name, meaning, progress, .. } = self.items[id];
        match (meaning, progress) {
            (
                Meaning::Enum(_)
                | Meaning::Bucket(_)
                | Meaning::Channel(_)
                | Meaning::Bus(..)
                | Meaning::Sound(..)
                | Meaning::Function(_),
                _,
            )
            | (_, Progress::Resolved) => return meaning,
            (_, Progress::Untried) => self.awaited.push(id),
            (_, Progress::Waiting) => {
                let error =
                    Diagnostic::error(span, format!("`{}` is defined through itself", name.text));
                self.report(
                    error.fix("break the circle here").related(name.span, "it is declared here"),
                );
            }
        }
        Meaning::Broken
    }

    /// "a bucket"
    pub(super) fn describe_item(&self, id: ItemId) -> &'static str {
        match self.items[id].meaning {
            Meaning::Enum(_) => "an enum",
            Meaning::Record(_) => "a record type",
            Meaning::Constant(_) => "a constant",
            Meaning::Variable(id) if self.program.variables[id.index()].input => "an input",
            Meaning::Variable(_) => "a state",
            Meaning::Command(_) => "a command",
            Meaning::Curve(_) => "a curve",
            Meaning::Bucket(_) => "a bucket",
            Meaning::Channel(_) => "a channel",
            Meaning::Bus(..) => "a bus",
            Meaning::Function(_) => "a function",
            Meaning::Sound(id, _) if self.program.sounds[id.index()].role == Role::Sound => {
                "a sound"
            }
            Meaning::Sound(..) => "a scene",
            Meaning::Broken => "unusable",
        }
    }
}
