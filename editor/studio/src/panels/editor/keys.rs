//! The keys that the editor handles itself, before egui's text widget sees them.

use eframe::egui::{Event, Id, Key, Modifiers, TextEdit, Ui};

use crate::document::Document;

const INDENT: &str = "    ";

/// Handles undo and redo, and returns the first byte that changed. The document's history is used
/// and not the widget's, because it also covers dragged curves and changes on disk.
pub fn undo_or_redo(ui: &Ui, editor: Id, document: &mut Document) -> Option<usize> {
    let has_focus = ui.memory(|memory| memory.has_focus(editor));
    if !has_focus && ui.ctx().text_edit_focused() {
        // The keys belong to the other text field that has the focus.
        return None;
    }

    // Ctrl+Z would match Ctrl+Shift+Z too, so it is tried last.
    let consume = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    if consume(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) {
        return document.redo();
    }
    if consume(Modifiers::COMMAND, Key::Y) {
        return document.redo();
    }
    if consume(Modifiers::COMMAND, Key::Z) {
        return document.undo();
    }
    None
}

/// Makes Tab insert spaces, and Enter keep the line's indentation, or deepen it after a `{`.
pub fn indent(ui: &Ui, editor: Id, text: &str) {
    if !ui.memory(|memory| memory.has_focus(editor)) {
        return;
    }

    let state = TextEdit::load_state(ui.ctx(), editor);
    let selection = state.and_then(|state| state.cursor.char_range());
    let cursor = selection.map_or(0, |selection| selection.as_sorted_char_range().start.0);
    let before_cursor: String = text.chars().take(cursor).collect();
    let line = before_cursor.rsplit('\n').next().unwrap_or_default();

    let indentation = &line[..line.len() - line.trim_start().len()];
    let deeper = if line.ends_with('{') { INDENT } else { "" };
    let line_break = format!("\n{indentation}{deeper}");

    ui.input_mut(|input| {
        for event in &mut input.events {
            let Event::Key { key, pressed: true, modifiers: Modifiers::NONE, .. } = *event else {
                continue;
            };
            match key {
                Key::Enter => *event = Event::Paste(line_break.clone()),
                Key::Tab => *event = Event::Paste(INDENT.into()),
                _ => {}
            }
        }
    });
}
