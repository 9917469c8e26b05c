//! Which declaration a name reaches from where it stands.
//!
//! A script's own namespace comes first, then the modules that it uses, and for the project then those
//! that they use in turn. A library's name that begins with `_` stays inside its module.

use std::mem::discriminant;

use spirant_vm::EnumId;
use spirant_vm::suggest::listed;

use super::Checker;
use super::items::{ItemId, Meaning};
use crate::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::hir::Expr;
use crate::project::{ModuleId, OWN};
use crate::source::Span;
use crate::syntax::ast::{self, Word};

/// What the nearest namespaces that know a name have under it.
pub(super) enum Found {
    Items(Vec<ItemId>),
    Members(Vec<(EnumId, usize)>),
}

impl<'a> Checker<'a> {
    fn tiers(&self) -> [Vec<ModuleId>; 3] {
        let (own, modules) = (self.body.module, &self.project.modules);
        let further =
            (1..modules.len()).filter(|module| own == OWN && !modules[own].uses.contains(module));
        [vec![own], modules[own].uses.clone(), further.collect()]
    }

    fn declared_in(&self, module: ModuleId, name: &str) -> Option<ItemId> {
        self.names[module]
            .get(name)
            .copied()
            .filter(|_| module == self.body.module || !name.starts_with('_'))
    }

    fn items_named(&self, name: &str) -> Vec<ItemId> {
        let items = |tier: Vec<ModuleId>| {
            Vec::from_iter(tier.into_iter().filter_map(|module| self.declared_in(module, name)))
        };
        self.tiers().into_iter().map(items).find(|items| !items.is_empty()).unwrap_or_default()
    }

    pub(super) fn item_named(&self, name: &str) -> Option<ItemId> {
        if let [item] = self.items_named(name)[..] { Some(item) } else { None }
    }

    /// For a value, where an enum's member counts too.
    pub(super) fn find(&self, name: &str) -> Option<Found> {
        self.tiers().into_iter().find_map(|tier| {
            let items: Vec<ItemId> =
                tier.iter().filter_map(|&module| self.declared_in(module, name)).collect();
            let members = self
                .members
                .get(name)
                .into_iter()
                .flatten()
                .filter(|(id, _)| tier.contains(&self.enum_homes[id.index()]));
            let members: Vec<_> = members.copied().collect();
            if items.is_empty() {
                (!members.is_empty()).then_some(Found::Members(members))
            } else {
                Some(Found::Items(items))
            }
        })
    }

    pub(super) fn item_at(&self, path: &[Word]) -> Option<ItemId> {
        match path {
            [name] => self.item_named(&name.text),
            [module, name] => self.declared_in(self.project.module(&module.text)?, &name.text),
            _ => None,
        }
    }

    /// The module that a value names, unless something with parts of its own hides it.
    pub(super) fn module_in(&self, written: &ast::Expr) -> Option<ModuleId> {
        let ast::ExprKind::Name(name) = &written.kind else { return None };
        let module = self.project.module(name).filter(|_| self.body.local(name).is_none())?;
        let is_enum = self
            .item_named(name)
            .is_some_and(|item| matches!(self.items[item].meaning, Meaning::Enum(_)));
        (!is_enum).then_some(module)
    }

    /// The declaration that a value names, unless a local hides it.
    pub(super) fn item_in(&self, written: &ast::Expr) -> Option<ItemId> {
        match &written.kind {
            ast::ExprKind::Name(name) if self.body.local(name).is_none() => self.item_named(name),
            ast::ExprKind::Field(module, name) => {
                self.declared_in(self.module_in(module)?, &name.text)
            }
            _ => None,
        }
    }

