use std::ops::{Index, IndexMut};

use super::Paging;

/// A value for each slot, which takes no memory past the highest slot that has been written.
pub(crate) struct Sparse<T> {
    items: Vec<T>,
    unwritten: T,
}

impl<T: Clone + Default> Sparse<T> {
    pub fn new(capacity: usize, paging: Paging) -> Self {
        Self { items: paging.reserve(capacity + 1), unwritten: T::default() }
    }

    pub fn if_written(&mut self, slot: u32, change: impl FnOnce(&mut T)) {
        if let Some(item) = self.items.get_mut(slot as usize) {
            change(item);
        }
    }
}

impl<T> Index<u32> for Sparse<T> {
    type Output = T;

    fn index(&self, slot: u32) -> &T {
        self.items.get(slot as usize).unwrap_or(&self.unwritten)
    }
}

impl<T: Clone + Default> IndexMut<u32> for Sparse<T> {
    fn index_mut(&mut self, slot: u32) -> &mut T {
        if slot as usize >= self.items.len() {
            self.items.resize(slot as usize + 1, T::default());
        }
        &mut self.items[slot as usize]
    }
}
