//! The state of checking one declaration: its locals, scopes, loops and handlers.

use std::collections::HashMap;

use super::effect_log::{Action, Effect, EffectLog};
use super::item::Item;
use crate::hir::{Expr, ExprKind, Handler, Local, LocalId};
use crate::project::ModuleId;
use crate::source::Span;
use crate::syntax::ast::Word;
use crate::types::Type;

#[derive(Default)]
pub struct Body {
    /// The full name of the declaration.
    owner: String,
    /// The place of the declaration's name.
    owner_span: Span,
    /// The place of the whole declaration.
    extent: Span,
    module: ModuleId,
    has_syntax_error: bool,
    is_test: bool,
    context: Context,

    locals: Vec<Local>,
    /// The bindings of each name, innermost last. A name that has left scope keeps an empty list.
    bindings: HashMap<String, Vec<Binding>>,
    /// The names in scope, in the order they were bound.
    scope: Vec<String>,

    loops: Vec<LoopExits>,
    /// Inside a handler, the number of locals that were declared before it.
    locals_outside_handler: Option<usize>,
    handlers: Vec<Handler>,
    is_in_reactive_value: bool,

    has_unresolved_call: bool,
    inline_buckets: usize,
    effects: EffectLog,
}

/// Which part of a declaration is being checked.
#[derive(Default)]
pub enum Context {
    /// Everything but the statements. All values here are constant.
    #[default]
    Header,
    /// The statements of a `fn`, whose result is `Type::Nothing` if it gives no value.
    Function { result: Type },
    /// The settings and statements of a sound, scene, test or bus.
    Voice,
}

#[derive(Clone)]
pub struct Binding {
    /// The place of the name where it is declared.
    pub span: Span,
    pub id: LocalId,
    pub ty: Type,
    /// Whether this is the name of a `for`, which only its loop may change.
    pub is_loop_variable: bool,
}

/// The ways out that the body of a loop has.
#[derive(Clone, Copy, Default)]
pub struct LoopExits {
    pub has_break: bool,
    pub has_return: bool,
}

/// What a handler hides of the statements around it, to be put back when it ends.
pub struct OutsideHandler {
    locals_outside_handler: Option<usize>,
    loops: Vec<LoopExits>,
}

/// The names that a preset's setting cannot see, to be put back after it.
pub struct OutsidePreset {
    module: ModuleId,
    bindings: HashMap<String, Vec<Binding>>,
    scope: Vec<String>,
}

/// What is left of a routine's state when all its statements have been checked.
pub struct FinishedBody {
    pub owner: String,
    pub locals: Vec<Local>,
    pub handlers: Vec<Handler>,
    pub effects: EffectLog,
}

/// A local as the checker's own generated code refers to it, by id and not by name.
pub struct Temporary {
    pub id: LocalId,
    pub ty: Type,
    width: usize,
}

impl Temporary {
    pub fn read(&self, span: Span) -> Expr {
        Expr { kind: ExprKind::Local(self.id), ty: self.ty.clone(), width: self.width, span }
    }

    /// Makes the expression that stores `value` in this local and then evaluates `body`.
    pub fn let_in(&self, value: Expr, body: Expr) -> Expr {
        body.wrap(|body| ExprKind::Let(self.id, value.into(), body))
    }
}

impl Body {
    pub fn new(item: &Item, module: ModuleId, context: Context) -> Self {
        Self {
            owner: item.full_name.clone(),
            owner_span: item.name.span,
            extent: item.declaration.span,
            module,
            has_syntax_error: item.declaration.has_syntax_error,
            is_test: item.declaration.is_test(),
            context,
            ..Self::default()
        }
    }

