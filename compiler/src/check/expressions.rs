//! Expressions. `dispatch` takes one of any form, and hands it to the module for that form.

mod arguments;
pub mod branches;
pub mod builtins;
mod calls;
mod constants;
mod coverage;
mod dispatch;
mod enum_tables;
mod evaluator;
pub mod fields;
mod keyed_tables;
mod lists;
mod modulators;
mod names;
mod observations;
pub mod operators;
mod patterns;
mod play;
