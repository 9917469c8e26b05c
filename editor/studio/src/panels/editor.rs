//! The text, with its errors and the lines that voices are on.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use eframe::egui::text::{CCursor, CCursorRange};
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{
    self, Align2, Color32, Event, Id, Key, Modifiers, Rect, RichText, ScrollArea, Shape, TextEdit,
    TextStyle, Ui, pos2,
};
use spirant::tooling::{self, Text};
use spirant_compiler::Severity;

use super::look::{self, AMBER, FAINT, GREEN, GROUND, RED};
use super::{Desk, highlight};
use crate::document::{Conflict, Document};

const GUTTER: f32 = 44.0;

#[derive(Default)]
pub struct State {
    /// What is looked for, while the bar is open.
    wanted: Option<String>,
    hit: usize,
}

/// By line, from 1: its colour, and what is written after it.
type Notes = BTreeMap<usize, (Color32, String)>;

pub fn show(ui: &mut Ui, desk: &mut Desk) {
    let Some(key) = desk.view.shown.clone() else { return };
    let (id, file) = (Id::new(&key), desk.project.file_of(&key));
    desk.project.is_stale |= show_banner(ui, desk.project.document(&key))
        .unwrap_or_else(|cause| (desk.session.complain(cause), false).1);
    let hits = show_search(ui, desk, &key);
    take_keys(ui, desk, &key, id);
    let before = desk.project.document(&key).text.clone();
    let analysed = desk
        .project
        .analysis
        .as_ref()
        .zip(file)
        .map(|(analysis, file)| (analysis.text.clone(), file));
    let is_script =
        analysed.as_ref().is_none_or(|(text, file)| text.sources[*file as usize].is_script);
    let mut notes = analysed
        .as_ref()
        .map(|(text, file)| voice_notes(desk, &text.sources[*file as usize].path, &before))
        .unwrap_or_default();
    let current = analysed.filter(|(text, file)| text.sources[*file as usize].text == before);
    let underlined = current
        .as_ref()
        .map(|(text, file)| add_problems(text, *file, &mut notes))
        .unwrap_or_default();

    ui.painter().rect_filled(ui.available_rect_before_wrap(), 4, GROUND);
    let (font, room) = (TextStyle::Monospace.resolve(ui.style()), ui.available_size());
    let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| {
        ui.fonts_mut(|fonts| {
            fonts.layout_job(highlight::job(
                text.as_str(),
                is_script,
                &underlined,
                &hits,
                font.clone(),
            ))
        })
    };
    ScrollArea::both().id_salt(id).auto_shrink(false).show(ui, |ui| {
        let (behind, document, mut fixed) =
            (ui.painter().add(Shape::Noop), desk.project.document(&key), before.as_str());
        let text: &mut dyn egui::TextBuffer =
            if document.is_editable() { &mut document.text } else { &mut fixed };
        let frame = egui::Frame::NONE.inner_margin(egui::Margin {
            left: GUTTER as i8,
            right: 8,
            top: 6,
            bottom: 6,
        });
        let output = TextEdit::multiline(text)
            .id(id)
            .code_editor()
            .frame(frame)
            .desired_width(f32::INFINITY)
            .min_size(room)
            .layouter(&mut layouter)
            .show(ui);
        if document.text != before {
            document.text = document.text.replace("\r\n", "\n");
            document.note_typing(before.clone());
            desk.project.is_stale = true;
        }
        ui.painter().set(behind, paint_lines(ui, &output, &notes));
        desk.view.reveal.take().into_iter().for_each(|bytes| reveal(ui, &output, id, bytes));
        current.iter().for_each(|(text, file)| explain_pointer(ui, desk, &output, text, *file));
    });
}

/// Tells whether the text has changed.
fn show_banner(ui: &mut Ui, document: &mut Document) -> Result<bool, String> {
    let (message, choices): (String, &[&str]) = match &document.conflict {
        _ if !document.is_editable() => (
            "This is the library's. To change a part, declare it with `override` in your own script.".into(),
            &[],
        ),
        Some(Conflict::Changed(_)) => (
            "This file has changed on disk. Undo brings back the text that you do not choose.".into(),
            &["Keep my text", "Take the file's"],
        ),
        Some(Conflict::Unreadable(cause)) => (cause.clone(), &["Write my text there"]),
        None => return Ok(false),
    };
    let banner = ui.horizontal_wrapped(|ui| {
        ui.colored_label(if choices.is_empty() { FAINT } else { AMBER }, message);
        (0..choices.len()).filter(|&index| ui.button(choices[index]).clicked()).last()
    });
    match banner.inner {
        Some(_) if choices.len() == 1 => document.save()?,
        Some(choice) => document.settle(choice == 0),
        None => {}
    }
    Ok(banner.inner.is_some())
}

