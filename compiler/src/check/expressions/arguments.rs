//! Matches arguments to parameters, for functions, sounds, commands and records alike.

use spirant_vm::suggest::listed;

use crate::check::state::Checker;
use crate::check::state::declarations::Parameter;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast::Argument;

impl Checker<'_> {
    pub fn default_of(&self, parameter: &Parameter, span: Span) -> Option<Expr> {
        Some(self.typed(ExprKind::Constant(parameter.default?), parameter.ty.clone(), span))
    }

    /// Returns, for each argument, the index of its parameter among `names`. Returns `None` if an
    /// argument has no parameter, or if a parameter that is not optional has no argument.
    pub fn match_arguments(
        &mut self,
        callee: &str,
        names: &[&str],
        is_optional: impl Fn(usize) -> bool,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Vec<usize>> {
        let diagnostic_count = self.diagnostics.count();
        let mut indices = Vec::new();
        let mut is_given = vec![false; names.len()];
        for (position, argument) in arguments.iter().enumerate() {
            let Some(index) = self.parameter_index(callee, names, arguments, position) else {
                continue;
            };
            if is_given[index] {
                let message = format!("`{}` is given twice", names[index]);
                self.diagnostics.error(argument.value.span, message, "remove one");
            }
            is_given[index] = true;
            indices.push(index);
        }
        if self.diagnostics.count() > diagnostic_count {
            return None;
        }

        let missing: Vec<&str> = (0..names.len())
            .filter(|&index| !is_given[index] && !is_optional(index))
            .map(|index| names[index])
            .collect();
        if !missing.is_empty() {
            let message = format!("`{callee}` needs {}", listed(missing.iter().copied(), "and"));
            self.report_missing(span, message, &format!("add `{}: …`", missing.join(": …, ")));
            return None;
        }
        Some(indices)
    }

    /// The index among `names` of the parameter for the argument at `position`.
    fn parameter_index(
        &mut self,
        callee: &str,
        names: &[&str],
        arguments: &[Argument],
        position: usize,
    ) -> Option<usize> {
        let Argument { name, value } = &arguments[position];
        if let Some(name) = name {
            let index = names.iter().position(|known| *known == name.text);
            if index.is_none() {
                self.diagnostics.not_one_of(name, &format!("`{callee}` has no"), names, None);
            }
            return index;
        }

        if position > 0 && arguments[position - 1].name.is_some() {
            let message = "after an argument with a name, all need one";
            self.diagnostics.error(value.span, message, "write `NAME: …`");
            return None;
        }
        // Only the first argument too many is reported.
        if position == names.len() {
            let message = if names.is_empty() {
                format!("`{callee}` takes nothing")
            } else {
                format!("`{callee}` takes only {}", listed(names.iter().copied(), "and"))
            };
            self.diagnostics.error(value.span, message, "remove this");
        }
        (position < names.len()).then_some(position)
    }

    /// Returns the index and the value of every parameter, in the order of evaluation: first the
    /// arguments as they are written, and then the defaults.
    pub fn argument_values(
        &mut self,
        callee: &str,
        parameters: &[Parameter],
        arguments: &[Argument],
        span: Span,
    ) -> Option<Vec<(usize, Expr)>> {
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let has_default = |index: usize| parameters[index].default.is_some();
        let Some(indices) = self.match_arguments(callee, &names, has_default, arguments, span)
        else {
            self.check_and_discard_all(arguments);
            return None;
        };

        let mut values = Vec::new();
        let mut is_given = vec![false; parameters.len()];
        for (index, argument) in indices.into_iter().zip(arguments) {
            let parameter = &parameters[index];
            if let Some(name) = &argument.name {
                self.index.add_reference(name.span, parameter.span);
            }
            let context = format!("`{}`", parameter.name);
            values.push((index, self.value_as(&argument.value, &parameter.ty, &context)));
            is_given[index] = true;
        }
        for (index, parameter) in parameters.iter().enumerate() {
            if !is_given[index]
                && let Some(default) = self.default_of(parameter, span)
            {
                values.push((index, default));
            }
        }
        Some(values)
    }

    /// Lays all the arguments out as one value, from slot `start` on.
    pub fn packed_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter],
        start: usize,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let Some(values) = self.argument_values(callee, parameters, arguments, span) else {
            return Expr::error(span);
        };
        let layout = self.declarations.layout(parameters, start);
        let pieces = values.into_iter().map(|(index, value)| Piece::at(layout[index].0, value));
        Expr::packed(pieces.collect(), start + self.declarations.total_width(parameters), span)
    }

    /// Checks arguments that have nowhere to go, only to report the errors in them.
    pub fn check_and_discard_all(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            self.check_and_discard(&argument.value);
        }
    }
}
