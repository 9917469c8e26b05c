//! Each effect, against its mathematics.

mod chains;
mod dynamics;
mod filters;
mod rooms;
mod safety;
