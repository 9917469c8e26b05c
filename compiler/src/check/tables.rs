//! Tables as they are written out.

use spirant_vm::EnumId;
use spirant_vm::suggest::listed;

use super::Checker;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn table(
        &mut self,
        entries: &[(Option<ast::Expr>, ast::Expr)],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let is_number =
            |key: &ast::Expr| matches!(key.kind, ast::ExprKind::Int(_) | ast::ExprKind::Negate(_));
        if matches!(hint, Some(Type::Keyed(..)))
            || (hint.is_none() && entries.iter().filter_map(|(key, _)| key.as_ref()).any(is_number))
        {
            return self.keyed_table(entries, hint, span);
        }
        let (key, mut entry_hint) = match hint {
            Some(Type::Table(key, entry)) => (Some(*key), Some((**entry).clone())),
            Some(Type::Unknown) => (None, Some(Type::Unknown)),
            _ => (self.key_of(entries, span), None),
        };
        let (is_hinted, mut values) = (entry_hint.is_some(), Vec::new());
        for (_, value) in entries {
            values.push(self.value(value, entry_hint.as_ref()));
            entry_hint = entry_hint
                .or(values.last().map(|first| first.ty.clone()).filter(|ty| *ty != Type::None));
        }
        let (values, entry) =
            self.unify(values, entry_hint.as_ref().filter(|_| is_hinted), "this table");
        let Some((key, numbers)) =
            key.and_then(|key| Some((key, self.key_numbers(key, entries, span)?)))
        else {
            return Expr::broken(span);
        };
        let width = self.width(&entry);
        let place = |(value, numbers): (Expr, Vec<usize>)| Piece {
            value,
            offsets: numbers.iter().map(|number| number * width).collect(),
            adds: false,
        };
        let pieces = values.into_iter().zip(numbers).map(place).collect();
        let ty = self.table_type(key, entry, span);
        self.typed(ExprKind::Build { base: None, pieces }, ty, span)
    }

    /// The enum that has most of the keys.
    fn key_of(&mut self, entries: &[(Option<ast::Expr>, ast::Expr)], span: Span) -> Option<EnumId> {
        let mut votes = std::collections::BTreeMap::new();
        for key in entries.iter().filter_map(|(key, _)| key.as_ref()) {
            let owners = if let ast::ExprKind::Name(name) = &key.kind {
                self.members.get(name.as_str())
            } else {
                None
            };
            match owners {
                Some(owners) => {
                    owners.iter().for_each(|&(id, _)| *votes.entry(id).or_insert(0) += 1)
                }
                None if votes.is_empty() || !matches!(key.kind, ast::ExprKind::Name(_)) => {
                    match self.value(key, None).ty {
                        Type::Enum(id) => return Some(id),
                        Type::Unknown => {}
                        Type::Int | Type::Emitter => {
                            _ = self.error(
                                key.span,
                                "a table with such keys needs its type",
                                "write one, such as `number[int; 16]`",
                            )
                        }
                        _ => {
                            _ = self.error(
                                key.span,
                                "a table's keys are ints, emitters or the members of an enum",
                                "write one of them",
                            )
                        }
                    }
                    return None;
                }
                None => {}
            }
        }
        let most = votes.values().copied().max();
        votes.retain(|_, count| Some(*count) == most);
        if votes.len() != 1 {
            self.error(
                span,
                "the keys do not say which enum this table is over",
                "write one in full, as in `Tension.combat`, or give the table a type",
            );
        }
        votes.pop_first().filter(|_| votes.is_empty()).map(|(id, _)| id)
    }

    /// The members that each entry stands for.
    fn key_numbers(
        &mut self,
        id: EnumId,
        entries: &[(Option<ast::Expr>, ast::Expr)],
        span: Span,
    ) -> Option<Vec<Vec<usize>>> {
        let (mut is_given, mut numbers, mut rest) =
            (vec![false; self.member_count(id)], Vec::new(), None);
        let mut is_whole = true;
        for (index, (key, value)) in entries.iter().enumerate() {
            let number = key.as_ref().map(|key| {
                self.constant(key, &Type::Enum(id), "a table's key").map(|number| number as usize)
            });
            let is_repeat = match number {
                Some(Some(number)) => std::mem::replace(&mut is_given[number], true),
                Some(None) => false,
                None => rest.replace(index).is_some(),
            };
            is_whole &= number != Some(None);
            if is_repeat {
                self.error(
                    key.as_ref().unwrap_or(value).span,
                    "the table has this entry already",
                    "remove one",
                );
            }
            numbers.push(number.flatten().into_iter().collect::<Vec<_>>());
        }
        let missing: Vec<usize> = (0..is_given.len()).filter(|&number| !is_given[number]).collect();
        match rest {
            Some(index) => numbers[index] = missing,
            None if is_whole && !missing.is_empty() => {
                let names = listed(
                    missing
                        .iter()
                        .map(|&number| self.program.enums[id.index()].members[number].as_str()),
                    "or",
                );
                self.error(
                    span,
                    format!("this table has no entry for {names}"),
                    "add what is missing, or `_: …` for the rest",
                );
                return None;
            }
            None => {}
        }
        is_whole.then_some(numbers)
    }
}
