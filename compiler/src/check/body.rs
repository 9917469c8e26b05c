//! What is known about the declaration that is being checked: its locals, and where in it we are.

use std::collections::HashMap;

use super::Checker;
use super::effects::Facts;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Handler, Local, LocalId};
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::ast::Word;
use crate::types::Type;

#[derive(Default)]
pub(super) struct Body {
    pub owner: String,
    /// Where that is declared.
    pub name: Span,
    pub module: ModuleId,
    pub is_damaged: bool,
    pub unnamed_buckets: usize,
    /// `None` unless it is a function that gives a value.
    pub result: Option<Type>,
    pub is_function: bool,
    /// False in a header, where every value is constant.
    pub has_statements: bool,
    pub locals: Vec<Local>,
    /// Each name's bindings, the innermost last.
    pub visible: HashMap<String, Vec<Binding>>,
    /// The names in the order they were bound.
    bound: Vec<String>,
    pub loops: Vec<Loop>,
    /// Inside a handler, how many locals there were before it.
    pub handler_floor: Option<usize>,
    pub handlers: Vec<Handler>,
    pub in_condition: bool,
    /// A call in it has had an error, and might have done anything.
    pub has_lost_calls: bool,
    pub facts: Facts,
}

#[derive(Clone)]
pub(super) struct Binding {
    pub span: Span,
    pub id: LocalId,
    pub ty: Type,
    /// The name of a `for`, which only the loop changes.
    pub is_fixed: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Loop {
    pub has_break: bool,
    pub has_return: bool,
}

impl Body {
    pub fn new(owner: String, name: Span, module: ModuleId, is_damaged: bool) -> Self {
        Self { owner, name, module, is_damaged, ..Self::default() }
    }

    pub fn local(&self, name: &str) -> Option<&Binding> {
        self.visible.get(name)?.last()
    }
}

/// A local that has no name, and how to read it.
pub(super) struct Kept {
    pub id: LocalId,
    pub ty: Type,
    width: usize,
}

impl Kept {
    pub fn read(&self, span: Span) -> Expr {
        Expr { kind: ExprKind::Local(self.id), ty: self.ty.clone(), width: self.width, span }
    }

    /// `body`, with `value` in this local.
    pub fn around(&self, value: Expr, body: Expr) -> Expr {
        Expr {
            ty: body.ty.clone(),
            width: body.width,
            span: body.span,
            kind: ExprKind::Let(self.id, value.into(), body.into()),
        }
    }
}

impl Checker<'_> {
    pub(super) fn keep(&mut self, ty: &Type) -> Kept {
        let width = self.width(ty);
        self.body.locals.push(Local { width, ..Local::default() });
        Kept { id: LocalId(self.body.locals.len() - 1), ty: ty.clone(), width }
    }

    pub(super) fn bind(
        &mut self,
        word @ Word { text: name, span }: &Word,
        ty: &Type,
        is_fixed: bool,
    ) -> Kept {
        if matches!(*ty, Type::Enum(id) if self.member(id, name).is_some()) {
            let warning = Diagnostic::warning(
                *span,
                format!("where its enum is expected, `{name}` means the member and not this"),
            );
            self.report(warning.fix("give it another name"));
        }
        self.index_local(word, ty);
        let kept = self.keep(ty);
        self.body.visible.entry(name.into()).or_default().push(Binding {
            span: *span,
            id: kept.id,
            ty: ty.clone(),
            is_fixed,
        });
        self.body.bound.push(name.into());
        kept
    }

    /// The names that `inside` binds are forgotten after it.
    pub(super) fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.bound.len();
        let result = inside(self);
        for name in self.body.bound.drain(outer..) {
            self.body.visible.entry(name).or_default().pop();
        }
        result
    }

    pub(super) fn read_local(
        &mut self,
        Binding { id, ty, span: declared, .. }: Binding,
        span: Span,
    ) -> Expr {
        self.refer(span, declared);
        let local = &mut self.body.locals[id.0];
        local.is_captured |= self.body.handler_floor.is_some_and(|floor| id.0 < floor);
        Expr { kind: ExprKind::Local(id), ty, width: local.width, span }
    }
}
