use std::ops::{Index, IndexMut};

use super::{NIL, Paging, prefetch};

const SLOT_BITS: u32 = 21;

/// Items in numbered slots. A handle also holds the slot's generation, so a stale one finds nothing.
pub(crate) struct Pool<T> {
    items: Vec<T>,
    /// Odd while the slot is in use.
    generations: Vec<u32>,
    free: Vec<u32>,
}

impl<T: Clone + Default> Pool<T> {
    pub fn new(capacity: usize, paging: Paging) -> Self {
        let mut items = paging.reserve(capacity + 1);
        items.push(T::default());
        Self { items, generations: paging.zeroed(capacity + 1), free: paging.reserve(capacity) }
    }

    pub fn insert(&mut self, item: T) -> Option<u32> {
        let slot = match self.free.pop() {
            Some(slot) => {
                self.items[slot as usize] = item;
                slot
            }
            None if self.items.len() == self.generations.len() => return None,
            None => {
                self.items.push(item);
                self.items.len() as u32 - 1
            }
        };
        self.turn(slot);
        Some(slot)
    }

    pub fn remove(&mut self, slot: u32) {
        debug_assert!(self.holds(slot));
        self.turn(slot);
        self.free.push(slot);
    }

    fn turn(&mut self, slot: u32) {
        let generation = &mut self.generations[slot as usize];
        *generation = generation.wrapping_add(1);
    }

    pub fn len(&self) -> usize {
        self.items.len() - 1 - self.free.len()
    }

    /// The item's first bytes.
    #[inline]
    pub fn prefetch(&self, slot: u32, bytes: usize) {
        prefetch(&self.items, slot as usize, bytes);
    }

    /// Every slot that is in use lies in this range.
    pub fn slots(&self) -> std::ops::Range<u32> {
        1..self.items.len() as u32
    }

    pub fn capacity(&self) -> usize {
        self.generations.len() - 1
    }

    pub fn holds(&self, slot: u32) -> bool {
        self.generations.get(slot as usize).is_some_and(|generation| generation % 2 == 1)
    }

    /// The slot as a register holds it: 53 bits, which an `f64` keeps exactly.
    pub fn handle(&self, slot: u32) -> f64 {
        (i64::from(self.generations[slot as usize]) << SLOT_BITS | i64::from(slot)) as f64
    }

    /// The slot that a handle stands for, or [`NIL`].
    pub fn find(&self, handle: f64) -> u32 {
        let slot = handle as i64 as u32 & ((1 << SLOT_BITS) - 1);
        if self.holds(slot) && self.handle(slot) == handle { slot } else { NIL }
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        &self.items[slot as usize]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        &mut self.items[slot as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_handle_never_finds_the_slots_next_item() {
        let mut pool = Pool::new(1, Paging::Eager);
        let slot = pool.insert('a').unwrap();
        let old = pool.handle(slot);
        assert_eq!((pool.insert('b'), pool.find(old)), (None, slot));
        pool.remove(slot);
        assert_eq!(pool.insert('c'), Some(slot));
        assert_eq!([old, 0.0, -1.0, f64::NAN, 1e300].map(|handle| pool.find(handle)), [NIL; 5]);
    }
}
