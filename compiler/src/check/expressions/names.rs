//! What a name means as a value.
//!
//! An enum's member wins where its type is expected. After that come locals, items, the members of
//! any enum, and the built-in names.

use spirant_vm::program::Role;
use spirant_vm::suggest::{did_you_mean, listed, nearest_or_all};
use spirant_vm::{BusId, SoundId, VariableId};

use super::builtins;
use crate::check::state::Checker;
use crate::check::state::declarations::MASTER_BUS;
use crate::check::state::effect_log::Effect;
use crate::check::state::item::{ItemId, ItemKind};
use crate::check::state::names::{Found, Member};
use crate::hir::{Expr, ExprKind, Primitive};
use crate::source::Span;
use crate::syntax::ast::DeclarationKind;
use crate::types::Type;

const BUILT_IN_VALUES: [&str; 7] = ["now", "playhead", "envelope", "true", "false", "none", "self"];

impl Checker<'_> {
    pub fn name_value(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Expr {
        if let Some(&Type::Enum(id)) = hint
            && let Some(member) = self.names.member(id, name)
        {
            return self.member_value(member, span);
        }
        if let Some(binding) = self.body.local(name).cloned() {
            self.index.add_reference(span, binding.span);
            return self.body.read_local(binding, span);
        }

        match self.names.find_value(self.body.module(), name) {
            Some(Found::Items(items)) if items.len() == 1 => self.item_value(items[0], span),
            Some(Found::Items(_)) => {
                self.report_unknown(name, span, "name", None);
                Expr::error(span)
            }
            // Where a time is expected, `now` is the built-in even if an enum has such a member.
            Some(Found::Members(_)) if name == "now" && hint == Some(&Type::TIME) => {
                self.built_in_value(name, hint, span)
            }
            Some(Found::Members(_)) if name == MASTER_BUS && hint == Some(&Type::Bus) => {
                self.built_in_value(name, hint, span)
            }
            Some(Found::Members(members)) if members.len() == 1 => {
                self.member_value(members[0], span)
            }
            // The expected type might have told the enums apart, if it had not had an error.
            Some(Found::Members(_)) if hint == Some(&Type::Error) => Expr::error(span),
            Some(Found::Members(members)) => self.ambiguous_member(name, &members, span),
            None => self.built_in_value(name, hint, span),
        }
    }

    fn member_value(&mut self, member: Member, span: Span) -> Expr {
        self.index.add_reference(span, self.names.member_span(member));
        Expr::number(member.number as f64, Type::Enum(member.owner), span)
    }

    fn ambiguous_member(&mut self, name: &str, members: &[Member], span: Span) -> Expr {
        let enums = &self.declarations.program().enums;
        let full_name = |member: &Member| format!("{}.{name}", enums[member.owner.index()].name);
        let full_names: Vec<String> = members.iter().map(full_name).collect();
        let fix = format!("write {}", listed(full_names.iter().map(String::as_str), "or"));
        self.fail(span, format!("several enums have a member `{name}`"), fix)
    }

    fn built_in_value(&mut self, name: &str, hint: Option<&Type>, span: Span) -> Expr {
        match name {
            "now" => Expr::primitive(Primitive::Now, Vec::new(), Type::TIME, span),
            MASTER_BUS => Expr::single(ExprKind::Bus(BusId::MASTER), Type::Bus, span),
            "listener" => {
                let fix = "read where it is: `listener.x`";
                self.fail(span, "the listener is no emitter, and no value", fix)
            }
            "playhead" => {
                self.body.record(Effect::OwnEmitter, "`playhead`", span);
                Expr::primitive(Primitive::Playhead, Vec::new(), Type::TIME, span)
            }
            "envelope" => {
                self.body.record(Effect::OwnEmitter, "`envelope`", span);
                Expr::primitive(Primitive::Envelope, Vec::new(), Type::NUMBER, span)
            }
            _ if builtins::exists(name) => {
                self.fail(span, format!("`{name}` is a function"), format!("call it: `{name}(…)`"))
            }
            _ => {
                let fix = self.unknown_value_fix(name, hint);
                self.report_unknown(name, span, "name", fix);
                Expr::error(span)
            }
        }
    }

    fn unknown_value_fix(&self, name: &str, hint: Option<&Type>) -> Option<String> {
        if matches!(name, "volume" | "pitch" | "pan") {
            return Some(format!(
                "it is a setting; write `{name}: …` at the top of the sound, and let that read a \
                 state"
            ));
        }
        self.nearest_value(name, hint).or_else(|| {
            let fix = "its `let` only holds inside the braces around it";
            self.body.was_bound(name).then(|| fix.into())
        })
    }

    /// Suggests a name, preferring the members of the enum that is expected.
    fn nearest_value(&self, name: &str, hint: Option<&Type>) -> Option<String> {
        if self.diagnostics.is_full() {
            return None;
        }
        let expected: Vec<&str> = match hint {
            Some(&Type::Enum(id)) => {
                self.declarations.members(id).iter().map(String::as_str).collect()
            }
            _ => Vec::new(),
        };
        let mut others = self.suggestions(|_| true);
        others.extend(self.body.local_names());
        others.extend(self.names.member_names());
        others.extend(builtins::FUNCTIONS.iter().map(|&(name, ..)| name));
        others.extend(BUILT_IN_VALUES);

        did_you_mean(name, expected.iter().copied())
            .or_else(|| did_you_mean(name, others))
            .or_else(|| nearest_or_all(name, expected))
    }

    pub fn item_value(&mut self, item: ItemId, span: Span) -> Expr {
        let name = &self.names.item(item).name.text;
        let fix = match self.use_item(item, span) {
            ItemKind::Error => return Expr::error(span),
            ItemKind::Constant(id) => {
                let ty = self.declarations.constant_type(id).clone();
                return self.typed(ExprKind::Constant(id), ty, span);
            }
            ItemKind::Variable(id) => return self.variable_value(id, None, span),
            ItemKind::Bucket(id) => return Expr::single(ExprKind::Bucket(id), Type::Bucket, span),
            ItemKind::Curve(id) => {
                return Expr::single(ExprKind::Curve(id), self.declarations.curve_type(id), span);
            }
            ItemKind::Sound(id, _) if self.declarations.role(id) == Role::Sound => {
                return self.sound_value(id, item, span);
            }
            ItemKind::Sound(..) => format!("a scene or test can run it with `play {name}`"),
            ItemKind::Enum(id) => {
                let first = &self.declarations.members(id)[0];
                format!("write one of its members, such as `{name}.{first}`")
            }
            ItemKind::Record(_) => format!("make one with `{name}(…)`"),
            ItemKind::Command(_) => format!("send it with `emit {name}(…)`"),
            ItemKind::Channel(_) => format!("a sound takes it with the setting `channel: {name}`"),
            ItemKind::Bus(id, ..) => return Expr::single(ExprKind::Bus(id), Type::Bus, span),
            ItemKind::Preset => format!("a sound gets it with the setting `preset: {name}`"),
            ItemKind::Function(_) => format!("call it: `{name}(…)`"),
        };
        self.fail(span, format!("`{name}` is {}, not a value", self.describe_item(item)), fix)
    }

    /// Reads a variable of `emitter`, or else of the voice's own emitter or of the world.
    pub fn variable_value(&mut self, id: VariableId, emitter: Option<Expr>, span: Span) -> Expr {
        if !self.declarations.variable(id).global && emitter.is_none() {
            self.body.record(Effect::OwnEmitter, "a variable that is not global", span);
        }
        let ty = self.declarations.variable_type(id).clone();
        self.typed(ExprKind::Variable(id, emitter.map(Box::new)), ty, span)
    }

    /// A sound that is held as a value is played with its defaults, so it must have them all.
    fn sound_value(&mut self, id: SoundId, item: ItemId, span: Span) -> Expr {
        if let DeclarationKind::Routine(routine) = &self.names.item(item).declaration.kind
            && let Some(param) = routine.params.iter().find(|param| param.default.is_none())
        {
            let message =
                format!("`{}` needs arguments, so it cannot be held as a value", routine.name.text);
            return self.fail(span, message, format!("give `{}` a default", param.name.text));
        }
        Expr::single(ExprKind::Sound(id), Type::Sound, span)
    }
}
