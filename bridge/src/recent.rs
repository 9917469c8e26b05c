//! A queue that keeps only its newest items.

use std::collections::VecDeque;

/// Appends an item, and drops the oldest ones if there are more than `limit`.
pub(crate) fn push_limited<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    queue.push_back(item);
    queue.drain(..queue.len().saturating_sub(limit));
}
