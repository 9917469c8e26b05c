//! Lists: their literals, their entries, and their conversion to longer ones.

use spirant_vm::limits;
use spirant_vm::program::Enum;

use crate::check::state::Checker;
use crate::check::types::conversions::is_subtype;
use crate::hir::{Expr, ExprKind, Piece, Primitive};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub fn list_type(&mut self, length: f64, entry: Type, span: Span) -> Type {
        if !(1.0..=limits::VALUE_SLOTS as f64).contains(&length) || length.fract() != 0.0 {
            let message = format!("a list cannot have {length} entries");
            let fix = format!("choose from 1 to {}", limits::VALUE_SLOTS);
            self.diagnostics.error(span, message, fix);
            return Type::Error;
        }
        let indices = self.declarations.intern_keys(Enum::of_indices(length as usize));
        self.enum_table_type(indices, entry, span)
    }

    pub fn list_literal(&mut self, entries: &[ast::Expr], hint: Option<&Type>, span: Span) -> Expr {
        let expected = hint.and_then(|hint| self.declarations.as_list(hint));
        let entry_hint = match hint {
            Some(Type::Error) => hint,
            _ => expected.map(|(_, entry)| entry),
        };
        if let Some((ty, (length, entry))) = hint.zip(expected) {
            let is_short = entries.len() < length && !entry.has_none();
            if is_short || entries.len() > length {
                let message =
                    format!("this list needs {length} entries, and has {}", entries.len());
                let fix = "only a list of what can be `none` may be left short";
                return self.fail_with(span, message, is_short.then(|| fix.into()));
            }
            if entries.is_empty() {
                return self.filled_with_none(None, ty, span);
            }
        }

        let exprs: Vec<_> = entries.iter().collect();
        let values = self.sibling_values(&exprs, entry_hint, &mut Self::value);
        let (values, entry_type) = self.unify(values, entry_hint, "this list");
        let ty = self.list_type(values.len() as f64, entry_type, span);
        let list = self.typed(Expr::row(values, span).kind, ty, span);
        match hint {
            Some(ty) => self.lengthened(list, ty),
            None => list,
        }
    }

    /// Makes a list as long as those of the type `ty`, if its entries can be `none`. Any other
    /// value is returned as it is.
    pub fn lengthened(&mut self, value: Expr, ty: &Type) -> Expr {
        match self.declarations.as_list(&value.ty).zip(self.declarations.as_list(ty)) {
            Some(((own_length, own_entry), (length, entry)))
                if own_length < length && entry.has_none() && is_subtype(own_entry, entry) =>
            {
                let span = value.span;
                self.filled_with_none(Some(value), ty, span)
            }
            _ => value,
        }
    }

    /// Makes a list of the type `ty` that begins with `beginning`.
    fn filled_with_none(&mut self, beginning: Option<Expr>, ty: &Type, span: Span) -> Expr {
        let Type::Table(_, entry) = ty else { return Expr::error(span) };
        let none = self.none_of(entry, span);
        let filled = beginning.as_ref().map_or(0, |list| list.width);
        let rest = (filled..self.declarations.width(ty)).step_by(none.width);

        let mut pieces = Vec::from_iter(beginning.map(|list| Piece::at(0, list)));
        pieces.push(Piece::at_each(rest, none));
        self.typed(ExprKind::Build { base: None, pieces }, ty.clone(), span)
    }

    /// Checks the index of one of `count` entries. If only the running script can tell whether
    /// there is such an entry, it faults when there is not.
    pub fn index_among(&mut self, expr: &ast::Expr, count: Expr) -> Expr {
        let index = self.value_as(expr, &Type::Int, "an index");
        if let Some((number, count)) = self.known_number(&index).zip(self.known_number(&count)) {
            if !(0.0..count).contains(&number) {
                let fix = format!("the entries count from 0 to {}", count - 1.0);
                return self.fail(expr.span, format!("there is no entry {number}"), fix);
            }
            if matches!(index.kind, ExprKind::Number(_)) {
                return index;
            }
        }
        if index.is_error() {
            return index;
        }
        Expr::primitive(Primitive::CheckIndex, vec![index, count], Type::Int, expr.span)
    }
}
