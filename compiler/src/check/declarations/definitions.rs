//! Describes the items, and their parameters, fields and members, for the editor's index.

use spirant_vm::program::Role;

use crate::check::state::Checker;
use crate::check::state::declarations::Parameter;
use crate::check::state::item::{Item, ItemKind};
use crate::index::{Definition, Sort};
use crate::source::Span;
use crate::syntax::ast::DeclarationKind;
use crate::types::Type;

impl Checker<'_> {
    pub fn index_declarations(&mut self) {
        for item in self.names.items() {
            let Some(definition) = self.item_definition(item) else { continue };
            for inner in self.inner_definitions(item) {
                self.index.add_declared(inner);
            }
            self.index.add_declared(definition);
            if let ItemKind::Curve(id) = item.kind {
                self.index.add_curve(item.name.span, self.declarations.curve(id).clone());
            }
        }
    }

    fn item_definition(&self, item: &Item) -> Option<Definition> {
        let tables = &self.declarations;
        let sort = match item.kind {
            ItemKind::Error => return None,
            ItemKind::Enum(_) => Sort::Enum,
            ItemKind::Record(_) => Sort::Record,
            ItemKind::Constant(_) => Sort::Constant,
            ItemKind::Variable(id) if tables.variable(id).input => Sort::Input,
            ItemKind::Variable(_) => Sort::State,
            ItemKind::Command(_) => Sort::Command,
            ItemKind::Curve(_) => Sort::Curve,
            ItemKind::Bucket(_) => Sort::Bucket,
            ItemKind::Channel(_) => Sort::Channel,
            ItemKind::Preset => Sort::Preset,
            ItemKind::Bus(..) => Sort::Bus,
            ItemKind::Function(_) => Sort::Function,
            ItemKind::Sound(id, _) => match tables.role(id) {
                Role::Scene => Sort::Scene,
                Role::Test => Sort::Test,
                _ => Sort::Sound,
            },
        };
        let ty = match item.kind {
            ItemKind::Constant(id) => tables.constant_type(id).clone(),
            ItemKind::Variable(id) => tables.variable_type(id).clone(),
            ItemKind::Curve(id) => tables.curve_type(id),
            ItemKind::Bucket(_) => Type::Bucket,
            _ => Type::Nothing,
        };
        // A test's name is free text, in which a dot does not mark a module.
        let (module, name) = if sort == Sort::Test {
            (self.project.module_name(item.name.span), item.name.text.as_str())
        } else {
            let module = item.full_name.rsplit_once('.').map_or("", |(module, _)| module);
            (module, item.short_name())
        };
        Some(Definition {
            name: name.into(),
            module: module.into(),
            sort,
            span: item.name.span,
            extent: item.declaration.span,
            owner: None,
            ty: self.type_text(&ty),
        })
    }

    /// The definitions of an item's parameters, fields or members.
    fn inner_definitions(&self, item: &Item) -> Vec<Definition> {
        let owner = item.name.span;
        let describe = |parameters: &[Parameter], sort| {
            let definition =
                |p: &Parameter| self.inner_definition(&p.name, p.span, sort, owner, &p.ty);
            parameters.iter().map(definition).collect()
        };
        match (item.kind, &item.declaration.kind) {
            (ItemKind::Record(id), _) => describe(self.declarations.fields(id), Sort::Field),
            (ItemKind::Command(id), _) => {
                describe(self.declarations.command_parameters(id), Sort::Parameter)
            }
            (ItemKind::Function(id) | ItemKind::Sound(_, id), _) => {
                describe(&self.declarations.signature(id).parameters, Sort::Parameter)
            }
            (ItemKind::Enum(id), DeclarationKind::Enum { members, .. }) => {
                let ty = Type::Enum(id);
                let definitions = members.iter().map(|member| {
                    self.inner_definition(&member.text, member.span, Sort::Member, owner, &ty)
                });
                definitions.collect()
            }
            _ => Vec::new(),
        }
    }

    /// The definition of a name that is declared inside the item whose name is at `owner`.
    pub fn inner_definition(
        &self,
        name: &str,
        span: Span,
        sort: Sort,
        owner: Span,
        ty: &Type,
    ) -> Definition {
        Definition {
            name: name.into(),
            module: self.project.module_name(span).into(),
            sort,
            span,
            extent: span,
            owner: Some(owner),
            ty: self.type_text(ty),
        }
    }

    /// A type as a script would write it, or nothing if a script cannot write it.
    fn type_text(&self, ty: &Type) -> String {
        match ty {
            Type::Error | Type::Nothing | Type::None => String::new(),
            _ => self.declarations.program().kind_name(&ty.kind()),
        }
    }
}
