//! A list whose copies share their memory, so that a copy with a few changes costs little.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Reading never allocates, so the audio thread may read. Any change may allocate.
pub struct Table<T> {
    /// Each chunk but the last is full.
    chunks: Vec<Arc<Vec<T>>>,
    length: usize,
}

impl<T> Table<T> {
    /// A change copies one chunk of this many entries, and a copy of the list counts one reference
    /// for each chunk. So entries that are cheap to copy have longer chunks.
    const CHUNK: usize = match (std::mem::needs_drop::<T>(), size_of::<T>()) {
        (false, _) => 1024,
        (true, ..=8) => 512,
        (true, _) => 128,
    };

    pub const fn new() -> Self {
        Self { chunks: Vec::new(), length: 0 }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.chunks.get(index / Self::CHUNK)?.get(index % Self::CHUNK)
    }

    pub fn iter(&self) -> Iter<'_, T> {
        Iter { table: self, indices: 0..self.length }
    }

    /// Lists the indices at which this table may differ from `other`. What the two share is skipped
    /// without being looked at.
    pub fn indices_not_shared_with(&self, other: &Self) -> impl Iterator<Item = usize> {
        self.chunks.iter().enumerate().flat_map(|(number, chunk)| {
            let is_shared = other.chunks.get(number).is_some_and(|own| Arc::ptr_eq(own, chunk));
            let count = if is_shared { 0 } else { chunk.len() };
            number * Self::CHUNK..number * Self::CHUNK + count
        })
    }
}

impl<T: Clone> Table<T> {
    /// Returns `length` copies of `entry`. They share one chunk, and so take next to no memory.
    pub fn repeated(entry: T, length: usize) -> Self {
        let mut chunks = Vec::new();
        if length >= Self::CHUNK {
            chunks.resize(length / Self::CHUNK, Arc::new(vec![entry.clone(); Self::CHUNK]));
        }
        if !length.is_multiple_of(Self::CHUNK) {
            chunks.push(Arc::new(vec![entry; length % Self::CHUNK]));
        }
        Self { chunks, length }
    }

    pub fn push(&mut self, entry: T) {
        if self.length.is_multiple_of(Self::CHUNK) {
            self.chunks.push(Arc::default());
        }
        Arc::make_mut(&mut self.chunks[self.length / Self::CHUNK]).push(entry);
        self.length += 1;
    }

    /// Adds copies of `entry` until there are at least `length` entries.
    pub fn grow(&mut self, length: usize, entry: T) {
        while self.length < length {
            self.push(entry.clone());
        }
    }

    /// Writes an entry that is in the table or directly after its end.
    pub fn replace_or_push(&mut self, index: usize, entry: T) {
        if index == self.length {
            self.push(entry);
        } else {
            self[index] = entry;
        }
    }

    pub fn truncate(&mut self, length: usize) {
        if length >= self.length {
            return;
        }
        self.length = length;
        self.chunks.truncate(length.div_ceil(Self::CHUNK));
        if let Some(partial) = self.chunks.get_mut(length / Self::CHUNK) {
            Arc::make_mut(partial).truncate(length % Self::CHUNK);
        }
    }

    /// This copies every chunk that is shared.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.chunks.iter_mut().flat_map(|chunk| Arc::make_mut(chunk).iter_mut())
    }
}

impl<T: Clone + PartialEq> Table<T> {
    /// Writes an entry only if it differs, so that its chunk stays shared otherwise.
    pub fn set(&mut self, index: usize, entry: T) {
        if self[index] != entry {
            self[index] = entry;
        }
    }

    /// As [`Self::set`], for an index that may lie past the end.
    pub fn put(&mut self, index: usize, entry: T) {
        if index < self.length {
            self.set(index, entry);
        } else {
            self.grow(index + 1, entry);
        }
    }
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self { chunks: self.chunks.clone(), length: self.length }
    }
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.chunks[index / Self::CHUNK][index % Self::CHUNK]
    }
}

impl<T: Clone> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut Arc::make_mut(&mut self.chunks[index / Self::CHUNK])[index % Self::CHUNK]
    }
}

impl<T: PartialEq> PartialEq for Table<T> {
    fn eq(&self, other: &Self) -> bool {
        self.length == other.length
            && self.indices_not_shared_with(other).all(|index| self[index] == other[index])
    }
}

impl<T: fmt::Debug> fmt::Debug for Table<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        let mut table = Self::new();
        let mut entries = entries.into_iter().peekable();
        while entries.peek().is_some() {
            let chunk: Vec<T> = entries.by_ref().take(Self::CHUNK).collect();
            table.length += chunk.len();
            table.chunks.push(chunk.into());
        }
        table
    }
}

impl<T> From<Vec<T>> for Table<T> {
    fn from(entries: Vec<T>) -> Self {
        entries.into_iter().collect()
    }
}

pub struct Iter<'a, T> {
    table: &'a Table<T>,
    indices: std::ops::Range<usize>,
}

impl<T> Clone for Iter<'_, T> {
    fn clone(&self) -> Self {
        Self { table: self.table, indices: self.indices.clone() }
    }
}

impl<'a, T> Iterator for Iter<'a, T> {
    type Item = &'a T;

    #[inline]
    fn next(&mut self) -> Option<&'a T> {
        self.table.get(self.indices.next()?)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T> DoubleEndedIterator for Iter<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.table.get(self.indices.next_back()?)
    }
}

impl<T> ExactSizeIterator for Iter<'_, T> {}

impl<'a, T> IntoIterator for &'a Table<T> {
    type Item = &'a T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CHUNK: usize = Table::<usize>::CHUNK;

    #[test]
    fn repeated_entries_change_one_by_one_and_can_be_cut_off() {
        let mut table = Table::repeated(1_usize, 3 * CHUNK + 5);
        table[CHUNK] = 2;
        table.push(10);
        assert_eq!(table.iter().sum::<usize>(), 3 * CHUNK + 16);
        for length in [2 * CHUNK + 1, 2 * CHUNK, 0] {
            table.truncate(length);
            table.push(7);
            assert!(table.iter().skip(length).eq([&7]));
        }
    }

    #[test]
    fn a_table_holds_the_same_whether_it_is_collected_or_pushed() {
        for length in [0, 1, CHUNK, 3 * CHUNK + 5] {
            let mut pushed = Table::new();
            for number in 0..length {
                pushed.push(number);
            }
            assert_eq!(pushed, (0..length).collect());
            assert!(pushed.iter().copied().eq(0..length));
            assert_eq!(pushed.get(length), None);
        }
    }

    #[test]
    fn a_change_copies_one_chunk_and_leaves_the_original_alone() {
        let original: Table<usize> = (0..4 * CHUNK).collect();
        let mut copy = original.clone();
        copy.set(0, 0);
        copy.set(CHUNK + 1, 7);

        assert_eq!(original[CHUNK + 1], CHUNK + 1);
        assert_ne!(copy, original);
        assert!(copy.indices_not_shared_with(&original).eq(CHUNK..2 * CHUNK));
    }
}
