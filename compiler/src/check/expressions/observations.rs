//! What only scenes and tests can ask: `played`, `emitted`, `latest`, `shown` and `loudest`.

use spirant_vm::LanguageId;
use spirant_vm::program::{Translation, take};
use spirant_vm::suggest::did_you_mean;

use crate::check::state::Checker;
use crate::check::state::effect_log::Effect;
use crate::diagnostic::Diagnostic;
use crate::hir::{Expr, ExprKind, Operator, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

/// Each key and language adds a step to the sum that `shown` becomes.
const MAX_SUBTITLES_OF_TEXT: usize = 100;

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
        let what = match self.use_sound(args[0]) {
            Some((id, _)) => Expr::single(ExprKind::Sound(id), Type::Sound, args[0].span),
            None => self.value(args[0], Some(&Type::Bucket)),
        };
        if what.ty == Type::Sound {
            operands.insert(0, what);
            return Expr::primitive(Primitive::SoundsPlayed, operands, Type::Int, span);
        }
        operands.insert(0, self.convert(what, &Type::Bucket, "`played`"));
        Expr::primitive(Primitive::Played, operands, Type::Int, span)
    }

    /// Counts the subtitles and captions that have a key, or else those that read as a text.
    pub fn shown(&mut self, args: &[&ast::Expr], span: Span) -> Expr {
        let on = self.observed_emitter("`shown`", args.get(1), span).pop();
        let (ast::ExprKind::Name(text) | ast::ExprKind::Text(text)) = &args[0].kind else {
            let message = "`shown` needs a subtitle's key, or its text in quotes";
            return self.fail(args[0].span, message, "write `shown(\"Hello\")`");
        };
        let emitter = self.temporary(&Type::Emitter);
        let mut total = Expr::int(0.0, span);
        for (key, language) in self.subtitles_meant(text, args[0].span) {
            let key = self.assets.intern_text(&key);
            let operands = on.iter().map(|_| emitter.read(span)).collect();
            let count = Expr::primitive(Primitive::Shown(key, language), operands, Type::Int, span);
            total = Expr::binary(Operator::Add, total, count, Type::Int, span);
        }
        match on {
            Some(on) => emitter.let_in(on, total),
            None => total,
        }
    }

    fn subtitles_meant(&mut self, text: &str, span: Span) -> Vec<(String, Option<LanguageId>)> {
        let localisation = &self.project.localisation;
        let languages = (0..localisation.languages().len() as u32).map(LanguageId);
        let mut meant = Vec::new();
        for row in localisation.translations().iter().filter(|_| !localisation.has_key(text)) {
            let reading = languages.clone().filter(|&it| row.text_in(it) == Some(text));
            meant.extend(reading.map(|language| (row.key().to_string(), Some(language))));
        }
        if meant.len() > MAX_SUBTITLES_OF_TEXT {
            let message = format!("more than {MAX_SUBTITLES_OF_TEXT} subtitles have this text");
            self.diagnostics.error(span, message, "name a key");
            meant.clear();
        } else if meant.is_empty() && languages.len() > 0 && !localisation.has_key(text) {
            let message = "this is neither a key nor a text of the strings table";
            let fix = did_you_mean(text, localisation.translations().iter().map(Translation::key));
            self.diagnostics.push(Diagnostic::warning(span, message).maybe_fix(fix));
        }
        if meant.is_empty() { vec![(text.into(), None)] } else { meant }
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
