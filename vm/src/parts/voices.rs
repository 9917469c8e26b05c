//! The voice tree, and a voice's life from its start to its end.

mod controls;
mod cut;
mod extras;
mod inherited;
mod states;
mod tickets;
mod tree;
mod voice;

pub use controls::Controls;
pub use cut::Cut;
pub use states::{Kind, Stage, Wait};
pub use tickets::{Admission, Tickets};
pub use tree::{Home, Voices};
pub use voice::{Script, Voice};

#[cfg(test)]
mod tests;
