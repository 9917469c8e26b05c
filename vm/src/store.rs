//! Containers of fixed capacity. Slot 0 is never handed out, so that zeroed memory means "nothing".

pub(crate) mod frames;
pub(crate) mod glides;
pub(crate) mod history;
pub(crate) mod lists;
pub(crate) mod pool;
pub(crate) mod roster;
pub(crate) mod timers;
pub(crate) mod variables;
pub(crate) mod watches;

/// The slot that stands for no slot.
pub(crate) const NIL: u32 = 0;

/// When the operating system is made to back a container with real memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Paging {
    /// At the start, so that the audio thread never waits for a page.
    Eager,
    /// At first use, so that generous capacities cost an offline render nothing.
    Lazy,
}

impl Paging {
    /// An empty vector that will not grow before it holds `capacity` items.
    pub fn reserve<T: Clone + Default>(self, capacity: usize) -> Vec<T> {
        let mut items = Vec::with_capacity(capacity);
        if self == Self::Eager {
            items.resize(capacity, T::default());
            std::hint::black_box(&mut items).clear();
        }
        items
    }

    pub fn zeroed<T: Clone + Default>(self, length: usize) -> Vec<T> {
        let mut items = vec![T::default(); length];
        if self == Self::Eager {
            std::hint::black_box(&mut items).fill(T::default());
        }
        items
    }
}
