//! Turns a script's names into identifiers and string literals that are safe in any language.

use std::collections::HashSet;

/// Words that one of the languages reserves, or that the generated code uses.
const RESERVED: &str = "\
    abstract alignas alignof and arguments as asm async auto await base become bitand bitor bool \
    box break byte case catch char checked class command compl concept const constexpr continue \
    count crate decimal decltype default delegate delete do double dyn else emitter engine enum \
    errno event explicit export extern false final finally fixed float fn for foreach found \
    friend gen goto heard if impl implicit in inline int interface internal is let linux lock \
    long loop macro match mod move mut mutable namespace new noexcept not null nullptr object \
    operator or out override params priv private protected pub public readonly ref register \
    requires restrict return sbyte sealed self short signed sizeof stackalloc static string \
    struct super switch template this throw trait true try type typedef typeid typename typeof \
    uint ulong unchecked union unix unsafe unsigned unsized use ushort using virtual voice void \
    volatile where while xor yield Self Argument Bus Emitter Engine Error Event Name Option \
    Reading Result Some None Text Value Variable Voice Variables Sounds Commands Buses Assets \
    Names Read Equals ToString Finalize GetHashCode GetType MemberwiseClone ReferenceEquals";

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Snake,
    Upper,
    Pascal,
    Camel,
}

/// Gives each name in one scope an identifier of its own.
#[derive(Default)]
pub struct Scope {
    /// The name of the type that holds the identifiers. In C#, no member may have that name.
    owner: String,
    used: HashSet<String>,
    /// The identifiers that several names would get.
    colliding: HashSet<String>,
}

impl Scope {
    /// Calls `write` twice: once to find the collisions, and once for the result. No name may keep
    /// an identifier that another would get too. Otherwise, when the first was deleted, the game's
    /// code would silently mean the second.
    pub fn with<T>(owner: &str, write: impl Fn(&mut Self) -> T) -> T {
        let mut scope = Self { owner: owner.into(), ..Self::default() };
        write(&mut scope);
        scope.used.clear();
        write(&mut scope)
    }

    pub fn identifier(&mut self, name: &str, case: Case) -> String {
        let mut identifier = join_words(&ascii_words(name), case);
        if !identifier.starts_with(char::is_alphabetic) {
            identifier
                .insert(0, if matches!(case, Case::Upper | Case::Pascal) { 'N' } else { 'n' });
        }

        let may_clash_in_c = case == Case::Snake
            && (identifier.ends_with("_t") || identifier.starts_with("spirant_"));
        if may_clash_in_c || RESERVED.split(' ').any(|word| word == identifier) {
            identifier.push('_');
        }
        if identifier == self.owner {
            identifier.push('_');
        }

        if self.colliding.contains(&identifier) {
            return format!("{}_{:08X}", identifier.trim_end_matches('_'), fnv1a(name));
        }
        let is_new = self.used.insert(identifier.clone());
        if !is_new {
            self.colliding.insert(identifier.clone());
        }
        identifier
    }
}

/// Returns an identifier for each name of one scope.
pub fn identifiers<'a>(names: impl IntoIterator<Item = &'a String>, case: Case) -> Vec<String> {
    member_identifiers("", names, case)
}

/// Returns an identifier for each member of the type `owner`.
pub fn member_identifiers<'a>(
    owner: &str,
    names: impl IntoIterator<Item = &'a String>,
    case: Case,
) -> Vec<String> {
    let names: Vec<&String> = names.into_iter().collect();
    Scope::with(owner, |scope| names.iter().map(|name| scope.identifier(name, case)).collect())
}

/// Splits a name into lower-case words. A letter outside ASCII is spelt as its code.
fn ascii_words(name: &str) -> Vec<String> {
    let mut spelt = String::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spelt.push('_');
        }
        if letter.is_ascii() {
            spelt.push(letter);
        } else {
            spelt += &format!("u{:x}", u32::from(letter));
        }
        previous = letter;
    }

    let words = spelt.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

fn join_words(words: &[String], case: Case) -> String {
    let capitalised = |word: &String| word[..1].to_uppercase() + &word[1..];
    match case {
        Case::Snake => words.join("_"),
        Case::Upper => words.join("_").to_uppercase(),
        Case::Pascal => words.iter().map(capitalised).collect(),
        Case::Camel => {
            let first = words.iter().take(1).cloned();
            first.chain(words.iter().skip(1).map(capitalised)).collect()
        }
    }
}

/// Games' code holds these hashes, so the function must never change.
fn fnv1a(name: &str) -> u32 {
    name.bytes().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Returns a string literal of harmless ASCII. `escape` writes every other character.
pub fn string_literal(text: &str, escape: impl Fn(char) -> String) -> String {
    let mut literal = String::from('"');
    for letter in text.chars() {
        if letter.is_ascii_alphanumeric() || "_.[] ".contains(letter) {
            literal.push(letter);
        } else {
            literal += &escape(letter);
        }
    }
    literal + "\""
}

/// Puts `indentation` in front of each line.
pub fn indent(code: &str, indentation: &str) -> String {
    code.lines().map(|line| format!("{indentation}{line}\n")).collect()
}
