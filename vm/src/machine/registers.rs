use crate::op::Reg;
use crate::program::take;

/// A function's window onto a frame. Reading past it gives zeros and writing past it does nothing, so
/// that no offset computed at run time can make the audio thread panic.
pub(super) struct Registers<'a>(&'a mut [f64]);

impl<'a> Registers<'a> {
    #[inline]
    pub fn new(frame: &'a mut [f64], base: u32) -> Self {
        Self(frame.get_mut(base as usize..).unwrap_or_default())
    }

    /// For code that is not inlined, so that this one can stay in the processor's own registers.
    #[inline]
    pub fn again(&mut self) -> Registers<'_> {
        Registers(self.0)
    }

    #[inline]
    pub fn get(&self, reg: Reg) -> f64 {
        self.0.get(usize::from(reg.0)).copied().unwrap_or(0.0)
    }

    #[inline]
    pub fn set(&mut self, reg: Reg, value: f64) {
        if let Some(slot) = self.0.get_mut(usize::from(reg.0)) {
            *slot = value;
        }
    }

    /// A register that holds an offset.
    pub fn offset(&self, reg: Reg) -> usize {
        self.get(reg) as u16 as usize
    }

    pub fn run(&mut self, first: Reg, count: usize) -> &mut [f64] {
        self.0
            .get_mut(usize::from(first.0)..)
            .and_then(|rest| rest.get_mut(..count))
            .unwrap_or_default()
    }

    pub fn take(&mut self, first: Reg) -> [f64; take::WIDTH] {
        (&*self.run(first, take::WIDTH)).try_into().unwrap_or_default()
    }

    /// Fills `count` registers from `source`, starting at `offset` in it.
    pub fn load(&mut self, first: Reg, count: usize, source: &[f64], offset: usize) {
        let source = source.get(offset..).unwrap_or_default();
        self.run(first, count).iter_mut().zip(source).for_each(|(slot, value)| *slot = *value);
    }

    pub fn copy(&mut self, to: usize, from: usize, count: usize) {
        if to.max(from) + count <= self.0.len() {
            self.0.copy_within(from..from + count, to);
        }
    }
}
