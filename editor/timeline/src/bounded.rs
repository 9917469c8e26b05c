//! Queues that keep only their latest items.

use std::collections::VecDeque;

/// Appends an item, and drops the oldest items that exceed `capacity`.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, capacity: usize) {
    queue.push_back(item);
    queue.drain(..queue.len().saturating_sub(capacity));
}
