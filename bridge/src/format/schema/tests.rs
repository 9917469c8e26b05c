//! Pins version 1. If one of these tests fails, users' files would no longer open or would play
//! differently, so mend the code and leave the test and its files as they are.

mod bytes;
mod names;
mod numbers;