    pub fn finish(self) -> FinishedBody {
        FinishedBody {
            owner: self.owner,
            locals: self.locals,
            handlers: self.handlers,
            effects: self.effects,
        }
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn owner_span(&self) -> Span {
        self.owner_span
    }

    pub fn module(&self) -> ModuleId {
        self.module
    }

    pub fn has_syntax_error(&self) -> bool {
        self.has_syntax_error
    }

    pub fn is_test(&self) -> bool {
        self.is_test
    }

    pub fn is_header(&self) -> bool {
        matches!(self.context, Context::Header)
    }

    pub fn is_function(&self) -> bool {
        matches!(self.context, Context::Function { .. })
    }

    /// The type that `return` must give, if this is a function that gives a value.
    pub fn result(&self) -> Option<&Type> {
        match &self.context {
            Context::Function { result } if *result != Type::Nothing => Some(result),
            _ => None,
        }
    }

    /// Names a bucket that is written in place. It is numbered within its declaration, so that
    /// edits elsewhere do not change its name.
    pub fn next_inline_bucket_name(&mut self) -> String {
        self.inline_buckets += 1;
        let separator = if self.is_header() { '=' } else { '#' };
        format!("{}{separator}{}", self.owner, self.inline_buckets)
    }

    // Locals and scopes

    pub fn add_local(&mut self, ty: &Type, width: usize) -> Temporary {
        let id = LocalId(self.locals.len());
        self.locals.push(Local { width, ..Local::default() });
        Temporary { id, ty: ty.clone(), width }
    }

    /// Gives a local a name until the current scope ends.
    pub fn bind(&mut self, name: &Word, local: &Temporary, is_loop_variable: bool) {
        let binding =
            Binding { span: name.span, id: local.id, ty: local.ty.clone(), is_loop_variable };
        self.bindings.entry(name.text.clone()).or_default().push(binding);
        self.scope.push(name.text.clone());
    }

    /// Returns the value that [`Self::close_scope`] needs.
    pub fn open_scope(&self) -> usize {
        self.scope.len()
    }

    pub fn close_scope(&mut self, start: usize) {
        for name in self.scope.drain(start..) {
            self.bindings.entry(name).or_default().pop();
        }
    }

    pub fn local(&self, name: &str) -> Option<&Binding> {
        self.bindings.get(name)?.last()
    }

    pub fn local_names(&self) -> impl Iterator<Item = &str> {
        self.scope.iter().map(String::as_str)
    }

    /// Whether a local has had this name, even if its scope has ended.
    pub fn was_bound(&self, name: &str) -> bool {
        self.bindings.contains_key(name)
    }

    pub fn read_local(&mut self, binding: Binding, span: Span) -> Expr {
        let local = &mut self.locals[binding.id.0];
        if self.locals_outside_handler.is_some_and(|outside| binding.id.0 < outside) {
            local.is_captured = true;
        }
        Expr { kind: ExprKind::Local(binding.id), ty: binding.ty, width: local.width, span }
    }

    pub fn mark_assigned(&mut self, id: LocalId) {
        self.locals[id.0].is_assigned = true;
    }

    // Presets

    /// Whether this text is the declaration's own, and not a preset's.
    pub fn holds(&self, span: Span) -> bool {
        self.extent.holds(span)
    }

    /// Makes names mean what they mean in `module`, with no locals.
    pub fn enter_preset(&mut self, module: ModuleId) -> OutsidePreset {
        OutsidePreset {
            module: std::mem::replace(&mut self.module, module),
            bindings: std::mem::take(&mut self.bindings),
            scope: std::mem::take(&mut self.scope),
        }
    }

    pub fn exit_preset(&mut self, outside: OutsidePreset) {
        self.module = outside.module;
        self.bindings = outside.bindings;
        self.scope = outside.scope;
    }

    // Loops

    pub fn enter_loop(&mut self) {
        self.loops.push(LoopExits::default());
    }

    pub fn exit_loop(&mut self) -> LoopExits {
        self.loops.pop().unwrap_or_default()
    }

    pub fn is_in_loop(&self) -> bool {
        !self.loops.is_empty()
    }

    pub fn record_break(&mut self) {
        if let Some(innermost) = self.loops.last_mut() {
            innermost.has_break = true;
        }
    }

    pub fn record_return(&mut self) {
        for exits in &mut self.loops {
            exits.has_return = true;
        }
    }

    // Handlers

    pub fn is_in_handler(&self) -> bool {
        self.locals_outside_handler.is_some()
    }

    /// Begins a handler. `armed` is the flag that tells whether the voice has passed it.
    pub fn enter_handler(&mut self, armed: LocalId) -> OutsideHandler {
        self.locals[armed.0].is_captured = true;
        let locals_outside_handler = self.locals_outside_handler.replace(self.locals.len());
        let loops = std::mem::take(&mut self.loops);
        OutsideHandler { locals_outside_handler, loops }
    }

    pub fn exit_handler(&mut self, outside: OutsideHandler, handler: Handler) {
        self.locals_outside_handler = outside.locals_outside_handler;
        self.loops = outside.loops;
        self.handlers.push(handler);
    }

    // Effects

    /// Whether the value being checked is a condition or a live setting.
    pub fn is_in_reactive_value(&self) -> bool {
        self.is_in_reactive_value
    }

    pub fn set_in_reactive_value(&mut self, is_inside: bool) {
        self.is_in_reactive_value = is_inside;
    }

    /// Records that a call has had an error, so that its effects are unknown.
    pub fn record_unresolved_call(&mut self) {
        self.has_unresolved_call = true;
    }

    /// Whether the log holds all the effects so far, with none hidden by an error.
    pub fn knows_all_effects(&self) -> bool {
        !self.has_syntax_error && !self.has_unresolved_call
    }

    pub fn effects(&mut self) -> &mut EffectLog {
        &mut self.effects
    }

    /// Records an effect. `cause` names it in messages, as in "`wait`".
    pub fn record(&mut self, effect: Effect, cause: &'static str, span: Span) {
        self.effects.add(Action::Has(effect, cause), span);
    }

    /// Records a change that only the game may make.
    pub fn record_game_change(&mut self, cause: &'static str, span: Span) {
        self.record(Effect::Game, cause, span);
        self.record(Effect::Change, cause, span);
    }
}
