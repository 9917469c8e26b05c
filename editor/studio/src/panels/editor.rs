//! The text editor in the middle of the window.

mod banner;
mod highlight;
mod keys;
mod notes;
mod search;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{
    Frame, Id, Margin, RichText, ScrollArea, Shape, TextBuffer, TextEdit, TextStyle, Ui, Vec2, vec2,
};
use highlight::Highlighter;
use notes::Notes;
use search::SearchBar;
use spirant::tooling::Text;
use spirant_compiler::Source;

use super::context::PanelContext;
use super::theme::BACKGROUND;
use crate::project::Project;

/// The width of the margin that holds the line numbers.
const GUTTER: i8 = 44;

#[derive(Default)]
pub struct Editor {
    search: SearchBar,
}

/// One file of the project's latest analysis.
struct AnalysedFile {
    text: Arc<Text>,
    file: u32,
}

impl AnalysedFile {
    fn of(project: &Project, key: &Path) -> Option<Self> {
        Some(Self { text: project.analysis()?.text.clone(), file: project.file_of(key)? })
    }

    fn source(&self) -> &Source {
        &self.text.sources[self.file as usize]
    }
}

impl Editor {
    pub fn show(&mut self, ui: &mut Ui, context: &mut PanelContext) {
        let Some(key) = context.navigation.document.clone() else { return };
        let id = Id::new(&key);

        match banner::show(ui, context.project.document(&key)) {
            Ok(true) => context.project.mark_edited(),
            Ok(false) => {}
            Err(message) => context.session.show_error(message),
        }
        let document = context.project.document(&key);
        let matches = self.search.show(ui, &document.text, context.navigation);
        let undone_at = keys::undo_or_redo(ui, id, document);
        keys::indent(ui, id, &document.text);

        let text = document.text.clone();
        if let Some(byte) = undone_at {
            context.navigation.reveal = Some(byte..byte);
            context.project.mark_edited();
        }

        let font = TextStyle::Monospace.resolve(ui.style());
        let mut highlighter =
            Highlighter { is_script: true, underlines: Vec::new(), matches, font };
        let mut notes = Notes::default();
        let analysed = AnalysedFile::of(context.project, &key);
        if let Some(analysed) = &analysed {
            highlighter.is_script = analysed.source().is_script;
            notes.add_voices(context.session, &analysed.source().path, &text);
        }
        // The spans of the analysis fit the editor's text only once the compiler has caught up.
        let up_to_date = analysed.filter(|analysed| analysed.source().text == text);
        if let Some(analysed) = &up_to_date {
            highlighter.underlines = notes.add_problems(&analysed.text, analysed.file);
        }

        ui.painter().rect_filled(ui.available_rect_before_wrap(), 4, BACKGROUND);
        let size = ui.available_size();
        ScrollArea::both().id_salt(id).auto_shrink(false).show(ui, |ui| {
            let behind_text = ui.painter().add(Shape::Noop);
            let output = show_text(ui, context.project, &key, text, &highlighter, size);
            ui.painter().set(behind_text, notes.paint(ui, &output));

            if let Some(bytes) = context.navigation.reveal.take() {
                reveal(ui, &output, id, bytes);
            }
            if let Some(analysed) = &up_to_date {
                follow_pointer(ui, context, &output, analysed);
            }
        });
    }
}

/// Adds the text widget, and records any typing. `before` is a copy of the document's text.
fn show_text(
    ui: &mut Ui,
    project: &mut Project,
    key: &Path,
    before: String,
    highlighter: &Highlighter,
    min_size: Vec2,
) -> TextEditOutput {
    let document = project.document(key);
    // A `&str` is a buffer that can be selected and copied, but not changed.
    let mut read_only = before.as_str();
    let buffer: &mut dyn TextBuffer =
        if document.is_editable() { &mut document.text } else { &mut read_only };

    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _wrap_width: f32| {
        ui.fonts_mut(|fonts| fonts.layout_job(highlighter.lay_out(text.as_str())))
    };
    let output = TextEdit::multiline(buffer)
        .id(Id::new(key))
        .code_editor()
        .frame(Frame::NONE.inner_margin(Margin { left: GUTTER, right: 8, top: 6, bottom: 6 }))
        .desired_width(f32::INFINITY)
        .min_size(min_size)
        .layouter(&mut layouter)
        .show(ui);

    if document.text != before {
        // Pasted text may have Windows line endings, but a document holds only `\n`.
        document.text = document.text.replace("\r\n", "\n");
        document.record_typing(before);
        project.mark_edited();
    }
    output
}

/// Selects some bytes and scrolls to them. It takes the focus too, unless a text field has it.
fn reveal(ui: &Ui, output: &TextEditOutput, id: Id, bytes: Range<usize>) {
    let text = output.galley.text();
    let cursor_at = |byte| CCursor::new(text[..text.floor_char_boundary(byte)].chars().count());
    let start = cursor_at(bytes.start);

    let mut state = output.state.clone();
    state.cursor.set_char_range(Some(CCursorRange::two(start, cursor_at(bytes.end))));
    state.store(ui.ctx(), id);

    let cursor_rect = output.galley.pos_from_cursor(start).translate(output.galley_pos.to_vec2());
    ui.scroll_to_rect(cursor_rect.expand2(vec2(f32::from(GUTTER), 120.0)), None);
    if !ui.ctx().text_edit_focused() {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
}

/// Shows a tooltip for the name under the pointer. Ctrl and a click go to the name's definition.
fn follow_pointer(
    ui: &Ui,
    context: &mut PanelContext,
    output: &TextEditOutput,
    analysed: &AnalysedFile,
) {
    let Some(offset) = byte_under_pointer(output, &analysed.source().text) else { return };
    let AnalysedFile { text, file } = analysed;

    if output.response.clicked()
        && ui.input(|input| input.modifiers.command)
        && let Some((_, definition)) = text.index.name_at(*file, offset)
    {
        context.go_to(definition.span);
    }

    let Some(hover) = spirant_lsp::hover(text, *file, offset) else { return };
    (*output.response).clone().on_hover_ui_at_pointer(|ui| {
        let parts = [
            RichText::new(&hover.code).monospace(),
            RichText::new(&hover.comment),
            RichText::new(&hover.takes).monospace(),
        ];
        for part in parts {
            if !part.is_empty() {
                ui.label(part);
            }
        }
    });
}

/// Returns `None` unless the pointer is on the text itself, and not in the space after a line.
fn byte_under_pointer(output: &TextEditOutput, text: &str) -> Option<u32> {
    let pointer = output.response.hover_pos()? - output.galley_pos;
    let cursor = output.galley.cursor_from_pos(pointer);
    let around_cursor = output.galley.pos_from_cursor(cursor).expand2(vec2(8.0, 0.0));
    if !around_cursor.contains(pointer.to_pos2()) {
        return None;
    }
    let byte: usize = text.chars().take(cursor.index.0).map(char::len_utf8).sum();
    Some(byte as u32)
}
