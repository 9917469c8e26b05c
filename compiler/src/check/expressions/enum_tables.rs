//! Table literals that are keyed by the members of an enum, or by `bool`.

use std::collections::BTreeMap;

use spirant_vm::EnumId;
use spirant_vm::program::Enum;
use spirant_vm::suggest::listed;

use crate::check::state::Checker;
use crate::hir::{Expr, ExprKind, Piece};
use crate::source::Span;
use crate::syntax::ast::{self, TableEntry};
use crate::types::Type;

impl Checker<'_> {
    /// Checks a table literal with any kind of key.
    pub fn table_literal(
        &mut self,
        entries: &[TableEntry],
        hint: Option<&Type>,
        span: Span,
    ) -> Expr {
        let expects_list = hint.is_some_and(|hint| self.declarations.as_list(hint).is_some());
        if expects_list && entries.is_empty() {
            return self.list_literal(&[], hint, span);
        }
        let is_number =
            |key: &ast::Expr| matches!(key.kind, ast::ExprKind::Int(_) | ast::ExprKind::Negate(_));
        let is_keyed = match hint {
            Some(hint) => matches!(hint, Type::Keyed(..)),
            None => entries.iter().filter_map(|entry| entry.key.as_ref()).any(is_number),
        };
        if is_keyed {
            self.keyed_table(entries, hint, span)
        } else {
            self.enum_table(entries, hint, span)
        }
    }

    fn enum_table(&mut self, entries: &[TableEntry], hint: Option<&Type>, span: Span) -> Expr {
        let (key, expected) = match hint {
            Some(Type::Table(key, entry)) => (Some(*key), Some(&**entry)),
            Some(Type::Error) => (None, hint),
            _ => (self.infer_key_enum(entries, span), None),
        };

        // If no type is expected, the first entry that has one is the hint for the rest.
        let mut entry_hint = expected.cloned();
        let mut values = Vec::new();
        for entry in entries {
            let value = self.value(&entry.value, entry_hint.as_ref());
            if entry_hint.is_none() && value.ty != Type::None {
                entry_hint = Some(value.ty.clone());
            }
            values.push(value);
        }
        let (values, entry_type) = self.unify(values, expected, "this table");

        let Some(key) = key else { return Expr::error(span) };
        let Some(members) = self.members_of_entries(key, entries, span) else {
            return Expr::error(span);
        };
        let width = self.declarations.width(&entry_type);
        let mut pieces = Vec::new();
        for (value, members) in values.into_iter().zip(members) {
            pieces.push(Piece::at_each(members.iter().map(|member| member * width), value));
        }
        let ty = self.enum_table_type(key, entry_type, span);
        self.typed(ExprKind::Build { base: None, pieces }, ty, span)
    }

    /// Finds the enum that has the most of the keys as members. A key that is not a bare member,
    /// such as `Mood.calm`, settles the question by its type.
    fn infer_key_enum(&mut self, entries: &[TableEntry], span: Span) -> Option<EnumId> {
        let mut votes = BTreeMap::new();
        for key in entries.iter().filter_map(|entry| entry.key.as_ref()) {
            let members = key.as_name().map_or(&[][..], |name| self.names.members_named(name));
            for member in members {
                *votes.entry(member.owner).or_insert(0) += 1;
            }
            if members.is_empty() && (votes.is_empty() || key.as_name().is_none()) {
                return self.enum_of_key(key);
            }
        }

        let most = votes.values().copied().max();
        votes.retain(|_, count| Some(*count) == most);
        if votes.len() != 1 {
            let message = "the keys do not say which enum this table is over";
            let fix = "write one in full, as in `Tension.combat`, or give the table a type";
            self.diagnostics.error(span, message, fix);
            return None;
        }
        votes.into_keys().next()
    }

    fn enum_of_key(&mut self, key: &ast::Expr) -> Option<EnumId> {
        let (message, fix) = match self.value(key, None).ty {
            Type::Enum(id) => return Some(id),
            Type::Bool => return Some(self.declarations.intern_keys(Enum::of_bools())),
            Type::Error => return None,
            Type::Int | Type::Emitter => {
                ("a table with such keys needs its type", "write one, such as `number[int; 16]`")
            }
            _ => (
                "a table's keys are ints, emitters, bools or the members of an enum",
                "write one of them",
            ),
        };
        self.diagnostics.error(key.span, message, fix);
        None
    }

    /// For each entry, the numbers of the members that it stands for.
    fn members_of_entries(
        &mut self,
        id: EnumId,
        entries: &[TableEntry],
        span: Span,
    ) -> Option<Vec<Vec<usize>>> {
        let mut members = vec![Vec::new(); entries.len()];
        let mut is_given = vec![false; self.declarations.members(id).len()];
        let mut wildcard = None;
        let mut has_error = false;

        for (index, entry) in entries.iter().enumerate() {
            let is_repeat;
            if let Some(key) = &entry.key {
                let Some(number) = self.written_key(id, key) else {
                    has_error = true;
                    continue;
                };
                let number = number as usize;
                is_repeat = is_given[number];
                is_given[number] = true;
                members[index].push(number);
            } else {
                is_repeat = wildcard.is_some();
                wildcard = Some(index);
            }
            if is_repeat {
                self.report_repeated_entry(entry);
            }
        }
        if has_error {
            return None;
        }

        let missing: Vec<usize> = (0..is_given.len()).filter(|&number| !is_given[number]).collect();
        if let Some(index) = wildcard {
            members[index] = missing;
        } else if !missing.is_empty() {
            let names = missing.iter().map(|&number| &*self.declarations.members(id)[number]);
            let message = format!("this table has no entry for {}", listed(names, "or"));
            self.diagnostics.error(span, message, "add what is missing, or `_: …` for the rest");
            return None;
        }
        Some(members)
    }

    fn written_key(&mut self, id: EnumId, key: &ast::Expr) -> Option<f64> {
        let key = self.table_key(id, key, "a table's key");
        self.evaluate(&key, "a table's key")?.first().copied()
    }

    /// Checks the key of a table over the enum `id`, or the index of a list.
    pub fn table_key(&mut self, id: EnumId, key: &ast::Expr, context: &str) -> Expr {
        match self.declarations.key_type(id) {
            Type::Int => {
                let count = self.declarations.members(id).len() as f64;
                self.index_among(key, Expr::int(count, key.span))
            }
            ty => self.value_as(key, &ty, context),
        }
    }

    pub fn report_repeated_entry(&mut self, entry: &TableEntry) {
        let span = entry.key.as_ref().unwrap_or(&entry.value).span;
        self.diagnostics.error(span, "the table has this entry already", "remove one");
    }
}
