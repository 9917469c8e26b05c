//! Containers of a fixed capacity, which never allocate after they are made.

mod bit_set;
mod id;
mod lazy_table;
mod lists;
mod paging;
mod pool;
mod prefetch;
mod sparse_set;

pub use bit_set::BitSet;
pub use id::{Id, Row};
pub use lazy_table::LazyTable;
pub use lists::{ListHeads, Lists};
pub use paging::{Paging, carry_over};
pub use pool::{Handle, Pool};
pub use prefetch::prefetch;
pub use sparse_set::SparseSet;
