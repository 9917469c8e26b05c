//! Code that finds an entry of a table keyed by ints or emitters, or makes room for it.

use spirant_vm::program::Keys;
use spirant_vm::{Op, Reg};

use super::places::Place;
use super::writer::{Writer, after};
use crate::hir::{Expr, ExprKind};

impl Writer<'_> {
    pub fn place_of_entry(&mut self, whole: &Expr, keys: Keys, key: &Expr, width: usize) -> Place {
        let table = self.place(whole);
        let (table, key, dst) =
            (self.indexable((table, whole.width)), self.key(keys, key), self.reserve(1));
        self.temporarily(|writer| {
            let held = writer.in_registers(table, keys.count());
            writer.emit(Op::Find { dst, keys: held, key, count: keys.capacity });
        });
        self.place_at(table, keys.head(), dst, width)
    }

    fn key(&mut self, keys: Keys, key: &Expr) -> Reg {
        let key = self.operand(key);
        if !keys.are_emitters {
            return key;
        }
        let dst = self.reserve(1);
        self.emit(Op::Present { dst, emitter: key });
        dst
    }

    /// As [`Self::place`], for a write. A key that is new to its table begins with the entry of all others.
    pub fn place_to_write(&mut self, target: &Expr) -> Place {
        let (whole, keys, key) = match &target.kind {
            ExprKind::Entry { whole, keys, key } => (whole, *keys, key),
            ExprKind::Part { whole, offset, key } => {
                let place = self.place_to_write(whole);
                return self.place_within(
                    (place, whole.width),
                    *offset,
                    key.as_deref(),
                    target.width,
                );
            }
            _ => return self.place(target),
        };
        let (table, key, dst, width) =
            (self.place_to_write(whole), self.operand(key), self.reserve(3), target.width);
        self.temporarily(|writer| {
            let head = writer.in_registers(table, keys.head());
            writer.emit(Op::Lodge {
                dst,
                head,
                key,
                count: keys.head() as u16,
                are_emitters: keys.are_emitters,
            });
        });
        let entry = self.place_at(table, keys.head(), dst, width);
        self.temporarily(|writer| {
            let slot = writer.place_at(table, 0, dst, 1);
            writer.store(Place { offset: slot.offset + keys.count(), ..slot }, after(dst, 2), 1);
            let known = writer.jump(|to| Op::JumpUnless { test: after(dst, 1), to });
            writer.store(slot, key, 1);
            let others = Place { offset: table.offset + keys.width(width) - width, ..table };
            let others = writer.in_registers(others, width);
            writer.store(entry, others, width);
            writer.land([known]);
        });
        entry
    }
}
