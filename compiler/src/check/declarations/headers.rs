//! Resolves headers, each after those that it needs. A header is all of a declaration but its
//! statements: its types, parameters, defaults and constant values.

use std::collections::HashMap;

use spirant_vm::{CommandId, ConstantId, RecordId, VariableId, limits};

use crate::check::state::Checker;
use crate::check::state::body::{Body, Context};
use crate::check::state::declarations::{Parameter, RECORD_FIELDS_START, Signature};
use crate::check::state::header_progress::{HeaderProgress, Progress};
use crate::check::state::item::{ItemId, ItemKind};
use crate::hir::Expr;
use crate::syntax::ast::{self, DeclarationKind, Word};
use crate::types::Type;

impl Checker<'_> {
    /// A header that turns out to need others is rolled back, and tried again after them. Recursing
    /// into them instead would let a long chain of constants overflow the stack.
    pub fn resolve_headers(&mut self) {
        let item_count = self.names.items().len();
        self.headers = HeaderProgress::new(item_count);

        let mut stack: Vec<ItemId> = (0..item_count).rev().collect();
        while let Some(&item) = stack.last() {
            if self.headers.of(item) == Progress::Resolved {
                stack.pop();
                continue;
            }
            let diagnostic_count = self.diagnostics.count();
            let checkpoint = self.declarations.checkpoint();
            let stand_in_seconds = self.assets.stand_in_seconds();

            self.headers.start(item);
            self.enter_item(item, Context::Header);
            self.resolve_header(item);

            if let Err(blockers) = self.headers.finish(item) {
                self.diagnostics.roll_back(diagnostic_count);
                self.declarations.roll_back(&checkpoint);
                self.assets.roll_back_stand_in_seconds(stand_in_seconds);
                stack.extend(blockers);
            }
        }
        self.lay_out_variables();
    }

    /// Begins to check an item. Its names are looked up from the file in which it is written.
    pub fn enter_item(&mut self, item: ItemId, context: Context) {
        let item = self.names.item(item);
        self.body = Body::new(item, self.project.module_of(item.name.span), context);
    }

    fn resolve_header(&mut self, item: ItemId) {
        let declaration = self.names.item(item).declaration;
        match (&declaration.kind, self.names.kind(item)) {
            (DeclarationKind::Record { name, fields }, ItemKind::Record(id)) => {
                self.define_record(id, name, fields);
            }
            (DeclarationKind::Const { name, ty, value }, ItemKind::Constant(id)) => {
                let value = self.initial_value(name, ty.as_ref(), value);
                self.define_constant(id, &value, "a constant");
            }
            (DeclarationKind::Variable(variable), ItemKind::Variable(id)) => {
                self.define_variable(id, variable);
            }
            (DeclarationKind::Command { name, params }, ItemKind::Command(id)) => {
                self.define_command(id, name, params);
            }
            (DeclarationKind::Curve { name, points }, ItemKind::Curve(id)) => {
                self.define_curve(id, name, points);
            }
            (DeclarationKind::Bucket { name, entries }, ItemKind::Bucket(id)) => {
                self.define_bucket(id, entries, name.span);
            }
            (DeclarationKind::Routine(routine), ItemKind::Function(id)) => {
                let signature = self.signature(routine);
                self.declarations.define_function(id, signature);
            }
            (DeclarationKind::Routine(routine), ItemKind::Sound(id, _)) => {
                let signature = self.signature(routine);
                self.declarations.define_sound(id, signature);
            }
            _ => {}
        }
    }

    /// Checks the value of a `const` or a `let`. The result has the type that the name gets.
    pub fn initial_value(
        &mut self,
        name: &Word,
        annotation: Option<&ast::TypeName>,
        value: &ast::Expr,
    ) -> Expr {
        if let Some(annotation) = annotation {
            // A table's capacity defaults to the number of its entries other than `_`.
            let default_capacity = match &value.kind {
                ast::ExprKind::Table(entries) if entries.len() > 1 => Some(entries.len() - 1),
                _ => None,
            };
            let ty = self.annotated_type(annotation, default_capacity);
            let value = self.value_as(value, &ty, &name.quoted());
            return self.typed(value.kind, ty, value.span);
        }

        let value = self.value(value, None);
        if *value.ty.innermost() == Type::None {
            let message = format!("`none` does not say what `{}` is", name.text);
            let fix = format!("give it a type, as in `{}: voice = none`", name.text);
            return self.fail(value.span, message, fix);
        }
        value
    }

    fn define_constant(&mut self, id: ConstantId, value: &Expr, context: &str) {
        let slots = self.evaluate(value, context);
        self.declarations.define_constant(id, &value.ty, slots);
    }

    /// Checks parameters or fields. Each default becomes a constant of its own.
    fn parameters(&mut self, params: &[ast::Param]) -> Vec<Parameter> {
        let mut seen = HashMap::new();
        let mut parameters = Vec::new();
        for param in params {
            let name = &param.name;
            if let Some(first) = seen.insert(&name.text, name.span) {
                self.diagnostics.declared_twice(name, first);
            }
            let ty = self.annotated_type(&param.ty, None);

            let mut default = None;
            if let Some(value) = &param.default {
                let value = self.value_as(value, &ty, &name.quoted());
                let constant_name = format!("{}({})", self.body.owner(), name.text);
                let id = self.declarations.add_constant(constant_name);
                self.define_constant(id, &value, "a default");
                default = Some(id);
            }
            parameters.push(Parameter { name: name.text.clone(), span: name.span, ty, default });
        }
        parameters
    }

    fn define_record(&mut self, id: RecordId, name: &Word, fields: &[ast::Param]) {
        let mut fields = self.parameters(fields);
        let width = RECORD_FIELDS_START + self.declarations.total_width(&fields);
        let field_depths = fields.iter().map(|field| self.declarations.depth(&field.ty));
        let depth = 1 + field_depths.max().unwrap_or(0);
        if !self.check_size(width, depth, name.span) {
            for field in &mut fields {
                field.ty = Type::Error;
            }
        }
        self.declarations.define_record(id, fields, depth);
    }

    fn define_command(&mut self, id: CommandId, name: &Word, params: &[ast::Param]) {
        let parameters = self.parameters(params);
        for (parameter, param) in parameters.iter().zip(params) {
            if parameter.ty.is_record_or_table() || parameter.ty == Type::Voice {
                let message = format!("a command cannot carry {}", self.describe(&parameter.ty));
                let fix = "send what the game needs as separate values";
                self.diagnostics.error(param.ty.span, message, fix);
            }
        }
        if params.len() > limits::EVENT_VALUES {
            let message = format!("a command carries at most {} values", limits::EVENT_VALUES);
            self.diagnostics.error(name.span, message, "split it into two commands");
        }
        self.declarations.define_command(id, parameters);
    }

    fn signature(&mut self, routine: &ast::Routine) -> Signature {
        let parameters = self.parameters(&routine.params);
        let result = match &routine.result {
            Some(result) => self.annotated_type(result, None),
            None => Type::Nothing,
        };
        Signature { parameters, result }
    }

    fn define_variable(&mut self, id: VariableId, variable: &ast::Variable) {
        let ty = self.annotated_type(&variable.ty, None);
        if variable.input && *ty.innermost() == Type::Voice {
            let message = "the game cannot write a voice";
            self.diagnostics.error(variable.ty.span, message, "make it a `state`");
        }
        let default = self.value_as(&variable.default, &ty, &variable.name.quoted());
        let default = self.evaluate(&default, "a default").unwrap_or_default();
        let range = self.variable_range(variable, &ty, &default);
        self.declarations.define_variable(id, ty, default, range);
    }

    /// Checks a variable's `in low..high`, and that the default lies within it.
    fn variable_range(
        &mut self,
        variable: &ast::Variable,
        ty: &Type,
        default: &[f64],
    ) -> Option<[f64; 2]> {
        let (low, high) = variable.range.as_ref()?;
        let span = low.span.to(high.span);
        let name = variable.name.quoted();
        if ty.innermost().unit().is_none() && *ty != Type::Error {
            let message = format!("only numbers have a range, and {name} is {}", self.describe(ty));
            self.diagnostics.error(span, message, "remove the range");
            return None;
        }

        let context = format!("the range of {name}");
        let [low, high] = self.constant_range(low, Some(high), ty.innermost(), &context)?;
        let first_entry = if let Type::Keyed(keys, _) = ty { keys.head() } else { 0 };
        if default.iter().skip(first_entry).any(|value| !(low..=high).contains(value)) {
            let message = format!("the default of {name} is outside its range");
            let fix = format!("choose one in `{}`", self.snippet(span));
            self.diagnostics.error(variable.default.span, message, fix);
        }
        Some([low, high])
    }

    /// Gives each variable its slots among the world's, or among each emitter's.
    fn lay_out_variables(&mut self) {
        let mut world_slots = 0;
        let mut emitter_slots = 0;
        for item in self.names.items() {
            let ItemKind::Variable(id) = item.kind else { continue };
            let variable = self.declarations.variable(id);
            let (used, limit, owner) = if variable.global {
                (&mut world_slots, limits::WORLD_SLOTS, "the world")
            } else {
                (&mut emitter_slots, limits::ROW_SLOTS, "an emitter")
            };
            let slot = *used;
            *used += variable.default.len();
            self.declarations.set_variable_slot(id, slot);

            // Only the variable that crosses the limit is reported.
            if slot <= limit && *used > limit {
                let message =
                    format!("with this, the variables of {owner} hold more than {limit} values");
                self.diagnostics.error(item.name.span, message, "use smaller tables");
            }
        }
    }
}
