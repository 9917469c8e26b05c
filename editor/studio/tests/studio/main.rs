//! Tests Studio through its widgets, as a user would.

mod attached;
mod editing;
mod harness;
mod listening;
