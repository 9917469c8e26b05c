//! Allocates the containers' memory, off the audio thread.

/// When the operating system is made to back a container with real memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Paging {
    /// At the start, so that the audio thread never waits for a page.
    Eager,
    /// At first use, so that generous capacities cost an offline render nothing.
    Lazy,
}

impl Paging {
    /// Returns an empty vector that will not reallocate before it holds `capacity` items.
    pub fn reserve<T: Clone + Default>(self, capacity: usize) -> Vec<T> {
        let mut items = Vec::with_capacity(capacity);
        if self == Self::Eager {
            items.resize(capacity, T::default());
            std::hint::black_box(&mut items).clear();
        }
        items
    }

    /// Returns `length` default values. Only plain numbers and bools stay untouched when paging is
    /// lazy, because the standard library asks for zeroed pages only for those.
    pub fn zeroed<T: Clone + Default>(self, length: usize) -> Vec<T> {
        let mut items = vec![T::default(); length];
        if self == Self::Eager {
            std::hint::black_box(&mut items).fill(T::default());
        }
        items
    }
}

/// Grows `table` without allocating: copies it into `larger`, and exchanges the two.
pub fn carry_over<T: Copy>(table: &mut Vec<T>, larger: &mut Vec<T>) {
    for (new, old) in larger.iter_mut().zip(table.iter()) {
        *new = *old;
    }
    std::mem::swap(table, larger);
}
