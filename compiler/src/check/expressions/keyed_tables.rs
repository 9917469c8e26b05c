//! Table literals that are keyed by ints or emitters.
//!
//! Such a table holds its keys, then a stamp for each key that tells how recently it was written,
//! then an entry for each key, and last the entry for all other keys.

use spirant_vm::program::Keys;

use crate::check::state::Checker;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast::TableEntry;
use crate::types::Type;

impl Checker<'_> {
    /// Without a hint, the table has room for just the keys that are written.
    pub fn keyed_table(&mut self, entries: &[TableEntry], hint: Option<&Type>, span: Span) -> Expr {
        let (are_emitters, capacity, entry_hint) = match hint {
            Some(Type::Keyed(keys, entry)) => (keys.are_emitters, keys.count(), Some(&**entry)),
            _ => (false, entries.iter().filter(|entry| entry.key.is_some()).count(), None),
        };
        let exprs: Vec<_> = entries.iter().map(|entry| &entry.value).collect();
        let values = self.sibling_values(&exprs, entry_hint, &mut Self::value);
        let (values, entry_type) = self.unify(values, entry_hint, "this table");

        let width = self.declarations.width(&entry_type);
        let ty = self.keyed_table_type(are_emitters, capacity as f64, entry_type, span);
        let written_keys = self.written_keys(entries, are_emitters, capacity, span);
        let (&Type::Keyed(keys, _), Some(written_keys)) = (&ty, written_keys) else {
            return Expr::error(span);
        };

        let used = written_keys.iter().flatten().count();
        let entry_offset = |index: usize| keys.head() + index * width;
        let mut pieces = vec![
            Piece::at_each(used..capacity, Expr::int(Keys::VACANT, span)),
            Piece::at_each(capacity + used..keys.head(), Expr::int(0.0, span)),
        ];
        let mut index = 0;
        for (key, value) in written_keys.into_iter().zip(values) {
            let Some(key) = key else {
                pieces.push(Piece::at_each((used..=capacity).map(entry_offset), value));
                continue;
            };
            let stamp = index as f64 + 1.0;
            pieces.push(Piece::at(index, Expr::int(key, span)));
            pieces.push(Piece::at(capacity + index, Expr::int(stamp, span)));
            pieces.push(Piece::at(entry_offset(index), value));
            index += 1;
        }
        self.typed(ExprKind::Build { base: None, pieces }, ty, span)
    }

    /// Works out the key of each entry, with `None` for `_`.
    fn written_keys(
        &mut self,
        entries: &[TableEntry],
        are_emitters: bool,
        capacity: usize,
        span: Span,
    ) -> Option<Vec<Option<f64>>> {
        let mut keys = Vec::new();
        for entry in entries {
            let key = match &entry.key {
                Some(key) if are_emitters => {
                    let fix = "begin with `[_: …]`, and write each entry";
                    self.diagnostics.error(key.span, "emitters are only known while playing", fix);
                    return None;
                }
                Some(key) => Some(self.constant(key, &Type::Int, "a table's key")?),
                None => None,
            };
            if keys.contains(&key) {
                self.report_repeated_entry(entry);
                return None;
            }
            keys.push(key);
        }

        if !keys.contains(&None) {
            self.diagnostics.error(span, "this table has no entry for other keys", "add `_: …`");
            return None;
        }
        let count = keys.len() - 1;
        if count > capacity {
            let message = format!("this table has {count} keys, and room for {capacity}");
            self.diagnostics.error(span, message, "raise its capacity");
            return None;
        }
        Some(keys)
    }
}
