//! What a name refers to from the place that is being checked, and what to say when it is unknown.

use spirant_vm::EnumId;
use spirant_vm::suggest::{listed, nearest_or_all};

use super::state::Checker;
use super::state::body::Temporary;
use super::state::header_progress::Progress;
use super::state::item::{ItemId, ItemKind};
use crate::diagnostic::Diagnostic;
use crate::index::Sort;
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

/// Lookups that record and report nothing.
impl Checker<'_> {
    /// The item of this name, unless the name is ambiguous. Locals are ignored.
    pub fn item_named(&self, name: &str) -> Option<ItemId> {
        match self.names.items_named(self.body.module(), name)[..] {
            [item] => Some(item),
            _ => None,
        }
    }

    /// The item that `name` or `module.name` refers to. Locals are ignored.
    pub fn item_at_path(&self, path: &[Word]) -> Option<ItemId> {
        match path {
            [name] => self.item_named(&name.text),
            [module, name] => {
                let module = self.project.module(&module.text)?;
                self.names.declared_in(self.body.module(), module, &name.text)
            }
            _ => None,
        }
    }

    /// The module that an expression names, unless a local or an enum shadows it.
    pub fn module_of_expr(&self, expr: &ast::Expr) -> Option<ModuleId> {
        let name = expr.as_name()?;
        let module = self.project.module(name)?;
        let kind = self.item_named(name).map(|item| self.names.kind(item));
        let is_shadowed =
            self.body.local(name).is_some() || matches!(kind, Some(ItemKind::Enum(_)));
        (!is_shadowed).then_some(module)
    }

    /// The item that an expression names, unless a local shadows it.
    pub fn item_of_expr(&self, expr: &ast::Expr) -> Option<ItemId> {
        match &expr.kind {
            ast::ExprKind::Name(name) if self.body.local(name).is_none() => self.item_named(name),
            ast::ExprKind::Field(module, name) => {
                self.names.declared_in(self.body.module(), self.module_of_expr(module)?, &name.text)
            }
            _ => None,
        }
    }

    /// Whether the expression is a bare name that some enum has as a member.
    pub fn may_be_member(&self, expr: &ast::Expr) -> bool {
        expr.as_name().is_some_and(|name| !self.names.members_named(name).is_empty())
    }

    /// Names an item's kind in a message, as in "a bucket".
    pub fn describe_item(&self, item: ItemId) -> &'static str {
        self.declarations.describe_item(self.names.kind(item))
    }
}

/// Uses of names, which go into the index.
impl Checker<'_> {
    pub fn refer_to_item(&mut self, span: Span, item: ItemId) {
        self.index.add_reference(span, self.names.item(item).name.span);
    }

    /// Uses an item at `span`, and returns what it is.
    ///
    /// That is `ItemKind::Error` if the item's header is needed and is not resolved yet. The
    /// current header is then either blocked on it, or part of a cycle.
    pub fn use_item(&mut self, item: ItemId, span: Span) -> ItemKind {
        self.refer_to_item(span, item);
        let kind = self.names.kind(item);
        if !kind.needs_header() {
            return kind;
        }
        match self.headers.of(item) {
            Progress::Resolved => return kind,
            Progress::NotStarted => self.headers.block_on(item),
            Progress::Started => {
                let name = self.names.item(item).name;
                let message = format!("`{}` is defined through itself", name.text);
                let error = Diagnostic::error(span, message).fix("break the circle here");
                self.diagnostics.push(error.related(name.span, "it is declared here"));
            }
        }
        ItemKind::Error
    }

    /// Uses a member of an enum and returns its number, or reports that there is no such member.
    pub fn use_member(&mut self, owner: EnumId, name: &Word) -> Option<usize> {
        if let Some(member) = self.names.member(owner, &name.text) {
            self.index.add_reference(name.span, self.names.member_span(member));
            return Some(member.number);
        }
        let owner = &self.declarations.program().enums[owner.index()];
        let members: Vec<&str> = owner.members.iter().map(String::as_str).collect();
        let problem = format!("`{}` has no member", owner.name);
        self.diagnostics.not_one_of(name, &problem, &members, None);
        None
    }

    /// Resolves a name that must be an item of one kind, at a place where no local can stand.
    /// `keyword` declares that kind, and `id_of` gives the id of an item that is of it.
    pub fn expect_item<T>(
        &mut self,
        expr: &ast::Expr,
        keyword: &str,
        id_of: impl Fn(ItemKind) -> Option<T>,
    ) -> Option<T> {
        let name = self.snippet(expr.span);
        let item = match expr.as_name() {
            Some(name) => self.item_named(name),
            None => self.item_of_expr(expr),
        };
        let Some(item) = item else {
            let parameters = if keyword == "command" { "(…)" } else { "" };
            let fix = nearest_or_all(&name, self.suggestions(|kind| id_of(kind).is_some()))
                .unwrap_or_else(|| format!("declare it: `{keyword} {name}{parameters}`"));
            self.report_unknown(&name, expr.span, keyword, Some(fix));
            return None;
        };

        let kind = self.use_item(item, expr.span);
        let id = id_of(kind);
        if id.is_none() && kind != ItemKind::Error {
            let message = format!("`{name}` is {}, not a {keyword}", self.describe_item(item));
            let fix = self.shadowing_fix(&name).unwrap_or_else(|| format!("name a `{keyword}`"));
            self.diagnostics.error(expr.span, message, fix);
        }
        id
    }

    /// Declares a named local in the current scope.
    pub fn declare_local(&mut self, name: &Word, ty: &Type, is_loop_variable: bool) -> Temporary {
        if let Type::Enum(id) = *ty
            && self.names.member(id, &name.text).is_some()
        {
            let message = format!(
                "where its enum is expected, `{}` means the member and not this",
                name.text
            );
            self.diagnostics.warning(name.span, message, "give it another name");
        }
        let owner = self.body.owner_span();
        self.index.add_local(self.inner_definition(&name.text, name.span, Sort::Local, owner, ty));

        let local = self.temporary(ty);
        self.body.bind(name, &local, is_loop_variable);
        local
    }

    /// Runs `check` in a scope of its own.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.body.open_scope();
        let result = check(self);
        self.body.close_scope(scope);
        result
    }
}

