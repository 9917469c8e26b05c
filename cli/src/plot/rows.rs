//! Groups, labels and lays out the rows of a plot's sections.

use std::collections::HashMap;
use std::hash::Hash;

use spirant::{Bank, tooling};

use super::canvas::{Canvas, ROW_HEIGHT};
use crate::markup::colour;

const MAX_ROWS: usize = 80;

pub struct Labels<'a> {
    pub bank: &'a Bank,
    /// Whether labels name their emitter, which they do if the plot shows more than one.
    pub names_emitters: bool,
}

impl Labels<'_> {
    pub fn of(&self, emitter: Option<&str>, name: &str) -> String {
        let name = tooling::short_name(self.bank, name);
        match emitter {
            Some(emitter) if self.names_emitters => format!("{emitter}: {name}"),
            _ => name.into(),
        }
    }
}

/// Groups the items by key, in the order in which the keys first appear.
pub fn group_by<K: Clone + Eq + Hash, T>(
    items: impl IntoIterator<Item = T>,
    key_of: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<T>)> = Vec::new();
    let mut indices = HashMap::new();
    for item in items {
        let key = key_of(&item);
        let index = *indices.entry(key.clone()).or_insert(groups.len());
        if index == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[index].1.push(item);
    }
    groups
}

/// Draws a section, and says how many rows it has no room for. `draw_row` also gets a colour.
pub fn draw_section<R>(
    canvas: &mut Canvas,
    heading: &str,
    rows: Vec<R>,
    mut draw_row: impl FnMut(&mut Canvas, R, &str),
) {
    if rows.is_empty() {
        return;
    }
    canvas.heading(heading);

    let hidden = rows.len().saturating_sub(MAX_ROWS);
    for (index, row) in rows.into_iter().take(MAX_ROWS).enumerate() {
        draw_row(canvas, row, colour(index));
    }
    if hidden > 0 {
        canvas.label(canvas.y + ROW_HEIGHT / 2.0, "#555", &format!("and {hidden} more rows"));
        canvas.y += ROW_HEIGHT;
    }
}
