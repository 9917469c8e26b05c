//! The statements by which scenes and tests do the game's part.

use spirant_vm::LanguageId;
use spirant_vm::program::folded_language;

use crate::check::state::Checker;
use crate::hir::{Expr, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, Word};
use crate::types::Type;

impl Checker<'_> {
    pub fn pause(&mut self, bus: &ast::Expr, is_paused: bool, span: Span) -> StatementKind {
        let keyword = if is_paused { "`pause`" } else { "`resume`" };
        self.body.record_game_change(keyword, span);
        StatementKind::Pause { bus: self.bus_value(bus, keyword), is_paused }
    }

    pub fn language(&mut self, name: &Word, span: Span) -> Option<StatementKind> {
        self.body.record_game_change("`language`", span);
        let languages = self.project.localisation.languages();
        let is_meant = |spelling: &String| folded_language(spelling) == folded_language(&name.text);
        let position = languages.iter().position(|own| is_meant(&own.name));
        let position = position
            .or_else(|| languages.iter().position(|own| own.spellings.iter().any(is_meant)));

        if position.is_none() {
            let known: Vec<&str> = languages.iter().map(|own| own.name.as_str()).collect();
            let fix = "languages are the columns of a table: `strings \"lines.csv\"`";
            let fix = known.is_empty().then(|| fix.into());
            self.diagnostics.not_one_of(name, "the project has no language", &known, fix);
        }
        Some(StatementKind::Language(LanguageId(position? as u32)))
    }

    /// `facing` is empty if the statement has none.
    pub fn move_statement(
        &mut self,
        moved: &ast::Expr,
        to: &[ast::Expr],
        facing: &[ast::Expr],
        over: Option<&ast::Expr>,
        span: Span,
    ) -> StatementKind {
        self.body.record_game_change("`move`", span);
        let is_listener =
            moved.as_name() == Some("listener") && self.body.local("listener").is_none();
        let emitter =
            if is_listener { None } else { Some(self.value_as(moved, &Type::Emitter, "`move`")) };

        let mut operands = Vec::new();
        let mut add = |expr: Option<&ast::Expr>, ty: Type| {
            let value = self.optional_value_as(expr, &ty, "`move`");
            operands.push(value.unwrap_or_else(|| Expr::number(0.0, ty, span)));
        };
        for axis in 0..3 {
            add(to.get(axis), Type::NUMBER);
        }
        add(over, Type::TIME);
        for axis in 0..3 {
            add(facing.get(axis), Type::NUMBER);
        }
        StatementKind::Move { emitter, operands: Expr::row(operands, span) }
    }
}
