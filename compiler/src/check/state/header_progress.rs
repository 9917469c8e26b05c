//! Which headers have been resolved, and which ones the current header has to wait for.
//!
//! A header is all of a declaration but its statements.

use super::item::ItemId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    NotStarted,
    /// The header is being resolved, or waits for others. To meet it again is to find a cycle.
    Started,
    Resolved,
}

#[derive(Default)]
pub struct HeaderProgress {
    /// The progress of each item.
    progress: Vec<Progress>,
    blockers: Vec<ItemId>,
}

impl HeaderProgress {
    pub fn new(item_count: usize) -> Self {
        Self { progress: vec![Progress::NotStarted; item_count], blockers: Vec::new() }
    }

    pub fn of(&self, item: ItemId) -> Progress {
        self.progress[item]
    }

    pub fn start(&mut self, item: ItemId) {
        self.progress[item] = Progress::Started;
    }

    /// Records that the current header needs `item`'s header first.
    pub fn block_on(&mut self, item: ItemId) {
        self.blockers.push(item);
    }

    /// Whether the current header is going to be rolled back and tried again.
    pub fn is_blocked(&self) -> bool {
        !self.blockers.is_empty()
    }

    /// Ends an attempt at `item`'s header. It is resolved unless this returns the items that
    /// blocked it.
    pub fn finish(&mut self, item: ItemId) -> Result<(), Vec<ItemId>> {
        if self.is_blocked() {
            return Err(std::mem::take(&mut self.blockers));
        }
        self.progress[item] = Progress::Resolved;
        Ok(())
    }
}
