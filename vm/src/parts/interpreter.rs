//! Runs instructions on a voice's registers, and counts them against its fuel.
//!
//! The interpreter knows nothing of the other parts. It reads them through [`Environment`], and
//! stops at every instruction that would change them.

mod arena;
mod cursor;
mod execute;
mod registers;
mod stacks;
mod stepping;

pub use cursor::Cursor;
pub use execute::{Environment, Execution, Halt, bulk_cost};
pub use registers::Registers;
pub use stacks::{Stack, Stacks};
pub use stepping::{Code, Observer, run_observed};
