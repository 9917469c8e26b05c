//! Tables keyed by ints or emitters.
//!
//! One holds its keys, then a stamp for each that tells when it was written (0 for never), then its entries,
//! and last the entry that stands for all other keys. No entry ever moves, so that it can glide.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Keys {
    pub are_emitters: bool,
    pub capacity: u16,
}

impl Keys {
    /// In the place of a key, where there is none. It is no int and no emitter.
    pub const VACANT: f64 = 0.5;
    /// An index past every value, so that a write there does nothing.
    const NOWHERE: f64 = 65_535.0;

    pub fn count(self) -> usize {
        self.capacity.into()
    }

    /// The slots before the first entry.
    pub fn head(self) -> usize {
        2 * self.count()
    }

    pub fn width(self, entry: usize) -> usize {
        self.head() + (self.count() + 1) * entry
    }

    /// The index of a key's entry.
    pub fn find(keys: &[f64], key: f64) -> usize {
        keys.iter().position(|&known| known == key).unwrap_or(keys.len())
    }

    /// For a write: the index of the key's entry, whether that is new to it, and its next stamp. A new key
    /// takes the place of one that is gone, or else of the one that was written longest ago.
    pub fn lodge(head: &[f64], key: f64, is_gone: impl Fn(f64) -> bool) -> [f64; 3] {
        let (keys, stamps) = head.split_at(head.len() / 2);
        let stamp = stamps.iter().copied().fold(0.0, f64::max) + 1.0;
        let age = |&index: &usize| if is_gone(keys[index]) { 0 } else { stamps[index] as u64 };
        match Self::find(keys, key) {
            _ if is_gone(key) => [Self::NOWHERE, 0.0, stamp],
            index if index < keys.len() => [index as f64, 0.0, stamp],
            count => {
                [(0..count).min_by_key(age).map_or(Self::NOWHERE, |index| index as f64), 1.0, stamp]
            }
        }
    }
}