fn show_search(ui: &mut Ui, desk: &mut Desk, key: &Path) -> Vec<Range<usize>> {
    let (state, opens) = (
        &mut desk.view.editor,
        ui.input_mut(|input| input.consume_key(Modifiers::COMMAND, Key::F)),
    );
    state.wanted = state
        .wanted
        .take()
        .or(opens.then(String::new))
        .filter(|_| !ui.input(|input| input.key_pressed(Key::Escape)));
    let Some(wanted) = &mut state.wanted else { return Vec::new() };
    let bar = ui.horizontal(|ui| {
        // With an id of its own it keeps the keyboard when a banner appears above it.
        let field = ui.add(
            TextEdit::singleline(wanted).id(Id::new("find")).hint_text("Find").return_key(None),
        );
        let hits = highlight::hits(&desk.project.document(key).text, wanted);
        let is_entered = field.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        let [back, on] =
            [("⏶", "Previous"), ("⏷", "Next")].map(|(icon, meaning)| look::icon(ui, icon, meaning));
        let step = if back || (is_entered && ui.input(|input| input.modifiers.shift)) {
            hits.len().saturating_sub(1)
        } else {
            usize::from(on || is_entered)
        };
        state.hit = if field.changed() { 0 } else { (state.hit + step) % hits.len().max(1) };
        if field.changed() || back || on || is_entered {
            desk.view.reveal = hits.get(state.hit).cloned();
        }
        ui.weak(match hits.len() {
            0 if wanted.is_empty() => String::new(),
            0 => "not found".into(),
            count => format!("{} of {count}", state.hit + 1),
        });
        if opens {
            field.request_focus();
        }
        (hits, look::icon(ui, "✖", "Close the search"))
    });
    state.wanted.take_if(|_| bar.inner.1);
    bar.inner.0
}

/// Undo is the document's own, so that it covers drags and changes on disk too.
fn take_keys(ui: &mut Ui, desk: &mut Desk, key: &Path, id: Id) {
    let (has_focus, document) =
        (ui.memory(|memory| memory.has_focus(id)), desk.project.document(key));
    let keys = [
        (Modifiers::COMMAND | Modifiers::SHIFT, Key::Z, true),
        (Modifiers::COMMAND, Key::Y, true),
        (Modifiers::COMMAND, Key::Z, false),
    ];
    let is_ours = has_focus || !ui.ctx().text_edit_focused();
    let undone = keys
        .into_iter()
        .find(|&(modifiers, key, _)| {
            is_ours && ui.input_mut(|input| input.consume_key(modifiers, key))
        })
        .and_then(|(.., is_redo)| document.undo(is_redo));
    let cursor = TextEdit::load_state(ui.ctx(), id)
        .and_then(|state| state.cursor.char_range())
        .filter(|_| has_focus);
    let above = String::from_iter(
        document
            .text
            .chars()
            .take(cursor.map_or(0, |cursor| cursor.as_sorted_char_range().start.0)),
    );
    let line = above.rsplit('\n').next().unwrap_or_default();
    let indent = format!(
        "\n{}{}",
        &line[..line.len() - line.trim_start().len()],
        if line.ends_with('{') { "    " } else { "" }
    );
    ui.input_mut(|input| {
        for event in input.events.iter_mut().filter(|_| has_focus) {
            match event {
                Event::Key {
                    key: Key::Enter, pressed: true, modifiers: Modifiers::NONE, ..
                } => *event = Event::Paste(indent.clone()),
                Event::Key { key: Key::Tab, pressed: true, modifiers: Modifiers::NONE, .. } => {
                    *event = Event::Paste("    ".into())
                }
                _ => {}
            }
        }
    });
    if let Some(at) = undone {
        (desk.view.reveal, desk.project.is_stale) = (Some(at..at), true);
    }
}

