//! What a name means as a value.
//!
//! An enum member wins where its type is expected. After that come locals, declarations, members of
//! any enum, and built-ins.

use spirant_vm::program::Role;
use spirant_vm::suggest::{did_you_mean, listed, nearest_or_all};
use spirant_vm::{EnumId, SoundId, VariableId};

use super::Checker;
use super::builtins;
use super::effects::{Deed, Effect};
use super::items::{ItemId, Meaning};
use super::namespaces::Found;
use crate::diagnostic::{Diagnostic, MOST_SHOWN};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Span;
use crate::syntax::ast::{DeclarationKind, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn member(&self, id: EnumId, name: &str) -> Option<usize> {
        self.members.get(name)?.iter().find(|(owner, _)| *owner == id).map(|&(_, number)| number)
    }

    pub(super) fn member_or_error(&mut self, id: EnumId, name: &Word) -> Option<usize> {
        let (number, listed) = (self.member(id, &name.text), &self.program.enums[id.index()]);
        if number.is_none() {
            let fix = nearest_or_all(&name.text, listed.members.iter().map(String::as_str));
            self.report(
                Diagnostic::error(
                    name.span,
                    format!("`{}` has no member `{}`", listed.name, name.text),
                )
                .maybe_fix(fix),
            );
        }
        number.inspect(|&number| self.refer_to_member(name.span, id, number))
    }

    fn member_value(&mut self, id: EnumId, number: usize, span: Span) -> Expr {
        self.refer_to_member(span, id, number);
        Expr::number(number as f64, Type::Enum(id), span)
    }

    pub(super) fn name(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(&Type::Enum(id)) = hint
            && let Some(number) = self.member(id, name)
        {
            return self.member_value(id, number, span);
        }
        if let Some(binding) = self.body.local(name).cloned() {
            return self.read_local(binding, span);
        }
        match (self.find(name), name) {
            (Some(Found::Items(items)), _) if items.len() == 1 => self.item_value(items[0], span),
            (Some(Found::Items(_)), _) => self.unknown(name, span, "name", None),
            (found, "now") if hint == Some(&Type::TIME) || found.is_none() => {
                Expr::single(ExprKind::Primitive(Primitive::Now, Vec::new()), Type::TIME, span)
            }
            (Some(Found::Members(owners)), _) if owners.len() == 1 => {
                self.member_value(owners[0].0, owners[0].1, span)
            }
            (Some(_), _) if hint == Some(&Type::Unknown) => Expr::broken(span),
            (Some(Found::Members(owners)), _) => {
                let ways: Vec<String> = owners
                    .iter()
                    .map(|(id, _)| format!("{}.{name}", self.program.enums[id.index()].name))
                    .collect();
                self.error(
                    span,
                    format!("several enums have a member `{name}`"),
                    format!("write {}", listed(ways.iter().map(String::as_str), "or")),
                )
            }
            (None, "playhead" | "envelope") => self.of_latest_take(name, span),
            (None, _) if builtins::exists(name) => {
                self.error(span, format!("`{name}` is a function"), format!("call it: `{name}(…)`"))
            }
            (None, _) => self.unknown_value(name, hint, span),
        }
    }

    pub(super) fn unknown_value(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Expr {
        let members = match hint {
            Some(Type::Enum(id)) => {
                self.program.enums[id.index()].members.iter().map(String::as_str).collect()
            }
            _ => Vec::new(),
        };
        let locals = self
            .body
            .visible
            .iter()
            .filter(|(_, bindings)| !bindings.is_empty())
            .map(|(name, _)| name.as_str());
        let others = locals
            .chain(self.members.keys().copied())
            .chain(builtins::names())
            .chain(["now", "playhead", "envelope", "true", "false", "none", "self"]);
        let fix = (self.diagnostics.len() < MOST_SHOWN).then(|| {
            (did_you_mean(name, members.iter().copied()))
                .or_else(|| did_you_mean(name, others.chain(self.names_where(|_| true))))
                .or_else(|| nearest_or_all(name, members))
        });
        let fix = fix.flatten().or_else(|| {
            self.body
                .visible
                .contains_key(name)
                .then(|| "its `let` only holds inside the braces around it".into())
        });
        let setting = matches!(name, "volume" | "pitch" | "pan").then(|| {
            format!("it is a setting; write `{name}: …` at the top of the sound, and let that read a state")
        });
        self.unknown(name, span, "name", setting.or(fix))
    }

    pub(super) fn item_value(&mut self, item: ItemId, span: Span) -> Expr {
        let name = &self.items[item].name.text;
        let fix = match self.meaning(item, span) {
            Meaning::Broken => return Expr::broken(span),
            Meaning::Constant(id) => {
                return self.typed(
                    ExprKind::Constant(id),
                    self.constants[id.index()].ty.clone(),
                    span,
                );
            }
            Meaning::Variable(id) => return self.read_variable(id, None, span),
            Meaning::Bucket(id) => return Expr::single(ExprKind::Bucket(id), Type::Bucket, span),
            Meaning::Curve(id) => {
                let curve = &self.program.curves[id.index()];
                return Expr::single(ExprKind::Curve(id), Type::Curve(curve.x, curve.y), span);
            }
            Meaning::Sound(id, _) if self.program.sounds[id.index()].role == Role::Sound => {
                return self.sound_value(id, item, span);
            }
            Meaning::Sound(..) => format!("a scene or test can run it with `play {name}`"),
            Meaning::Enum(id) => format!(
                "write one of its members, such as `{name}.{}`",
                self.program.enums[id.index()].members[0]
            ),
            Meaning::Record(_) => format!("make one with `{name}(…)`"),
            Meaning::Command(_) => format!("send it with `emit {name}(…)`"),
            Meaning::Channel(_) => format!("a sound takes it with the setting `channel: {name}`"),
            Meaning::Bus(..) => format!("a sound goes to it with the setting `bus: {name}`"),
            Meaning::Function(_) => format!("call it: `{name}(…)`"),
        };
        self.error(span, format!("`{name}` is {}, not a value", self.describe_item(item)), fix)
    }

    pub(super) fn read_variable(&mut self, id: VariableId, of: Option<Expr>, span: Span) -> Expr {
        if !self.program.variables[id.index()].global && of.is_none() {
            self.note(Deed::Has(Effect::Own, "a variable that is not global"), span);
        }
        self.typed(
            ExprKind::Variable(id, of.map(Box::new)),
            self.variables[id.index()].clone(),
            span,
        )
    }

    /// A sound that is held as a value is played with its defaults.
    fn sound_value(&mut self, id: SoundId, item: ItemId, span: Span) -> Expr {
        if let DeclarationKind::Routine(routine) = &self.items[item].declaration.kind
            && let Some(param) = routine.params.iter().find(|param| param.default.is_none())
        {
            let message =
                format!("`{}` needs arguments, so it cannot be held as a value", routine.name.text);
            return self.error(span, message, format!("give `{}` a default", param.name.text));
        }
        Expr::single(ExprKind::Sound(id), Type::Sound, span)
    }
}
