//! Finds the language that a game asks for. A language is named by its column's heading, which in a
//! table from Unity holds both a name and a code, as in `French(fr)`.

use spirant_vm::program::folded_language;

/// The index among `known` of the language that is `wanted`, by its heading, its code or its name.
pub(crate) fn position(known: &[String], wanted: &str) -> Option<usize> {
    let find = |wanted: &str, part_of: fn(&str) -> Option<&str>| {
        let wanted = Some(folded_language(wanted));
        known.iter().position(|heading| part_of(heading).map(folded_language) == wanted)
    };
    find(wanted, |heading| Some(heading))
        .or_else(|| find(wanted, |heading| Some(name_and_code(heading)?.1)))
        .or_else(|| find(wanted, |heading| Some(name_and_code(heading)?.0)))
        // The compiler joins one table's `French(fr)` to another's `fr`, under the first heading.
        .or_else(|| find(name_and_code(wanted)?.1, |heading| Some(heading)))
}

fn name_and_code(heading: &str) -> Option<(&str, &str)> {
    let (name, code) = heading.strip_suffix(')')?.rsplit_once('(')?;
    // A region stands out by its capitals: the end of `English (UK)` is not the code of Ukrainian.
    let is_region = name.contains(char::is_lowercase) && !code.contains(char::is_lowercase);
    (!is_region).then(|| (name.trim(), code))
}