    /// Empty once so many errors are known that no more suggestions would be shown.
    pub(super) fn names_in(
        &self,
        modules: &[ModuleId],
        wanted: impl Fn(Meaning) -> bool,
    ) -> Vec<&'a str> {
        let all = modules.iter().flat_map(|&module| {
            self.names[module]
                .keys()
                .filter_map(move |&name| Some((name, self.declared_in(module, name)?)))
        });
        let all = all.take_while(|_| self.diagnostics.len() < MOST_SHOWN);
        let mut names: Vec<&str> = all
            .filter(|&(_, item)| wanted(self.items[item].meaning))
            .map(|(name, _)| name)
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub(super) fn names_where(&self, wanted: impl Fn(Meaning) -> bool) -> Vec<&'a str> {
        self.names_in(&self.tiers().concat(), wanted)
    }

    /// The error for a name that reaches nothing, or more than one thing.
    pub(super) fn unknown(
        &mut self,
        name: &str,
        span: Span,
        what: &str,
        fix: Option<String>,
    ) -> Expr {
        if self.project.is_partial || self.project.lost_names.contains(name) {
            return Expr::broken(span);
        }
        let shared = self.items_named(name);
        if shared.len() > 1 {
            let ways = listed(shared.iter().map(|&item| self.items[item].full_name.as_str()), "or");
            return self.error(
                span,
                format!("several modules have a `{name}`"),
                format!("write {ways}"),
            );
        }
        let fix = self
            .unused_module_with(name)
            .map(|module| format!("the library has it; add `use std.{module}`"))
            .or(fix);
        self.report(
            Diagnostic::error(span, format!("unknown {what} `{}`", self.written(span)))
                .maybe_fix(fix),
        )
    }

    fn unused_module_with(&self, name: &str) -> Option<&'static str> {
        let declares = |text: &str| {
            let heads = text.lines().filter(|line| line.starts_with(char::is_alphabetic));
            heads
                .filter_map(|line| line.split([' ', '(', ':']).nth(1))
                .any(|declared| declared == name)
        };
        let unused = self
            .finder
            .files
            .library()
            .iter()
            .filter(|(module, _)| self.project.module(module).is_none());
        let mut unused =
            unused.take_while(|_| self.diagnostics.len() < MOST_SHOWN && !name.starts_with('_'));
        unused.find(|(module, text)| *module == name || declares(text)).map(|(module, _)| *module)
    }

    /// What a project's name hides in the library, as the fix for an error that it may have caused.
    pub(super) fn hidden_by(&self, name: &str) -> Option<String> {
        self.names[self.body.module].get(name)?;
        let hidden = self.tiers()[1..]
            .concat()
            .into_iter()
            .find_map(|module| self.declared_in(module, name))?;
        Some(format!("this hides the library's, which is `{}`", self.items[hidden].full_name))
    }

    /// Tells the game which of the library's names it may write without their module. The game says what
    /// kind of thing it wants, so only one of the same kind is in the way.
    pub(super) fn note_short_names(&mut self) {
        self.body.module = OWN;
        let tiers = self.tiers();
        for (id, item) in self.items.iter().enumerate().filter(|(_, item)| {
            item.full_name != item.short_name() && !item.short_name().starts_with('_')
        }) {
            let is_alike = |other: &ItemId| {
                discriminant(&self.items[*other].meaning) == discriminant(&item.meaning)
            };
            let alike = |tier: &Vec<ModuleId>| {
                Vec::from_iter(
                    tier.iter()
                        .filter_map(|&module| self.declared_in(module, item.short_name()))
                        .filter(is_alike),
                )
            };
            match tiers.iter().map(alike).find(|found| !found.is_empty()).as_deref() {
                Some(&[nearest]) if nearest == id => {
                    self.program.short_names.push(item.full_name.clone())
                }
                Some(&[own])
                    if matches!(item.meaning, Meaning::Channel(_))
                        && self.items[own].full_name == item.short_name() =>
                {
                    let message = format!(
                        "this is another channel than `{}`, so their sounds will not interrupt each other",
                        item.full_name
                    );
                    let warning = Diagnostic::warning(self.items[own].name.span, message);
                    self.diagnostics.push(
                        warning.fix("remove it to share the library's, or give it another name"),
                    );
                }
                _ => {}
            }
        }
    }
}
