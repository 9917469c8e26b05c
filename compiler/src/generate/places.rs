//! Where a value is kept, so that one entry of a large table is read or written without the rest.

use spirant_vm::{ConstantId, Op, Reg, VariableId};

use super::writer::{Writer, after};
use crate::hir::{Expr, ExprKind};

#[derive(Clone, Copy)]
pub(super) enum Store {
    Registers(Reg),
    Outer(Reg),
    Constant(ConstantId),
    Variable(VariableId, Option<Reg>),
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub store: Store,
    pub offset: usize,
    /// Holds a further offset, which is only known when it runs.
    pub moving: Option<Reg>,
}

impl Writer<'_> {
    /// A value that is kept nowhere is worked out into new registers.
    pub fn place(&mut self, value: &Expr) -> Place {
        let store = match &value.kind {
            ExprKind::Local(id) => match self.locals.get(id) {
                Some(&first) => Store::Registers(first),
                None => Store::Outer(
                    self.outer.and_then(|outer| outer.get(id)).copied().unwrap_or(Reg(0)),
                ),
            },
            ExprKind::Constant(id) => Store::Constant(*id),
            ExprKind::Variable(id, of) => {
                Store::Variable(*id, of.as_deref().map(|of| self.operand(of)))
            }
            ExprKind::Part { whole, offset, key } => {
                let place = self.place(whole);
                return self.place_within(
                    (place, whole.width),
                    *offset,
                    key.as_deref(),
                    value.width,
                );
            }
            ExprKind::Entry { whole, keys, key } => {
                return self.place_of_entry(whole, *keys, key, value.width);
            }
            _ => {
                let first = self.reserve(value.width);
                self.value_into(value, first);
                Store::Registers(first)
            }
        };
        Place { store, offset: 0, moving: None }
    }

    /// `whole` comes with its width.
    pub fn place_within(
        &mut self,
        whole: (Place, usize),
        offset: usize,
        key: Option<&Expr>,
        width: usize,
    ) -> Place {
        let place = whole.0;
        let key = match key.map(|key| (key, &key.kind)) {
            None => return Place { offset: place.offset + offset, ..place },
            Some((_, ExprKind::Number(key))) => {
                return Place { offset: place.offset + offset + *key as usize * width, ..place };
            }
            Some((key, _)) => key,
        };
        let (place, index) = (self.indexable(whole), self.operand(key));
        self.place_at(place, offset, index, width)
    }

    pub fn indexable(&mut self, (place, width): (Place, usize)) -> Place {
        match place.store {
            Store::Outer(_) => Place {
                store: Store::Registers(self.in_registers(place, width)),
                offset: 0,
                moving: None,
            },
            _ => place,
        }
    }

    /// So many widths past `offset` as `index` says.
    pub fn place_at(&mut self, place: Place, offset: usize, index: Reg, width: usize) -> Place {
        let mut moving = index;
        if width > 1 {
            let dst = self.number(width as f64);
            self.emit(Op::Multiply { dst, a: dst, b: moving });
            moving = dst;
        }
        if let Some(earlier) = place.moving {
            let dst = self.reserve(1);
            self.emit(Op::Add { dst, a: earlier, b: moving });
            moving = dst;
        }
        Place { offset: place.offset + offset, moving: Some(moving), ..place }
    }

    /// The first register of a value, which must not be written to: it may be a local's own.
    pub fn operand(&mut self, value: &Expr) -> Reg {
        let place = self.place(value);
        self.probe_read(value);
        self.at(value.span, |writer| writer.in_registers(place, value.width))
    }

    pub fn in_registers(&mut self, place: Place, width: usize) -> Reg {
        if let (Store::Registers(first), None) = (place.store, place.moving) {
            return after(first, place.offset);
        }
        let dst = self.reserve(width);
        self.temporarily(|writer| writer.load(place, dst, width));
        dst
    }

    /// A register that holds the place's whole offset.
    pub fn offset_of(&mut self, place: Place) -> Reg {
        if let (0, Some(moving)) = (place.offset, place.moving) {
            return moving;
        }
        let dst = self.number(place.offset as f64);
        if let Some(moving) = place.moving {
            self.emit(Op::Add { dst, a: dst, b: moving });
        }
        dst
    }

    pub fn load(&mut self, place: Place, dst: Reg, width: usize) {
        let (count, is_start) = (width as u16, place.offset == 0 && place.moving.is_none());
        let op = match (place.store, place.moving) {
            (Store::Registers(first), None) => {
                return self.copy(dst, after(first, place.offset), width);
            }
            (Store::Registers(first), Some(offset)) => {
                Op::Extract { dst, src: after(first, place.offset), offset, count }
            }
            (Store::Outer(first), _) => {
                Op::Outer { dst, from: after(first, place.offset).0, count }
            }
            (Store::Constant(constant), _) => Op::Constant {
                dst,
                constant,
                offset: (!is_start).then(|| self.offset_of(place)),
                count,
            },
            (Store::Variable(variable, None), None) if width == 1 => {
                Op::Read { dst, variable, offset: place.offset as u16 }
            }
            (Store::Variable(variable, of), _) => {
                Op::ReadPart { dst, variable, of, offset: self.offset_of(place), count }
            }
        };
        self.emit(op);
    }

    /// The checker lets only locals and variables be written.
    pub fn store(&mut self, place: Place, src: Reg, width: usize) {
        let count = width as u16;
        match (place.store, place.moving) {
            (Store::Registers(first), None) => self.copy(after(first, place.offset), src, width),
            (Store::Registers(first), Some(offset)) => {
                self.emit(Op::Insert { dst: after(first, place.offset), offset, src, count })
            }
            (Store::Variable(variable, of), _) => {
                let offset = self.offset_of(place);
                self.emit(Op::Write { variable, of, offset, src, count });
            }
            (Store::Outer(_) | Store::Constant(_), _) => {}
        }
    }
}
