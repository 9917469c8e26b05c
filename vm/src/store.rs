//! Containers of fixed capacity. Slot 0 is never handed out, so that zeroed memory means "nothing".

pub(crate) mod frames;
pub(crate) mod glides;
pub(crate) mod history;
pub(crate) mod lists;
pub(crate) mod pool;
pub(crate) mod roster;
pub(crate) mod sparse;
pub(crate) mod timers;
pub(crate) mod variables;
pub(crate) mod watches;

/// The slot that stands for no slot.
pub(crate) const NIL: u32 = 0;

/// Asks for the first `bytes` of an item, so that they are in the cache by the time they are needed.
#[inline]
pub(crate) fn prefetch<T>(items: &[T], index: usize, bytes: usize) {
    let first = items.get(index).map_or(0, |item| std::ptr::from_ref(item).addr());
    // The hint reads nothing, so its address need not be inside the slice that it is counted from.
    let nowhere: &[u8] = &[];
    for line in 0..bytes.div_ceil(64) + usize::from(bytes > align_of::<T>()) {
        let wanted = first + (64 * line).min(bytes - 1);
        prefetch_index::prefetch_index(nowhere, wanted.wrapping_sub(nowhere.as_ptr().addr()));
    }
}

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
