//! Code that finds an entry of a table keyed by ints or emitters, or makes room for one.

use spirant_vm::program::Keys;
use spirant_vm::{Op, Reg};

use super::places::Place;
use super::writer::{Writer, register_at};
use crate::hir::{Expr, ExprKind};

impl Writer<'_> {
    /// The place of an entry that is being read. An absent key gives the entry for all other keys.
    pub fn place_of_entry(&mut self, whole: &Expr, keys: Keys, key: &Expr, width: usize) -> Place {
        let table = self.place(whole);
        let table = self.make_indexable(table, whole.width);
        let mut key = self.operand(key);
        if keys.are_emitters {
            key = self.emitter_or_none(key);
        }

        let index = self.reserve(1);
        self.with_scratch(|writer| {
            let all_keys = writer.in_registers(table, keys.count());
            writer.emit(Op::Find { dst: index, keys: all_keys, key, count: keys.capacity });
        });
        self.indexed_place(table, keys.head(), index, width)
    }

    /// Copies an emitter to a new register, as `none` if it has been removed.
    pub fn emitter_or_none(&mut self, emitter: Reg) -> Reg {
        let dst = self.reserve(1);
        self.emit(Op::Present { dst, emitter });
        dst
    }

    /// Like [`Self::place`], for a target that is about to be written.
    pub fn place_to_write(&mut self, target: &Expr) -> Place {
        match &target.kind {
            ExprKind::Entry { whole, keys, key } => {
                self.insert_key(whole, *keys, key, target.width)
            }
            ExprKind::Part { whole, offset, key } => {
                let place = self.place_to_write(whole);
                self.place_of_part(place, whole.width, *offset, key.as_deref(), target.width)
            }
            _ => self.place(target),
        }
    }

    /// Returns the place of a key's entry. If the key is new to the table it is inserted, and its
    /// entry begins as a copy of the entry for all other keys.
    fn insert_key(&mut self, whole: &Expr, keys: Keys, key: &Expr, width: usize) -> Place {
        let table = self.place_to_write(whole);
        let key = self.operand(key);

        // The instruction gives three results.
        let index = self.reserve(3);
        let is_new = register_at(index, 1);
        let stamp = register_at(index, 2);
        self.with_scratch(|writer| {
            let head = writer.in_registers(table, keys.head());
            let count = keys.head() as u16;
            writer.emit(Op::InsertKey {
                dst: index,
                head,
                key,
                count,
                are_emitters: keys.are_emitters,
            });
        });

        let entry = self.indexed_place(table, keys.head(), index, width);
        self.with_scratch(|writer| {
            let key_slot = writer.indexed_place(table, 0, index, 1);
            writer.store(key_slot.advanced(keys.count()), stamp, 1);

            let if_known = writer.jump(|to| Op::JumpUnless { test: is_new, to });
            writer.store(key_slot, key, 1);
            let default = writer.in_registers(table.advanced(keys.width(width) - width), width);
            writer.store(entry, default, width);
            writer.patch_to_here([if_known]);
        });
        entry
    }
}
