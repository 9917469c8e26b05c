//! Tables keyed by ints or emitters: their types, how they are written out, and `for` over their keys.

use spirant_vm::limits;
use spirant_vm::program::Keys;

use super::Checker;
use super::items::Meaning;
use crate::hir::{Compared, Expr, ExprKind, Piece, Statement, StatementKind};
use crate::source::Span;
use crate::syntax::ast::{self, TypeName, Word};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn keyed_type_named(
        &mut self,
        written: &TypeName,
        are_emitters: bool,
        entry: Type,
        entries: Option<usize>,
    ) -> Type {
        let capacity = match (&written.capacity, entries) {
            (Some(capacity), _) => self.constant(capacity, &Type::Int, "a capacity"),
            (None, Some(entries)) => Some(entries as f64),
            (None, None) => {
                let fix =
                    format!("write `{}; 16]`", self.written(written.span).trim_end_matches(']'));
                return self.error(written.span, "this table needs a capacity", fix).ty;
            }
        };
        capacity.map_or(Type::Unknown, |capacity| {
            self.keyed_type(are_emitters, capacity, entry, written.span)
        })
    }

    fn keyed_type(&mut self, are_emitters: bool, capacity: f64, entry: Type, span: Span) -> Type {
        let most = (limits::VALUE_SLOTS.saturating_sub(self.width(&entry))
            / (2 + self.width(&entry))) as f64;
        if entry == Type::Unknown {
            return entry;
        } else if !(1.0..=most).contains(&capacity) {
            return self
                .error(
                    span,
                    format!("this table cannot hold {capacity} keys"),
                    format!("choose from 1 to {most}"),
                )
                .ty;
        }
        let table = Type::Keyed(Keys { are_emitters, capacity: capacity as u16 }, entry.into());
        if self.is_within_limits(self.width(&table), self.depth(&table), span) {
            table
        } else {
            Type::Unknown
        }
    }

    pub(super) fn has_keyed_table(&self, ty: &Type) -> bool {
        match ty {
            Type::Record(id) => {
                self.records[id.index()].fields.iter().any(|field| self.has_keyed_table(&field.ty))
            }
            Type::Table(_, entry) => self.has_keyed_table(entry),
            _ => matches!(ty, Type::Keyed(..)),
        }
    }

    /// Without a hint, it has room for just the keys that are written.
    pub(super) fn keyed_table(
        &mut self,
        entries: &[(Option<ast::Expr>, ast::Expr)],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let entry_hint = if let Some(Type::Keyed(_, entry)) = hint { Some(&**entry) } else { None };
        let values = self.alike(
            &Vec::from_iter(entries.iter().map(|(_, value)| value)),
            entry_hint,
            &mut Self::value,
        );
        let (values, entry) = self.unify(values, entry_hint, "this table");
        let (are_emitters, capacity) = match hint {
            Some(Type::Keyed(keys, _)) => (keys.are_emitters, keys.count()),
            _ => (false, entries.iter().filter(|(key, _)| key.is_some()).count()),
        };
        let ty = self.keyed_type(are_emitters, capacity as f64, entry.clone(), span);
        let (Type::Keyed(keys, _), Some(given)) =
            (&ty, self.written_keys(entries, are_emitters, capacity, span))
        else {
            return Expr::broken(span);
        };
        let (count, width, number) =
            (given.iter().flatten().count(), self.width(&entry), |value| {
                Expr::number(value, Type::Int, span)
            });
        let filled = |value, offsets: Vec<usize>| Piece { value, offsets, adds: false };
        let mut pieces = vec![
            filled(number(Keys::VACANT), (count..capacity).collect()),
            filled(number(0.0), (capacity + count..keys.head()).collect()),
        ];
        let (mut index, offset) = (0, |index: usize| keys.head() + index * width);
        for (key, value) in given.into_iter().zip(values) {
            let Some(key) = key else {
                pieces.push(filled(value, (count..=capacity).map(offset).collect()));
                continue;
            };
            let stamp = number(index as f64 + 1.0);
            pieces.extend([
                Piece::at(index, number(key)),
                Piece::at(capacity + index, stamp),
                Piece::at(offset(index), value),
            ]);
            index += 1;
        }
        self.typed(ExprKind::Build { base: None, pieces }, ty, span)
    }

    /// `None` among them is `_`.
    fn written_keys(
        &mut self,
        entries: &[(Option<ast::Expr>, ast::Expr)],
        are_emitters: bool,
        capacity: usize,
        span: Span,
    ) -> Option<Vec<Option<f64>>> {
        let mut keys = Vec::new();
        for (written, value) in entries {
            let key = match written {
                Some(key) if are_emitters => {
                    self.error(
                        key.span,
                        "emitters are only known while playing",
                        "begin with `[_: …]`, and write each entry",
                    );
                    return None;
                }
                Some(key) => Some(self.constant(key, &Type::Int, "a table's key")?),
                None => None,
            };
            if keys.contains(&key) {
                self.error(
                    written.as_ref().unwrap_or(value).span,
                    "the table has this entry already",
                    "remove one",
                );
                return None;
            }
            keys.push(key);
        }
        match (keys.contains(&None), keys.len()) {
            (false, _) => self.error(span, "this table has no entry for other keys", "add `_: …`"),
            (_, count) if count > capacity + 1 => self.error(
                span,
                format!("this table has {} keys, and room for {capacity}", count - 1),
                "raise its capacity",
            ),
            _ => return Some(keys),
        };
        None
    }

    /// The path as a value, if it begins with a local, a variable or a constant.
    pub(super) fn value_at(&self, path: &[Word]) -> Option<ast::Expr> {
        let is_value = |path| {
            self.item_at(path).is_some_and(|item| {
                matches!(self.items[item].meaning, Meaning::Variable(_) | Meaning::Constant(_))
            })
        };
        let first = ast::Expr {
            kind: ast::ExprKind::Name(path[0].text.clone()),
            span: path[0].span,
            height: 1,
        };
        let field = |whole: ast::Expr, name: &Word| ast::Expr {
            span: whole.span.to(name.span),
            height: whole.height + 1,
            kind: ast::ExprKind::Field(whole.into(), name.clone()),
        };
        let has_value = self.body.local(&path[0].text).is_some()
            || is_value(&path[..1])
            || is_value(&path[..path.len().min(2)]);
        (has_value && path.len() <= limits::TYPE_DEPTH).then(|| path[1..].iter().fold(first, field))
    }

    /// Each pass looks at the table as it is by then.
    pub(super) fn for_keys(
        &mut self,
        name: &Word,
        written: &ast::Expr,
        body: &ast::Block,
        span: Span,
    ) -> StatementKind {
        let keys = match self.value(written, None).ty {
            Type::Keyed(keys, _) => Some(keys),
            Type::Unknown => None,
            other => {
                let message = format!(
                    "`for` goes through an enum's members or the keys of a table of ints or emitters, and this is {}",
                    self.describe(&other)
                );
                self.error(written.span, message, "name the enum, or to count, write `repeat N`");
                None
            }
        };
        self.scoped(|checker| {
            let (counter, ty) =
                (checker.keep(&Type::Int), keys.map_or(Type::Unknown, Type::of_keys));
            let whole = keys.map_or(Expr::broken(span), |_| checker.value(written, None));
            let (key, statement) = (checker.bind(name, &ty, true), |kind| Statement { kind, span });
            let held = ExprKind::Part {
                whole: whole.into(),
                offset: 0,
                key: Some(counter.read(span).into()),
            };
            // A removed emitter equals a vacant key, since both are compared as `none`.
            let compared = vec![Compared { offset: 0, is_emitter: ty == Type::Emitter }];
            let is_vacant = ExprKind::Same(
                key.read(span).into(),
                Expr::number(Keys::VACANT, ty.clone(), span).into(),
                compared,
            );
            let skip = (
                Expr::single(is_vacant, Type::Bool, span),
                vec![statement(StatementKind::Continue)],
            );
            let opening = [
                StatementKind::Let(key.id, Expr::single(held, ty, span)),
                StatementKind::If(vec![skip], Vec::new()),
            ];
            let count = Expr::number(keys.map_or(0, Keys::count) as f64, Type::Int, span);
            checker.counted_loop(&counter, count, opening.map(statement).into(), body, span)
        })
    }
}
