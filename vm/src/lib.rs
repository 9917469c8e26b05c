//! Spirant's bytecode and the machine that runs it.
//!
//! Internal: games use the `spirant` crate, and nothing here is promised to stay.
//!
//! A [`Program`] is checked once by [`verify`]. A [`Machine`] then runs one coroutine per voice and
//! reaches sound and the game only through [`Output`]. After [`Machine::new`] it never allocates.

mod chance;
mod disassemble;
pub mod link;
mod machine;
pub mod math;
mod note;
mod op;
mod output;
pub mod program;
mod store;
pub mod suggest;
mod verify;

pub use chance::hash_name;
pub use disassemble::disassemble;
pub use machine::{Change, Counters, Machine, MachineSettings, Pose, Refit, limits};
pub use note::*;
pub use op::*;
pub use output::*;
pub use program::Program;
pub use store::glides::Line;
pub use verify::{Verified, VerifyError, verify};
