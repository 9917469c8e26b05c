//! Spirant's standard library, embedded.
//!
//! Internal: scripts reach it with `use std.NAME`.

/// Each module's name and text.
pub const MODULES: &[(&str, &str)] = &[
    ("alert", include_str!("alert.scr")),
    ("ambience", include_str!("ambience.scr")),
    ("breathing", include_str!("breathing.scr")),
    ("creatures", include_str!("creatures.scr")),
    ("dialogue", include_str!("dialogue.scr")),
    ("emotion", include_str!("emotion.scr")),
    ("mix", include_str!("mix.scr")),
    ("music", include_str!("music.scr")),
    ("world", include_str!("world.scr")),
];
