//! A hash index whose copies share their memory.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::random::scramble;
use crate::table::Table;

/// Ends a chain.
const NONE: u32 = u32::MAX;
/// An index is crowded once its chains are this long on average.
const LONGEST_AVERAGE_CHAIN: usize = 4;

/// Finds the ids that may have a key. It holds no keys, so its user compares the entries, and it
/// takes about seven bytes for each.
#[derive(Clone, Debug)]
pub struct HashIndex {
    /// The first id of each chain. Their number is a power of two.
    heads: Table<u32>,
    /// For each id, the next of its chain.
    next: Table<u32>,
}

impl HashIndex {
    /// Indexes the ids below `count`, but for those that have no key.
    pub fn new<K: Hash>(count: usize, key_of: impl Fn(usize) -> Option<K>) -> Self {
        let mut heads = vec![NONE; (count / 2 + 8).next_power_of_two()];
        let mut next = vec![NONE; count];
        for (id, next) in next.iter_mut().enumerate() {
            if let Some(key) = key_of(id) {
                let chain = chain_of(key, heads.len());
                *next = std::mem::replace(&mut heads[chain], id as u32);
            }
        }
        Self { heads: heads.into(), next: next.into() }
    }

    /// Lists the ids that have this key, among a few others, in no particular order.
    #[inline]
    pub fn candidates<K: Hash>(&self, key: K) -> impl Iterator<Item = u32> + use<'_, K> {
        let link = |&id: &u32| (id != NONE).then_some(id);
        let first = link(&self.heads[chain_of(key, self.heads.len())]);
        std::iter::successors(first, move |&id| link(&self.next[id as usize]))
    }

    /// Adds an id that is not in the index. `key_of` is as for [`Self::new`], and knows that id.
    pub fn insert<K: Hash>(&mut self, id: u32, key_of: impl Fn(usize) -> Option<K>) {
        self.next.grow(id as usize + 1, NONE);
        if self.next.len() > LONGEST_AVERAGE_CHAIN * self.heads.len() {
            *self = Self::new(self.next.len(), key_of);
        } else if let Some(key) = key_of(id as usize) {
            let chain = chain_of(key, self.heads.len());
            self.next[id as usize] = std::mem::replace(&mut self.heads[chain], id);
        }
    }

    /// `key` is the one that the id was inserted with.
    pub fn remove(&mut self, id: u32, key: impl Hash) {
        let after = self.next[id as usize];
        let before = self.candidates(&key).take_while(|&other| other != id).last();
        let chain = chain_of(key, self.heads.len());
        match before {
            Some(before) => self.next[before as usize] = after,
            None => self.heads[chain] = after,
        }
    }
}

#[inline]
fn chain_of(key: impl Hash, chains: usize) -> usize {
    scramble(FxBuildHasher.hash_one(key)) as usize & (chains - 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_come_and_go_anywhere_in_a_chain_and_a_copy_keeps_its_own() {
        let original = HashIndex::new(5, |id| (id != 1).then_some("door"));
        let mut index = original.clone();
        for id in [4, 2] {
            index.remove(id, "door");
        }
        index.insert(9, |_| Some("door"));

        assert!(index.candidates("door").eq([9, 3, 0]));
        assert!(original.candidates("door").eq([4, 3, 2, 0]));
    }

    #[test]
    fn chains_stay_short_as_the_index_grows() {
        let mut index = HashIndex::new(0, Some);
        for id in 0..5000 {
            index.insert(id, Some);
        }
        for id in 0..5000_usize {
            assert!(index.candidates(id).any(|found| found as usize == id));
            assert!(index.candidates(id).count() < 20);
        }
    }
}