fn voice_notes(desk: &Desk, file: &str, text: &str) -> Notes {
    let (session, mut lines) = (&desk.session, BTreeMap::<u32, Vec<&str>>::new());
    let traced = session.story.tracks().filter(|(emitter, _)| {
        session.is_live() && (session.story.latest().is_all_traced || **emitter == session.chosen)
    });
    for (emitter, track) in traced {
        let spans = track
            .current_waits
            .values()
            .filter_map(|spell| spell.explanation.span.as_ref())
            .filter(|span| span.file == file);
        spans.for_each(|span| lines.entry(span.line).or_default().push(emitter));
    }
    let played = session
        .bank
        .as_ref()
        .and_then(tooling::text_of)
        .and_then(|played| played.sources.iter().find(|source| source.path == file));
    let note = |(line, emitters): (u32, Vec<&str>)| {
        let who = if emitters.len() > 3 {
            format!("{} voices", emitters.len())
        } else {
            emitters.join(", ")
        };
        Some((
            highlight::moved_line(&played?.text, text, line as usize)?,
            (GREEN, format!("◀ {who}")),
        ))
    };
    lines.into_iter().filter_map(note).collect()
}

/// Gives their bytes.
fn add_problems(text: &Text, file: u32, notes: &mut Notes) -> Vec<(Range<usize>, Color32)> {
    let own = text
        .diagnostics
        .iter()
        .rev()
        .filter_map(|found| Some((found, found.span.filter(|span| span.file == file)?)));
    let add = |(found, span): (&spirant_compiler::Diagnostic, spirant_compiler::Span)| {
        let colour = if found.severity == Severity::Error { RED } else { AMBER };
        notes.insert(
            text.sources[file as usize].line_at(span.start) as usize,
            (colour, found.message.clone()),
        );
        (span.range(), colour)
    };
    own.map(add).collect()
}

/// Gives what goes behind the text.
fn paint_lines(ui: &Ui, output: &TextEditOutput, notes: &Notes) -> Vec<Shape> {
    let (painter, mut behind) = (ui.painter(), Vec::new());
    for (line, row) in (1..).zip(&output.galley.rows) {
        let (row, note) = (row.rect().translate(output.galley_pos.to_vec2()), notes.get(&line));
        let whole = Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range());
        if ui.is_rect_visible(whole) {
            look::caption(
                painter,
                pos2(output.galley_pos.x - 12.0, row.center().y),
                Align2::RIGHT_CENTER,
                line,
                note.map_or(FAINT, |(colour, _)| *colour),
            );
            if let Some((colour, note)) = note {
                behind.push(Shape::rect_filled(whole, 0, colour.gamma_multiply(0.16)));
                let rect = look::caption(
                    painter,
                    pos2(row.right() + 16.0, row.center().y),
                    Align2::LEFT_CENTER,
                    note,
                    *colour,
                );
                look::named(
                    ui.interact(rect, Id::new(("note", line)), egui::Sense::hover()),
                    &format!("Line {line}: {note}"),
                );
            }
        }
    }
    behind
}

fn reveal(ui: &Ui, output: &TextEditOutput, id: Id, bytes: Range<usize>) {
    let text = output.galley.text();
    let [start, end] = [bytes.start, bytes.end]
        .map(|byte| CCursor::new(text[..text.floor_char_boundary(byte)].chars().count()));
    let mut state = output.state.clone();
    state.cursor.set_char_range(Some(CCursorRange::two(start, end)));
    state.store(ui.ctx(), id);
    ui.scroll_to_rect(
        output
            .galley
            .pos_from_cursor(start)
            .translate(output.galley_pos.to_vec2())
            .expand2(egui::vec2(GUTTER, 120.0)),
        None,
    );
    if !ui.ctx().text_edit_focused() {
        ui.memory_mut(|memory| memory.request_focus(id));
    }
}

fn explain_pointer(ui: &Ui, desk: &mut Desk, output: &TextEditOutput, text: &Text, file: u32) {
    let Some(pointer) = output.response.hover_pos().map(|pointer| pointer - output.galley_pos)
    else {
        return;
    };
    let cursor = output.galley.cursor_from_pos(pointer);
    let offset = text.sources[file as usize]
        .text
        .chars()
        .take(cursor.index.0)
        .map(char::len_utf8)
        .sum::<usize>() as u32;
    if !output
        .galley
        .pos_from_cursor(cursor)
        .expand2(egui::vec2(8.0, 0.0))
        .contains(pointer.to_pos2())
    {
        return;
    } else if output.response.clicked() && ui.input(|input| input.modifiers.command) {
        text.index
            .name_at(file, offset)
            .into_iter()
            .for_each(|(_, definition)| desk.go_to(definition.span));
    }
    if let Some(hover) = spirant_lsp::hover(text, file, offset) {
        (*output.response).clone().on_hover_ui_at_pointer(|ui| {
            let parts = [
                RichText::new(&hover.code).monospace(),
                RichText::new(&hover.comment),
                RichText::new(&hover.takes).monospace(),
            ];
            parts.into_iter().filter(|part| !part.is_empty()).for_each(|part| _ = ui.label(part));
        });
    }
}
