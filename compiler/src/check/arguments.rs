//! Matches arguments to parameters, for functions, sounds, commands and records alike.

use spirant_vm::ConstantId;
use spirant_vm::suggest::listed;

use super::Checker;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast::{self, Argument};
use crate::types::Type;

/// A record's field too.
#[derive(Clone)]
pub(super) struct Parameter {
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub default: Option<ConstantId>,
}

impl Checker<'_> {
    /// Each parameter with its first slot.
    pub(super) fn laid_out<'p>(
        &self,
        parameters: &'p [Parameter],
        first: usize,
    ) -> impl Iterator<Item = (usize, &'p Parameter)> {
        parameters.iter().scan(first, |next, parameter| {
            Some((std::mem::replace(next, *next + self.width(&parameter.ty)), parameter))
        })
    }

    pub(super) fn default_of(&self, parameter: &Parameter, span: Span) -> Option<Expr> {
        Some(self.typed(ExprKind::Constant(parameter.default?), parameter.ty.clone(), span))
    }

    /// For each argument as written, the index of its parameter. `None` after an error, unless the error
    /// is only that one without a default (those not in `optional`) is missing.
    pub(super) fn match_arguments(
        &mut self,
        callee: &str,
        names: &[&str],
        is_optional: impl Fn(usize) -> bool,
        arguments: &[Argument],
        span: Span,
    ) -> Option<Vec<usize>> {
        let errors = self.diagnostics.len();
        let (mut indices, mut is_given) = (Vec::new(), vec![false; names.len()]);
        for (position, Argument { name, value }) in arguments.iter().enumerate() {
            let index = match name {
                Some(name) => names.iter().position(|known| *known == name.text).or_else(|| {
                    self.not_one_of(name, &format!("`{callee}` has no"), names, None);
                    None
                }),
                None if position > 0 && arguments[position - 1].name.is_some() => {
                    self.error(
                        value.span,
                        "after an argument with a name, all need one",
                        "write `NAME: …`",
                    );
                    None
                }
                None if position == names.len() => {
                    let takes = if names.is_empty() {
                        "nothing".into()
                    } else {
                        format!("only {}", listed(names.iter().copied(), "and"))
                    };
                    self.error(value.span, format!("`{callee}` takes {takes}"), "remove this");
                    None
                }
                None => Some(position).filter(|&position| position < names.len()),
            };
            let Some(index) = index else { continue };
            if std::mem::replace(&mut is_given[index], true) {
                self.error(value.span, format!("`{}` is given twice", names[index]), "remove one");
            }
            indices.push(index);
        }
        let missing: Vec<&str> = (0..names.len())
            .filter(|&index| !is_given[index] && !is_optional(index))
            .map(|index| names[index])
            .collect();
        if self.diagnostics.len() == errors && !missing.is_empty() {
            self.absence(
                span,
                format!("`{callee}` needs {}", listed(missing.iter().copied(), "and")),
                format!("add `{}: …`", missing.join(": …, ")),
            );
        }
        (self.diagnostics.len() == errors && missing.is_empty()).then_some(indices)
    }

    /// Every parameter's value with its index, in the order they are worked out: as written, then defaults.
    pub(super) fn arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter],
        arguments: &[Argument],
        span: Span,
    ) -> Option<Vec<(usize, Expr)>> {
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let Some(indices) = self.match_arguments(
            callee,
            &names,
            |index| parameters[index].default.is_some(),
            arguments,
            span,
        ) else {
            self.skim(arguments);
            return None;
        };
        let (mut values, mut left): (Vec<_>, Vec<_>) =
            (Vec::new(), parameters.iter().map(Some).collect());
        for (index, argument) in indices.into_iter().zip(arguments) {
            let Parameter { name, ty, span, .. } = left[index].take()?;
            argument.name.iter().for_each(|written| self.refer(written.span, *span));
            values.push((index, self.value_as(&argument.value, ty, &format!("`{name}`"))));
        }
        values.extend(
            left.iter()
                .enumerate()
                .filter_map(|(index, &left)| Some((index, self.default_of(left?, span)?))),
        );
        Some(values)
    }

    /// All the arguments as one value, from slot `first` on.
    pub(super) fn packed_arguments(
        &mut self,
        callee: &str,
        parameters: &[Parameter],
        first: usize,
        arguments: &[Argument],
        span: Span,
    ) -> Expr {
        let Some(values) = self.arguments(callee, parameters, arguments, span) else {
            return Expr::broken(span);
        };
        let offsets: Vec<usize> =
            self.laid_out(parameters, first).map(|(offset, _)| offset).collect();
        let width =
            first + parameters.iter().map(|parameter| self.width(&parameter.ty)).sum::<usize>();
        let pieces =
            values.into_iter().map(|(index, value)| Piece::at(offsets[index], value)).collect();
        Expr { kind: ExprKind::Build { base: None, pieces }, ty: Type::Nothing, width, span }
    }

    /// Checks arguments that have nowhere to go, for the errors in them.
    pub(super) fn skim(&mut self, arguments: &[Argument]) {
        for Argument { value, .. } in arguments {
            self.skim_value(value);
        }
    }

    pub(super) fn skim_value(&mut self, value: &ast::Expr) {
        if !matches!(value.kind, ast::ExprKind::Text(_)) {
            self.value(value, Some(&Type::Unknown));
        }
    }
}
