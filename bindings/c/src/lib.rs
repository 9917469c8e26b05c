//! Spirant's C interface. `include/spirant.h` is generated from it, and opens with the rules.
//!
//! Pointers that C passes are only followed in `pointers`.

#![allow(clippy::missing_safety_doc, reason = "the header states the one rule for all pointers")]
#![allow(clippy::enum_variant_names, reason = "in C the variants of all enums share one namespace")]
#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each function only passes its caller's promise on to `pointers`"
)]

// The header lists things in the order of these.
mod outcome;

mod banks;

mod engines;

mod values;

mod world;

mod mix;

mod events;

mod devices;

mod link;

mod rendering;

mod pointers;
mod registry;
