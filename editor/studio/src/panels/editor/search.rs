//! The editor's search bar.

use std::ops::Range;

use eframe::egui::{Id, Key, Modifiers, TextEdit, Ui};

use crate::panels::context::Navigation;
use crate::panels::widgets::icon_button;

#[derive(Default)]
pub struct SearchBar {
    /// The text to find. It is `None` while the bar is closed.
    query: Option<String>,
    /// The index of the match that was last shown.
    current: usize,
}

impl SearchBar {
    /// Shows the bar if it is open, and returns the bytes of each match in `text`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        text: &str,
        navigation: &mut Navigation,
    ) -> Vec<Range<usize>> {
        let wants_focus = ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F));
        if wants_focus {
            self.query.get_or_insert_default();
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.query = None;
        }
        if self.query.is_none() {
            return Vec::new();
        }
        ui.horizontal(|ui| self.show_controls(ui, text, navigation, wants_focus)).inner
    }

    fn show_controls(
        &mut self,
        ui: &mut Ui,
        text: &str,
        navigation: &mut Navigation,
        wants_focus: bool,
    ) -> Vec<Range<usize>> {
        // The field has a fixed id, so that it keeps the keyboard when a banner appears above it.
        let query = self.query.get_or_insert_default();
        let field = TextEdit::singleline(query).id(Id::new("find"));
        let field = ui.add(field.hint_text("Find").return_key(None));
        let matches = find_all(text, query);

        let pressed_enter = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let holds_shift = ui.input(|input| input.modifiers.shift);
        let goes_back = icon_button(ui, "⏶", "Previous") || (pressed_enter && holds_shift);
        let goes_forward = icon_button(ui, "⏷", "Next") || pressed_enter;

        let count = matches.len().max(1);
        if field.changed() {
            self.current = 0;
        } else if goes_back {
            self.current += count - 1;
        } else if goes_forward {
            self.current += 1;
        }
        self.current %= count;
        if field.changed() || goes_back || goes_forward {
            navigation.reveal = matches.get(self.current).cloned();
        }

        ui.weak(match matches.len() {
            0 if query.is_empty() => String::new(),
            0 => "not found".into(),
            count => format!("{} of {count}", self.current + 1),
        });
        if wants_focus {
            field.request_focus();
        }
        if icon_button(ui, "✖", "Close the search") {
            self.query = None;
        }
        matches
    }
}

/// Finds `query` in any letter case.
fn find_all(text: &str, query: &str) -> Vec<Range<usize>> {
    if query.is_empty() {
        return Vec::new();
    }
    let text = fold_case(text);
    let query = fold_case(query);
    text.match_indices(&query).map(|(start, found)| start..start + found.len()).collect()
}

/// Makes text lower case. A letter whose lower case has another length in bytes is left as it is,
/// so that offsets into the result fit the original too.
fn fold_case(text: &str) -> String {
    let fold = |letter: char| match letter.to_lowercase().next() {
        Some(lower) if lower.len_utf8() == letter.len_utf8() => lower,
        _ => letter,
    };
    text.chars().map(fold).collect()
}
