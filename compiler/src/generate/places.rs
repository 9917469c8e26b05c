//! Where a value is kept, so that one entry of a large table is read or written without the rest.

use spirant_vm::{ConstantId, Op, Reg, VariableId};

use super::writer::{LocalRegister, Writer, register_at};
use crate::hir::{Expr, ExprKind};

#[derive(Clone, Copy)]
pub enum Storage {
    Registers(Reg),
    /// Registers of the routine that a reactive function stands in.
    OuterRegisters(Reg),
    Constant(ConstantId),
    /// A variable, with the register that holds its emitter if that is not the voice's own.
    Variable(VariableId, Option<Reg>),
}

#[derive(Clone, Copy)]
pub struct Place {
    pub storage: Storage,
    offset: usize,
    /// A register that holds a further offset, which is only known at run time.
    dynamic_offset: Option<Reg>,
}

impl Place {
    fn start_of(storage: Storage) -> Self {
        Self { storage, offset: 0, dynamic_offset: None }
    }

    pub fn advanced(self, slots: usize) -> Self {
        Self { offset: self.offset + slots, ..self }
    }
}

impl Writer<'_> {
    /// Finds the place of a value. One that is not kept anywhere is worked out into new registers.
    pub fn place(&mut self, value: &Expr) -> Place {
        let storage = match &value.kind {
            ExprKind::Local(id) => match self.local(*id) {
                LocalRegister::Own(first) => Storage::Registers(first),
                LocalRegister::Outer(first) => Storage::OuterRegisters(first),
            },
            ExprKind::Constant(id) => Storage::Constant(*id),
            ExprKind::Variable(id, emitter) => {
                Storage::Variable(*id, self.optional_operand(emitter.as_deref()))
            }
            ExprKind::Part { whole, offset, key } => {
                let place = self.place(whole);
                return self.place_of_part(
                    place,
                    whole.width,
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
                Storage::Registers(first)
            }
        };
        Place::start_of(storage)
    }

    /// The place that is `offset + key * width` slots into `whole`.
    pub fn place_of_part(
        &mut self,
        whole: Place,
        whole_width: usize,
        offset: usize,
        key: Option<&Expr>,
        width: usize,
    ) -> Place {
        let Some(key) = key else { return whole.advanced(offset) };
        if let ExprKind::Number(index) = key.kind {
            return whole.advanced(offset + index as usize * width);
        }
        let whole = self.make_indexable(whole, whole_width);
        let index = self.operand(key);
        self.indexed_place(whole, offset, index, width)
    }

    /// Outer registers can only be read at a fixed offset, so a value in them is copied first.
    pub fn make_indexable(&mut self, place: Place, width: usize) -> Place {
        match place.storage {
            Storage::OuterRegisters(_) => {
                Place::start_of(Storage::Registers(self.in_registers(place, width)))
            }
            _ => place,
        }
    }

    /// The place that is `offset + index * width` slots past `place`.
    pub fn indexed_place(
        &mut self,
        place: Place,
        offset: usize,
        index: Reg,
        width: usize,
    ) -> Place {
        let mut dynamic = index;
        if width > 1 {
            let dst = self.number(width as f64);
            self.emit(Op::Multiply { dst, a: dst, b: dynamic });
            dynamic = dst;
        }
        if let Some(earlier) = place.dynamic_offset {
            let dst = self.reserve(1);
            self.emit(Op::Add { dst, a: earlier, b: dynamic });
            dynamic = dst;
        }
        Place { dynamic_offset: Some(dynamic), ..place.advanced(offset) }
    }

    /// Returns the first register of a value. It must not be written to, as it may be a local's.
    pub fn operand(&mut self, value: &Expr) -> Reg {
        let place = self.place(value);
        self.probe_read(value);
        self.with_span(value.span, |writer| writer.in_registers(place, value.width))
    }

    pub fn optional_operand(&mut self, value: Option<&Expr>) -> Option<Reg> {
        Some(self.operand(value?))
    }

    /// Returns the first of the registers that hold what is at `place`, loading it if need be.
    pub fn in_registers(&mut self, place: Place, width: usize) -> Reg {
        if let (Storage::Registers(first), None) = (place.storage, place.dynamic_offset) {
            return register_at(first, place.offset);
        }
        let dst = self.reserve(width);
        self.with_scratch(|writer| writer.load(place, dst, width));
        dst
    }

    /// Returns a register that holds the sum of the place's two offsets.
    pub fn total_offset(&mut self, place: Place) -> Reg {
        if let (0, Some(dynamic)) = (place.offset, place.dynamic_offset) {
            return dynamic;
        }
        let dst = self.number(place.offset as f64);
        if let Some(dynamic) = place.dynamic_offset {
            self.emit(Op::Add { dst, a: dst, b: dynamic });
        }
        dst
    }

    pub fn load(&mut self, place: Place, dst: Reg, width: usize) {
        let count = width as u16;
        let op = match (place.storage, place.dynamic_offset) {
            (Storage::Registers(first), None) => {
                self.copy(dst, register_at(first, place.offset), width);
                return;
            }
            (Storage::Registers(first), Some(offset)) => {
                Op::Extract { dst, src: register_at(first, place.offset), offset, count }
            }
            (Storage::OuterRegisters(first), _) => {
                Op::Outer { dst, from: register_at(first, place.offset).0, count }
            }
            (Storage::Constant(constant), None) if place.offset == 0 => {
                Op::Constant { dst, constant, offset: None, count }
            }
            (Storage::Constant(constant), _) => {
                Op::Constant { dst, constant, offset: Some(self.total_offset(place)), count }
            }
            (Storage::Variable(variable, None), None) if width == 1 => {
                Op::Read { dst, variable, offset: place.offset as u16 }
            }
            (Storage::Variable(variable, of), _) => {
                Op::ReadPart { dst, variable, of, offset: self.total_offset(place), count }
            }
        };
        self.emit(op);
    }

    pub fn store(&mut self, place: Place, src: Reg, width: usize) {
        let count = width as u16;
        match (place.storage, place.dynamic_offset) {
            (Storage::Registers(first), None) => {
                self.copy(register_at(first, place.offset), src, width);
            }
            (Storage::Registers(first), Some(offset)) => {
                self.emit(Op::Insert { dst: register_at(first, place.offset), offset, src, count });
            }
            (Storage::Variable(variable, of), _) => {
                let offset = self.total_offset(place);
                self.emit(Op::Write { variable, of, offset, src, count });
            }
            // The checker lets only locals and variables be written.
            (Storage::OuterRegisters(_) | Storage::Constant(_), _) => {}
        }
    }
}
