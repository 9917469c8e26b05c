//! Generates typed names for a game. A script's name reaches the generated code only as a derived
//! identifier or as an escaped string.

mod c;
mod csharp;
mod names;
mod rust;

use spirant::tooling::Interface;

use crate::arguments::Language;

const NOTICE: &str = "// Written by `spirant bindings`. Run that again instead of editing this.\n";

pub fn write(interface: &Interface, language: Language, prefix: &str) -> String {
    let code = match language {
        Language::Rust => rust::write(interface),
        Language::C => c::write(interface, prefix),
        Language::Csharp => csharp::write(interface, prefix),
    };
    format!("{NOTICE}{code}")
}
