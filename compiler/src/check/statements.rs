//! Statements. `dispatch` takes one of any form, and hands it to the module for that form.
//!
//! `if`, `match`, `play` and `stop` are with the expressions, whose rules they share.

mod assignments;
mod dispatch;
mod emit;
mod expect;
mod for_loops;
mod handlers;
mod loops;
mod print;
mod scenes;
mod waits;