/// Errors about names, and their fixes.
impl<'a> Checker<'a> {
    /// The names of the `wanted` items in `modules`, unless no suggestion would be shown.
    pub fn suggestions_in(
        &self,
        modules: &[ModuleId],
        wanted: impl Fn(ItemKind) -> bool,
    ) -> Vec<&'a str> {
        if self.diagnostics.is_full() {
            return Vec::new();
        }
        self.names.names_in(self.body.module(), modules, wanted)
    }

    /// Like [`Self::suggestions_in`], for all the modules that are visible.
    pub fn suggestions(&self, wanted: impl Fn(ItemKind) -> bool) -> Vec<&'a str> {
        self.suggestions_in(&self.names.visible_modules(self.body.module()), wanted)
    }

    /// Reports a name that refers to nothing, or to more than one item. `what` says what was
    /// expected, as in "type".
    pub fn report_unknown(&mut self, name: &str, span: Span, what: &str, fix: Option<String>) {
        // The name may be declared in text that could not be read or parsed.
        if self.project.is_partial || self.project.lost_names.contains(name) {
            return;
        }

        let candidates = self.names.items_named(self.body.module(), name);
        if candidates.len() > 1 {
            let full_names = candidates.iter().map(|&item| &*self.names.item(item).full_name);
            let fix = format!("write {}", listed(full_names, "or"));
            self.diagnostics.error(span, format!("several modules have a `{name}`"), fix);
            return;
        }

        let fix = match self.unused_module_with(name) {
            Some(module) => Some(format!("the library has it; add `use std.{module}`")),
            None => fix,
        };
        let message = format!("unknown {what} `{}`", self.snippet(span));
        self.diagnostics.push(Diagnostic::error(span, message).maybe_fix(fix));
    }

    /// A module of the library that the project does not use, and that has or declares this name.
    fn unused_module_with(&self, name: &str) -> Option<&'static str> {
        if self.diagnostics.is_full() || name.starts_with('_') {
            return None;
        }
        // An unused module is not parsed. A declaration's name is the second word of its line.
        let declares_name = |line: &str| {
            line.starts_with(char::is_alphabetic)
                && line.split([' ', '(', ':']).nth(1) == Some(name)
        };
        let (module, _) = self.project.library.iter().find(|(module, text)| {
            self.project.module(module).is_none()
                && (*module == name || text.lines().any(declares_name))
        })?;
        Some(module)
    }

    /// The fix for an error that may come from this name shadowing one of the library's.
    pub fn shadowing_fix(&self, name: &str) -> Option<String> {
        let shadowed = self.names.shadowed(self.body.module(), name)?;
        Some(format!("this hides the library's, which is `{}`", shadowed.full_name))
    }
}
