//! Renames a name, and proves by compiling that the project means the same afterwards.

use std::collections::BTreeMap;
use std::path::PathBuf;

use spirant::tooling::{Analysis, Text};
use spirant_compiler::{Class, Sort, Span, classify};

/// Returns each place that gets the new name, or why the name at `offset` cannot be changed.
/// `analyse` compiles the project with the given texts in the place of its files' own.
pub fn rename(
    before: &Analysis,
    file: u32,
    offset: u32,
    new: &str,
    analyse: impl FnOnce(BTreeMap<PathBuf, String>) -> Analysis,
) -> Result<Vec<Span>, String> {
    let index = &before.text.index;
    let (_, definition) = index
        .name_at(file, offset)
        .filter(|(_, definition)| definition.sort != Sort::Test)
        .ok_or("there is no name here to change")?;
    let old = &definition.name;
    let mut spans = vec![definition.span];
    spans.extend(index.uses(definition.span));

    if spans.iter().any(|span| before.paths[span.file as usize].is_none()) {
        return Err(format!("`{old}` belongs to the standard library"));
    }
    if !is_name(new) {
        return Err(format!("`{new}` cannot be a name"));
    }
    if index.lost_names.contains(old) {
        return Err(format!("`{old}` stands in a line with a syntax error; mend that first"));
    }

    let after = analyse(replaced_texts(before, &spans, new));
    let is_old_error = |message: &str| {
        before.errors().any(|known| known.message.replace(old, new) == message.replace(old, new))
    };
    if let Some(error) = after.errors().find(|error| !is_old_error(&error.message)) {
        return Err(format!("with `{new}`, {}", error.message));
    }
    if resolutions(&before.text) != resolutions(&after.text) {
        return Err(format!("`{new}` would hide another name, or be hidden by one"));
    }
    Ok(spans)
}

fn is_name(text: &str) -> bool {
    // The bracket keeps a word such as `sound` from being read as the start of a declaration.
    let pieces = classify(&format!("({text}"));
    pieces.get(1..) == Some(&[(1..1 + text.len(), Class::Name)])
}

/// The text of each file that has any of the spans, with `new` in their place.
fn replaced_texts(analysis: &Analysis, spans: &[Span], new: &str) -> BTreeMap<PathBuf, String> {
    // The last span is replaced first, so that the offsets of the others stay right.
    let mut spans = spans.to_vec();
    spans.sort();
    let mut texts = BTreeMap::new();
    for span in spans.into_iter().rev() {
        let file = span.file as usize;
        let path = analysis.paths[file].clone().unwrap_or_default();
        let text = texts.entry(path).or_insert_with(|| analysis.text.sources[file].text.clone());
        text.replace_range(span.range(), new);
    }
    texts
}

/// For each use of a name, the position of its definition among all definitions.
fn resolutions(text: &Text) -> Vec<usize> {
    let definitions = &text.index.definitions;
    let position = |name: Span| definitions.partition_point(|definition| definition.span < name);
    text.index.references.iter().map(|&(_, name)| position(name)).collect()
}
