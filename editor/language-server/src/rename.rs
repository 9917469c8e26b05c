//! Renames, and proves by compiling that the project means the same afterwards.

use std::collections::BTreeMap;
use std::path::PathBuf;

use spirant::tooling::{Analysis, Text};
use spirant_compiler::{Class, Sort, Span, classify};

/// Each place that gets the new name. `analyse` compiles the project with these texts in the place of its files'.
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
    let spans = Vec::from_iter([definition.span].into_iter().chain(index.uses(definition.span)));
    if spans.iter().any(|span| before.paths[span.file as usize].is_none()) {
        return Err(format!("`{old}` belongs to the standard library"));
    } else if classify(&format!("({new}")).get(1..) != Some(&[(1..1 + new.len(), Class::Name)]) {
        return Err(format!("`{new}` cannot be a name"));
    } else if index.lost_names.contains(old) {
        return Err(format!("`{old}` stands in a line with a syntax error; mend that first"));
    }
    let (mut drafts, mut backwards) = (BTreeMap::new(), spans.clone());
    backwards.sort_by(|a, b| b.cmp(a));
    for span in backwards {
        let path = before.paths[span.file as usize].clone().unwrap_or_default();
        drafts
            .entry(path)
            .or_insert_with(|| before.text.sources[span.file as usize].text.clone())
            .replace_range(span.range(), new);
    }
    let after = analyse(drafts);
    match after.errors().find(|error| {
        before
            .errors()
            .all(|known| known.message.replace(old, new) != error.message.replace(old, new))
    }) {
        Some(error) => Err(format!("with `{new}`, {}", error.message)),
        None if meanings(&before.text) != meanings(&after.text) => {
            Err(format!("`{new}` would hide another name, or be hidden by one"))
        }
        None => Ok(spans),
    }
}

/// For each use of a name, which of the definitions it means.
fn meanings(text: &Text) -> Vec<usize> {
    text.index
        .references
        .iter()
        .map(|&(_, name)| {
            text.index.definitions.partition_point(|definition| definition.span < name)
        })
        .collect()
}
