//! Notes what each name is, and where it is used.

use spirant_vm::program::Role;
use spirant_vm::{AudioId, EnumId};

use super::Checker;
use super::arguments::Parameter;
use super::items::{Item, ItemId, Meaning};
use crate::index::{Definition, Index, Sort};
use crate::source::Span;
use crate::syntax::ast::{DeclarationKind, Word};
use crate::syntax::is_in_name;
use crate::types::Type;

impl Checker<'_> {
    /// The use is the last name in `span`, which may have a module before it or brackets around it.
    pub(super) fn refer(&mut self, span: Span, definition: Span) {
        let text = self.project.sources[span.file as usize]
            .slice(span)
            .trim_end_matches(|last| !is_in_name(last));
        let (start, end) = (
            span.start + text.trim_end_matches(is_in_name).len() as u32,
            span.start + text.len() as u32,
        );
        self.index.references.push((Span { start, end, ..span }, definition));
    }

    pub(super) fn refer_to_item(&mut self, span: Span, item: ItemId) {
        self.refer(span, self.items[item].name.span);
    }

    pub(super) fn refer_to_member(&mut self, span: Span, id: EnumId, number: usize) {
        self.refer(span, self.enum_members[id.index()][number].span);
    }

    pub(super) fn index_takes(&mut self, span: Span, takes: &[AudioId]) {
        let takes = takes.iter().map(|id| &self.program.audio[id.index()]);
        self.index.takes.push((
            span,
            takes
                .map(|audio| (audio.name.clone(), f64::from(audio.frames) / f64::from(audio.rate)))
                .collect(),
        ));
    }

    pub(super) fn index_local(&mut self, name: &Word, ty: &Type) {
        self.index.definitions.push(self.part_definition(
            &name.text,
            name.span,
            Sort::Local,
            self.body.name,
            ty,
        ));
    }

    fn type_text(&self, ty: &Type) -> String {
        if matches!(ty, Type::Unknown | Type::Nothing | Type::None) {
            String::new()
        } else {
            self.program.kind_name(&ty.kind())
        }
    }

    fn part_definition(
        &self,
        name: &str,
        span: Span,
        sort: Sort,
        owner: Span,
        ty: &Type,
    ) -> Definition {
        let module = self.project.modules[self.project.home(span)].name.clone();
        Definition {
            name: name.into(),
            module,
            sort,
            span,
            extent: span,
            owner: Some(owner),
            ty: self.type_text(ty),
        }
    }

    fn definitions_of(&self, item: &Item) -> Vec<Definition> {
        let (nothing, owner) = (Type::Nothing, item.name.span);
        let (sort, ty, parameters): (_, _, &[Parameter]) = match item.meaning {
            Meaning::Broken => return Vec::new(),
            Meaning::Enum(_) => (Sort::Enum, nothing, &[]),
            Meaning::Record(id) => (Sort::Record, nothing, &self.records[id.index()].fields),
            Meaning::Constant(id) => (Sort::Constant, self.constants[id.index()].ty.clone(), &[]),
            Meaning::Variable(id) => (
                if self.program.variables[id.index()].input { Sort::Input } else { Sort::State },
                self.variables[id.index()].clone(),
                &[],
            ),
            Meaning::Command(id) => (Sort::Command, nothing, &self.commands[id.index()]),
            Meaning::Curve(id) => (
                Sort::Curve,
                Type::Curve(self.program.curves[id.index()].x, self.program.curves[id.index()].y),
                &[],
            ),
            Meaning::Bucket(_) => (Sort::Bucket, Type::Bucket, &[]),
            Meaning::Channel(_) => (Sort::Channel, nothing, &[]),
            Meaning::Bus(..) => (Sort::Bus, nothing, &[]),
            Meaning::Function(id) => {
                (Sort::Function, nothing, &self.signatures[id.index()].parameters)
            }
            Meaning::Sound(sound, id) => match self.program.sounds[sound.index()].role {
                Role::Scene => (Sort::Scene, nothing, &[]),
                Role::Test => (Sort::Test, nothing, &[]),
                _ => (Sort::Sound, nothing, &self.signatures[id.index()].parameters),
            },
        };
        let (name, module) = match sort {
            Sort::Test => (
                item.name.text.as_str(),
                self.project.modules[self.project.home(owner)].name.as_str(),
            ),
            _ => (
                item.short_name(),
                item.full_name.rsplit_once('.').map_or("", |(module, _)| module),
            ),
        };
        let whole = Definition {
            name: name.into(),
            module: module.into(),
            sort,
            span: owner,
            extent: item.declaration.span,
            owner: None,
            ty: self.type_text(&ty),
        };
        let part = if sort == Sort::Record { Sort::Field } else { Sort::Parameter };
        let mut all = Vec::from_iter(parameters.iter().map(|parameter| {
            self.part_definition(&parameter.name, parameter.span, part, owner, &parameter.ty)
        }));
        if let (DeclarationKind::Enum { members, .. }, Meaning::Enum(id)) =
            (&item.declaration.kind, item.meaning)
        {
            all.extend(members.iter().map(|member| {
                self.part_definition(
                    &member.text,
                    member.span,
                    Sort::Member,
                    owner,
                    &Type::Enum(id),
                )
            }));
        }
        all.push(whole);
        all
    }

    pub(super) fn finish_index(&mut self) -> Index {
        let mut index = std::mem::take(&mut self.index);
        // Before the locals, among which parameters stand a second time.
        index.definitions.splice(..0, self.items.iter().flat_map(|item| self.definitions_of(item)));
        index.definitions.sort_by_key(|definition| definition.span);
        index.definitions.dedup_by_key(|definition| definition.span);
        index.references.sort_by_key(|&(span, _)| span);
        index.references.dedup_by_key(|&mut (span, _)| span);
        index.takes.sort_by_key(|&(span, _)| span);
        index.takes.dedup_by_key(|&mut (span, _)| span);
        for item in &self.items {
            if let Meaning::Curve(id) = item.meaning {
                index.curves.push((item.name.span, self.program.curves[id.index()].clone()));
            }
        }
        Index { lost_names: self.project.lost_names.clone(), ..index }
    }
}
