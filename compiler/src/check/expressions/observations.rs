//! What only scenes and tests can ask: `played`, `emitted`, `latest` and `loudest`.

use spirant_vm::program::take;

use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    /// Records the observation, and returns its optional emitter as a list of operands.
    fn observed_emitter(
        &mut self,
        function: &'static str,
        emitter: Option<&&ast::Expr>,
        span: Span,
    ) -> Vec<Expr> {
        self.body.record(Effect::Game, function, span);
        self.optional_value_as(emitter.copied(), &Type::Emitter, function).into_iter().collect()
    }

    pub fn loudest(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        let operands = self.observed_emitter("`loudest`", args.first(), span);
        Expr::primitive(Primitive::Loudest, operands, Type::GAIN, span)
    }

    pub fn played(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        let mut operands = self.observed_emitter("`played`", args.get(1), span);
        if matches!(args[0].kind, ast::ExprKind::Text(_) | ast::ExprKind::Bucket(_)) {
            let fix = "put the takes in a named `bucket`, and play and count that";
            return self.fail(args[0].span, "this is a new bucket, which nothing has played", fix);
        }
        operands.insert(0, self.value_as(args[0], &Type::Bucket, "`played`"));
        Expr::primitive(Primitive::Played, operands, Type::Int, span)
    }

    pub fn emitted(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        let operands = self.observed_emitter("`emitted`", args.get(1), span);
        let Some(command) = self.expect_command(args[0]) else { return Expr::error(span) };
        Expr::primitive(Primitive::Emitted(command), operands, Type::Int, span)
    }

    pub fn latest(&mut self, args: &[&ast::Expr], field: Option<&Word>, span: Span) -> Expr {
        let operands = self.observed_emitter("`latest`", args.get(1), span);
        let Some(command) = self.expect_command(args[0]) else { return Expr::error(span) };
        let Some(field) = field else {
            let fix = "name its parameter after a dot: `latest(face).length`";
            return self.fail(span, "`latest` gives one argument at a time", fix);
        };

        let parameters = self.declarations.command_parameters(command);
        let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let Some(index) = names.iter().position(|name| *name == field.text) else {
            self.diagnostics.not_one_of(field, "the command has no", &names, None);
            return Expr::error(span);
        };
        let parameter = &parameters[index];
        self.index.add_reference(field.span, parameter.span);

        let latest = Primitive::Latest(command, index as u16);
        let argument = Expr::primitive(latest, operands, parameter.ty.clone(), span);
        if parameter.ty != Type::Take {
            return argument;
        }
        // A command carries only a take's recording, so the take's other slots are zero.
        let zeros = self.typed(ExprKind::Zeros, Type::Take, span);
        let pieces = vec![Piece::at(take::RECORDING, argument)];
        zeros.wrap(|zeros| ExprKind::Build { base: Some(zeros), pieces })
    }
}
