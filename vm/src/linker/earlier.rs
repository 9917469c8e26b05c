//! Finds the id that an entry had in its unit's earlier version.

use rustc_hash::FxHashMap;

/// A reload mostly names the same files in the same order, so the entry after the latest match is
/// tried first. The names are only hashed if that fails.
pub struct EarlierIds<'a, F> {
    ids: &'a [u32],
    name_at: F,
    next: usize,
    positions: Option<FxHashMap<&'a str, usize>>,
}

impl<'a, F: Fn(usize) -> &'a str> EarlierIds<'a, F> {
    /// `name_at` gives the name of the entry at each position of `ids`.
    pub fn new(ids: &'a [u32], name_at: F) -> Self {
        Self { ids, name_at, next: 0, positions: None }
    }

    pub fn find(&mut self, name: &str) -> Option<u32> {
        let Self { ids, name_at, next, positions } = self;
        if *next >= ids.len() || name_at(*next) != name {
            let all = || (0..ids.len()).map(|position| (name_at(position), position)).collect();
            *next = *positions.get_or_insert_with(all).get(name)?;
        }
        *next += 1;
        Some(ids[*next - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_found_in_any_order() {
        let mut earlier = EarlierIds::new(&[7, 8, 9], |position| ["a", "b", "c"][position]);
        let found = ["a", "new", "c", "b"].map(|name| earlier.find(name));
        assert_eq!(found, [Some(7), None, Some(9), Some(8)]);
    }
}
