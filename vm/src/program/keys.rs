//! Tables keyed by ints or emitters.
//!
//! Such a table holds its keys, then a stamp for each that tells when it was written (0 for never),
//! then its entries, and last the entry that stands for all other keys. No entry ever moves, so
//! that it can glide.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub are_emitters: bool,
    pub capacity: u16,
}

impl Keys {
    /// Fills the place of a key where there is none. It equals no int and no emitter.
    pub const VACANT: f64 = 0.5;
    /// An index past every value, so that a write there does nothing.
    const NOWHERE: f64 = 65_535.0;

    pub fn count(self) -> usize {
        self.capacity.into()
    }

    /// Returns how many slots come before the first entry.
    pub fn head(self) -> usize {
        2 * self.count()
    }

    pub fn width(self, entry: usize) -> usize {
        self.head() + (self.count() + 1) * entry
    }

    /// Returns the type of the keys as a script would write it.
    pub fn type_name(self) -> &'static str {
        if self.are_emitters { "emitter" } else { "int" }
    }

    /// Returns the index of a key's entry, or of the entry for all other keys.
    pub fn find(keys: &[f64], key: f64) -> usize {
        keys.iter().position(|&known| known == key).unwrap_or(keys.len())
    }

    /// Finds the entry for a write. Returns its index, whether it is new to the key, and its stamp.
    ///
    /// A new key replaces one that is gone, or else the one that was written longest ago.
    pub fn insert(head: &[f64], key: f64, is_gone: impl Fn(f64) -> bool) -> [f64; 3] {
        let (keys, stamps) = head.split_at(head.len() / 2);
        let stamp = stamps.iter().copied().fold(0.0, f64::max) + 1.0;
        if is_gone(key) {
            return [Self::NOWHERE, 0.0, stamp];
        }
        let index = Self::find(keys, key);
        if index < keys.len() {
            return [index as f64, 0.0, stamp];
        }
        let written_at =
            |&index: &usize| if is_gone(keys[index]) { 0 } else { stamps[index] as u64 };
        let oldest = (0..keys.len()).min_by_key(written_at);
        [oldest.map_or(Self::NOWHERE, |index| index as f64), 1.0, stamp]
    }
}
