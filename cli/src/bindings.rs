//! Typed names for a game. A script's name only reaches the code as a made-up identifier or an escaped string.

mod c;
mod csharp;
mod rust;

use std::collections::HashSet;

use spirant::tooling::Interface;

use crate::arguments::Language;

const NOTICE: &str = "// Written by `spirant bindings`. Run that again instead of editing this.\n";

/// Words that one of the languages keeps for itself, or that the written code uses.
const TAKEN: &str = "abstract alignas alignof and arguments as asm async auto await base become bitand bitor bool box break \
    byte case catch char checked class command compl concept const constexpr continue count crate decimal decltype default \
    delegate delete do double dyn else emitter engine enum errno event explicit export extern false final finally fixed float \
    fn for foreach found friend gen goto heard if impl implicit in inline int interface internal is let linux lock long loop \
    macro match mod move mut mutable namespace new noexcept not null nullptr object operator or out override params priv \
    private protected pub public readonly ref register requires restrict return sbyte sealed self short signed sizeof \
    stackalloc static string struct super switch template this throw trait true try type typedef typeid typename typeof uint \
    ulong unchecked union unix unsafe unsigned unsized use ushort using virtual voice void volatile where while xor yield \
    Self Argument Bus Emitter Engine Error Event Name Option Reading Result Some None Text Value Variable Voice Variables \
    Sounds Commands Buses Assets Names Read Equals ToString Finalize GetHashCode GetType MemberwiseClone ReferenceEquals";

#[derive(Clone, Copy)]
enum Case {
    Snake,
    Upper,
    Pascal,
    Camel,
}

/// Gives each name in one scope an identifier of its own.
#[derive(Default)]
struct Scope {
    /// The type that holds them. In C# no member may be called as that is.
    owner: String,
    made: HashSet<String>,
    /// Those that several names would have.
    shared: HashSet<String>,
}

impl Scope {
    /// It writes twice, since no name may keep an identifier that another would have too. Otherwise, with the first one
    /// deleted, the game's code would silently mean the second.
    fn of<T>(owner: &str, write: impl Fn(&mut Self) -> T) -> T {
        let mut scope = Self { owner: owner.into(), ..Self::default() };
        write(&mut scope);
        scope.made.clear();
        write(&mut scope)
    }

    fn name(&mut self, name: &str, case: Case) -> String {
        let mut spelled = String::new();
        for (letter, before) in name.chars().zip(" ".chars().chain(name.chars())) {
            match letter {
                _ if letter.is_ascii_uppercase() && before.is_ascii_lowercase() => {
                    spelled.extend(['_', letter])
                }
                _ if letter.is_ascii() => spelled.push(letter),
                _ => spelled += &format!("u{:x}", u32::from(letter)),
            }
        }
        let words = spelled
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let cased =
            words.map(str::to_lowercase).enumerate().map(|(index, word)| match (case, index) {
                (Case::Upper, _) => word.to_uppercase(),
                (Case::Snake, _) | (Case::Camel, 0) => word,
                _ => word[..1].to_uppercase() + &word[1..],
            });
        let mut made = Vec::from_iter(cased).join(if matches!(case, Case::Snake | Case::Upper) {
            "_"
        } else {
            ""
        });
        if !made.starts_with(char::is_alphabetic) {
            made.insert(0, if matches!(case, Case::Upper | Case::Pascal) { 'N' } else { 'n' });
        }
        let is_like_c =
            matches!(case, Case::Snake) && (made.ends_with("_t") || made.starts_with("spirant_"));
        if is_like_c || TAKEN.split(' ').any(|word| word == made) {
            made.push('_');
        }
        if made == self.owner {
            made.push('_');
        }
        if self.shared.contains(&made) {
            let mark = name.bytes().fold(0x811C_9DC5_u32, |hash, byte| {
                (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
            });
            return format!("{}_{mark:08X}", made.trim_end_matches('_'));
        } else if !self.made.insert(made.clone()) {
            self.shared.insert(made.clone());
        }
        made
    }

    fn all<'a>(names: impl IntoIterator<Item = &'a String>, case: Case) -> Vec<String> {
        Self::all_in("", names, case)
    }

    fn all_in<'a>(
        owner: &str,
        names: impl IntoIterator<Item = &'a String>,
        case: Case,
    ) -> Vec<String> {
        let names = Vec::from_iter(names);
        Self::of(owner, |scope| names.iter().map(|name| scope.name(name, case)).collect())
    }
}

/// A string in ASCII. `escape` writes any other character.
fn quoted(text: &str, escape: impl Fn(char) -> String) -> String {
    let written = |letter: char| {
        if letter.is_ascii_alphanumeric() || "_.[] ".contains(letter) {
            letter.into()
        } else {
            escape(letter)
        }
    };
    format!("\"{}\"", String::from_iter(text.chars().map(written)))
}

pub fn write(interface: &Interface, language: Language, prefix: &str) -> String {
    let code = match language {
        Language::Rust => rust::write(interface),
        Language::C => c::write(interface, prefix),
        Language::Csharp => csharp::write(interface, prefix),
    };
    format!("{NOTICE}{code}")
}
