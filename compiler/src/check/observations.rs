//! What only scenes and tests can ask: `played`, `emitted`, `latest` and `loudest`.

use spirant_vm::CommandId;

use super::Checker;
use super::builtins::primitive;
use super::effects::{Deed, Effect};
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn observation(
        &mut self,
        name: &str,
        given: &[&ast::Expr],
        field: Option<&Word>,
        span: Span,
    ) -> Expr {
        let known = ["`played`", "`emitted`", "`latest`", "`loudest`"];
        let word = known.into_iter().find(|word| word.contains(name)).unwrap_or_default();
        self.note(Deed::Has(Effect::Game, word), span);
        let on = Vec::from_iter(
            given
                .get(usize::from(name != "loudest"))
                .map(|on| self.value_as(on, &Type::Emitter, word)),
        );
        match name {
            "loudest" => primitive(Primitive::Loudest, on, Type::GAIN, span),
            "played"
                if matches!(given[0].kind, ast::ExprKind::Text(_) | ast::ExprKind::Bucket(_)) =>
            {
                self.error(
                    given[0].span,
                    "this is a new bucket, which nothing has played",
                    "put the takes in a named `bucket`, and play and count that",
                )
            }
            "played" => {
                let bucket = self.value_as(given[0], &Type::Bucket, word);
                primitive(
                    Primitive::Played,
                    [bucket].into_iter().chain(on).collect(),
                    Type::Int,
                    span,
                )
            }
            _ => match (self.command_named(given[0]), field) {
                (None, _) => Expr::broken(span),
                (Some(id), _) if name == "emitted" => {
                    primitive(Primitive::Emitted(id), on, Type::Int, span)
                }
                (Some(id), Some(field)) => self.latest(id, field, on, span),
                (Some(_), None) => self.error(
                    span,
                    "`latest` gives one argument at a time",
                    "name its parameter after a dot: `latest(face).length`",
                ),
            },
        }
    }

    fn latest(&mut self, command: CommandId, field: &Word, on: Vec<Expr>, span: Span) -> Expr {
        let parameters = self.commands[command.index()].clone();
        let Some(index) = parameters.iter().position(|parameter| parameter.name == field.text)
        else {
            self.not_one_of(
                field,
                "the command has no",
                &Vec::from_iter(parameters.iter().map(|parameter| parameter.name.as_str())),
                None,
            );
            return Expr::broken(span);
        };
        self.refer(field.span, parameters[index].span);
        let ty = parameters[index].ty.clone();
        let argument = primitive(Primitive::Latest(command, index as u16), on, ty.clone(), span);
        if ty != Type::Take {
            return argument;
        }
        // A command carries only a take's recording.
        let plain = self.typed(ExprKind::Zeros, Type::Take, span);
        self.typed(
            ExprKind::Build { base: Some(plain.into()), pieces: vec![Piece::at(0, argument)] },
            ty,
            span,
        )
    }
}
