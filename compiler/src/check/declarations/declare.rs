//! Gives every item its name and its id, before any of them is looked into.

use spirant_vm::program::Role;
use spirant_vm::{BusId, limits};

use super::overrides::Overrides;
use crate::check::state::Checker;
use crate::check::state::declarations::MASTER_BUS;
use crate::check::state::item::{Item, ItemKind};
use crate::project::{ModuleId, PROJECT_MODULE};
use crate::syntax::ast::{self, Declaration, DeclarationKind, Word};

impl<'a> Checker<'a> {
    pub fn declare_all(&mut self, overrides: &Overrides) {
        let project = self.project;
        for declaration in &project.declarations {
            let Some(name) = declaration.name() else { continue };
            if overrides.is_replaced(name.span) {
                continue;
            }

            // An override goes into the module of the declaration that it replaces.
            let module = project.module_of(overrides.original_of(name.span).unwrap_or(name.span));
            if let Some(original) = overrides.original_of(name.span) {
                self.index.add_reference(original, name.span);
            }
            let mut item =
                Item { declaration, name, full_name: name.text.clone(), kind: ItemKind::Error };
            if module != PROJECT_MODULE && !declaration.is_test() {
                item.full_name = format!("{}.{}", project.modules[module].name, item.short_name());
            }
            item.kind = self.declare(declaration, item.full_name.clone(), module);

            if let Some(first) = self.names.add_item(item, module) {
                self.diagnostics.declared_twice(name, first);
            }
        }
    }

    /// Reserves a declaration's entry in the program's table of its kind.
    fn declare(
        &mut self,
        declaration: &'a Declaration,
        name: String,
        module: ModuleId,
    ) -> ItemKind {
        let tables = &mut self.declarations;
        match &declaration.kind {
            DeclarationKind::Module(_)
            | DeclarationKind::Use(_)
            | DeclarationKind::UseLibrary(_)
            | DeclarationKind::Strings(_) => ItemKind::Error,
            DeclarationKind::Enum { name, members } if members.is_empty() => {
                let message = format!("`{}` has no members", name.text);
                self.diagnostics.error(name.span, message, "list them: `{ calm, alert }`");
                ItemKind::Error
            }
            DeclarationKind::Enum { members, .. } => self.declare_enum(name, members, module),
            DeclarationKind::Channel { .. } => ItemKind::Channel(tables.add_channel(name)),
            DeclarationKind::Preset { .. } => ItemKind::Preset,
            DeclarationKind::Record { .. } => ItemKind::Record(tables.add_record(name)),
            DeclarationKind::Const { .. } => ItemKind::Constant(tables.add_constant(name)),
            DeclarationKind::Variable(variable) => {
                ItemKind::Variable(tables.add_variable(name, variable.global, variable.input))
            }
            DeclarationKind::Command { .. } => ItemKind::Command(tables.add_command(name)),
            DeclarationKind::Curve { .. } => ItemKind::Curve(tables.add_curve(name)),
            DeclarationKind::Bucket { .. } => ItemKind::Bucket(tables.add_bucket(name)),
            DeclarationKind::Routine(routine) => match routine.role {
                None => ItemKind::Function(tables.add_function()),
                Some(Role::Bus) => self.declare_bus(routine, name),
                Some(role) => {
                    let body = tables.add_function();
                    ItemKind::Sound(tables.add_sound(name, role, body), body)
                }
            },
        }
    }

    fn declare_enum(&mut self, name: String, members: &'a [Word], module: ModuleId) -> ItemKind {
        let member_names = members.iter().map(|member| member.text.clone()).collect();
        let id = self.declarations.add_enum(name, member_names);
        for (repeat, first) in self.names.add_enum(module, members) {
            self.diagnostics.declared_twice(repeat, first);
        }
        ItemKind::Enum(id)
    }

    /// The master bus always exists, so a declaration of it only adds settings.
    fn declare_bus(&mut self, routine: &ast::Routine, name: String) -> ItemKind {
        let is_master = routine.name.text == MASTER_BUS;
        if !is_master && self.declarations.program().buses.len() >= limits::BUSES {
            let message = format!("a project has at most {} buses", limits::BUSES);
            self.diagnostics.error(routine.name.span, message, "let sounds share them");
            return ItemKind::Error;
        }

        let body = self.declarations.add_function();
        let sound = self.declarations.add_sound(name.clone(), Role::Bus, body);
        let bus = if is_master { BusId::MASTER } else { self.declarations.add_bus(name) };
        self.declarations.bus_mut(bus).settings.push(sound);
        ItemKind::Bus(bus, sound, body)
    }

    /// Lists the library's names that the game may write without their module. Also warns of a
    /// project's channel that has the name of one of the library's.
    pub fn export_short_names(&mut self) {
        for (id, item) in self.names.items().iter().enumerate() {
            let short_name = item.short_name();
            if item.full_name == short_name || short_name.starts_with('_') {
                continue;
            }
            let [nearest] = self.names.short_name_candidates(item)[..] else { continue };
            let rival = self.names.item(nearest);
            if nearest == id {
                self.declarations.add_short_name(item.full_name.clone());
            } else if matches!(item.kind, ItemKind::Channel(_)) && rival.full_name == short_name {
                let message = format!(
                    "this is another channel than `{}`, so their sounds will not interrupt each \
                     other",
                    item.full_name
                );
                let fix = "remove it to share the library's, or give it another name";
                self.diagnostics.warning(rival.name.span, message, fix);
            }
        }
    }
}
