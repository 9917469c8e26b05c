//! All of a declaration but its statements.

use spirant_vm::{CommandId, ConstantId, FunctionId, RecordId, VariableId, limits, program};

use super::arguments::Parameter;
use super::items::{ItemId, Meaning};
use super::{Checker, Constant, Record, Signature};
use crate::hir::Expr;
use crate::syntax::ast::{self, DeclarationKind, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn resolve_header(&mut self, item: ItemId) {
        match (&self.items[item].declaration.kind, self.items[item].meaning) {
            (DeclarationKind::Record { name, fields }, Meaning::Record(id)) => {
                self.record(id, name, fields)
            }
            (DeclarationKind::Const { name, ty, value }, Meaning::Constant(id)) => {
                let value = self.initial_value(name, ty.as_ref(), value);
                self.define_constant(id, &value, "a constant");
            }
            (DeclarationKind::Variable(variable), Meaning::Variable(id)) => {
                self.variable(id, variable)
            }
            (DeclarationKind::Command { name, params }, Meaning::Command(id)) => {
                self.command(id, name, params)
            }
            (DeclarationKind::Curve { name, points }, Meaning::Curve(id)) => {
                self.curve(id, name, points)
            }
            (DeclarationKind::Bucket { name, entries }, Meaning::Bucket(id)) => {
                self.fill_bucket(id, entries, name.span)
            }
            (DeclarationKind::Routine(routine), Meaning::Function(id)) => {
                self.signature(id, routine)
            }
            (DeclarationKind::Routine(routine), Meaning::Sound(sound, id)) => {
                self.signature(id, routine);
                self.program.sounds[sound.index()].params =
                    exported(&self.signatures[id.index()].parameters);
            }
            _ => {}
        }
    }

    /// The value of a `const` or `let`, with the type that the name gets.
    pub(super) fn initial_value(
        &mut self,
        name: &Word,
        ty: Option<&ast::TypeName>,
        value: &ast::Expr,
    ) -> Expr {
        if let Some(ty) = ty {
            let entries = if let ast::ExprKind::Table(entries) = &value.kind {
                Some(entries.len().saturating_sub(1))
            } else {
                None
            };
            let ty = self.type_holding(ty, entries.filter(|&count| count > 0));
            let value = self.value_as(value, &ty, &format!("`{}`", name.text));
            return Expr { width: self.width(&ty), ty, ..value };
        }
        let value = self.value(value, None);
        if *value.ty.innermost() == Type::None {
            let fix = format!("give it a type, as in `{}: voice = none`", name.text);
            return self.error(
                value.span,
                format!("`none` does not say what `{}` is", name.text),
                fix,
            );
        }
        value
    }

    fn define_constant(&mut self, id: ConstantId, value: &Expr, what: &str) {
        let slots = self.evaluate(value, what);
        self.constants[id.index()] = Constant { ty: value.ty.clone(), has_value: slots.is_some() };
        let constant = &mut self.program.constants[id.index()];
        (constant.kind, constant.value) = (value.ty.kind(), slots.unwrap_or_default());
    }

    fn parameters(&mut self, params: &[ast::Param]) -> Vec<Parameter> {
        let mut seen = std::collections::HashMap::new();
        let mut parameters = Vec::new();
        for ast::Param { name, ty, default } in params {
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.declared_twice(name, first);
            }
            let ty = self.type_named(ty);
            let default = default.as_ref().map(|default| {
                let value = self.value_as(default, &ty, &format!("`{}`", name.text));
                let id = self.new_constant(format!("{}({})", self.body.owner, name.text));
                self.define_constant(id, &value, "a default");
                id
            });
            parameters.push(Parameter { name: name.text.clone(), span: name.span, ty, default });
        }
        parameters
    }

    fn record(&mut self, id: RecordId, name: &Word, fields: &[ast::Param]) {
        let mut fields = self.parameters(fields);
        let width = 1 + fields.iter().map(|field| self.width(&field.ty)).sum::<usize>();
        let depth = 1 + fields.iter().map(|field| self.depth(&field.ty)).max().unwrap_or(0);
        if !self.is_within_limits(width, depth, name.span) {
            fields.iter_mut().for_each(|field| field.ty = Type::Unknown);
        }
        self.program.records[id.index()].fields = exported(&fields);
        let width = 1 + fields.iter().map(|field| self.width(&field.ty)).sum::<usize>();
        self.records[id.index()] = Record { fields, width, depth };
    }

    fn command(&mut self, id: CommandId, name: &Word, params: &[ast::Param]) {
        let parameters = self.parameters(params);
        for (parameter, param) in parameters.iter().zip(params) {
            if matches!(
                parameter.ty,
                Type::Record(_) | Type::Table(..) | Type::Keyed(..) | Type::Voice
            ) {
                let message = format!("a command cannot carry {}", self.describe(&parameter.ty));
                self.error(param.ty.span, message, "send what the game needs as separate values");
            }
        }
        if params.len() > limits::EVENT_VALUES {
            let message = format!("a command carries at most {} values", limits::EVENT_VALUES);
            self.error(name.span, message, "split it into two commands");
        }
        self.program.commands[id.index()].params = exported(&parameters);
        self.commands[id.index()] = parameters;
    }

    fn signature(&mut self, id: FunctionId, routine: &ast::Routine) {
        let parameters = self.parameters(&routine.params);
        let result =
            routine.result.as_ref().map_or(Type::Nothing, |result| self.type_named(result));
        self.signatures[id.index()] = Signature { parameters, result };
    }

    fn variable(&mut self, id: VariableId, variable: &ast::Variable) {
        let (ty, name) = (self.type_named(&variable.ty), format!("`{}`", variable.name.text));
        if variable.input && *ty.innermost() == Type::Voice {
            self.error(variable.ty.span, "the game cannot write a voice", "make it a `state`");
        }
        let default = self.value_as(&variable.default, &ty, &name);
        let default = self.evaluate(&default, "a default").unwrap_or_default();
        let range = variable.range.as_ref().and_then(|(low, high)| {
            let span = low.span.to(high.span);
            if ty.innermost().unit().is_none() && ty != Type::Unknown {
                self.error(
                    span,
                    format!("only numbers have a range, and {name} is {}", self.describe(&ty)),
                    "remove the range",
                );
                return None;
            }
            let [low, high] = self.constant_range(
                low,
                Some(high),
                ty.innermost(),
                &format!("the range of {name}"),
            )?;
            let head = if let Type::Keyed(keys, _) = ty { keys.head() } else { 0 };
            if default.iter().skip(head).any(|value| !(low..=high).contains(value)) {
                let fix = format!("choose one in `{}`", self.written(span));
                self.error(
                    variable.default.span,
                    format!("the default of {name} is outside its range"),
                    fix,
                );
            }
            Some((low, high))
        });
        let entry = &mut self.program.variables[id.index()];
        (entry.kind, entry.default) = (ty.kind(), default);
        (entry.low, entry.high) = range.unwrap_or((f64::MIN, f64::MAX));
        self.variables[id.index()] = ty;
    }

    pub(super) fn lay_out_variables(&mut self) {
        let mut used = [0, 0];
        for item in 0..self.items.len() {
            let Meaning::Variable(id) = self.items[item].meaning else { continue };
            let variable = &mut self.program.variables[id.index()];
            let (limit, owner) = if variable.global {
                (limits::WORLD_SLOTS, "the world")
            } else {
                (limits::ROW_SLOTS, "an emitter")
            };
            let used = &mut used[usize::from(variable.global)];
            variable.slot = *used as u32;
            *used += variable.default.len();
            if *used > limit && variable.slot as usize <= limit {
                let message =
                    format!("with this, the variables of {owner} hold more than {limit} values");
                self.error(self.items[item].name.span, message, "use smaller tables");
            }
        }
    }
}

fn exported(parameters: &[Parameter]) -> Vec<program::Param> {
    let export = |parameter: &Parameter| program::Param {
        name: parameter.name.clone(),
        kind: parameter.ty.kind(),
        default: parameter.default,
    };
    parameters.iter().map(export).collect()
}
