use crate::op::Op;
use crate::program::Bytecode;

/// Where a script is: its next instruction, and the stack frame of the running function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub pc: u32,
    /// The slot of the stack that is the running function's first register.
    pub base: u32,
}

impl Cursor {
    /// The cursor at an instruction of the outermost function.
    pub fn at(pc: u32) -> Self {
        Self { pc, base: 0 }
    }

    /// Returns where the running function will return to, or `None` for the outermost function.
    ///
    /// A call leaves its return address in the slot before the callee's first register.
    #[inline]
    pub fn caller(self, code: &Bytecode, stack: &[f64]) -> Option<Self> {
        let pc = *stack.get((self.base as usize).wrapping_sub(1))? as u32;
        let Op::Call { link, .. } = code.get((pc as usize).wrapping_sub(1))? else { return None };
        Some(Self { pc, base: self.base.saturating_sub(u32::from(link.0) + 1) })
    }

    /// Returns this cursor and those of all calls that led to it, the innermost first.
    pub fn call_chain(self, code: &Bytecode, stack: &[f64]) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |cursor| cursor.caller(code, stack))
    }
}
