//! Follows places from the text that was analysed to the text that the editor has now.

use std::ops::Range;

/// The difference between two texts, as one stretch that has been replaced.
#[derive(Clone, Copy)]
pub struct Edit {
    start: usize,
    old_end: usize,
    new_end: usize,
}

impl Edit {
    pub fn between(old: &str, new: &str) -> Self {
        let is_same = |(old, new): &(u8, u8)| old == new;
        let start = old.bytes().zip(new.bytes()).take_while(is_same).count();
        let from_end = old.bytes().skip(start).rev().zip(new.bytes().skip(start).rev());
        let kept_at_end = from_end.take_while(is_same).count();
        Self { start, old_end: old.len() - kept_at_end, new_end: new.len() - kept_at_end }
    }

    /// Where an offset of the old text is now. One that was replaced goes to the edit's start.
    pub fn offset(self, old: usize) -> usize {
        match old.checked_sub(self.old_end) {
            Some(after_edit) => self.new_end + after_edit,
            None => old.min(self.start),
        }
    }

    /// Where some bytes of the old text are now, unless the edit has changed any of them.
    pub fn range(self, old: Range<usize>) -> Option<Range<usize>> {
        let start = self.offset(old.start);
        let is_kept = old.end <= self.start || old.start >= self.old_end;
        is_kept.then(|| start..start + old.len())
    }
}
