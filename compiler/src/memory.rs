//! What one compilation leaves for the next, so that a save costs what it has changed.
//!
//! Nothing here has to be told of a change. Each result is kept with what it was made from, and is
//! used only while that is the same.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::assets::AssetMemory;
use crate::assets::precedent::Precedent;
use crate::files::{FileId, Version};
use crate::load::LoadMemory;
use crate::paths::FinderMemory;

/// It belongs to one project, and to one [`Files`](crate::Files)' numbering of paths.
#[derive(Default)]
pub struct Memory {
    pub(crate) finder: FinderMemory,
    pub(crate) load: LoadMemory,
    pub(crate) assets: AssetMemory,
    pub(crate) precedent: Option<Precedent>,
}

impl Memory {
    /// Forgets what no compilation has used since the last sweep.
    pub(crate) fn sweep(&mut self) {
        self.finder.sweep();
        self.load.sweep();
        self.assets.sweep();
    }

    /// The versions of all that is remembered other than scripts, in the order of the ids.
    pub(crate) fn versions(&self) -> Vec<(FileId, Version)> {
        let mut versions: Vec<_> = self.assets.versions().chain(self.finder.versions()).collect();
        versions.sort_by_key(|(id, _)| id.0);
        versions
    }
}

/// Results by their keys, each with whether it has been used since the last sweep.
pub(crate) struct Memo<K, V>(FxHashMap<K, (V, bool)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V> Memo<K, V> {
    /// Returns the result for a key, and makes it anew unless it is there and `is_current`.
    pub fn get(
        &mut self,
        key: K,
        is_current: impl FnOnce(&V) -> bool,
        make: impl FnOnce() -> V,
    ) -> &mut V {
        let (value, is_used) = match self.0.entry(key) {
            Entry::Occupied(entry) if is_current(&entry.get().0) => entry.into_mut(),
            entry => entry.insert_entry((make(), true)).into_mut(),
        };
        *is_used = true;
        value
    }

    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.0.iter().map(|(key, (value, _))| (key, value))
    }

    pub fn sweep(&mut self) {
        self.0.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_kept_while_it_is_current_and_used() {
        let mut memo = Memo::default();
        assert_eq!(*memo.get("a", |_| true, || 1), 1);
        memo.sweep();
        assert_eq!(*memo.get("a", |_| true, || 2), 1);
        assert_eq!(*memo.get("a", |_| false, || 3), 3);
        memo.sweep();
        memo.sweep();
        assert_eq!(*memo.get("a", |_| true, || 4), 4);
    }
}
