//! The memory that holds the registers of all voices.

use super::registers::Registers;
use crate::collections::{Paging, prefetch};
use crate::limits;

const SMALLEST_STACK: u32 = 4;
/// The least that is set aside for each voice, so that code which is loaded later finds room too.
const LEAST_SLOTS_PER_VOICE: usize = 64;
const SIZE_CLASSES: usize = limits::STACK_SLOTS.ilog2() as usize + 1;

/// An arena from which stacks are cut in powers of two. Each size has its own free list.
pub struct Stacks {
    slots: Vec<f64>,
    used: usize,
    /// For each size, the start of a free stack plus one, or 0 for none. The first slot of a free
    /// stack leads to the next in the same way.
    free: [u32; SIZE_CLASSES],
    /// The stack on which conditions and live settings are evaluated, one at a time.
    scratch: Vec<f64>,
}

/// The registers of one voice. Scripts cannot recurse, so the verifier knows how many it needs.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stack {
    start: u32,
    size: u32,
}

fn size_class(size: u32) -> usize {
    size.max(SMALLEST_STACK).next_power_of_two().ilog2() as usize
}

impl Stacks {
    /// Has room for `count` stacks of any mix of `sizes`, unless that takes more than `bytes`.
    pub fn new(
        sizes: impl Iterator<Item = u32>,
        count: usize,
        bytes: usize,
        paging: Paging,
    ) -> Self {
        let one_of_each = sizes.fold(0_usize, |classes, size| classes | 1 << size_class(size));
        let length = one_of_each
            .max(LEAST_SLOTS_PER_VOICE)
            .saturating_mul(count)
            .saturating_add(limits::STACK_SLOTS)
            .min(bytes / size_of::<f64>())
            .min(1 << 31);
        Self {
            slots: paging.zeroed(length),
            used: 0,
            free: [0; SIZE_CLASSES],
            scratch: paging.zeroed(limits::STACK_SLOTS),
        }
    }

    /// Returns a stack whose first `size` slots are zero, or `None` if there is no room.
    pub fn allocate(&mut self, size: u32) -> Option<Stack> {
        let class = size_class(size);
        let stack = self
            .reuse(class)
            .or_else(|| self.cut(class))
            .or_else(|| (class..SIZE_CLASSES).find_map(|larger| self.reuse(larger)))?;
        self.get_mut(stack)[..size as usize].fill(0.0);
        Some(stack)
    }

    fn reuse(&mut self, class: usize) -> Option<Stack> {
        let start = self.free[class].checked_sub(1)?;
        self.free[class] = self.slots[start as usize] as u32;
        Some(Stack { start, size: 1 << class })
    }

    fn cut(&mut self, class: usize) -> Option<Stack> {
        let stack = Stack { start: self.used as u32, size: 1 << class };
        let end = self.used + stack.size as usize;
        if end > self.slots.len() {
            return None;
        }
        self.used = end;
        Some(stack)
    }

    pub fn free(&mut self, stack: Stack) {
        let head = &mut self.free[size_class(stack.size)];
        self.slots[stack.start as usize] = f64::from(*head);
        *head = stack.start + 1;
    }

    #[inline]
    pub fn prefetch(&self, stack: Stack) {
        prefetch(&self.slots, stack.start as usize, if stack.size > 8 { 128 } else { 32 });
    }

    #[inline]
    pub fn get(&self, stack: Stack) -> &[f64] {
        &self.slots[stack.start as usize..][..stack.size as usize]
    }

    #[inline]
    pub fn get_mut(&mut self, stack: Stack) -> &mut [f64] {
        &mut self.slots[stack.start as usize..][..stack.size as usize]
    }

    #[inline]
    pub fn registers(&mut self, stack: Stack, base: u32) -> Registers<'_> {
        Registers::new(self.get_mut(stack), base)
    }

    #[inline]
    pub fn scratch(&mut self) -> &mut [f64] {
        &mut self.scratch
    }

    /// Returns the scratch stack, and beside it a voice's, whose locals an expression may read.
    #[inline]
    pub fn scratch_and(&mut self, stack: Stack) -> (&mut [f64], &[f64]) {
        (&mut self.scratch, &self.slots[stack.start as usize..][..stack.size as usize])
    }

    /// Writes values to the start of a stack, as far as it reaches.
    pub fn fill<'a>(&mut self, stack: Stack, values: impl IntoIterator<Item = &'a f64>) {
        for (slot, value) in self.get_mut(stack).iter_mut().zip(values) {
            *slot = *value;
        }
    }

    /// Writes one slot, if the stack has it.
    pub fn set(&mut self, stack: Stack, slot: usize, value: f64) {
        if let Some(slot) = self.get_mut(stack).get_mut(slot) {
            *slot = value;
        }
    }

    /// Copies `count` slots from `offset` in one stack to the start of another, as far as both
    /// reach.
    pub fn copy_arguments(&mut self, from: Stack, offset: usize, to: Stack, count: usize) {
        let offset = offset.min(from.size as usize);
        let count = count.min(from.size as usize - offset).min(to.size as usize);
        let first = from.start as usize + offset;
        self.slots.copy_within(first..first + count, to.start as usize);
    }

    /// Panics unless the stacks in use and the free ones add up to all that has been cut.
    pub fn check(&self, in_use: impl Iterator<Item = Stack>) {
        let mut total: usize = in_use.map(|stack| stack.size as usize).sum();
        for (class, &head) in self.free.iter().enumerate() {
            let mut link = head;
            while let Some(start) = link.checked_sub(1) {
                total += 1 << class;
                assert!(total <= self.used, "a stack has been freed twice");
                link = self.slots[start as usize] as u32;
            }
        }
        assert_eq!(total, self.used, "a stack has leaked");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_arena_lends_larger_stacks_and_they_come_back_zeroed() {
        let mut stacks = Stacks::new([3, 16].into_iter(), 8, 16 * 8, Paging::Eager);
        let large = stacks.allocate(16).unwrap();
        stacks.get_mut(large).fill(7.0);
        assert!(stacks.allocate(3).is_none());

        stacks.free(large);
        let small = stacks.allocate(3).unwrap();
        assert_eq!(stacks.get(small)[..3], [0.0; 3]);
        stacks.check([small].into_iter());

        stacks.free(small);
        assert!(stacks.allocate(16).is_some());
    }

    #[test]
    #[should_panic(expected = "a stack has leaked")]
    fn the_check_notices_a_stack_that_no_voice_has() {
        let mut stacks = Stacks::new([3].into_iter(), 8, 1024, Paging::Eager);
        stacks.allocate(3);
        stacks.check(std::iter::empty());
    }
}
