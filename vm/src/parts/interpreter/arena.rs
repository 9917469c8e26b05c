//! A buddy allocator of blocks of registers.
//!
//! Blocks come in powers of two. A larger one is halved to make smaller ones, and two free halves
//! join again. So the room that one burst of voices has used serves voices of any size afterwards.

use crate::collections::Paging;
use crate::limits;

/// A free block holds its links and its size in its own first slots.
const SMALLEST_BLOCK: usize = 4;
const NEXT: usize = 0;
const PREVIOUS: usize = 1;
const SIZE: usize = 2;
const LARGEST_BLOCK: usize = limits::STACK_SLOTS;
const SIZE_CLASSES: usize = LARGEST_BLOCK.ilog2() as usize + 1;

pub struct Arena {
    slots: Vec<f64>,
    /// How many of the largest blocks have never been used. They stay untouched until they are.
    untouched_blocks: usize,
    /// For each size, the first free block. Here and in links, that is its start plus one, or 0.
    first_free: [usize; SIZE_CLASSES],
    /// One bit for each of the smallest blocks, which is set if a free block starts there.
    is_free: Vec<u64>,
    free_slots: usize,
}

/// Returns the size of the block that holds so many slots.
pub fn block_size(slots: usize) -> usize {
    slots.max(SMALLEST_BLOCK).next_power_of_two()
}

fn class(size: usize) -> usize {
    size.ilog2() as usize
}

impl Arena {
    pub fn new(length: usize, paging: Paging) -> Self {
        let length = length.next_multiple_of(SMALLEST_BLOCK);
        let mut arena = Self {
            slots: paging.zeroed(length),
            untouched_blocks: length / LARGEST_BLOCK,
            first_free: [0; SIZE_CLASSES],
            is_free: paging.zeroed(length / SMALLEST_BLOCK / 64 + 1),
            free_slots: length,
        };
        let mut start = arena.untouched_blocks * LARGEST_BLOCK;
        while start < length {
            let size = 1 << class(length - start);
            arena.link(start, size);
            start += size;
        }
        arena
    }

    #[inline]
    pub fn slots(&self) -> &[f64] {
        &self.slots
    }

    #[inline]
    pub fn slots_mut(&mut self) -> &mut [f64] {
        &mut self.slots
    }

    pub fn free_slots(&self) -> usize {
        self.free_slots
    }

    /// Returns the start of a block. `size` must come from [`block_size`].
    pub fn allocate(&mut self, size: usize) -> Option<usize> {
        let (start, mut found) = self.take_free_block(size).or_else(|| {
            self.untouched_blocks = self.untouched_blocks.checked_sub(1)?;
            Some((self.untouched_blocks * LARGEST_BLOCK, LARGEST_BLOCK))
        })?;
        while found > size {
            found /= 2;
            self.link(start + found, found);
        }
        self.free_slots -= size;
        Some(start)
    }

    /// Returns the start and the size of the smallest free block that is large enough.
    fn take_free_block(&mut self, size: usize) -> Option<(usize, usize)> {
        let class = (class(size)..SIZE_CLASSES).find(|&class| self.first_free[class] != 0)?;
        let start = self.first_free[class] - 1;
        self.unlink(start, 1 << class);
        Some((start, 1 << class))
    }

    pub fn free(&mut self, mut start: usize, mut size: usize) {
        self.free_slots += size;
        while size < LARGEST_BLOCK && self.is_free_block(start ^ size, size) {
            self.unlink(start ^ size, size);
            start &= !size;
            size *= 2;
        }
        self.link(start, size);
    }

    fn is_free_block(&self, start: usize, size: usize) -> bool {
        let (word, bit) = free_bit(start);
        start < self.slots.len()
            && self.is_free[word] & bit != 0
            && self.slots[start + SIZE] == size as f64
    }

    fn link(&mut self, start: usize, size: usize) {
        let next = std::mem::replace(&mut self.first_free[class(size)], start + 1);
        self.slots[start + NEXT] = next as f64;
        self.slots[start + PREVIOUS] = 0.0;
        self.slots[start + SIZE] = size as f64;
        if let Some(next) = next.checked_sub(1) {
            self.slots[next + PREVIOUS] = (start + 1) as f64;
        }
        let (word, bit) = free_bit(start);
        self.is_free[word] |= bit;
    }

    fn unlink(&mut self, start: usize, size: usize) {
        let [next, previous] = [NEXT, PREVIOUS].map(|link| self.slots[start + link] as usize);
        match previous.checked_sub(1) {
            Some(previous) => self.slots[previous + NEXT] = next as f64,
            None => self.first_free[class(size)] = next,
        }
        if let Some(next) = next.checked_sub(1) {
            self.slots[next + PREVIOUS] = previous as f64;
        }
        let (word, bit) = free_bit(start);
        self.is_free[word] &= !bit;
    }

    /// Panics unless the free blocks and the `used` slots add up to the whole.
    pub fn check(&self, used: usize) {
        let mut free = self.untouched_blocks * LARGEST_BLOCK;
        for (class, &first) in self.first_free.iter().enumerate() {
            let mut link = first;
            while let Some(start) = link.checked_sub(1) {
                free += 1 << class;
                assert!(self.is_free_block(start, 1 << class), "a free block has been written to");
                assert!(free <= self.free_slots, "a stack has been freed twice");
                link = self.slots[start + NEXT] as usize;
            }
        }
        assert_eq!(free, self.free_slots, "a free block is in no list");
        assert_eq!(free + used, self.slots.len(), "a stack has leaked");
    }
}

/// Returns the word of `Arena::is_free` that is about a block, and the block's bit in it.
fn free_bit(start: usize) -> (usize, u64) {
    let index = start / SMALLEST_BLOCK;
    (index / 64, 1 << (index % 64))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes all the blocks of one size that there are, gives them back, and returns how many.
    fn fill_and_free(arena: &mut Arena, size: usize) -> usize {
        let mut starts: Vec<usize> = std::iter::from_fn(|| arena.allocate(size)).collect();
        arena.check(starts.len() * size);
        starts.sort_by_key(|&start| crate::random::scramble(start as u64));
        for &start in &starts {
            arena.free(start, size);
        }
        arena.check(0);
        starts.len()
    }

    #[test]
    fn room_that_one_size_has_used_serves_every_other() {
        let length = LARGEST_BLOCK + 1024 + 12;
        let mut arena = Arena::new(length, Paging::Eager);
        for size in [1024, 4, LARGEST_BLOCK, 8, 1024] {
            assert_eq!(fill_and_free(&mut arena, size), length / size);
        }
    }
}
